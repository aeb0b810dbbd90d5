"""Every column at a glance: its share of blanks, its shape, and how much it says about the target by itself.

Strength is the share of the target's variation that the column's bins explain: eta squared for a number, and Goodman
and Kruskal's tau for classes. What so many bins would explain by chance is taken off, as in Kelley's epsilon squared.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.data.dataset import MOST_CLASSES, classifies
from engine.data.encoding import encode_column
from engine.data.schema import Column, Kind
from engine.prepare.plan import Plan, kept_rows, planned_column
from engine.prepare.roles import ColumnPlan, Role
from engine.reading.table import Table

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 50_000, 2000, 10_000_000
_BARS, _BINS, _MOST_LEVELS = 12, 10, 40


class Glance(NamedTuple):
    blank_share: float
    bars: tuple[float, ...]
    """The heights of a small histogram, the tallest being 1."""
    strength: float
    """From 0 to 1. NaN for the target, and without one."""


def glances(table: Table, plan: Plan, progress: Progress) -> Iterator[tuple[str, Glance]]:
    """Of the rows that pass the filters. Shape and strength come from a sample of a large table."""
    kept = np.flatnonzero(kept_rows(table, plan)) if plan.filters else None
    rows = np.arange(len(table.frame)) if kept is None else kept
    most = min(max(_MOST_CELLS // len(plan.columns), _FEWEST_ROWS), _MOST_ROWS)
    if len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    target = _Target(table, plan, rows) if plan.target else None
    roles = [_contents(plan.column(name)) for name in (plan.target, plan.weight) if name]
    known = table.cache.latest("glances", (roles, plan.names(Role.COUNT), plan.filters), dict[object, Glance])
    for place, column in enumerate(plan.columns):
        progress.update(place / len(plan.columns))
        if (key := _contents(column)) not in known:
            series = planned_column(table, column)
            is_blank = np.asarray(pd.isna(series.array))[slice(None) if kept is None else kept]
            bins, bars = _binned(series if len(rows) == len(series) else series.take(rows), column.kind)
            strength = target.strength(bins) if target and column.name != plan.target else np.nan
            known[key] = Glance(float(is_blank.mean()) if len(is_blank) else np.nan, bars, strength)
        yield column.name, known[key]


def _contents(column: ColumnPlan) -> tuple[object, ...]:
    return column.name, column.kind, column.order, column.missing, column.derivation, column.inputs


def _binned(series: pd.Series, kind: Kind) -> tuple[Indices, tuple[float, ...]]:
    """Each row's bin, with 0 for a blank, and the bars."""
    if kind in (Kind.CATEGORY, Kind.ORDERED):
        codes = pd.factorize(series, sort=kind is Kind.ORDERED)[0]
        sizes = np.bincount(codes[codes >= 0])
        by_size = np.argsort(-sizes, kind="stable")
        ranks = np.append(np.minimum(np.argsort(by_size), _MOST_LEVELS) + 1, 0)
        if kind is Kind.CATEGORY:
            return ranks[codes], _heights(sizes[by_size[:_BARS]])
        pooled = np.bincount(np.arange(len(sizes)) * min(_BARS, len(sizes)) // max(len(sizes), 1), sizes)
        return ranks[codes], _heights(pooled)
    values = encode_column(Column("", kind), series)
    known = np.sort(values[np.isfinite(values)])
    if not len(known):
        return np.zeros(len(values), np.int64), ()
    is_first = np.append(True, known[1:] != known[:-1])
    if np.count_nonzero(is_first) <= _BARS:
        cuts, edges = known[is_first], np.append(np.flatnonzero(is_first), len(known))
    else:  # the last hundredth at each end joins the outer bars, so that one far value does not flatten the rest
        low, high = known[len(known) // 100], known[-1 - len(known) // 100]
        shares = np.arange(1, _BARS) / _BARS
        cuts = known[np.arange(1, _BINS) * len(known) // _BINS]
        edges = np.concatenate([[0], np.searchsorted(known, low * (1 - shares) + high * shares, "right"), [len(known)]])
    return np.where(np.isnan(values), 0, np.searchsorted(cuts, values) + 1), _heights(np.diff(edges))


def _heights(sizes: Floats | Indices) -> tuple[float, ...]:
    return tuple((sizes / sizes.max()).tolist()) if len(sizes) else ()


class _Target:
    def __init__(self, table: Table, plan: Plan, rows: Indices) -> None:
        column = plan.column(str(plan.target))
        series, weights = planned_column(table, column).take(rows), np.ones(len(rows))
        if plan.weight:
            weights = encode_column(Column("", Kind.NUMBER), planned_column(table, plan.column(plan.weight)).take(rows))
        self._classifies = column.kind is not Kind.DATE and classifies(series)
        if self._classifies:
            values = np.where(series.isna(), np.nan, pd.factorize(series)[0].clip(max=MOST_CLASSES))
        else:
            values = encode_column(Column("", column.kind), series)
        self._usable = np.isfinite(values) & np.isfinite(weights) & (weights > 0)
        self._values, self._weights = values[self._usable], weights[self._usable]
        self._total = self._n_rows = 0.0
        if self._usable.any():
            total = self._weights.sum()
            self._weights = self._weights / total
            self._n_rows = total if plan.names(Role.COUNT) else 1 / (self._weights**2).sum()
            if self._classifies:
                self._values = self._values.astype(np.int64)
                self._base = (np.bincount(self._values, self._weights) ** 2).sum()
                self._total = 1 - self._base
            else:
                self._values = self._values / (np.abs(self._values).max() or 1)
                self._values = self._values - (self._values * self._weights).sum()
                self._base, self._total = 0.0, (self._values**2 * self._weights).sum()

    def strength(self, bins: Indices) -> float:
        if self._total < 1e-14:
            return np.nan
        bins = bins[self._usable]
        sizes = np.bincount(bins, self._weights)
        if self._classifies:
            width = int(self._values.max()) + 1
            sums = np.bincount(bins * width + self._values, self._weights, len(sizes) * width).reshape(-1, width)
        else:
            sums = np.bincount(bins, self._weights * self._values)[:, None]
        filled = sizes > 0
        explained = (((sums[filled] ** 2).sum(axis=1) / sizes[filled]).sum() - self._base) / self._total
        if (freedom := self._n_rows - filled.sum()) < 1:
            return 0.0
        return float(np.clip(1 - (1 - explained) * (self._n_rows - 1) / freedom, 0, 1))
