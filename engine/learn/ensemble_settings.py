"""The settings of ensembles. A method's record says which of them it reads."""

from dataclasses import dataclass

from engine.base.specs import setting
from engine.model.combine import RULES

COMMON_LIMITS = ("max_depth", "min_split", "min_leaf", "min_gain", "pruning")
"""The tree settings that mean the same in every tree method."""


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
    )
    rule: str = setting(
        "sum",
        "choice",
        "Rule",
        "How the members' answers become one decision. A numeric target takes sum (the mean) or median.",
        options=RULES,
    )
    quorum: int | None = setting(
        None,
        "integer",
        "Quorum",
        "The votes that a class needs under the majority rule. A row on which no class has them gets no prediction.",
        low=1,
        high=5000,
        none_means="More than half",
        applies=lambda s: s.rule == "majority",
    )
    columns_per_node: int | None = setting(
        None,
        "integer",
        "Columns per node",
        "How many columns each node draws to choose its split from. Automatic is the square root of their number, "
        "or a third of them for a numeric target.",
        low=1,
        none_means="Automatic",
    )
    subspaces: str = setting(
        "random",
        "choice",
        "Columns of a tree",
        "Each tree gets a random subset of the columns, or its own block of neighbouring ones. There are never more "
        "blocks than columns.",
        options={"random": "Random subset", "blocks": "Disjoint block"},
    )
    column_share: float = setting(
        0.5,
        "number",
        "Share of columns",
        "The share of the columns that each tree draws, rounded up.",
        low=0.001,
        high=1,
        applies=lambda s: s.method != "subspace" or s.subspaces == "random",
    )
    row_share: float = setting(
        0.7,
        "number",
        "Share of rows",
        "The share of the rows that each round of gradient boosting draws.",
        low=0.05,
        high=1,
    )
    learning_rate: float = setting(
        0.1,
        "number",
        "Learning rate",
        "How much of its correction each tree applies. A lower rate is steadier, and needs more trees.",
        low=0.001,
        high=1,
    )
    early_stopping: bool = setting(
        True,
        "flag",
        "Stop early",
        "Find how many trees help on training rows that are set aside, and then grow that many on all of them.",
    )
    members: tuple[str, ...] = setting(
        ("cart", "id3", "c45", "chaid"),
        "choices",
        "Members",
        "The tree methods that take part. A committee has one tree of each; stacking takes them in turn.",
    )
    stacker: str = setting(
        "logistic",
        "choice",
        "Stacker",
        "What learns from the members' answers: a logistic regression (linear for a numeric target), or a tree.",
        options={"logistic": "Logistic", "tree": "Tree"},
    )
    stack_on: str = setting(
        "folds",
        "choice",
        "Stacker learns from",
        "The stacker needs answers on rows that the members did not see: from five folds, or from a part set aside.",
        options={"folds": "Out-of-fold answers", "holdout": "A held-out part"},
    )
    stack_share: float = setting(
        0.3,
        "number",
        "Stacker's share",
        "The share of the training rows that only the stacker learns from.",
        low=0.05,
        high=0.9,
        applies=lambda s: s.stack_on == "holdout",
    )
