"""How well a model's probabilities sort the rows, and what each decision threshold would do."""

from dataclasses import dataclass

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats
from engine.base.wording import percent, quoted, rounded_number
from engine.evaluate.metrics import Ranking, ratio
from engine.evaluate.validation import Validation
from engine.model.tree import TIE

_TOP_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Curves:
    """Each class against all the others."""

    validation: Validation
    rankings: tuple[Ranking, ...]
    """Thinned for drawing."""
    aucs: Floats
    """Exact. NaN for a class that the rows hold none of, or nothing but."""


def class_curves(validation: Validation, progress: Progress) -> Curves:
    rankings, aucs = [], []
    for index in range(len(validation.classes)):
        progress.update(index / len(validation.classes))
        ranking = validation.ranking(index)
        rankings.append(ranking.thinned())
        aucs.append(ranking.auc)
    return Curves(validation, tuple(rankings), np.array(aucs))


def curves_in_words(curves: Curves, of_class: int) -> str:
    ranking, name = curves.rankings[of_class], quoted(curves.validation.classes[of_class])
    if not ranking.is_defined:
        return ""
    found = float(ranking.gains(np.array([_TOP_SHARE]))[0])
    mean = f" (the classes' average is {np.nanmean(curves.aucs):.3f})" if len(curves.aucs) > 2 else ""
    return (
        f"AUC {curves.aucs[of_class]:.3f}{mean}. The likeliest {percent(_TOP_SHARE)} of the rows hold {percent(found)} "
        f"of all {name} rows: a lift of {rounded_number(found / _TOP_SHARE, 2)}."
    )


@dataclass(frozen=True, eq=False)
class ThresholdCounts:
    """The weight of the rows in each of the four outcomes, per threshold."""

    hits: Floats
    false_alarms: Floats
    misses: Floats
    left_rightly: Floats

    @property
    def precision(self) -> Floats:
        return ratio(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.hits + self.misses)

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.hits, 2 * self.hits + self.false_alarms + self.misses)

    @property
    def accuracy(self) -> Floats:
        right = self.hits + self.left_rightly
        return ratio(right, right + self.false_alarms + self.misses)


def cuts(ranking: Ranking, of_class: int, thresholds: Floats) -> ThresholdCounts:
    """For two classes. As in a model's own decisions, a row right on the threshold goes to the earlier one."""
    least = thresholds + (TIE / 2 if of_class else -TIE / 2)
    places = len(ranking.thresholds) - 1 - np.searchsorted(ranking.thresholds[::-1], least)
    hits, alarms = ranking.hits[places], ranking.false_alarms[places]
    return ThresholdCounts(hits, alarms, ranking.hits[-1] - hits, ranking.false_alarms[-1] - alarms)


def best_for_f1(ranking: Ranking, of_class: int) -> float:
    """To a hundredth of a percent. Of several that do equally well, the middle one."""
    thresholds = np.arange(1, 10_000) / 10_000
    scores = np.nan_to_num(cuts(ranking, of_class, thresholds).f1)
    best = thresholds[scores == scores.max()]
    return float(best[len(best) // 2])


def threshold_of(costs: Floats | None, of_class: int) -> float:
    """The probability of a class at which a two-class model with these costs begins to predict it."""
    if costs is None or not costs[0, 1] + costs[1, 0]:
        return 0.5
    return float(costs[1 - of_class, of_class] / (costs[0, 1] + costs[1, 0]))
