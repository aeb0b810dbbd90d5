"""Cross-validation: the whole of training, pruning and all, is done again without each fold."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.evaluate.trials import Fold, Trial
from engine.learn import single, training
from engine.learn.methods import Settings
from engine.learn.training import Fit
from engine.model.ensemble import Predictor
from engine.model.tree import Tree

_MOST_BYTES = 200_000_000
_MOST_FITS = 100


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
        model = fit.model
        trees = model.members if not isinstance(model, Tree) else [fit.sizes.largest if fit.sizes else model]
        size = sum(3000 + 120 * tree.n_nodes + 2 * tree.value.nbytes for tree in trees)
        with self._lock:
            self._fits[key] = fit, size
            while len(self._fits) > _MOST_FITS or sum(size for _, size in self._fits.values()) > _MOST_BYTES:
                self._fits.popitem(last=False)


_memory = _Memory()


def is_remembered(name: Hashable, n_folds: int) -> bool:
    return all(_memory.get((name, place)) for place in range(n_folds))


def fold_trials(
    name: Hashable, data: Dataset, folds: Sequence[Fold], settings: Settings, n_leaves: int | None, progress: Progress
) -> Iterator[Trial]:
    """`name` stands for the table, folds and settings. With `n_leaves`, each fold's tree is cut to about that size."""
    for place, fold in enumerate(folds):
        stage = progress.part(
            place / len(folds), (place + 1) / len(folds), f"Testing on fold {place + 1} of {len(folds)}"
        )
        stage.update(0)
        fit = _memory.get((name, place))
        if fit is None:
            fit = training.fit(fold.data, settings, fold.train_rows, stage)
            _memory.put((name, place), fit)
        yield Trial(_as_asked(fit, settings, n_leaves), data, fold.test_rows, fold.test_weights)


def _as_asked(fit: Fit, settings: Settings, n_leaves: int | None) -> Predictor:
    model = fit.model
    if not isinstance(model, Tree):
        return (
            model.with_rule(settings.rule, settings.quorum if settings.rule == "majority" else None)
            if model.rules
            else model
        )
    if n_leaves is None:
        return model
    sizes = fit.sizes or single.sizes_of(model)
    return sizes.tree(int(np.abs(np.log(sizes.n_leaves / n_leaves)).argmin()))
