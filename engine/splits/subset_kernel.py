# cython: infer_types=True
"""The best two subsets of a category's values."""

import cython
import numpy as np

if not cython.compiled:
    from engine.base.views import Floats, Index, Ints
    from engine.splits.scorer_kernel import Scorer

_MOST_TO_TRY_ALL = cython.declare(cython.int, 12)
_MOST_ORDERS = cython.declare(cython.int, 8)
_MOST_CLIMBS = cython.declare(cython.int, 10)


def sort_by(order: Ints, keys: Floats, n_runs: Index) -> None:
    """Fill `order` with the places of the rising `keys`, by heapsort."""
    for place in range(n_runs):
        order[place] = place
    for place in range(n_runs // 2 - 1, -1, -1):
        sift(order, keys, place, n_runs)
    for end in range(n_runs - 1, 0, -1):
        order[0], order[end] = order[end], order[0]
        sift(order, keys, 0, end)


def sift(order: Ints, keys: Floats, place: Index, end: Index) -> None:
    while 2 * place + 1 < end:
        child = 2 * place + 1
        if child + 1 < end and keys[order[child + 1]] > keys[order[child]]:
            child += 1
        if keys[order[child]] <= keys[order[place]]:
            return
        order[place], order[child] = order[child], order[place]
        place = child


class Subsets:
    """Reads the scorer's `runs` rows, and writes each one's side into `groups`."""

    def __init__(self, scorer: Scorer, groups: Ints) -> None:
        self.scorer = scorer
        self.groups = groups
        self.order = np.empty(groups.shape[0], np.int32)
        self.sides = np.empty(groups.shape[0], np.int32)
        self.keys = np.empty(groups.shape[0])
        self.classes = np.zeros(scorer.n_sums, np.int32)
        self.class_keys = np.empty(scorer.n_sums)

    def search(self, n_runs: Index, least: float) -> float:
        """The merit of the best split with `least` rows on each side, or -1."""
        self.n_runs, self.least, self.bar = n_runs, least, -1.0
        if n_runs == 2 or self.scorer.n_sums <= 2:
            self.scan_by_rate(0)
        elif self.rank_classes() <= 2:
            self.scan_by_rate(self.classes[0])
        elif n_runs <= _MOST_TO_TRY_ALL:
            self.try_all()
        else:
            for place in range(min(self.rank_classes(), _MOST_ORDERS)):
                self.scan_by_rate(self.classes[place])
            if self.bar >= 0:
                self.climb()
        if self.bar < 0:
            return -1.0
        self.arrange(self.groups)
        return self.scorer.measure(self.scorer.pair, 2)

    def rank_classes(self) -> Index:
        """Put the heaviest classes first in `classes`, and count those that have any weight."""
        self.scorer.total(self.scorer.runs, self.n_runs)
        n_present: Index = 0
        for label in range(self.scorer.n_sums):
            self.class_keys[label] = -self.scorer.totals[label]
            n_present += self.scorer.totals[label] > 0
        sort_by(self.classes, self.class_keys, self.scorer.n_sums)
        return n_present

    def arrange(self, sides: Ints) -> None:
        self.scorer.clear(self.scorer.pair)
        self.scorer.clear(self.scorer.pair + 1)
        for run in range(self.n_runs):
            self.sides[run] = sides[run]
            self.scorer.add(self.scorer.pair + sides[run], self.scorer.runs + run, 1.0)

    def gather_right(self) -> None:
        for run in range(self.n_runs):
            self.sides[run] = 1
        self.arrange(self.sides)

    def switch(self, run: Index) -> None:
        self.scorer.add(self.scorer.pair + self.sides[run], self.scorer.runs + run, -1.0)
        self.sides[run] = 1 - self.sides[run]
        self.scorer.add(self.scorer.pair + self.sides[run], self.scorer.runs + run, 1.0)

    def improves(self) -> cython.bint:
        pair, size = self.scorer.pair, self.scorer.size
        if min(self.scorer.table[pair, size], self.scorer.table[pair + 1, size]) < self.least:
            return False
        merit = self.scorer.measure(pair, 2)
        if merit <= self.bar:
            return False
        self.bar = merit + 1e-13 * max(merit, 1.0)
        return True

    def keep(self) -> None:
        for run in range(self.n_runs):
            self.groups[run] = self.sides[run]

    def scan_by_rate(self, label: Index) -> None:
        """For two classes or a number, the best split is among these."""
        for run in range(self.n_runs):
            row = self.scorer.runs + run
            self.keys[run] = self.scorer.table[row, label] / self.scorer.table[row, self.scorer.weight]
        sort_by(self.order, self.keys, self.n_runs)
        self.gather_right()
        cut: Index = 0
        for place in range(1, self.n_runs):
            self.switch(self.order[place - 1])
            if self.improves():
                cut = place
        for place in range(self.n_runs if cut else 0):
            self.groups[self.order[place]] = place >= cut

    def try_all(self) -> None:
        """In Gray-code order, so that each subset is one switch from the last."""
        self.gather_right()
        for step in range(1, 1 << (self.n_runs - 1)):
            run = 0
            while not (step >> run) & 1:
                run += 1
            self.switch(run)
            if self.improves():
                self.keep()

    def climb(self) -> None:
        """Move single values across while that helps."""
        self.arrange(self.groups)
        for _turn in range(_MOST_CLIMBS):
            before = self.bar
            for run in range(self.n_runs):
                self.switch(run)
                if not self.improves():
                    self.switch(run)
            if self.bar == before:
                break
        self.keep()
