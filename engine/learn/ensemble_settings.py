"""The ensemble methods, their defaults and their settings."""

from dataclasses import dataclass
from typing import Any

from engine.base.errors import CoppiceError
from engine.base.specs import setting
from engine.model.combine import RULES, check_quorum, check_rule

ENSEMBLE_TITLES = {
    "bagging": "Bagging",
    "subspace": "Random subspace",
    "forest": "Random forest",
    "adaboost": "AdaBoost",
    "boosting": "Gradient boosting",
    "stacking": "Stacking",
    "committee": "Committee",
}
RULED = ("bagging", "subspace", "forest", "committee")
"""The methods that combine by a rule. The others learn a combiner of their own."""
BAGGED = ("bagging", "forest")
"""The methods that have an out-of-bag score."""
MIXED = ("stacking", "committee")
"""The methods whose members come from several tree methods."""

ENSEMBLE_PRESETS: dict[str, dict[str, Any]] = {
    "bagging": {"pruning": "none"},
    "subspace": {"pruning": "none"},
    "forest": {"pruning": "none", "min_leaf": 1, "missing": "value", "handicap": True},
    "adaboost": {"pruning": "none", "max_depth": 3, "missing": "value", "handicap": True, "learning_rate": 0.5},
    "boosting": {"n_trees": 500, "min_leaf": None, "column_share": 0.7},
    "stacking": {"n_trees": 12},
}
"""What each ensemble changes in its members' method."""
COMMON_LIMITS = ("max_depth", "min_split", "min_leaf", "min_gain", "pruning")
"""The tree settings that mean the same in every tree method."""


def reads(method: str, tree_setting: str) -> bool:
    """Whether a method heeds a setting of single trees, or `base`."""
    if method == "boosting":
        return tree_setting in ("max_depth", "min_leaf")
    return method not in MIXED or tree_setting in COMMON_LIMITS


@dataclass(frozen=True, kw_only=True)
class EnsembleSettings:
    n_trees: int = setting(
        100,
        "integer",
        "Trees",
        "How many members to grow. AdaBoost and gradient boosting may stop sooner; with three classes or more, "
        "gradient boosting grows this many for each.",
        low=1,
        high=5000,
        applies=lambda s: s.is_ensemble and s.method != "committee",
    )
    rule: str = setting(
        "sum",
        "choice",
        "Rule",
        "How the members' answers become one decision. A numeric target takes sum (the mean) or median.",
        options=RULES,
        applies=lambda s: s.method in RULED,
    )
    quorum: int | None = setting(
        None,
        "integer",
        "Quorum",
        "The votes that a class needs under the majority rule. A row on which no class has them is rejected.",
        low=1,
        high=5000,
        none_means="More than half",
        applies=lambda s: s.method in RULED and s.rule == "majority",
    )
    columns_per_node: int | None = setting(
        None,
        "integer",
        "Columns per node",
        "How many columns each node draws to choose its split from. Automatic is the square root of their number, "
        "or a third of them for a numeric target.",
        low=1,
        none_means="Automatic",
        applies=lambda s: s.method == "forest",
    )
    subspaces: str = setting(
        "random",
        "choice",
        "Columns of a tree",
        "Each tree gets a random subset of the columns, or its own block of neighbouring ones. There are never more "
        "blocks than columns.",
        options={"random": "Random subset", "blocks": "Disjoint block"},
        applies=lambda s: s.method == "subspace",
    )
    column_share: float = setting(
        0.5,
        "number",
        "Share of columns",
        "The share of the columns that each tree draws, rounded up.",
        low=0.001,
        high=1,
        applies=lambda s: s.method == "boosting" or (s.method == "subspace" and s.subspaces == "random"),
    )
    row_share: float = setting(
        0.7,
        "number",
        "Share of rows",
        "The share of the rows that each round of gradient boosting draws.",
        low=0.05,
        high=1,
        applies=lambda s: s.method == "boosting",
    )
    learning_rate: float = setting(
        0.1,
        "number",
        "Learning rate",
        "How much of its correction each tree applies. Less is steadier, and needs more trees.",
        low=0.001,
        high=1,
        applies=lambda s: s.method in ("adaboost", "boosting"),
    )
    max_leaves: int | None = setting(
        None,
        "integer",
        "Leaves per tree",
        "The most leaves that a tree of gradient boosting may have. Automatic grows with the table, from 8 to 31.",
        low=2,
        high=1024,
        none_means="Automatic",
        applies=lambda s: s.method == "boosting",
    )
    early_stopping: bool = setting(
        True,
        "flag",
        "Stop early",
        "Find how many trees help on training rows that are set aside, and then grow that many on all of them.",
        applies=lambda s: s.method == "boosting",
    )
    members: tuple[str, ...] = setting(
        ("cart", "id3", "c45", "chaid"),
        "choices",
        "Members",
        "The tree methods that take part. A committee has one tree of each; stacking takes them in turn.",
        options={"cart": "CART", "id3": "ID3", "c45": "C4.5", "chaid": "CHAID"},
        applies=lambda s: s.method in MIXED,
    )
    stacker: str = setting(
        "logistic",
        "choice",
        "Stacker",
        "What learns from the members' answers: a logistic regression (linear for a numeric target), or a tree.",
        options={"logistic": "Logistic", "tree": "Tree"},
        applies=lambda s: s.method == "stacking",
    )
    stack_on: str = setting(
        "folds",
        "choice",
        "Stacker learns from",
        "The stacker needs answers on rows that the members did not see: from five folds, or from a part set aside.",
        options={"folds": "Out-of-fold answers", "holdout": "A held-out part"},
        applies=lambda s: s.method == "stacking",
    )
    stack_share: float = setting(
        0.3,
        "number",
        "Stacker's share",
        "The share of the training rows that only the stacker learns from.",
        low=0.05,
        high=0.9,
        applies=lambda s: s.method == "stacking" and s.stack_on == "holdout",
    )


def check_ensemble(settings: Any) -> None:
    """Raise a CoppiceError that explains a mix of settings that makes no sense."""
    if settings.method in MIXED and not settings.members:
        raise CoppiceError(f"{ENSEMBLE_TITLES[settings.method]} needs members. Choose at least one tree method.")
    if settings.method in RULED:
        check_rule(settings.rule, classifies=settings.task != "regression")
        if settings.rule == "majority" and (settings.method, settings.subspaces) != ("subspace", "blocks"):
            n_members = len(set(settings.members)) if settings.method == "committee" else settings.n_trees
            check_quorum(settings.quorum, n_members)
