"""Runs a reader in a process of its own, where a damaged file can't crash the window, and Cancel ends it at once."""

import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from engine.base.errors import CoppiceError
from engine.base.progress import Progress

FLAG = "--reading-child"
"""A bundle has no interpreter to start, so it starts itself with this, and passes the rest to `serve`."""
_READERS = ("sheets", "stat_files")


def messages_from(reader: str, arguments: Sequence[str | None], crash: str, progress: Progress) -> Iterator[Any]:
    """Whatever `read(*arguments)` of that module yields. `crash` is the cause to give if the process dies."""
    start = [FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", __name__]
    paths = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, sys.path)])
    process = subprocess.Popen(
        [sys.executable, *start, json.dumps([reader, *arguments])],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": paths},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    inbox: SimpleQueue[Any] = SimpleQueue()
    listener = threading.Thread(target=_listen, args=(process.stdout, inbox.put, crash), daemon=True)
    with process:
        listener.start()
        try:
            while (message := _next_message(inbox, progress)) is not None:
                if isinstance(message, Exception):
                    raise message
                yield message
        finally:
            process.kill()
            listener.join()


def serve(request: str) -> int:
    """The child's side. None marks the end, so that a crash can't pass for a short table."""
    reader, *arguments = json.loads(request)
    if reader not in _READERS:
        return 2
    with open(1, "wb", closefd=False) as pipe:
        ending = None
        try:
            for message in import_module(f"engine.reading.{reader}").read(*arguments):
                pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()
        except CoppiceError as error:
            ending = error
        pickle.dump(ending, pipe)
    return 0


def _listen(pipe: IO[bytes], deliver: Callable[[Any], None], crash: str) -> None:
    with suppress(EOFError, pickle.UnpicklingError, MemoryError):
        while True:
            deliver(pickle.load(pipe))
    deliver(CoppiceError(crash))


def _next_message(inbox: SimpleQueue[Any], progress: Progress) -> Any:
    while True:
        progress.check()
        with suppress(Empty):
            return inbox.get(timeout=0.05)


if __name__ == "__main__":
    sys.exit(serve(sys.argv[1]))
