# cython: infer_types=True
"""Finds the candidate splits of a guided tree: several at each of the first levels, and then the best alone."""

import cython
import numpy as np

from engine.base.progress import Progress
from engine.learn.ensembles.bins import BINS
from engine.learn.guided.params import LEAST_Z, LOOK_AHEAD, SearchLimits

if not cython.compiled:
    from engine.base.views import Flag, Index
    from engine.learn.guided.cuts_kernel import CutSearch
    from engine.learn.guided.evidence_kernel import SplitTest

_BINS = cython.declare(cython.Py_ssize_t, BINS)
_LONG_WORK = cython.declare(cython.Py_ssize_t, 3_000_000)  # sums from which a node is worth listening for Cancel


class LookAhead:
    """Split `s` divides node `parent[s]` into the nodes `2s + 1` and `2s + 2`. Node 0 is the root."""

    def __init__(
        self,
        bins: np.ndarray,
        n_bins: np.ndarray,
        nominal: np.ndarray,
        amounts: np.ndarray,
        test: SplitTest,
        limits: SearchLimits,
    ) -> None:
        """`bins` is rows by columns. `amounts` has, for each row, what it adds to a cell of `cuts_kernel`."""
        self.bins = bins.ravel()
        self.n_bins = n_bins
        self.nominal = nominal.view(np.uint8)
        self.amounts = amounts.ravel()
        self.test = test
        self.classifies = test.classifies
        self.n_columns, self.width = len(n_bins), amounts.shape[1]
        self.starts = np.append(0, np.cumsum(n_bins) * self.width).astype(np.int32)
        self.n_cells = self.starts[self.n_columns]
        self.tries = np.array(LOOK_AHEAD, np.int32)
        self.max_depth, self.min_split = limits.max_depth, limits.min_split - 1e-6
        self.least_spread, self.least_z = limits.least_spread, LEAST_Z
        cells = np.empty(self.n_cells * (2 * self.max_depth + 1))  # the root's histogram, then two for each level
        self.cells = cells
        self.cuts = CutSearch(cells, self.width, self.classifies, limits)
        self.merits = np.empty((self.max_depth + 1, self.n_columns))
        self.order = np.arange(len(amounts), dtype=np.int32)
        self.spare = np.empty(len(amounts), np.int32)
        most = limits.most_splits
        self.sums = np.empty((2 * most + 1, self.width))
        self.parent, self.depth, self.column, self.n_values = np.empty((4, most), np.int32)
        self.gain, self.z = np.empty((2, most))
        self.sides = np.empty(most * BINS, np.uint8)
        self.is_weak = np.zeros(2 * most + 1, np.uint8)  # whether the stopping threshold refused a split of the node
        self.n_splits = 0

    def run(self, root_rank: Index, progress: Progress) -> None:
        """Search below the root's split on its best column (0), its second best (1), and so on."""
        self.root_rank, self.progress, self.is_cancelled = root_rank, progress, False
        with cython.nogil:
            self.fill(0, self.order.shape[0], 0)
            self.expand(0, 0, 0, self.order.shape[0], 0)
        progress.check()

    def expand(self, node: Index, depth: Index, first: Index, end: Index, at: Index) -> None:
        """The node's rows lie from `first` to `end` in `order`, and its histogram starts `at` a place in `cells`."""
        self.cuts.enter(at, self.n_bins[0])
        for place in range(self.width):
            self.sums[node, place] = self.cuts.whole[place]
        if (end - first) * self.n_columns * self.width >= _LONG_WORK:
            with cython.gil:
                self.is_cancelled = self.progress.cancelled
        if self.is_cancelled or depth >= self.max_depth or self.sums[node, self.width - 1] < self.min_split:
            return
        for column in range(self.n_columns):
            self.merits[depth, column] = self.cuts.best(
                at + self.starts[column], self.n_bins[column], self.nominal[column]
            )
        for rank in range(self.tries[depth] if depth < self.tries.shape[0] else 1):
            best: Index = 0
            for column in range(self.n_columns):
                if self.merits[depth, column] > self.merits[depth, best] * (1 + 1e-9):
                    best = column
            if self.merits[depth, best] <= 0 or self.n_splits == self.gain.shape[0]:
                return
            self.merits[depth, best] = 0
            if depth or rank == self.root_rank:
                self.try_split(node, depth, best, first, end, at)

    def try_split(self, node: Index, depth: Index, column: Index, first: Index, end: Index, at: Index) -> None:
        """Keep the column's best split as a candidate, with its test on the real rows, and search below it."""
        split, left = self.n_splits, 2 * self.n_splits + 1
        looks_ahead: Flag = depth < self.tries.shape[0]
        self.note_split(node, depth, column, at)
        is_slight: Flag = self.aim_test(left) < self.least_spread
        if is_slight and not looks_ahead:
            return
        middle = self.partition(split, first, end)
        if not self.test.meets_threshold(self.order, first, middle, end):
            self.is_weak[node] = True
            return
        self.z[split] = 0.0 if is_slight else self.test.z_score(self.order, first, middle, end)
        if self.z[split] < self.least_z and not looks_ahead:
            return
        self.n_splits += 1
        largest = max(self.sums[left, self.width - 1], self.sums[left + 1, self.width - 1])
        if depth + 1 >= self.max_depth or largest < self.min_split:
            return
        left_at = (2 * depth + 1) * self.n_cells
        right_at = left_at + self.n_cells
        smaller_at, larger_at = (left_at, right_at)
        if middle - first <= end - middle:
            self.fill(first, middle, left_at)
        else:
            smaller_at, larger_at = right_at, left_at
            self.fill(middle, end, right_at)
        for place in range(self.n_cells):
            self.cells[larger_at + place] = self.cells[at + place] - self.cells[smaller_at + place]
        self.expand(left, depth + 1, first, middle, left_at)
        self.expand(left + 1, depth + 1, middle, end, right_at)

    def note_split(self, node: Index, depth: Index, column: Index, at: Index) -> None:
        """Write the column's best split, and its branches' sums, in the next free place."""
        split = self.n_splits
        self.cuts.enter(at, self.n_bins[0])
        at += self.starts[column]
        self.cuts.best(at, self.n_bins[column], self.nominal[column])
        self.parent[split], self.depth[split], self.column[split] = node, depth, column
        self.gain[split], self.n_values[split] = self.cuts.gain, self.cuts.n_values
        for place in range(self.width):
            self.sums[2 * split + 1, place] = self.sums[2 * split + 2, place] = 0
        for bin_ in range(self.n_bins[column]):
            self.sides[split * _BINS + bin_] = self.cuts.sides[bin_]
            child: Index = 2 * split + 1 + (self.cuts.sides[bin_] & 1)
            for place in range(self.width):
                self.sums[child, place] += self.cells[at + bin_ * self.width + place]

    def aim_test(self, left: Index) -> float:
        """Tell the test how the guide expects two branches to differ. Returns the sum of squares between them."""
        left_weight: float = 0.0
        right_weight: float = 0.0
        squares: float = 0.0
        for place in range(0 if self.classifies else 1, self.width - 1):
            left_weight += self.sums[left, place]
            right_weight += self.sums[left + 1, place]
        if min(left_weight, right_weight) <= 0:
            return -1.0
        for place in range(self.test.direction.shape[0]):
            apart = self.sums[left + 1, place] / right_weight - self.sums[left, place] / left_weight
            self.test.direction[place] = apart
            squares += apart * apart
        return squares * left_weight * right_weight / (left_weight + right_weight)

    def partition(self, split: Index, first: Index, end: Index) -> Index:
        """Move the left branch's rows to the front, in their order. Returns where the right branch's begin."""
        front: Index = first
        back: Index = 0
        column: Index = self.column[split]
        for place in range(first, end):
            row: Index = self.order[place]
            bin_ = cython.cast(cython.Py_ssize_t, self.bins[row * self.n_columns + column])
            goes_right = cython.cast(cython.Py_ssize_t, self.sides[split * _BINS + bin_]) & 1
            self.order[front] = self.spare[back] = row
            front += 1 - goes_right
            back += goes_right
        for place in range(back):
            self.order[front + place] = self.spare[place]
        return front

    def fill(self, first: Index, end: Index, at: Index) -> None:
        for place in range(at, at + self.n_cells):
            self.cells[place] = 0
        width, n_columns = self.width, self.n_columns
        for place in range(first, end):
            row: Index = self.order[place]
            a, b, c = self.amounts[width * row], self.amounts[width * row + 1], self.amounts[width * row + 2]
            for column in range(n_columns):
                bin_ = cython.cast(cython.Py_ssize_t, self.bins[row * n_columns + column])
                cell = at + self.starts[column] + width * bin_
                self.cells[cell] += a
                self.cells[cell + 1] += b
                self.cells[cell + 2] += c
                for more in range(3, width):
                    self.cells[cell + more] += self.amounts[width * row + more]
