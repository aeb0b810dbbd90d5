"""Times reading a CSV, with every column's kind found, beside plain pandas.read_csv.

Run it with `python -m benchmarks.reading [--rows N]`.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from engine.reading.files import read_table


class Timing(NamedTuple):
    table: str
    megabytes: float
    coppice_seconds: float
    pandas_seconds: float

    @property
    def ratio(self) -> float:
        """Coppice's speed as a multiple of pandas'."""
        return self.pandas_seconds / self.coppice_seconds


def numbers(n_rows: int) -> pa.Table:
    """20 columns of six decimals, and a class."""
    random = np.random.default_rng(0)
    columns = {f"x{place}": random.normal(size=n_rows).round(6) for place in range(20)}
    return pa.table({**columns, "class": random.choice(["a", "b", "c"], n_rows)})


def mixed(n_rows: int) -> pa.Table:
    """A key, dates, amounts with gaps, counts, categories and truths, as an export of orders has."""
    random = np.random.default_rng(0)
    moments = np.datetime64("2020-01-01", "s") + random.integers(0, 10**8, n_rows)
    return pa.table(
        {
            "order": np.char.add("A", np.arange(n_rows).astype(str)),
            "day": moments.astype("M8[D]"),
            "paid_at": moments,
            "amount": pa.array(random.lognormal(4, 1, n_rows).round(2), mask=random.random(n_rows) < 0.05),
            "weight": random.gamma(2, size=n_rows).round(4),
            **{name: random.integers(0, most, n_rows) for name, most in (("items", 9), ("age", 90), ("visits", 5000))},
            **{
                name: random.choice([f"{name} {level}" for level in range(n_levels)], n_rows)
                for name, n_levels in (("region", 6), ("product", 300), ("town", 5000))
            },
            "returned": random.random(n_rows) < 0.1,
        }
    )


def measure_reading(n_rows: int = 1_000_000, repeats: int = 3) -> list[Timing]:
    """The best of `repeats` for each table. Both read the same file, from the system's cache."""
    timings = []
    with tempfile.TemporaryDirectory() as folder:
        for make in (numbers, mixed):
            path, table = Path(folder) / f"{make.__name__}.csv", make(n_rows)
            arrow_csv.write_csv(table, path, arrow_csv.WriteOptions(quoting_style="none"))
            ours = _best(lambda file: read_table(file).frame, path, table.shape, repeats)
            theirs = _best(pd.read_csv, path, table.shape, repeats)
            timings.append(Timing(make.__name__, path.stat().st_size / 1e6, ours, theirs))
    return timings


def _best(read: Callable[[Path], pd.DataFrame], path: Path, shape: tuple[int, int], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        assert read(path).shape == shape
        seconds.append(time.perf_counter() - start)
    return min(seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    for it in measure_reading(parser.parse_args().rows):
        times = f"Coppice {it.coppice_seconds:.2f} s, pandas {it.pandas_seconds:.2f} s"
        print(f"{it.table}, {it.megabytes:.0f} MB: {times}, {it.ratio:.2f} × its speed")
