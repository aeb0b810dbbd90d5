"""The one meaning of a rate: its range and its lift, for any sets of rows. For a numeric target it is the mean."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.views import Flags, Floats, Indices

SMALL = 20
"""A rate from fewer rows than this is marked wherever it is shown."""
_Z = 1.959963984540054
_T_FEW = (12.706, 4.303, 3.182, 2.776)


@dataclass(frozen=True, eq=False)
class Rates:
    """Arrays have one entry for each set of rows. Shares and rates are weighted; `rows` and `hits` are not."""

    rows: Floats
    effective_rows: Floats
    """How many equal and independent rows would give a rate as precise."""
    share: Floats
    """Of all the rows' weight."""
    rate: Floats
    """These rows' own share of the class, or their mean. NaN where there are none."""
    overall: Floats
    """The same for all the rows."""
    expected: Floats
    """The rate to expect of new rows."""
    hits: Floats | None = None
    """Rows of the class. None for a numeric target."""
    spread: Floats | None = None
    """The standard deviation of a numeric target. None for classes."""
    has_lift: bool = True
    """False where some means are negative, since a ratio of those says nothing."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Indices) -> Rates:
        return Rates(**{name: _taken(getattr(self, name), places) for name in self.__dataclass_fields__})  # type: ignore[arg-type]

    @property
    def low(self) -> Floats:
        """With `high`, the 95% range of the rate. NaN for the mean of one row."""
        return self._range[0]

    @property
    def high(self) -> Floats:
        return self._range[1]

    @cached_property
    def lift(self) -> Floats:
        """The rate over that of all the rows."""
        return ratio(self.rate, self.overall * self.has_lift)

    @cached_property
    def captured(self) -> Floats:
        """The share of the class, or of the target's total, that lies in these rows."""
        return ratio(self.share * np.nan_to_num(self.rate), self.overall * self.has_lift)

    @cached_property
    def is_small(self) -> Flags:
        return self.rows < SMALL - 1e-9

    @cached_property
    def cumulative_rows(self) -> Floats:
        """This and the next three take the sets in order, each with all before it."""
        return np.cumsum(self.rows)

    @cached_property
    def cumulative_share(self) -> Floats:
        return np.cumsum(self.share)

    @cached_property
    def cumulative_captured(self) -> Floats:
        return np.cumsum(self.captured)

    @cached_property
    def cumulative_lift(self) -> Floats:
        return ratio(self.cumulative_captured, self.cumulative_share)

    @cached_property
    def _range(self) -> tuple[Floats, Floats]:
        if self.spread is None:
            return share_range(self.rate, self.effective_rows)
        freedom = np.where(self.effective_rows > 1.5, self.effective_rows - 1, np.nan)
        margin = _students_t(freedom) * self.spread / np.sqrt(freedom)
        return self.rate - margin, self.rate + margin


def ratio(part: Floats, whole: Floats | float) -> Floats:
    """NaN where there is no whole."""
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=np.asarray(whole) > 0)


def share_range(share: Floats, n_rows: Floats) -> tuple[Floats, Floats]:
    """The 95% score interval of Wilson (1927), which stays sensible for few rows and for shares near 0 or 1."""
    pull = ratio(np.full(np.shape(n_rows), _Z**2), n_rows)
    margin = np.sqrt(np.maximum(pull * share * (1 - share), 0) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)


def _students_t(freedom: Floats) -> Floats:
    """The 97.5th percentile: from a table up to 4 degrees of freedom, and from its series in 1/freedom above."""
    series = _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.5895 / freedom**4
    return np.where(freedom < len(_T_FEW), np.interp(freedom, range(1, len(_T_FEW) + 1), _T_FEW), series)


def _taken(field: object, places: Indices) -> object:
    return field[places] if isinstance(field, np.ndarray) else field
