"""What a model decides across two columns."""

from dataclasses import dataclass

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.data.dataset import Dataset
from engine.data.schema import Column, Schema
from engine.evaluate.folds import Fold, trees_of
from engine.model.combine import count_votes
from engine.model.ensemble import Predictor

_MOST_POINTS = 1500
_MOST_LEVELS = 16
_MOST_STEPS, _FEWEST_STEPS = 160, 30
_MOST_COMPANIONS, _FEWEST_COMPANIONS = 31, 9
_MOST_WORK = 30_000_000
"""Rows asked about, times the trees or columns that each takes."""


@dataclass(frozen=True, eq=False)
class Axis:
    column: Column
    edges: Floats
    """Of the grid's cells. Categories lie at 0, 1, 2…"""
    probes: Floats
    """The encoded value that each cell stands for."""
    points: Floats
    """Where each of the rows drawn lies; NaN if nowhere."""


@dataclass(frozen=True, eq=False)
class Regions:
    schema: Schema
    across: Axis
    up: Axis
    decisions: Floats
    """Up by across: the mean prediction, or the commonest decision (-1 for a rejection)."""
    sureness: Floats
    """The mean probability of that class."""
    truth: Floats
    """Of the rows drawn."""
    n_companions: int
    """The real rows that supply the model's other columns in each cell. 0 if it reads no others."""


def leading_columns(model: Predictor) -> list[int]:
    """Every column, those that part the most rows first."""
    parted = np.zeros(len(model.schema.columns))
    for tree in trees_of(model)[:50]:
        splits = ~tree.is_leaf[:1000]
        parted += np.bincount(tree.column[:1000][splits], tree.weight[:1000][splits] / tree.weight[0], len(parted))
    return np.argsort(-parted, kind="stable").tolist()


def decision_regions(model: Predictor, data: Dataset, across: int, up: int, progress: Progress) -> Regions:
    """Each cell's two values are put into some real rows, and the model's answers for them are pooled."""
    schema, generator = model.schema, np.random.default_rng(0)
    rows = generator.choice(data.n_rows, min(data.n_rows, _MOST_POINTS), replace=False)
    reads_others = bool(model.needed_columns - {across, up})
    affordable = _MOST_WORK // max(len(trees_of(model)) * 3, len(schema.columns), schema.n_outputs)
    n_companions = int(np.clip(affordable // _MOST_STEPS**2, _FEWEST_COMPANIONS, _MOST_COMPANIONS))
    companions = rows[: n_companions if reads_others else 1]
    steps = int(np.clip(np.sqrt(affordable / len(companions)), _FEWEST_STEPS, _MOST_STEPS))
    x, y = (_axis(data, column, rows, steps, generator) for column in (across, up))

    grid_x, grid_y = (grid.ravel() for grid in np.meshgrid(x.probes, y.probes))
    outputs, decisions = np.zeros((len(grid_x), schema.n_outputs)), []
    matrix = np.empty((len(grid_x), len(schema.columns)))
    for place, row in enumerate(companions):
        progress.update(place / len(companions), "Asking the model")
        matrix[:] = data.matrix(np.array([row]))
        matrix[:, across], matrix[:, up] = grid_x, grid_y
        answers = Fold.of(model, data, companions).answers(matrix, progress.silent())
        outputs += answers.outputs / len(companions)
        decisions.append(answers.decisions)
    if schema.classifies:
        pooled = count_votes(np.array(decisions, np.int32) + 1, schema.n_outputs + 1).argmax(axis=1) - 1.0
        sureness = outputs[np.arange(len(pooled)), pooled.astype(int)]
    else:
        pooled, sureness = outputs[:, 0], np.ones(len(outputs))
    shape = len(y.probes), len(x.probes)
    n_companions = len(companions) if reads_others else 0
    return Regions(schema, x, y, pooled.reshape(shape), sureness.reshape(shape), data.target[rows], n_companions)


def _axis(data: Dataset, index: int, rows: Indices, steps: int, generator: np.random.Generator) -> Axis:
    column, values = data.schema.columns[index], data.column(index, rows)
    known = values[~np.isnan(values)]
    if column.has_levels and column.levels:
        counts = np.bincount(data.ranks[index], minlength=len(column.levels))[: len(column.levels)]
        probes = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS]).astype(float)
        places = np.where(np.isin(values, probes), np.searchsorted(probes, values), np.nan)
        points = places + generator.uniform(-0.36, 0.36, len(rows))
        return Axis(column, np.arange(-0.5, len(probes), dtype=float), probes, points)
    if not len(known):
        return Axis(column, np.array([0.0, 1.0]), np.array([np.nan]), values)
    # A few far outliers would squeeze the rest into a corner.
    low, high = np.quantile(known, [0.01, 0.99])
    reach = (high - low) / 2 or np.inf
    low, high = max(known.min(), low - reach), min(known.max(), high + reach)
    margin = 0.03 * (high - low) or max(abs(low) / 100, 0.5)
    if high - low <= _MOST_LEVELS and (known == known.round()).all():  # the dots of a small count would hide each other
        values, margin = values + generator.uniform(-0.25, 0.25, len(rows)), max(margin, 0.5)
    edges = np.linspace(low - margin, high + margin, steps + 1)
    return Axis(column, edges, (edges[:-1] + edges[1:]) / 2, values)
