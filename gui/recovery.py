"""Keeps a copy of unsaved work, which outlives only a crash."""

import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.base.progress import Progress
from engine.project.origins import Home
from engine.project.storage import SUFFIX, save_project
from gui.kit.memory import own_folder
from gui.session import Session

_PAUSE_MS = 5000
_REST_PER_WORK = 20  # so that copying a large project takes at most a twentieth of the time


@dataclass(frozen=True)
class Copy:
    """A folder with the project and the path of its own file. A running Coppice holds the lock beside it."""

    folder: Path
    lock: QLockFile

    @staticmethod
    def locked(folder: Path) -> "Copy | None":
        lock = QLockFile(f"{folder}.lock")
        lock.setStaleLockTime(0)  # only the end of its process makes a lock stale
        return Copy(folder, lock) if lock.tryLock(0) else None

    @property
    def path(self) -> Path:
        return self.folder / f"recovered{SUFFIX}"

    @property
    def name(self) -> str:
        return self._label()[0] or "a project"

    @property
    def original(self) -> tuple[Path | None, str]:
        """The project's own file, and the stamp that it had."""
        _, path, stamp = self._label()
        return Path(path) if path else None, stamp

    @property
    def saved_at(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime)

    def set_label(self, name: str, home: Home) -> None:
        (self.folder / "label").write_text(f"{name}\0{home.path or ''}\0{home.stamp}", "utf-8", "surrogateescape")

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.lock.unlock()

    def _label(self) -> list[str]:
        with suppress(OSError):
            return [*(self.folder / "label").read_text("utf-8", "surrogateescape").split("\0"), "", ""][:3]
        return ["", "", ""]


class Recovery(QObject):
    def __init__(self, session: Session, name: Callable[[], str], parent: QObject) -> None:
        """`name` gives the project's."""
        super().__init__(parent)
        self._session, self._name = session, name
        self._folder = own_folder() / "recovery"
        self._copy: Copy | None = None
        self.timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.timer.timeout.connect(self.write)
        session.changed.connect(self.follow)

    def abandoned(self) -> Copy | None:
        """The newest copy that no running Coppice owns."""
        copies = [copy for folder in self._folder.glob("*/") if (copy := Copy.locked(folder))]
        for copy in copies:
            if not copy.path.exists():
                copy.remove()
        return max((copy for copy in copies if copy.path.exists()), key=lambda copy: copy.saved_at, default=None)

    def take_over(self, copy: Copy) -> None:
        self.discard()
        self._copy = copy

    def follow(self) -> None:
        if not self._session.history.modified:
            self.discard()
        elif not self.timer.isActive():
            self.timer.start()

    def write(self) -> None:
        if self._session.jobs.is_running("recovery"):
            self.timer.start()
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            copy = self._copy = self._copy or Copy.locked(self._folder / secrets.token_hex(8))
            if copy is None:
                raise PermissionError("its folder can't be written to")
            copy.folder.mkdir(exist_ok=True)
            copy.set_label(self._name(), self._session.document.home)
        except OSError as error:
            self._warn(str(error))
            return
        document = replace(self._session.document, home=Home())  # so that a save does not wait for this

        def work(progress: Progress) -> float:
            started = time.monotonic()
            save_project(document, copy.path, progress=progress)
            return time.monotonic() - started

        self._session.jobs.start("Keeping a copy", work, self._pace, "recovery", failed=self._warn, quiet=True)

    def discard(self) -> None:
        self.timer.stop()
        self._session.jobs.cancel("recovery")
        if self._copy:
            self._copy.remove()
            self._copy = None

    def _pace(self, seconds: float) -> None:
        self.timer.setInterval(max(_PAUSE_MS, round(1000 * seconds * _REST_PER_WORK)))

    def _warn(self, cause: str) -> None:
        self._session.inform(f"No recovery copy could be kept, so save often. {cause}")
