"""Cross-validation: the whole of training, pruning and all, is done again without each fold."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base.cache import Cache
from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.data.dataset import Dataset
from engine.data.sample import assign_folds, in_content_order
from engine.evaluate.folds import Fold, trees_of, weights_of
from engine.evaluate.pruning_curve import nearest_in_size
from engine.learn import single, training
from engine.learn.method import Fit
from engine.learn.settings import Settings
from engine.model.ensemble import Predictor, tree_bytes
from engine.model.tree import Tree


@dataclass(frozen=True, eq=False)
class Partition:
    data: Dataset
    """What to train on: the table itself, unless its counts were shared out."""
    train_rows: Indices
    test_rows: Indices
    test_weights: Floats


def partitions_of(data: Dataset, n_folds: int, seed: int, cache: Cache) -> Iterator[Partition]:
    """They depend on the table and the seed alone, so that every method meets the same ones. None for a single row."""
    rows = np.arange(data.n_rows)
    # Every view of a score asks for the folds again, and dealing a million rows takes a while.
    fold_of = cache.latest("folds", (data, n_folds, seed), lambda: assign_folds(data, rows, n_folds, seed))
    if data.weights is not None and data.weights_are_counts and data.groups is None:
        yield from _partitions_of_counts(data, data.weights, fold_of, n_folds, seed)
    elif data.n_rows > 1:
        for fold in range(fold_of.max() + 1):
            tested = rows[fold_of == fold]
            yield Partition(data, rows[fold_of != fold], tested, weights_of(data, tested))


def _partitions_of_counts(
    data: Dataset, counts: Floats, fold_of: Indices, n_folds: int, seed: int
) -> Iterator[Partition]:
    """A row that stands for many cases has them dealt among the folds, as if each had been a row of its own."""
    rows = np.arange(data.n_rows)
    order = in_content_order(data, rows)
    undealt = np.clip(np.ceil(counts) - 1, 0, 2.0**62).astype(np.int64)
    first_case = np.maximum(counts - undealt, 0)  # it keeps the row's stratified fold, and any fraction
    generator = np.random.default_rng(seed)
    for fold in range(n_folds):
        dealt = np.empty_like(undealt)
        dealt[order] = generator.binomial(undealt[order], 1 / (n_folds - fold))
        undealt -= dealt
        tested = dealt + first_case * (fold_of == fold)
        left = counts - tested
        trains = left > 1e-9 * counts
        if trains.any() and tested.any():
            remaining = replace(data, weights=np.where(trains, left, counts))
            yield Partition(remaining, rows[trains], rows[tested > 0], tested[tested > 0])


def is_remembered(name: Hashable, n_folds: int, cache: Cache) -> bool:
    return all((name, place) in cache for place in range(n_folds))


def grown_folds(
    name: Hashable,
    data: Dataset,
    partitions: Sequence[Partition],
    settings: Settings,
    n_leaves: int | None,
    cache: Cache,
    progress: Progress,
) -> Iterator[Fold]:
    """A model for each partition, grown when it is asked for. With `n_leaves`, a tree is cut to about that size.

    `name` stands for the table, partitions and settings. A model that the cache has dropped is just grown again.
    """
    for place, partition in enumerate(partitions):
        message = f"Testing on fold {place + 1} of {len(partitions)}"
        stage = progress.part(place / len(partitions), (place + 1) / len(partitions), message)
        stage.update(0)
        grow = partial(training.fit, partition.data, settings, partition.train_rows, stage)
        fit = cache.get((name, place), grow, partial(_bytes, n_rows=len(partition.train_rows)))
        yield Fold(
            _as_asked(fit, settings, n_leaves),
            data,
            partition.test_rows,
            partition.test_weights,
            guide=fit.guide,
            sizes=fit.sizes,
        )


def _bytes(fit: Fit, n_rows: int) -> int:
    kept_sample = 20 * n_rows if fit.sizes and fit.sizes.trees else 0  # from which the other sizes are counted
    return kept_sample + sum(map(tree_bytes, trees_of(fit.sizes.largest if fit.sizes else fit.model)))


def _as_asked(fit: Fit, settings: Settings, n_leaves: int | None) -> Predictor:
    model = fit.model
    if not isinstance(model, Tree):
        quorum = settings.quorum if settings.rule == "majority" else None
        return model.with_rule(settings.rule, quorum) if model.rules else model
    if n_leaves is None:
        return model
    return nearest_in_size(fit.sizes or single.sizes_of(model), n_leaves)
