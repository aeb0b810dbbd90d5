"""What a format can ask to be given. Saving a project reads this too, so it loads no drawing code."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple


class Need(Enum):
    """A part of the `Subject` that takes time, comes from the user's rows or is chosen, so a format has to ask."""

    PICTURE = auto()
    """`picture`. The window asks for it in the Tree tab's export dialog."""
    SCORE = auto()
    """`verdict` and `validation`, measured now if they have to be."""
    GAINS = auto()
    """`gains`. Ask for `SCORE` too, for the figures that come from the folds and for an ensemble's tenths."""
    CHARTS = auto()
    """`charts`."""
    SUMMARIES = auto()
    """`data`."""
    ROWS = auto()
    """`rows`."""
    DIALECT = auto()
    """`dialect`. The window asks for it in the export dialog."""


class ColumnSummary(NamedTuple):
    name: str
    kind: str
    use: str
    values: str


class DataSummary(NamedTuple):
    """The table that a model was grown on, in words."""

    name: str
    size: str
    notes: Sequence[str]
    columns: Sequence[ColumnSummary]
    n_unlisted: int
