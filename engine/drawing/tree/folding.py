"""Which nodes are shown. Each function takes that set and returns another; a shown node's parent is shown too."""

from collections.abc import Iterable, Set

import numpy as np

from engine.model.surgery import reached
from engine.model.tree import Tree

ALL_BRANCHES_UP_TO = 6
"""A wider split opens with its heaviest branches only."""
_BRANCHES_PER_CLICK = 12


def heaviest_first(tree: Tree, node: int, skipping: Set[int], within: Set[int] | None = None) -> list[int]:
    children = tree.children(node)
    order = (children.start + np.argsort(-tree.rows[children.start : children.stop], kind="stable")).tolist()
    return [child for child in order if child not in skipping and (within is None or child in within)]


def unfolded(tree: Tree, shown: Set[int], node: int) -> frozenset[int]:
    """With the node's branches, or with the next dozen of a wide split."""
    hidden = heaviest_first(tree, node, shown)
    return frozenset(shown).union(hidden if len(hidden) <= _BRANCHES_PER_CLICK + 1 else hidden[:_BRANCHES_PER_CLICK])


def unfolded_fully(tree: Tree, shown: Set[int], node: int) -> frozenset[int]:
    return frozenset(shown).union(subtree(tree, node))


def folded(tree: Tree, shown: Set[int], node: int) -> frozenset[int]:
    return frozenset(shown).difference(subtree(tree, node)[1:])


def is_open(tree: Tree, shown: Set[int], node: int) -> bool:
    return not shown.isdisjoint(tree.children(node))


def revealing(tree: Tree, shown: Set[int], node: int) -> frozenset[int]:
    """With the way down to `node`, and the siblings along it unless they are many."""
    wider = set(shown)
    for step in tree.lineage(node):
        if step not in wider:
            siblings = tree.children(int(tree.parent[step]))
            wider.update(siblings if len(siblings) <= ALL_BRANCHES_UP_TO else [step])
    return frozenset(wider)


def connected(tree: Tree, nodes: Iterable[int]) -> frozenset[int]:
    """Those of `nodes` that the tree has, and that hang from its root through others of them."""
    kept = {0}
    for node in sorted(nodes):
        if 0 < node < tree.n_nodes and tree.parent[node] in kept:
            kept.add(node)
    return frozenset(kept)


def subtree(tree: Tree, node: int) -> list[int]:
    return reached(tree, ~tree.is_leaf, node).tolist()


def counterparts(old: Tree, nodes: Set[int], new: Tree) -> dict[int, int]:
    """For each of `nodes` that the new tree reaches by the same splits, its number there."""
    found = {0: 0}
    alike: dict[int, bool] = {}
    for node in sorted(nodes - {0}):
        parent = int(old.parent[node])
        if parent in found:
            if parent not in alike:
                alike[parent] = _split_alike(old, parent, new, found[parent])
            if alike[parent]:
                found[node] = int(new.first_child[found[parent]] + node - old.first_child[parent])
    return found


def _split_alike(old: Tree, old_node: int, new: Tree, new_node: int) -> bool:
    return bool(old.n_children[old_node] == new.n_children[new_node] and old.column[old_node] == new.column[new_node])
