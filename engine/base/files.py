"""The one way to write a file. It spares what must not be replaced, and a failure leaves the old file whole."""

from __future__ import annotations

import hashlib
import os
import secrets
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import BinaryIO

from engine.base.errors import CoppiceError

FilePath = str | os.PathLike[str]

_STAMPED_BYTES = 1 << 20
_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)
"""In seconds. A virus scanner or a sync client soon lets go of a file."""
_ADVICE = "It may be open in another program, such as Excel: close it there and try again"
_SOURCE = "is the file that the rows come from"


_written: dict[Path, int] = {}
"""When each file that this process wrote was last changed."""


class ReadOnly(CoppiceError):
    """The target is marked as read-only."""


class ChangedOnDisk(CoppiceError):
    """The target is no longer what was read from it."""


def stamp_of(file: BinaryIO) -> str:
    """A digest of a file's length and end. A zip, such as a project, ends with a checksum of each of its parts."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _STAMPED_BYTES, 0))
    stamp = hashlib.sha256(b"%d " % size + file.read()).hexdigest()
    file.seek(0)
    return stamp


def stamp_at(path: Path) -> str:
    """Empty if there is no file to read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return stamp_of(file)
    return ""


def is_same_file(one: FilePath, other: FilePath) -> bool:
    """Whatever the links, the letter case or the way there."""
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def was_written_here(path: Path) -> bool:
    """Whether this process wrote the file, and nothing has changed it since."""
    with suppress(OSError):
        return _written.get(Path(os.path.realpath(path))) == path.stat().st_mtime_ns
    return False


@dataclass(frozen=True)
class Guard:
    """Knows the files that a write must spare."""

    kept: Mapping[Path, str] = field(default_factory=dict)
    """Files that are never replaced, each with the reason, which continues a sentence that starts with its name."""
    kept_stamps: Collection[str] = ()
    """Sources that are known only by their content."""
    expected: Mapping[Path, str] = field(default_factory=dict)
    """Files that may be replaced only while they have this stamp."""

    def keeping(self, paths: Iterable[Path | None], reason: str = _SOURCE) -> Guard:
        return replace(self, kept={**dict.fromkeys(filter(None, paths), reason), **self.kept})

    def check(self, path: FilePath) -> None:
        """Refuse a target that may not or can't be written. Call it before long work; `replacing` does too."""
        target = Path(os.path.realpath(path))
        with _explained(target):
            self._check_claims(target)
            if target.exists():
                _check_closed(target)

    @contextmanager
    def replacing(self, path: FilePath) -> Iterator[Path]:
        """Yield a draft path with the same extension, which takes the place of `path` if the block succeeds."""
        self.check(path)
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".coppice-{secrets.token_hex(6)}{Path(path).suffix}")
        is_work_to_keep = False
        try:
            with _explained(target):
                mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
                draft.touch(0o666 if mode is None else 0o600, exist_ok=False)
                yield draft
                with draft.open("r+b") as written:
                    os.fsync(written.fileno())
                if mode is not None:
                    draft.chmod(mode)
                self._check_claims(target)  # again, since the writing may have been long
                _written[target] = draft.stat().st_mtime_ns
                is_work_to_keep = not _succeeds_soon(lambda: draft.replace(target))
            if is_work_to_keep:
                kept = _set_aside(draft, target)
                raise CoppiceError(f"Can't replace {target.name}. {_ADVICE}. The new file is kept as {kept.name}.")
        finally:
            if not is_work_to_keep:
                with suppress(OSError):
                    draft.unlink()

    def _check_claims(self, target: Path) -> None:
        name = target.name
        if not target.parent.is_dir():
            raise CoppiceError(f"Can't write {name}: its folder does not exist.")
        if not target.exists():
            return
        if not target.is_file():
            raise CoppiceError(f"Can't write {name}: it is a {'directory' if target.is_dir() else 'device'}.")
        reason = next((reason for path, reason in self.kept.items() if is_same_file(path, target)), "")
        if reason or (self.kept_stamps and stamp_at(target) in self.kept_stamps):
            raise CoppiceError(f"{name} {reason or _SOURCE}. Choose another name, so as to keep it.")
        # The mode too, since the system lets an administrator write to anything.
        if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise ReadOnly(f"{name} is read-only. Save under another name.")
        for path, stamp in self.expected.items():
            if is_same_file(path, target) and stamp_at(target) not in (stamp, ""):
                raise ChangedOnDisk(f"{name} has changed on disk since it was read. Save under another name.")


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CoppiceError(f"Can't write {target.name}: {(error.strerror or str(error)).lower()}.") from error


def _check_closed(target: Path) -> None:
    """Windows locks an open file. Elsewhere, Office and LibreOffice put a lock file beside it."""
    if not _succeeds_soon(lambda: os.close(os.open(target, os.O_WRONLY))):
        raise CoppiceError(f"Can't replace {target.name}. {_ADVICE}, or choose another name.")
    for lock in (f"~${target.name}", f".~lock.{target.name}#") if sys.platform != "win32" else ():
        if os.path.exists(target.with_name(lock)):
            raise CoppiceError(f"Can't replace {target.name}. {_ADVICE}. If it is not open, delete {lock}.")


def _succeeds_soon(step: Callable[[], object]) -> bool:
    for pause in (0, *_PAUSES):
        time.sleep(pause)
        with suppress(PermissionError):
            step()
            return True
    return False


def _set_aside(draft: Path, target: Path) -> Path:
    """Under the first free name beside the target or, if the draft is held too, under its own."""
    names = (target.with_stem(f"{target.stem} ({number})") for number in count(2))
    try:
        return draft.rename(next(name for name in names if not os.path.lexists(name)))
    except OSError:
        return draft
