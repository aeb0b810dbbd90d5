"""How a column is worked out from one that the table holds. It is data, so it travels with a model to new rows."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class DateFunction:
    levels: tuple[str, ...]
    evaluate: Callable[[pd.Series], pd.Series]
    """From dates to indices into `levels`."""


FUNCTIONS = {
    "month": DateFunction(
        ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
        lambda dates: dates.dt.month - 1,
    ),
    "weekday": DateFunction(("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"), lambda dates: dates.dt.day_of_week),
}
"""Each export language has one table that spells these."""


@dataclass(frozen=True)
class Derivation:
    function: str
    """A key of `FUNCTIONS`."""
    source: str
    """The name of a date column."""
