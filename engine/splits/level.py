"""The nodes at one depth with their rows. An item is one row in one node; a node's items are neighbours."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.base.ragged import starts_of
from engine.base.views import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.model.questions import SPREAD, STAY, Questions, Split
from engine.model.routing_kernel import Router
from engine.splits import level_kernel

HEAVIEST = -3
"""In place of a branch for missing values, until the rows have been counted."""
_MOST_WHOLE = 1e9  # its square fits in 64 bits


class Level:
    def __init__(self, data: Dataset, starts: Ints, items: Sample, is_whole: bool, is_plain: bool) -> None:
        """`is_whole` says that each item's size and weight are the same whole number, and `is_plain` that it is 1."""
        self.data, self.starts, self.items = data, starts, items
        self.is_whole, self.is_plain = is_whole, is_plain
        self.n_nodes = len(starts) - 1
        self.labels = data.short_labels.take(items.rows)
        self.class_weights = np.zeros((self.n_nodes, data.schema.n_outputs))
        self.counts = np.zeros_like(self.class_weights)
        level_kernel.sum_classes(starts, self.labels, items.weights, items.sizes, self.class_weights, self.counts)
        self.weight, self.size = self.class_weights.sum(axis=1), self.counts.sum(axis=1)
        self.mean, self.scatter = np.zeros(self.n_nodes), np.zeros(self.n_nodes)
        self.amounts = items.weights
        """What an item adds to its class's sum: its weight, or its weighted distance from the node's mean."""
        if not data.schema.classifies:
            self.amounts = data.target.take(items.rows)
            level_kernel.centre(starts, items.weights, self.amounts, self.mean, self.scatter)

    @staticmethod
    def root(data: Dataset, sample: Sample) -> Level:
        total = sample.weights.sum()
        is_whole = bool(
            total < _MOST_WHOLE
            and (sample.weights == sample.sizes).all()
            and (sample.sizes == np.floor(sample.sizes)).all()
        )
        return Level(
            data, np.array([0, len(sample)], np.int32), sample, is_whole, bool(is_whole and total == len(sample))
        )

    def rows_at(self, node: int) -> Ints:
        return self.items.rows[self.starts[node] : self.starts[node + 1]]

    def is_pure(self) -> np.ndarray:
        if self.data.schema.classifies:
            return np.count_nonzero(self.class_weights, axis=1) <= 1
        return self.scatter == 0


@dataclass(frozen=True, eq=False)
class Splits:
    """How the nodes of one level split, with one entry for each as in a Tree."""

    n_children: Ints
    n_questions: Ints
    questions: Questions
    missing: Ints
    known: Ints | None = None
    """Each item's branch where that is already known, and otherwise -1. It spares looking the values up."""

    @staticmethod
    def of(by_node: Mapping[int, Split], n_nodes: int) -> Splits:
        """The nodes that split, in order."""
        n_children, n_questions = np.zeros((2, n_nodes), np.int32)
        missing = np.full(n_nodes, STAY, np.int32)
        for node, split in by_node.items():
            n_children[node], n_questions[node], missing[node] = split.n_branches, len(split.questions), split.missing
        questions = Questions.of([question for split in by_node.values() for question in split.questions])
        return Splits(n_children, n_questions, questions, missing)


class Answers:
    """The branch that each item's values choose: -1 where no question answers, and in leaves."""

    def __init__(self, level: Level, splits: Splits) -> None:
        self.level, self.splits = level, splits
        self.first_child = starts_of(splits.n_children)
        self.branches = np.full(len(level.items), -1, np.int32) if splits.known is None else splits.known.copy()
        self.child_items = np.zeros(self.first_child[-1], np.int32)
        self.child_weights = np.zeros(self.first_child[-1])
        self.n_unanswered = np.zeros(level.n_nodes, np.int32)
        self.missing_rows = np.zeros(level.n_nodes)
        router = Router(splits.questions, starts_of(splits.n_questions), self.first_child, splits.missing, False)
        level_kernel.ask(router, level, self)


class Descent:
    """Where each item goes in the level below."""

    def __init__(self, answers: Answers) -> None:
        self.above, self.branches, self.first_child = answers.level, answers.branches, answers.first_child
        self.missing = answers.splits.missing.copy()
        child_items = answers.child_items.astype(np.int64)
        level_kernel.settle_missing(answers, self.missing, child_items, HEAVIEST)
        self.n_spread = np.where(self.missing == SPREAD, answers.n_unanswered, np.int32(0))
        self.n_items = int(child_items.sum())
        self._child_items, self._child_weights = child_items, answers.child_weights

    def take(self) -> Level:
        """Also fills `moves`: each item's new number, or for one that is spread, its place among those, less their
        count. In every child the spread items come last."""
        above, spreads = self.above, bool(self.n_spread.any())
        self.starts = starts_of(self._child_items)
        self.moves = np.empty(len(above.items), np.int32)
        sources = np.empty(self.n_items, np.int32)
        fractions = np.ones(self.n_items if spreads else 0)
        level_kernel.place(self, self._child_weights, sources, fractions)
        if above.is_plain and not spreads:
            sizes = weights = above.items.sizes[: self.n_items]
        elif above.is_whole and not spreads:
            sizes = weights = above.items.sizes.take(sources)
        else:
            sizes, weights = (
                _taken(above.items.sizes, sources, fractions),
                _taken(above.items.weights, sources, fractions),
            )
        items = Sample(above.items.rows.take(sources), sizes, weights)
        return Level(above.data, self.starts, items, above.is_whole and not spreads, above.is_plain and not spreads)


def _taken(amounts: Floats, sources: Ints, fractions: Floats) -> Floats:
    return np.maximum(amounts.take(sources) * fractions, 1e-300) if len(fractions) else amounts.take(sources)
