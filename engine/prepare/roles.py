"""The parts of a plan: what each column is for, and what was suggested about it."""

from dataclasses import dataclass
from enum import StrEnum

from engine.data.schema import Kind


class Role(StrEnum):
    PREDICTOR = "predictor"
    TARGET = "target"
    WEIGHT = "weight"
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
