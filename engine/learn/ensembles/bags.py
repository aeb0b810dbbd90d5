"""The random draws of each member. They follow from the seed and the member's number alone, never from the threads."""

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Bytes, Floats, Longs
from engine.data.dataset import Dataset
from engine.data.sample import Sample, in_content_order, units_of
from engine.learn.ensembles.bag_kernel import keep_drawn
from engine.learn.settings import Settings

_ROWS, _COLUMNS, _TREE = range(3)


def member_seed(seed: int, member: int) -> int:
    return int(np.random.default_rng([seed, member, _TREE]).integers(2**32))


def drawn_columns(n_columns: int, share: float, seed: int, member: int) -> list[int]:
    wanted = max(int(np.ceil(n_columns * share - 1e-9)), 1)
    return sorted(np.random.default_rng([seed, member, _COLUMNS]).permutation(n_columns)[:wanted].tolist())


class Bags:
    """Bootstrap samples: as many rows as the sample stands for, drawn with replacement, a group at a time."""

    def __init__(self, data: Dataset, sample: Sample, seed: int) -> None:
        self._sample, self._seed = sample, seed
        self._order = in_content_order(data, sample.rows)
        units, are_single = units_of(data, sample.rows), bool((sample.sizes == 1).all())
        if units is None and are_single:
            units = np.empty(len(sample), np.int32)
            units[self._order] = np.arange(len(sample), dtype=np.int32)
        self._units = None if units is None else units.astype(np.int32, copy=False)
        """What is drawn for each row: its group, or its place. None if the rows stand for different numbers of rows."""
        self._n_units = 0 if units is None else int(units.max()) + 1
        self._is_even = are_single and sample.weights is sample.sizes

    def times(self, member: int) -> Floats:
        """The factor by which each row of the sample counts in this member's bag."""
        if self._units is not None:
            return np.bincount(self._draws(member), minlength=self._n_units).take(self._units).astype(float)
        sizes, times = self._sample.sizes[self._order], np.empty(len(self._sample))
        times[self._order] = self._random(member).multinomial(max(round(sizes.sum()), 1), sizes / sizes.sum()) / sizes
        return times

    def bag(self, member: int) -> Sample:
        if self._units is None or not self._is_even:
            return self._sample.scaled(self.times(member))
        rows, counts = self._sample.rows, np.empty(self._n_units, np.int32)
        kept, times = np.empty_like(rows), np.empty(len(rows))
        n_kept = keep_drawn(self._draws(member), self._units, rows, counts, kept, times)
        sizes = times[:n_kept]
        return Sample(kept[:n_kept], sizes, sizes)

    def _draws(self, member: int) -> Longs:
        return self._random(member).integers(self._n_units, size=self._n_units)

    def _random(self, member: int) -> np.random.Generator:
        """A stored ensemble finds its out-of-bag rows by drawing again, so these draws must never change."""
        return np.random.default_rng([self._seed, member, _ROWS])


def in_bag(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> Bytes:
    """For each row of the sample that bagging or a forest was given, one packed bit per member that drew it."""
    bags = Bags(data, sample, settings.seed)
    packed = np.zeros((-(-settings.n_trees // 8), len(sample)), np.uint8)
    for member in range(settings.n_trees):
        progress.check()
        packed[member // 8] |= (bags.times(member) > 0).view(np.uint8) << np.uint8(7 - member % 8)
    return np.ascontiguousarray(packed.T)
