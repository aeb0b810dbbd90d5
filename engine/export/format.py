"""The record that describes one kind of export."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from engine.base.progress import Progress
from engine.export.needs import Need
from engine.export.subject import Subject

Writer = Callable[[Subject, Path, Progress], str | None]
"""Writes to a draft, which has the format's extension. Returns a sentence if something was left out."""


@dataclass(frozen=True)
class Format:
    suffix: str
    title: str
    write: Writer
    takes_ensembles: bool = False
    needs: Collection[Need] = ()

    def __post_init__(self) -> None:
        is_named = re.fullmatch(r"\.[a-z0-9]+", self.suffix) and self.title
        if not (is_named and callable(self.write) and all(isinstance(need, Need) for need in self.needs)):
            raise TypeError(f"The format {self.suffix!r} needs a lower-case extension, a title, a writer and Needs.")


def as_text(compose: Callable[[Subject], str]) -> Writer:
    """The writer of a format that is one text."""
    return lambda subject, path, progress: write_text(path, compose(subject))


def write_text(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", "replace", newline="")  # a line break inside a user's text is kept as it is
