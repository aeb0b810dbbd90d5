"""The record of what the reader decided."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from engine.base.views import Indices
from engine.base.wording import listing, quoted
from engine.data.spelling import Spelling


class OtherReading(NamedTuple):
    """The choice that a doubt leaves to the user: what to call it, and the value that it gives to an option."""

    title: str
    option: str
    value: Any = None
    """In a remark, None stands for the columns that share it."""


AS_NUMBERS = OtherReading("Read as numbers", "as_numbers")
AS_TYPED = OtherReading("Keep as typed", "as_text")


class Remark(NamedTuple):
    """About one column, without its name, so that the columns that share a remark can share a note."""

    text: str
    doubt: bool = False
    topic: str = ""
    """Remarks with one topic differ only in their examples, so the first speaks for all."""
    other: OtherReading | None = None


class Declared(NamedTuple):
    """A column of a file that states its type."""

    name: str
    values: pa.Array | pa.ChunkedArray
    remarks: Sequence[Remark] = ()
    label: str = ""
    codes: Mapping[str, str] = {}
    gaps: tuple[str, ...] = ()
    """The codes that the file declares to be missing values."""


@dataclass
class Receipt:
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    decided: dict[str, Any] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    codes: dict[str, Mapping[str, str]] = field(default_factory=dict)
    spellings: dict[str, Spelling] = field(default_factory=dict)
    other_readings: dict[str, OtherReading] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    is_guessed_encoding: bool = False

    def doubt(self, text: str, other: OtherReading | None = None) -> None:
        self.doubts.append(text)
        if other:
            self.other_readings[text] = other

    def say_sheet(self, chosen: str, is_guess: bool) -> None:
        self.decided["sheet"] = chosen
        if others := [name for name in self.sheets if name != chosen]:
            notes = self.doubts if is_guess and chosen != self.sheets[0] else self.notes
            notes.append(f"Sheet {excerpt(chosen)} is read, and not {examples(others, 6)}.")

    def add_remarks(self, by_column: dict[str, list[Remark]]) -> None:
        sharing: dict[str, tuple[Remark, list[str]]] = {}
        for name, remarks in by_column.items():
            for remark in remarks:
                sharing.setdefault(remark.topic or remark.text, (remark, []))[1].append(name)
        for remark, names in sharing.values():
            text, other = f"{examples(names, 6)}: {remark.text}.", remark.other
            if remark.doubt:
                self.doubt(text, other._replace(value=tuple(names)) if other and other.value is None else other)
            else:
                self.notes.append(text)

    def show_letters(self, columns: Iterable[pa.Array]) -> None:
        """A code page is a guess that only a reader can check, so a few of the words that depend on it are quoted."""
        found = (texts.filter(pc.invert(pc.string_is_ascii(texts)))[:2].to_pylist() for texts in columns)
        if words := list(dict.fromkeys(chain.from_iterable(found)))[:4]:
            self.doubts.append(f"The encoding is a guess. If {examples(words)} should read otherwise, choose another.")


def excerpt(text: str, most: int = 60) -> str:
    return quoted(text if len(text) <= most else text[: most - 1] + "…")


def examples(texts: Sequence[str], most: int = 4) -> str:
    """Quoted, and cut short where there are many."""
    return listing([excerpt(text) if place <= most else "" for place, text in enumerate(texts)], most=most)


def row_list(numbers: Indices | Sequence[int]) -> str:
    """ "row 3", "rows 3 to 9" or "rows 3, 5 and 8", for rising row numbers."""
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"rows {numbers[0]:,} to {numbers[-1]:,}"
    shown = [str(number) for number in numbers[:6]] + [""] * (len(numbers) - 6)
    return f"{'row' if len(numbers) == 1 else 'rows'} {listing(shown, most=5)}"
