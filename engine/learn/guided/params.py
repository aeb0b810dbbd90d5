"""The limits within which a guided tree's splits are sought."""

from dataclasses import dataclass

from engine.splits.criteria import Criterion

LOOK_AHEAD = (4, 2, 2)
"""How many columns are tried at each of the first levels. Below them, only the best."""
LIST_CHARGE = 0.05
"""Each value after the first that a condition must list costs this share of the split's gain."""
LEAST_Z = 1.0
"""The real rows must differ between a split's branches by this many standard errors, in the guide's direction."""


@dataclass(frozen=True, kw_only=True)
class SearchLimits:
    criterion: Criterion
    min_gain: float
    alpha_split: float
    """The stopping thresholds. They apply to the real rows, as the tree shows them."""
    max_depth: int
    min_leaf: float
    min_split: float
    least_spread: float
    """Below the look-ahead, a split must remove this much of the sum of squares of the guide's estimates."""
    most_splits: int
    n_columns: int
    """The search takes only so many columns: those that the guide gained most from."""
