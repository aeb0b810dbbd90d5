"""Totals over the tested rows, taken one block of outputs at a time."""

from collections.abc import Iterator

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Indices, Ints
from engine.evaluate.measures import Measure
from engine.evaluate.metrics import ratio
from engine.model.combine import REJECTED, Answers, Tally, count_votes, rules_for, votes_of
from engine.model.ensemble import Ensemble

OWN_COMBINER = ""
"""In the place of a rule's name."""
MOST_PAIRED = 500
_MOST_SIZES = 24


class RunningScores:
    """The scores of several predictors. Each is judged on the rows that it answers."""

    def __init__(self, n_predictors: int, measure: Measure, of_class: int | None) -> None:
        self._n_predictors, self._measure, self._of_class = n_predictors, measure, of_class
        self._blocks: list[Floats] = []

    def add(self, said: Floats, truth: Floats, weights: Floats) -> None:
        """`said` is predictors by rows, with NaN for no answer. Predictors past its end give none."""
        block = np.full((self._n_predictors + 2, len(truth)), np.nan)
        block[:2], block[2 : 2 + len(said)] = (truth, weights), said[: self._n_predictors]
        self._blocks.append(block)

    def values(self, progress: Progress) -> Floats:
        scores, (truth, weights) = np.full(self._n_predictors, np.nan), np.hstack([it[:2] for it in self._blocks])
        for place in range(self._n_predictors):
            progress.check()
            said = np.concatenate([block[place + 2] for block in self._blocks])
            if (answered := ~np.isnan(said)).any():
                scores[place] = self._measure.score(said[answered], truth[answered], weights[answered], self._of_class)
        return scores


class Pairs:
    """For each two members: the share of rows on which their votes differ, or the RMS gap between their numbers."""

    def __init__(self, n_members: int, unit: float | None) -> None:
        self._unit = unit
        self._apart, self._together = np.zeros((2, min(n_members, MOST_PAIRED), min(n_members, MOST_PAIRED)))

    def add(self, decisions: Floats, truth: Floats, weights: Floats) -> None:
        decisions = decisions[: len(self._apart)]
        answered = ~np.isnan(decisions)
        together = (answered * weights) @ answered.T
        if self._unit is None:
            picks = (decisions == label for label in np.unique(decisions[answered]))
            apart = together - sum((picked * weights) @ picked.T for picked in picks)
        else:
            errors = np.where(answered, (decisions - truth) / self._unit, 0)
            squares = (errors**2 * weights) @ answered.T
            apart = squares + squares.T - 2 * (errors * weights) @ errors.T
        self._apart[: len(apart), : len(apart)] += apart
        self._together[: len(apart), : len(apart)] += together

    @property
    def values(self) -> Floats:
        """NaN on the diagonal, and for two members that answered no row in common."""
        means = np.maximum(ratio(self._apart, self._together), 0)
        np.fill_diagonal(means, np.nan)
        return means if self._unit is None else np.sqrt(means) * self._unit


def member_decisions(model: Ensemble, member_outputs: Floats) -> Floats:
    """Members by rows: each one's class or number; NaN where it does not answer."""
    if not model.schema.classifies:
        return member_outputs[:, :, 0]
    votes = votes_of(member_outputs, None if model.combiner else model.costs)
    return np.where(votes == REJECTED, np.nan, votes)


def disputes(model: Ensemble, decisions: Floats) -> Floats:
    """Per row: the chance that two members pick different classes, or the standard deviation of their numbers."""
    if not model.schema.classifies:
        unit = float(np.nanmax(np.abs(decisions))) or 1.0
        return np.nanstd(decisions / unit, axis=0) * unit
    votes: Ints = np.nan_to_num(decisions, nan=REJECTED).astype(np.int32)
    counted = count_votes(votes, model.schema.n_outputs)
    voters = counted.sum(axis=1)
    return (voters**2 - (counted**2).sum(axis=1)) / np.maximum(voters * (voters - 1), 1)


def growth_sizes(n_rounds: int) -> Indices:
    """Where the score is measured. Odd numbers, since even ones tie votes, which would make the curve zigzag."""
    if n_rounds <= _MOST_SIZES // 2:
        return np.arange(1, n_rounds + 1)
    spaced = np.linspace(1, np.cbrt(n_rounds), _MOST_SIZES)[:-1] ** 3
    return np.unique(np.append(spaced.astype(int) | 1, n_rounds))


def growing_rules(model: Ensemble) -> dict[str, str]:
    """Those that a part of the members is combined by. A stacker needs them all, so the plain sum stands in."""
    return {"sum": rules_for(model.schema.classifies)["sum"]} if model.method == "stacking" else model.rules


def growing_answers(model: Ensemble, plain: Floats, smoothed: Floats, sizes: Indices) -> Iterator[dict[str, Answers]]:
    """What each rule, or the model's own combiner, says from the first so many members or rounds. NaN for no answer.

    The last size stands for them all, as a fold's model may have stopped later than the one on show.
    """
    rules = growing_rules(model)
    for size in [*sizes[:-1], len(plain)]:
        if model.combiner and not rules:
            yield {OWN_COMBINER: model.combiner.answers(plain[: size * model.per_round], model.schema, model.costs)}
        else:
            tally = Tally.of(plain[:size], smoothed[:size], rules, model.costs)
            silence = np.where(tally.voters > 0, 0, np.nan)
            said = {rule: tally.answers(rule, None, model.schema.classifies) for rule in rules}
            yield {rule: Answers(it.outputs + silence[:, None], it.decisions + silence) for rule, it in said.items()}
