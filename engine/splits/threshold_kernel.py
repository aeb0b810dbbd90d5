# cython: infer_types=True
"""The best of all cuts in a sorted segment, in one pass that moves items from the right side to the left."""

import cython
import numpy as np

from engine.splits.params import SplitParams

if not cython.compiled:
    from engine.base.views import Flag, Index
    from engine.splits.scorer_kernel import Scorer
    from engine.splits.segment_kernel import Segment

# The right side's sums come from subtraction, so below this share of the weight they would be rounding noise.
_LIGHTEST = cython.declare(cython.double, 1e-9)


class ThresholdSearch:
    """Cut `p` puts the entries before place `p` on the left. Only cuts from `first` to `last` leave enough rows."""

    def __init__(self, segment: Segment, scorer: Scorer, rules: SplitParams) -> None:
        self.segment = segment
        self.scorer = scorer
        self.tolerance = rules.tolerance
        self.by_ratio = scorer.by_ratio and not rules.c45_guards
        self.left = np.empty(scorer.n_sums)
        self.total = np.empty(scorer.n_sums)
        self.scale = np.empty(scorer.n_sums)
        self.terms = np.empty(scorer.n_sums)
        self.lefts = np.empty(scorer.n_sums, np.int64)
        self.twice_totals = np.empty(scorer.n_sums, np.int64)

    def search(self, least: float, missing_side: Index) -> float:
        """The merit of the best cut, or -1. The scorer's `absent` row joins side 0 or 1, or neither for -1."""
        pair, absent = self.scorer.pair, self.scorer.absent
        self.scorer.count_node(pair)
        if missing_side < 0 and self.segment.n_known < self.segment.n_items:
            self.scorer.add(pair, absent, -1.0)
        for label in range(self.scorer.n_sums):
            self.total[label] = self.scorer.table[pair, label]
            self.left[label] = self.scorer.table[absent, label] if missing_side == 0 else 0.0
        self.total_weight = self.scorer.table[pair, self.scorer.weight]
        self.left_weight = self.scorer.table[absent, self.scorer.weight] if missing_side == 0 else 0.0
        joining = self.scorer.table[absent, self.scorer.size] if missing_side >= 0 else 0.0
        self.limit(least - (joining if missing_side == 0 else 0.0), least - (joining if missing_side == 1 else 0.0))
        self.cut = self.n_cuts = 0
        if self.first > self.last:
            return -1.0
        if not self.scorer.classifies:
            self.scan_numbers()
        elif self.scorer.by_information:
            self.scan_information()
        elif self.scorer.by_error:
            self.scan_errors()
        else:
            self.scan_classes()
        return self.measure_cut(missing_side) if self.cut else -1.0

    def limit(self, least_left: float, least_right: float) -> None:
        n_known, lightest = self.segment.n_known, _LIGHTEST * self.segment.node_weight[self.segment.node]
        first: Index = 0
        size = weight = 0.0
        while first < n_known and (first == 0 or size < least_left):
            size += self.segment.sizes[self.segment.entries[first] >> 1]
            first += 1
        last, size = n_known, 0.0
        while last > 0 and (size < least_right or weight < lightest):
            last -= 1
            size += self.segment.sizes[self.segment.entries[last] >> 1]
            weight += self.segment.weights[self.segment.entries[last] >> 1]
        self.first, self.last = first, min(last, n_known - 1)

    def measure_cut(self, missing_side: Index) -> float:
        if self.scorer.by_squares:
            self.scorer.gain = self.scorer.gain_from_squares(self.best)
            return self.scorer.gain
        pair, n_known = self.scorer.pair, self.segment.n_known
        # The row at `pair` holds both sides, so counting the smaller one is enough.
        smaller = 0 if 2 * self.cut < n_known else 1
        self.scorer.count(pair + 1, self.cut if smaller else 0, n_known if smaller else self.cut)
        if missing_side == smaller:
            self.scorer.add(pair + 1, self.scorer.absent, 1.0)
        self.scorer.add(pair, pair + 1, -1.0)
        return self.scorer.measure(pair, 2)

    def scan_classes(self) -> None:
        """Gini, from each side's sum of squared class weights. Scaled by the classes' totals it is chi-square."""
        left_squares = right_squares = squares = 0.0
        for label in range(self.scorer.n_sums):
            left, total = self.left[label], self.total[label]
            scale = self.total_weight / total if self.scorer.by_test and total > _LIGHTEST * self.total_weight else 1.0
            self.scale[label] = scale
            left_squares += scale * left * left
            right_squares += scale * (total - left) * (total - left)
            squares += scale * total * total
        if self.segment.is_whole and not self.scorer.by_test:
            self.scan_counts(left_squares, right_squares)
        else:
            self.scan_weights(left_squares, right_squares)
        self.best -= squares / self.total_weight

    def scan_weights(self, left_squares: float, right_squares: float) -> None:
        left_weight, total_weight = self.left_weight, self.total_weight
        bar: float = -1.0
        for place in range(1, self.last + 1):
            item = self.segment.entries[place - 1] >> 1
            own, weight = self.segment.labels[item], self.segment.weights[item]
            change = 2 * self.left[own] + weight
            self.left[own] += weight
            left_squares += weight * self.scale[own] * change
            right_squares += weight * self.scale[own] * (change - 2 * self.total[own])
            left_weight += weight
            if self.segment.entries[place] & 1 and place >= self.first:
                merit: float = left_squares / left_weight + right_squares / (total_weight - left_weight)
                if merit > bar:
                    self.cut, self.best, bar = place, merit, merit + self.tolerance * total_weight

    def scan_counts(self, left_start: float, right_start: float) -> None:
        """The same in whole numbers, which add up several times sooner. Most of growing is spent here."""
        for label in range(self.scorer.n_sums):
            self.lefts[label] = cython.cast(cython.longlong, self.left[label])
            self.twice_totals[label] = cython.cast(cython.longlong, 2 * self.total[label])
        left_squares, right_squares = (
            cython.cast(cython.longlong, left_start),
            cython.cast(cython.longlong, right_start),
        )
        left_weight, total_weight, first = self.left_weight, self.total_weight, self.first
        bar: float = -1.0
        for place in range(1, self.last + 1):
            item = self.segment.entries[place - 1] >> 1
            own = self.segment.labels[item]
            weight = 1.0 if self.segment.is_plain else self.segment.weights[item]
            times = cython.cast(cython.longlong, weight)
            change = 2 * self.lefts[own] + times
            self.lefts[own] += times
            left_squares += times * change
            right_squares += times * (change - self.twice_totals[own])
            left_weight += weight
            right_weight = total_weight - left_weight
            # Multiplied out, since most cuts lose and dividing is slow.
            crossed = left_squares * right_weight + right_squares * left_weight
            if crossed > bar * (left_weight * right_weight) and self.segment.entries[place] & 1 and place >= first:
                self.cut, self.best = place, crossed / (left_weight * right_weight)
                bar = self.best + self.tolerance * total_weight

    def scan_numbers(self) -> None:
        left_weight, total_weight, first = self.left_weight, self.total_weight, self.first
        left, mean = self.left[0], self.total[0] / total_weight
        margin, bar = self.tolerance * self.segment.node_scatter[self.segment.node], -1.0
        cut: Index = 0
        for place in range(1, self.last + 1):
            item = self.segment.entries[place - 1] >> 1
            left += self.segment.amounts[item]
            left_weight += 1.0 if self.segment.is_plain else self.segment.weights[item]
            surplus = left - left_weight * mean
            crossed, product = surplus * surplus * total_weight, left_weight * (total_weight - left_weight)
            if crossed > bar * product and self.segment.entries[place] & 1 and place >= first:
                self.best = crossed / product
                bar, cut = self.best + margin, place
        self.cut = cut

    def scan_information(self) -> None:
        left_weight, total_weight = self.left_weight, self.total_weight
        whole = total_weight + self.scorer.left_out
        whole_spread = self.scorer.x_log_x(whole) - self.scorer.x_log_x(self.scorer.left_out)
        order: float = self.scorer.x_log_x(total_weight)
        for label in range(self.scorer.n_sums):
            self.terms[label] = self.scorer.x_log_x(self.total[label])
            order += self.renew_term(label)
        has_long_runs: Flag = self.segment.n_runs * self.scorer.n_sums < self.segment.n_known
        margin, bar = self.tolerance * (1.0 if self.by_ratio else whole), -whole - 1.0
        for place in range(1, self.last + 1):
            item = self.segment.entries[place - 1] >> 1
            own = self.segment.labels[item]
            weight = 1.0 if self.segment.is_plain else self.segment.weights[item]
            self.left[own] += weight
            left_weight += weight
            if not has_long_runs:
                order += self.renew_term(own)
            if self.segment.entries[place] & 1 and place >= self.first:
                for label in range(self.scorer.n_sums if has_long_runs else 0):
                    order += self.renew_term(label)
                self.n_cuts += 1
                sides = self.scorer.x_log_x(left_weight) + self.scorer.x_log_x(total_weight - left_weight)
                merit = (order - sides) / max(whole_spread - sides, 1e-12 * whole) if self.by_ratio else order - sides
                if merit > bar:
                    bar, self.cut = merit + margin, place

    def renew_term(self, label: Index) -> float:
        """By how much the class's x log x, summed over both sides, has changed since it was last worked out."""
        term = self.scorer.x_log_x(self.left[label]) + self.scorer.x_log_x(self.total[label] - self.left[label])
        change: float = term - self.terms[label]
        self.terms[label] = term
        return change

    def scan_errors(self) -> None:
        left_weight, total_weight, tie_breaker = self.left_weight, self.total_weight, self.scorer.tie_breaker()
        bar = -1.0
        for place in range(1, self.last + 1):
            item = self.segment.entries[place - 1] >> 1
            self.left[self.segment.labels[item]] += self.segment.weights[item]
            left_weight += self.segment.weights[item]
            if self.segment.entries[place] & 1 and place >= self.first:
                most_left = most_right = left_squares = right_squares = 0.0
                for label in range(self.scorer.n_sums):
                    left, right = self.left[label], self.total[label] - self.left[label]
                    most_left, most_right = max(most_left, left), max(most_right, right)
                    left_squares += left * left
                    right_squares += right * right
                purity = left_squares / left_weight + right_squares / (total_weight - left_weight)
                merit = most_left + most_right + tie_breaker * purity
                if merit > bar:
                    bar, self.cut = merit + 1e-3 * self.tolerance * total_weight, place
