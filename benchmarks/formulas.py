"""Formulas over a million rows, beside the same expressions in numpy: `python -m benchmarks.formulas`."""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from engine.formula.definitions import Formula
from engine.prepare.plan import Plan, planned_column
from engine.project.frames import table_and_plan
from engine.reading.table import Table

N_ROWS, ROUNDS, MOST_RATIO = 1_000_000, 30, 3


def worked_out(table: Table, plan: Plan, text: str) -> pd.Series:
    """From the formula's text."""
    return planned_column(table, plan.with_definition("new", Formula(text)).column("new"))


def mean_times(*works: Callable[[], object]) -> list[float]:
    """In processor time, since on a busy machine the longer work would be interrupted more. They take turns."""
    times = np.empty((ROUNDS, len(works)))
    for round, place in np.ndindex(times.shape):
        start = time.process_time()
        works[place]()
        times[round, place] = time.process_time() - start
    return times.mean(axis=0).tolist()


def main() -> int:
    random = np.random.default_rng(0)
    total, tenure = random.uniform(0, 5000, N_ROWS), random.integers(0, 60, N_ROWS)
    total[random.random(N_ROWS) < 0.05] = np.nan
    start, end = np.datetime64("2020-01-01", "us") + random.integers(0, 2000, (2, N_ROWS)).astype("m8[D]")
    table, plan = table_and_plan(pd.DataFrame({"total": total, "tenure": tenure, "start": start, "end": end}), "total")
    cases: dict[str, Callable[[], object]] = {
        "[tenure] * 12": lambda: tenure * 12,
        "[total] / [tenure]": lambda: total / tenure,
        "IF([tenure] > 0, [total] / [tenure], 0)": lambda: np.where(tenure > 0, total / tenure, 0),
        "ROUND(LN([total] + 1) * 2 - ABS([tenure] - 30), 2)": lambda: np.round(
            np.log(total + 1) * 2 - abs(tenure - 30), 2
        ),
        "IF(AND([total] > 100, [tenure] < 12), MAX([total], 500), 0)": lambda: np.where(
            (total > 100) & (tenure < 12), np.maximum(total, 500), 0
        ),
        "DAYS([end], [start])": lambda: (end - start) / np.timedelta64(1, "D"),
        "YEAR([start])": lambda: start.astype("M8[Y]").astype(int) + 1970,
    }
    ratios = []
    print("| Formula | Coppice, ms | numpy, ms | Ratio |\n|---|---|---|---|")
    with np.errstate(all="ignore"):
        for text, peer in cases.items():
            own, wanted = worked_out(table, plan, text).to_numpy(), np.asarray(peer(), float)
            known = ~np.isnan(own)
            assert known.mean() > 0.9 and np.allclose(own[known], wanted[known], atol=0.011), text
            mine, theirs = mean_times(partial(worked_out, table, plan, text), peer)
            ratios.append(mine / theirs)
            print(f"| `{text}` | {1000 * mine:.1f} | {1000 * theirs:.1f} | {ratios[-1]:.1f} |")
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
