"""The reference tables and their five folds, on which the peers' scores were measured."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

SHARED = Path(__file__).resolve().parents[2] / "shared"
N_FOLDS = 5


@dataclass(frozen=True)
class Reference:
    name: str
    frame: pd.DataFrame
    target: str
    classifies: bool
    peers: dict[str, Any]
    """Each peer's score on the same folds."""


def reference_tables() -> Iterator[Reference]:
    scores = SHARED / "reference" / "scores.json"
    if not scores.exists():
        raise SystemExit("This benchmark needs the reference tables, in a folder named shared beside the project.")
    for name, peers in json.loads(scores.read_text()).items():
        frame = pd.read_csv(SHARED / "data" / f"{name}.csv", keep_default_na=False, na_values=[""])
        yield Reference(name, frame, peers["target"], peers["measure"] == "accuracy", peers)


def pooled_score(table: Reference, predict: Callable[[pd.DataFrame, pd.DataFrame], Any]) -> float:
    """Accuracy or RMSE over all rows. `predict` gets a fold's training rows and test rows."""
    folds = np.random.RandomState(0).permutation(len(table.frame)) % N_FOLDS
    losses = []
    for fold in range(N_FOLDS):
        test = table.frame[folds == fold]
        guesses, truth = np.asarray(predict(table.frame[folds != fold], test)), test[table.target].to_numpy()
        losses.append(guesses != truth if table.classifies else (guesses - truth) ** 2)
    mean = float(np.concatenate(losses).mean())
    return 1 - mean if table.classifies else mean**0.5
