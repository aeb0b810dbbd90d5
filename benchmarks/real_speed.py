"""Coppice beside scikit-learn on real tables, from a DataFrame to a model, with equal threads.

python -m benchmarks.real_speed [TABLE ...] [--seconds S]

The tools take turns until each has had three runs or S seconds, and the fastest run counts. The scores are on a fifth
of the rows that was set aside, and are accuracy or R². It needs an otherwise idle machine.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import contestants
from benchmarks.real_tables import NAMES, real_table


def race(seconds: float, *works: Callable[[], Any]) -> tuple[list[float], list[Any]]:
    """Each one's least time, and its result."""
    times: list[list[float]] = [[] for _ in works]
    results = [None] * len(works)
    for _ in range(20):
        for place, work in enumerate(works):
            if sum(times[place]) < (seconds if len(times[place]) < 3 else seconds / 4):
                results[place], start = None, time.perf_counter()
                results[place] = work()
                times[place].append(time.perf_counter() - start)
    return [min(own) for own in times], results


def score(predict: contestants.Predict, test: pd.DataFrame) -> float:
    guesses, truth = np.asarray(predict(test)), np.asarray(test.y)
    return float(
        1 - np.mean((guesses - truth) ** 2) / truth.var() if truth.dtype == float else np.mean(guesses == truth)
    )


def measure(name: str, seconds: float) -> None:
    frame = real_table(name)
    is_held = np.random.default_rng(0).permutation(len(frame)) % 5 == 0
    n_trees = 100 if len(frame) < 20_000 else 20 if len(frame) < 100_000 else 10
    print(f"{name}: {len(frame):,} rows, {frame.shape[1] - 1} columns, {n_trees} trees")

    def ours(work: str, threads: int, rows: pd.DataFrame = frame) -> Callable[[], contestants.Predict]:
        return partial(contestants.train, "Coppice", work, rows, threads, n_trees)

    def theirs(work: str, threads: int, rows: pd.DataFrame = frame) -> Callable[[], contestants.Predict]:
        return partial(contestants.train, "scikit-learn", work, rows, threads, n_trees)

    def say(what: str, own: float, other: float) -> None:
        print(f"    {what:32} {other / own:5.1f} ×   {own:7.3f} s against {other:7.3f} s", flush=True)

    c45 = [] if frame.y.dtype == float else [ours("c45", 1)]
    (peer, tree, *rest), _ = race(seconds, theirs("unpruned", 1), ours("unpruned", 1), *c45)
    say("Unpruned tree, one thread", tree, peer)
    for taken in rest:
        say("C4.5, beside that tree", taken, peer)
    for work in ("forest", "bagging"):
        (peer, two, one), models = race(seconds, theirs(work, 2), ours(work, 2), ours(work, 1))
        say(f"{work.capitalize()}, two threads", two, peer)
        say("    beside its own one thread", two, one)
        if work == "forest":
            (peer, own), _ = race(seconds, *(partial(predict, frame) for predict in models[:2]))
            say("    predicting every row", own, peer)
    peer, own = (score(tool("forest", 2, frame[~is_held])(), frame[is_held]) for tool in (theirs, ours))
    print(f"    The forest scores {own:.4f}, against {peer:.4f}", flush=True)


def main() -> None:
    from engine.base.kernels import uncompiled_kernels

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", default=NAMES, help=", ".join(NAMES))
    parser.add_argument("--seconds", type=float, default=3.0)
    arguments = parser.parse_args()
    if uncompiled_kernels():
        raise SystemExit("The kernels are not compiled, so the times would mean nothing.")
    contestants.load("Coppice")
    contestants.load("scikit-learn")
    for name in arguments.tables:
        measure(name, arguments.seconds)


if __name__ == "__main__":
    main()
