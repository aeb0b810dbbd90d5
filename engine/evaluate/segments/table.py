"""The gains table as figures. `columns` gives them their titles."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.base.views import Floats
from engine.base.wording import count, percent, quoted, rounded_number
from engine.data.number_format import NumberFormat
from engine.data.schema import Schema
from engine.evaluate.segments.choices import SegmentChoices
from engine.model.rates import SMALL, Rates
from engine.model.rules import RuleWriter
from engine.model.segments import Segments, rates_frame
from engine.model.tree import Tree


class Measured(NamedTuple):
    title: str
    values: Floats
    format: NumberFormat


@dataclass(frozen=True, eq=False)
class GainsTable:
    """A tree's leaves, or the tenths of an ensemble's score. Every array is in the order of `rates`."""

    schema: Schema
    rates: Rates
    of_class: int | None
    """None for a numeric target, and where each leaf rates its own prediction."""
    segments: Segments | None = None
    """None for tenths."""
    score_ranges: Sequence[str] = ()
    """For tenths, in words."""
    held_out: Rates | None = None
    held_out_title: str = "Held-out"
    counts_held_out: bool = False
    """Whether `rates` include those rows."""
    cross_validated: Floats | None = None
    """What the folds' trees captured of unseen rows, at each cumulative share."""
    shared: Floats | None = None
    """Per node of the tree: the share of the folds' trees that have its split."""
    measured: Sequence[Measured] = ()
    choices: SegmentChoices = field(default_factory=SegmentChoices)
    notes: Sequence[str] = ()
    """What a reader must know, a sentence each. They go wherever the table goes."""

    @staticmethod
    def of(tree: Tree) -> GainsTable:
        """With what the tree knows by itself."""
        segments = Segments.of(tree)
        return GainsTable(tree.schema, segments.rates, tree.focus, segments)

    def __len__(self) -> int:
        return len(self.rates)

    @property
    def has_one_measure(self) -> bool:
        """False if each leaf rates its own prediction."""
        return self.of_class is not None or not self.schema.classifies

    @property
    def adds_up(self) -> bool:
        """Whether there are cumulative figures."""
        return self.has_one_measure and self.rates.has_lift

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.arange(1, len(self) + 1) if self.segments is None else self.segments.numbers

    @property
    def sought(self) -> str:
        """What is captured, in words."""
        target = self.schema.target
        return (
            f"the total {target.title}" if self.of_class is None else f"the {quoted(target.labels[self.of_class])} rows"
        )

    @cached_property
    def profit(self) -> Floats | None:
        """Of acting on as many new rows as each segment has, at the rate to expect of them."""
        value, rates = self.choices.value_per_hit, self.rates
        if value is None or not self.has_one_measure:
            return None
        n_rows = rates.rows.sum() if self.segments is None else self.segments.tree.rows[0]
        return n_rows * rates.share * (value * rates.expected - self.choices.cost_per_row)

    @cached_property
    def n_to_take(self) -> int | None:
        """How many segments from the top give the most profit."""
        return None if self.profit is None else int(np.append(0, np.cumsum(self.profit)).argmax())

    @cached_property
    def summary(self) -> str:
        """Where to stop if there is a profit, and otherwise what the segments above the overall rate hold."""
        rates, kind = self.rates, "tenth" if self.segments is None else "segment"
        if self.profit is not None and not self.n_to_take:
            return f"No {kind} is expected to make a profit."
        if self.profit is not None and self.n_to_take:
            last = self.n_to_take - 1
            return (
                f"Stop after {kind} {self.numbers[last]}: {percent(rates.cumulative_share[last])} of the rows, for an "
                f"expected profit of {rounded_number(float(self.profit[: last + 1].sum()))}."
            )
        n_above = int(np.cumprod(rates.rate > rates.overall * (1 + 1e-9)).sum())
        if not self.adds_up or not 0 < n_above < len(self):
            return ""
        top = f"The top {kind} holds" if n_above == 1 else f"The {count(n_above, kind)} above average hold"
        share, captured = (percent(it[n_above - 1]) for it in (rates.cumulative_share, rates.cumulative_captured))
        summary = f"{top} {share} of the rows and {captured} of {self.sought}"
        if self.unseen_gains is None:
            return f"{summary}."
        _, across, up = self.unseen_gains
        found = np.interp(rates.cumulative_share[n_above - 1], np.append(0, across), np.append(0, up))
        return f"{summary}; as large a share of unseen rows held {percent(float(found))}."

    @property
    def unseen_gains(self) -> tuple[str, Floats, Floats] | None:
        """A title, and the cumulative shares and captures of rows that the tree had not seen."""
        if self.held_out is not None and self.adds_up and np.isfinite(self.held_out.cumulative_captured).all():
            return f"{self.held_out_title} rows", self.held_out.cumulative_share, self.held_out.cumulative_captured
        if self.cross_validated is not None and np.isfinite(self.cross_validated).all():
            return "Cross-validated", self.rates.cumulative_share, self.cross_validated
        return None

    @property
    def caption(self) -> str:
        """What the rates are, and then the notes."""
        whose = "these rows" if self.segments is None else "the training rows"
        whose += " and the held-out ones together" * self.counts_held_out
        about = f"{'Rates' if self.schema.classifies else 'Means'} are those of {whose}, with their 95% ranges."
        small = [f"A small segment has under {SMALL} rows."] * bool(self.rates.is_small.any())
        return " ".join([about, *small, *self.notes])

    @cached_property
    def write_rate(self) -> Callable[[float], str]:
        """With the digits that tell the segments apart."""
        if self.schema.classifies:
            return partial(percent, decimals=int(self.rates.rate.max() < 0.1))
        largest, span = float(np.abs(self.rates.rate).max()), float(np.ptp(self.rates.rate))
        extra = math.floor(math.log10(largest / span)) if largest > span > 1e-9 * largest else 0
        return partial(self.schema.target.amount, digits=3 + extra)

    def rule(self, row: int, most_values: int | None = None) -> str:
        if self.segments is None:
            return self.score_ranges[row]
        if most_values not in self._writers:
            self._writers[most_values] = RuleWriter(self.segments.tree, most_values)
        return self._writers[most_values].full_text(int(self.segments.nodes[row]))

    def steadiness(self, row: int) -> str:
        """ "Steady" if most of the folds' trees have every split on the way; otherwise the first that they lack."""
        if self.segments is None or self.shared is None:
            return ""
        tree = self.segments.tree
        splits = tree.lineage(self.segments.nodes[row])[:-1]
        if shaky := [node for node in splits if self.shared[node] <= 0.5]:
            return f"Shaky at {tree.schema.columns[tree.column[shaky[0]]].title}"
        return "" if not splits or np.isnan(self.shared[splits]).any() else "Steady"

    def frame(self) -> pd.DataFrame:
        """As `Model.segments` returns it."""
        if self.segments is not None:
            return self.segments.frame()
        return rates_frame(self.numbers, self.score_ranges, self.rates)

    @cached_property
    def _writers(self) -> dict[int | None, RuleWriter]:
        return {}
