"""The engine's worker pool. Kernels release the GIL, so threads use every core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from engine.base.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    return threads or os.cpu_count() or 1


def map_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None, progress: Progress
) -> list[Result]:
    """Results in the order of `items`, with progress by items done. `None` threads means all cores."""

    def start(item: Item) -> Result:
        progress.check()
        with progress.heeded():
            return work(item)

    workers = min(thread_count(threads), len(items))
    pool = ThreadPoolExecutor(workers, "coppice") if workers > 1 else None
    results = []
    try:
        for result in pool.map(start, items) if pool else map(start, items):
            results.append(result)
            progress.update(len(results) / len(items))
    except KeyboardInterrupt:
        progress.cancel()  # or the pool would wait for the items that have started
        raise
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    return results
