"""How an export reads a raw value of an input column, said once, in terms that each language only has to spell.

A value that already has the column's type is itself, and empty text is missing. Other text is read as below, or else
it is *unreadable*, and then its row gets no prediction. A language that can't spell one of these readings treats
that text as unreadable too. None may guess.

Number: trimmed, it is one of `markers`, or digits with a sign or in brackets, and with `unit` or no unit before or
after. With "%" it is divided by 100; where `unit` is "%", text without the sign is unreadable above 1. Marks have to
be where a decimal mark or a thousands mark can stand. That leaves 1,234 and 1.234 open: the `decimal` mark is a decimal
mark, and the other marks thousands if `grouped`, and is unreadable if not. The result is missing if it is in `codes`.

Time: h:mm or h:mm:ss, perhaps with AM or PM, as seconds. Two figures are minutes and seconds if `in_minutes`, or if
they end in a fraction.

Date: a year of four digits that comes first is followed by month and day. Other figures are read in `date_order`;
without one they are unreadable unless only one date fits. A zone is dropped, unless `in_utc`.

Category: the first that applies of a key of the column, `aliases`, `folded`, `by_value` and `markers`. Anything else is
a category that the model never saw. Only a column that has a `level_form` can be unreadable.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

from engine.data.schema import EPOCH, Column, label_of
from engine.data.spelling import Spelling, number_in
from engine.reading.categories import FALSE, TRUE

Key = TypeVar("Key", bound=Hashable)

_ERRORS = ("#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!")
_EVERYWHERE = ("na", "n/a", "n.a.", "n.a", "null", "(null)", "nan", "nat", "<na>", "\\n", "?", "-", "--", "–", "—", ".")
_AMONG_VALUES = (
    *("-nan", "none", "nil", "missing", "unknown", "blank", "(blank)", "empty", "undefined", "no data", "nd", "n/d"),
    *("not available", "not applicable", "not known", "k.a.", "..", "...", "…", "---", "*", ":", "_", "0000-00-00"),
)
_TRUTHS = (("true", "yes", "y", "t", "1", "1.0"), ("false", "no", "n", "f", "0", "0.0"))


class Form(StrEnum):
    NUMBER = "number"
    TIME = "time"
    DATE = "date"
    CATEGORY = "category"


@dataclass(frozen=True, eq=False)
class Reading:
    """For a column that a table holds. One that is worked out has a reading for each of its `inputs`."""

    column: Column

    @staticmethod
    def of(column: Column) -> Reading:
        return Reading(column)

    @property
    def form(self) -> Form:
        column = self.column
        return Form.CATEGORY if column.has_levels else Form.TIME if column.is_clock else Form(column.kind.value)

    @property
    def spelling(self) -> Spelling:
        """It has `grouped`, `negative`, `date_order`, `last_year`, `from_numbers`, `in_utc` and `in_minutes`."""
        return self.column.spelling

    @property
    def decimal(self) -> str:
        return "," if self.spelling.decimal_comma else "."

    @property
    def unit(self) -> str:
        """Such as "$", "kg" or "%"."""
        return self.spelling.unit or ("" if self.column.is_clock else self.column.format.unit)

    @cached_property
    def markers(self) -> tuple[str, ...]:
        """Texts that are missing values, trimmed and in lower case."""
        usual = (*_EVERYWHERE, *_ERRORS, *(() if self.column.has_levels else _AMONG_VALUES))
        return tuple(dict.fromkeys([*(text.strip().lower() for text in self.spelling.markers), *usual]))

    @cached_property
    def codes(self) -> tuple[float, ...]:
        """Numbers that are missing values."""
        numbers = map(number_in, [*map(label_of, self.column.missing), *self.spelling.markers])
        return tuple(dict.fromkeys(it for it in numbers if it is not None and self.form is not Form.DATE))

    @cached_property
    def aliases(self) -> dict[str, str | None]:
        """Exact texts, each with the key that it stands for, or None for a missing value.

        For a category these are its codes for missing and an SPSS file's codes. For a number, that file's labels.
        """
        column, codes = self.column, self.spelling.codes
        if not column.has_levels:
            return {label: label_of(code) for label, code in self.spelling.numbers.items()}
        keys = set(column.keys)
        gaps = {*map(label_of, column.missing), *(text for text in self.spelling.markers if text not in keys)}
        named = {**dict(codes), **{label: code for code, label in codes if code in keys | gaps}}
        gone = dict.fromkeys(sorted(gaps))
        return {text: None if key in gaps else key for text, key in named.items() if text not in keys} | gone

    @cached_property
    def folded(self) -> dict[str, str | None]:
        """As `aliases`, for text after `fold`: TRUE, true and 1, and any letter case if the column came from a file."""
        column, known = self.column, self._meanings
        found = _unambiguous((fold(text), key) for text, key in known.items() if self.spelling.folds)
        if not column.has_levels:
            is_flag = column.format.is_flag
            return {word: it[-2] for it in _TRUTHS for word in it[:3] if is_flag}
        truths = [{*own, *local.split("|")} for own, local in zip(_TRUTHS, (TRUE, FALSE), strict=True)]
        sides = [[key for key in column.keys if fold(key) in words] for words in truths]
        if all(len(side) < 2 for side in sides) and sum(map(len, sides)) == len(column.keys):
            for side, own, words in zip(sides, _TRUTHS, truths, strict=True):
                found |= dict.fromkeys(sorted(words) if self.spelling.folds else own, side[0]) if side else {}
        return found

    @cached_property
    def level_form(self) -> Form | None:
        """What the categories are, if they are all numbers, dates or times. Other text is then unreadable."""
        levels = self.column.levels
        if levels and all(isinstance(it, int | float) and not isinstance(it, bool) for it in levels):
            return Form.NUMBER
        return Form(self.spelling.read_as) if self.column.has_levels and self.spelling.read_as else None

    @cached_property
    def by_value(self) -> dict[float, str | None]:
        """As `aliases`, for text that is read as `level_form`, or as a number if there is none: so 2.50 is 2.5."""
        if self.level_form in (Form.DATE, Form.TIME):
            pairs = [(_seconds(text, self.level_form), key) for text, key in self._meanings.items()]
        else:
            numbers = [(text, number_in(text), key) for text, key in self._meanings.items()]
            is_loose = self.spelling.folds  # a program has made 7 of 007; but version 1.30 is not version 1.3
            pairs = [
                (value, key)
                for text, value, key in numbers
                if value is not None and (label_of(value) == text or (is_loose and re.fullmatch("[0-9]{1,15}", text)))
            ]
        return _unambiguous((value, key) for value, key in pairs if value is not None)

    @cached_property
    def _meanings(self) -> dict[str, str | None]:
        return {key: key for key in self.column.keys} | self.aliases if self.column.has_levels else {}

    @property
    def expected(self) -> str:
        """What a readable value is, for a message."""
        form = self.level_form or self.form
        if form is Form.NUMBER and self.unit:
            return "a percentage" if self.unit == "%" else f"a number in {self.unit}"
        return f"a {form}"


def fold(text: str) -> str:
    """In lower case, trimmed, with single spaces, and without a full stop at the end of a word."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).lower().replace("ς", "σ").split())
    return re.sub(r"(?<=[^\W\d_]{2})\.$", "", spaced)


def _seconds(text: str, form: Form | None) -> float | None:
    """Of a date or a time as the reader writes one."""
    with suppress(ValueError):
        if form is Form.DATE:
            return (datetime.fromisoformat(text) - EPOCH).total_seconds()
        figures = [abs(float(part)) for part in text.split(":")]
        return sum(it * size for it, size in zip(figures, (3600, 60, 1), strict=False)) * (-1 if "-" in text else 1)
    return None


def _unambiguous(pairs: Iterable[tuple[Key, str | None]]) -> dict[Key, str | None]:
    found: dict[Key, set[str | None]] = {}
    for text, key in pairs:
        found.setdefault(text, set()).add(key)
    return {text: keys.pop() for text, keys in found.items() if len(keys) == 1}
