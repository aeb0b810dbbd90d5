"""The gains table's columns, with the titles and explanations that the window and every file share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.base.views import Floats
from engine.base.wording import percent, rounded_number, rows_text
from engine.evaluate.segments.table import GainsTable
from engine.model.rates import SMALL, Rates
from engine.model.rules import prediction_text


class Part(StrEnum):
    """Columns that are shown or hidden together."""

    MAIN = "main"
    COUNTS = "counts"
    RANGE = "range"
    CUMULATIVE = "cumulative"
    HELD_OUT = "held_out"


@dataclass(frozen=True, eq=False)
class TableColumn:
    key: str
    title: str
    text: Callable[[int], str]
    """A row's cell as it is shown."""
    help: str = ""
    values: Floats | None = None
    """In full. None for words."""
    style: str = "text"
    """For a workbook: "count", "share", "decimal" or "text"."""
    part: Part = Part.MAIN

    def value(self, row: int) -> str | float:
        return self.text(row) if self.values is None else float(self.values[row])


class Sheet(NamedTuple):
    """A table of such columns."""

    title: str
    columns: list[TableColumn]
    n_rows: int


def columns_of(table: GainsTable) -> list[TableColumn]:
    columns = [*_about_the_segment(table), *_own_figures(table)]
    if table.adds_up:
        columns += _cumulative(table.rates, "Cumulative", "cumulative", Part.CUMULATIVE)
    columns += _on_unseen_rows(table)
    for place, (title, values, form) in enumerate(table.measured):
        columns.append(figures(f"measure {place}", title, values, form.rounded, "decimal", "Blanks are left out."))
    if table.profit is not None:
        about = "The value of the hits to expect among so many new rows, less the cost of the rows."
        whole = partial(rounded_number, digits=1 if np.abs(table.profit).max() >= 100 else 3)
        columns.append(figures("profit", "Profit", table.profit, whole, "decimal", about))
        about = "Of this segment and all above it. Stop where it is highest."
        columns.append(
            figures("cumulative profit", "Cumulative profit", np.cumsum(table.profit), whole, "decimal", about)
        )
    if table.shared is not None:
        about = (
            "Steady: most of the trees that cross-validation grew on other rows have every split of this rule. "
            "Shaky: they mostly lack one."
        )
        columns.append(TableColumn("steadiness", "Splits", table.steadiness, about))
    if table.rates.is_small.any():
        marks = np.where(table.rates.is_small, f"Under {SMALL} rows", "").tolist()
        columns.append(TableColumn("small", "Caution", marks.__getitem__))
    return columns


def _about_the_segment(table: GainsTable) -> Iterator[TableColumn]:
    if table.segments is None:
        yield figures("leaf", "Tenth", table.numbers, rows_text, "count", "Highest scores first.")
        yield TableColumn("rule", "Score", table.rule, "What the model said of these rows.")
        return
    tree, nodes = table.segments.tree, table.segments.nodes.tolist()
    yield figures("leaf", "Leaf", table.numbers, rows_text, "count", "Its number in the tree and in every export.")
    if tree.names and any(map(tree.name_of, nodes)):
        yield TableColumn("name", "Name", lambda row: tree.name_of(nodes[row]))
    yield TableColumn("rule", "Rule", table.rule, "Every condition on the way to the leaf.")
    if any(tree.is_leaf[node] for node in tree.notes):
        yield TableColumn("note", "Note", lambda row: tree.notes.get(nodes[row], ""))
    if tree.schema.classifies:
        about, part = (
            "What the tree says of a row that meets the rule.",
            Part.MAIN if tree.focus is None else Part.COUNTS,
        )
        yield TableColumn("prediction", "Prediction", lambda row: prediction_text(tree, nodes[row]), about, part=part)


def _own_figures(table: GainsTable) -> Iterator[TableColumn]:
    rates, write, classifies = table.rates, table.write_rate, table.schema.classifies
    style, word = ("share", "rate") if classifies else ("decimal", "mean")
    yield figures("rows", "Rows", rates.rows, rows_text, "count", "Counted without weights.")
    yield figures("share", "Share", rates.share, percent, "share", "Their part of all the rows.")
    if rates.hits is not None:
        label = "Right" if table.of_class is None else table.schema.classes[table.of_class]
        about = "How many of the rows are of the class, counted without weights."
        yield figures("hits", f"{label} rows", rates.hits, rows_text, "count", about, Part.COUNTS)
    about = f"The mean {table.schema.target.title} of these rows."
    if classifies:
        which = "the class that the leaf predicts" if table.of_class is None else table.schema.classes[table.of_class]
        about = f"The share of these rows whose {table.schema.target.title} is {which}."
    yield figures("rate", word.capitalize(), rates.rate, write, style, about)
    about = f"The 95% range of the {word}."
    yield figures("low", "Low", rates.low, write, style, about, Part.RANGE)
    yield figures("high", "High", rates.high, write, style, about, Part.RANGE)
    about = f"The {word} to expect of new rows. It is less extreme, since the splits were picked to suit these rows."
    if table.segments is not None:
        yield figures("expected", "Expected", rates.expected, write, style, about)
    if rates.has_lift:
        yield figures("lift", "Lift", rates.lift, _times, "decimal", f"The {word} over that of all the rows.")
        about = f"Their part of all {table.sought if table.adds_up else 'the rows of that class'}."
        yield figures("captured", "Captured", rates.captured, percent, "share", about)


def _cumulative(rates: Rates, title: str, key: str, part: Part) -> Iterator[TableColumn]:
    about = "Of this segment and all above it."
    yield figures(f"{key} rows", f"{title} rows", rates.cumulative_rows, rows_text, "count", about, part)
    yield figures(f"{key} share", f"{title} share", rates.cumulative_share, percent, "share", about, part)
    yield figures(f"{key} captured", f"{title} captured", rates.cumulative_captured, percent, "share", about, part)
    yield figures(f"{key} lift", f"{title} lift", rates.cumulative_lift, _times, "decimal", about, part)


def _on_unseen_rows(table: GainsTable) -> Iterator[TableColumn]:
    part = Part.HELD_OUT
    if table.cross_validated is not None:
        about = "What the same cumulative share of unseen rows held, ranked by the trees of cross-validation."
        yield figures(
            "unseen captured", "Cross-validated captured", table.cross_validated, percent, "share", about, part
        )
    if (rates := table.held_out) is None:
        return
    title, write, about = table.held_out_title, table.write_rate, "Of rows that the tree has not seen."
    style, word = ("share", "rate") if table.schema.classifies else ("decimal", "mean")
    yield figures("held-out rows", f"{title} rows", rates.rows, rows_text, "count", about, part)
    yield figures("held-out share", f"{title} share", rates.share, percent, "share", about, part)
    yield figures("held-out rate", f"{title} {word}", rates.rate, write, style, about)
    yield figures("held-out low", f"{title} low", rates.low, write, style, about, part)
    yield figures("held-out high", f"{title} high", rates.high, write, style, about, part)
    if rates.has_lift and table.rates.has_lift:
        yield figures("held-out lift", f"{title} lift", rates.lift, _times, "decimal", about, part)
        yield figures("held-out captured", f"{title} captured", rates.captured, percent, "share", about, part)
    if rates.has_lift and table.adds_up:
        yield from _cumulative(rates, f"{title} cumulative", "held-out cumulative", part)


def figures(
    key: str,
    title: str,
    numbers: ArrayLike,
    write: Callable[[float], str],
    style: str,
    help: str = "",
    part: Part = Part.MAIN,
) -> TableColumn:
    values = np.asarray(numbers, float)

    def text(row: int) -> str:
        return write(float(values[row])) if np.isfinite(values[row]) else "–"

    return TableColumn(key, title, text, help, values, style, part)


def _times(lift: float) -> str:
    return f"{lift:.2f}"
