"""Measures of predictions against the truth. Every one takes a weight per row."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.views import Flags, Floats, Indices

Z_95 = 1.959963984540054
_LONG_TAIL = 1.5  # checked by `benchmarks/honesty.py`


def ratio(part: Floats, whole: Floats) -> Floats:
    """NaN where there is no whole."""
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole > 0)


def effective_rows(weights: Floats, weights_are_counts: bool) -> float:
    """How many equal rows would give a score as precise. Uneven weights give fewer (Kish)."""
    if weights_are_counts:
        return float(weights.sum())
    shares = weights / weights.sum()
    return float(1 / (shares**2).sum())


def share_interval(share: float, n_rows: float) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sensible for few rows and for shares near 0 or 1."""
    pull = Z_95**2 / n_rows
    margin = math.sqrt(max(pull * share * (1 - share), 0) + pull**2 / 4)
    return max((share + pull / 2 - margin) / (1 + pull), 0.0), min((share + pull / 2 + margin) / (1 + pull), 1.0)


def mean_with_margin(values: Floats, weights: Floats, n_rows: float) -> tuple[float, float]:
    """A mean, and half the width of its 95% interval given that the values are worth `n_rows` independent ones."""
    mean = float(np.average(values, weights=weights))
    if n_rows <= 1:
        return mean, math.inf
    return mean, Z_95 * root_mean_square(values - mean, weights) / math.sqrt(n_rows - 1)


def skewed_mean_interval(values: Floats, weights: Floats, n_rows: float) -> tuple[float, float]:
    """A 95% interval for the mean of values that are never negative and have a long tail, as squared errors do.

    It is normal on the mean's logarithm. A sample that missed the rare large values understates its own spread too, so
    the top is raised as far as the values spread more than the squares of normal errors would.
    """
    mean, margin = mean_with_margin(values, weights, n_rows)
    excess = min(max(root_mean_square(values - mean, weights) / mean / math.sqrt(2) - 1, 0), 1)
    with np.errstate(over="ignore"):
        return mean * float(np.exp(-margin / mean)), mean * float(np.exp(margin / mean * (1 + _LONG_TAIL * excess)))


def root_mean_square(values: Floats, weights: Floats) -> float:
    scale = float(np.abs(values).max())  # squares of very large or very small units would leave float64's range
    return scale * math.sqrt(np.average((values / scale) ** 2, weights=weights)) if scale else 0.0


@dataclass(frozen=True)
class NumberScores:
    rmse: float
    mae: float
    r2: float
    """NaN when the truth does not vary."""
    bias: float
    """The mean of actual less predicted."""


def number_scores(truth: Floats, predicted: Floats, weights: Floats) -> NumberScores:
    errors = truth - predicted
    rmse = root_mean_square(errors, weights)
    spread = root_mean_square(truth - np.average(truth, weights=weights), weights)
    r2 = 1 - (rmse / spread) ** 2 if truth.min() < truth.max() else math.nan
    mae, bias = (float(np.average(values, weights=weights)) for values in (np.abs(errors), errors))
    return NumberScores(rmse, mae, r2, bias)


def confusion(truth: Indices, decisions: Indices, n_classes: int, weights: Floats | None = None) -> Floats:
    """True class by decision, with one more of each: a class that training never saw, and a rejection."""
    size = n_classes + 1
    cells = truth * size + decisions % size
    return np.bincount(cells, weights, size * size).reshape(size, size).astype(float)


@dataclass(frozen=True, eq=False)
class ClassScores:
    """One entry per class; NaN where a class was never predicted, or never occurred."""

    precision: Floats
    recall: Floats
    f1: Floats

    @property
    def averages(self) -> tuple[float, ...]:
        """Of each measure, over the classes that occurred or were predicted. Where one is undefined it counts as 0."""
        met = ~np.isnan(self.f1)
        return tuple(float(np.nan_to_num(scores[met]).mean()) for scores in (self.precision, self.recall, self.f1))


def class_scores(matrix: Floats) -> ClassScores:
    """From a `confusion`. A rejected row lowers its class's recall, and no class's precision."""
    right, actual, predicted = matrix.diagonal()[:-1], matrix.sum(axis=1)[:-1], matrix.sum(axis=0)[:-1]
    return ClassScores(ratio(right, predicted), ratio(right, actual), ratio(2 * right, actual + predicted))


@dataclass(frozen=True, eq=False)
class Ranking:
    """What is picked as a threshold falls through each distinct score. The first entry picks nothing."""

    thresholds: Floats
    hits: Floats
    """The weight of the picked rows that are of the class."""
    false_alarms: Floats

    @property
    def is_defined(self) -> bool:
        """Whether there are rows both in and out of the class."""
        return bool(self.hits[-1] > 0 and self.false_alarms[-1] > 0)

    @property
    def rate(self) -> float:
        """The class's share of all the rows."""
        return float(self.hits[-1] / (self.hits[-1] + self.false_alarms[-1]))

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.hits[-1])

    @property
    def false_alarm_rate(self) -> Floats:
        return ratio(self.false_alarms, self.false_alarms[-1])

    @property
    def picked_share(self) -> Floats:
        return (self.hits + self.false_alarms) / (self.hits[-1] + self.false_alarms[-1])

    @cached_property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarm_rate))

    def gains(self, shares: Floats) -> Floats:
        """The part of the class found in each top share of the rows. Rows that tie are taken evenly."""
        return np.interp(shares, self.picked_share, self.recall)

    def thinned(self, steps: int = 300) -> Ranking:
        """With no more entries than a chart can show."""
        if len(self.hits) <= steps:
            return self
        marks = np.linspace(0, 1, steps)
        places = [np.searchsorted(totals, marks * totals[-1]) for totals in (self.hits, self.false_alarms)]
        kept = np.unique(np.minimum(np.concatenate([*places, [1, len(self.hits)]]), len(self.hits) - 1))
        return Ranking(self.thresholds[kept], self.hits[kept], self.false_alarms[kept])


def rank(scores: Floats, is_class: Flags, weights: Floats) -> Ranking:
    order = np.argsort(-scores)
    ordered = scores[order]
    last_of_tie = np.append(ordered[1:] != ordered[:-1], True)
    hits, alarms = (np.cumsum((weights * among)[order])[last_of_tie] for among in (is_class, ~is_class))
    return Ranking(np.append(np.inf, ordered[last_of_tie]), np.append(0.0, hits), np.append(0.0, alarms))
