"""From the candidate splits to the best tree of each size, counted on the real rows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.base.views import Flags, Floats, Indices, Ints
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.counting import Address, counted_tree
from engine.learn.ensembles.bins import Strip
from engine.learn.guided.budget_kernel import best_subtrees
from engine.learn.guided.candidates import Candidates
from engine.learn.guided.params import SearchLimits
from engine.learn.settings import Settings
from engine.model.questions import Split
from engine.model.tree import Stop, Tree

_TOO_FEW = 30
_LEAF_PRICE = 0.03
"""As a share of what a leaf gains on average, in a tree that fills the budget."""
_DEPTH_DISCOUNT = 0.97
"""A gain counts for this much less at each level, so that of two trees with like leaves the stronger split leads."""
_GUIDE_WORTH = 5000
"""In a node's rate to expect, the guide's mean there counts for as much as this many of its own rows."""


@dataclass(frozen=True, eq=False)
class TreeMaker:
    data: Dataset
    settings: Settings
    sample: Sample
    strips: list[Strip]
    candidates: Candidates
    limits: SearchLimits
    guide_means: Floats
    """For each node of the candidates: the guide's class shares, or its mean."""
    leading: int | None
    """The column of `guide_means` by which branches are ordered, if any."""
    effect: float
    """How many rows tell as much as one free row, for their uneven weights and their groups."""
    could_split: Flags
    """For each node of the candidates: whether only the budget would keep it a leaf."""
    chosen: Ints
    on_left: Ints

    def tree(self, n_leaves: int) -> Tree:
        splits: dict[Address, Split] = {}
        node_at: dict[Address, int] = {}
        waiting: list[tuple[Address, int, int]] = [((), 0, n_leaves)]
        for address, node, n_below in waiting:
            node_at[address] = node
            if n_below > 1:
                split, n_left = int(self.chosen[node, n_below]), int(self.on_left[node, n_below])
                splits[address], is_turned = self._split(split)
                branches = [(2 * split + 1, n_left), (2 * split + 2, n_below - n_left)][:: -1 if is_turned else 1]
                waiting += [((*address, place), *branch) for place, branch in enumerate(branches)]
        tree, origins = counted_tree(self.data, self.settings, self.sample, splits, Stop.NOT_SIGNIFICANT)
        nodes = np.array([node_at[address] for address in origins])
        own = (tree.rows / (tree.rows + _GUIDE_WORTH * self.effect))[:, None]
        expected = own * tree.value + (1 - own) * self.guide_means[nodes]
        expected[0] = tree.value[0]
        return replace(tree, value=expected, observed=tree.value, stop=self._stops(tree, nodes))

    def _split(self, split: int) -> tuple[Split, bool]:
        """With the higher rate first, so that the segments that matter lead. Also says if that turned it round."""
        sides = self.candidates.sides[split]
        question = self.strips[self.candidates.column[split]].question(sides.tobytes())
        left, right = self.guide_means[2 * split + 1 : 2 * split + 3]
        if self.leading is None or right[self.leading] <= left[self.leading] or max(question.branches) == 0:
            return Split((question,), int(sides[0])), False
        turned = replace(question, branches=tuple(1 - branch for branch in question.branches))
        return Split((turned,), 1 - int(sides[0])), True

    def _stops(self, tree: Tree, nodes: Indices) -> Ints:
        depth_limit = np.inf if self.settings.max_depth is None else self.settings.max_depth
        reasons = {
            Stop.SPLIT: ~tree.is_leaf,
            Stop.PURE: tree.stop == Stop.PURE,
            Stop.MAX_DEPTH: tree.depth >= depth_limit,
            Stop.MIN_SPLIT: (tree.rows < self.settings.min_split) | (tree.n_nodes == 1 and tree.rows[0] < _TOO_FEW),
            Stop.MIN_LEAF: tree.rows < 2 * self.limits.min_leaf,
            Stop.MAX_LEAVES: self.could_split[nodes] | (tree.depth >= self.limits.max_depth),
            Stop.MIN_GAIN: self.candidates.is_weak[nodes] & (not self.limits.criterion.is_test),
        }
        return np.select(list(reasons.values()), list(reasons), Stop.NOT_SIGNIFICANT).astype(np.int32)


def best_sizes(candidates: Candidates, allowed: Flags, holds: Flags, max_leaves: int) -> tuple[Ints, Ints, Ints]:
    """The numbers of leaves that gain more than any smaller tree, and the two grids that `TreeMaker` reads.

    They end where more leaves are not worth their price. Otherwise a budget with room to spare would be filled by
    growing the same subtree on both sides of an idle split.
    """
    discounted = candidates.gain * _DEPTH_DISCOUNT**candidates.depth
    gains, chosen, on_left = best_subtrees(
        candidates.parent, discounted, allowed.view(np.uint8), holds.view(np.uint8), max_leaves
    )
    is_better = gains[0, 1:] > np.maximum.accumulate(gains[0, :-1]) * (1 + 1e-9)
    price = _LEAF_PRICE * gains[0].max() / max(max_leaves, 12)
    worthwhile = int(np.argmax(gains[0] - price * np.arange(max_leaves + 1)))
    return (np.flatnonzero(is_better[:worthwhile]) + 1).astype(np.int32), chosen, on_left
