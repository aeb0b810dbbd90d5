"""What a split search needs to know of the settings."""

from dataclasses import dataclass

MOST_MERGED_VALUES = 100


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
