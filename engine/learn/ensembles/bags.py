"""The random draws of each member. They follow from the seed and the member's number alone, never from the threads."""

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Bytes, Floats
from engine.data.dataset import Dataset
from engine.data.sample import Sample, in_content_order, units_of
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
        self._sample = sample
        self._seed = seed
        self._order = in_content_order(data, sample.rows)
        self._units = units_of(data, sample.rows)
        self._are_single = bool((sample.sizes == 1).all())

    def times(self, member: int) -> Floats:
        """The factor by which each row of the sample counts in this member's bag."""
        random = np.random.default_rng([self._seed, member, _ROWS])
        if self._units is not None:
            n_units = int(self._units.max()) + 1
            return np.bincount(random.integers(n_units, size=n_units), minlength=n_units)[self._units].astype(float)
        sizes = self._sample.sizes
        times = np.empty(len(sizes))
        if self._are_single:
            times[self._order] = np.bincount(random.integers(len(sizes), size=len(sizes)), minlength=len(sizes))
        else:
            sizes = sizes[self._order]
            times[self._order] = random.multinomial(max(round(sizes.sum()), 1), sizes / sizes.sum()) / sizes
        return times

    def bag(self, member: int) -> Sample:
        return self._sample.scaled(self.times(member))


def in_bag(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> Bytes:
    """For each row of the sample that bagging or a forest was given, one packed bit per member that drew it."""
    bags = Bags(data, sample, settings.seed)
    packed = np.zeros((-(-settings.n_trees // 8), len(sample)), np.uint8)
    for member in range(settings.n_trees):
        progress.check()
        packed[member // 8] |= (bags.times(member) > 0).view(np.uint8) << np.uint8(7 - member % 8)
    return np.ascontiguousarray(packed.T)
