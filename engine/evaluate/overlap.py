"""Rows of a test file that the model has learned from."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.base.views import Flags, Floats
from engine.data.dataset import Dataset
from engine.data.groups import Digests, scrambled
from engine.evaluate.folds import SeparateTable


def also_in_training(separate: SeparateTable, data: Dataset) -> Flags:
    """Marks the rows that equal a training row, unless few values make as many rows equal by chance."""
    known = pd.Series(_digests([data.target, *map(data.column, range(len(data.ranks)))]))
    is_known = pd.Series(_digests([separate.target, *separate.values.T])).isin(known).to_numpy()
    chance = 0.0 if data.copies is not None else float(known.duplicated(keep=False).mean())
    if data.weights_are_counts:
        chance = 1.0  # a row stands for many cases, and new cases will be like them
    expected = chance * separate.n_rows
    return is_known & (is_known.sum() > 1.25 * expected + 3 * math.sqrt(expected * (1 - chance)))


def _digests(columns: Iterable[Floats]) -> Digests:
    parts = (scrambled(pd.util.hash_array(np.nan_to_num(it + 0.0, nan=-1e308)), at) for at, it in enumerate(columns))
    return np.asarray(sum(parts), np.uint64)
