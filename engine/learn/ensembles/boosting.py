"""Gradient boosting on histograms: log loss or squared error, with early stopping.

Friedman, Greedy Function Approximation (2001), with the row sampling of his Stochastic Gradient Boosting (2002). Trees
grow leaf by leaf on histograms, as in Ke and others, LightGBM (2017).
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from engine.base.parallel import map_threads, thread_count
from engine.base.progress import Progress
from engine.base.views import Floats
from engine.data.dataset import Dataset
from engine.data.sample import Sample, assign_folds, hold_out, in_content_order
from engine.data.schema import Column, Kind, Schema
from engine.learn.ensembles.bins import BINS, Strip, bin_columns
from engine.learn.ensembles.booster import Booster, Problem
from engine.learn.ensembles.leafwise_kernel import Leafwise
from engine.learn.settings import Settings
from engine.model.ensemble_combiner import Combiner
from engine.model.questions import STAY, Questions
from engine.model.tree import Stop, Tree

FEWEST_TO_STOP = 100
"""On fewer rows than this, the loss of those set aside is too noisy to stop by."""
MANY_ROWS = 50_000
"""From here on, the rows set aside are not missed, so the run that found when to stop is the model."""
_ENOUGH_HELD = 5_000
_FOLDS = 5
_ROWS_PER_LANE = 10_000


def fit_boosting(
    data: Dataset, settings: Settings, sample: Sample, progress: Progress
) -> tuple[tuple[Tree, ...], Combiner]:
    """Trees that each correct the score so far, and the combiner that adds up their steps."""
    sample = sample.take(in_content_order(data, sample.rows))
    sample = replace(sample, weights=sample.weights * (sample.sizes.sum() / sample.weights.sum()))
    strips, bins = bin_columns(data, sample, settings.threads, progress.part(0, 0.05, "Binning the columns"))
    targets, centre, scale = data.target[sample.rows], 0.0, 1.0
    if not data.schema.classifies:
        targets, centre, scale = standardised(targets, sample.weights)
    problem = Problem(strips, bins, sample, targets, len(data.schema.classes))

    n_rounds, held, begun = settings.n_trees, np.zeros(len(sample), bool), 0.05
    if settings.early_stopping and len(sample) >= MANY_ROWS:
        held = hold_out(data, sample.rows, 0.1, settings.seed)
    elif settings.early_stopping and len(sample) >= FEWEST_TO_STOP:
        begun = 0.7
        n_rounds = _best_rounds(data, problem, settings, progress.part(0.05, begun, "Finding how many trees help"))

    schemas = _member_schemas(data.schema)
    members: list[Tree] = []

    def keep(grower: Leafwise, score: int) -> None:
        members.append(_tree_of(grower, strips, schemas[score], scale, settings.learning_rate))

    n_lanes = min(thread_count(settings.threads), max(len(sample) // _ROWS_PER_LANE, 1))
    growing, losses = progress.part(begun, 1, "Growing the trees"), []
    with ThreadPoolExecutor(n_lanes, "coppice") as pool:
        booster = Booster(problem, settings, held, n_lanes, pool)
        for done in range(n_rounds):
            growing.update(done / n_rounds)
            booster.add_round(growing, keep)
            if held.any():
                losses.append(booster.held_loss())
                if _has_stalled(losses, settings):
                    break
    if losses:
        del members[(int(np.argmin(losses)) + 1) * problem.n_scores :]
    return tuple(members), Combiner("steps", start=booster.start * scale + centre)


def _best_rounds(data: Dataset, problem: Problem, settings: Settings, progress: Progress) -> int:
    """The rounds at which cross-validated loss is least, using as many folds as it takes to judge that well."""
    rows = problem.sample.rows
    folds = assign_folds(data, rows, _FOLDS, settings.seed)
    n_runs = min(-(-_ENOUGH_HELD * _FOLDS // len(rows)), int(folds.max()) + 1)
    boosters = [Booster(problem, settings, folds == fold) for fold in range(n_runs)]
    losses: list[float] = []

    def run_on(booster: Booster) -> list[float]:
        own = []
        for _ in range(min(10, settings.n_trees - len(losses))):
            booster.add_round(progress)
            own.append(booster.held_loss())
        return own

    while len(losses) < settings.n_trees and not _has_stalled(losses, settings):
        progress.update(len(losses) / settings.n_trees)
        losses += np.sum(map_threads(run_on, boosters, settings.threads, progress.silent()), axis=0).tolist()
    return int(np.argmin(losses)) + 1


def _has_stalled(losses: list[float], settings: Settings) -> bool:
    patience = max(2 / settings.learning_rate, 10)
    return len(losses) > patience and len(losses) - 1 - int(np.argmin(losses)) >= patience


def standardised(numbers: Floats, weights: Floats) -> tuple[Floats, float, float]:
    """(numbers - centre) / scale, then the centre and the scale. Nothing overflows on the way."""
    largest = float(np.abs(numbers).max()) or 1.0
    centre = float(np.average(numbers / largest, weights=weights))
    apart = numbers / largest - centre
    scale = float(np.sqrt(np.average(apart**2, weights=weights)))
    if numbers.min() == numbers.max() or not scale:
        return np.zeros(len(numbers)), float(numbers[0]), 1.0
    return apart / scale, centre * largest, scale * largest


def _member_schemas(schema: Schema) -> list[Schema]:
    scored = schema.classes if len(schema.classes) > 2 else schema.classes[-1:]
    names = [f"Score for {label}" for label in scored] or [f"Change in {schema.target.name}"]
    return [Schema(schema.columns, Column(name, Kind.NUMBER)) for name in names]


def _tree_of(grower: Leafwise, strips: list[Strip], schema: Schema, scale: float, learning_rate: float) -> Tree:
    """The grower's tree as a regression tree whose values are the steps."""
    grower.measure_spread()
    left, strip, sides = np.asarray(grower.left).tolist(), np.asarray(grower.strip).tolist(), bytes(grower.sides)
    nodes, questions, missing = [0], [], []
    for node in nodes:
        missing.append(sides[node * BINS] if left[node] else STAY)
        if left[node]:
            nodes += (left[node], left[node] + 1)
            questions.append(strips[strip[node]].question(sides[node * BINS : (node + 1) * BINS]))
    order = np.array(nodes)

    def taken(per_node: np.ndarray) -> np.ndarray:
        return np.asarray(per_node)[order]

    splits, weight, variance = taken(grower.left) > 0, taken(grower.weight), taken(grower.variance)
    with np.errstate(over="ignore"):
        spread = (np.sqrt(variance) * scale * learning_rate) ** 2
    return Tree(
        schema,
        n_children=splits * np.int32(2),
        n_questions=splits.astype(np.int32),
        questions=Questions.of(questions),
        missing=np.array(missing, np.int32),
        missing_rows=taken(grower.missing_rows) * splits,
        counts=taken(grower.rows)[:, None],
        weight=weight,
        value=taken(grower.value)[:, None] * scale,
        variance=spread,
        gain=np.divide(taken(grower.gain), weight * variance, out=np.full(len(order), np.nan), where=splits),
        log_p=np.full(len(order), np.nan),
        stop=np.where(splits, np.int32(Stop.SPLIT), taken(grower.stop)),
        criterion="variance",
    )
