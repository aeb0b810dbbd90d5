"""Small ensembles of every kind and under every rule. They read the columns of `cases.tricky_rows`."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import engine
from engine.api import Model
from engine.data.schema import Kind
from engine.model.combine import RULES
from engine.project.document import Document
from engine.project.run import Run
from tests.export import cases

_COSTS = {"costs": {"=1+1": {"O'Neil": 6}}}
_AMOUNT, _TWO = {"target": "amount"}, {"target": "high"}
_FEW = {"n_trees": 4, "max_depth": 3}
_STACKED = {"method": "stacking", "stack_on": "holdout", **_FEW}
_BOOSTED = {"method": "boosting", "early_stopping": False, "learning_rate": 0.6, **_FEW}
_GROWN = {
    "forest": {"method": "forest", **_FEW},
    "forest number": {"method": "forest", **_FEW, **_AMOUNT},
    "bagging surrogates": {"method": "bagging", "missing": "surrogate", **_FEW, **_TWO},
    "subspace": {"method": "subspace", **_FEW},
    # ID3 and C4.5 keep unseen values at a split, and C4.5 spreads missing ones.
    "committee": {"method": "committee", "max_depth": 3},
    "committee costs": {"method": "committee", "max_depth": 3, **_COSTS},
    "adaboost": {"method": "adaboost", **_FEW},
    "adaboost spread costs": {"method": "adaboost", "base": "c45", **_FEW, **_COSTS},
    "adaboost number": {"method": "adaboost", **_FEW, **_AMOUNT},
    "boosting": _BOOSTED,
    "boosting two": {**_BOOSTED, **_TWO},
    "boosting two costs": {**_BOOSTED, **_TWO, "costs": {"yes": {"no": 3}}},
    "boosting number": {**_BOOSTED, **_AMOUNT},
    "stacking": _STACKED,
    "stacking number": {**_STACKED, **_AMOUNT, "members": ["cart", "chaid"]},
    "stacking tree": {**_STACKED, "stacker": "tree"},
    "stacking tree number": {**_STACKED, **_AMOUNT, "members": ["cart", "chaid"], "stacker": "tree"},
}
_RULED = {
    **{
        f"{name} {rule}": (name, rule, None)
        for name in ("forest", "committee costs")
        for rule in RULES
        if rule != "sum"
    },
    "committee unanimous": ("committee", "majority", 4),
    "forest number median": ("forest number", "median", None),
}
NAMES = [*_GROWN, *_RULED]


@cache
def model_for(name):
    if name in _RULED:
        grown, rule, quorum = _RULED[name]
        whole = model_for(grown)
        ensemble = whole._predictor.with_rule(rule, quorum)
        run = Run(title=name, settings=replace(whole._project.run.settings, rule=rule), model=ensemble)
        return Model(ensemble, whole._labels, lambda: Document().adding(run))
    frame = cases.training_table()
    frame = frame.assign(high=np.where(frame["amount"] > frame["amount"].median(), "yes", "no"))
    settings = {"target": "target", "threads": 1, **_GROWN[name]}
    ignored = {"amount", "target", "high"} - {settings["target"]}
    return engine.train(frame, ignore=ignored, date_parts=["when"], **settings)


def ensemble_of(name):
    return model_for(name)._predictor


def rows_for(name, n_rows=120, closest=False):
    """With missing and unseen values, and some on the members' thresholds."""
    frame, ensemble = cases.tricky_rows(NAMES.index(name), n_rows, closest), ensemble_of(name)
    splits = [tree.split(node).questions[0] for tree in ensemble.members for node in np.flatnonzero(~tree.is_leaf)]
    for row, question in zip(range(0, n_rows, 2), splits, strict=False):
        if (column := ensemble.schema.columns[question.column]).kind is Kind.NUMBER:
            frame.loc[row, column.name] = question.keys[0]
    return frame


def assert_agrees(model, frame, predictions, probabilities, spelled=lambda label: label):
    """As `cases.assert_agrees`. A rejected row's prediction is None or NaN, and it still has probabilities."""
    wanted = model.predict(frame)
    if not model._predictor.schema.classifies:
        np.testing.assert_allclose(np.array(predictions, float), wanted, rtol=1e-11, atol=1e-9)
        return
    assert [None if pd.isna(it) else it for it in predictions] == [
        None if pd.isna(it) else spelled(it) for it in wanted
    ]
    np.testing.assert_allclose(np.array(probabilities, float), model.predict_proba(frame), rtol=0, atol=1e-11)
