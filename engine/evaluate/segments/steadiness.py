"""Whether a tree's splits come back when it is grown on other rows."""

from collections.abc import Iterable

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Flags, Floats, Indices, Ints
from engine.model.tree import Tree

_MOST_SPLITS = 100
_MOST_RIVALS = 100
_LEAST_AGREEMENT = 0.5
"""On a scale from chance, 0, to the very same branches, 1."""


def shared_splits(tree: Tree, others: Iterable[Tree], matrix: Floats, progress: Progress) -> Floats:
    """For each node, the share of the `others` that have its split. NaN at a leaf, and past the 100 largest splits.

    Another tree has the split if it asks most of the node's rows about the same column, and parts them much alike.
    It may do so higher up or lower down. `matrix` holds some of the training rows.
    """
    own = _Paths(tree, matrix)
    votes, n_trees = np.full(tree.n_nodes, np.nan), 0
    splits = _heaviest(tree, ~tree.is_leaf, _MOST_SPLITS)
    parted = {node: own.branches(node) for node in splits}
    parted = {node: branches for node, branches in parted.items() if len(np.unique(branches[branches >= 0])) > 1}
    votes[list(parted)] = 0
    for other in others:
        paths, n_trees = _Paths(other, matrix), n_trees + 1
        for node, branches in parted.items():
            progress.check()
            rows = np.flatnonzero(branches >= 0)
            values, asked = matrix[rows, tree.column[node]], np.zeros(len(rows), bool)
            for rival in _heaviest(other, other.column == tree.column[node], _MOST_RIVALS):
                reach = paths.reach(rival, rows)
                if (reach & ~asked).any() and _are_alike(
                    branches[rows], other.split(rival).questions[0].answer(values)
                ):
                    asked |= reach
            votes[node] += asked.mean() > 0.5
    return votes / (n_trees or np.nan)


class _Paths:
    """Rows by the number of the first leaf below where they rest, so that a node's rows are those in one range."""

    def __init__(self, tree: Tree, matrix: Floats) -> None:
        self._tree, self._first = tree, tree.leaf_number.copy()
        for level in reversed(tree.levels):
            splits = level.start + np.flatnonzero(~tree.is_leaf[level])
            self._first[splits] = self._first[tree.first_child[splits]]
        ends = tree.ends(matrix)
        self._places, self._depths = self._first[ends], tree.depth[ends]

    def reach(self, node: int, rows: Indices | slice = slice(None)) -> Flags:
        after = self._places[rows] - self._first[node]
        return (after >= 0) & (after < self._tree.leaves_below[node]) & (self._depths[rows] >= self._tree.depth[node])

    def branches(self, node: int) -> Indices:
        """The branch that each row takes at the node, or -1."""
        children = self._tree.children(node)
        taken = np.searchsorted(self._first[children.start : children.stop], self._places, "right") - 1
        return np.where(self.reach(node) & (self._depths > self._tree.depth[node]), taken, -1)


def _heaviest(tree: Tree, among: Flags, most: int) -> list[int]:
    nodes = np.flatnonzero(among)
    return nodes[np.argsort(-tree.weight[nodes], kind="stable")[:most]].tolist()


def _are_alike(ours: Indices, theirs: Ints) -> bool:
    """Whether their branches tell ours apart, with each of ours counting the same however small it is."""
    (_, ours), (_, others) = np.unique(ours, return_inverse=True), np.unique(theirs, return_inverse=True)
    shares = np.zeros((ours.max() + 1, others.max() + 1))
    np.add.at(shares, (ours, others), 1 / np.bincount(ours)[ours])
    return bool(shares.max(axis=0).sum() - 1 >= _LEAST_AGREEMENT * (len(shares) - 1))
