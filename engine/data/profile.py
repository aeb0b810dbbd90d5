"""What a column was like in the table that a model learned from. It is rounded, so that it gives no row away."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from engine.base.views import Floats
from engine.data.number_format import DAY
from engine.data.schema import Column, Kind

MOST_ROWS = 50_000
_MOST_LEVELS, _FEWEST_NAMED = 12, 5
_QUANTILES = np.linspace(0.05, 0.95, 19)
_LARGEST = float(np.finfo(float).max)


@dataclass(frozen=True)
class Profile:
    n_rows: int
    n_blank: int
    ends: tuple[float, ...] = ()
    """The least and the greatest value, rounded outwards. Empty for categories, as are the next three."""
    marks: tuple[float, ...] = ()
    shares: tuple[float, ...] = ()
    """Of the values, those at or below each of `marks`."""
    sizes: tuple[float, ...] = ()
    """The 1st, 50th and 99th percentile of the absolute values other than 0. Empty if there are none."""
    levels: tuple[tuple[str, float], ...] = ()
    """For categories: the keys of the commonest, each with its share of the values."""

    @staticmethod
    def of(column: Column, encoded: Floats) -> Profile:
        known = np.sort(encoded[np.isfinite(encoded)])
        n_rows, n_blank = len(encoded), int(np.isnan(encoded).sum())
        if not len(known):
            return Profile(n_rows, n_blank)
        if column.has_levels:
            totals = np.bincount(known[known >= 0].astype(np.int64))
            common = (at for at in np.argsort(-totals, kind="stable")[:_MOST_LEVELS] if totals[at] >= _FEWEST_NAMED)
            levels = tuple((column.keys[at], round(float(totals[at]) / len(known), 4)) for at in common)
            return Profile(n_rows, n_blank, levels=levels)
        low, high = float(known[0]), float(known[-1])
        quantiles = np.quantile(known, _QUANTILES, method="nearest")
        coarse = _step(column, high / 2 - low / 2 or abs(low), 1)
        fine = _step(column, float(quantiles[-1] / 2 - quantiles[0] / 2), 2) if quantiles[-1] > quantiles[0] else coarse
        marks = np.unique([_rounded(round(value / fine), fine) for value in quantiles.tolist()])
        ends = _rounded(math.floor(low / coarse), coarse), _rounded(math.ceil(high / coarse), coarse)
        shares = np.searchsorted(known, marks, "right") / len(known)
        nonzero = np.abs(known[known != 0]) if column.kind is Kind.NUMBER else known[:0]
        sizes = np.quantile(nonzero, [0.01, 0.5, 0.99], method="nearest").tolist() if len(nonzero) else []
        rounded = tuple(min(float(f"{size:.2g}"), _LARGEST) for size in sizes)
        return Profile(n_rows, n_blank, ends, tuple(marks.tolist()), tuple(shares.round(4).tolist()), rounded)


def thinned(n_rows: int) -> slice:
    """Evenly spaced rows, which are enough to say what a column is like."""
    return slice(None, None, math.ceil(n_rows / MOST_ROWS) or 1)


def _step(column: Column, span: float, digits: int) -> float:
    if column.kind is Kind.DATE:
        return DAY
    return 10.0 ** max(math.floor(math.log10(span)) - digits, -300) if span else 1.0


def _rounded(n_steps: int, step: float) -> float:
    return min(max(float(f"{n_steps * step:.15g}"), -_LARGEST), _LARGEST)
