"""Runs slow work off the GUI thread. This is the only owner of Qt threads."""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, TypeVar, overload

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from engine.base.errors import OUT_OF_MEMORY, Cancelled, CoppiceError
from engine.base.progress import Progress

Result = TypeVar("Result")
Part = TypeVar("Part")

_TICK_MS = 80
_STACK_BYTES = 16 << 20  # macOS gives a thread half a megabyte, too little for numpy
_DRAWING = threading.Lock()


@contextmanager
def in_turn(progress: Progress) -> Iterator[None]:
    """For drawing. Each further thread in matplotlib would slow the window, and a job replaced meanwhile is spared."""
    with _DRAWING:
        progress.check()
        yield


@dataclass(eq=False)
class Job:
    title: str
    key: str | None
    quiet: bool
    writes: bool
    done: Callable[[Any], object]
    partial: Callable[[Any], object] | None
    failed: Callable[[str], object] | None
    ended: Callable[[], object] | None
    progress: Progress = field(default_factory=Progress)
    fraction: float = 0.0
    stage: str = ""
    parts: SimpleQueue[Any] = field(default_factory=SimpleQueue)

    def note(self, fraction: float, stage: str) -> None:
        self.fraction, self.stage = fraction, stage or self.stage


class _Worker(QThread):
    def __init__(self, job: Job, work: Callable[..., Any], parent: QObject) -> None:
        super().__init__(parent)
        self.setStackSize(_STACK_BYTES)
        self.job, self.work = job, work
        self.result: Any = None
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            extra = (self.job.parts.put,) if self.job.partial else ()
            with self.job.progress.heeded():
                self.result = self.work(self.job.progress, *extra)
        except BaseException as error:
            self.error = error
        from engine.base.memory import give_back_memory  # here, so that the first window does not wait for psutil

        give_back_memory()


class Jobs(QObject):
    changed = Signal()
    """A job started, moved on or ended."""
    settled = Signal()
    """A job started or ended."""
    refused = Signal(str)
    """A job's input was at fault, for this reason."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._workers: list[_Worker] = []
        self._after_writing: Callable[[], object] | None = None
        self._ticker = QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._tick)
        self.settled.connect(self.changed)

    @overload
    def start(
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        key: str | None = None,
        partial: None = None,
        *,
        failed: Callable[[str], object] | None = None,
        ended: Callable[[], object] | None = None,
        quiet: bool = False,
        writes: bool = False,
    ) -> None: ...

    @overload
    def start(
        self,
        title: str,
        work: Callable[[Progress, Callable[[Part], None]], Result],
        done: Callable[[Result], object],
        key: str | None = None,
        partial: Callable[[Part], object] = ...,
        *,
        failed: Callable[[str], object] | None = None,
        ended: Callable[[], object] | None = None,
        quiet: bool = False,
        writes: bool = False,
    ) -> None: ...

    def start(
        self,
        title: str,
        work: Callable[..., Any],
        done: Callable[[Any], object],
        key: str | None = None,
        partial: Callable[[Any], object] | None = None,
        *,
        failed: Callable[[str], object] | None = None,
        ended: Callable[[], object] | None = None,
        quiet: bool = False,
        writes: bool = False,
    ) -> None:
        """Run `work(progress)` on a thread. Every callback runs on the GUI thread.

        A newer job with the same `key` cancels this one, and a cancelled job's result is dropped. Given `partial`,
        the call is `work(progress, send)`, and whatever is sent reaches `partial` in order. `failed` takes the message
        of a CoppiceError in the place of the window. `ended` comes last, whatever the outcome. A `quiet` job stays out
        of the status bar, and its Cancel spares it. A job that `writes` a file for the user holds up `after_writing`.
        """
        if key is not None:
            self.cancel(key)
        job = Job(title, key, quiet, writes, done, partial, failed, ended)
        job.progress = Progress(job.note)
        worker = _Worker(job, work, self)
        worker.finished.connect(self._collect)
        self._workers.append(worker)
        # A collection on a worker would destroy QObjects there, so `_tick` collects while any worker runs.
        gc.disable()
        self._ticker.start()
        worker.start()
        self.settled.emit()

    @property
    def idle(self) -> bool:
        return not self._workers

    @property
    def shown(self) -> list[Job]:
        """The jobs that the user is waiting for, oldest first."""
        return [job for job in self._live() if not job.quiet]

    def is_running(self, key: str) -> bool:
        return any(job.key == key for job in self._live())

    @property
    def writing(self) -> list[Job]:
        return [job for job in self._live() if job.writes]

    def after_writing(self, step: Callable[[], object]) -> None:
        """Take `step` once no file is being written. It is dropped if a write fails, so that the user sees why."""
        self._after_writing = step
        self._go_on()

    def _go_on(self) -> None:
        if (step := self._after_writing) and not self.writing:
            self._after_writing = None
            step()

    def cancel(self, key: str) -> None:
        self._cancel([job for job in self._live() if job.key == key])

    def cancel_shown(self) -> None:
        self._cancel(self.shown)

    def cancel_all(self) -> None:
        self._cancel(self._live())

    def shut_down(self) -> None:
        """Cancel everything and wait for it: destroying a running thread would abort the process."""
        self._after_writing = None
        self.cancel_all()
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.wait()
        self._rest()

    def _live(self) -> list[Job]:
        return [worker.job for worker in self._workers if not worker.job.progress.cancelled]

    def _cancel(self, jobs: list[Job]) -> None:
        for job in jobs:
            job.progress.cancel()
        if jobs:
            self.settled.emit()

    def _tick(self) -> None:
        young, middle, _ = gc.get_count()
        if young > gc.get_threshold()[0]:
            gc.collect(1 if middle > gc.get_threshold()[1] else 0)
        for job in self._live():
            self._pass_on_parts(job)
        self.changed.emit()

    def _pass_on_parts(self, job: Job) -> None:
        while job.partial and not job.parts.empty() and not job.progress.cancelled:
            job.partial(job.parts.get())

    def _collect(self) -> None:
        worker = self.sender()
        if not isinstance(worker, _Worker) or worker not in self._workers:
            return
        worker.wait()
        self._workers.remove(worker)
        job, result, error = worker.job, worker.result, worker.error
        del worker.job, worker.work, worker.result, worker.error
        worker.deleteLater()
        if self.idle:
            self._rest()
        if job.writes and error is not None and not job.progress.cancelled:
            self._after_writing = None
        try:
            self._deliver(job, result, error)
        finally:
            if job.ended:
                job.ended()
            job.progress = Progress()  # breaks the job's cycle, which would keep its callbacks' widgets alive
            self.settled.emit()
        self._go_on()

    def _deliver(self, job: Job, result: Any, error: BaseException | None) -> None:
        self._pass_on_parts(job)
        if job.progress.cancelled or isinstance(error, Cancelled):
            return
        if error is None:
            job.done(result)
        elif isinstance(error, CoppiceError | MemoryError):
            message = OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)
            if job.failed:
                job.failed(message)
            else:
                self.refused.emit(message)
        else:
            sys.excepthook(type(error), error, error.__traceback__)

    def _rest(self) -> None:
        self._ticker.stop()
        gc.enable()
