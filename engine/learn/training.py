"""Training by any method: the one way in."""

from dataclasses import dataclass

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Indices
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.ensembles.fitting import fit_ensemble
from engine.learn.methods import Settings
from engine.learn.single import fit_tree
from engine.model.ensemble import Predictor
from engine.model.pruning_path import PruningPath


@dataclass(frozen=True, eq=False)
class Fit:
    model: Predictor
    sizes: PruningPath | None = None
    remarks: tuple[str, ...] = ()
    """What the user should know about how it was grown."""


def fit(data: Dataset, settings: Settings, rows: Indices | None = None, progress: Progress | None = None) -> Fit:
    """Learn from `rows`, or from all of them."""
    sample, progress = sample_for(data, settings, rows), progress or Progress()
    if settings.is_ensemble:
        return Fit(fit_ensemble(data, settings, sample, progress))
    grown = fit_tree(data, settings, sample, progress)
    return Fit(grown.tree, grown.sizes, grown.remarks)


def sample_for(data: Dataset, settings: Settings, rows: Indices | None = None) -> Sample:
    """The rows with their weights, which add up to the number of rows that they stand for."""
    plain = Sample.of(np.arange(data.n_rows) if rows is None else rows)
    if data.weights is None and not settings.balance_classes:
        return plain
    weights = plain.weights if data.weights is None else data.weights[plain.rows]
    sizes = weights if settings.weights_are_counts else plain.sizes
    weights = weights if settings.weights_are_counts else weights / weights.max()
    if settings.balance_classes:
        labels, rising = data.labels[plain.rows], np.argsort(weights)
        weights = weights / np.bincount(labels[rising], weights[rising])[labels]
    # Summed in rising order, so that the order of the rows does not change the last digit.
    return Sample(plain.rows, sizes, np.maximum(weights * (np.sort(sizes).sum() / np.sort(weights).sum()), 1e-100))
