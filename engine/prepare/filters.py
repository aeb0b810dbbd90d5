"""Which rows to analyse."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.views import Flags
from engine.base.wording import listing, quoted
from engine.data.encoding import describe_column, encode_column
from engine.data.number_format import CLOCK, NumberFormat
from engine.data.schema import Column, Kind
from engine.prepare.roles import ColumnPlan
from engine.reading.thresholds import parse_value


@dataclass(frozen=True)
class RowFilter:
    """Keeps the rows whose label is among `labels` or, without labels, whose value is from `low` to `high`."""

    column: str
    labels: tuple[str, ...] | None = None
    low: float | None = None
    high: float | None = None
    """The bounds are encoded values: a date is its seconds since 1970."""
    keep_missing: bool = False
    excludes: bool = False
    """Whether `labels` are the ones to drop."""
    is_clock: bool = False
    """Whether the bounds are times."""

    @property
    def keeps_all(self) -> bool:
        has_limit = (
            self.low is not None or self.high is not None if self.labels is None else self.labels or not self.excludes
        )
        return self.keep_missing and not has_limit

    def keeps(self, series: pd.Series) -> Flags:
        if self.labels is not None:
            values = encode_column(Column(self.column, Kind.CATEGORY, self.labels), series)
            inside = (values >= 0) != self.excludes
        else:
            values = encode_column(describe_column(self.column, series), series)
            low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
            inside = (values >= low) & (values <= high)
        return np.where(np.isnan(values), self.keep_missing, inside)

    def text(self, column: ColumnPlan) -> str:
        shown, named = column.look.on(bounded_column(self.column, column.kind, self.is_clock)), dict(column.look.values)
        show = shown.format.exact if column.kind is Kind.NUMBER and not self.is_clock else shown.text
        if self.labels:
            labels = listing([quoted(named.get(label, label)) for label in self.labels], "or", most=4)
            condition = f"is not {labels}" if self.excludes else f"is {labels}"
        elif self.labels is not None and not self.excludes:
            return f"{column.title} is missing" if self.keep_missing else f"{column.title} is nothing"
        elif self.low is not None and self.high is not None:
            condition = f"is from {show(self.low)} to {show(self.high)}"
        elif self.low is not None:
            condition = f"≥ {show(self.low)}"
        elif self.high is not None:
            condition = f"≤ {show(self.high)}"
        else:
            condition = "has a value"
        return f"{column.title} {condition}{', or is missing' if self.keep_missing else ''}"


def bounded_column(name: str, kind: Kind, is_clock: bool) -> Column:
    """As much of a column as it takes to read and show a bound."""
    return Column(name, kind, format=NumberFormat(CLOCK if is_clock else ""))


def range_filter(
    name: str, kind: Kind, low: str, high: str, keep_missing: bool, decimal_comma: bool = False, is_clock: bool = False
) -> RowFilter:
    """From two typed bounds, either of which may be empty. A last day without a time counts to its end."""

    def bound(text: str) -> float | None:
        return parse_value(text, bounded_column(name, kind, is_clock), decimal_comma) if text.strip() else None

    start, end = bound(low), bound(high)
    if kind is Kind.DATE and end is not None and ":" not in high:
        end += 86_399
    if start is not None and end is not None and start > end:
        raise CoppiceError("The lower limit is above the upper one.")
    return RowFilter(name, None, start, end, keep_missing, is_clock=is_clock)
