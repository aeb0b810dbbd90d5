"""The three ways to define a column: a typed formula, bands of a number, and new names for values."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.base.errors import CoppiceError

QUOTED = re.compile(r'"(?:[^"]|"")*"|\[((?:[^\]]|\]\])*)\]')
"""A text, or a column's name, which is the group."""
MOST_CHARACTERS = 2000
MOST_DEPTH = 30
MOST_BANDS = 100

FUNCTIONS = {
    "IF": "IF(test, if true, if false)",
    "AND": "AND(test, test, …)",
    "OR": "OR(test, test, …)",
    "NOT": "NOT(test)",
    "ISBLANK": "ISBLANK(value)",
    "ROUND": "ROUND(number, decimals)",
    "ABS": "ABS(number)",
    "MIN": "MIN(number, number, …)",
    "MAX": "MAX(number, number, …)",
    "LN": "LN(number)",
    "LEFT": "LEFT(text, length)",
    "DAYS": "DAYS(later date, earlier date)",
    "YEAR": "YEAR(date)",
    "MONTH": "MONTH(date)",
    "DATE": "DATE(year, month, day)",
}
"""What a formula may call, each with how it is written."""


class FormulaError(CoppiceError):
    def __init__(self, cause: str, place: int | None = None) -> None:
        """`place` counts the formula's characters from 0."""
        super().__init__(cause if place is None else f"At character {place + 1}: {cause[0].lower()}{cause[1:]}")
        self.place = place


def reference(name: str) -> str:
    """A column as a formula names it."""
    return f"[{name.replace(']', ']]')}]"


@dataclass(frozen=True)
class Formula:
    text: str

    @property
    def uses(self) -> tuple[str, ...]:
        found = QUOTED.finditer(self.text[:MOST_CHARACTERS])
        return tuple(dict.fromkeys(it[1].replace("]]", "]") for it in found if it[1] is not None))

    def renamed(self, names: Mapping[str, str]) -> Formula:
        def rename(found: re.Match[str]) -> str:
            name = None if found[1] is None else names.get(found[1].replace("]]", "]"))
            return found[0] if name is None else reference(name)

        return Formula(QUOTED.sub(rename, self.text))


@dataclass(frozen=True)
class Bands:
    source: str
    cuts: tuple[float, ...]
    """Rising. A cut belongs to the band below it."""
    names: tuple[str, ...]

    @property
    def uses(self) -> tuple[str, ...]:
        return (self.source,)

    def renamed(self, names: Mapping[str, str]) -> Bands:
        return replace(self, source=names.get(self.source, self.source))


@dataclass(frozen=True)
class Recode:
    source: str
    pairs: tuple[tuple[str, str], ...]
    """Each old value with its new one, which is empty for a blank. A value that is not listed stays as it is."""
    is_ordered: bool = False
    """Whether the new values are a scale, in the order of `pairs`."""

    @property
    def uses(self) -> tuple[str, ...]:
        return (self.source,)

    def renamed(self, names: Mapping[str, str]) -> Recode:
        return replace(self, source=names.get(self.source, self.source))


Definition = Formula | Bands | Recode


def order_of(definition: Definition) -> tuple[str, ...]:
    """The values of the new column, lowest first. Empty if they have no order."""
    if isinstance(definition, Bands):
        return tuple(dict.fromkeys(filter(None, definition.names)))
    if isinstance(definition, Recode) and definition.is_ordered:
        return tuple(dict.fromkeys(new for _, new in definition.pairs if new))
    return ()
