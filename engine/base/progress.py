"""Reports how far work has come, and carries the request to stop it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from engine.base.errors import Cancelled

_HEEDED: ContextVar[Progress | None] = ContextVar("heeded", default=None)


class Progress:
    """Safe on any thread. `Progress()` reports to nobody."""

    def __init__(self, report: Callable[[float, str], None] | None = None) -> None:
        self._report = report
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    @contextmanager
    def heeded(self) -> Iterator[None]:
        """Meanwhile, `check_cancel` on this thread checks this."""
        token = _HEEDED.set(self)
        try:
            yield
        finally:
            _HEEDED.reset(token)

    def update(self, fraction: float, message: str = "") -> None:
        """Report a fraction from 0 to 1, and raise `Cancelled` if asked to. An empty message keeps the last one."""
        self.check()
        if self._report:
            self._report(min(max(fraction, 0.0), 1.0), message)

    def part(self, start: float, end: float, message: str = "") -> Progress:
        """A stage whose 0 to 1 is this one's `start` to `end`. A message given here overrides the stage's own."""
        return self._sharing(lambda fraction, own: self.update(start + fraction * (end - start), message or own))

    def silent(self) -> Progress:
        """Cancels with this one and reports nothing: for pieces of work that run side by side."""
        return self._sharing(None)

    def _sharing(self, report: Callable[[float, str], None] | None) -> Progress:
        other = Progress(report)
        other._cancelled = self._cancelled
        return other


def check_cancel() -> None:
    """For helpers that are slow only on a long column, and that lie too deep to be handed a `Progress`."""
    if progress := _HEEDED.get():
        progress.check()
