"""Samples of one population of customers, which can be told to change, and models grown on them."""

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.prepare.advising import suggest_plan
from engine.project import growing, scoring, sources
from engine.reading.table import Table


def customers(n_rows, random, *, extra_risk=0.0, older=0.0, numeric=False, weighted=False, visits=1):
    """`extra_risk` falls on the west, a third of the rows. `older` moves the ages, in standard deviations."""
    n = n_rows // visits
    age, spend = (45 + 12 * random.normal(older, 1, n)).round(), random.lognormal(4, 0.6, n).round(2)
    region, noise = random.choice(["north", "south", "west"], n), random.normal(size=(2, n)).round(3)
    odds = -1.9 + 0.05 * (45 - age) + 1.1 * (spend > 70) + 0.6 * (region == "west")
    odds += random.normal(0, 1, n) * (visits > 1)
    frame = pd.DataFrame({"age": age, "spend": spend, "region": region, "a": noise[0], "b": noise[1]})
    frame = frame.assign(y=1 / (1 + np.exp(-odds)) + extra_risk * (region == "west"))
    if visits > 1:
        frame = frame.assign(customer=random.integers(1 << 40, size=n)).loc[frame.index.repeat(visits)]
        frame = frame.reset_index(drop=True).assign(b=random.normal(size=n * visits).round(3))
    if weighted:
        frame["weight"] = random.lognormal(0, 0.8, len(frame))
    if numeric:
        return frame.assign(y=(1000 * frame["y"] * random.lognormal(0, 0.5, len(frame))).round())
    return frame.assign(y=np.where(random.random(len(frame)) < frame["y"], "left", "stayed"))


def planned(frame, method="cart", validation=None, **settings):
    """The table, with a plan to explain "y" and a recipe."""
    table = Table(frame)
    plan = suggest_plan(table, "y", formulas=settings.get("formulas", ()))
    return table, *sources.as_typed(table, plan, method, settings, validation)


def grown(frame, method="cart", validation=None, **settings):
    run = growing.grow_run(*planned(frame, method, validation, **settings), Progress())
    return scoring.score_run(run, Progress())
