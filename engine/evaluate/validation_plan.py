"""How a model is to be tested."""

from __future__ import annotations

from dataclasses import dataclass

from engine.base.specs import setting, specs_of

METHODS = {
    "kfold": "Cross-validation",
    "holdout": "Held-out rows",
    "latest": "The latest rows",
    "marked": "Rows that a column marks",
    "out_of_bag": "Out-of-bag rows",
    "test_file": "A separate test file",
    "none": "Training rows only",
}


@dataclass(frozen=True, kw_only=True)
class ValidationPlan:
    validation: str = setting(
        "kfold",
        "choice",
        "Test on",
        "A fair score needs rows that the model has not seen. Cross-validation hides each part of the table in turn "
        "from a model grown the same way. Held-out rows are never grown on. Out-of-bag rows are those that a member "
        "of a bagged ensemble happened not to draw.",
        options=METHODS,
    )
    folds: int = setting(
        5,
        "integer",
        "Folds",
        "How many parts the table is cut into. Each costs one more model.",
        low=2,
        high=100,
        applies=lambda plan: plan.validation == "kfold",
    )
    holdout_share: float = setting(
        0.25,
        "number",
        "Share held out",
        "The share of the rows that is kept for testing, and not grown on.",
        low=0.05,
        high=0.9,
        applies=lambda plan: plan.validation == "holdout" or (plan.validation == "latest" and not plan.test_from),
    )
    test_column: str | None = setting(
        None,
        "column",
        "By column",
        "The date that orders the rows, or the column that marks those to test on. Automatic is the first "
        "date or year.",
        none_means="Automatic",
        applies=lambda plan: plan.validation in ("latest", "marked"),
    )
    test_from: str | None = setting(
        None,
        "text",
        "Test from",
        "The first date to test on, such as 2025-03-31. The model learns from the rows before it.",
        none_means="The latest share",
        applies=lambda plan: plan.validation == "latest",
    )
    test_value: str | None = setting(
        None,
        "text",
        "Marked by",
        "The value that marks a test row. Automatic finds the likes of test, holdout, yes and 1.",
        none_means="Automatic",
        applies=lambda plan: plan.validation == "marked",
    )
    test_file: str | None = None
    """The path of the table to test on."""
    test_names: tuple[tuple[str, str], ...] = ()
    """Each column that the test file calls otherwise, with its name there."""

    def __post_init__(self) -> None:
        for name, spec in specs_of(ValidationPlan).items():
            object.__setattr__(self, name, spec.check(getattr(self, name)))
