# cython: infer_types=True
"""CHAID's merging of values that behave alike, and the count of groupings that its p-value is multiplied by.

Kass, An Exploratory Technique for Investigating Large Quantities of Categorical Data (1980). Exhaustive merging is from
Biggs, de Ville and Suen, A Method of Choosing Multiway Partitions for Classification and Decision Trees (1991).
"""

import cython
import numpy as np
from cython.cimports.libc.math import exp, lgamma, log, log1p

from engine.splits.params import MOST_MERGED_VALUES, SplitParams

if not cython.compiled:
    from engine.base.views import Flag, Index, Ints
    from engine.splits.scorer_kernel import Scorer
    from engine.splits.subset_kernel import SubsetSearch

_MOST_VALUES = cython.declare(cython.Py_ssize_t, MOST_MERGED_VALUES)


def _log_stirling_numbers(most: int) -> np.ndarray:
    table = np.full((most + 1, most + 1), -np.inf)
    table[0, 0] = 0
    for n in range(1, most + 1):
        table[n, 1:] = np.logaddexp(table[n - 1, 1:] + np.log(np.arange(1, most + 1)), table[n - 1, :-1])
    return table


_LOG_STIRLING = _log_stirling_numbers(MOST_MERGED_VALUES + 1)


def log_choose(n: Index, k: Index) -> float:
    return lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0)


class Merger:
    """Reads the scorer's `runs` rows, writes each one's group into `groups`, and leaves their sums at `kept`.

    A group goes by the number of its first value, and is alive while `group_of` that value is itself.
    """

    def __init__(self, scorer: Scorer, subsets: SubsetSearch, groups: Ints, params: SplitParams) -> None:
        self.scorer, self.subsets = scorer, subsets
        self.first = self.second = 0
        self.groups = groups
        self.log_alpha = log(params.alpha_merge) if params.alpha_merge > 0 else -np.inf
        self.exhaustive = params.exhaustive
        self.bonferroni = params.bonferroni
        self.log_stirling = _LOG_STIRLING
        self.pool_of = np.empty(groups.shape[0], np.int32)
        self.group_of = np.empty(_MOST_VALUES + 1, np.int32)
        self.best_group_of = np.empty(_MOST_VALUES + 1, np.int32)
        self.likeness = np.empty((_MOST_VALUES + 1, _MOST_VALUES + 1))

    def log_groupings(self, n_values: Index, n_groups: Index, is_ordered: Flag, has_missing: Flag) -> float:
        """The Bonferroni count. `n_values` includes missing, which may join any group or stand alone."""
        if not self.bonferroni or n_groups >= n_values:
            return 0.0
        if is_ordered and has_missing:
            alone = log_choose(n_values - 2, n_groups - 2)
            return alone + log1p(n_groups * (n_values - n_groups) / (n_groups - 1.0))
        if is_ordered:
            return log_choose(n_values - 1, n_groups - 1)
        if n_groups == 2:
            return (n_values - 1) * log(2.0) + log1p(-exp((1 - n_values) * log(2.0)))
        return self.log_stirling[n_values, n_groups]

    def search(self, n_runs: Index, is_ordered: Flag, has_missing: Flag, least: float) -> Index:
        """The number of groups, which is 1 if no two can have `least` rows. Missing values are the last run."""
        self.is_ordered = is_ordered
        self.pool(n_runs, has_missing)
        self.n_groups, self.floating = self.n_values, self.n_values - 1 if has_missing else -1
        for first in range(self.n_values):
            self.group_of[first] = first
            for second in range(self.n_values):
                self.likeness[first, second] = 1.0
        best, n_best = 1.0, 0
        while self.n_groups > 1:
            smallest = self.smallest()
            is_too_small: Flag = self.scorer.table[self.scorer.runs + smallest, self.scorer.size] < least
            self.find_likest(-1)
            are_alike: Flag = self.n_groups > 2 and self.likeness[self.first, self.second] > self.log_alpha
            if is_too_small and not are_alike:
                self.find_likest(smallest)
            elif not is_too_small and (self.exhaustive or not are_alike):
                self.line_up()
                log_p = self.scorer.log_p(self.scorer.test(self.scorer.branches, self.n_groups))
                log_p += self.log_groupings(self.n_values, self.n_groups, is_ordered, has_missing)
                if not n_best or log_p <= best:
                    best, n_best = log_p, self.n_groups
                    self.keep()
                if not self.exhaustive:
                    break
            self.merge()
        for run in range(n_runs if n_best else 0):
            self.groups[run] = self.best_group_of[self.pool_of[run]]
        return max(n_best, 1)

    def keep(self) -> None:
        for value in range(self.n_values):
            self.best_group_of[value] = self.group_of[value]
        for group in range(self.n_groups):
            self.scorer.copy(self.scorer.kept + group, self.scorer.branches + group)

    def pool(self, n_runs: Index, has_missing: Flag) -> None:
        """Bring the values down to a number that can be compared in pairs: neighbours, or the rarest, become one."""
        n_known = n_runs - has_missing
        for run in range(n_runs):
            self.pool_of[run] = run
        self.n_values = n_runs
        if n_known <= _MOST_VALUES:
            return
        for run in range(n_known):
            self.subsets.keys[run] = -self.scorer.table[self.scorer.runs + run, self.scorer.size]
        self.subsets.sort(n_known)
        for place in range(n_known):
            if self.is_ordered:
                self.pool_of[place] = place * _MOST_VALUES // n_known
            else:
                self.pool_of[self.subsets.histogram.order[place]] = min(place, _MOST_VALUES - 1)
        if has_missing:
            self.pool_of[n_known] = _MOST_VALUES
        self.n_values = _MOST_VALUES + has_missing
        for value in range(self.n_values):
            self.scorer.clear(self.scorer.branches + value)
        for run in range(n_runs):
            self.scorer.add(self.scorer.branches + self.pool_of[run], self.scorer.runs + run, 1.0)
        for value in range(self.n_values):
            self.scorer.copy(self.scorer.runs + value, self.scorer.branches + value)

    def compare(self, first: Index, second: Index) -> None:
        """`likeness` holds the logarithm of each pair's p-value, or 1 until it has been worked out."""
        self.scorer.copy(self.scorer.pair, self.scorer.runs + first)
        self.scorer.copy(self.scorer.pair + 1, self.scorer.runs + second)
        self.likeness[first, second] = self.scorer.log_p(self.scorer.test(self.scorer.pair, 2))

    def find_likest(self, group: Index) -> None:
        """Set `first` and `second` to the likest pair that may merge, among those with `group` unless that is -1."""
        self.first = -1
        for first in range(self.n_values):
            if self.group_of[first] != first:
                continue
            is_neighbour: Flag = True
            for second in range(first + 1, self.n_values):
                if self.group_of[second] != second:
                    continue
                may_merge: Flag = is_neighbour or not self.is_ordered or second == self.floating
                is_neighbour = False
                if may_merge and (group < 0 or group == first or group == second):
                    if self.likeness[first, second] > 0:
                        self.compare(first, second)
                    if self.first < 0 or self.likeness[first, second] > self.likeness[self.first, self.second] + 1e-12:
                        self.first, self.second = first, second

    def smallest(self) -> Index:
        smallest: Index = 0
        runs, size = self.scorer.runs, self.scorer.size
        for group in range(1, self.n_values):
            if (
                self.group_of[group] == group
                and self.scorer.table[runs + group, size] < self.scorer.table[runs + smallest, size]
            ):
                smallest = group
        return smallest

    def merge(self) -> None:
        self.scorer.add(self.scorer.runs + self.first, self.scorer.runs + self.second, 1.0)
        for value in range(self.n_values):
            if self.group_of[value] == self.second:
                self.group_of[value] = self.first
            self.likeness[value, self.first] = self.likeness[self.first, value] = 1.0
        self.n_groups -= 1

    def line_up(self) -> None:
        row = self.scorer.branches
        for group in range(self.n_values):
            if self.group_of[group] == group:
                self.scorer.copy(row, self.scorer.runs + group)
                row += 1
