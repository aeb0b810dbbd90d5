"""The work of gradient boosting that touches rows: gradients, histograms, partitions and scores.

The rows are cut into lanes, which threads can run side by side. Every sum is a whole number, so neither the lanes nor
their order changes a result. A row, and a histogram's cell, is a pair of them: the gradient, and a word that holds
the hessian above its `count_bits` and the row count in them.
"""

import cython
import numpy as np
from cython.cimports.libc.math import exp

from engine.learn.ensembles.bins import BINS

if not cython.compiled:
    from engine.base.views import Longs, ReadBytes, ReadInts

COMPILED = cython.compiled
_BINS = cython.declare(cython.Py_ssize_t, BINS)
_BLOCK = cython.declare(cython.Py_ssize_t, 4096)


class HistogramBuilder:
    def __init__(
        self,
        bins: np.ndarray,
        targets: np.ndarray,
        sizes: np.ndarray,
        weights: np.ndarray,
        scores: np.ndarray,
        classifies: bool,
        n_lanes: int,
        n_nodes: int,
    ) -> None:
        """`bins` is strips by rows. `scores`, one line per score, is updated in place.

        For classes it holds odds, the exponentials of the scores, so that a step takes no `exp` for each row.
        """
        n_rows = len(targets)
        self.bins = bins.ravel()
        self.targets = targets
        self.weights = weights
        self.scores = scores
        self.classifies = classifies
        self.zero_and_one = np.arange(2.0)  # compilers turn a comparison into a branch, which mispredicts
        self.n_rows = n_rows
        self.n_lanes = n_lanes
        self.count_unit = max(1.0, sizes.sum() / 2**26)
        counts = np.maximum(np.rint(sizes / self.count_unit), 1).astype(np.int64)
        count_bits, weight_bits = int(counts.sum()).bit_length(), int(weights.sum() + 1).bit_length()
        self.counts = counts
        self.count_bits = count_bits
        self.gradient_scale = 2.0 ** (56 - weight_bits)
        self.hessian_scale = 2.0 ** (62 - count_bits - weight_bits)
        self.gradient_unit = 1 / self.gradient_scale
        self.hessian_unit = 1 / self.hessian_scale
        self.count_mask = 2**count_bits - 1
        self.pairs = np.zeros(2 * n_rows, np.int64)
        self.gathered = np.empty(2 * _BLOCK * n_lanes, np.int64)
        self.order = np.empty(n_rows, np.int32)
        self.spare = np.empty(n_rows, np.int32)
        self.bounds = np.arange(n_lanes + 1, dtype=np.int64) * n_rows // n_lanes
        # Per lane and node, in `order`: where its learning rows start and end, then where its other rows do.
        self.spans = np.zeros((n_lanes, 4 * n_nodes), np.int64)

    def begin(self, lane: cython.Py_ssize_t, score: cython.Py_ssize_t, learns: ReadBytes) -> None:
        """Put every row at the root, and work out its pair for the next tree, which adds to `score`."""
        first: cython.Py_ssize_t = self.bounds[lane]
        end: cython.Py_ssize_t = self.bounds[lane + 1]
        n_scores: cython.Py_ssize_t = self.scores.shape[0]
        if n_scores > 1 and score == 0:
            self.make_probabilities(first, end)
        front: cython.Py_ssize_t = first
        back: cython.Py_ssize_t = first
        row: cython.Py_ssize_t
        for row in range(first, end):
            self.order[front] = row
            self.spare[back] = row
            front += cython.cast(cython.Py_ssize_t, learns[row])
            back = first + row + 1 - front
        for row in range(front, end):
            self.order[row] = self.spare[first + row - front]
        self.spans[lane, 0], self.spans[lane, 1], self.spans[lane, 2], self.spans[lane, 3] = first, front, front, end
        # Each class moves as if the others stood still, which overshoots by this much.
        caution: cython.double = n_scores / (n_scores - 1.0) if n_scores > 1 else 1.0
        place: cython.Py_ssize_t
        for place in range(first, front):
            row = self.order[place]
            hessian: cython.double = 1.0
            residual: cython.double = self.targets[row] - self.scores[0, row]
            if n_scores > 1:
                chance: cython.double = self.scores[score, row]
                residual = self.zero_and_one[1 if cython.cast(cython.int, self.targets[row]) == score else 0] - chance
                hessian = caution * chance * (1.0 - chance)
            elif self.classifies:
                chance = self.scores[0, row] / (1.0 + self.scores[0, row])
                residual = self.targets[row] - chance
                hessian = chance * (1.0 - chance)
            whole: cython.longlong = cython.cast(cython.longlong, hessian * self.weights[row] * self.hessian_scale)
            self.pairs[2 * row] = cython.cast(cython.longlong, residual * self.weights[row] * self.gradient_scale)
            self.pairs[2 * row + 1] = ((whole + 1) << self.count_bits) + self.counts[row]

    def make_probabilities(self, first: cython.Py_ssize_t, end: cython.Py_ssize_t) -> None:
        """Scale each row's odds to sum to 1."""
        row: cython.Py_ssize_t
        score: cython.Py_ssize_t
        for row in range(first, end):
            total: cython.double = 0.0
            for score in range(self.scores.shape[0]):
                total += self.scores[score, row]
            scale: cython.double = 1.0 / total
            for score in range(self.scores.shape[0]):
                self.scores[score, row] *= scale

    def partition(
        self,
        lane: cython.Py_ssize_t,
        node: cython.Py_ssize_t,
        left: cython.Py_ssize_t,
        strip: cython.Py_ssize_t,
        sides: ReadBytes,
    ) -> None:
        """Share the node's rows, in their order, between `left` and the node after it."""
        span: cython.Py_ssize_t
        place: cython.Py_ssize_t
        for span in range(0, 4, 2):
            first: cython.Py_ssize_t = self.spans[lane, 4 * node + span]
            end: cython.Py_ssize_t = self.spans[lane, 4 * node + span + 1]
            front: cython.Py_ssize_t = first
            back: cython.Py_ssize_t = first
            bins_at: cython.Py_ssize_t = strip * self.n_rows
            for place in range(first, end):
                row: cython.int = self.order[place]
                bin_: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.bins[bins_at + row])
                goes_right: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, sides[node * _BINS + bin_]) & 1
                self.order[front] = row
                self.spare[back] = row
                front += 1 - goes_right
                back += goes_right
            for place in range(end - front):
                self.order[front + place] = self.spare[first + place]
            self.spans[lane, 4 * left + span], self.spans[lane, 4 * left + span + 1] = first, front
            self.spans[lane, 4 * left + 4 + span], self.spans[lane, 4 * left + 5 + span] = front, end

    def fill(
        self,
        lane: cython.Py_ssize_t,
        node: cython.Py_ssize_t,
        strips: ReadInts,
        cell_starts: Longs,
        cells: Longs,
        at: cython.Py_ssize_t,
    ) -> None:
        """Add the node's learning rows to the histogram that starts `at` a place in `cells`."""
        own: cython.Py_ssize_t = 2 * _BLOCK * lane
        first: cython.Py_ssize_t = self.spans[lane, 4 * node]
        place: cython.Py_ssize_t
        while first < self.spans[lane, 4 * node + 1]:
            n_rows: cython.Py_ssize_t = min(_BLOCK, self.spans[lane, 4 * node + 1] - first)
            for place in range(n_rows):
                row: cython.Py_ssize_t = self.order[first + place]
                _put(self.gathered, own + 2 * place, self.pairs[2 * row], self.pairs[2 * row + 1])
            done: cython.Py_ssize_t = 0
            while done + 4 <= strips.shape[0]:
                self.fill_four(first, n_rows, own, strips, cell_starts, done, cells, at)
                done += 4
            while done < strips.shape[0]:
                bins_at: cython.Py_ssize_t = self.n_rows * cython.cast(cython.Py_ssize_t, strips[done])
                cells_at: cython.Py_ssize_t = at + cell_starts[done]
                for place in range(n_rows):
                    cell: cython.Py_ssize_t = cells_at + _twice(self.bins[bins_at + self.order[first + place]])
                    _add(cells, cell, self.gathered[own + 2 * place], self.gathered[own + 2 * place + 1])
                done += 1
            first += n_rows

    def fill_four(
        self,
        first: cython.Py_ssize_t,
        n_rows: cython.Py_ssize_t,
        own: cython.Py_ssize_t,
        strips: ReadInts,
        cell_starts: Longs,
        done: cython.Py_ssize_t,
        cells: Longs,
        at: cython.Py_ssize_t,
    ) -> None:
        """Four strips share the reading of a row, and their cells still fit in the processor's nearest cache."""
        bins_a: cython.Py_ssize_t = self.n_rows * cython.cast(cython.Py_ssize_t, strips[done])
        bins_b: cython.Py_ssize_t = self.n_rows * cython.cast(cython.Py_ssize_t, strips[done + 1])
        bins_c: cython.Py_ssize_t = self.n_rows * cython.cast(cython.Py_ssize_t, strips[done + 2])
        bins_d: cython.Py_ssize_t = self.n_rows * cython.cast(cython.Py_ssize_t, strips[done + 3])
        cells_a: cython.Py_ssize_t = at + cell_starts[done]
        cells_b: cython.Py_ssize_t = at + cell_starts[done + 1]
        cells_c: cython.Py_ssize_t = at + cell_starts[done + 2]
        cells_d: cython.Py_ssize_t = at + cell_starts[done + 3]
        place: cython.Py_ssize_t
        for place in range(n_rows):
            row: cython.Py_ssize_t = self.order[first + place]
            gradient: cython.longlong = self.gathered[own + 2 * place]
            word: cython.longlong = self.gathered[own + 2 * place + 1]
            a: cython.Py_ssize_t = cells_a + _twice(self.bins[bins_a + row])
            b: cython.Py_ssize_t = cells_b + _twice(self.bins[bins_b + row])
            c: cython.Py_ssize_t = cells_c + _twice(self.bins[bins_c + row])
            d: cython.Py_ssize_t = cells_d + _twice(self.bins[bins_d + row])
            _add(cells, a, gradient, word)
            _add(cells, b, gradient, word)
            _add(cells, c, gradient, word)
            _add(cells, d, gradient, word)

    def step(
        self, lane: cython.Py_ssize_t, leaf: cython.Py_ssize_t, score: cython.Py_ssize_t, amount: cython.double
    ) -> None:
        span: cython.Py_ssize_t
        place: cython.Py_ssize_t
        factor: cython.double = exp(amount) if self.classifies else 1.0
        for span in range(4 * leaf, 4 * leaf + 4, 2):
            for place in range(self.spans[lane, span], self.spans[lane, span + 1]):
                row: cython.Py_ssize_t = self.order[place]
                if self.classifies:
                    self.scores[score, row] = min(max(self.scores[score, row] * factor, 1e-100), 1e100)
                else:
                    self.scores[score, row] += amount

    def n_learning(self, node: cython.Py_ssize_t) -> cython.Py_ssize_t:
        total: cython.Py_ssize_t = 0
        lane: cython.Py_ssize_t
        for lane in range(self.n_lanes):
            total += self.spans[lane, 4 * node + 1] - self.spans[lane, 4 * node]
        return total

    def spread(self, node: cython.Py_ssize_t, most_rows: cython.Py_ssize_t) -> cython.double:
        """The variance of the steps that the node's first rows would each ask for, weighted by their hessians."""
        total: cython.double = 0.0
        weight: cython.double = 0.0
        squares: cython.double = 0.0
        lane: cython.Py_ssize_t
        place: cython.Py_ssize_t
        for lane in range(self.n_lanes):
            n_rows: cython.Py_ssize_t = min(most_rows, self.spans[lane, 4 * node + 1] - self.spans[lane, 4 * node])
            most_rows -= n_rows
            for place in range(self.spans[lane, 4 * node], self.spans[lane, 4 * node] + n_rows):
                gradient: cython.double = self.gradient(self.pairs[2 * self.order[place]])
                hessian: cython.double = self.hessian(self.pairs[2 * self.order[place] + 1])
                total += gradient
                weight += hessian
                squares += gradient * gradient / hessian
        return max(squares - total * total / weight, 0.0) / weight

    def gradient(self, whole: cython.longlong) -> cython.double:
        return whole * self.gradient_unit

    def hessian(self, word: cython.longlong) -> cython.double:
        return (word >> self.count_bits) * self.hessian_unit

    def count(self, word: cython.longlong) -> cython.longlong:
        return word & self.count_mask


def _twice(bin_: cython.uchar) -> cython.Py_ssize_t:
    return 2 * cython.cast(cython.Py_ssize_t, bin_)


def _put(pairs: Longs, at: cython.Py_ssize_t, gradient: cython.longlong, word: cython.longlong) -> None:
    pairs[at] = gradient
    pairs[at + 1] = word


def _add(pairs: Longs, at: cython.Py_ssize_t, gradient: cython.longlong, word: cython.longlong) -> None:
    """Both are read before either is written, so that the compiler can add them in one instruction."""
    _put(pairs, at, pairs[at] + gradient, pairs[at + 1] + word)
