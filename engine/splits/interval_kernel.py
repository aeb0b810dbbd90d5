# cython: infer_types=True
"""Turns a numeric column into a few intervals.

K-means is the exact dynamic programme of Fisher, On Grouping for Maximum Homogeneity (1958).
"""

import cython
import numpy as np
from cython.cimports.libc.math import floor

from engine.splits.params import SplitParams

if not cython.compiled:
    from engine.base.views import Flag, FloatGrid, Index
    from engine.splits.decimals_kernel import short_decimal, threshold_between

_MOST_POINTS = cython.declare(cython.Py_ssize_t, 4096)
_INFINITY = cython.declare(cython.double, np.inf)


class Intervals:
    """Fill `values` (distinct, rising) and `sizes`; `find` then writes each interval's top into a row of `edges`."""

    def __init__(self, params: SplitParams, edges: FloatGrid, most_values: int) -> None:
        self.n_intervals = params.n_intervals
        self.by_width = params.discretise == "equal_width"
        self.by_frequency = params.discretise == "equal_frequency"
        self.edges = edges
        self.values = np.empty(most_values)
        self.sizes = np.empty(most_values)
        n_points = min(most_values, _MOST_POINTS) + 1
        self.size_before = np.zeros(n_points)
        self.sum_before = np.zeros(n_points)
        self.explained = np.empty((params.n_intervals, n_points))
        self.last_start = np.empty((params.n_intervals, n_points), np.int32)

    def find(self, column: Index, n_values: Index, is_date: Flag) -> None:
        self.column, self.is_date, self.n_edges = column, is_date, 0
        if self.by_width and n_values > 1:
            self.equal_width(n_values)
        elif n_values <= self.n_intervals:
            for place in range(1, n_values):
                self.part_before(place)
        elif self.by_frequency:
            self.equal_frequency(n_values)
        else:
            self.k_means(n_values)
        while self.n_edges < self.n_intervals:
            self.add_edge(_INFINITY)

    def add_edge(self, edge: float) -> None:
        self.edges[self.column, self.n_edges] = edge
        self.n_edges += 1

    def part_before(self, place: Index) -> None:
        self.add_edge(threshold_between(self.values[place - 1], self.values[place], self.is_date))

    def equal_width(self, n_values: Index) -> None:
        """An edge is rounded by at most a hundredth of the width, and never past a value."""
        width = self.values[n_values - 1] / self.n_intervals - self.values[0] / self.n_intervals
        above: Index = 1
        for step in range(1, self.n_intervals):
            edge = self.values[0] + step * width
            while above < n_values - 1 and self.values[above] <= edge + width * 1e-9:
                above += 1
            low, high = self.values[above - 1], self.values[above]
            if self.is_date:
                self.add_edge(threshold_between(max(low, edge - width / 2), min(high, edge + width / 2), True))
            else:
                self.add_edge(short_decimal(low, high, edge, width / 100))

    def equal_frequency(self, n_values: Index) -> None:
        """Equal values stay together, in the interval that holds the middle one of them."""
        total = before = previous = 0.0
        for place in range(n_values):
            total += self.sizes[place]
        for place in range(n_values):
            interval = min(floor((before + self.sizes[place] / 2) * self.n_intervals / total), self.n_intervals - 1.0)
            if place and interval != previous:
                self.part_before(place)
            before += self.sizes[place]
            previous = interval

    def k_means(self, n_values: Index) -> None:
        """The least squared distance to the intervals' means. Past `_MOST_POINTS` values, neighbours act as one."""
        stride = (n_values - 1) // _MOST_POINTS + 1
        n_points: Index = (n_values - 1) // stride + 1
        size = total = 0.0
        for place in range(n_values):
            size += self.sizes[place]
            total += self.sizes[place] * (self.values[place] - self.values[n_values // 2])
            self.size_before[place // stride + 1] = size
            self.sum_before[place // stride + 1] = total
        for end in range(1, n_points + 1):
            self.explained[0, end] = self.sum_before[end] * self.sum_before[end] / self.size_before[end]
        for interval in range(1, self.n_intervals):
            self.solve(interval, interval + 1, n_points, interval, n_points - 1)
        start: Index = n_points
        for interval in range(self.n_intervals - 1, 0, -1):
            start = self.last_start[interval, start]
            self.n_edges = interval - 1
            self.part_before(start * stride)
        self.n_edges = self.n_intervals - 1

    def solve(self, interval: Index, low: Index, high: Index, first: Index, last: Index) -> None:
        """For each end from `low` to `high`, where its last interval best starts. A later end never starts earlier."""
        if low > high:
            return
        end = (low + high) // 2
        best, best_start = -1.0, first
        for start in range(first, min(last, end - 1) + 1):
            total = self.sum_before[end] - self.sum_before[start]
            size = max(self.size_before[end] - self.size_before[start], 1e-300)
            explained = self.explained[interval - 1, start] + total * total / size
            if explained > best:
                best, best_start = explained, start
        self.explained[interval, end] = best
        self.last_start[interval, end] = best_start
        self.solve(interval, low, end - 1, first, best_start)
        self.solve(interval, end + 1, high, best_start, last)
