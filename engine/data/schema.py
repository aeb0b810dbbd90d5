"""What a model knows about its columns."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property

from engine.base.wording import exact_number
from engine.data.derivation import DATE_PARTS, Derivation, Type
from engine.data.number_format import CLOCK, DAY, NumberFormat, clock_text
from engine.data.spelling import Spelling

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


def missing_for(kind: Kind, codes: Iterable[Level]) -> tuple[Level, ...]:
    """Codes for a missing value as a column of this kind holds them: as numbers, or as the keys of levels."""
    if kind is not Kind.NUMBER:
        return () if kind is Kind.DATE else tuple(map(label_of, codes))
    numbers = []
    for code in codes:
        with suppress(ValueError):
            numbers.append(float(code))
    return tuple(filter(math.isfinite, numbers))


@dataclass(frozen=True)
class Column:
    """Encoded, a number is itself, a date is its seconds since `EPOCH`, and a category is its index in `levels`."""

    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()
    derivation: Derivation | None = None
    """Set if the table does not hold the column itself."""
    inputs: tuple[Column, ...] = ()
    """The table's columns that the derivation reads."""
    missing: tuple[Level, ...] = ()
    """What stands for a missing value, as `missing_for` gives it."""
    label: str = ""
    """What to show in place of `name`, which is the key by which files and code know the column."""
    value_labels: tuple[tuple[str, str], ...] = ()
    """The key of each value that has a label, with that label."""
    format: NumberFormat = field(default=NumberFormat(), compare=False)
    spelling: Spelling = field(default=Spelling(), compare=False)

    @property
    def title(self) -> str:
        """The column as a reader sees it."""
        return self.label or self.name.replace("_", " ").strip() or self.name

    @property
    def has_levels(self) -> bool:
        return self.kind in (Kind.CATEGORY, Kind.ORDERED)

    @property
    def sources(self) -> tuple[Column, ...]:
        """The columns that a table has to hold for this one."""
        return self.inputs if self.derivation else (self,)

    @property
    def is_date_part(self) -> bool:
        return any(self.name == f"{it.name} ({part})" for it in self.inputs[:1] for part in DATE_PARTS)

    def input_as(self, name: str, type: Type) -> Column:
        """One of `inputs`, as the derivation reads it. A category may be read as a number, a label as its code."""
        own = next(it for it in self.inputs if it.name == name)
        if type is Type.NUMBER and own.has_levels:
            numbers = own.spelling.numbers
            missing = missing_for(Kind.NUMBER, (numbers.get(str(code), code) for code in own.missing))
            form = NumberFormat(is_flag=any(isinstance(level, bool) for level in own.levels))
            return Column(name, Kind.NUMBER, missing=missing, format=form, spelling=own.spelling)
        return own

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The levels as files, code and settings spell them."""
        return tuple(label_of(level) for level in self.levels)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The levels as a reader sees them. Two never look alike."""
        named = dict(self.value_labels)
        labels = [named.get(key, key) for key in self.keys]
        uses = Counter(labels)
        return tuple(
            it if uses[it] == 1 or it == key else f"{it} ({key})" for key, it in zip(self.keys, labels, strict=True)
        )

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


def sources_of(columns: Iterable[Column]) -> list[Column]:
    """The table's columns behind these, each once."""
    found: dict[str, Column] = {}
    for column in columns:
        for source in column.sources:
            if source is column or source.name not in found:
                found[source.name] = source
    return list(found.values())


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
