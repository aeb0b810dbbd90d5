# cython: infer_types=True
"""The criteria, worked out from a table with one row of sums for each branch."""

import cython
import numpy as np
from cython.cimports.libc.math import log2

from engine.splits.columns import Columns
from engine.splits.params import MOST_MERGED_VALUES

if not cython.compiled:
    from engine.base.views import Index
    from engine.splits.segment_kernel import Segment
    from engine.splits.tails_kernel import log_chi_square_tail, log_f_tail


def whole_logs(most: int) -> np.ndarray:
    """x log x for the whole numbers up to `most`, which is most of what entropy asks for."""
    numbers = np.arange(most + 1.0)
    return numbers * np.log2(np.maximum(numbers, 1))


class Scorer:
    """A row of `table` has `n_sums` sums (by class, or of distances from the mean), then `weight`, `size` and `square`.

    Two rows start at `pair`, `absent` is for missing values, `runs` for values, and `branches` and `kept` for groups.
    """

    def __init__(self, segment: Segment, columns: Columns, most_runs: int, logs: np.ndarray) -> None:
        criterion, schema = columns.rules.criterion, columns.data.schema
        self.segment = segment
        self.classifies = schema.classifies
        self.by_squares = criterion in ("gini", "variance")
        self.by_information = criterion in ("entropy", "gain_ratio")
        self.by_ratio = criterion == "gain_ratio"
        self.by_error = criterion == "error"
        self.by_test = criterion == "chi_square"
        self.n_sums = schema.n_outputs
        self.weight, self.size, self.square = self.n_sums, self.n_sums + 1, self.n_sums + 2
        most_groups = min(most_runs, MOST_MERGED_VALUES + 1)
        self.pair, self.absent, self.branches = 0, 2, 3
        self.kept, self.runs = 3 + most_groups, 3 + 2 * most_groups
        self.table = np.empty((self.runs + most_runs, self.n_sums + 3))
        self.totals = np.empty(self.n_sums + 3)
        self.whole_logs = logs
        self.left_out = 0.0  # the weight of the rows that lack the column, where no branch holds them

    def clear(self, row: Index) -> None:
        for place in range(self.square + 1):
            self.table[row, place] = 0

    def copy(self, row: Index, other: Index) -> None:
        for place in range(self.square + 1):
            self.table[row, place] = self.table[other, place]

    def add(self, row: Index, other: Index, times: float) -> None:
        for place in range(self.square + 1):
            self.table[row, place] += times * self.table[other, place]

    def count_item(self, row: Index, item: Index) -> None:
        amount, weight = self.segment.amounts[item], self.segment.weights[item]
        self.table[row, self.segment.labels[item]] += amount
        self.table[row, self.weight] += weight
        self.table[row, self.size] += self.segment.sizes[item]
        if not self.classifies:
            self.table[row, self.square] += amount * amount / weight

    def count(self, row: Index, start: Index, end: Index) -> None:
        """Fill the row from a stretch of the segment."""
        self.clear(row)
        if self.classifies and self.segment.is_plain:
            for place in range(start, end):
                self.table[row, self.segment.labels[self.segment.entries[place] >> 1]] += 1
            self.table[row, self.weight] = self.table[row, self.size] = end - start
        else:
            for place in range(start, end):
                self.count_item(row, self.segment.entries[place] >> 1)

    def count_node(self, row: Index) -> None:
        node = self.segment.node
        for label in range(self.n_sums):
            self.table[row, label] = self.segment.class_weights[node, label] if self.classifies else 0.0
        self.table[row, self.weight] = self.segment.node_weight[node]
        self.table[row, self.size] = self.segment.node_size[node]
        self.table[row, self.square] = self.segment.node_scatter[node]

    def x_log_x(self, x: float) -> float:
        if x <= 0:
            return 0.0
        if x < self.whole_logs.shape[0]:
            whole = cython.cast(cython.Py_ssize_t, x)
            if whole == x:
                return self.whole_logs[whole]
        return x * log2(x)

    def tie_breaker(self) -> float:
        """Under `error`, so much of the Gini gain is added that it decides ties and never outweighs a row."""
        return min(1e-5, 0.5 / self.segment.node_size[self.segment.node])

    def gain_from_squares(self, between: float) -> float:
        node = self.segment.node
        whole = self.segment.node_weight[node] if self.classifies else self.segment.node_scatter[node]
        return max(between, 0.0) / whole if whole > 0 else 0.0

    def total(self, first: Index, n_rows: Index) -> None:
        for place in range(self.square + 1):
            total: float = 0.0
            for row in range(first, first + n_rows):
                total += self.table[row, place]
            self.totals[place] = total

    def squares_between(self, first: Index, n_rows: Index) -> float:
        between: float = 0.0
        for row in range(first, first + n_rows):
            share = self.table[row, self.weight] / self.totals[self.weight]
            squares: float = 0.0
            for label in range(self.n_sums):
                surplus = self.table[row, label] - share * self.totals[label]
                squares += surplus * surplus
            if share > 0:
                between += squares / self.table[row, self.weight]
        return between

    def measure(self, first: Index, n_rows: Index) -> float:
        """Set `gain` for these branches. Returns a merit that ranks splits of the same rows into as many branches."""
        if self.by_test:
            self.gain = self.test(first, n_rows)
            return self.gain
        self.total(first, n_rows)
        whole = self.totals[self.weight] + self.left_out
        if self.by_squares:
            self.gain = self.gain_from_squares(self.squares_between(first, n_rows))
        elif self.by_information:
            information = self.x_log_x(self.totals[self.weight])
            spread = self.x_log_x(whole) - self.x_log_x(self.left_out)
            for label in range(self.n_sums):
                information -= self.x_log_x(self.totals[label])
            for row in range(first, first + n_rows):
                information -= self.x_log_x(self.table[row, self.weight])
                spread -= self.x_log_x(self.table[row, self.weight])
                for label in range(self.n_sums):
                    information += self.x_log_x(self.table[row, label])
            self.information = self.gain = max(information, 0.0) / whole
            if self.by_ratio:
                self.gain = max(information, 0.0) / spread if spread > 1e-12 * whole else 0.0
        else:
            right: float = 0.0
            most: float = 0.0
            for label in range(self.n_sums):
                most = max(most, self.totals[label])
            for row in range(first, first + n_rows):
                largest: float = 0.0
                for label in range(self.n_sums):
                    largest = max(largest, self.table[row, label])
                right += largest
            self.gain = max(right - most, 0.0) / whole
            return self.gain + self.tie_breaker() * self.squares_between(first, n_rows) / whole
        return self.gain

    def test(self, first: Index, n_rows: Index) -> float:
        """Pearson's chi-square, or F, for `log_p`. Weights are scaled to add up to the rows."""
        self.total(first, n_rows)
        weight, size = self.totals[self.weight], self.totals[self.size]
        if not self.classifies:
            self.degrees, self.within_degrees = n_rows - 1.0, size - n_rows
            between = self.squares_between(first, n_rows)
            scatter = self.totals[self.square] - self.totals[0] * self.totals[0] / weight
            if self.within_degrees <= 0 or scatter <= 1e-13 * self.totals[self.square]:
                return 0.0
            return between * self.within_degrees / (self.degrees * max(scatter - between, 1e-13 * scatter))
        statistic: float = 0.0
        n_classes: Index = 0
        for label in range(self.n_sums):
            if self.totals[label] > 1e-12 * weight:
                n_classes += 1
                for row in range(first, first + n_rows):
                    expected = self.totals[label] * self.table[row, self.weight] / weight
                    surplus = self.table[row, label] - expected
                    if expected > 0:
                        statistic += surplus * surplus / expected
        self.degrees = (n_rows - 1.0) * (n_classes - 1.0)
        return statistic * size / weight

    def log_p(self, statistic: float) -> float:
        """For the statistic of the last test."""
        if self.classifies:
            return log_chi_square_tail(statistic, self.degrees)
        return log_f_tail(statistic, self.degrees, self.within_degrees)
