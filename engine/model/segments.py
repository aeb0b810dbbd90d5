"""A tree's leaves as segments: highest rate first, each with its rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.base.views import Indices
from engine.model.node_rates import node_rates, rated_classes
from engine.model.rates import Rates
from engine.model.rules import RuleWriter
from engine.model.tree import Tree


@dataclass(frozen=True, eq=False)
class Segments:
    """Everything here is in the order of `nodes`."""

    tree: Tree
    nodes: Indices
    rates: Rates

    @staticmethod
    def of(tree: Tree) -> Segments:
        """Of two equal rates, the one with more rows comes first."""
        rates, leaves = node_rates(tree), tree.leaves
        rate = rates.rate[leaves].round(12) if tree.schema.classifies else rates.rate[leaves]
        nodes = leaves[np.lexsort((-rates.share[leaves], -rate))]
        return Segments(tree, nodes, rates.take(nodes))

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def has_one_measure(self) -> bool:
        """False if each leaf rates its own prediction, and then nothing can be added up down the table."""
        return self.tree.focus is not None or not self.tree.schema.classifies

    @property
    def numbers(self) -> Indices:
        """The leaves' numbers, which are the same in every picture and export."""
        return self.tree.leaf_number[self.nodes]

    @cached_property
    def rules(self) -> list[str]:
        return list(map(RuleWriter(self.tree).full_text, self.nodes.tolist()))

    def frame(self) -> pd.DataFrame:
        """As `Model.segments` returns it."""
        frame = rates_frame(self.numbers, self.rules, self.rates)
        if not self.has_one_measure:
            frame["class"] = [self.tree.schema.target.levels[at] for at in rated_classes(self.tree)[self.nodes]]
        return frame


def rates_frame(numbers: Indices, rules: Sequence[str], rates: Rates) -> pd.DataFrame:
    rows, frame = rates.rows, pd.DataFrame({"leaf": numbers.astype(np.int64), "rule": rules})
    frame["rows"] = rows.round().astype(np.int64) if np.allclose(rows, rows.round(), 0, 1e-6) else rows
    for name in ("share", "rate", "low", "high", "expected", "lift", "captured"):
        frame[name] = getattr(rates, name)
    return frame
