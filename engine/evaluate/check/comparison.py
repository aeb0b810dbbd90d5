"""New rows beside a baseline: each segment's share and rate, the stability index, and the score."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from engine.base.views import Flags, Floats, Indices
from engine.data.groups import design_effect
from engine.evaluate.check.baseline import Baseline
from engine.evaluate.check.chance import LEVEL, Shares, Stability, beyond_chance, shares_of, z_of_means, z_of_shares
from engine.evaluate.folds import decides_by_votes, is_single_leaf
from engine.evaluate.measures import AUC, Score
from engine.evaluate.metrics import Z_95
from engine.evaluate.segments.counting import Placed
from engine.evaluate.validation import Validation
from engine.model.combine import Answers
from engine.model.ensemble import Predictor
from engine.model.rates import Rates

_FOR_THE_SCORE = 0.2
"""The part of the chance of a false mark that the score takes. The segments share the rest."""
_FEWEST_TO_JUDGE = 10


@dataclass(frozen=True, eq=False)
class NewRows:
    """What a model said of some rows. Arrays have one entry for each row."""

    model: Predictor
    placed: Placed
    """The pieces of the rows, in the baseline's segments."""
    answers: Answers
    truth: Floats
    """As in a Validation, and NaN where it is not known."""
    weights: Floats
    weights_are_counts: bool
    groups: Indices | None
    is_known: Flags
    """Whether the row is one of the model's own table."""
    is_learned: Flags
    """Whether the model learned from the row."""
    is_fair: Flags
    """Whether its answer is from a model that did not: this one, or one that cross-validation grew."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """A mark is 1 or -1 for a rise or a fall beyond chance, and otherwise 0."""

    then: Baseline
    original: Validation | None
    n_rows: int
    n_learned: int
    is_repeat: bool
    """Whether the rows, or all that have outcomes, are of the model's own table."""
    rows: Floats
    shares: Shares
    share_marks: Indices
    stability: Stability | None
    rate_marks: Indices
    rates: Rates | None = None
    """This and the rest need outcomes."""
    overall: Rates | None = None
    """Of all the rows together, if the segments rate one thing."""
    expected: Rates | None = None
    """What `overall` would be if each segment had kept its rate. Another mix of rows alone moves both."""
    overall_mark: int = 0
    validation: Validation | None = None
    score: Score | None = None
    """By the original's measure, where these rows allow it."""
    score_mark: int = 0
    """1 is better."""

    @property
    def n_changed(self) -> int:
        return int(np.count_nonzero(self.share_marks | self.rate_marks))

    @property
    def n_rates_changed(self) -> int:
        return int(np.count_nonzero(self.rate_marks))

    @property
    def has_shifted(self) -> bool:
        return bool(self.stability and self.stability.has_shifted and self.then.is_comparable)

    @property
    def original_score(self) -> Score | None:
        return self.original.score_by(self.score.measure) if self.original and self.score else None


def compare(then: Baseline, original: Validation | None, new: NewRows, among: Flags, n_tables: int = 1) -> Comparison:
    """Of the rows marked in `among`. `n_tables` such comparisons share one chance of a false mark."""
    level, placed = LEVEL / n_tables, _pieces(new.placed, among)
    shares, none = shares_of(placed, _groups(new, placed)), np.zeros(len(then), np.int64)
    stability = then.shares and Stability.of(then.shares, shares, level)
    has_outcome = among & ~np.isnan(new.truth)
    is_repeat = bool(new.is_known[has_outcome if has_outcome.any() else among].all())
    sizes = int(among.sum()), int((among & new.is_learned).sum())
    found = Comparison(then, original, *sizes, is_repeat, placed.totals(placed.sizes), shares, none, stability, none)
    # Rows that the model learned from count only if there are no others.
    choices = (has_outcome & it for it in (~new.is_learned, new.is_fair, True))
    if (tested := next((it for it in choices if it.any()), None)) is not None:
        found = _with_outcomes(found, new, tested, level * _FOR_THE_SCORE)
    return _marked(found, level * (1 - _FOR_THE_SCORE))


def _pieces(placed: Placed, among: Flags) -> Placed:
    kept = np.flatnonzero(among[placed.rows])
    return Placed(placed.n_sets, placed.places[kept], placed.rows[kept], placed.sizes[kept], placed.weights[kept])


def _groups(new: NewRows, placed: Placed) -> Indices | None:
    return None if new.groups is None else new.groups[placed.rows]


def _with_outcomes(found: Comparison, new: NewRows, tested: Flags, level: float) -> Comparison:
    then, original, placed = found.then, found.original, _pieces(new.placed, tested)
    truth, groups = new.truth[placed.rows], _groups(new, placed)
    validation = _validation(new, np.flatnonzero(tested), original)
    rates = placed.rates(truth, then.rated, groups)
    found = replace(found, rates=rates, validation=validation)
    if then.has_one_measure:
        as_one = replace(placed, n_sets=1, places=np.zeros(len(placed.places), np.int64))
        overall = as_one.rates(truth, None if then.rated is None else then.rated[:1], groups)
        expected = then.rates and _standardised(then.rates_to_beat(rates.share), rates, overall)
        found = replace(found, overall=overall, expected=expected)
    measure = (original or validation).lead.measure
    if measure is AUC and not validation.ranking(validation.class_of_interest).is_defined:
        return found
    found = replace(found, score=validation.score_by(measure))
    if original and original.is_unseen and validation.is_unseen and then.is_comparable:
        # A fold's tree is another tree, from fewer rows, and often a poorer one. So to beat it proves no change.
        most = 0 if original.method == "kfold" and then.cuts is None else 1
        found = replace(found, score_mark=min(_score_mark(original, validation, level), most))
    return found


def _standardised(then: Rates, now: Rates, overall: Rates) -> Rates:
    """The old rates, mixed as the new rows are. Rows in no single leaf had none, and stand for themselves."""
    is_known = then.effective_rows > 0

    def mixed(rates: Floats) -> Floats:
        return np.array([(now.share * np.nan_to_num(np.where(is_known, rates, now.rate))).sum()])

    # The worth of a weighted mean of the segments' rates, were their rows to vary alike.
    worth = 1 / ((now.share[is_known] ** 2 / then.effective_rows[is_known]).sum() or 1.0)
    figures = {"rate": mixed(then.rate), "expected": mixed(then.expected), "effective_rows": np.array([worth])}
    spread = (
        None if now.spread is None or then.spread is None else np.sqrt(mixed(np.fmax(then.spread, now.spread) ** 2))
    )
    return replace(overall, spread=spread, **figures)  # type: ignore[arg-type]


def _validation(new: NewRows, rows: Indices, original: Validation | None) -> Validation:
    model, truth, weights = new.model, new.truth[rows], new.weights[rows]
    is_guessed_by_class = model.schema.classifies
    validation = Validation(
        method="none" if not new.is_fair[rows].all() else "kfold" if new.is_learned[rows].any() else "test_file",
        source="",
        classes=model.schema.classes,
        format=model.schema.target.format,
        rows=rows.astype(np.int64),
        truth=truth,
        weights=weights,
        outputs=new.answers.outputs[rows],
        decisions=new.answers.decisions[rows].astype(float),
        baseline=original.baseline if original else 0.0 if is_guessed_by_class else float(truth.mean()),
        weights_are_counts=new.weights_are_counts,
        focus=model.focus,
        chosen_measure=original.chosen_measure if original else "auto",
        is_flat=is_single_leaf(model),
        decides_only=decides_by_votes(model),
    )
    if original and original.lead.measure is AUC:
        validation = replace(validation, focus=original.class_of_interest)
    if new.groups is None:
        return validation
    losses = validation.losses(validation.decisions, validation.score or 1.0)
    return replace(validation, design_effect=design_effect(losses, weights, new.groups[rows]))


def _score_mark(original: Validation, validation: Validation, level: float) -> int:
    """Each interval counts on the side that faces the other score."""
    then = original.lead
    now = validation.score_by(then.measure)
    n_rows = validation.effective_rows
    if then.measure is AUC:
        rate = validation.ranking(validation.class_of_interest).rate
        n_rows *= min(rate, 1 - rate)
    lower, higher = sorted((then, now), key=lambda score: score.value)
    margin = math.hypot(lower.interval[1] - lower.value, higher.value - higher.interval[0])
    if n_rows < _FEWEST_TO_JUDGE or higher.value - lower.value <= -margin / Z_95 * NormalDist().inv_cdf(level / 2):
        return 0
    return 1 if then.measure.merit(now.value) > then.measure.merit(then.value) else -1


def _marked(found: Comparison, level: float) -> Comparison:
    then, size = found.then, len(found.then)
    if then.shares is None or then.rates is None or not then.is_comparable:
        return found
    z = [z_of_shares(*then.shares, *found.shares)]
    # An ensemble's tenths sort the rows that it learned from far better than new ones.
    if found.rates and found.validation and (found.validation.is_unseen or then.cuts is None):
        z.append(_z_of_rates(then.rates_to_beat(found.rates.share), found.rates))
        if found.expected and found.overall:
            z.append(_z_of_rates(found.expected, replace(found.overall, spread=found.expected.spread)))
    marks = beyond_chance(np.concatenate(z), level)
    marks = np.pad(marks, (0, 2 * size + 1 - len(marks)))
    return replace(found, share_marks=marks[:size], rate_marks=marks[size:-1], overall_mark=int(marks[-1]))


def _z_of_rates(then: Rates, now: Rates) -> Floats:
    """How far a leaf's own rate flatters it is not known exactly, so a change must stand out from both figures."""
    rates = np.array([then.rate, then.expected])
    nearest = np.clip(now.rate, rates.min(axis=0), rates.max(axis=0))
    if then.spread is None or now.spread is None:
        return z_of_shares(nearest, then.effective_rows, now.rate, now.effective_rows)
    return z_of_means(nearest, then.effective_rows, now.rate, now.effective_rows, np.fmax(then.spread, now.spread))
