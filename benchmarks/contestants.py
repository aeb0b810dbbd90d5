"""Each tool from a DataFrame to a model, with settings that mean the same in all of them."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

Predict = Callable[[pd.DataFrame], Any]
N_TREES, N_ROUNDS, N_LEAVES, FIXED_DEPTH = 50, 100, 31, 10
_UNPRUNED = {"pruning": "none", "max_depth": None, "min_leaf": 1, "min_split": 2}
SETTINGS: dict[str, dict[str, Any]] = {
    "unpruned": _UNPRUNED,
    "fixed depth": {**_UNPRUNED, "max_depth": FIXED_DEPTH},
    "default": {},
    "c45": {"method": "c45"},
    "chaid": {"method": "chaid"},
    "forest": {"method": "forest"},
    "bagging": {"method": "bagging"},
    "boosting": {
        "method": "boosting",
        "n_trees": N_ROUNDS,
        "max_leaves": N_LEAVES,
        "early_stopping": False,
        "learning_rate": 0.1,
        "column_share": 1.0,
        "row_share": 1.0,
        "min_leaf": 20,
    },
}
_MODULES = {"Coppice": "engine.api", "scikit-learn": "sklearn.ensemble", "LightGBM": "lightgbm"}


def load(tool: str) -> None:
    """Importing is not part of the work."""
    import_module(_MODULES[tool])


def train(tool: str, work: str, frame: pd.DataFrame, threads: int, n_trees: int = N_TREES) -> Predict:
    """`n_trees` is for a forest or bagging."""
    tools = {"Coppice": _coppice, "scikit-learn": _scikit_learn, "LightGBM": _lightgbm}
    work, n_trees = ("forest", 10) if work == "small forest" else (work, n_trees)
    return tools[tool](work, frame, threads, n_trees)


def _coppice(work: str, frame: pd.DataFrame, threads: int, n_trees: int) -> Predict:
    settings = SETTINGS[work] | ({"n_trees": n_trees} if work in ("forest", "bagging") else {})
    return import_module("engine").train(frame, "y", threads=threads, **settings).predict  # type: ignore[no-any-return]


def _coder(frame: pd.DataFrame, as_numbers: bool) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Text as categories, or as their codes: one column each, which is scikit-learn's quickest way."""
    kinds = {
        name: pd.CategoricalDtype(frame[name].dropna().unique())
        for name in frame.select_dtypes(exclude=["number", "category"])
    }

    def coded(rows: pd.DataFrame) -> pd.DataFrame:
        codes = {name: kind.categories.get_indexer(pd.Index(rows[name])) for name, kind in kinds.items()}
        if not as_numbers:
            codes = {name: pd.Categorical.from_codes(codes[name], dtype=kind) for name, kind in kinds.items()}  # type: ignore[misc]
        return rows.drop(columns="y").assign(**codes)

    return coded


def _scikit_learn(work: str, frame: pd.DataFrame, threads: int, n_trees: int) -> Predict:
    """Bagging is its forest with every column at every node, which is quicker than its own bagging."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    coded, classifies = _coder(frame, as_numbers=True), frame.y.dtype == "category"
    model = DecisionTreeClassifier() if classifies else DecisionTreeRegressor()
    if work in ("forest", "bagging"):
        per_node = None if work == "bagging" else "sqrt" if classifies else 1 / 3
        forest = RandomForestClassifier if classifies else RandomForestRegressor
        model = forest(n_trees, max_features=per_node, n_jobs=threads)
    model.set_params(random_state=0).fit(coded(frame), frame.y.cat.codes if classifies else frame.y)
    if not classifies:
        return lambda rows: model.predict(coded(rows))
    return lambda rows: frame.y.cat.categories[model.predict(coded(rows))]


def _lightgbm(work: str, frame: pd.DataFrame, threads: int, n_trees: int) -> Predict:
    from lightgbm import LGBMClassifier

    coded, classes = _coder(frame, as_numbers=False), frame.y.cat.categories
    model = LGBMClassifier(n_estimators=N_ROUNDS, num_leaves=N_LEAVES, n_jobs=threads, verbose=-1)
    model.fit(coded(frame), frame.y.cat.codes)
    return lambda rows: classes[np.asarray(model.predict(coded(rows)))]
