"""Recodes that need no typing, and a trial of any definition before it is kept."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.typed_numbers import typed_number
from engine.base.views import Floats
from engine.base.wording import quoted
from engine.data.schema import Column, Kind, Level
from engine.formula.definitions import Definition
from engine.model.phrases import interval_phrase
from engine.prepare.browsing import Profile, profile, shown_column
from engine.prepare.plan import Plan, planned_column, unplanned_column
from engine.prepare.report import level_counts
from engine.prepare.scales import known_order, natural_order
from engine.reading.table import Table

MOST_VALUES = 2000
_TRIAL_ROWS = 200
_NO_ANSWER = re.compile(
    r"do(?:n.?t| not) know|not sure|unsure|refused|no (?:answer|opinion)|n/?a|not applicable|prefer not.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Trial:
    plan: Plan
    """With the definition."""
    rows: pd.DataFrame
    """The first rows: the new column, and then those that it uses."""
    profile: Profile


def tried(table: Table, plan: Plan, name: str, definition: Definition) -> Trial:
    """Raises if the column, or one that is made from it, can't be worked out."""
    plan = plan.with_definition(name, definition)
    check_defined(table, plan, [name])
    column = plan.column(name)
    values = planned_column(table, column)
    used = [plan.column(it) for it in (column.definition or definition).uses]
    rows = {name: values, **{it.name: planned_column(table, it) for it in used}}
    first = pd.DataFrame({title: series.iloc[:_TRIAL_ROWS] for title, series in rows.items()})
    return Trial(plan, first, profile(values, values, shown_column(table, column, values)))


def check_defined(table: Table, plan: Plan, changed: Sequence[str]) -> None:
    """Raises if a column that is made from the `changed` ones can't be worked out now."""
    read = {*changed, *(it.name for name in changed for it in plan.column(name).inputs)}
    for column in plan.defined:
        if any(it.name in read and it.kind is not Kind.NUMBER for it in column.inputs):  # only text may be no number
            unplanned_column(table, column)


def unused_name(plan: Plan, wanted: str) -> str:
    return next(name for n in count(1) if not plan.has(name := wanted if n == 1 else f"{wanted} {n}"))


def even_cuts(values: Floats, n_bands: int, by_rows: bool) -> list[float]:
    """Round cuts that give bands of about equal rows, or of equal width. Ties may leave fewer bands."""
    known = values[np.isfinite(values)]
    if not len(known) or (low := float(known.min())) == (high := float(known.max())):
        return []
    shares = np.arange(1, n_bands) / n_bands
    cuts = np.quantile(known, shares, method="lower") if by_rows else low * (1 - shares) + high * shares
    marks = np.unique([low, *cuts, high])
    rounded = set()
    for before, cut, after in zip(marks, marks[1:], marks[2:], strict=False):
        decimals = -math.floor(math.log10(min(cut - before, after - cut) / 4))
        rounded.add(round(float(cut), min(decimals, 0) if (known[:1000] % 1 == 0).all() else decimals))
    if cuts[0] == low or not rounded:  # many rows hold the least value, as with 0 days late
        rounded.add(low)
    return sorted(cut for cut in rounded if low <= cut < high)


def band_names(column: Column, cuts: Sequence[float]) -> list[str]:
    """As a rule would put them. Two bands are "30 or less" and "over 30"."""
    names = [interval_phrase(column, low, high) for low, high in pairwise([-math.inf, *cuts, math.inf])]
    if len(cuts) == 1 and not (column.format.is_year or column.format.is_time_of_day):
        names[1] = interval_phrase(replace(column, format=column.format.plain), cuts[0], math.inf)
    return names


def value_counts(series: pd.Series) -> dict[str, int]:
    """Rows by value, in the order of the scale if the values are one. Refuses a column with too many to list."""
    counts, n_values = level_counts(series, MOST_VALUES)
    if n_values > MOST_VALUES:
        raise CoppiceError(f"{quoted(series.name)} has {n_values:,} values, and at most {MOST_VALUES:,} can be listed.")
    if isinstance(series.dtype, pd.CategoricalDtype) and series.cat.ordered:
        return counts
    if series.dtype.kind in "iuf":
        return {key: counts[key] for key in sorted(counts, key=float)}
    scale = known_order([key for key in counts if not _NO_ANSWER.fullmatch(key)]) if len(counts) <= 30 else ()
    return {key: counts[key] for key in dict.fromkeys([*scale, *natural_order(list(counts))])}


def two_boxes(keys: Sequence[str], labels: Sequence[str], top: bool) -> list[str]:
    """For each value of a scale, whether it is one of the last or first two. A value that is no answer is a blank."""
    answers = [key for key, label in zip(keys, labels, strict=True) if not _NO_ANSWER.fullmatch(label)]
    boxes = answers[-2:] if top else answers[:2]
    return ["Yes" if key in boxes else "No" if key in answers else "" for key in keys]


def typed_codes(text: str, kind: Kind, decimal_comma: bool) -> list[Level]:
    """Codes for missing. Semicolons part them; numbers also at a comma with a space after it."""
    are_numbers = kind is Kind.NUMBER or re.fullmatch(r"[-\d\s,;.]*", text)
    pieces = [piece.strip() for piece in re.split(r";|,\s" if are_numbers else ";", text) if piece.strip()]
    if kind is not Kind.NUMBER:
        return [*pieces]
    return [float(typed_number(piece, decimal_comma)) for piece in pieces]
