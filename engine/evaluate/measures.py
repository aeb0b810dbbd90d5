"""The measures by which a model may be judged, each with its wording and its formula.

The precision of an AUC is from DeLong, DeLong and Clarke-Pearson, "Comparing the areas under two or more correlated
receiver operating characteristic curves" (1988).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.base.views import Floats, Indices
from engine.base.wording import count, percent, rounded_number
from engine.data.number_format import NumberFormat
from engine.evaluate import metrics
from engine.model.combine import Answers

RARE = 0.25
"""Where the class of interest is under this share of the rows, accuracy says little."""

_PLAIN = NumberFormat()
_Merits = Callable[[Floats, Floats, Floats, int | None], Floats]


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    noun: str
    """The title within a sentence."""
    help: str
    merits: _Merits
    """From what a model `said`, the truth, the weights and the class of interest to a number for each row. Their
    weighted mean is the score (for RMSE, its square), and their spread gives its precision."""
    is_share: bool = True
    lower_is_better: bool = False
    reads_chances: bool = False

    def said(self, answers: Answers, of_class: int | None) -> Floats:
        """What it judges: each row's chance of the class, or else its decision."""
        return answers.outputs[..., of_class or 0] if self.reads_chances else np.asarray(answers.decisions, float)

    def score(self, said: Floats, truth: Floats, weights: Floats, of_class: int | None) -> float:
        if self is RMSE:
            return metrics.root_mean_square(truth - said, weights)
        return float(np.average(self.merits(said, truth, weights, of_class), weights=weights))

    def merit(self, score: float) -> float:
        """Higher is better."""
        return -score if self.lower_is_better else score

    def figure(self, score: float, is_fine: bool = True, form: NumberFormat = _PLAIN) -> str:
        """The number alone. A fine one is for scores that stand side by side. An error takes the target's `form`."""
        if self.is_share:
            return percent(score, int(is_fine))
        return form.rounded(score, 3 + is_fine) if self is RMSE else f"{score:.{2 + is_fine}f}"

    def text(self, score: float, is_fine: bool = True, form: NumberFormat = _PLAIN) -> str:
        """Such as "94.2% right" or "AUC 0.812"."""
        figure = self.figure(score, is_fine, form)
        return f"{figure} right" if self is ACCURACY else f"{self.noun} {figure}"

    def brief(self, score: float, form: NumberFormat) -> str:
        """Where there is little room."""
        return f"{self.figure(score)} balanced" if self is BALANCED else self.text(score, self is not RMSE, form)

    def gap_text(self, worse: float, better: float, is_fine: bool = True) -> str:
        """Such as "2.5 points of accuracy". It is taken between the figures as shown, so that a sentence adds up."""
        if self is RMSE:
            return f"{percent(worse / better - 1)} more error" if better else "a perfect score"
        gap = round(better, 2 + is_fine) - round(worse, 2 + is_fine) or better - worse
        return f"{count(100 * gap, 'point') if self.is_share else rounded_number(gap, 2)} of {self.noun}"


class Score(NamedTuple):
    measure: Measure
    value: float
    interval: tuple[float, float]


def _are_right(said: Floats, truth: Floats, weights: Floats, of_class: int | None) -> Floats:
    return (said == truth).astype(float)


def _squared_errors(said: Floats, truth: Floats, weights: Floats, of_class: int | None) -> Floats:
    return (truth - said) ** 2


def _placements(said: Floats, truth: Floats, weights: Floats, of_class: int | None) -> Floats:
    """A row is credited with the share of the other side's rows that it is rightly ranked against."""
    is_class, (_, level) = truth == of_class, np.unique(said, return_inverse=True)
    if is_class.all() or not is_class.any():
        return np.full(len(said), 0.5)
    hits, others = (np.bincount(level, weights * among) for among in (is_class, ~is_class))
    hits_above, others_below = (
        (hits.sum() - hits.cumsum() + hits / 2) / hits.sum(),
        (others.cumsum() - others / 2) / others.sum(),
    )
    placements = np.where(is_class, others_below[level], hits_above[level])
    return _by_class(placements, is_class.astype(int), weights, 1.0)


def _balanced_rights(said: Floats, truth: Floats, weights: Floats, of_class: int | None) -> Floats:
    """The class of interest stands against all the others together. A row with no decision is not right."""
    if of_class is None:
        labels, is_right = truth.astype(int), said == truth
    else:
        labels, is_right = (truth == of_class).astype(int), ((said == of_class) == (truth == of_class)) & (said >= 0)
    return _by_class(is_right.astype(float), labels, weights, 1 / np.count_nonzero(np.bincount(labels)))


def _by_class(credits: Floats, labels: Indices, weights: Floats, say: float) -> Floats:
    """The mean of the classes' mean credits, plus each row's pull on it. A rare class's rows pull harder."""
    totals = np.asarray(np.bincount(labels, weights), float)
    means = metrics.ratio(np.asarray(np.bincount(labels, weights * credits), float), totals)
    return np.nanmean(means) + say * (credits - means[labels]) * (totals.sum() / totals[labels])


def share_range(merits: Floats, weights: Floats, n_rows: float, n_rarer: float) -> tuple[float, float]:
    """Wilson's interval for a score from 0 to 1, on as many rows as would make a plain share as precise."""
    score, margin = metrics.mean_with_margin(merits, weights, n_rows)
    score = min(max(score, 0.0), 1.0)
    is_usable = 1e-9 < margin < math.inf and 0 < score < 1
    worth = score * (1 - score) * (metrics.Z_95 / margin) ** 2 if is_usable else n_rarer
    return metrics.share_interval(score, max(worth, 1e-9))


ACCURACY = Measure("accuracy", "Accuracy", "accuracy", "The share of the rows that it gets right.", _are_right)
AUC = Measure(
    "auc",
    "AUC",
    "AUC",
    "How often a row of the class is rated likelier than another row: 0.5 is chance, and 1 is perfect.",
    _placements,
    is_share=False,
    reads_chances=True,
)
BALANCED = Measure(
    "balanced_accuracy",
    "Balanced accuracy",
    "balanced accuracy",
    "The share of each class that it gets right, on average. For a bare decision this is also its AUC.",
    _balanced_rights,
)
RMSE = Measure(
    "rmse",
    "RMSE",
    "RMSE",
    "The root of its mean squared miss. Lower is better.",
    _squared_errors,
    is_share=False,
    lower_is_better=True,
)
MEASURES = {measure.name: measure for measure in (ACCURACY, AUC, BALANCED, RMSE)}


def measure_for(chosen: str, totals: Floats, focus: int | None) -> Measure:
    """The one that the `measure` setting names, or the one that suits. `totals` are the classes' weights, if any."""
    if not len(totals):
        return RMSE
    if chosen != "auto":
        return MEASURES[chosen]
    if focus is None:
        return ACCURACY
    # Of two classes, it is as easy to be right about the common one.
    sought = totals.min() if len(totals) == 2 else totals[focus]
    return AUC if 0 < sought < RARE * totals.sum() else ACCURACY
