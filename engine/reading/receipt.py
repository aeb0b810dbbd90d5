"""The record of what the reader decided."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from engine.base.views import Indices
from engine.base.wording import listing, quoted


class Remark(NamedTuple):
    """About one column, without its name, so that the columns that share a remark can share a note."""

    text: str
    doubt: bool = False
    topic: str = ""
    """Remarks with one topic differ only in their examples, so the first speaks for all."""


@dataclass
class Receipt:
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    decided: dict[str, Any] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    is_guessed_encoding: bool = False

    def add_remarks(self, by_column: dict[str, list[Remark]]) -> None:
        sharing: dict[str, tuple[Remark, list[str]]] = {}
        for name, remarks in by_column.items():
            for remark in remarks:
                sharing.setdefault(remark.topic or remark.text, (remark, []))[1].append(name)
        for remark, names in sharing.values():
            (self.doubts if remark.doubt else self.notes).append(f"{examples(names, 6)}: {remark.text}.")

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
