# cython: infer_types=True
"""The best way to part one column's bins in two, going by the guide's estimates.

A cell holds `width` sums: the weight of each class or, for a number, its weighted sum and the weight; then the rows.
"""

import cython
import numpy as np

from engine.learn.ensembles.bins import BINS, EMPTY
from engine.learn.guided.params import LIST_CHARGE, SearchLimits
from engine.splits.criteria import CRITERIA

if not cython.compiled:
    from engine.base.views import Flag, Floats, Index
    from engine.splits.scorer_kernel import Scorer

_EMPTY = cython.declare(cython.int, EMPTY)
_SLACK = cython.declare(cython.double, 1e-6)  # a histogram made by subtraction is not exactly 0 where it is empty


class CutSearch:
    """After `enter` and `best`, the attributes `sides`, `gain` and `n_values` describe that column's best split."""

    def __init__(self, cells: np.ndarray, width: int, classifies: bool, limits: SearchLimits) -> None:
        self.cells = cells
        self.width = width
        self.classifies = classifies
        # At one node, F ranks two-way splits as the variance does.
        self.scorer = Scorer(limits.criterion if classifies else CRITERIA["variance"], classifies * (width - 1), 0)
        self.min_leaf = limits.min_leaf - _SLACK
        self.list_charge = LIST_CHARGE
        self.whole, self.left = np.empty((2, width))
        self.gain = 0.0
        self.keys = np.empty(BINS)
        self.sequence = np.empty(BINS, np.int32)
        self.sides = np.empty(BINS, np.uint8)

    def enter(self, at: Index, n_bins: Index) -> None:
        """Take the node's totals from any one column's cells."""
        for place in range(self.width):
            self.whole[place] = 0
            for bin_ in range(n_bins):
                self.whole[place] += self.cells[at + bin_ * self.width + place]
        self.write(self.scorer.both, self.whole)

    def best(self, at: Index, n_bins: Index, is_nominal: Flag) -> float:
        """The merit of the best split of the column whose cells start `at` a place, or 0. Bin 0 holds the blanks."""
        size = self.width - 1
        has_blanks: Flag = self.cells[at + size] > _SLACK
        best: float = 0.0
        best_gain: float = 0.0
        # Categories are cut in the order of their mean or, with three classes or more, of each class's share.
        for by in range(size if is_nominal and size > 2 else 1):
            length = self.line_up(at, n_bins, by if is_nominal else -1)
            self.n_values = length + has_blanks
            for blanks_left in range(2 if has_blanks else 1):
                for place in range(self.width):
                    self.left[place] = self.cells[at + place] if blanks_left else 0.0
                for last in range(length):
                    for place in range(self.width):
                        self.left[place] += self.cells[at + self.width * self.sequence[last] + place]
                    if min(self.left[size], self.whole[size] - self.left[size]) < self.min_leaf:
                        continue
                    ease = 1 / (1 + self.list_charge * max(min(last, length - last - 2), 0)) if is_nominal else 1.0
                    merit = ease * self.merit()
                    if merit > best * (1 + 1e-9):
                        best, best_gain = merit, ease * self.gain
                        is_heavier: Flag = 2 * self.left[size] >= self.whole[size]
                        goes_left: Flag = blanks_left > 0 if has_blanks else is_heavier
                        self.mark_sides(n_bins, is_nominal, length, last, 0 if goes_left else 1)
        self.gain = best_gain
        return best

    def line_up(self, at: Index, n_bins: Index, by: Index) -> Index:
        """Put the bins that hold rows in `sequence`: as they are, or by the share of sum `by`. Returns how many."""
        length: Index = 0
        for bin_ in range(1, n_bins):
            cell = at + self.width * bin_
            if self.cells[cell + self.width - 1] <= _SLACK:
                continue
            place = length
            if by >= 0:
                key = self.cells[cell + by] / max(self.weight_of(cell), 1e-300)
                while place > 0 and self.keys[place - 1] > key:
                    self.keys[place], self.sequence[place] = self.keys[place - 1], self.sequence[place - 1]
                    place -= 1
                self.keys[place] = key
            self.sequence[place] = bin_
            length += 1
        return length

    def mark_sides(self, n_bins: Index, is_nominal: Flag, length: Index, last: Index, blanks_side: Index) -> None:
        """Each bin's side, 0 or 1. A category that the node lacks goes with the blanks, and is marked `EMPTY`."""
        self.sides[0] = blanks_side
        if is_nominal:
            for bin_ in range(1, n_bins):
                self.sides[bin_] = blanks_side + _EMPTY
            for place in range(length):
                self.sides[self.sequence[place]] = place > last
            return
        last_bin: Index = n_bins - 1
        if last < length - 1:  # the middle of the gap between the bins that this node has rows in
            last_bin = (self.sequence[last] + self.sequence[last + 1] - 1) // 2
        for bin_ in range(1, n_bins):
            self.sides[bin_] = bin_ > last_bin

    def weight_of(self, cell: Index) -> float:
        weight: float = 0.0
        for place in range(0 if self.classifies else 1, self.width - 1):
            weight += self.cells[cell + place]
        return weight

    def merit(self) -> float:
        """Of parting `left` from the rest of `whole`. Sets `gain`, which adds up over a tree's splits."""
        self.write(self.scorer.pair, self.left)
        merit = self.scorer.measure_left()
        self.gain = self.scorer.information if self.scorer.by_information else merit
        if self.classifies and not self.scorer.by_test:  # those gains are per unit of weight
            self.gain *= self.scorer.table[self.scorer.both, self.scorer.weight]
        return merit

    def write(self, row: Index, cell: Floats) -> None:
        """Into the scorer's table. The guide's estimates have no noise to test, so each unit of weight is a row."""
        weight: float = 0.0
        for place in range(self.scorer.n_sums):
            self.scorer.table[row, place] = cell[place]
            weight += cell[place]
        for place in range(self.scorer.n_sums, self.scorer.width):
            self.scorer.table[row, place] = weight if self.classifies else cell[1]
