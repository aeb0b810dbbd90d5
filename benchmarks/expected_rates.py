"""How far a tree's top segment falls short on new rows, and how often a segment's 95% range holds its true rate.

python -m benchmarks.expected_rates
"""

import numpy as np
import pandas as pd

import engine
from benchmarks.ensemble_accuracy import fresh_tables
from benchmarks.folds import Reference

METHODS = ("cart", "c45", "chaid")
N_TABLES, N_HALVINGS, N_RANGES = 60, 10, 400


def chance_of(frame: pd.DataFrame) -> pd.Series:
    return 1 / (1 + np.exp(1.8 - frame.a - 0.6 * frame.b * (frame.c > 0) - 0.5 * frame.kind.isin(list("pq"))))


def smooth_table(random: np.random.Generator, n_rows: int) -> pd.DataFrame:
    frame = pd.DataFrame(random.normal(size=(n_rows, 8)), columns=list("abcdefgh"))
    frame["kind"] = random.choice(list("pqrstu"), n_rows)
    return frame.assign(y=random.random(n_rows) < chance_of(frame))


def top_segment_excess(method: str, n_rows: int, random: np.random.Generator) -> dict[str, float]:
    """In points, over the true rate of the new rows that get the highest probability."""
    new, excesses = smooth_table(random, 30_000), []
    for _ in range(N_TABLES):
        model = engine.train(smooth_table(random, n_rows), "y", method)
        segments, chances = model.segments(), model.predict_proba(new)[True]
        top = segments[np.isclose(segments.rate, segments.rate[0])]
        truth = chance_of(new)[np.isclose(chances, top.rate[0])].mean()
        excesses.append([np.average(top[name], weights=top.rows) - truth for name in ("rate", "expected")])
    return dict(zip(("own rate", "expected"), 100 * np.mean(excesses, axis=0), strict=True))


def excess_on_other_half(table: Reference, random: np.random.Generator) -> dict[str, float]:
    """Of default CART on half of a real table. In points, or in hundredths of a number's standard deviation."""
    frame, target, excesses = table.frame, table.frame[table.target], []
    for _ in range(N_HALVINGS):
        trains = random.random(len(frame)) < 0.5
        if table.classifies:
            rarer = target[trains].value_counts().idxmin()
            model = engine.train(frame[trains], table.target, focus=str(rarer))
            said, truth, unit = model.predict_proba(frame)[rarer], target == rarer, 1.0
        else:
            model = engine.train(frame[trains], table.target)
            said, truth, unit = model.predict(frame), target, target.std()
        segments = model.segments()
        top = segments[np.isclose(segments.rate, segments.rate[0])]
        if len(unseen := truth[~trains & np.isclose(said, top.rate[0])]):
            own = np.average(top[["rate", "expected"]], axis=0, weights=top.rows)
            excesses.append((own - unseen.mean()) / unit)
    return dict(zip(("own rate", "expected"), 100 * np.mean(excesses, axis=0), strict=True))


def coverage(kind: str, random: np.random.Generator) -> float:
    """Of two segments that are given, not searched for, among 300 customers."""
    truth, held = np.array([0.15, 0.6]), []
    for _ in range(N_RANGES):
        customers = pd.DataFrame({"id": np.arange(300), "x": np.arange(300) % 2})
        customers["own"] = random.beta(truth[customers.x], 1 - truth[customers.x])
        frame = customers.loc[customers.index.repeat(random.integers(1, 8, 300) if kind == "groups" else 1)]
        frame = frame.assign(y=random.random(len(frame)) < frame.own, w=random.lognormal(size=len(frame)))
        roles = {"groups": {"group": "id"}, "weights": {"weight": "w"}}.get(kind, {})
        model = engine.train(frame[["x", "y", *roles.values()]], "y", pruning="none", focus="True", **roles)
        segments = model.segments().sort_values("leaf")
        held += list((segments.low <= truth) & (truth <= segments.high))
    return float(np.mean(held))


def main() -> None:
    random = np.random.default_rng(0)
    excess = {(method, n): top_segment_excess(method, n, random) for method in METHODS for n in (500, 3000)}
    print(f"The top segment's excess over its rate on new rows, in points\n{pd.DataFrame(excess).T.round(1)}\n")
    for kind in ("independent rows", "weights", "groups"):
        print(f"Ranges that hold the true rate, with {kind}: {coverage(kind, random):.1%}")
    tables = [it for it in fresh_tables(with_peers=False) if it.frame[it.target].nunique() == 2 or not it.classifies]
    real = pd.DataFrame({it.name: excess_on_other_half(it, random) for it in tables}).T
    sizes = real.abs().groupby(["two classes" if it.classifies else "a number" for it in tables]).mean()
    print(f"\nThe same excess on real tables\n{real.round(1)}\n\nIts mean size, either way\n{sizes.round(1)}")


if __name__ == "__main__":
    main()
