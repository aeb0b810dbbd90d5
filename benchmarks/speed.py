"""Coppice beside scikit-learn and LightGBM on large synthetic tables: time, peak memory and held-out accuracy.

python -m benchmarks.speed [trees] [forest] [boosting] [memory] [reading] [scaling] [--repeats N]

Each measurement has a process of its own, and the fastest of the repeats counts. Peak memory is above that of the
process with its libraries loaded, so it includes the table. It needs Linux or macOS, and an otherwise idle machine.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")
TEST_ROWS = 100_000


class Measured(NamedTuple):
    seconds: float
    predict_seconds: float
    megabytes: float
    accuracy: float


def in_own_process(work: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def write_table(path: Path, name: str, n_rows: int, n_columns: int) -> None:
    from benchmarks import large_tables

    table = getattr(large_tables, name)(n_rows + TEST_ROWS, n_columns)
    table.iloc[:n_rows].copy().to_pickle(path)
    table.iloc[n_rows:].copy().to_pickle(path.with_suffix(".test"))


def measure(tool: str, work: str, path: Path, threads: int) -> Measured:
    import numpy as np
    import pandas as pd

    from benchmarks import contestants

    contestants.load(tool)
    idle, frame = peak_megabytes(), pd.read_pickle(path)
    start = time.perf_counter()
    predict = contestants.train(tool, work, frame, threads)
    seconds, megabytes = time.perf_counter() - start, peak_megabytes() - idle
    test = pd.read_pickle(path.with_suffix(".test"))
    start = time.perf_counter()
    guesses = predict(test)
    predict_seconds = time.perf_counter() - start
    return Measured(seconds, predict_seconds, megabytes, float((np.asarray(guesses) == np.asarray(test.y)).mean()))


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder, self.repeats = folder, repeats

    def run(self, tool: str, work: str, threads: int, table: str, n_rows: int, n_columns: int = 20) -> Measured:
        path = self.folder / f"{table}-{n_rows}-{n_columns}.train"
        if not path.exists():
            in_own_process(write_table, path, table, n_rows, n_columns)
        runs = [in_own_process(measure, tool, work, path, threads) for _ in range(self.repeats)]
        best = min(runs)._replace(predict_seconds=min(run.predict_seconds for run in runs))
        print(
            f"{table:12} {n_rows:>9,} rows  {tool:12} {work:12} on {threads}  {best.seconds:6.2f} s"
            f"  {best.megabytes:5.0f} MB  accuracy {best.accuracy:.4f}  predicts in {best.predict_seconds:.3f} s",
            flush=True,
        )
        return best

    def trees(self) -> None:
        peer = self.run("scikit-learn", "unpruned", 1, "synthetic", 200_000)
        for work, threads in (("unpruned", 1), ("default", 2), ("c45", 1), ("chaid", 1)):
            ours = self.run("Coppice", work, threads, "synthetic", 200_000)
            say(peer.seconds / ours.seconds, "the speed of scikit-learn's unpruned tree")

    def forest(self) -> None:
        peer, ours = (self.run(tool, "forest", 2, "synthetic", 100_000) for tool in ("scikit-learn", "Coppice"))
        say(peer.seconds / ours.seconds, "scikit-learn's speed")
        say(peer.predict_seconds / ours.predict_seconds, "its speed of prediction")

    def boosting(self) -> None:
        peer, ours = (self.run(tool, "boosting", 2, "synthetic", 100_000) for tool in ("LightGBM", "Coppice"))
        say(peer.seconds / ours.seconds, "LightGBM's speed")

    def memory(self) -> None:
        peer, ours = (self.run(it, "small forest", 2, "many_classes", 20_000) for it in ("scikit-learn", "Coppice"))
        say(ours.megabytes / peer.megabytes, "scikit-learn's peak memory")

    def reading(self) -> None:
        in_own_process(time_reading)

    def scaling(self) -> None:
        largest = self.run("Coppice", "unpruned", 1, "synthetic", 1_000_000)
        say(largest.megabytes / (1_000_000 * 20 * 8 / 1e6), "the table's size as float64")
        small = self.run("Coppice", "fixed depth", 1, "synthetic", 100_000)
        for what, shape in (("rows", (1_000_000, 20)), ("columns", (100_000, 200))):
            large = self.run("Coppice", "fixed depth", 1, "synthetic", *shape)
            say(large.seconds / small.seconds, f"the time for ten times the {what}")
            say(large.megabytes / small.megabytes, "the memory")


def time_reading() -> None:
    from benchmarks.reading import measure_reading

    for it in measure_reading():
        print(
            f"{it.table}, {it.megabytes:.0f} MB: Coppice {it.coppice_seconds:.2f} s, pandas {it.pandas_seconds:.2f} s"
        )
        say(it.ratio, "the speed of pandas.read_csv")


def say(ratio: float, what: str) -> None:
    print(f"    {ratio:.2f} × {what}", flush=True)


def main() -> None:
    from engine.base.kernels import uncompiled_kernels

    parts = ["trees", "forest", "boosting", "memory", "reading", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    if in_own_process(uncompiled_kernels):
        raise SystemExit("The kernels are not compiled, so the times would mean nothing.")
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.parts:
            getattr(Bench(Path(folder), arguments.repeats), part)()


if __name__ == "__main__":
    main()
