"""A table as it is looked through: sorted, filtered, and one column at a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.views import Indices
from engine.base.wording import count
from engine.data.encoding import describe_column, encode_column, kind_of, plain_level
from engine.data.number_format import CLOCK, NumberFormat
from engine.data.schema import Column, Kind, label_of
from engine.prepare.report import cell_text, level_counts, summary
from engine.prepare.roles import ColumnPlan
from engine.reading.cells import cells_of
from engine.reading.receipt import examples
from engine.reading.table import Table

_MOST_LISTED = 2000
_FOUR_DIGITS = re.compile(r"(^-?\d)(?=\d{3}(?!\d))")
_DIGITS = 6
"""Shown of a number that was worked out."""


@dataclass(frozen=True)
class Profile:
    text: str
    lost: str
    """What the chosen kind can't hold; empty if nothing."""
    counts: dict[str, int]
    """Rows by label, in the levels' order: the commonest. Empty for numbers and dates."""
    is_complete: bool


def sorted_rows(series: pd.Series, rows: Indices | None, descending: bool) -> Indices:
    """`rows`, or all, by their values. Ties keep their order, letter case is ignored, and missing values come last."""
    series = series if rows is None else series.iloc[rows]
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels, codes = series.cat.categories.to_series(), series.cat.codes.to_numpy()
        ranks = np.arange(len(levels)) if series.cat.ordered else np.argsort(sorted_rows(levels, None, False))
        keys = pa.array(np.append(ranks, 0)[codes], mask=codes < 0)
    elif kind_of(series) is Kind.CATEGORY:
        texts = cells_of(series).texts
        keys = pc.if_else(pc.equal(texts, ""), None, pc.utf8_lower(texts))
    else:
        keys = pa.array(series, from_pandas=True)
    order = pc.array_sort_indices(keys, order="descending" if descending else "ascending").to_numpy().astype(np.int64)
    return order if rows is None else rows[order]


def shown_column(table: Table, planned: ColumnPlan, series: pd.Series) -> Column:
    """How to show the planned column, whose values are `series`. It lists no levels."""
    column = Column(planned.name, planned.kind, label=planned.look.label, value_labels=planned.look.values)
    if planned.kind is not Kind.NUMBER:
        return column
    column = describe_column(planned.name, series, Kind.NUMBER)
    values, unit = encode_column(column, series), column.format.unit or table.units.get(planned.name, "")
    return planned.look.on(replace(column, format=NumberFormat.of(planned.name, unit, values[np.isfinite(values)])))


def cell_writer(table: Table, planned: ColumnPlan) -> Callable[[object], str]:
    """A function that gives a cell's text, with the column's number format and value labels."""
    labels, form = dict(planned.look.values), NumberFormat(table.units.get(planned.name, ""), style=planned.look.style)
    is_formatted = planned.kind is Kind.NUMBER and form.unit != CLOCK and (form != NumberFormat() or planned.definition)

    is_grouped = (
        planned.kind is Kind.NUMBER and planned.name in table.frame and _has_thousands(table.frame[planned.name])
    )

    def write(value: Any) -> str:
        text = cell_text(value)
        label = labels.get(label_of(plain_level(value))) if text and labels else None
        if text and is_formatted and isinstance(value, int | float | np.number):
            is_exact = form.style.decimals is None and (not planned.definition or float(value).is_integer())
            text = form.exact(float(f"{value:.15g}")) if is_exact else form.rounded(float(value), _DIGITS)
        if is_grouped:
            text = _FOUR_DIGITS.sub(r"\1,", text)
        return text if label is None else f"{label} ({text})" if planned.kind is Kind.NUMBER else label

    return write


def plain_writer(series: pd.Series) -> Callable[[object], str]:
    """The same for a column that has no plan."""
    return (lambda value: _FOUR_DIGITS.sub(r"\1,", cell_text(value))) if _has_thousands(series) else cell_text


def _has_thousands(series: pd.Series) -> bool:
    """Whether four digits get a separator. Alone they go without, as years do, but not beside longer numbers."""
    return series.dtype.kind in "iuf" and bool(
        series.notna().any() and max(series.max(), -float(series.min())) >= 10_000
    )


def profile(series: pd.Series, as_read: pd.Series, column: Column) -> Profile:
    """`series` is the column as it is planned, and `as_read` is the same rows as they came from the file."""
    kind = kind_of(series)
    lost = as_read[series.isna().to_numpy() & as_read.notna().to_numpy()]
    loss = ""
    if len(lost):
        shown = examples(list(dict.fromkeys(cells_of(lost.iloc[:100]).texts.to_pylist()))[:3])
        loss = f"{count(len(lost), 'cell')} will count as missing, such as {shown}."
    if kind in (Kind.CATEGORY, Kind.ORDERED):
        (counts, n_levels), labels = level_counts(series, _MOST_LISTED), dict(column.value_labels)
        labelled = {labels.get(key, key): n_rows for key, n_rows in counts.items()}
        return Profile(summary(series, (labelled, n_levels)), loss, counts, is_complete=len(counts) == n_levels)
    values = encode_column(column, series) if kind is Kind.NUMBER else np.zeros(0)
    if not len(finite := values[np.isfinite(values)]):
        return Profile(summary(series), loss, {}, is_complete=False)
    low, high = (column.amount(it, _DIGITS) for it in (finite.min(), finite.max()))
    n_missing = int(np.isnan(values).sum())
    middles = f"Mean {column.amount(finite.mean(), 4)}, median {column.amount(np.median(finite), 4)}"
    return Profile(f"{low} to {high}{f'; {n_missing:,} missing' * bool(n_missing)}. {middles}", loss, {}, False)
