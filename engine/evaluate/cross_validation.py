"""Cross-validation: the whole of training, pruning and all, is done again without each fold."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.data.dataset import Dataset
from engine.data.sample import assign_folds, in_content_order
from engine.evaluate.folds import Fold, trees_of, weights_of
from engine.evaluate.pruning_curve import nearest_in_size
from engine.learn import single, training
from engine.learn.methods import Settings
from engine.learn.training import Fit
from engine.model.ensemble import Predictor, tree_bytes
from engine.model.tree import Tree

_MOST_BYTES = 400_000_000
_MOST_FITS = 100


@dataclass(frozen=True, eq=False)
class Partition:
    data: Dataset
    """What to train on: the table itself, unless its counts were shared out."""
    train_rows: Indices
    test_rows: Indices
    test_weights: Floats


_last_assigned: WeakKeyDictionary[Dataset, tuple[tuple[int, int], Indices]] = WeakKeyDictionary()
"""Every view of a score asks for the folds again, and dealing a million rows takes a while."""


def partitions_of(data: Dataset, n_folds: int, settings: Settings) -> Iterator[Partition]:
    """They depend on the table and the seed alone, so that every method meets the same ones. None for a single row."""
    rows = np.arange(data.n_rows)
    asked, fold_of = _last_assigned.get(data, (None, rows))
    if asked != (n_folds, settings.seed):
        fold_of = assign_folds(data, rows, n_folds, settings.seed)
        _last_assigned[data] = (n_folds, settings.seed), fold_of
    if data.weights is not None and settings.weights_are_counts:
        yield from _partitions_of_counts(data, data.weights, fold_of, n_folds, settings.seed)
    elif data.n_rows > 1:
        for partition in range(min(n_folds, data.n_rows)):
            tested = rows[fold_of == partition]
            yield Partition(data, rows[fold_of != partition], tested, weights_of(data, tested))


def _partitions_of_counts(
    data: Dataset, counts: Floats, fold_of: Indices, n_folds: int, seed: int
) -> Iterator[Partition]:
    """A row that stands for many cases has them dealt among the folds, as if each had been a row of its own."""
    rows = np.arange(data.n_rows)
    order = in_content_order(data, rows)
    undealt = np.clip(np.ceil(counts) - 1, 0, 2.0**62).astype(np.int64)
    first_case = np.maximum(counts - undealt, 0)  # it keeps the row's stratified fold, and any fraction
    generator = np.random.default_rng(seed)
    for partition in range(n_folds):
        dealt = np.empty_like(undealt)
        dealt[order] = generator.binomial(undealt[order], 1 / (n_folds - partition))
        undealt -= dealt
        tested = dealt + first_case * (fold_of == partition)
        left = counts - tested
        trains = left > 1e-9 * counts
        if trains.any() and tested.any():
            remaining = replace(data, weights=np.where(trains, left, counts))
            yield Partition(remaining, rows[trains], rows[tested > 0], tested[tested > 0])


class _Memory:
    """The folds' latest models. Training is repeatable, so one that was dropped is just grown again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._fits: OrderedDict[Hashable, tuple[Fit, int]] = OrderedDict()

    def get(self, key: Hashable) -> Fit | None:
        with self._lock:
            if key not in self._fits:
                return None
            self._fits.move_to_end(key)
            return self._fits[key][0]

    def put(self, key: Hashable, fit: Fit) -> None:
        trees = trees_of(fit.sizes.largest if fit.sizes else fit.model)
        size = sum(map(tree_bytes, trees))
        with self._lock:
            self._fits[key] = fit, size
            while len(self._fits) > _MOST_FITS or sum(size for _, size in self._fits.values()) > _MOST_BYTES:
                self._fits.popitem(last=False)


_memory = _Memory()


def is_remembered(name: Hashable, n_folds: int) -> bool:
    return all(_memory.get((name, place)) for place in range(n_folds))


def grown_folds(
    name: Hashable,
    data: Dataset,
    partitions: Sequence[Partition],
    settings: Settings,
    n_leaves: int | None,
    progress: Progress,
) -> Iterator[Fold]:
    """`name` stands for the table, folds and settings. With `n_leaves`, each fold's tree is cut to about that size."""
    for place, partition in enumerate(partitions):
        stage = progress.part(
            place / len(partitions), (place + 1) / len(partitions), f"Testing on fold {place + 1} of {len(partitions)}"
        )
        stage.update(0)
        fit = _memory.get((name, place))
        if fit is None:
            fit = training.fit(partition.data, settings, partition.train_rows, stage)
            _memory.put((name, place), fit)
        yield Fold(_as_asked(fit, settings, n_leaves), data, partition.test_rows, partition.test_weights)


def _as_asked(fit: Fit, settings: Settings, n_leaves: int | None) -> Predictor:
    model = fit.model
    if not isinstance(model, Tree):
        quorum = settings.quorum if settings.rule == "majority" else None
        return model.with_rule(settings.rule, quorum) if model.rules else model
    if n_leaves is None:
        return model
    return nearest_in_size(fit.sizes or single.sizes_of(model), n_leaves)
