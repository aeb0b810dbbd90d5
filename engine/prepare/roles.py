"""The parts of a plan: what each column is for, and what was suggested about it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum

from engine.base.specs import setting, specs_of
from engine.base.wording import quoted
from engine.data.derivation import Derivation
from engine.data.schema import Kind, Level
from engine.formula.definitions import Definition
from engine.prepare.looks import Look


class Role(StrEnum):
    PREDICTOR = "predictor"
    TARGET = "target"
    WEIGHT = "weight"
    COUNT = "count"
    GROUP = "group"
    IGNORED = "ignored"


@dataclass(frozen=True)
class ColumnPlan:
    name: str
    kind: Kind
    role: Role = Role.PREDICTOR
    order: tuple[str, ...] = ()
    """The labels of an ordered column, lowest first. Levels that are not listed follow in their own order."""
    date_parts: bool = False
    """Whether a date may also be split by month and weekday."""
    missing: tuple[Level, ...] = ()
    """Numbers or categories that stand for a missing value."""
    look: Look = field(default=Look())
    definition: Definition | None = None
    """Set if the table does not hold the column. `linking.linked` then fills in the next two."""
    derivation: Derivation | None = None
    inputs: tuple[ColumnPlan, ...] = ()
    """The table's columns that the derivation reads."""

    @property
    def title(self) -> str:
        return self.look.label or self.name


WEIGHING = (Role.WEIGHT, Role.COUNT)


@dataclass(frozen=True, kw_only=True)
class RoleSettings:
    """The roles as the command line and Python name them. They go into the plan, and live there alone."""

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
    )
    group: str | None = setting(
        None,
        "column",
        "Group",
        "A column that names the same customer, patient or order. Its equal values stay on one side of every test, and "
        "it is never a predictor.",
        none_means="None",
    )


@dataclass(frozen=True, kw_only=True)
class ColumnSettings:
    """Like the roles, these live in the plan."""

    labels: tuple[tuple[str, str], ...] = setting(
        (), "texts", "Labels", "What pictures and tables call a column, in place of its name."
    )
    formulas: tuple[tuple[str, str], ...] = setting(
        (), "texts", "Formulas", "New columns, each with its formula, such as `ratio=[total] / [tenure]`."
    )


ROLE_SPECS = specs_of(RoleSettings)
COLUMN_SPECS = specs_of(ColumnSettings)


class Topic(StrEnum):
    IDENTIFIER = "identifier"
    FREE_TEXT = "free_text"
    CONSTANT = "constant"
    GIVEAWAY = "giveaway"
    MADE_FROM = "made_from"
    SCALE = "scale"
    DATE_PARTS = "date_parts"
    GROUP = "group"
    COUNTS = "counts"
    WEIGHT = "weight"
    LIKE_A_WEIGHT = "like_a_weight"
    CODES = "codes"
    CLASSES = "classes"
    RATING = "rating"
    MISSING_CODE = "missing_code"
    OUTLIER = "outlier"


@dataclass(frozen=True)
class Advice:
    """What the suggestions on one topic do, and how they are put to the user."""

    take: str
    undo: str
    """The words on the control that takes a suggestion, and on the one that undoes it."""
    role: Role | None = None
    kind: Kind | None = None
    """What taking it makes of the column."""
    done: str = ""
    """How to say that it was taken without asking. Empty if it waits for the user."""
    answer: str = ""
    """Where the reason is a question: what stands in its place once the user has said yes. `{}` is the column."""
    is_about_target: bool = False
    """Whether it holds only for the present target."""
    is_urgent: bool = False
    """Whether it changes what the result means, and so shows beside Grow."""
    predicts_nothing: bool = False
    """Whether the column is left out, and not made a predictor, when it loses the role."""


_LEAVE_OUT = Advice("Leave out", "Use it anyway", Role.IGNORED, done="Left out")
_AS_CLASSES = Advice(
    "Treat as classes", "Estimate it as a number", kind=Kind.CATEGORY, is_about_target=True, is_urgent=True
)
_AS_MISSING = Advice("Treat as missing", "Keep the value", is_urgent=True)
ADVICE = {
    Topic.GIVEAWAY: replace(_LEAVE_OUT, is_about_target=True, is_urgent=True),
    Topic.MADE_FROM: replace(_LEAVE_OUT, is_about_target=True, is_urgent=True),
    Topic.GROUP: Advice(
        "Keep together",
        "The same ones will be met again",
        Role.GROUP,
        done="Grouped",
        is_urgent=True,
        predicts_nothing=True,
    ),
    Topic.COUNTS: Advice("Use as counts", "Use as a predictor", Role.COUNT, done="Used as counts", is_urgent=True),
    Topic.WEIGHT: Advice(
        "Use as the weight", "Count each row once", Role.WEIGHT, done="Weighted", is_urgent=True, predicts_nothing=True
    ),
    Topic.LIKE_A_WEIGHT: Advice(
        "Use as the weight", "Use as a predictor", Role.WEIGHT, answer="Weighted by {}.", is_urgent=True
    ),
    Topic.CLASSES: replace(_AS_CLASSES, done="Treated as classes"),
    Topic.RATING: replace(_AS_CLASSES, answer="{} is treated as classes."),
    Topic.MISSING_CODE: replace(_AS_MISSING, done="Treated as missing"),
    Topic.OUTLIER: _AS_MISSING,
    Topic.IDENTIFIER: _LEAVE_OUT,
    Topic.FREE_TEXT: _LEAVE_OUT,
    Topic.CONSTANT: _LEAVE_OUT,
    Topic.CODES: Advice("Treat as categories", "Treat as a number", kind=Kind.CATEGORY, done="Treated as categories"),
    Topic.SCALE: Advice("Treat as ordered", "Treat as unordered", kind=Kind.ORDERED),
    Topic.DATE_PARTS: Advice("Use month and weekday", "Use the date alone"),
}


@dataclass(frozen=True)
class Suggestion:
    column: str
    topic: Topic
    reason: str
    """A whole sentence that names the column."""
    order: tuple[str, ...] = ()
    """For a scale: its labels, lowest first."""
    values: tuple[float, ...] = ()
    """The numbers that seem to stand for a missing value."""
    was_taken: bool = False
    """Whether it was taken without asking, and so is undone if the target that it is about changes."""

    @property
    def advice(self) -> Advice:
        return ADVICE[self.topic]

    @property
    def when_followed(self) -> str:
        advice = self.advice
        return advice.answer.format(quoted(self.column)) or f"{advice.done or advice.take}: {self.reason}"
