"""Which rows to analyse."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.base.views import Flags
from engine.base.wording import listing, quoted
from engine.data.encoding import describe_column, encode_column
from engine.data.schema import Column, Kind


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

    def keeps(self, series: pd.Series) -> Flags:
        if self.labels is not None:
            values = encode_column(Column(self.column, Kind.CATEGORY, self.labels), series)
            inside = (values >= 0) != self.excludes
        else:
            values = encode_column(describe_column(self.column, series), series)
            low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
            inside = (values >= low) & (values <= high)
        return np.where(np.isnan(values), self.keep_missing, inside)

    def text(self, kind: Kind) -> str:
        show = Column(self.column, kind).text
        if self.labels:
            labels = listing([quoted(label) for label in self.labels], "or", most=4)
            condition = f"is not {labels}" if self.excludes else f"is {labels}"
        elif self.labels is not None and not self.excludes:
            return f"{self.column} is missing" if self.keep_missing else f"{self.column} is nothing"
        elif self.low is not None and self.high is not None:
            condition = f"is from {show(self.low)} to {show(self.high)}"
        elif self.low is not None:
            condition = f"≥ {show(self.low)}"
        elif self.high is not None:
            condition = f"≤ {show(self.high)}"
        else:
            condition = "has a value"
        return f"{self.column} {condition}{', or is missing' if self.keep_missing else ''}"
