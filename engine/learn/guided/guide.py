"""The guide: gradient boosting on the round bins, whose smooth estimates stand in for the noisy outcomes.

Growing a tree on an ensemble's answers is from Breiman and Shang, "Born again trees" (1996).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Bytes, Floats, Ints
from engine.learn.ensembles.bins import BINS, Strip
from engine.learn.ensembles.booster import Booster, Problem
from engine.learn.ensembles.leafwise_kernel import Leafwise
from engine.learn.guided.thresholds import bins_of
from engine.learn.settings import Settings

_ROUNDS, _FEWEST_ROUNDS, _MOST_TREES = 160, 30, 600
_MANY_ROWS = 50_000
"""From here on a tree costs more, as it scores every row, and larger steps are as steady."""
_TOTAL_RATE = 6.4
_LEAVES, _MIN_LEAF = 6, 10
_ROW_SHARE, _COLUMN_SHARE = 0.4, 0.8
_ENOUGH_ROWS = 8_000
"""A round draws no more rows than this, unless the classes are so uneven that it would see few of the rarer."""
_ENOUGH_RARE = 200


class _Step(NamedTuple):
    """One boosted tree. A node's children are `left[node]` and the next, and come after it."""

    score: int
    left: Ints
    strip: Ints
    sides: Bytes
    value: Floats


@dataclass(frozen=True, eq=False)
class Guide:
    strips: list[Strip]
    start: Floats
    steps: list[_Step]
    classifies: bool
    centre: float
    scale: float

    def outputs(self, matrix: Floats) -> Floats:
        """Rows by class probabilities, or one column of estimates, as `Tree.outputs` gives them."""
        bins = bins_of(self.strips, matrix)
        scores = np.repeat(self.start[:, None], len(matrix), axis=1)
        for step in self.steps:
            nodes = np.zeros(len(matrix), np.uint8)
            for node in np.flatnonzero(step.left).tolist():
                move = (step.sides[node] & 1) + np.uint8(step.left[node] - node)
                nodes += move.take(bins[step.strip[node]]) * (nodes == node)
            scores[step.score] += step.value.take(nodes)
        if not self.classifies:
            return scores.T * self.scale + self.centre
        return _probabilities(np.exp(scores - scores.max(axis=0) if len(scores) > 1 else scores))


class Guidance(NamedTuple):
    guide: Guide
    estimates: Floats
    """For the problem's rows: class probabilities, or one column in the units of its targets."""
    gains: Floats
    """What each column's splits gained in all."""


def fit_guide(problem: Problem, centre: float, scale: float, effect: float, seed: int, progress: Progress) -> Guidance:
    """`centre` and `scale` restore a numeric target's units. `effect` rows of a group tell as much as one free row."""
    most_trees = _MOST_TREES if len(problem.sample) < _MANY_ROWS else _MOST_TREES // 3
    n_rounds = max(min(_ROUNDS, most_trees // problem.n_scores), _FEWEST_ROUNDS)
    n_rows, row_share = float(problem.sample.sizes.sum()), _row_share(problem)
    settings = Settings(
        learning_rate=_TOTAL_RATE / n_rounds,
        max_leaves=_LEAVES,
        min_leaf=math.ceil(min(_MIN_LEAF * effect, n_rows * row_share / 20)),
        row_share=row_share,
        column_share=_COLUMN_SHARE,
        seed=seed,
    )
    booster = Booster(problem, settings, np.zeros(len(problem.sample), bool))
    steps, gains = [], np.zeros(len(problem.strips))

    def keep(grower: Leafwise, score: int) -> None:
        left, strip = np.array(grower.left)[: grower.n_nodes], np.array(grower.strip)[: grower.n_nodes]
        steps.append(_Step(score, left, strip, np.array(grower.sides).reshape(-1, BINS), np.array(grower.value)))
        np.add.at(gains, strip, np.asarray(grower.gain)[: grower.n_nodes] * (left > 0))

    for done in range(n_rounds):
        if done % 10 == 0:
            progress.update(done / n_rounds)
        booster.add_round(progress, keep)
    classifies = problem.n_classes > 1
    estimates = _probabilities(booster.scores) if classifies else booster.scores.T
    return Guidance(Guide(problem.strips, booster.start, steps, classifies, centre, scale), estimates, gains)


def _row_share(problem: Problem) -> float:
    if (problem.sample.sizes != 1).any():  # a row that stands for many can't be drawn in part
        return 1.0
    n_rows = len(problem.sample)
    n_rare = n_rows - np.bincount(problem.targets.astype(int)).max() if problem.n_classes else n_rows
    return float(min(_ROW_SHARE, max(_ENOUGH_ROWS / n_rows, _ENOUGH_RARE / max(n_rare, 1))))


def _probabilities(odds: Floats) -> Floats:
    """From scores by rows to rows by classes. Two classes have one score, the odds of the second."""
    odds = odds if len(odds) > 1 else np.vstack([np.ones(odds.shape), odds])
    return (odds / odds.sum(axis=0)).T
