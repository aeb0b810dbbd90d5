"""A budget of leaves for a tree that is already grown: its best subtree of at most that size.

The dynamic programme is that of Bohanec and Bratko, "Trading accuracy for simplicity in decision trees" (1994).
"""

import numpy as np

from engine.base.views import Floats, Indices
from engine.base.wording import count, quoted
from engine.learn.losses import training_risks
from engine.learn.single import sizes_of
from engine.model.surgery import collapsed
from engine.model.tree import Stop, Tree

_ROOM = 8
"""A very large tree is first cut back by its weakest links, to this many times the budget."""


def within_budget(tree: Tree, max_leaves: int) -> tuple[Tree, tuple[str, ...]]:
    """The subtree of least training loss, and a remark if the budget can't hold the first split or the classes."""
    if tree.n_leaves > max_leaves:
        if tree.n_children[0] > max_leaves:
            name = quoted(tree.schema.columns[tree.column[0]].title)
            return collapsed(tree, np.zeros(tree.n_nodes, bool), Stop.MAX_LEAVES), (
                f"The first split, on {name}, has {tree.n_children[0]:,} branches, and only "
                f"{count(max_leaves, 'leaf', 'leaves')} are allowed. Raise Leaves, or use two branches.",
            )
        tree = _best_subtree(tree, max_leaves)
    return tree, about_classes(tree, max_leaves)


def about_classes(tree: Tree, max_leaves: int) -> tuple[str, ...]:
    n_classes = np.count_nonzero(tree.counts[0])
    if n_classes <= max_leaves or tree.n_leaves == 1:
        return ()
    return (
        f"{count(max_leaves, 'leaf', 'leaves')} can't hold the {n_classes:,} classes of "
        f"{quoted(tree.schema.target.title)}, so some are never predicted. Raise Leaves.",
    )


def _best_subtree(tree: Tree, max_leaves: int) -> Tree:
    if tree.n_leaves > _ROOM * max_leaves:
        sizes = sizes_of(tree)
        step = min(int(np.searchsorted(sizes.n_leaves, _ROOM * max_leaves)), len(sizes) - 1)
        tree = collapsed(tree, np.asarray(sizes.first_step <= step), Stop.MAX_LEAVES)
    risks = training_risks(tree, by_brier=True)
    least: dict[int, Floats] = {}  # by node and then by number of leaves
    shares: dict[int, Indices] = {}  # by node and by the leaves of it and its elder siblings together: its own
    for node in range(tree.n_nodes - 1, -1, -1):
        joint = np.zeros(1)
        for child in tree.children(node):
            joint, shares[child] = _joined(joint, least.pop(child), max_leaves)
        least[node] = np.concatenate([[np.inf, risks[node]], joint[2:]])
    splits, waiting = np.zeros(tree.n_nodes, bool), [(0, int(least[0].argmin()))]
    for node, n_leaves in waiting:
        splits[node] = n_leaves > 1
        for child in reversed(tree.children(node) if splits[node] else ()):
            waiting.append((child, int(shares[child][n_leaves])))
            n_leaves -= waiting[-1][1]
    return collapsed(tree, splits, Stop.MAX_LEAVES)


def _joined(elders: Floats, own: Floats, max_leaves: int) -> tuple[Floats, Indices]:
    """The least sum of the two losses at each number of leaves, and how many of those leaves are `own`'s."""
    sums = np.full((len(own), len(elders) + len(own) - 1), np.inf)
    places = np.arange(len(own))[:, None]
    sums[places, places + np.arange(len(elders))] = own[:, None] + elders
    return sums[:, : max_leaves + 1].min(axis=0), sums[:, : max_leaves + 1].argmin(axis=0)
