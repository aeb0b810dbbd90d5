"""Rows parted by a column: its periods, its categories, or ranges of its numbers."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.views import Floats, Indices
from engine.base.wording import quoted
from engine.data.number_format import DAY
from engine.data.schema import Column, Kind
from engine.evaluate.holdout import tells_the_time
from engine.prepare.scales import natural_order

PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
MOST_PERIODS, _MOST_VALUES, _FEW_NUMBERS = 120, 30, 12


class Parts(NamedTuple):
    noun: str
    """Such as "month of signup"."""
    labels: list[str]
    places: Indices
    """Each row's part."""
    n_in_order: int
    """How many of the first parts follow one another, as months do."""
    period: str = ""

    @property
    def title(self) -> str:
        return self.noun[0].upper() + self.noun[1:] if self.period else self.noun


def parts_of(column: Column, values: Floats, period: str | None = None) -> Parts:
    """`values` are encoded. Without a `period`, a date goes by months if that gives neither one part nor too many."""
    is_known = np.isfinite(values)
    known, noun = values[is_known], column.title
    if column.kind is Kind.DATE:
        period, labels, found = _periods(column, known, period)
        noun = f"{period} of {column.title}"
    else:
        labels, found = _categories(column, known) if column.has_levels else _ranges(column, known)
    places = np.full(len(values), len(labels))
    places[is_known] = found
    n_in_order = 0 if column.kind is Kind.CATEGORY else len(labels)
    blank = ["(blank)"] * (not is_known.all())
    return Parts(noun, labels + blank, places, n_in_order, period or "" if column.kind is Kind.DATE else "")


def _periods(column: Column, seconds: Floats, period: str | None) -> tuple[str, list[str], Indices]:
    days, of_row = np.unique(np.floor(seconds / DAY).astype(np.int64), return_inverse=True)
    index = pd.DatetimeIndex(days.astype("datetime64[D]"))

    def parted(name: str) -> tuple[Indices, pd.Index]:
        return pd.factorize(index.to_period(PERIODS[name]), sort=True)

    if period is None:
        n_parts = {name: len(parted(name)[1]) for name in ("month", "quarter", "year", "week", "day")}
        period = next((name for name, n in n_parts.items() if 1 < n <= 48), "month" if len(days) < 2 else "year")
    places, periods = parted(period)
    if len(periods) > MOST_PERIODS:
        raise CoppiceError(
            f"{quoted(column.name)} spans {len(periods):,} {period}s, and at most {MOST_PERIODS} can be shown. "
            "Choose a longer period."
        )
    # A week is named by its Monday.
    return period, [str(it).partition("/")[0].replace("Q", " Q") for it in periods], places[of_row]


def _categories(column: Column, codes: Floats) -> tuple[list[str], Indices]:
    totals = np.bincount(codes.astype(np.int64), minlength=len(column.levels))
    present = np.flatnonzero(totals)
    kept = present if len(present) <= _MOST_VALUES else np.sort(np.argsort(-totals, kind="stable")[: _MOST_VALUES - 1])
    code_of = {column.labels[code]: code for code in kept.tolist()}
    labels = list(code_of) if column.kind is Kind.ORDERED else list(natural_order(list(code_of)))
    place_of = np.full(len(totals), len(kept))
    place_of[[code_of[label] for label in labels]] = np.arange(len(kept))
    others = [f"({len(present) - len(kept):,} others)"] * (len(present) > len(kept))
    return labels + others, place_of[codes.astype(np.int64)]


def _ranges(column: Column, values: Floats) -> tuple[list[str], Indices]:
    distinct, places = np.unique(values, return_inverse=True)
    is_time = tells_the_time(column, distinct)
    if len(distinct) <= (MOST_PERIODS if is_time else _FEW_NUMBERS):
        return [f"{it:.10g}" if is_time else column.text(it) for it in distinct.tolist()], places
    cuts = np.unique(np.quantile(values, np.linspace(0.1, 0.9, 9), method="lower"))
    rounded = np.unique([float(f"{cut:.3g}") for cut in cuts])
    cuts = rounded if len(rounded) == len(cuts) and not column.is_clock else cuts
    ends = [column.text(cut) for cut in cuts.tolist()]
    labels = [f"up to {ends[0]}", *(f"{low} to {high}" for low, high in pairwise(ends))]
    used, places = np.unique(np.searchsorted(cuts, values), return_inverse=True)
    return [[*labels, f"over {ends[-1]}"][at] for at in used.tolist()], places
