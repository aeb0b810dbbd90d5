"""What a model knows about its columns."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property

from engine.base.wording import exact_number
from engine.data.derivation import Derivation
from engine.data.number_format import CLOCK, DAY, NumberFormat, clock_text

Level = str | int | float | bool
EPOCH = datetime(1970, 1, 1)
UNSEEN = -1.0
"""The code of a category that the training table did not hold. A missing value is NaN."""


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDERED = "ordered"
    DATE = "date"


def label_of(level: Level) -> str:
    """The text by which a level is shown and matched, so that 1, 1.0 and "1" are one category."""
    return str(int(level)) if isinstance(level, float) and level.is_integer() else str(level)


@dataclass(frozen=True)
class Column:
    """Encoded, a number is itself, a date is its seconds since `EPOCH`, and a category is its index in `levels`."""

    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()
    derivation: Derivation | None = None
    """Set if the table does not hold the column itself."""
    missing: tuple[float, ...] = ()
    """Numbers that stand for a missing value."""
    label: str = ""
    """What to show in place of `name`, which is the key by which files and code know the column."""
    format: NumberFormat = field(default=NumberFormat(), compare=False)

    @property
    def title(self) -> str:
        """The column as a reader sees it."""
        return self.label or self.name.replace("_", " ").strip() or self.name

    @property
    def has_levels(self) -> bool:
        return self.kind in (Kind.CATEGORY, Kind.ORDERED)

    @property
    def source(self) -> Column:
        """The column as the table holds it."""
        return Column(self.derivation.source, Kind.DATE) if self.derivation else self

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(label_of(level) for level in self.levels)

    @property
    def is_clock(self) -> bool:
        """Whether its numbers are the seconds of a time of day or a duration."""
        return self.kind is Kind.NUMBER and self.format.unit == CLOCK

    @property
    def step(self) -> int:
        """The distance between two whole values, as they are encoded."""
        return DAY if self.kind is Kind.DATE else 60 if self.is_clock else 1

    def amount(self, value: float, digits: int = 3) -> str:
        """A mean or an estimate of a number, rounded, with its unit."""
        return self.format.rounded(float(value), digits)

    def text(self, encoded: float) -> str:
        """An encoded value or threshold, exactly."""
        if self.has_levels:
            return self.labels[int(encoded)]
        if self.kind is Kind.NUMBER:
            return clock_text(encoded) if self.is_clock else exact_number(encoded)
        moment = EPOCH + timedelta(seconds=encoded)
        if encoded % 86_400 == 0:
            return moment.date().isoformat()
        return moment.isoformat(" ", "minutes" if encoded % 60 == 0 else "auto")


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    target: Column

    @property
    def classifies(self) -> bool:
        return self.target.has_levels

    @property
    def classes(self) -> tuple[str, ...]:
        """Class labels in the order of every per-class array. Empty for a numeric target."""
        return self.target.labels

    @property
    def n_outputs(self) -> int:
        return len(self.target.levels) or 1
