"""Small tables with a known signal, and runs grown on them."""

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.evaluate.validation import Validation
from engine.evaluate.validation_plan import ValidationPlan
from engine.prepare.advising import suggest_plan
from engine.project.growing import grow_run
from engine.project.scoring import score_run
from engine.project.sources import as_typed
from engine.reading.table import Table

FEW_TREES = {"n_trees": 10}


def signal_table(n_rows=300, n_classes=2, seed=0):
    """`y` follows `strong` and, less, `kind`; `noise` says nothing. With 0 classes it is a number."""
    random = np.random.default_rng(seed)
    strong, kind = random.normal(size=n_rows).round(3), random.choice(["a", "b", "c"], n_rows)
    amount = 2 * strong + (kind == "a") + random.normal(scale=0.7, size=n_rows)
    y = pd.qcut(amount, n_classes, labels=[f"c{at:03}" for at in range(n_classes)]).astype(str) if n_classes else amount
    return pd.DataFrame({"noise": random.normal(size=n_rows).round(3), "strong": strong, "kind": kind, "y": y})


def planned(frame, target="y"):
    table = Table(frame)
    return table, suggest_plan(table, target)


def scored(frame, method="cart", testing=None, target="y", **settings):
    table, plan = planned(frame, target)
    run = grow_run(table, *as_typed(table, plan, method, settings, ValidationPlan(**(testing or {}))), Progress())
    return score_run(run, Progress())


def validation_of(truth, decisions=None, outputs=None, weights=None, classes=(), **fields):
    truth = np.asarray(truth, float)
    if outputs is None:
        outputs = np.eye(len(classes))[decisions] if classes else np.asarray(decisions, float)[:, None]
    fields = {"method": "kfold", "source": "5-fold cross-validation", "baseline": 0.0} | fields
    return Validation(
        classes=tuple(classes),
        rows=np.arange(len(truth)),
        truth=truth,
        weights=np.ones(len(truth)) if weights is None else np.asarray(weights, float),
        outputs=outputs,
        decisions=np.asarray(outputs.argmax(axis=1) if decisions is None else decisions, float),
        **fields,
    )


def noise_table(n_rows, n_columns, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n_rows, n_columns)).round(3)).add_prefix("x")
    return frame.assign(y=random.choice(["no", "yes"], n_rows))


def customers(seed, n_customers=400, visits=4, strength=0.0):
    """Each has one outcome, which follows their age by `strength`. Only `spend` changes between their rows."""
    random = np.random.default_rng(seed)
    age, income = random.uniform(18, 80, n_customers).round(1), random.lognormal(10, 0.5, n_customers).round()
    leaves = random.random(n_customers) < 1 / (1 + np.exp(-strength * (age - 49) / 18))
    frame = pd.DataFrame({"customer_id": random.permutation(n_customers) + 1000, "age": age, "income": income})
    frame = frame.assign(y=np.where(leaves, "yes", "no")).loc[np.repeat(frame.index, visits)].reset_index(drop=True)
    frame.insert(3, "spend", random.gamma(2, 30, len(frame)).round(2))
    return frame


def drifting(n_rows=600, flips=True):
    """In the last fifth of the days, `x` tells the opposite of what it did."""
    random = np.random.default_rng(0)
    day, x = np.arange(n_rows), random.normal(size=n_rows).round(3)
    is_yes = (x + random.normal(0, 0.3, n_rows) > 0) ^ (flips & (day >= 0.8 * n_rows))
    when = pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"day": when, "x": x, "y": np.where(is_yes, "yes", "no")})
