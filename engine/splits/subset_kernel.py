# cython: infer_types=True
"""The best two subsets of a category's values.

For two classes or a number, the best split is a cut in the order of the values' rates: Breiman, Friedman, Olshen and
Stone, Classification and Regression Trees (1984). For more classes, a few values are tried in every way.
"""

import cython
import numpy as np

if not cython.compiled:
    from engine.base.bits import lowest_bit
    from engine.base.views import Flag, Index, Ints
    from engine.splits.histogram_kernel import Histogram
    from engine.splits.scorer_kernel import Scorer
    from engine.splits.threshold_kernel import ThresholdSearch

_MOST_TO_TRY_ALL = cython.declare(cython.int, 12)
_FEW_POOLS = cython.declare(cython.int, 6)
_MOST_ORDERS = cython.declare(cython.int, 8)
_MOST_CLIMBS = cython.declare(cython.int, 10)


class SubsetSearch:
    """Reads the scorer's `runs` rows, and writes each one's side into `groups`."""

    def __init__(self, histogram: Histogram, thresholds: ThresholdSearch, scorer: Scorer, groups: Ints) -> None:
        self.histogram, self.thresholds, self.scorer, self.groups = histogram, thresholds, scorer, groups
        self.sides, self.pool_of = np.empty((2, groups.shape[0]), np.int32)
        self.keys = np.empty(groups.shape[0])
        self.pure_run = np.empty(scorer.n_sums, np.int32)
        self.class_weights = np.empty(scorer.n_sums)

    def search(self, n_runs: Index, least: float) -> float:
        """The merit of the best split with `least` rows on each side, or -1."""
        self.n_pools, self.least, self.bar = n_runs, least, -1.0
        if self.thresholds.to_beat > 0 and self.gain_if_all_apart() < self.thresholds.to_beat:
            return -1.0
        if n_runs == 2 or self.scorer.n_sums <= 2:
            return self.scan_by_rate(0)
        self.pool(n_runs)
        if n_runs <= _MOST_TO_TRY_ALL or self.n_pools <= _FEW_POOLS:
            self.try_all()
        else:
            self.thresholds.to_beat = -1.0  # a poor start may still climb to a winner
            self.scan_heaviest_classes()
            if self.bar >= 0:
                self.climb()
        if self.bar < 0:
            return -1.0
        self.arrange()
        for run in range(n_runs):
            self.groups[run] = self.groups[self.pool_of[run]]
        return self.scorer.measure_left()

    def gain_if_all_apart(self) -> float:
        """By squares. No two subsets gain more than a branch for each value would."""
        between: float = 0.0
        for run in range(self.n_pools + 1):
            row = self.scorer.runs + run if run < self.n_pools else self.scorer.both
            squares: float = 0.0
            for label in range(self.scorer.n_sums):
                squares += self.scorer.table[row, label] * self.scorer.table[row, label]
            between += (squares if run < self.n_pools else -squares) / self.scorer.table[row, self.scorer.weight]
        return between / self.thresholds.whole()

    def pool(self, n_runs: Index) -> None:
        """Values that hold only one class, the same, are never worth parting, unless the limit on size binds."""
        runs = self.scorer.runs
        may_pool: Flag = not self.scorer.by_test and self.scorer.left_out == 0
        for run in range(n_runs):
            may_pool = may_pool and self.scorer.table[runs + run, self.scorer.size] >= self.least
        for label in range(self.scorer.n_sums):
            self.pure_run[label] = -1
        self.n_pools = 0
        for run in range(n_runs):
            n_held = own = cython.cast(cython.Py_ssize_t, 0)
            for label in range(self.scorer.n_sums):
                is_held = cython.cast(cython.Py_ssize_t, self.scorer.table[runs + run, label] > 0)
                n_held, own = n_held + is_held, own + label * is_held
            self.pool_of[run] = run
            if may_pool and n_held == 1:
                if self.pure_run[own] >= 0:
                    self.pool_of[run] = self.pure_run[own]
                    self.scorer.add(runs + self.pure_run[own], runs + run, 1.0)
                    continue
                self.pure_run[own] = run
            self.histogram.order[self.n_pools] = run
            self.n_pools += 1

    def scan_by_rate(self, label: Index) -> float:
        for place in range(self.n_pools if self.n_pools > 2 else 0):
            row = self.scorer.runs + self.histogram.order[place]
            self.keys[place] = self.scorer.table[row, label] / self.scorer.table[row, self.scorer.weight]
        if self.n_pools > 2:
            self.sort(self.n_pools)
        merit = self.thresholds.search(self.n_pools, self.least, -1, self.scorer.by_ratio)
        if self.is_better(merit):
            for place in range(self.n_pools):
                self.groups[self.histogram.order[place]] = place >= self.thresholds.cut
        return merit

    def sort(self, n_runs: Index) -> None:
        """Put the histogram's `order` in that of the rising `keys`, by Shell's method."""
        gap: Index = 1
        while 9 * gap < n_runs:
            gap = 3 * gap + 1
        while gap:
            for place in range(gap, n_runs):
                key, run, hole = self.keys[place], self.histogram.order[place], place
                while hole >= gap and self.keys[hole - gap] > key:
                    self.keys[hole], self.histogram.order[hole] = (
                        self.keys[hole - gap],
                        self.histogram.order[hole - gap],
                    )
                    hole -= gap
                self.keys[hole], self.histogram.order[hole] = key, run
            gap //= 3

    def scan_heaviest_classes(self) -> None:
        for label in range(self.scorer.n_sums):
            self.class_weights[label] = self.scorer.table[self.scorer.both, label]
        for _turn in range(min(self.scorer.n_sums, _MOST_ORDERS)):
            heaviest: Index = 0
            for label in range(self.scorer.n_sums):
                if self.class_weights[label] > self.class_weights[heaviest]:
                    heaviest = label
            self.class_weights[heaviest] = -1.0
            self.scan_by_rate(heaviest)

    def is_better(self, merit: float) -> cython.bint:
        if merit <= self.bar:
            return False
        self.bar = merit + 1e-13 * max(merit, 1.0)
        return True

    def arrange(self) -> None:
        """Take up the best split so far."""
        self.scorer.clear(self.scorer.pair)
        for place in range(self.n_pools):
            run = self.histogram.order[place]
            self.sides[run] = 1
            if self.groups[run] == 0:
                self.switch(run)

    def switch(self, run: Index) -> cython.bint:
        """Move a value across. Returns False if a glance at the squares shows that this is not the best so far."""
        pair, both, row, sign = self.scorer.pair, self.scorer.both, self.scorer.runs + run, 2.0 * self.sides[run] - 1
        self.sides[run] = 1 - self.sides[run]
        if not self.scorer.by_squares:
            self.scorer.add(pair, row, sign)
            return True
        at = self.scorer.weight
        left, weight = self.scorer.table[pair, at] + sign * self.scorer.table[row, at], self.scorer.table[both, at]
        self.scorer.table[pair, at] = left
        self.scorer.table[pair, at + 1] += sign * self.scorer.table[row, at + 1]
        squares: float = 0.0
        for label in range(at):
            own = self.scorer.table[pair, label] + sign * self.scorer.table[row, label]
            self.scorer.table[pair, label] = own
            surplus = own * weight - self.scorer.table[both, label] * left
            squares += surplus * surplus
        bar = max(self.bar, self.thresholds.to_beat) * (weight + self.scorer.left_out)
        return squares > bar * weight * left * (weight - left)

    def improves(self) -> cython.bint:
        """Keeps the sides as they are now, if they are the best so far."""
        left = self.scorer.table[self.scorer.pair, self.scorer.size]
        is_allowed: Flag = min(left, self.scorer.table[self.scorer.both, self.scorer.size] - left) >= self.least
        if not (is_allowed and self.is_better(self.scorer.measure_left())):
            return False
        for place in range(self.n_pools):
            self.groups[self.histogram.order[place]] = self.sides[self.histogram.order[place]]
        return True

    def try_all(self) -> None:
        """In Gray-code order, so that each subset is one switch from the last."""
        for place in range(self.n_pools):
            self.groups[self.histogram.order[place]] = 1
        self.arrange()
        for step in range(1, 1 << (self.n_pools - 1)):
            if self.switch(self.histogram.order[lowest_bit(step)]):
                self.improves()

    def climb(self) -> None:
        """Move single values across while that helps."""
        self.arrange()
        for _turn in range(_MOST_CLIMBS):
            before = self.bar
            for place in range(self.n_pools):
                if not (self.switch(self.histogram.order[place]) and self.improves()):
                    self.switch(self.histogram.order[place])
            if self.bar == before:
                break
