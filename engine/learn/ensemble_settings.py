"""The ensemble methods, their defaults and their settings."""

from dataclasses import dataclass
from typing import Any

from engine.base.specs import setting

ENSEMBLE_TITLES = {"bagging": "Bagging", "forest": "Random forest"}

ENSEMBLE_PRESETS: dict[str, dict[str, Any]] = {
    "bagging": {"pruning": "none", "min_leaf": 1, "min_split": 2},
    "forest": {"pruning": "none", "min_leaf": 1, "min_split": 2, "missing": "value"},
}
"""What each ensemble changes in its members' method."""


@dataclass(frozen=True, kw_only=True)
class EnsembleSettings:
    n_trees: int = setting(
        100, "integer", "Trees", "How many members to grow.", low=1, high=5000, applies=lambda s: s.is_ensemble
    )
    rule: str = setting(
        "sum",
        "choice",
        "Rule",
        "How the members' answers become one decision.",
        options={"sum": "Sum", "product": "Product", "majority": "Majority", "median": "Median"},
        applies=lambda s: s.is_ensemble,
    )


def check_ensemble(settings: Any) -> None:
    """Raise a CoppiceError that explains a mix of settings that makes no sense."""
