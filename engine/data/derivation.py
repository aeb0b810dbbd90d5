"""How a column is worked out from those that a table holds. It is data, so it travels with a model to new rows.

A derivation is a list of steps, each of which applies one function to earlier steps. `evaluation.py` gives the
functions their meaning, and each export language has one table that spells them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

Spelling = TypeVar("Spelling")
MOST_STEPS = 1000
MOST_DECIMALS = 15
HALF = 0.5000001
"""What rounding adds. It is a little over a half, since a float holds 2.675 as 2.67499…"""
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799
"""Of the years 1 and 9999, counted from 1970. `date_at` takes whole seconds, and is blank outside these."""
_LARGEST_PIECE = 24


class Type(StrEnum):
    NUMBER = "number"
    TEXT = "text"
    DATE = "date"
    FLAG = "flag"


_N, _T, _D, _F = Type
SIGNATURES: dict[str, list[tuple[Type, ...]]] = {
    "column": [(_N,), (_T,), (_D,)],
    "constant": [(_N,), (_T,), (_D,)],
    **{name: [(_N, _N, _N)] for name in ("add", "subtract", "multiply", "divide", "power")},
    **{name: [(_N, _N)] for name in ("negate", "abs", "ln", "round")},
    **{name: [(_N, _N, _N), (_D, _D, _D)] for name in ("min", "max")},
    **{name: [(_N, _N, _F), (_D, _D, _F)] for name in ("less", "at_most", "greater", "at_least", "equal")},
    "same_text": [(_T, _T, _F)],
    "and": [(_F, _F, _F)],
    "or": [(_F, _F, _F)],
    "not": [(_F, _F)],
    "one_if": [(_F, _N)],
    "if": [(_F, it, it, it) for it in (_N, _T, _D)],
    "is_blank": [(it, _F) for it in (_N, _T, _D)],
    **{name: [(_D, _N)] for name in ("year", "month", "weekday", "day_number", "day_seconds")},
    "date_at": [(_N, _D)],
    "text_of": [(_N, _T)],
    "left": [(_T, _T)],
    "recode": [(_T, _T)],
    "band": [(_N, _T)],
}
"""For each function, the types that it takes, and last the type that it gives."""
_REPEATING = frozenset(
    {"power", "ln", "round", "min", "max", "and", "or", "one_if", "if", "text_of", "recode", "band"}
    | {"weekday", "day_number", "day_seconds", "date_at"}
)
"""The functions that some language has to spell with an argument more than once."""


@dataclass(frozen=True)
class Step:
    function: str
    type: Type
    arguments: tuple[int, ...] = ()
    """The places of earlier steps."""
    numbers: tuple[float, ...] = ()
    """A constant, which is blank without one; the decimals of `round`; the length of `left`; the cuts of `band`."""
    texts: tuple[str, ...] = ()
    """A constant; a column's name; the names of the bands; for `recode`, each old value followed by its new one."""

    @property
    def pairs(self) -> dict[str, str]:
        """For `recode`. An empty new value is a blank, and a value that is not listed stays as it is."""
        return dict(zip(self.texts[::2], self.texts[1::2], strict=True))

    def fits(self, earlier: Sequence[Step]) -> bool:
        """Whether it can be worked out after these steps."""
        if not all(0 <= at < len(earlier) for at in self.arguments) or not all(map(math.isfinite, self.numbers)):
            return False
        if (*(earlier[at].type for at in self.arguments), self.type) not in SIGNATURES.get(self.function, ()):
            return False
        sizes = len(self.numbers), len(self.texts)
        match self.function:
            case "column":
                return sizes == (0, 1)
            case "constant":
                return sizes in ((0, 0), (0, 1) if self.type is Type.TEXT else (1, 0))
            case "round" | "left":
                low, high = (-MOST_DECIMALS, MOST_DECIMALS) if self.function == "round" else (1, 10_000)
                return sizes == (1, 0) and low <= self.numbers[0] <= high and self.numbers[0] % 1 == 0
            case "band":
                return sizes[1] == sizes[0] + 1 > 1 and list(self.numbers) == sorted(set(self.numbers))
            case "recode":
                return sizes[0] == sizes[1] % 2 == 0 < sizes[1]
        return sizes == (0, 0)


@dataclass(frozen=True)
class Derivation:
    steps: tuple[Step, ...]
    """The last gives the column."""

    @property
    def type(self) -> Type:
        return self.steps[-1].type

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The table's columns that it reads."""
        return tuple(dict.fromkeys(step.texts[0] for step in self.steps if step.function == "column"))

    def reads_as_number(self, name: str) -> bool:
        return Step("column", Type.NUMBER, texts=(name,)) in self.steps

    @property
    def is_sound(self) -> bool:
        steps = self.steps
        return 0 < len(steps) <= MOST_STEPS and all(step.fits(steps[:at]) for at, step in enumerate(steps))

    def spelled(
        self, spell: Callable[[Step, list[Spelling]], Spelling], set_aside: Callable[[Step, Spelling], Spelling]
    ) -> Spelling:
        """The last step in some language, given how to `spell` a step from its arguments.

        A large piece is `set_aside`, which gives a short name for it. Otherwise a function that repeats its argument
        would double the text at each level.
        """
        spellings: list[Spelling] = []
        sizes: list[int] = []
        for step in self.steps:
            repeats = 3 if step.function in _REPEATING else 1
            for at in step.arguments:
                if repeats * sizes[at] > _LARGEST_PIECE:
                    spellings[at], sizes[at] = set_aside(self.steps[at], spellings[at]), 1
            spellings.append(spell(step, [spellings[at] for at in step.arguments]))
            sizes.append(1 + repeats * sum(sizes[at] for at in step.arguments))
        return spellings[-1]


DATE_PARTS = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}


def date_part(part: str, name: str) -> Derivation:
    """The name of the month or the weekday of a date column."""
    names = DATE_PARTS[part]
    return Derivation(
        (
            Step("column", Type.DATE, texts=(name,)),
            Step(part, Type.NUMBER, (0,)),
            Step("band", Type.TEXT, (1,), tuple(map(float, range(1, len(names)))), names),
        )
    )
