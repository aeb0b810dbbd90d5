"""A Tree that keeps only the classes that each node holds. Most nodes of a forest hold few of many classes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.base.ragged import ranges
from engine.base.views import Floats, Indices, Ints, Longs
from engine.model.tree import Tree

FEWEST_CLASSES = 16
"""With fewer, little is saved."""


@dataclass(frozen=True, eq=False)
class ClassSums:
    """Node `n` owns `lengths[n]` of the other arrays' entries, from `firsts[n]`."""

    firsts: Ints
    lengths: Ints
    classes: Ints
    counts: Floats
    weights: Floats

    def entries(self, nodes: Indices) -> tuple[Longs, Longs]:
        """Those of all the nodes, and the place among `nodes` of each one's owner."""
        lengths = self.lengths[nodes]
        return ranges(self.firsts[nodes], lengths), np.repeat(np.arange(len(nodes)), lengths)


class SparseTree(Tree):
    """`counts` and `value` are made when they are first read, which predicting in an ensemble never does."""

    sums: ClassSums | None = None
    """None in a changed copy, which has them both."""

    @staticmethod
    def of(sums: ClassSums, **given: Any) -> SparseTree:
        """`given` are the other fields."""
        tree = SparseTree(counts=np.empty(0), value=np.empty(0), **given)
        del vars(tree)["counts"], vars(tree)["value"]
        vars(tree)["sums"] = sums
        return tree

    @cached_property
    def counts(self) -> Floats:
        assert self.sums
        return self._dense(self.sums.counts, np.arange(self.n_nodes))

    @cached_property
    def value(self) -> Floats:
        return self.value_at(np.arange(self.n_nodes))

    @cached_property
    def rows(self) -> Floats:
        if self.sums is None:
            return self.counts.sum(axis=1)
        entries, owners = self.sums.entries(np.arange(self.n_nodes))
        return np.bincount(owners, self.sums.counts[entries]).astype(float)

    def value_at(self, nodes: Indices) -> Floats:
        return self._dense(self.sums.weights, nodes) / self.weight[nodes, None] if self.sums else self.value[nodes]

    def _dense(self, amounts: Floats, nodes: Indices) -> Floats:
        assert self.sums
        entries, owners = self.sums.entries(nodes)
        dense = np.zeros((len(nodes), self.schema.n_outputs))
        dense[owners, self.sums.classes[entries]] = amounts[entries]
        return dense


def class_sums(tree: Tree) -> ClassSums | None:
    return tree.sums if isinstance(tree, SparseTree) else None
