"""Progress for a person at a terminal. A pipe or a log gets none."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from engine.base.progress import Progress


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """One line of standard error, written over as the work goes on and cleared at its end."""
    stream, lock, shown = sys.stderr, threading.Lock(), ""
    if stream is None or not stream.isatty():
        yield Progress()
        return

    def show(line: str) -> None:
        nonlocal shown
        with lock:
            if line != shown:
                print(f"\r{line:{len(shown)}}\r", end="", file=stream, flush=True)
                shown = line

    try:
        yield Progress(lambda fraction, message: show(f"{message}: {int(100 * fraction)}%. Ctrl+C cancels."))
    finally:
        show("")
