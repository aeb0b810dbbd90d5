"""C4.5's pruning, by a cautious estimate of each subtree's errors."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Bytes, Ints
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.growing import Grower
from engine.learn.losses import savings_by_split, worth_keeping
from engine.learn.pessimistic_kernel import Estimator, estimated_errors
from engine.learn.recounting import recounted
from engine.model.surgery import collapsed
from engine.model.tree import Stop, Tree

_ALLOWANCE = 0.1 + 1e-6  # the simpler choice may make this many more errors


@dataclass(frozen=True)
class _Rules:
    confidence: float
    z: float
    is_multiway: bool
    cut_ranks: Ints


@dataclass
class _Visit:
    place: int
    """The node whose place is being decided."""
    items: tuple[int, int, int]
    waiting: list[tuple[int, int, int, int, float]]
    heaviest: int
    errors: float = 0.0


def without_idle_splits(tree: Tree) -> Tree:
    """A subtree that makes no fewer training errors than a leaf becomes one."""
    savings = tree.summed_up(savings_by_split(tree, _errors(tree)))
    return collapsed(tree, np.asarray(savings > 1e-3), Stop.PRUNED)


def pruned(tree: Tree, grower: Grower, sample: Sample, progress: Progress) -> Tree:
    settings = grower.settings
    confidence, z, data = settings.confidence, NormalDist().inv_cdf(1 - settings.confidence), grower.columns.data
    if not (settings.subtree_raising and settings.missing == "fractional") or tree.n_nodes == 1:
        estimates = [estimated_errors(*it, confidence, z) for it in zip(tree.weight, _errors(tree), strict=True)]
        return collapsed(tree, worth_keeping(tree, savings_by_split(tree, np.array(estimates)), _ALLOWANCE))
    stand_in, splits = np.arange(tree.n_nodes, dtype=np.int32), (~tree.is_leaf).view(np.uint8)
    rules = _Rules(confidence, z, settings.branching == "multiway", _cut_ranks(tree, data))
    estimator = Estimator(tree, data, sample, stand_in, splits, rules)
    _prune_and_raise(estimator, stand_in, splits, len(sample), progress)
    if (stand_in == np.arange(tree.n_nodes)).all():
        return collapsed(tree, splits.view(bool))
    return recounted(tree, splits.view(bool), stand_in, grower, sample, progress)


def _cut_ranks(tree: Tree, data: Dataset) -> Ints:
    """For a node with one threshold in a column that lacks no value, the highest rank that goes left. Otherwise -1."""
    ranks = np.full(tree.n_nodes, -1, np.int32)
    for column in tree.needed_columns:
        if not (data.has_levels[column] or data.lacks_values[column]):
            nodes = np.flatnonzero((tree.column == column) & (tree.n_children == 2))
            thresholds = tree.questions.keys[tree.questions.starts[tree.question_starts[nodes]]]
            ranks[nodes] = np.searchsorted(data.distinct(column), thresholds, "right") - 1
    return ranks


def _errors(tree: Tree) -> np.ndarray:
    return tree.weight * (1 - tree.value.max(axis=1))


def _prune_and_raise(estimator: Estimator, stand_in: Ints, splits: Bytes, n_items: int, progress: Progress) -> None:
    """Bottom up, each node becomes a leaf, gives its place to its heaviest branch, or stays."""

    def visit(place: int, start: int, end: int, top: int) -> _Visit:
        progress.check()
        parts = estimator.children(stand_in[place], start, end, top)
        most = max(part[-1] for part in parts)
        return _Visit(place, (start, end, top), parts, max(part[0] for part in parts if part[-1] >= most - 1e-6))

    path = [visit(0, 0, n_items, n_items)]
    while path:
        here = path[-1]
        if here.waiting:
            child, start, end, top, _ = here.waiting.pop()
            if child >= 0 and splits[stand_in[child]]:
                path.append(visit(child, start, end, top))
            else:
                here.errors += estimator.leaf_errors(start, end)
            continue
        path.pop()
        as_leaf, as_branch = (
            estimator.leaf_errors(*here.items[:2]),
            estimator.subtree_errors(here.heaviest, *here.items),
        )
        if as_leaf <= min(here.errors, as_branch) + _ALLOWANCE:
            splits[stand_in[here.place]], here.errors = False, as_leaf
        elif as_branch <= here.errors + _ALLOWANCE:
            stand_in[here.place] = stand_in[here.heaviest]
            path.append(visit(here.place, *here.items))
            continue
        if path:
            path[-1].errors += here.errors
