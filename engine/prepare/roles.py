"""The parts of a plan: what each column is for, and what was suggested about it."""

from dataclasses import dataclass
from enum import StrEnum

from engine.base.specs import setting, specs_of
from engine.data.schema import Kind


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


ROLE_SPECS = specs_of(RoleSettings)


class Topic(StrEnum):
    IDENTIFIER = "identifier"
    FREE_TEXT = "free_text"
    CONSTANT = "constant"
    GIVEAWAY = "giveaway"
    SCALE = "scale"
    DATE_PARTS = "date_parts"


LEFT_OUT_AT_ONCE = (Topic.IDENTIFIER, Topic.FREE_TEXT, Topic.CONSTANT)


@dataclass(frozen=True)
class Suggestion:
    column: str
    topic: Topic
    reason: str
    """A whole sentence that names the column."""
    order: tuple[str, ...] = ()
    """For a scale: its labels, lowest first."""
