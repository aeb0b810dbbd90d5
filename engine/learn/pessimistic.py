"""C4.5's pruning, by a cautious estimate of each subtree's errors.

From Quinlan, C4.5: Programs for Machine Learning (1993).
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Ints
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.growing import Grower
from engine.learn.losses import savings_by_split, worth_keeping
from engine.learn.pessimistic_kernel import ALLOWANCE, Estimator, estimated_errors
from engine.learn.recounting import recounted
from engine.model.surgery import collapsed
from engine.model.tree import Stop, Tree


@dataclass(frozen=True)
class _Params:
    confidence: float
    z: float
    is_multiway: bool
    cut_ranks: Ints


def without_idle_splits(tree: Tree) -> Tree:
    """A subtree that makes no fewer training errors than a leaf becomes one."""
    savings = tree.summed_up(savings_by_split(tree, _errors(tree)))
    return collapsed(tree, np.asarray(savings > 1e-3), Stop.PRUNED)


def pruned(tree: Tree, grower: Grower, sample: Sample, progress: Progress) -> Tree:
    """Cut off, or replace by its heaviest branch, each subtree that is not expected to make fewer errors."""
    settings = grower.settings
    confidence, z, data = settings.confidence, NormalDist().inv_cdf(1 - settings.confidence), grower.columns.data
    if not (settings.subtree_raising and settings.missing == "fractional") or tree.n_nodes == 1:
        estimates = [estimated_errors(*it, confidence, z) for it in zip(tree.weight, _errors(tree), strict=True)]
        return collapsed(tree, worth_keeping(tree, savings_by_split(tree, np.array(estimates)), ALLOWANCE))
    stand_in, splits = np.arange(tree.n_nodes, dtype=np.int32), (~tree.is_leaf).view(np.uint8)
    params = _Params(confidence, z, settings.branching == "multiway", _cut_ranks(tree, data))
    Estimator(tree, data, sample, stand_in, splits, params).prune_and_raise(progress)
    if (stand_in == np.arange(tree.n_nodes)).all():
        return collapsed(tree, splits.view(bool))
    return recounted(tree, splits.view(bool), stand_in, grower, sample, progress)


def _cut_ranks(tree: Tree, data: Dataset) -> Ints:
    """For a node with one threshold, the highest rank that goes left. Otherwise -1."""
    ranks = np.full(tree.n_nodes, -1, np.int32)
    for column in tree.needed_columns:
        if not data.has_levels[column]:
            nodes = np.flatnonzero((tree.column == column) & (tree.n_children == 2))
            thresholds = tree.questions.keys[tree.questions.starts[tree.question_starts[nodes]]]
            ranks[nodes] = np.searchsorted(data.distinct(column), thresholds, "right") - 1
    return ranks


def _errors(tree: Tree) -> np.ndarray:
    return tree.weight * (1 - tree.value.max(axis=1))
