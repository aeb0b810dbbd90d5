"""A table as it is looked through: sorted, filtered, and one column at a time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.views import Indices
from engine.base.wording import count
from engine.data.encoding import describe_column, encode_column, kind_of
from engine.data.schema import Kind
from engine.prepare.report import level_counts, summary
from engine.reading.cells import cells_of
from engine.reading.receipt import examples

_MOST_LISTED = 2000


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


def profile(series: pd.Series, as_read: pd.Series) -> Profile:
    """`series` is the column as its chosen kind, and `as_read` is the same rows as they came from the file."""
    kind = kind_of(series)
    lost = as_read[series.isna().to_numpy() & as_read.notna().to_numpy()]
    loss = ""
    if len(lost):
        shown = examples(list(dict.fromkeys(cells_of(lost.iloc[:100]).texts.to_pylist()))[:3])
        loss = f"{count(len(lost), 'cell')} without a {kind} will count as missing, such as {shown}."
    if kind in (Kind.CATEGORY, Kind.ORDERED):
        counts, n_levels = counted = level_counts(series, _MOST_LISTED)
        return Profile(summary(series, counted), loss, counts, is_complete=len(counts) == n_levels)
    text = summary(series)
    if kind is Kind.NUMBER:
        column = describe_column("", series)
        values = encode_column(column, series)
        if len(finite := values[np.isfinite(values)]):
            text += f". Mean {column.amount(finite.mean(), 4)}, median {column.amount(np.median(finite), 4)}"
    return Profile(text, loss, {}, is_complete=False)
