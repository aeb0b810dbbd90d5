"""A file as it was read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from engine.base.cache import Cache
from engine.base.wording import count
from engine.data.number_format import CLOCK
from engine.data.spelling import Spelling
from engine.reading.cells import Cells
from engine.reading.options import ReadOptions
from engine.reading.receipt import OtherReading


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    """What was decided and what was left out, a sentence each. The doubts come first."""
    name: str = "Table"
    path: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    """What the user asked for."""
    sheets: tuple[str, ...] = ()
    decided: Mapping[str, Any] = field(default_factory=dict)
    """The value used for each option that has a meaning for this file, by the option's name."""
    doubts: tuple[str, ...] = ()
    """The notes on choices that could have gone another way, and on cells that were lost."""
    pasted: str | None = field(default=None, repr=False)
    """The text of a pasted range, kept so that it can be read again with other options."""
    typed: Mapping[str, Cells] | None = field(default=None, repr=False)
    """For rows to score: the same columns as the file spelled them."""
    units: Mapping[str, str] = field(default_factory=dict)
    """For each column of numbers that had one, its currency, unit or percent sign, as the file spelled it."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """For each column that the file describes, its variable label."""
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each column with value labels, each code's label. The frame holds the labels, unless it holds numbers."""
    spellings: Mapping[str, Spelling] = field(default_factory=dict)
    """What the other fields do not say about how a column was written. `spelling_of` has all of it."""
    other_readings: Mapping[str, OtherReading] = field(default_factory=dict)
    """For each doubt that one option settles the other way, that choice."""
    file_names: tuple[str, ...] = ()
    """For rows to score, if some columns were given a model's names: what the file calls each column."""
    cache: Cache = field(default_factory=Cache, init=False, repr=False, compare=False)
    """What was worked out from these rows. It dies with the project."""

    def spelling_of(self, name: str) -> Spelling:
        own = self.spellings.get(name, Spelling())
        if self.path is None and self.pasted is None:
            return own
        held, unit = self.frame[name].dtype.kind, self.units.get(name, "")
        return replace(
            own,
            read_as={"M": "date", "m": "time"}.get(held, ""),
            unit="" if unit == CLOCK else unit,
            in_minutes=name in self.options.in_minutes,
            folds=held not in "iufmM",
            markers=(*own.markers, *self.options.missing),
            codes=tuple(self.codes.get(name, {}).items()),
        )

    @property
    def size_text(self) -> str:
        return f"{count(len(self.frame), 'row')} · {count(self.frame.shape[1], 'column')}"
