"""Rows of another table that the model has learned from."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from engine.base.progress import check_cancel
from engine.base.views import Flags, Floats, Indices
from engine.data.dataset import Dataset
from engine.data.groups import Digests, scrambled
from engine.evaluate.folds import SeparateTable


def also_in_training(separate: SeparateTable, data: Dataset) -> Flags:
    """Marks the rows that equal a training row, unless few values make as many rows equal by chance."""
    known = pd.Series(_digests([data.target, *map(data.column, range(len(data.ranks)))]))
    is_known = pd.Series(_digests([separate.target, *separate.values.T])).isin(known).to_numpy()
    return is_known & _is_beyond_chance(is_known, known, data)


def twins_in(data: Dataset, values: Mapping[int, Floats]) -> Indices:
    """For each new row, the row of `data` that it repeats, or -1. `values` are encoded, by the place of their column.

    No row has two twins, so of rows that are alike only as many are taken for old as there were.
    """

    def numbered(digests: Digests) -> pd.Index:
        check_cancel()
        return pd.Index(digests + scrambled(pd.Series(digests).groupby(digests).cumcount().to_numpy(), 0))

    known = _digests(map(data.column, values))
    places = numbered(known).get_indexer(numbered(_digests(values.values())))
    check_cancel()
    is_appended = np.array_equal(places[places >= 0], np.arange(data.n_rows))
    is_repeated = is_appended or _is_beyond_chance(places >= 0, pd.Series(known), data)
    return np.where(is_repeated, places, -1)


def _is_beyond_chance(is_known: Flags, known: pd.Series, data: Dataset) -> bool:
    chance = 0.0 if data.copies is not None else float(known.duplicated(keep=False).mean())
    if data.weights_are_counts:
        chance = 1.0  # a row stands for many cases, and new cases will be like them
    expected = chance * len(is_known)
    return bool(is_known.sum() > 1.25 * expected + 3 * math.sqrt(expected * (1 - chance)))


def _digests(columns: Iterable[Floats]) -> Digests:
    def digest(place: int, values: Floats) -> Digests:
        check_cancel()
        return scrambled(pd.util.hash_array(np.nan_to_num(values + 0.0, nan=-1e308)), place)

    return np.asarray(sum(digest(*pair) for pair in enumerate(columns)), np.uint64)
