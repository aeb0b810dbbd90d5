"""What a split search needs to know of the settings."""

from dataclasses import dataclass

MOST_MERGED_VALUES = 100
HEAVIEST = -3
"""In place of a branch for missing values, until the rows have been counted."""
SLACK = 1e-6
"""Rows that were shared out add up only nearly, so a limit on size gives way by this much."""
LIGHTEST = 1e-9
"""A cut's right side comes from subtraction, so below this share of the weight it would be rounding noise."""
ALIKE, TOO_SMALL, GAINLESS = -3e300, -2e300, -1e300
"""Merits that stand for no split. A real one is above them all."""


@dataclass(frozen=True, kw_only=True)
class SplitParams:
    """The names and values are those of the tree settings."""

    criterion: str
    branching: str
    missing: str
    min_leaf: float
    alpha_merge: float
    exhaustive: bool
    bonferroni: bool
    discretise: str
    n_intervals: int
    dynamic_intervals: bool
    c45_guards: bool
    handicap: bool

    @property
    def tolerance(self) -> float:
        """Merits closer than this are tied."""
        return 1e-6 if self.c45_guards else 1e-11

    @property
    def has_static_intervals(self) -> bool:
        return self.discretise != "none" and not self.dynamic_intervals

    @property
    def learns_from_rows(self) -> bool:
        """Whether `Columns` differ from one set of training rows to another."""
        return self.c45_guards or self.has_static_intervals
