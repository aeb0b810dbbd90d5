"""A column as another kind than it was read as."""

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.data.encoding import kind_of
from engine.data.schema import Kind, label_of
from engine.prepare.scales import natural_order
from engine.reading.cells import cells_of
from engine.reading.columns import read_columns
from engine.reading.dates import DAY_ZERO
from engine.reading.options import ReadOptions
from engine.reading.receipt import Receipt


def as_kind(series: pd.Series, kind: Kind, order: tuple[str, ...], options: ReadOptions) -> pd.Series:
    """Cells that can't be of that kind become missing. `order` lists an ordered column's labels, lowest first."""
    own = kind_of(series)
    if kind is own and not (kind is Kind.ORDERED and order):
        return series
    if kind is Kind.CATEGORY and (own is Kind.DATE or series.dtype.kind == "m"):
        return _read(series, kind, options)
    if kind in (Kind.CATEGORY, Kind.ORDERED):
        levels = _with_levels(series, own)
        return levels.cat.as_unordered() if kind is Kind.CATEGORY else _in_order(levels, order, own)
    if kind is Kind.NUMBER and own is Kind.DATE:
        return (series - pd.Timestamp(DAY_ZERO)) / pd.Timedelta(days=1)
    if kind is Kind.NUMBER and series.dtype.kind == "b":
        return series.astype("Float64").astype(float)
    return _read(series, kind, options)


def _read(series: pd.Series, kind: Kind, options: ReadOptions) -> pd.Series:
    read = read_columns({"": cells_of(series)}, options, Receipt(), Progress(), {"": kind})[""]
    return pd.Series(read.array, series.index, name=series.name)


def _with_levels(series: pd.Series, own: Kind) -> pd.Series:
    levels = series.astype("category")
    if own is Kind.DATE or series.dtype.kind == "m":
        return levels.cat.rename_categories(cells_of(levels.cat.categories.to_series()).texts.to_pylist())
    return levels


def _in_order(levels: pd.Series, order: tuple[str, ...], own: Kind) -> pd.Series:
    categories = levels.cat.categories
    if not order and own is not Kind.CATEGORY:
        return levels.cat.as_ordered()
    labels = [label_of(level) for level in categories.tolist()]
    rest = natural_order(labels) if own is Kind.CATEGORY else labels
    rank = {label: place for place, label in enumerate(dict.fromkeys([*order, *rest]))}
    return levels.cat.reorder_categories(categories[np.argsort([rank[label] for label in labels])], ordered=True)
