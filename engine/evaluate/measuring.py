"""Tests folds, and pools what their models say into one Validation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Indices
from engine.data.dataset import Dataset
from engine.data.groups import design_effect
from engine.evaluate.folds import Fold, weights_of
from engine.evaluate.validation import Validation
from engine.model.combine import Answers, Tally
from engine.model.ensemble import Ensemble

MOST_TALLIED = 4_000_000
"""Rows times classes. A tally holds six numbers for each."""


@dataclass(frozen=True)
class TestPlan:
    """Folds, which may be grown only as they are asked for, and what they amount to."""

    method: str
    source: str
    folds: Iterable[Fold]


def measure(test_plan: TestPlan, data: Dataset, train_rows: Indices, progress: Progress) -> Validation:
    """Holds one fold's model at a time. `progress` only cancels: growing the trials is what takes the time."""
    schema, quiet = data.schema, progress.silent()
    rows, truth, weights, answers, tallies, costs, groups = [], [], [], [], [], None, None
    for fold in test_plan.folds:
        model, costs, groups = fold.model, fold.model.costs, fold.table.groups
        for piece in fold.pieces():
            if isinstance(model, Ensemble) and model.rules and fold.table.n_rows * schema.n_outputs <= MOST_TALLIED:
                tallies.append(model.tally(piece.matrix(), quiet, piece.in_bag))
                answers.append(tallies[-1].answers(model.rule, model.quorum, schema.classifies))
            else:
                answers.append(piece.answers(piece.matrix(), quiet))
            rows.append(piece.rows)
            truth.append(piece.truth)
            weights.append(piece.weights)
    pooled = Answers(*map(np.concatenate, zip(*answers, strict=True)))
    validation = Validation(
        method=test_plan.method,
        source=test_plan.source,
        classes=schema.classes,
        format=schema.target.format,
        rows=np.concatenate(rows, dtype=np.int64),
        truth=np.concatenate(truth),
        weights=np.concatenate(weights),
        outputs=pooled.outputs,
        decisions=pooled.decisions.astype(float),
        baseline=_baseline(data, train_rows),
        weights_are_counts=data.weights_are_counts,
        costs=costs,
        tally=Tally.joined(tallies) if tallies else None,
    )
    if groups is None:
        return validation
    losses = validation.losses(validation.decisions, validation.score or 1.0)
    return replace(validation, design_effect=design_effect(losses, validation.weights, groups[validation.rows]))


def _baseline(data: Dataset, rows: Indices) -> float:
    weights = weights_of(data, rows)
    if data.schema.classifies:
        return float(np.bincount(data.labels[rows], weights).argmax())
    return float(np.average(data.target[rows], weights=weights))
