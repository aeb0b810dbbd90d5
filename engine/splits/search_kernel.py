# cython: infer_types=True
"""The best split of one node on one column, by whichever search the column's kind and the settings call for.

The guards are those of Quinlan, C4.5: Programs for Machine Learning (1993), and the charge for a threshold that of his
Improved Use of Continuous Attributes in C4.5 (1996).
"""

import cython
import numpy as np
from cython.cimports.libc.math import log2

from engine.model.questions import SPREAD
from engine.splits.columns import Columns
from engine.splits.params import ALIKE, GAINLESS, HEAVIEST, SLACK, TOO_SMALL

if not cython.compiled:
    from engine.base.views import Flag, Index
    from engine.splits.histogram_kernel import Histogram
    from engine.splits.items_kernel import Items
    from engine.splits.merge_kernel import Merger
    from engine.splits.question_kernel import QuestionWriter
    from engine.splits.scorer_kernel import Scorer
    from engine.splits.subset_kernel import SubsetSearch
    from engine.splits.threshold_kernel import ThresholdSearch

_ALIKE = cython.declare(cython.double, ALIKE)
_TOO_SMALL = cython.declare(cython.double, TOO_SMALL)
_GAINLESS = cython.declare(cython.double, GAINLESS)
_SLACK = cython.declare(cython.double, SLACK)
_NAN = cython.declare(cython.double, np.nan)
_INFINITY = cython.declare(cython.double, np.inf)
_FAIR_VALUES = cython.declare(cython.int, 8)  # so many have about as much luck as a number with all its cuts
_FEW_ITEMS = cython.declare(cython.int, 8)
_BY_CUT = cython.declare(cython.int, 0)
_BY_GROUPS = cython.declare(cython.int, 1)
_BY_PRESENCE = cython.declare(cython.int, 2)


class ColumnSearch:
    """`sort` says what sort of split was found. A cut lies between the keys `low` and `high`.

    `keep` saves a split from the searches that follow: as keys with their groups, and the group of missing values.
    """

    def __init__(self, columns: Columns, histogram: Histogram, items: Items, scorer: Scorer) -> None:
        params = columns.params
        self.histogram, self.items, self.scorer = histogram, items, scorer
        self.groups, self.renamed, self.kept_keys, self.kept_groups = np.empty((4, columns.most_levels + 2), np.int32)
        self.thresholds = ThresholdSearch(histogram, items, scorer, params)
        self.subsets = SubsetSearch(histogram, self.thresholds, scorer, self.groups)
        self.merger = Merger(scorer, self.subsets, self.groups, params)
        self.is_binary = params.branching == "binary"
        self.is_multiway = params.branching == "multiway"
        self.missing_is_value = params.missing == "value"
        self.missing_is_spread = params.missing == "fractional"
        self.usual_missing = SPREAD if self.missing_is_spread else HEAVIEST
        self.has_guards, self.has_handicap = params.c45_guards, params.handicap
        self.min_leaf = self.stated_min_leaf = params.min_leaf - SLACK
        self.parts_in_two = self.is_binary and (self.missing_is_value or not columns.data.has_missing)

    def begin(self) -> None:
        """Before a node's first column."""
        # Where every item is large enough for a leaf, the sizes need no adding up.
        is_free: Flag = self.parts_in_two and self.scorer.by_squares and self.items.least_size >= self.stated_min_leaf
        self.min_leaf = -_INFINITY if is_free else self.stated_min_leaf
        self.histogram.begin(self.scorer.classifies, not is_free)
        self.scorer.copy(self.scorer.both, self.scorer.node)
        self.scorer.left_out, self.impurity = 0.0, 1.0
        for label in range(self.scorer.n_sums if self.scorer.classifies else 0):
            share = self.items.class_weights[label] / self.items.weight
            self.impurity -= share * share

    def most_gain(self) -> float:
        """By squares: the most that any column could gain."""
        if not self.parts_in_two:
            return self.impurity
        weight, n_items = self.items.weight, self.items.n_items
        most = squares = 0.0
        if self.scorer.classifies:  # the best of all halves are the heaviest class and the rest
            for label in range(self.scorer.n_sums):
                own = self.items.class_weights[label]
                most, squares = max(most, own), squares + own * own
            if self.scorer.n_sums == 2 or most > 0.999 * weight:
                return self.impurity
            return (most + (squares - most * most) / (weight - most) - squares / weight) / weight
        if n_items > _FEW_ITEMS or n_items == 2:
            return 1.0
        for item in range(n_items):  # the lower targets against the higher
            top = self.items.targets[self.items.rows[self.items.start + item]]
            left = left_weight = right_weight = 0.0
            for other in range(n_items):
                is_left: float = self.items.targets[self.items.rows[self.items.start + other]] <= top
                own = self.items.weights[self.items.start + other]
                left, left_weight = left + is_left * self.items.amounts[other], left_weight + is_left * own
                right_weight += (1 - is_left) * own
            if right_weight > 0:
                most = max(most, left * left * (1 / left_weight + 1 / right_weight))
        return most / self.scorer.scatter

    def search(self, column: Index, to_beat: float) -> float:
        """The merit of the column's best split, with its `gain`, `information` and `log_p`; or why there is none.

        A split whose merit is not above `to_beat` may be passed over.
        """
        self.histogram.gather(column)
        self.merit, self.information = _ALIKE, 0.0
        self.thresholds.to_beat = max(to_beat, -1.0) if self.scorer.by_squares else -1.0
        if self.histogram.is_tabled:
            is_cut: Flag = self.is_binary and self.has_order(column) and not self.histogram.has_missing
            if is_cut and self.scorer.by_squares and not self.items.is_pure:
                self.gain = self.thresholds.search_cells(self.min_leaf)
                self.sort, self.missing_side, self.log_p = _BY_CUT, -1, _NAN
                self.low, self.high = self.thresholds.low, self.thresholds.high
                return self.gain if self.gain >= 0 else _TOO_SMALL if self.thresholds.n_cuts else _ALIKE
            self.histogram.read_off()
        has_missing = self.histogram.has_missing
        self.joins = has_missing and self.missing_is_value
        if self.histogram.has_two_values():
            self.merit = _TOO_SMALL
            if has_missing and not self.joins:
                self.scorer.add(self.scorer.both, self.scorer.absent, -1.0)
                self.scorer.left_out = self.scorer.table[self.scorer.absent, self.scorer.weight]
            is_number: Flag = not self.histogram.has_levels[column]
            if (self.is_binary and self.has_order(column)) or (is_number and not self.histogram.has_intervals):
                self.try_cuts()
            else:
                self.try_groups()
                if self.joins:
                    return self.merit
            if has_missing:
                self.scorer.copy(self.scorer.both, self.scorer.node)
                self.scorer.left_out = 0.0
        if has_missing and self.histogram.n_entries and not self.missing_is_spread:
            self.try_presence()
        return self.merit

    def has_order(self, column: Index) -> cython.bint:
        return not self.histogram.has_levels[column] or (self.histogram.is_ordered[column] and not self.is_multiway)

    def offer(self, merit: float, log_groupings: float) -> cython.bint:
        """Take what the scorer last measured, if it is the column's best so far."""
        if merit < 0:
            return False
        log_p = _NAN
        if self.scorer.by_test:
            log_p = self.scorer.log_p(merit) + log_groupings
            merit, log_p = -log_p, min(log_p, 0.0)
        if merit <= self.merit + 1e-13:
            return False
        self.merit, self.gain, self.log_p = merit, self.scorer.gain, log_p
        if self.has_guards:
            self.information = self.scorer.information
        return True

    def try_cuts(self) -> None:
        joins, n_entries, groupings = self.joins, self.histogram.n_entries, 0.0
        if self.has_guards and not joins and not self.histogram.has_levels[self.histogram.column]:
            self.try_guarded_cut()
            return
        if self.scorer.by_test:
            groupings = self.merger.log_groupings(self.histogram.count_values() + joins, 2, True, joins)
        by_ratio: Flag = self.scorer.by_ratio and not self.has_guards
        for side in range(0 if joins else -1, 2 if joins else 0):
            if self.offer(self.thresholds.search(n_entries, self.min_leaf, side, by_ratio), groupings):
                self.take_cut(side)

    def take_cut(self, missing_side: Index) -> None:
        self.sort, self.missing_side = _BY_CUT, missing_side
        self.low, self.high = self.histogram.keys[self.thresholds.cut - 1], self.histogram.keys[self.thresholds.cut]

    def try_guarded_cut(self) -> None:
        """C4.5 asks more rows of each side, and charges the bits that it takes to name the cut."""
        per_class = self.scorer.table[self.scorer.both, self.scorer.size] / self.items.classes.shape[0]
        least = max(self.min_leaf, min(0.1 * per_class, 25.0) - _SLACK)
        if self.thresholds.search(self.histogram.n_entries, least, -1, False) < 0:
            return
        information = self.scorer.information - log2(self.thresholds.n_cuts) / self.items.size
        self.merit = _GAINLESS
        if information > _SLACK:
            self.scorer.gain *= information / self.scorer.information
            self.scorer.information = information
            self.offer(self.scorer.gain, 0.0)
            self.take_cut(-1)

    def try_groups(self) -> None:
        has_order, n_runs = self.has_order(self.histogram.column), self.histogram.n_entries + self.joins
        n_values, n_groups, merit = n_runs, n_runs, -1.0
        luck: float = 0.0
        if self.has_handicap and n_runs > _FAIR_VALUES:
            # About what the best two subsets of so many values gain on noise, beyond what any column does.
            unit: float = 1.44 if self.scorer.by_information else 1.0
            luck = 0.8 * unit * self.impurity * (n_runs - _FAIR_VALUES) / self.items.n_items
        if self.is_binary:
            self.thresholds.to_beat += luck if self.thresholds.to_beat > -1 else 0.0
            n_groups, merit = 2, self.subsets.search(n_runs, self.min_leaf)
        elif not self.is_multiway:
            n_groups = self.merger.search(n_runs, has_order, self.joins, self.min_leaf)
            n_values = self.merger.n_values
            if n_groups > 1:
                merit = self.scorer.measure(self.scorer.kept, n_groups)
        elif self.has_enough_rows(self.scorer.runs, n_runs):
            merit = self.scorer.measure(self.scorer.runs, n_runs)
            for run in range(n_runs):
                self.groups[run] = run
        groupings = 0.0
        if self.scorer.by_test and merit >= 0:
            groupings = self.merger.log_groupings(n_values, n_groups, has_order, self.joins)
        if self.offer(merit, groupings):
            self.sort, self.merit = _BY_GROUPS, self.merit - luck

    def has_enough_rows(self, first: Index, n_rows: Index) -> cython.bint:
        """C4.5 asks it of two branches only."""
        n_enough: Index = 0
        for row in range(first, first + n_rows):
            n_enough += cython.cast(cython.int, self.scorer.table[row, self.scorer.size] >= self.min_leaf)
        return n_enough >= (2 if self.has_guards else n_rows)

    def try_presence(self) -> None:
        """That a value is missing can itself be what matters."""
        n_absent, groupings = self.scorer.table[self.scorer.absent, self.scorer.size], 0.0
        self.merit = max(self.merit, _TOO_SMALL)
        self.scorer.copy(self.scorer.pair, self.scorer.absent)
        if self.scorer.by_test:
            has_order = self.has_order(self.histogram.column)
            groupings = self.merger.log_groupings(self.histogram.count_values() + 1, 2, has_order, True)
        is_allowed: Flag = min(n_absent, self.items.size - n_absent) >= self.min_leaf
        if is_allowed and self.offer(self.scorer.measure_left(), groupings):
            self.sort = _BY_PRESENCE

    def keep(self) -> None:
        """Save the split that `search` just found."""
        self.kept_column, self.kept_gain, self.kept_log_p = self.histogram.column, self.gain, self.log_p
        self.n_branches, self.n_kept, self.missing = 2, 0, 1
        if self.sort == _BY_CUT:
            self.n_kept, self.missing = 2, self.missing_side if self.missing_side >= 0 else self.usual_missing
            self.kept_keys[0], self.kept_keys[1], self.kept_groups[0], self.kept_groups[1] = self.low, self.high, 0, 1
        elif self.sort == _BY_GROUPS:
            self.keep_groups()

    def keep_groups(self) -> None:
        """Branches are numbered in the order of their first values."""
        n_known, self.n_branches = self.histogram.n_entries, 0
        for run in range(n_known + self.joins):
            self.renamed[run] = -1
        for run in range(n_known + self.joins):
            if self.renamed[self.groups[run]] < 0:
                self.renamed[self.groups[run]] = self.n_branches
                self.n_branches += 1
                if 0 < run < n_known:  # otherwise only missing values are parted from the rest
                    self.n_kept = n_known
            self.kept_keys[run], self.kept_groups[run] = self.histogram.keys[run], self.renamed[self.groups[run]]
        self.missing = self.kept_groups[n_known] if self.joins else self.usual_missing

    def write(self, writer: QuestionWriter) -> cython.int:
        """Write the question of the split that was kept."""
        column, last = self.kept_column, self.n_kept - 1
        writer.begin(column, self.n_kept)
        if not self.n_kept:
            writer.put(_INFINITY, 0)
        for run in range(self.n_kept):
            if not self.has_order(column):
                writer.put(self.kept_keys[run], self.kept_groups[run])
            elif run == last or self.kept_groups[run] != self.kept_groups[run + 1]:
                writer.put_stretch(
                    self.kept_keys[run], self.kept_keys[run + 1] if run < last else -1, self.kept_groups[run]
                )
        writer.finish(self.n_kept > 0 and self.histogram.has_levels[column])
        return 0

    def measure_asked(self, n_branches: Index, missing: Index) -> None:
        """Set the kept gain and unadjusted log p-value from the items' branches. Those at -1 join `missing`, if any."""
        self.scorer.clear(self.scorer.absent)
        for branch in range(n_branches):
            self.scorer.clear(self.scorer.runs + branch)
        for item in range(self.items.n_items):
            branch = missing if self.items.branches[item] < 0 else self.items.branches[item]
            self.items.count_item(self.scorer.absent if branch < 0 else self.scorer.runs + branch, item)
        self.scorer.left_out, self.merit = self.scorer.table[self.scorer.absent, self.scorer.weight], _ALIKE
        self.offer(self.scorer.measure(self.scorer.runs, n_branches), 0.0)
        self.kept_gain, self.kept_log_p = self.gain, self.log_p
