"""How one way of combining the members scores."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.evaluate.metrics import share_interval
from engine.evaluate.validation import Validation


class RuleScore(NamedTuple):
    score: float
    """Accuracy, in which a rejected row is not right; or RMSE."""
    interval: tuple[float, float]
    coverage: float

    @property
    def score_when_decided(self) -> float:
        return self.score / self.coverage if self.coverage else math.nan


def rule_score_of(validation: Validation) -> RuleScore:
    return RuleScore(validation.score, validation.interval, validation.coverage)


def quorum_scores(validation: Validation, quorums: Iterable[int]) -> dict[int, RuleScore]:
    """The majority rule at each quorum."""
    rule_scores = {}
    if (tally := validation.tally) is not None and validation.classifies:
        most, is_right = tally["votes"].max(axis=1), tally["votes"].argmax(axis=1) == validation.truth
        for quorum in quorums:
            decided = most >= tally.votes_needed(quorum)
            score, coverage = (
                float(np.average(it, weights=validation.weights)) for it in (decided & is_right, decided)
            )
            rule_scores[quorum] = RuleScore(score, share_interval(score, validation.effective_rows), coverage)
    return rule_scores
