"""Settings about the question being asked, whatever the method."""

from dataclasses import dataclass

from engine.base.specs import Costs, setting


@dataclass(frozen=True, kw_only=True)
class TaskSettings:
    task: str = setting(
        "auto",
        "choice",
        "Target is",
        "Text, yes or no, and numbers with only two values are classes. Other numbers are estimated.",
        options={"auto": "Decided by its values", "classification": "Classes", "regression": "A number"},
    )
    focus: str | None = setting(
        None,
        "class",
        "Looking for",
        "The class that cards, charts, segments and exports are about. Of two classes it starts as the rarer one.",
        none_means="Automatic",
        applies=lambda s: s.task != "regression",
    )
    measure: str = setting(
        "auto",
        "choice",
        "Judge by",
        "The score that leads wherever models, sizes, columns or rules are compared. Automatic is AUC if the class "
        "looked for is under a quarter of the rows, and otherwise accuracy. It never changes the model.",
        options={"auto": "Automatic", "accuracy": "Accuracy", "auc": "AUC", "balanced_accuracy": "Balanced accuracy"},
        applies=lambda s: s.task != "regression",
    )
    balance_classes: bool = setting(
        False,
        "flag",
        "Balance classes",
        "Let every class count equally in splits and decisions, however rare it is. Probabilities stay true.",
        applies=lambda s: s.task != "regression",
    )
    costs: Costs | None = setting(
        None,
        "costs",
        "Costs of mistakes",
        "What each kind of mistake costs. One that is not listed costs 1.",
        none_means="All equal",
        applies=lambda s: s.task != "regression",
    )
    group_copies: bool = setting(
        True,
        "flag",
        "Keep copies together",
        "Where rows were copied, a row and its copies stay on one side of every test, so that none gives another away.",
    )
    seed: int = setting(
        0, "integer", "Seed", "The same seed gives the same random draws, and so the same model.", low=0, high=2**32 - 1
    )
    threads: int | None = setting(
        None,
        "integer",
        "Threads",
        "How many cores to use. It never changes the model.",
        low=1,
        high=1024,
        none_means="All",
    )
