"""The files that a project came from: its own, its table's and its test files."""

import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from engine.base.files import was_written_here
from engine.reading.table import Table

_MOST_FOLDERS_UP = 3


@dataclass(eq=False)
class Home:
    """The project's own file. Every step of its history shares one, since Undo does not undo a save."""

    path: Path | None = None
    stamp: str = ""
    """Of the file as it was last read or written."""
    lock: threading.Lock = field(default_factory=threading.Lock, repr=False)
    """Held during a save, so that the next one meets the new stamp."""

    def places_of(self, source: Path) -> Iterator[Path]:
        """Where `source` was, and where it would be if it had been moved or copied along with the project."""
        if source.is_absolute():
            yield source
        if self.path is None:
            return
        written = PureWindowsPath(source)  # it takes both kinds of slash
        parts = written.parts[bool(written.anchor) :]
        for up, folder in enumerate(self.path.parents[:_MOST_FOLDERS_UP]):
            # A bare name counts only beside the project. Further up, its folder must match too.
            for length in range(2 if up else 1, len(parts) + 1):
                yield folder.joinpath(*parts[-length:])

    def find(self, source: Path) -> Path | None:
        return next(filter(os.path.isfile, self.places_of(source)), None)


class FilesRead:
    """What `engine.read_table` has read. A DataFrame does not know its file, so it is traced by its columns."""

    def __init__(self) -> None:
        self._names: dict[Path, set[str]] = {}

    def add(self, table: Table) -> None:
        if table.path and not was_written_here(table.path):  # an export that is read back may be written again
            self._names[table.path] = self._names.get(table.path, set()) | _name_keys(table)

    def behind(self, table: Table) -> tuple[Path, ...]:
        """The files that share a column with `table` or, if none does, as after renaming them all, the last one."""
        own, read = _name_keys(table), dict(self._names)
        return tuple(path for path, names in read.items() if names & own) or tuple(read)[-1:]


def _name_keys(table: Table) -> set[str]:
    return {"".join(filter(str.isalnum, str(name))).casefold() for name in table.frame.columns}


FILES_READ = FilesRead()
