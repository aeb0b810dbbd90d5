"""Partial dependence: the mean prediction when one column is set to the same value in every row.

From Friedman, Greedy Function Approximation (2001).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.data.dataset import Dataset
from engine.data.encoding import derived_values, encode_column
from engine.data.schema import Column, Kind, Schema
from engine.evaluate.folds import trees_of
from engine.model.ensemble import Predictor
from engine.model.tree import Tree

_MOST_ROWS, _FEWEST_ROWS = 5000, 200
_MOST_WORK = 100_000_000
"""Rows asked about, times the trees or columns that each takes."""
_MOST_LEVELS = 20
_STEPS, _BINS = 40, 30
_MOST_CLASSES = 7


@dataclass(frozen=True, eq=False)
class Dependence:
    schema: Schema
    column: Column
    classes: tuple[int, ...]
    """Those that are followed: the focus, or else the commonest. (0,) for a numeric target."""
    probes: Floats
    """The encoded values that were tried. NaN comes last, if the column has blanks."""
    means: Floats
    """Probes by `classes`."""
    shares: Floats
    """The part of the table's weight that lies nearest to each probe."""
    edges: Floats
    histogram: Floats
    """The same between `edges`, which are empty where every value was tried and there are few."""
    overall: Floats
    """The mean prediction for the rows as they are."""
    n_rows: int
    left_out: float
    """The part of the weight beyond the probes: the far ends, or the rarest categories."""
    held: tuple[str, ...]
    """Formulas that read the column but could not follow it, as they also read one that the model lacks."""


def partial_dependence(model: Predictor, data: Dataset, name: str, progress: Progress) -> Dependence:
    schema = model.schema
    place = {column.name: at for at, column in enumerate(schema.columns)}
    index, column = place[name], schema.columns[place[name]]
    values, shares = data.distinct(index), np.bincount(data.ranks[index], data.weights, data.n_values[index] + 1)
    shares, blank = shares[:-1] / shares.sum(), shares[-1] / shares.sum()
    tried = _levels(shares) if column.has_levels else _steps(model, index, values, shares)
    near, edges, histogram = shares[tried], np.empty(0), np.empty(0)
    if not column.has_levels and len(values) > _MOST_LEVELS:
        inside = slice(tried[0], tried[-1] + 1)
        nearest = np.searchsorted(values[tried[:-1]] / 2 + values[tried[1:]] / 2, values[inside])
        near, edges = np.bincount(nearest, shares[inside], len(tried)).astype(float), _edges(column, values[inside])
        bins = np.searchsorted(edges[1:-1], values[inside], "right")
        histogram = np.bincount(bins, shares[inside], len(edges) - 1).astype(float)
    probes, near = (np.append(values[tried], np.nan), np.append(near, blank)) if blank else (values[tried], near)

    work = max(len(probes), 1) * max(len(trees_of(model)) * 3, len(schema.columns), 4 * schema.n_outputs)
    rows, weights = _some_rows(data, int(np.clip(_MOST_WORK // work, _FEWEST_ROWS, _MOST_ROWS)))
    matrix = data.matrix(rows)
    readers = [at for at in sorted(model.used_columns) if any(it.name == name for it in schema.columns[at].inputs)]
    followers = [at for at in readers if all(it.name in place for it in schema.columns[at].inputs)]
    classes = _classes(model, data)

    def mean() -> Floats:
        outputs = model.outputs(matrix) if isinstance(model, Tree) else model.answers(matrix, progress.silent()).outputs
        return np.asarray(weights @ outputs[:, classes])

    overall, means = mean(), np.empty((len(probes), len(classes)))
    for step, probe in enumerate(probes):
        progress.update(step / len(probes), "Asking the model")
        matrix[:, index] = probe
        for at in followers:
            sources = (place[it.name] for it in schema.columns[at].inputs)
            cells = {schema.columns[it].name: _decoded(schema.columns[it], matrix[:, it]) for it in sources}
            matrix[:, at] = encode_column(schema.columns[at], derived_values(schema.columns[at], cells))
        means[step] = mean()
    held = tuple(schema.columns[at].title for at in readers if at not in followers)
    left_out = max(1 - float(near.sum()), 0)
    return Dependence(
        schema, column, tuple(classes), probes, means, near, edges, histogram, overall, len(rows), left_out, held
    )


def _classes(model: Predictor, data: Dataset) -> list[int]:
    if model.focus is not None:
        return [model.focus]
    return sorted(np.argsort(-np.bincount(data.labels, data.weights), kind="stable")[:_MOST_CLASSES].tolist())


def _some_rows(data: Dataset, most: int) -> tuple[Indices, Floats]:
    """With weights that sum to 1. A heavier row is likelier to be drawn."""
    weights = np.ones(data.n_rows) if data.weights is None else data.weights
    if data.n_rows <= most:
        return np.arange(data.n_rows), weights / weights.sum()
    running = np.cumsum(weights[data.content_order])
    places = np.searchsorted(running, (np.arange(most) + 0.5) / most * running[-1])
    places, times = np.unique(places, return_counts=True)
    return data.content_order[places], times / most


def _levels(shares: Floats) -> Indices:
    commonest = np.argsort(-shares, kind="stable")[:_MOST_LEVELS]
    return np.sort(commonest[shares[commonest] > 0])


def _steps(model: Predictor, index: int, values: Floats, shares: Floats) -> Indices:
    """Places among `values`: evenly spaced, at quantiles, and on both sides of the model's cuts if those are few."""
    is_finite = np.isfinite(values)
    first, last = (int(is_finite.argmax()), len(values) - 1 - int(is_finite[::-1].argmax())) if len(values) else (0, -1)
    if last - first < _MOST_LEVELS:
        return np.arange(first, last + 1)
    running = np.cumsum(shares)
    quantiles = np.searchsorted(running, np.linspace(0.01, 0.99, _STEPS) * running[-1]).clip(first, last)
    low, high = values[quantiles[[0, -1]]]
    if reach := (high - low) / 2:  # a few far outliers would squeeze the rest into a corner
        first, last = int(np.searchsorted(values, low - reach)), int(np.searchsorted(values, high + reach, "right")) - 1
    even = np.searchsorted(values, np.linspace(values[first], values[last], _STEPS))
    questions = [tree.questions for tree in trees_of(model)]
    cuts = np.unique(np.concatenate([it.keys[np.repeat(it.columns == index, np.diff(it.starts))] for it in questions]))
    above = np.searchsorted(values, cuts[: 0 if len(cuts) > _STEPS else None], "right")
    return np.unique(np.concatenate([quantiles, even, above - 1, above]).clip(first, last))


def _edges(column: Column, values: Floats) -> Floats:
    """Each bin of whole numbers holds equally many of them."""
    if not column.format.whole:
        return np.linspace(values[0], values[-1], _BINS + 1)
    n_values = (values[-1] - values[0]) // column.step + 1
    width = -(-n_values // _BINS)
    return np.asarray(values[0] + (np.arange(-(-n_values // width) + 1) * width - 0.5) * column.step)


def _decoded(column: Column, encoded: Floats) -> pd.Series:
    if column.has_levels:
        return pd.Series(pd.Categorical.from_codes(np.nan_to_num(encoded, nan=-1).astype(int), pd.Index(column.keys)))
    return pd.Series(pd.to_datetime(np.rint(encoded * 1e6), unit="us") if column.kind is Kind.DATE else encoded)
