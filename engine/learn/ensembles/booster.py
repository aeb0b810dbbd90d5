"""One run of gradient boosting, round by round."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from engine.base.memory import require_memory
from engine.base.progress import Progress
from engine.base.views import Bytes, Flags, Floats
from engine.data.sample import Sample
from engine.learn.ensembles.bin_search_kernel import BinSearch
from engine.learn.ensembles.bins import Strip
from engine.learn.ensembles.histogram_builder_kernel import HistogramBuilder
from engine.learn.ensembles.leafwise_kernel import Leafwise
from engine.learn.settings import Settings
from engine.learn.tree_settings import least_rows

RIDGE = 1.0
"""Added to a leaf's hessian, which keeps the step of a light leaf small."""
LEVEL_PRIOR = 1.0
"""Likewise for the order in which a category's values are cut."""
LEVEL_CHARGE = 0.64
"""The best two groups of values hold 2/π of the noise among them. That much is taken off the split's gain."""
LONGEST_STEP = 5.0
"""In log-odds. Newton's step has no bound where a leaf's rows are all surely, and wrongly, predicted."""
SHARED_WORK = 300_000
"""Rows times columns from which a job is worth waking other threads for."""


@dataclass(frozen=True, eq=False)
class Problem:
    """What every run on one sample shares. Arrays follow the sample's rows."""

    strips: list[Strip]
    bins: Bytes
    sample: Sample
    targets: Floats
    """Class indices, or numbers scaled to a mean of 0 and a variance of 1."""
    n_classes: int
    """0 for a numeric target."""

    @property
    def n_scores(self) -> int:
        return self.n_classes if self.n_classes > 2 else 1


class Booster:
    """Learns from the rows not `held`, and keeps the `scores` of all: for classes, as odds."""

    def __init__(
        self, problem: Problem, settings: Settings, held: Flags, n_lanes: int = 1, pool: Executor | None = None
    ) -> None:
        self._problem, self._settings, self._n_lanes, self._pool = problem, settings, n_lanes, pool
        self._held, self._learns = np.flatnonzero(held), ~held
        self._random = np.random.default_rng(settings.seed)
        sample, strips = problem.sample, problem.strips
        self.start = _start(problem, self._learns)
        first = np.exp(self.start) if problem.n_classes > 1 else self.start
        self._strips_per_tree = max(int(np.ceil(len(strips) * settings.column_share - 1e-9)), 1)
        min_leaf, max_leaves = _size_limits(settings, sample)
        n_bins = np.array([len(strip.lowest) + 1 for strip in strips], np.int32)
        n_cells = int(n_bins.sum() * settings.column_share) * (max_leaves + n_lanes)
        require_memory(8 * problem.n_scores * len(sample) + 16 * n_cells, "Use fewer classes, columns or leaves.")
        self.scores = np.repeat(first[:, None], len(sample), axis=1)
        builder = HistogramBuilder(
            problem.bins,
            problem.targets,
            sample.sizes,
            sample.weights,
            self.scores,
            problem.n_classes > 1,
            n_lanes,
            2 * max_leaves,
        )
        self._grower = Leafwise(
            builder,
            BinSearch(builder, min_leaf, RIDGE, LEVEL_PRIOR, LEVEL_CHARGE),
            n_bins,
            np.array([strip.is_nominal for strip in strips]),
            self._strips_per_tree,
            max_leaves,
            max_leaves if settings.max_depth is None else min(settings.max_depth, max_leaves),
            settings.learning_rate,
            LONGEST_STEP if problem.n_classes > 1 else np.inf,
            SHARED_WORK,
        )

    def add_round(self, progress: Progress, keep: Callable[[Leafwise, int], None] | None = None) -> None:
        """Grow one tree for each score. `keep` sees each, with its score's index, before the next overwrites it."""
        learns = self._learns
        if self._settings.row_share < 1:
            drawn = learns & (self._random.random(len(learns), np.float32) < self._settings.row_share)
            learns = drawn if drawn.any() else learns
        for score in range(self._problem.n_scores):
            progress.check()
            strips = self._random.permutation(len(self._problem.strips))[: self._strips_per_tree].astype(np.int32)
            self._grower.begin(score, strips, learns.view(np.uint8))
            while self._grower.advance():
                assert self._pool is not None
                others = [self._pool.submit(self._grower.run_lane, lane) for lane in range(1, self._n_lanes)]
                self._grower.run_lane(0)
                for other in others:
                    other.result()
            if keep:
                keep(self._grower, score)

    def held_loss(self) -> float:
        """The log loss or squared error, summed over the held rows by weight."""
        scores, targets = self.scores[:, self._held], self._problem.targets[self._held]
        if self._problem.n_classes < 2:
            losses = (scores[0] - targets) ** 2
        elif len(scores) == 1:
            losses = np.log1p(np.where(targets == 1, 1 / scores[0], scores[0]))
        else:
            losses = np.log(scores.sum(axis=0) / scores[targets.astype(int), np.arange(len(targets))])
        return float((losses * self._problem.sample.weights[self._held]).sum())


def _size_limits(settings: Settings, sample: Sample) -> tuple[int, int]:
    """The fewest rows in a leaf, and the most leaves. Left automatic, both grow with the table."""
    n_rows = float(sample.sizes.sum())
    min_leaf = min(least_rows(settings.min_leaf or int(np.clip(np.sqrt(n_rows) / 2 - 1, 1, 20)), n_rows), 2**52)
    max_leaves = settings.max_leaves or int(np.clip(np.sqrt(n_rows) / 2.5, 8, 31))
    return min_leaf, int(np.clip(n_rows // min_leaf, 1, min(max_leaves, len(sample))))


def _start(problem: Problem, learns: Flags) -> Floats:
    """The scores before any tree: each class's share, with half a row added so that none is impossible."""
    if problem.n_classes < 2:
        return np.zeros(1)
    weights = np.bincount(problem.targets[learns].astype(int), problem.sample.weights[learns], problem.n_classes) + 0.5
    logs = np.log(weights / weights.sum())
    return logs if problem.n_scores > 1 else logs[1:] - logs[0]
