"""Whether two samples differ by more than chance, and the population stability index.

Many comparisons are allowed for by Holm, "A simple sequentially rejective multiple test procedure" (1979). Groups are
allowed for by the mean design effect of Rao and Scott, "The analysis of categorical data from complex sample surveys"
(1981).
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.base.views import Floats, Indices
from engine.evaluate.segments.counting import Placed

LEVEL = 0.05
"""The most that the chance of any false mark in one table may be."""
MODERATE, LARGE = 0.1, 0.25
"""The customary bounds of a stability index."""
_FEWEST_FOR_A_MEAN = 5


class Shares(NamedTuple):
    """How some rows fall into sets."""

    shares: Floats
    n_rows: float
    """How many equal and independent rows they are worth."""


def shares_of(placed: Placed, groups: Indices | None = None) -> Shares:
    """`groups` has an entry for each piece."""
    weights = placed.weights / placed.weights.sum()
    shares, squares = np.bincount(placed.places, weights, placed.n_sets), weights**2 / placed.sizes
    n_rows = float(1 / squares.sum())
    is_held = shares > 0
    if groups is not None and is_held.sum() > 1:
        pairs, distinct = pd.factorize(groups.astype(np.int64) * len(shares) + placed.places)
        (group, place), cells = np.divmod(distinct, len(shares)), np.bincount(pairs, weights)
        wholes = np.bincount(group, cells)
        # The squared distance of each group's rows from an even spread, over the sets' freedom.
        scatter = ((cells**2 / shares[place]).sum() - (wholes**2).sum()) / (is_held.sum() - 1)
        n_rows = min(n_rows, 1 / scatter) if scatter > 1e-15 else n_rows
    return Shares(shares[: placed.n_sets].astype(float), n_rows)


def z_of_shares(then: Floats, n_then: Floats | float, now: Floats, n_now: Floats | float) -> Floats:
    """The signed root of the likelihood ratio statistic, with Yates's correction. 0 where a side has no rows."""
    with np.errstate(all="ignore"):
        n_then, n_now = np.asarray(n_then), np.asarray(n_now)
        n_both = n_then + n_now
        pooled = (then * n_then + now * n_now) / n_both
        gap = np.sign(now - then) * np.maximum(np.abs(now - then) - (1 / n_then + 1 / n_now) / 2, 0)
        statistic = np.zeros(np.shape(gap))
        for share, n_rows in ((pooled - gap * n_now / n_both, n_then), (pooled + gap * n_then / n_both, n_now)):
            for seen, expected in ((share, pooled), (1 - share, 1 - pooled)):
                statistic = statistic + 2 * n_rows * np.where(seen > 0, seen * np.log(seen / expected), 0)
        return np.nan_to_num(np.sign(gap) * np.sqrt(np.maximum(statistic, 0)), posinf=0, neginf=0)


def z_of_means(then: Floats, n_then: Floats, now: Floats, n_now: Floats, spread: Floats) -> Floats:
    """Student's t as a normal deviate. A mean of a few rows is not judged, since one outlier can make it."""
    with np.errstate(all="ignore"):
        spread = np.maximum(spread, 1e-9 * np.maximum(np.abs(then), np.abs(now)))
        t, freedom = (now - then) / (spread * np.sqrt(1 / n_then + 1 / n_now)), n_then + n_now - 2
        z = np.sign(t) * np.sqrt((freedom - 0.5) * np.log1p(t**2 / freedom))
    return np.where(n_now >= _FEWEST_FOR_A_MEAN, np.nan_to_num(z), 0)


def beyond_chance(z: Floats, level: float = LEVEL) -> Indices:
    """For each normal deviate, 1 or -1 if it stands out among so many, and otherwise 0."""
    marks = np.zeros(len(z), np.int64)
    for rank, at in enumerate(np.argsort(-np.abs(z)).tolist()):
        if math.erfc(abs(z[at]) / math.sqrt(2)) > level / (len(z) - rank):
            break
        marks[at] = np.sign(z[at])
    return marks


def stability_terms(then: Shares, now: Shares) -> Floats:
    """Each set's (now - then) × ln(now / then). An empty side counts as half a row, or as the other if that is less."""
    before = np.where(then.shares > 0, then.shares, np.minimum(0.5 / then.n_rows, now.shares))
    after = np.where(now.shares > 0, now.shares, np.minimum(0.5 / now.n_rows, then.shares))
    return (after - before) * np.log(np.divide(after, before, out=np.ones(len(after)), where=before > 0))


def distance(then: Floats, now: Floats) -> float:
    """Pearson's chi-square between two sets of shares: near the stability index, but not inflated by a thin set."""
    middle = (then + now) / 2
    return float(((now - then)[middle > 0] ** 2 / middle[middle > 0]).sum())


def distance_by_chance(then: Shares, now: Shares, level: float = LEVEL) -> float:
    """The distance that two such samples of one population pass only as often as `level`.

    Scaled by their sizes it is a chi-square, whose quantile is by Wilson and Hilferty's cube.
    """
    freedom = max(int(np.count_nonzero(then.shares + now.shares)) - 1, 1)
    cube = 1 - 2 / (9 * freedom) - NormalDist().inv_cdf(level) * math.sqrt(2 / (9 * freedom))
    return float(freedom * cube**3 * (1 / then.n_rows + 1 / now.n_rows))


class Stability(NamedTuple):
    value: float
    """The population stability index."""
    is_beyond_chance: bool

    @staticmethod
    def of(then: Shares, now: Shares, level: float = LEVEL) -> "Stability":
        is_clear = distance(then.shares, now.shares) > distance_by_chance(then, now, level)
        return Stability(float(stability_terms(then, now).sum()), is_clear)

    @property
    def has_shifted(self) -> bool:
        """By enough to matter, and by more than chance."""
        return self.value >= MODERATE and self.is_beyond_chance

    @property
    def word(self) -> str:
        if self.has_shifted:
            return "a large shift" if self.value >= LARGE else "a moderate shift"
        return "stable" if self.value < MODERATE else "could be chance"
