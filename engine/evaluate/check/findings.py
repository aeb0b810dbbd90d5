"""The outcome of a check, and what it comes to in words."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.base.wording import count, listing, percent, quoted
from engine.evaluate.check.chance import MODERATE
from engine.evaluate.check.comparison import Comparison
from engine.evaluate.check.moves import Move
from engine.evaluate.check.parts import Parts
from engine.evaluate.measures import AUC, RMSE, Score
from engine.evaluate.verdict import tested_on

_WORSE_SHARE, _WORSE_ERROR = 0.02, 1.05
_FEWEST_OUTCOMES = 30


@dataclass(frozen=True, eq=False)
class Breakdown:
    parts: Parts
    comparisons: Sequence[Comparison]
    is_by_a_predictor: bool
    """Then each part is bound to have another mix of segments, and that is no finding."""

    @property
    def has_outcomes(self) -> bool:
        return any(it.validation for it in self.comparisons)

    @property
    def summary(self) -> str:
        def named(is_so: Callable[[Comparison], object]) -> str:
            labels = [label for label, it in zip(self.parts.labels, self.comparisons, strict=True) if is_so(it)]
            if len(labels) == len(self.comparisons) > 2:
                return "every one"
            return listing(labels) if len(labels) <= 3 else f"{len(labels)} of {len(self.comparisons)}"

        is_of_outcomes = self.is_by_a_predictor and self.has_outcomes
        found = {
            "the score is worse": named(lambda it: it.score_mark < 0),
            "outcomes are not as expected": named(lambda it: it.overall_mark or it.n_rates_changed),
            "the mix of rows differs": named(lambda it: it.has_shifted and not is_of_outcomes),
        }
        clauses = [f"{what} in {where}" for what, where in found.items() if where][:2]
        calm = "no outcome stands out" if is_of_outcomes else "none stands out"
        return f"By {self.parts.noun}, {'; '.join(clauses) or calm}"


@dataclass(frozen=True, eq=False)
class Check:
    source: str
    """The table's name."""
    whole: Comparison
    moves: Sequence[Move]
    """The columns that moved most come first."""
    notes: Sequence[str]
    """What a reader must know, a sentence each. They go wherever the figures go."""
    breakdown: Breakdown | None = None

    @property
    def verdict(self) -> str:
        return f"{self.breakdown.summary}." if self.breakdown and self.whole.is_repeat else verdict_of(self.whole)

    @property
    def sentences(self) -> list[str]:
        """The figures behind the verdict."""
        about = (about_score(self.whole), about_segments(self.whole), about_stability(self.whole), self.about_moves)
        return list(filter(None, about))

    @property
    def in_words(self) -> list[str]:
        """All that goes with its tables."""
        return [f"Checked on {self.source}.", self.verdict, *self.sentences, *self.notes]

    @property
    def about_moves(self) -> str:
        moved = sorted((it for it in self.moves if it.stability.has_shifted), key=lambda it: not it.is_read)
        if not moved:
            return "No column has clearly moved." if self.moves else ""
        named = [f"{it.column.title} ({it.text})" for it in moved[:1]] + [it.column.title for it in moved[1:]]
        return f"Moved most: {listing(named, most=3)}."


def verdict_of(found: Comparison) -> str:
    """Whether the model still holds, in one sentence."""
    model, stability = "tree" if found.then.cuts is None else "model", found.stability
    has_shifted = found.has_shifted
    if found.is_repeat:
        return f"These are the {model}'s own rows, so they can't show whether it still holds."
    if found.validation is None:
        if stability is None or not found.then.is_comparable:
            return f"Without outcomes, these rows can't show whether the {model} still holds."
        if stability.value >= MODERATE and not has_shifted:
            return f"It can't be told whether these rows are like the {model}'s own: the difference could be chance."
        mix = f"has shifted from the {model}'s own" if has_shifted else f"is like the {model}'s own"
        return f"The mix of rows {mix}, and only outcomes can show whether it is still right."
    then, now, kind = found.original_score, found.score, found.then.kind
    rate = "rate" if found.then.schema.classifies else "mean"
    if then and now and found.score_mark < 0 and _matters(then, now):
        fall = f"from {score_figure(found, then.value)} to {score_figure(found, now.value)}"
        way = "rose" if now.measure.lower_is_better else "fell"
        return f"The {model} does worse than it did: its {now.measure.noun} {way} {fall}."
    if n_moved := found.n_rates_changed:
        segments = f"{n_moved:,} of its {count(len(found.then), kind)}"
        return f"The {model} no longer holds in full: the {rate} has changed in {segments}."
    if found.overall_mark:
        return f"The {model} no longer holds in full: the overall {rate} is {_against_expected(found)}."
    if not found.then.is_comparable or (found.then.shares is None and then is None):
        return f"There are no fair earlier figures to show whether the {model} still holds."
    if _is_inconclusive(found):
        return f"No change is clear, but these outcomes are too few to show that the {model} still holds."
    if has_shifted:
        return f"The {model} still holds, though the mix of rows has shifted."
    return f"The {model} still holds{', if a little less well' * (found.score_mark < 0)}."


def _against_expected(found: Comparison) -> str:
    assert found.overall is not None and found.expected is not None
    write = write_rate(found)
    return f"{write(found.overall.rate[0])}, where {write(found.expected.expected[0])} was expected"


def _matters(then: Score, now: Score) -> bool:
    """On a large table, a fall can be beyond chance and still be slight."""
    return now.value > _WORSE_ERROR * then.value if now.measure is RMSE else then.value - now.value > _WORSE_SHARE


def _is_inconclusive(found: Comparison) -> bool:
    """Whether a model that had lost all its worth might have scored so."""
    now, original, validation = found.score, found.original, found.validation
    if now is None or validation is None or validation.effective_rows < _FEWEST_OUTCOMES:
        return True
    if now.measure is AUC:
        return now.interval[0] <= 0.5 and (original is None or original.lead.interval[0] > 0.5)
    return (
        validation.lead_over_baseline <= 0
        and original is not None
        and original.lead_over_baseline > 0
        and (validation.effective_rows < original.effective_rows / 2)
    )


def write_rate(found: Comparison) -> Callable[[float], str]:
    """With the digits that tell the segments apart."""
    schema = found.then.schema
    if schema.classifies:
        return partial(percent, decimals=1)
    rates = found.then.rates or found.rates
    means = rates.expected[np.isfinite(rates.expected)] if rates else np.zeros(1)
    largest, span = float(np.abs(means).max()), float(np.ptp(means))
    extra = math.floor(math.log10(largest / span)) if largest > span > 1e-9 * largest else 0
    return partial(schema.target.amount, digits=3 + extra)


def rate_title(found: Comparison) -> str:
    then, target = found.then, found.then.schema.target
    if not then.schema.classifies:
        return f"Mean {target.title}"
    if then.of_class is None:
        return "Rate of the predicted class"
    return f"Rate of {target.title} {quoted(target.labels[then.of_class])}"


def score_figure(found: Comparison, value: float) -> str:
    assert found.score is not None
    measure = found.score.measure
    return found.then.schema.target.amount(value) if measure is RMSE else measure.figure(value, measure.is_share)


def about_score(found: Comparison) -> str:
    validation, original = found.validation, found.original
    if validation is None:
        return ""
    rows = count(validation.n_rows, "row")
    if found.score is None:
        against = f", against {percent(original.score, 1)} on {tested_on(original)}" if original else ""
        return f"{percent(validation.score, 1)} right on {rows}{against}."

    def text(score: Score) -> str:
        return score_figure(found, score.value)

    low, high = found.score.interval
    is_telling = validation.is_unseen and low < high < math.inf
    likely = f" (likely {score_figure(found, low)} to {score_figure(found, high)})" if is_telling else ""
    now = f"{found.score.measure.title} {text(found.score)} on {rows}{likely}"
    if original is None or (then := found.original_score) is None:
        return f"{now}."
    now += f", against {text(then)} on {tested_on(original)}"
    if not (original.is_unseen and validation.is_unseen and found.then.is_comparable):
        return f"{now}." if original.is_unseen else f"{now}, which flattered it."
    unmarked = (
        "no worse" if then.measure.merit(found.score.value) > then.measure.merit(then.value) else "no clear change"
    )
    return f"{now}: {(unmarked, 'better, beyond chance', 'worse, beyond chance')[found.score_mark]}."


def about_segments(found: Comparison) -> str:
    if found.then.shares is None or not found.then.is_comparable:
        return ""
    rate = "rate" if found.then.schema.classifies else "mean"
    overall = f" The overall {rate} is {_against_expected(found)}." if found.overall_mark else ""
    return f"{segments_changed(found)}.{overall}"


def segments_changed(found: Comparison) -> str:
    kind = found.then.kind
    if not found.n_changed:
        return f"No {kind} changed beyond chance"
    marks = {"share": found.share_marks, "rate" if found.then.schema.classifies else "mean": found.rate_marks}
    what = f", in {' or '.join(word for word, it in marks.items() if it.any())}"
    return f"{found.n_changed:,} of {count(len(found.then), kind)} changed beyond chance{what}"


def about_stability(found: Comparison) -> str:
    return f"Stability index {found.stability.value:.2f}: {found.stability.word}." if found.stability else ""
