"""Rows that are not independent: those of one customer, and copies of one row.

The design effect is from Kish, "Survey Sampling" (1965).
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.base.views import Floats, Indices, Ints

Digests = NDArray[np.uint64]
_FEWEST_COPIED, _LEAST_COPIED_SHARE = 10, 0.02
_BEYOND_CHANCE = 2.0


def scrambled(values: np.ndarray, salt: int) -> Digests:
    """Whole numbers as 64 well-mixed bits, so that a sum of them over columns stands for a row."""
    bits = (values.astype(np.uint64) + np.uint64(salt << 32)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return bits ^ (bits >> np.uint64(29))


def copies_among(columns: Sequence[Ints], digests: Digests, order: Indices) -> Ints | None:
    """A number for each row that its copies share, or None if rows repeat no more than few values make them.

    Equal rows have equal `digests`, which `order` sorts. Rows that repeat by themselves still do when each column is
    shuffled or, if the columns go together, have as many neighbours that differ in just one column. Copies do neither.
    """
    ordered = digests[order]
    firsts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    times = np.diff(firsts, append=len(order))
    n_repeated = int((times > 1).sum())
    if n_repeated < max(_FEWEST_COPIED, _LEAST_COPIED_SHARE * len(firsts)):
        return None
    numbers = np.empty(len(order), np.int32)
    if not (_repeat_when_shuffled(columns, order, n_repeated) or _have_neighbours(columns, order[firsts], n_repeated)):
        numbers[order] = np.repeat(np.arange(len(firsts)), times)
    elif (pasted := int(np.gcd.reduce(times))) > 1:  # the whole table was pasted several times
        numbers[order] = np.arange(len(order)) // pasted
    else:
        return None
    return numbers


def _repeat_when_shuffled(columns: Sequence[Ints], order: Indices, n_repeated: int) -> bool:
    random = np.random.default_rng(0)
    digests = sum(scrambled(random.permutation(column[order]), salt) for salt, column in enumerate(columns))
    return bool(_BEYOND_CHANCE * (np.unique(digests, return_counts=True)[1] > 1).sum() >= n_repeated)


def _have_neighbours(columns: Sequence[Ints], distinct: Indices, n_repeated: int) -> bool:
    whole = sum(scrambled(column[distinct], salt) for salt, column in enumerate(columns))
    for salt, column in enumerate(columns):
        agree = float(((np.bincount(column) / len(column)) ** 2).sum())
        odds = min(agree / max(1 - agree, 1e-9), 1.0)  # that two rows, alike in the rest, agree in this column too
        if _BEYOND_CHANCE * odds * len(distinct) >= n_repeated:
            n_near = pd.Series(whole - scrambled(column[distinct], salt)).duplicated(keep=False).sum()
            if _BEYOND_CHANCE * odds * n_near >= n_repeated:
                return True
    return False


def joined_groups(first: Ints, second: Ints) -> Ints:
    """Numbers that two rows share if a chain of rows links them through either grouping."""
    numbers = first
    while True:
        before = numbers
        for grouping in (second, first):
            least = np.full(grouping.max() + 1, np.iinfo(np.int32).max, np.int32)
            np.minimum.at(least, grouping, numbers)
            numbers = least[grouping]
        if np.array_equal(numbers, before):
            return numbers


def design_effect(values: Floats, weights: Floats, groups: Indices | None) -> float:
    """How many times the variance of the values' mean grows because rows of one group are alike. At least 1."""
    if groups is None or values.min() == values.max():
        return 1.0
    scaled = values / np.abs(values).max()
    pulls = weights / weights.max() * (scaled - np.average(scaled, weights=weights))
    return max(float((np.bincount(groups, pulls) ** 2).sum() / ((pulls**2).sum() or 1.0)), 1.0)
