"""Grows the members of an ensemble whose trees are all of one method."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.parallel import thread_count
from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.sample import Sample, in_content_order
from engine.learn import single
from engine.learn.costs import AlteredPriors
from engine.learn.ensembles.bags import member_seed
from engine.learn.growing import Grower, columns_for
from engine.learn.settings import Settings
from engine.model.sparse_tree import FEWEST_CLASSES
from engine.model.tree import Tree
from engine.splits.criteria import CRITERIA


def for_member(own: Settings, ensemble: Settings, member: int, side_by_side: int) -> Settings:
    """`own` with the member's seed, and its part of the cores."""
    threads = max(thread_count(ensemble.threads) // side_by_side, 1)
    return replace(own, seed=member_seed(ensemble.seed, member), threads=threads)


class MemberGrower:
    """Safe on any thread. Members that are only grown, with nothing to prune or test, share one Grower."""

    def __init__(
        self,
        data: Dataset,
        settings: Settings,
        sample: Sample,
        progress: Progress,
        side_by_side: int,
        per_node: int | None = None,
    ) -> None:
        self._data, self._settings, self._progress = data, replace(settings, method=settings.base), progress.silent()
        self._side_by_side, self._per_node = side_by_side, per_node
        is_even = sample.weights is sample.sizes and (sample.sizes == 1).all()
        self.sample = (
            single.in_stable_order(data, settings, sample)
            if is_even
            else sample.take(in_content_order(data, sample.rows))
        )
        """The rows, in the order that a member's must keep."""
        self._grower: Grower | None = None
        learns_from_rows = settings.c45_guards or settings.discretise != "none"
        if settings.pruning == "none" and not learns_from_rows and not CRITERIA[settings.criterion].is_test:
            self._priors = AlteredPriors.of(data, settings, self.sample)
            self._seeds = np.random.default_rng(settings.seed).integers(2**32, size=settings.n_trees).tolist()
            is_sparse = data.schema.n_outputs >= FEWEST_CLASSES and settings.missing != "fractional"
            columns, allowed = columns_for(data, settings, sample, progress), np.arange(len(data.ranks), dtype=np.int32)
            self._grower = Grower(columns, self._settings, allowed, per_node, is_sparse=is_sparse)

    def grow(self, member: int, rows: Sample, columns: Sequence[int] | None = None) -> Tree:
        """The tree of that number, on `rows`. It splits only on `columns`."""
        if self._grower is None:
            own = for_member(self._settings, self._settings, member, self._side_by_side)
            return single.fit_tree(self._data, own, rows, self._progress, columns, self._per_node).tree
        grower = self._grower if columns is None else replace(self._grower, allowed=np.array(columns, np.int32))
        return self._priors.undone(grower.grow(self._priors.sample(rows), self._progress, seed=self._seeds[member]))
