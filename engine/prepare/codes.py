"""Numbers that are not amounts: codes for categories, counts of rows, and stand-ins for a missing value."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.base.views import Floats
from engine.base.wording import count, exact_number, listing, quoted
from engine.data.encoding import kind_of
from engine.data.schema import Kind
from engine.prepare.naming import names_a_key, names_a_postcode, words_of
from engine.prepare.roles import Suggestion, Topic

_CODE_NAME = re.compile(
    r"(?:.* )?(?:code|type|category|species|cultivar|variety|region|state|county|fips|cluster|segment)"
)
_CLASS_NAME = re.compile(r"(?:.* )?(?:class|label|target|outcome|group|diagnosis|digit|status|kind)|y")
_AMOUNT_NAME = re.compile(
    r"\b(?:n|no|num|number|count|times|total|days|weeks|months|years|age|size|quantity|qty|amount|visits|children|kids"
    r"|calls|claims|rooms|beds|bedrooms|baths|bathrooms|cars)\b"
)
_RATING_NAME = re.compile(r"rating|score|stars|satisf|quality|grade|level|scale|likert|nps|agree|happ")
_COUNT_NAME = re.compile(r"freq|frequency|count|counts|n|cnt|anzahl|haufigkeit|effectif")
_STAND_IN = re.compile(r"-?9{2,}|9+[78]|-[1-9]|-[1-9]0+|7{2,}|8{2,}|-9+[78]")
_NINES = re.compile(r"-?9+[789]")
_MONEY_NAME = re.compile(r"price|cost|fee|charge|amount|paid|spend|sales|revenue|balance|profit|preis|prix|precio")
_MOST_POINTS = 11


def code_column(series: pd.Series) -> list[Suggestion]:
    """Whatever the target is."""
    name, values = str(series.name), _whole_values(series)
    if values is None or len(values) < 3:
        return []
    is_code = _CODE_NAME.fullmatch(words_of(name)) or names_a_key(name)
    if names_a_postcode(name) or (is_code and not _AMOUNT_NAME.search(words_of(name)) and len(values) <= 100):
        return [Suggestion(name, Topic.CODES, f"{quoted(name)} holds codes, whose order and size mean nothing.")]
    return []


def coded_target(series: pd.Series) -> list[Suggestion]:
    """A few whole numbers in a row are codes for classes, or a rating, which only the user can tell from an amount."""
    name, words, values = str(series.name), words_of(str(series.name)), _whole_values(series)
    if values is None or not 3 <= len(values) <= 30 or values[0] < -2 or values[-1] > 2 * len(values):
        return []
    if series.count() < 5 * len(values) or _AMOUNT_NAME.search(words):
        return []
    span = f"{quoted(name)} holds {len(values)} whole numbers from {values[0]:.0f} to {values[-1]:.0f}"
    is_scale = bool(_RATING_NAME.search(words)) or (values[0], values[-1]) in ((1, 5), (1, 7), (1, 10), (0, 10))
    if not is_scale and (_CLASS_NAME.fullmatch(words) or len(values) == 3):
        return [Suggestion(name, Topic.CLASSES, f"{span}, which look like codes for classes.")]
    if len(values) <= _MOST_POINTS and values[-1] - values[0] < len(values) + is_scale:
        return [
            Suggestion(name, Topic.RATING, f"{span}. Is it a rating, whose mean is estimated, or are they classes?")
        ]
    return []


def stand_ins(series: pd.Series) -> list[Suggestion]:
    """Values such as 99 or -999 that lie far outside all the others."""
    if series.dtype.kind not in "if" or series.count() < 20:
        return []
    known = series.to_numpy(float, na_value=np.nan)
    known, codes = known[np.isfinite(known)], []
    for end in (np.max, np.min):
        rest, taken = known, list[float]()
        while len(rest) and len(taken) < 3 and _STAND_IN.fullmatch(f"{(value := float(end(rest))):.10g}"):
            rest, taken = rest[rest != value], [*taken, value]
            if len(rest) >= 0.4 * len(known) and _stands_apart(value, rest, int((known == value).sum())):
                codes += [it for it in taken if it not in codes]
    if not codes:
        return []
    rest = known[~np.isin(known, codes)]
    if not len(rest):
        return []
    name, is_scale = str(series.name), np.ptp(rest) < _MOST_POINTS and (rest % 1 == 0).all()
    shown, n_rows = listing([*map(exact_number, sorted(codes))], "or"), count(len(known) - len(rest), "row")
    span = f"{exact_number(rest.min())} to {exact_number(rest.max())}"
    reason = f"{quoted(name)} is {shown} in {n_rows} and otherwise {span}, which looks like a code for missing."
    is_sure = min(map(abs, codes)) >= 77 if is_scale else all(_is_surely_a_code(it, rest, name) for it in codes)
    return [Suggestion(name, Topic.MISSING_CODE if is_sure else Topic.OUTLIER, reason, values=tuple(sorted(codes)))]


def _is_surely_a_code(value: float, rest: Floats, name: str) -> bool:
    """Nines far beyond the other values, or the only negative ones. A price of 999 may well be meant."""
    low, high = float(rest.min()), float(rest.max())
    is_apart = value < 0 <= low or max(low - value, value - high) > 2 * (high - low)
    is_a_price = value > 0 and _MONEY_NAME.search(words_of(name))
    return bool(_NINES.fullmatch(f"{value:.10g}") and is_apart and not is_a_price)


def _stands_apart(value: float, rest: Floats, n_rows: int) -> bool:
    low, high = float(rest.min()), float(rest.max())
    gap = max(low - value, value - high)
    is_near = gap < abs(value) / 4  # as the year 99 is to 95
    if is_near or (low == high and len(rest) < 2 * n_rows + 20):
        return False
    step = np.diff(np.unique(rest[:5000])).min(initial=np.inf) if value < 0 <= low else np.inf
    is_only_negative = n_rows > 1 and gap > 5 * step
    return is_only_negative or (high > low and gap > (0.75 if n_rows > 2 else 4) * (high - low) and abs(value) >= 9)


def count_column(frame: pd.DataFrame, names: Sequence[str]) -> list[Suggestion]:
    """In a table of frequencies, each row is another mix of a few categories, beside how often it occurs."""
    for name in (name for name in names if _COUNT_NAME.fullmatch(words_of(name))):
        values, others = _whole_values(frame[name]), [other for other in names if other != name]
        if values is None or values[0] < 0 or values[-1] < 2 or not 2 <= len(others) <= 12:
            continue
        n_values = [frame[other].nunique() for other in others]
        fills_the_grid = max(n_values) <= 30 and len(frame) >= 0.2 * np.prod(n_values, dtype=float)
        if fills_the_grid and not frame.duplicated(others).any():
            reason = f"{quoted(name)} says how many cases each row stands for: {frame[name].sum():,.0f} in all."
            return [Suggestion(name, Topic.COUNTS, reason)]
    return []


def _whole_values(series: pd.Series) -> Floats | None:
    """The distinct values in order, if there are some and all are whole numbers."""
    if kind_of(series) is not Kind.NUMBER or series.dtype.kind == "m" or (series.iloc[:1000] % 1 > 0).any():
        return None
    values = np.sort(np.asarray(series.dropna().unique(), float))
    return values if len(values) and np.isfinite(values).all() and (values % 1 == 0).all() else None
