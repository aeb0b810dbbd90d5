"""A set of a column's values in plain words, without the column's name: "3 or less", "Rain or Sunny"."""

import math
import re
from collections.abc import Sequence

from engine.base.wording import listing
from engine.data.number_format import DAY
from engine.data.schema import Column, Kind, label_of

_READS_AS_RULE = re.compile(r',|[()"]|\b(?:and|or)\b|^(?:missing|not |any |anything|\s)|\s$')


def whole_bounds(column: Column, low: float, high: float) -> tuple[float, float] | None:
    """The first and last whole value in `low < x ≤ high`. None if the column has other values, or that holds none."""
    form, step = column.format, column.step
    if not form.whole:
        return None
    first = (math.floor(low / step) + 1) * step if math.isfinite(low) else low
    last = math.floor(high / step) * step if math.isfinite(high) else high
    if last == form.least and first < last:
        first = last
    if form.is_flag and first == 1 < last:
        last = first
    return (first, last) if first <= last else None


def interval_phrase(column: Column, low: float, high: float) -> str:
    """For `low < x ≤ high`, of which at most one end is infinite."""
    is_time = column.kind is Kind.DATE or column.format.is_year or column.format.is_time_of_day
    less, more, over = ("or earlier", "or later", "after") if is_time else ("or less", "or more", "over")
    bounds = whole_bounds(column, low, high)

    def text(value: float) -> str:
        if column.kind is Kind.NUMBER:
            return column.format.exact(value)
        # A bare day would seem to include all of that day.
        return column.text(value) + " 00:00" * (bounds is None and value % DAY == 0)

    first, last = bounds or (low, high)
    if first == -math.inf:
        return f"{text(last)} {less}"
    if bounds and not is_time and 100 < first < last and first % 10 == 1:  # "over 500" reads better than "501 or more"
        low, high, bounds = first - 1, last, None
    if bounds is None:
        return f"{over} {text(low)}" + (f", up to {text(high)}" if high < math.inf else "")
    if last == math.inf:
        return f"{text(first)} {more}"
    if first == last:
        return unmistakable(label) if (label := dict(column.value_labels).get(label_of(first))) else text(first)
    return f"{text(first)} to {text(last)}"


def scale_phrase(column: Column, codes: Sequence[int]) -> str:
    """For three or more neighbouring levels of an ordered column, short of all. Otherwise empty."""
    if column.kind is not Kind.ORDERED or not 2 < len(codes) == codes[-1] - codes[0] + 1 < len(column.levels):
        return ""
    first, last = (unmistakable(column.labels[code]) for code in (codes[0], codes[-1]))
    if codes[0] == 0:
        return f"{last} or lower"
    return f"{first} or higher" if codes[-1] == len(column.levels) - 1 else f"{first} to {last}"


def list_phrase(column: Column, codes: Sequence[int], most_values: int | None = None) -> str:
    """Past `most_values`, it ends in "or 7 more"."""
    return listing([unmistakable(column.labels[code]) for code in codes], "or", most_values)


def unmistakable(label: str) -> str:
    """In quotes if it could be taken for words of the rule itself."""
    return '"' + label.replace('"', '""') + '"' if _READS_AS_RULE.search(label) else label
