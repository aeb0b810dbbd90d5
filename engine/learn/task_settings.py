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
    ignore: tuple[str, ...] = setting((), "columns", "Ignore", "Columns to leave out.")
    date_parts: tuple[str, ...] = setting(
        (), "columns", "Month and weekday", "Date columns that may also be split by month and by weekday."
    )
    weight: str | None = setting(
        None, "column", "Weight", "A numeric column that says how much each row counts.", none_means="None"
    )
    weights_are_counts: bool = setting(
        False,
        "flag",
        "Weights are counts",
        "A weight of 3 stands for three rows, in size limits and p-values too. Otherwise only the ratios matter.",
        applies=lambda s: s.weight is not None,
    )
    balance_classes: bool = setting(
        False,
        "flag",
        "Balance classes",
        "Weigh the rows so that every class counts equally, however rare it is.",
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
