"""The one Tree type, for every method: immutable, multiway, flat, and without training rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.base.ragged import ranges, starts_of
from engine.base.views import Flags, Floats, Indices, Ints
from engine.data.schema import Schema
from engine.model.questions import SPREAD, Questions, Split
from engine.model.routing_kernel import Router

_ROWS_AT_ONCE = 1 << 15  # bounds the memory that rows spread over many leaves can take


Trail = tuple[tuple[int, int], ...]
"""The column and the branch of each split on the way to a node."""


class Stop(IntEnum):
    """Why a node is a leaf. Saved projects hold these numbers."""

    SPLIT = 0
    PURE = 1
    NO_SPLIT = 2
    MAX_DEPTH = 3
    MIN_SPLIT = 4
    MIN_LEAF = 5
    MIN_GAIN = 6
    NOT_SIGNIFICANT = 7
    PRUNED = 8
    BY_HAND = 9
    MAX_LEAVES = 10
    NO_GAIN = 11


STOP_REASONS = {
    Stop.SPLIT: "",
    Stop.PURE: "All its rows have the same outcome.",
    Stop.NO_SPLIT: "Its rows are alike in every column.",
    Stop.MAX_DEPTH: "It is at the depth limit.",
    Stop.MIN_SPLIT: "It has too few rows to split.",
    Stop.MIN_LEAF: "Every split would leave a branch with too few rows.",
    Stop.MIN_GAIN: "Its best split gains less than the stopping threshold.",
    Stop.NOT_SIGNIFICANT: "Its best split could well be chance.",
    Stop.PRUNED: "Splitting further did not help enough, so it was pruned.",
    Stop.BY_HAND: "It was left as a leaf by hand.",
    Stop.MAX_LEAVES: "The tree reached its limit on leaves.",
    Stop.NO_GAIN: "No split with large enough branches gains anything.",
}


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered level by level from the root, 0, so siblings are neighbours and parents come first.

    Arrays have one entry per node. A `matrix` is rows by columns, encoded as `engine.data.encoding` does it.
    """

    schema: Schema
    n_children: Ints
    n_questions: Ints
    """0 at a leaf; otherwise 1 and the number of surrogates."""
    questions: Questions
    """In node order."""
    missing: Ints
    """Where a row goes if no question answers: a branch, `SPREAD` or `STAY`."""
    missing_rows: Floats
    """Training rows that lacked the split's column."""
    counts: Floats
    """Training rows by class, unweighted. One column for a numeric target."""
    weight: Floats
    value: Floats
    """Weighted class shares, or one column with the mean."""
    variance: Floats
    """Of a numeric target; otherwise 0."""
    gain: Floats
    """By `criterion`: the fall in impurity, the gain ratio, the share of variance removed, χ² or F. NaN at a leaf."""
    log_p: Floats
    """The natural logarithm of the adjusted p-value. NaN unless the split was tested."""
    stop: Ints
    criterion: str
    unseen_stays: bool = False
    """Whether a value that a node never saw stays there. Otherwise it is treated as missing."""
    costs: Floats | None = None
    """True class by predicted class."""
    focus: int | None = None
    """The index of the class of interest. None for a numeric target, or for all of three classes or more."""
    observed: Floats | None = None
    """The training rows' own weighted shares or mean, where `value` is instead what to expect on new rows."""
    effective_rows: Floats | None = None
    """How many equal and independent rows a node's are worth. None if that is all of them."""
    indirect_rows: Floats | None = None
    """Training rows that came by a surrogate or were shared out, and so fail the node's rule. None if none did."""
    notes: Mapping[int, str] = field(default_factory=dict)
    names: Mapping[Trail, str] = field(default_factory=dict)
    """The user's names for segments. One whose node is gone is kept, in case it comes back."""

    def __post_init__(self) -> None:
        for array in (*vars(self).values(), *vars(self.questions).values()):
            if isinstance(array, np.ndarray):
                array.flags.writeable = False

    @property
    def n_nodes(self) -> int:
        return len(self.n_children)

    @cached_property
    def is_leaf(self) -> Flags:
        return self.n_children == 0

    @cached_property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @cached_property
    def first_child(self) -> Ints:
        return starts_of(self.n_children)[:-1] + np.int32(1)

    @cached_property
    def parent(self) -> Ints:
        """-1 at the root."""
        return np.append(np.int32(-1), np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.n_children))

    @cached_property
    def levels(self) -> tuple[slice, ...]:
        """The nodes at each depth."""
        starts = [0, 1]
        while starts[-1] < self.n_nodes:
            starts.append(int(self.first_child[starts[-1]]))
        return tuple(slice(start, end) for start, end in pairwise(starts))

    @cached_property
    def depth(self) -> Ints:
        return np.repeat(np.arange(len(self.levels), dtype=np.int32), [at.stop - at.start for at in self.levels])

    @cached_property
    def question_starts(self) -> Ints:
        return starts_of(self.n_questions)

    @cached_property
    def column(self) -> Ints:
        """The column that each node splits on; -1 at a leaf."""
        column = np.full(self.n_nodes, -1, np.int32)
        column[~self.is_leaf] = self.questions.columns[self.question_starts[:-1][~self.is_leaf]]
        return column

    @cached_property
    def needed_columns(self) -> frozenset[int]:
        return frozenset(np.unique(self.column[~self.is_leaf]).tolist())

    @cached_property
    def used_columns(self) -> frozenset[int]:
        """The needed ones, and those that only surrogates read."""
        return frozenset(np.unique(self.questions.columns).tolist())

    @cached_property
    def rows(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    def share(self) -> Floats:
        """Each node's part of its parent's weight, which is its part of a row that is spread."""
        return np.append(1.0, self.weight[1:] / self.weight[self.parent[1:]])

    @cached_property
    def prediction(self) -> Floats | Indices:
        """Each node's class index, or its mean."""
        return self.decision(self.value)

    @cached_property
    def leaves_below(self) -> Ints:
        return self.summed_up(self.is_leaf.astype(np.int32))

    @cached_property
    def leaves(self) -> Ints:
        """The leaves from left to right. Leaf number n, as the user sees it, is `leaves[n - 1]`."""
        before = starts_of(self.leaves_below)
        leaves_to_left = np.zeros(self.n_nodes, np.int32)
        for level in self.levels[1:]:
            parents = self.parent[level]
            leaves_to_left[level] = leaves_to_left[parents] + before[level] - before[self.first_child[parents]]
        nodes = np.flatnonzero(self.is_leaf).astype(np.int32)
        return nodes[np.argsort(leaves_to_left[nodes])]

    @cached_property
    def leaf_number(self) -> Ints:
        """From 1, left to right; 0 for a node that splits."""
        number = np.zeros(self.n_nodes, np.int32)
        number[self.leaves] = np.arange(1, self.n_leaves + 1)
        return number

    def with_focus(self, focus: int | None) -> Tree:
        """Nothing that it has worked out depends on the focus, so all of that is shared."""
        tree = copy(self)
        vars(tree)["focus"] = focus
        return tree

    def with_effective_rows(self, effective_rows: Floats) -> Tree:
        """Shares the rest, as `with_focus` does."""
        tree, effective_rows.flags.writeable = copy(self), False
        vars(tree)["effective_rows"] = effective_rows
        return tree

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def split(self, node: int) -> Split:
        own = range(self.question_starts[node], self.question_starts[node + 1])
        return Split(tuple(self.questions[index] for index in own), int(self.missing[node]))

    def lineage(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        nodes = [int(node)]
        while nodes[-1]:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def address(self, node: int) -> tuple[int, ...]:
        """The branches that lead to `node`. Unlike its number, this survives a change elsewhere in the tree."""
        return tuple(int(child - self.first_child[parent]) for parent, child in pairwise(self.lineage(node)))

    def trail(self, node: int) -> Trail:
        """Unlike an address, it does not lead to another segment once a split has changed its column."""
        return tuple(zip(self.column[self.lineage(node)[:-1]].tolist(), self.address(node), strict=True))

    def name_of(self, node: int) -> str:
        return self.names.get(self.trail(node), "") if self.names else ""

    def node_at(self, address: Sequence[int]) -> int | None:
        node = 0
        for branch in address:
            if not 0 <= branch < self.n_children[node]:
                return None
            node = int(self.first_child[node]) + branch
        return node

    def summed_up(self, amounts: np.ndarray) -> np.ndarray:
        """Each node's own amount plus those of all the nodes below it."""
        total = amounts.copy()
        for level, below in reversed(list(pairwise(self.levels))):
            parents = level.start + np.flatnonzero(self.n_children[level])
            total[parents] += np.add.reduceat(total[below], self.first_child[parents] - below.start)
        return total

    @cached_property
    def router(self) -> Router:
        return Router(self.questions, self.question_starts, self.first_child, self.missing, self.unseen_stays)

    def ends(self, matrix: Floats) -> Ints:
        """The last node that each row reaches whole: a leaf, or a node where it stays or is spread."""
        nodes = np.zeros(len(matrix), np.int32)
        self.router.descend(matrix, np.arange(len(matrix), dtype=np.int32), nodes)
        return nodes

    def landings(self, matrix: Floats) -> tuple[Ints, Ints, Floats]:
        """(row, node, fraction) for each piece of a row at rest. Without spreading, one per row, in order."""
        rows, fractions = np.arange(len(matrix), dtype=np.int32), np.ones(len(matrix))
        nodes, rested = np.zeros(len(matrix), np.int32), []
        while (spreads := self.router.descend(matrix, rows, nodes)).any():
            rested.append((rows[~spreads], nodes[~spreads], fractions[~spreads]))
            n_pieces = self.n_children[nodes[spreads]]
            nodes = ranges(self.first_child[nodes[spreads]], n_pieces).astype(np.int32)
            rows = np.repeat(rows[spreads], n_pieces)
            fractions = np.repeat(fractions[spreads], n_pieces) * self.share[nodes]
        if rested:
            rows, nodes, fractions = map(np.concatenate, zip(*rested, (rows, nodes, fractions), strict=True))
        return rows, nodes, fractions

    def outputs(self, matrix: Floats, value: Floats | None = None) -> Floats:
        """Rows by class probabilities, or one column of means. `value` stands in for the nodes' own."""
        value = self.value if value is None else value
        if not (self.missing == SPREAD).any():
            return value.take(self.ends(matrix), axis=0)
        outputs = np.empty((len(matrix), value.shape[1]))
        for start in range(0, len(matrix), _ROWS_AT_ONCE):
            rows, nodes, fractions = self.landings(matrix[start : start + _ROWS_AT_ONCE])
            for output in range(value.shape[1]):
                outputs[start : start + _ROWS_AT_ONCE, output] = np.bincount(rows, value[nodes, output] * fractions)
        return outputs

    def decision(self, outputs: Floats) -> Floats | Indices:
        """The likeliest class, or the one of least expected cost; the earlier on a tie. For a number, the number."""
        if not self.schema.classifies:
            return outputs[:, 0]
        return first_best(outputs if self.costs is None else -outputs @ (self.costs / self.costs.max()))

    def decide(self, matrix: Floats) -> Floats | Indices:
        return self.decision(self.outputs(matrix))


TIE = 1e-9
"""Probabilities closer than this are tied: sums of the same fractions in another order differ by less."""


def first_best(merits: Floats) -> Indices:
    """For each row, the first column that ties with the largest."""
    return (merits >= merits.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
