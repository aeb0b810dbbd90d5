"""The real window, and a watch on its event loop, for the benchmarks that work it."""

import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from PySide6.QtCore import QEventLoop, Qt, QTimer

from engine.base.progress import Progress
from gui.app import Application
from gui.window import Window
from tests.gui.driver import Driver

_BEAT_MS = 4
_QUIET_SECONDS = 0.35
"""Longer than any timer that starts work late."""


def open_window(folder: Path) -> Driver:
    """With preferences of its own in `folder`. An unexpected exception ends the benchmark."""

    def fail(*details: object) -> None:
        sys.__excepthook__(*details)
        os._exit(1)

    os.environ["COPPICE_HOME"] = str(folder / "home")
    sys.excepthook = fail
    _ = Application.instance() or Application()
    window = Window()
    window.assemble()
    window.resize(1280, 720)
    window.show()
    driver = Driver(window, pytest.MonkeyPatch())
    driver.settle()
    return driver


class Watch:
    """Does one thing in the window, and runs the event loop until all the work that it caused has ended."""

    def __init__(self, window: Window, act: Callable[[], object], cancel_after: float | None = None) -> None:
        self.stall = 0.0
        """The longest time between two beats of a timer that should beat every few milliseconds."""
        self.seconds = 0.0
        self.cancel_seconds: float | None = None
        """From Cancel until the work's thread had ended. None if it was done before `cancel_after`."""
        self.deafness = 0.0
        """The longest time in which a job never looked whether it was cancelled: Cancel at the worst moment."""
        self._looked_at: dict[object, float] = {}
        self._jobs, self._cancel_after, self._loop = window.jobs, cancel_after, QEventLoop()
        self._cancelled_at: float | None = None
        self._started = self._last_beat = time.perf_counter()
        timer = QTimer(interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(self._beat)
        QTimer.singleShot(0, lambda: (act(), timer.start()))

        def is_cancelled(progress: Progress) -> bool:
            if threading.get_ident() != threading.main_thread().ident:
                self._looked_at[progress._cancelled] = time.perf_counter()
            return progress._cancelled.is_set()

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Progress, "cancelled", property(is_cancelled))
            self._loop.exec()
        timer.stop()

    def _is_stopping(self) -> bool:
        return any(worker.job.progress.cancelled for worker in self._jobs._workers)

    def _beat(self) -> None:
        now = time.perf_counter()
        self.stall, self._last_beat = max(self.stall, now - self._last_beat), now
        for job in self._jobs.shown:
            self.deafness = max(self.deafness, now - self._looked_at.setdefault(job.progress._cancelled, now))
        if not self._jobs.idle or not self.seconds:
            self.seconds = now - self._started
        elif now - self._started - self.seconds > _QUIET_SECONDS:
            self._loop.quit()
        if self._cancelled_at is not None:
            if self.cancel_seconds is None and not self._is_stopping():
                self.cancel_seconds = now - self._cancelled_at
        elif self._cancel_after is not None and now - self._started > self._cancel_after and self._jobs.shown:
            self._cancelled_at = now
            self._jobs.cancel_shown()
