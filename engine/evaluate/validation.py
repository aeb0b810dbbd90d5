"""The outcome of a test: what a model said about each row that it was tested on."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.base.views import Flags, Floats, Indices, Longs
from engine.data.number_format import NumberFormat
from engine.evaluate import metrics
from engine.evaluate.measures import ACCURACY, AUC, BALANCED, RMSE, Measure, Score, measure_for, share_range
from engine.model.combine import VOTING_RULES, Answers, Tally

TOP_SHARE = 0.2
_FOLDS_OVERLAP = 1.45
"""Folds learn from each other's test rows, and none is the model on show, so their pooled score varies more than that
of so many independent rows (Bengio and Grandvalet, 2004). `benchmarks/honesty.py` checks the factor."""
_ONE_SIDED_95 = 1.6448536269514722
_CLEARLY_WORSE = 0.02, 1.1  # in accuracy, and as a ratio of RMSEs


class LatestScore(NamedTuple):
    """Of a model grown the same way on the earlier rows alone."""

    score: float
    low: float
    high: float
    baseline_score: float
    since: str
    auc: tuple[float, ...] = ()
    """For two classes: the AUC, and the ends of its interval."""


class Summary(NamedTuple):
    """A numeric target's figures, as they were before the rows were blurred."""

    scores: metrics.NumberScores
    baseline_score: float
    interval: tuple[float, float]
    lead_over_baseline: int
    of_guide: Summary | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Validation:
    """Arrays have one entry per row scored."""

    method: str
    """A key of `validation_plan.METHODS`: how the score was really measured, which may fall short of the plan."""
    source: str
    """The same in words, such as "5-fold cross-validation"."""
    classes: tuple[str, ...]
    """Empty for a numeric target."""
    rows: Longs
    """Rows of the Dataset; for a test file, of its `SeparateTable`."""
    truth: Floats
    """The number, or the class index: `len(classes)` for a class that training never saw."""
    weights: Floats
    """From the weight column alone. Balancing the classes changes the model, not how it is judged."""
    outputs: Floats
    """Rows by class probabilities, or one column of numbers."""
    decisions: Floats
    """The number, or the class index: -1 for a rejection."""
    baseline: float
    """The guess that needs no model: the training rows' commonest class, or their mean."""
    weights_are_counts: bool = False
    costs: Floats | None = None
    threshold: float | None = None
    """As in the Run."""
    focus: int | None = None
    """As in the model."""
    chosen_measure: str = "auto"
    """The `measure` setting."""
    is_flat: bool = False
    """Whether the model is a single leaf. Its folds' models differ, so their pooled outputs would seem to rank."""
    decides_only: bool = False
    """Whether the model counts votes, and so gives a decision and no chances."""
    guide: Answers | None = None
    """What a guided tree's guide said of the same rows."""
    format: NumberFormat = field(default=NumberFormat())
    """A numeric target's."""
    strongest: tuple[str, ...] = ()
    """For a single tree: the names of the columns that clearly lead its Importance chart."""
    is_balanced: bool = False
    """Whether the model decides as if the classes were equally common."""
    design_effect: float = 1.0
    """How many rows tell as much as one independent row would, since those of one group are alike."""
    unit: str = ""
    """What the groups are, such as "customers". Empty if there is no group column."""
    picks: tuple[str, ...] = ()
    """As in the Run."""
    latest: LatestScore | None = None
    tally: Tally | None = None
    """What an ensemble's members said, so that a change of rule needs no training. Not kept if it is very large."""
    summary: Summary | None = None
    """Set where the arrays are blurred, as in a copy without the data. The figures then come from here."""

    def summarised(self) -> Summary:
        guide = self.of_guide.summarised() if self.of_guide else None
        return Summary(self.number_scores, self.baseline_score, self.interval, self.lead_over_baseline, guide)

    def with_rule(self, rule: str, quorum: int | None) -> Validation | None:
        if self.tally is None:
            return None
        outputs, decisions = self.tally.answers(rule, quorum, self.classifies)
        return replace(
            self, outputs=outputs, decisions=decisions.astype(float), decides_only=rule in VOTING_RULES, latest=None
        )

    def with_picks(self, picks: tuple[str, ...]) -> Validation:
        """The same measures, so what was worked out from them is kept."""
        marked = replace(self, picks=picks if self.is_unseen else ())
        vars(marked).update(vars(self) | {"picks": marked.picks})
        return marked

    @property
    def classifies(self) -> bool:
        return bool(self.classes)

    @property
    def is_unseen(self) -> bool:
        return self.method != "none"

    @property
    def is_of_other_models(self) -> bool:
        """Whether the rows were answered by folds or by some of the bags, and not by the model itself."""
        return self.method in ("kfold", "out_of_bag")

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @cached_property
    def n_rows(self) -> int:
        """Of the table. A row that stands for many cases may have been scored in several folds."""
        return int(np.count_nonzero(np.bincount(self.rows)))

    @cached_property
    def effective_rows(self) -> float:
        """How many independent rows of equal weight would give a score as precise."""
        n_rows = metrics.effective_rows(self.weights, self.weights_are_counts) / self.design_effect
        return n_rows / _FOLDS_OVERLAP if self.method == "kfold" else n_rows

    @cached_property
    def labels(self) -> Indices:
        return self.truth.astype(np.int64)

    @cached_property
    def confusion(self) -> Floats:
        """By weight. See `metrics.confusion`."""
        return metrics.confusion(self.labels, self.decisions.astype(np.int64), len(self.classes), self.weights)

    @cached_property
    def number_scores(self) -> metrics.NumberScores:
        return self.summary.scores if self.summary else metrics.number_scores(self.truth, self.decisions, self.weights)

    @cached_property
    def score(self) -> float:
        """Accuracy, in which a rejected row is not right; or RMSE for a numeric target."""
        return self._share(self.truth == self.decisions) if self.classifies else self.number_scores.rmse

    @cached_property
    def baseline_score(self) -> float:
        if self.classifies:
            return self._share(self.truth == self.baseline)
        if self.summary:
            return self.summary.baseline_score
        return metrics.root_mean_square(self.truth - self.baseline, self.weights)

    @cached_property
    def coverage(self) -> float:
        """The share of rows that got a decision."""
        return self._share(self.decisions >= 0) if self.classifies else 1.0

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Where the score on other such rows would lie, with 95% confidence."""
        if self.classifies:
            return metrics.share_interval(self.score, self.effective_rows)
        if self.summary:
            return self.summary.interval
        if self.score == 0:
            return 0.0, 0.0
        low, high = metrics.skewed_mean_interval(
            self.losses(self.decisions, self.score), self.weights, self.effective_rows
        )
        return self.score * math.sqrt(low), self.score * math.sqrt(high)

    def range_on_new_rows(self, score: Score) -> tuple[float, float]:
        """Its interval or, if the latest rows score worse, one that reaches as far to the bad side as theirs.

        New rows come after the table ends, and a drift can be too slight for `is_worse_lately` and still matter.
        """
        (low, high), latest = score.interval, self.latest
        if latest and score.measure is RMSE and latest.score > score.value:
            return low, max(high, latest.high)
        lately = latest and {ACCURACY.name: latest[:2], AUC.name: latest.auc}.get(score.measure.name)
        return (min(low, lately[1]) if lately and lately[0] < score.value else low), high

    @property
    def is_worse_lately(self) -> bool:
        """Whether the score on the latest rows is worse by more than chance, and by enough to matter."""
        if self.latest is None:
            return False
        if self.ranks_worse_lately:
            return True
        (score, low, high, *_), (own_low, own_high) = self.latest, self.interval
        if self.classifies:
            return self.score - score > max(_by_chance(high - score, self.score - own_low), _CLEARLY_WORSE[0])
        return score > max(self.score + _by_chance(score - low, own_high - self.score), _CLEARLY_WORSE[1] * self.score)

    @property
    def ranks_worse_lately(self) -> bool:
        """The same by AUC, where that leads: with a rare class, accuracy does not show a pattern that has gone."""
        if self.latest is None or not self.latest.auc or self.lead.measure is not AUC:
            return False
        (auc, _, high), (_, own, (own_low, _)) = self.latest.auc, self.lead
        return own - auc > max(_by_chance(high - auc, own - own_low), _CLEARLY_WORSE[0])

    @cached_property
    def measure(self) -> Measure:
        """The one that was chosen, or else the one that suits the class of interest."""
        totals = self.confusion.sum(axis=1)[:-1] if self.classifies else np.zeros(0)
        return measure_for(self.chosen_measure, totals, self.focus)

    @property
    def lead(self) -> Score:
        """The score to state first."""
        return self.score_by(self.measure)

    def score_by(self, measure: Measure) -> Score:
        """Asked for its AUC, a model that gives only decisions answers with its balanced accuracy."""
        measure = self._as_allowed(measure)
        if measure in (ACCURACY, RMSE):
            return Score(measure, self.score, self.interval)
        if measure.name not in self._scores:
            merits, totals = self.merits(measure), self.confusion.sum(axis=1)
            n_rarest = self.effective_rows * totals[totals > 0].min() / totals.sum()
            value = min(max(float(np.average(merits, weights=self.weights)), 0.0), 1.0)
            interval = share_range(merits, self.weights, self.effective_rows, n_rarest)
            self._scores[measure.name] = Score(
                measure, *((0.5, (0.5, 0.5)) if self.is_flat and measure is AUC else (value, interval))
            )
        return self._scores[measure.name]

    def merits(self, measure: Measure) -> Floats:
        """Per row: see `Measure.merits`."""
        measure = self._as_allowed(measure)
        of_class = self.judged_class(measure)
        said = self._chances(of_class or 0) if measure.reads_chances else self.decisions
        return measure.merits(said, self.truth, self.weights, of_class)

    def judged_class(self, measure: Measure) -> int | None:
        """AUC is always of one class. The other measures can take in all of them."""
        return self.class_of_interest if measure.reads_chances else self.focus

    def is_surely_better(self, other: Validation, measure: Measure) -> bool:
        """Than another model on the same rows, by more than chance."""
        if measure in (ACCURACY, RMSE):
            return self.lead_over(other.decisions) > 0
        gained = self.merits(measure) - other.merits(measure)
        mean, margin = metrics.mean_with_margin(gained, self.weights, self.effective_rows)
        return mean > margin

    @cached_property
    def of_guide(self) -> Validation | None:
        """The guide's own validation."""
        if self.guide is None:
            return None
        outputs, decisions = self.guide
        return replace(
            self,
            outputs=outputs,
            decisions=decisions.astype(float),
            guide=None,
            is_flat=False,
            latest=None,
            summary=self.summary and self.summary.of_guide,
        )

    def losses(self, decisions: Floats | float, unit: float) -> Floats:
        """Per row: 1 for a wrong class, or the squared error in `unit`s."""
        return (self.truth != decisions).astype(float) if self.classifies else ((self.truth - decisions) / unit) ** 2

    def lead_over(self, other_decisions: Floats | float) -> int:
        """1 if surely better than other decisions on the same rows, -1 if surely worse, 0 if it could be chance."""
        unit = max(self.score, self.baseline_score) or 1.0
        saved = self.losses(other_decisions, unit) - self.losses(self.decisions, unit)
        mean, margin = metrics.mean_with_margin(saved, self.weights, self.effective_rows)
        return int(np.sign(mean)) if abs(mean) > margin else 0

    @cached_property
    def lead_over_baseline(self) -> int:
        return self.summary.lead_over_baseline if self.summary else self.lead_over(self.baseline)

    @property
    def auc(self) -> float | None:
        """Of the class of interest or, with none, the mean of each class against the rest. None if meaningless."""
        sought = range(len(self.classes)) if self.focus is None else [self.focus]
        aucs = [ranking.auc for of_class in sought if (ranking := self.ranking(of_class)).is_defined]
        return float(np.mean(aucs)) if aucs else None

    @property
    def clear_auc(self) -> float | None:
        """The AUC of the class of interest, if it is three standard errors above chance (Mann and Whitney's test)."""
        totals = self.confusion.sum(axis=1)
        rate, (measure, auc, _) = totals[self.class_of_interest] / totals.sum(), self.score_by(AUC)
        if measure is not AUC or not 0 < rate < 1:
            return None
        return auc if auc - 0.5 > 3 * math.sqrt(1 / (12 * self.effective_rows * rate * (1 - rate))) else None

    def ranking(self, of_class: int) -> metrics.Ranking:
        return metrics.rank(self._chances(of_class), self.labels == of_class, self.weights)

    @cached_property
    def found_in_top(self) -> float:
        """The share of the class of interest that is among the `TOP_SHARE` of the rows that are likeliest to be it."""
        return float(self.ranking(self.class_of_interest).gains(np.array([TOP_SHARE]))[0])

    @cached_property
    def class_of_interest(self) -> int:
        """The focus or, where that is all the classes, the rarest that occurs."""
        if self.focus is not None:
            return self.focus
        totals = self.confusion.sum(axis=1)[:-1]
        return len(totals) - 1 - int(np.where(totals > 0, totals, np.inf)[::-1].argmin())

    @cached_property
    def fingerprint(self) -> tuple[object, ...]:
        """Equal for two validations that asked the same of the same rows, in the same folds."""
        sums = (zlib.crc32(np.ascontiguousarray(array).data) for array in (self.rows, self.truth, self.weights))
        return self.method, self.classes, *sums

    def rows_in(self, truths: Sequence[int], decisions: Sequence[int] | None = None) -> Longs:
        """The rows behind some cells of `confusion`, in order. Without `decisions`, whatever was decided."""
        is_wanted = np.zeros(self.confusion.shape, bool)
        is_wanted[np.ix_(truths, decisions or range(len(is_wanted)))] = True
        return np.flatnonzero(np.bincount(self.rows[is_wanted[self.labels, self.decisions.astype(np.int64)]]))

    @cached_property
    def _scores(self) -> dict[str, Score]:
        return {}

    def _as_allowed(self, measure: Measure) -> Measure:
        return BALANCED if measure is AUC and self.decides_only else measure

    def _chances(self, of_class: int) -> Floats:
        chances = self.outputs[:, of_class]
        return np.full(len(chances), chances.mean()) if self.is_flat else chances

    def _share(self, among: Flags) -> float:
        return float(np.average(among, weights=self.weights))


def _by_chance(margin: float, other_margin: float) -> float:
    """The fall between two scores with these 95% margins that chance exceeds one time in 20. Only a fall matters."""
    return math.hypot(margin, other_margin) * _ONE_SIDED_95 / metrics.Z_95
