"""The score that Coppice claims, against the model's true score on many new rows, in simulated tables.

python -m benchmarks.honesty [TABLES] [METHOD]
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.data.encoding import encode_rows
from engine.evaluate.measures import ACCURACY, RMSE
from engine.prepare.advising import suggest_plan
from engine.project.growing import fit_run
from engine.project.scoring import score_run
from engine.project.sources import as_typed
from engine.reading.table import Table

SIZES, NEW_ROWS = (200, 500, 1000), 20_000
Simulation = Callable[[np.random.Generator, int, bool], pd.DataFrame]
"""Given a number of rows, and whether they are the new ones."""


def predictors(random: np.random.Generator, n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Six columns, and the signal that three of them carry."""
    frame = pd.DataFrame(random.normal(size=(n_rows, 5)).round(3), columns=list("abcde"))
    frame["kind"] = random.choice(list("pqrs"), n_rows)
    return frame, (1.2 * frame["a"] + 0.8 * frame["b"] * (frame["a"] > 0) + (frame["kind"] == "p")).to_numpy()


def outcomes(random: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    return np.where(random.logistic(size=len(log_odds)) < log_odds, "yes", "no")


def independent(random: np.random.Generator, n_rows: int, is_new: bool) -> pd.DataFrame:
    frame, signal = predictors(random, n_rows)
    return frame.assign(y=outcomes(random, signal))


def grouped(random: np.random.Generator, n_rows: int, is_new: bool) -> pd.DataFrame:
    """Four rows for each customer, who has one outcome. Only `e` changes between them."""
    frame = independent(random, n_rows // 4, is_new).rename_axis("customer_id").reset_index()
    return frame.loc[frame.index.repeat(4)].assign(e=lambda it: random.normal(size=len(it)).round(3))


def copied(random: np.random.Generator, n_rows: int, is_new: bool) -> pd.DataFrame:
    return pd.concat([independent(random, n_rows // 2, is_new)] * 2)


def weighted(random: np.random.Generator, n_rows: int, is_new: bool) -> pd.DataFrame:
    frame = independent(random, n_rows, is_new)
    return frame.assign(w=np.exp(0.4 * frame["a"] + random.normal(0, 0.5, n_rows)).round(3))


def drifting(random: np.random.Generator, n_rows: int, is_new: bool) -> pd.DataFrame:
    """Over three years the signal turns steadily from `a` towards `c`. The new rows are of the next half year."""
    frame, _ = predictors(random, n_rows)
    time = random.uniform(1, 1.17, n_rows) if is_new else random.random(n_rows)
    signal = 3 * (frame["a"] * np.cos(2 * time) + frame["c"] * np.sin(2 * time))
    day = pd.Timestamp("2021-01-01") + pd.to_timedelta((1095 * time).round(), "D")
    return frame.assign(day=day, y=outcomes(random, signal.to_numpy()))


def number(random: np.random.Generator, n_rows: int, is_new: bool) -> pd.DataFrame:
    frame, signal = predictors(random, n_rows)
    return frame.assign(y=signal + random.normal(size=n_rows))


def skewed(random: np.random.Generator, n_rows: int, is_new: bool) -> pd.DataFrame:
    frame, signal = predictors(random, n_rows)
    return frame.assign(y=np.exp(0.4 * signal + random.normal(0, 0.8, n_rows)))


SIMULATIONS: tuple[Simulation, ...] = (independent, grouped, copied, weighted, drifting, number, skewed)


def claim_and_truth(simulation: Simulation, method: str, seed: int) -> dict[str, float]:
    """With the suggestions and defaults of the window and the command line."""
    random = np.random.default_rng(seed)
    table = Table(simulation(random, SIZES[seed % len(SIZES)], False).reset_index(drop=True))
    typed = {"threads": 1} | ({"weight": "w"} if "w" in table.frame else {})
    run = fit_run(table, *as_typed(table, suggest_plan(table, "y"), method, typed), Progress())
    validation, model = score_run(run, Progress()).validation, run.model
    assert validation is not None
    claim = validation.latest.score if validation.latest and validation.is_worse_lately else validation.score
    low, high = validation.range_on_new_rows(validation.score_by(ACCURACY if validation.classifies else RMSE))

    new = simulation(random, NEW_ROWS, True)
    decided = model.decide(encode_rows(model.schema.columns, new, model.needed_columns))
    actual = encode_rows([model.schema.target], new, [0])[:, 0]
    if model.schema.classifies:
        truth = float(np.average(decided == actual, weights=new.get("w")))
        return {"claimed": 100 * claim, "true": 100 * truth, "range holds": 100 * (low <= truth <= high)}
    truth = float(np.sqrt(np.mean((decided - actual) ** 2)))
    return {"claimed": claim, "true": truth, "range holds": 100 * (low <= truth <= high)}


def main(n_tables: str = "150", method: str = "cart") -> None:
    print(f"{'Rows':12}{'Claimed':>9}{'True':>9}{'Range holds':>13}")
    for simulation in SIMULATIONS:
        means = pd.DataFrame(claim_and_truth(simulation, method, seed) for seed in range(int(n_tables))).mean()
        print(f"{simulation.__name__:12}{means['claimed']:9.2f}{means['true']:9.2f}{means['range holds']:12.1f}%")


if __name__ == "__main__":
    main(*sys.argv[1:])
