# cython: infer_types=True
"""Every criterion's formula, worked out from a table with one row of sums for each branch.

Gini, error and variance: Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984).
Information gain and gain ratio: Quinlan, Induction of Decision Trees (1986). The chi-square test: Kass, An Exploratory
Technique for Investigating Large Quantities of Categorical Data (1980).
"""

import cython
import numpy as np
from cython.cimports.libc.math import log2

from engine.splits.criteria import Criterion
from engine.splits.params import MOST_MERGED_VALUES

if not cython.compiled:
    from engine.base.views import Index
    from engine.splits.tails_kernel import log_chi_square_tail, log_f_tail

FAMILIES = ("squares", "information", "ratio", "error", "test")
_SQUARES = cython.declare(cython.int, FAMILIES.index("squares"))
_ERROR = cython.declare(cython.int, FAMILIES.index("error"))
_WHOLE_LOGS = np.arange(65_536.0) * np.log2(np.arange(65_536.0).clip(1))  # most of what entropy asks for


class Scorer:
    """A row of `table` has `n_sums` sums (by class, or of distances from the mean), then its `weight` and `size`.

    For tests it also has `square`, the weighted squares of those distances, and `weight_square`. Two rows start at
    `pair`. `node` is for all the node's rows, `absent` for those that lack the value, `both` for those that a split
    parts, `runs` for the values, and `branches` and `kept` for groups of them.
    """

    def __init__(self, criterion: Criterion, n_classes: int, most_runs: int, merges: bool = False) -> None:
        """`n_classes` is 0 for a numeric target. Merging values takes tests, whatever the criterion."""
        if criterion.family not in FAMILIES:
            raise ValueError(f"{criterion.title} is of the family {criterion.family!r}, which has no formula.")
        self.family = FAMILIES.index(criterion.family)
        self.by_squares = criterion.family == "squares"
        self.by_information = criterion.is_in_bits
        self.by_ratio = criterion.family == "ratio"
        self.by_test = criterion.is_test
        self.classifies = n_classes > 0
        most_groups = min(most_runs, MOST_MERGED_VALUES + 1)
        self.pair, self.node, self.absent, self.both, self.branches = 0, 2, 3, 4, 5
        self.kept, self.runs = 5 + most_groups, 5 + 2 * most_groups
        self.n_sums, self.width = 0, 4 if self.by_test or merges else 2
        self.set_sums(max(n_classes, 1))
        self.table = np.zeros((self.runs + most_runs, max(n_classes, 2) + self.width - self.n_sums))
        self.totals = np.empty(self.table.shape[1])
        self.whole_logs = _WHOLE_LOGS
        self.left_out = 0.0  # the weight of the rows that lack the column, where no branch holds them
        self.scatter = 1.0  # the node's sum of squares, for a numeric target
        self.tie_breaker = 1e-5

    def set_sums(self, n_sums: Index) -> None:
        """A node has sums only for the classes that it holds."""
        self.n_sums, self.width = n_sums, n_sums + self.width - self.n_sums
        self.weight, self.size, self.square, self.weight_square = n_sums, n_sums + 1, n_sums + 2, n_sums + 3

    def clear(self, row: Index) -> None:
        for place in range(self.width):
            self.table[row, place] = 0

    def copy(self, row: Index, other: Index) -> None:
        for place in range(self.width):
            self.table[row, place] = self.table[other, place]

    def add(self, row: Index, other: Index, times: float) -> None:
        for place in range(self.width):
            self.table[row, place] += times * self.table[other, place]

    def total(self, first: Index, n_rows: Index) -> None:
        for place in range(self.width):
            total: float = 0.0
            for row in range(first, first + n_rows):
                total += self.table[row, place]
            self.totals[place] = total

    def measure(self, first: Index, n_rows: Index) -> float:
        """Set `gain` for these branches. Returns a merit that ranks splits of the same rows into as many branches."""
        if self.by_test:
            self.gain = self.test(first, n_rows)
            return self.gain
        self.total(first, n_rows)
        whole = self.totals[self.weight] + self.left_out
        if self.family == _SQUARES:
            self.gain = self.gain_from_squares(self.squares_between(first, n_rows), whole)
        elif self.family == _ERROR:
            self.gain = self.errors_mended(first, n_rows) / whole
            # Most of these gains are 0. So much of the Gini gain is added that it decides ties, and never more.
            return self.gain + self.tie_breaker * self.squares_between(first, n_rows) / whole
        elif self.by_information:
            self.measure_information(first, n_rows, whole)
        return self.gain

    def measure_left(self) -> float:
        """As `measure`, for the row at `pair` against the rest of `both`."""
        if self.by_squares:
            left, weight = self.table[self.pair, self.weight], self.table[self.both, self.weight]
            squares: float = 0.0
            for label in range(self.n_sums):
                surplus = self.table[self.pair, label] * weight - self.table[self.both, label] * left
                squares += surplus * surplus
            product = weight * left * (weight - left)
            self.gain = self.gain_from_squares(squares / product, weight + self.left_out) if product > 0 else 0.0
            return self.gain
        for place in range(self.width):
            self.table[self.pair + 1, place] = self.table[self.both, place] - self.table[self.pair, place]
        return self.measure(self.pair, 2)

    def squares_between(self, first: Index, n_rows: Index) -> float:
        """The sum of squares between the branches. Over the classes' indicators, it is the fall in Gini impurity."""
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

    def gain_from_squares(self, between: float, weight: float) -> float:
        whole = weight if self.classifies else self.scatter
        return max(between, 0.0) / whole if whole > 0 else 0.0

    def errors_mended(self, first: Index, n_rows: Index) -> float:
        """The weight of each branch's heaviest class, less that of the heaviest class of all."""
        right = most = 0.0
        for label in range(self.n_sums):
            most = max(most, self.totals[label])
        for row in range(first, first + n_rows):
            largest: float = 0.0
            for label in range(self.n_sums):
                largest = max(largest, self.table[row, label])
            right += largest
        return max(right - most, 0.0)

    def measure_information(self, first: Index, n_rows: Index, whole: float) -> None:
        """The fall in entropy, in bits. The ratio divides it by the entropy of the branches' sizes."""
        information = self.x_log_x(self.totals[self.weight])
        spread = self.x_log_x(whole) - self.x_log_x(self.left_out)
        for label in range(self.n_sums):
            information -= self.x_log_x(self.totals[label])
        for row in range(first, first + n_rows):
            term = self.x_log_x(self.table[row, self.weight])
            information, spread = information - term, spread - term
            for label in range(self.n_sums):
                information += self.x_log_x(self.table[row, label])
        self.information = self.gain = max(information, 0.0) / whole
        if self.by_ratio:
            self.gain = max(information, 0.0) / spread if spread > 1e-12 * whole else 0.0

    def x_log_x(self, x: float) -> float:
        if x <= 0:
            return 0.0
        if x < self.whole_logs.shape[0]:
            whole = cython.cast(cython.Py_ssize_t, x)
            if whole == x:
                return self.whole_logs[whole]
        return x * log2(x)

    def test(self, first: Index, n_rows: Index) -> float:
        """Pearson's chi-square, or F, for `log_p`. Weights are scaled to add up to the effective number of rows."""
        self.total(first, n_rows)
        weight = self.totals[self.weight]
        size = weight / self.weight_per_row(first, n_rows)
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

    def weight_per_row(self, first: Index, n_rows: Index) -> float:
        """The weight that tells as much as one row: Σw² / Σw, from Kish, Survey Sampling (1965).

        A small branch of heavy rows is noisier than that allows for. So the same ratio is also taken branch by branch,
        as in Rao and Scott's first-order correction (1981), and the larger of the two counts.
        """
        weight = self.totals[self.weight]
        by_branch: float = 0.0
        overall = self.totals[self.weight_square] / weight
        if overall == 1 and weight == self.totals[self.size]:
            return 1.0
        for row in range(first, first + n_rows):
            own = self.table[row, self.weight]
            if own > 0:
                by_branch += (1 - own / weight) * self.table[row, self.weight_square] / own
        return max(overall, by_branch / (n_rows - 1), 1e-300)

    def log_p(self, statistic: float) -> float:
        """For the statistic of the last test."""
        if self.classifies:
            return log_chi_square_tail(statistic, self.degrees)
        return log_f_tail(statistic, self.degrees, self.within_degrees)
