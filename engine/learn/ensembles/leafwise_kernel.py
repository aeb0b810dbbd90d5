"""Grows one tree of gradient boosting, always splitting the leaf that gains most.

The work on rows comes in jobs. `advance` does small ones itself, and stops at one that is worth sharing between
threads; the caller then has `run_lane` called for every lane, and advances again.
"""

import cython
import numpy as np

from engine.learn.ensembles.bins import BINS
from engine.model.tree import Stop

if not cython.compiled:
    from engine.base.views import ReadBytes, ReadInts
    from engine.learn.ensembles.bin_search_kernel import BinSearch
    from engine.learn.ensembles.histogram_builder_kernel import HistogramBuilder

COMPILED = cython.compiled
_BINS = cython.declare(cython.Py_ssize_t, BINS)
_NEW = cython.declare(cython.int, 0)
_ROOT = cython.declare(cython.int, 1)
_SPLIT = cython.declare(cython.int, 2)
_STEP = cython.declare(cython.int, 3)
_MAX_LEAVES = cython.declare(cython.int, Stop.MAX_LEAVES)
_MAX_DEPTH = cython.declare(cython.int, Stop.MAX_DEPTH)
_MIN_LEAF = cython.declare(cython.int, Stop.MIN_LEAF)
_NO_GAIN = cython.declare(cython.int, Stop.NO_GAIN)
_SPREAD_ROWS = cython.declare(cython.Py_ssize_t, 1000)


class Leafwise:
    """Nodes are numbered as they are made; a node's children are `left[node]` and the next."""

    def __init__(
        self,
        builder: HistogramBuilder,
        bin_search: BinSearch,
        n_bins: np.ndarray,
        nominal: np.ndarray,
        strips_per_tree: int,
        max_leaves: int,
        max_depth: int,
        learning_rate: float,
        longest_step: float,
        shared_work: int,
    ) -> None:
        """A job is shared if its rows times the strips reach `shared_work`."""
        self.builder = builder
        self.bin_search = bin_search
        self.n_bins = n_bins
        self.nominal = nominal.view(np.uint8)
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.longest_step = longest_step
        self.shared_work = shared_work
        self.cell_starts = np.zeros(strips_per_tree + 1, np.int64)
        # One histogram for each leaf, and one for each lane but the first to fill on its own.
        self.cells = np.empty(
            2 * int(np.sort(n_bins)[-strips_per_tree:].sum()) * (max_leaves + builder.n_lanes), np.int64
        )
        n_nodes = 2 * max_leaves - 1
        self.sides = np.zeros(n_nodes * _BINS, np.uint8)
        self.left, self.strip, self.depth, self.stop, self.slot = np.zeros((5, n_nodes), np.int32)
        self.gradient, self.word, self.left_gradient, self.left_word = np.zeros((4, n_nodes), np.int64)
        self.gain, self.value, self.rows, self.weight, self.missing_rows, self.variance = np.zeros((6, n_nodes))

    def begin(self, score: int, strips: ReadInts, learns: ReadBytes) -> None:
        self.score = score
        self.strips = strips
        self.learns = learns
        place: cython.Py_ssize_t
        for place in range(strips.shape[0]):
            self.cell_starts[place + 1] = self.cell_starts[place] + 2 * self.n_bins[strips[place]]
        self.size = self.cell_starts[strips.shape[0]]
        self.job = _NEW

    def advance(self) -> bool:
        """False once the tree is grown and the scores have taken its step."""
        lane: cython.Py_ssize_t
        with cython.nogil:
            while self.next_job():
                if self.is_shared:
                    break
                for lane in range(self.builder.n_lanes):
                    self.do_lane(lane)
        return self.job != _NEW

    def run_lane(self, lane: cython.Py_ssize_t) -> None:
        with cython.nogil:
            self.do_lane(lane)

    def do_lane(self, lane: cython.Py_ssize_t) -> None:
        place: cython.Py_ssize_t
        if self.job == _STEP:
            for place in range(self.n_nodes):
                if self.left[place] == 0:
                    self.builder.step(lane, place, self.score, self.value[place])
            return
        if self.job == _ROOT:
            self.builder.begin(lane, self.score, self.learns)
        else:
            self.builder.partition(lane, self.parent, self.left[self.parent], self.strip[self.parent], self.sides)
        if self.filled < 0:
            return
        at: cython.Py_ssize_t = self.size * (
            self.max_leaves + lane if self.is_shared and lane else self.slot[self.filled]
        )
        if self.is_shared or lane == 0:
            for place in range(at, at + self.size):
                self.cells[place] = 0
        self.builder.fill(lane, self.filled, self.strips, self.cell_starts, self.cells, at)

    def next_job(self) -> bool:
        """Take in what the last job found, and set up the next, if there is one."""
        if self.job == _STEP:
            self.job = _NEW
            return False
        n_rows: cython.Py_ssize_t = self.builder.n_rows
        if self.job == _NEW:
            self.job, self.n_nodes, self.filled = _ROOT, 1, 0
            self.slot[0], self.depth[0] = 0, 0
        else:
            self.take_in()
            self.parent = self.best_leaf()
            if self.parent < 0:
                self.job = _STEP
                n_rows //= 4
            else:
                self.job = _SPLIT
                self.split(self.parent)
                n_rows = self.builder.n_learning(self.parent) // 2
        self.is_shared = self.builder.n_lanes > 1 and n_rows * (self.strips.shape[0] + 4) >= self.shared_work
        return True

    def take_in(self) -> None:
        if self.filled < 0:
            return
        size: cython.Py_ssize_t = self.size
        at: cython.Py_ssize_t = size * self.slot[self.filled]
        place: cython.Py_ssize_t
        lane: cython.Py_ssize_t
        for lane in range(1, self.builder.n_lanes if self.is_shared else 1):
            other: cython.Py_ssize_t = size * (self.max_leaves + lane)
            for place in range(size):
                self.cells[at + place] += self.cells[other + place]
        if self.job == _ROOT:
            gradient: cython.longlong = 0
            word: cython.longlong = 0
            for place in range(0, self.cell_starts[1], 2):
                gradient += self.cells[place]
                word += self.cells[place + 1]
            self.make_leaf(0, gradient, word)
            self.noise = self.builder.spread(0, _SPREAD_ROWS) * self.weight[0] / self.rows[0]
            self.search(0)
            return
        # The larger child has inherited its parent's histogram.
        other = size * self.slot[self.parent]
        for place in range(size):
            self.cells[other + place] -= self.cells[at + place]
        self.search(self.left[self.parent])
        self.search(self.left[self.parent] + 1)

    def make_leaf(self, node: cython.Py_ssize_t, gradient: cython.longlong, word: cython.longlong) -> None:
        self.gradient[node], self.word[node] = gradient, word
        self.left[node], self.gain[node] = 0, 0.0
        self.rows[node] = self.builder.count(word) * self.builder.count_unit
        self.weight[node] = self.builder.hessian(word)
        step: cython.double = (
            self.learning_rate * self.builder.gradient(gradient) / (self.weight[node] + self.bin_search.ridge)
        )
        self.value[node] = min(max(step, -self.longest_step), self.longest_step)
        self.stop[node] = _MAX_LEAVES
        if self.depth[node] >= self.max_depth:
            self.stop[node] = _MAX_DEPTH
        elif self.builder.count(word) < 2 * self.bin_search.min_count:
            self.stop[node] = _MIN_LEAF

    def search(self, node: cython.Py_ssize_t) -> None:
        if self.stop[node] != _MAX_LEAVES:
            return
        at: cython.Py_ssize_t = self.size * self.slot[node]
        best: cython.Py_ssize_t = -1
        place: cython.Py_ssize_t
        self.bin_search.start(self.gradient[node], self.word[node], self.noise)
        for place in range(self.strips.shape[0]):
            strip: cython.Py_ssize_t = self.strips[place]
            if self.bin_search.search(
                self.cells, at + self.cell_starts[place], self.n_bins[strip], self.nominal[strip]
            ):
                best = place
        if best < 0:
            self.stop[node] = _NO_GAIN
            return
        strip, at = self.strips[best], at + self.cell_starts[best]
        self.bin_search.mark_sides(self.cells, at, self.n_bins[strip], self.nominal[strip], self.sides, node * _BINS)
        self.strip[node], self.gain[node] = strip, self.bin_search.gain
        self.left_gradient[node], self.left_word[node] = self.bin_search.left_gradient, self.bin_search.left_word
        self.missing_rows[node] = self.builder.count(self.cells[at + 1]) * self.builder.count_unit

    def best_leaf(self) -> cython.Py_ssize_t:
        best: cython.Py_ssize_t = -1
        node: cython.Py_ssize_t
        if self.n_nodes < 2 * self.max_leaves - 1:
            for node in range(self.n_nodes):
                if self.left[node] == 0 and self.gain[node] > (0.0 if best < 0 else self.gain[best]):
                    best = node
        return best

    def split(self, node: cython.Py_ssize_t) -> None:
        left: cython.Py_ssize_t = self.n_nodes
        self.n_nodes += 2
        self.left[node] = left
        self.depth[left] = self.depth[left + 1] = self.depth[node] + 1
        self.make_leaf(left, self.left_gradient[node], self.left_word[node])
        self.make_leaf(left + 1, self.gradient[node] - self.gradient[left], self.word[node] - self.word[left])
        smaller: cython.Py_ssize_t = left if self.rows[left] <= self.rows[left + 1] else left + 1
        self.slot[smaller], self.slot[2 * left + 1 - smaller] = self.n_nodes // 2, self.slot[node]
        may_split: cython.bint = self.stop[left] == _MAX_LEAVES or self.stop[left + 1] == _MAX_LEAVES
        self.filled = smaller if may_split and self.n_nodes < 2 * self.max_leaves - 1 else -1

    def measure_spread(self) -> None:
        """Fill `variance`, from a limited number of each leaf's rows: it is only shown."""
        node: cython.Py_ssize_t
        child: cython.Py_ssize_t
        with cython.nogil:
            for node in range(self.n_nodes - 1, -1, -1):
                if self.left[node] == 0:
                    self.variance[node] = self.builder.spread(node, _SPREAD_ROWS)
                    continue
                self.variance[node] = 0.0
                for child in range(self.left[node], self.left[node] + 2):
                    apart: cython.double = self.builder.gradient(self.gradient[child]) / self.weight[child]
                    apart -= self.builder.gradient(self.gradient[node]) / self.weight[node]
                    self.variance[node] += (
                        (self.variance[child] + apart * apart) * self.weight[child] / self.weight[node]
                    )
