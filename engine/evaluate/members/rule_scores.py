"""How one way of combining the members scores."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.evaluate.validation import Validation
from engine.model.combine import REJECTED


class RuleScore(NamedTuple):
    score: float
    """By the validation's leading measure. A row with no decision is not right."""
    interval: tuple[float, float]
    coverage: float
    right_when_decided: float


def rule_score_of(validation: Validation) -> RuleScore:
    (_, score, interval), coverage = validation.lead, validation.coverage
    return RuleScore(score, interval, coverage, validation.score / coverage if coverage else math.nan)


def quorum_scores(validation: Validation, quorums: Iterable[int]) -> dict[int, RuleScore]:
    """The majority rule at each quorum."""
    rule_scores = {}
    if (tally := validation.tally) is not None and validation.classifies:
        most, winners = tally["votes"].max(axis=1), tally["votes"].argmax(axis=1).astype(float)
        for quorum in quorums:
            decisions = np.where(most >= tally.votes_needed(quorum), winners, REJECTED)
            rule_scores[quorum] = rule_score_of(replace(validation, decisions=decisions, decides_only=True))
    return rule_scores
