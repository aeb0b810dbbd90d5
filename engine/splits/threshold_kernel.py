# cython: infer_types=True
"""The best of all cuts in a histogram, in one pass that moves its entries from the right side to the left.

`scan_any` serves every criterion. The other scans are quicker ways to the same cut, for the commonest ones.
"""

import cython
import numpy as np

from engine.splits.params import LIGHTEST, SplitParams

if not cython.compiled:
    from engine.base.bits import lowest_bit
    from engine.base.views import Flag, Index
    from engine.splits.histogram_kernel import Histogram
    from engine.splits.items_kernel import Items
    from engine.splits.scorer_kernel import Scorer

_LIGHTEST = cython.declare(cython.double, LIGHTEST)


class ThresholdSearch:
    """The left side is the scorer's `pair` row, and the two sides together are its `both` row.

    A sum of squares is only looked at if its gain is above `to_beat`, so that most columns never take that branch.
    """

    def __init__(self, histogram: Histogram, items: Items, scorer: Scorer, params: SplitParams) -> None:
        self.histogram, self.items, self.scorer = histogram, items, scorer
        self.tolerance, self.to_beat, self.low = params.tolerance, -1.0, 0
        self.terms = np.empty(max(scorer.n_sums, 4))

    def search(self, n_entries: Index, least: float, missing_side: Index, by_ratio: Flag) -> float:
        """Set `cut` and return its merit, or -1. The scorer's `absent` row joins side 0 or 1, or neither for -1."""
        joining = self.scorer.table[self.scorer.absent, self.scorer.size] if missing_side >= 0 else 0.0
        to_left = joining if missing_side == 0 else 0.0
        self.histogram.limit(n_entries, least - to_left, least - (joining - to_left))
        self.cut = self.n_cuts = 0
        if self.histogram.first > self.histogram.last:
            return -1.0
        self.begin_left(missing_side)
        if self.scorer.by_squares:
            if not self.histogram.is_tabled:
                between = self.scan_items() if self.scorer.n_sums > 3 else self.scan_items_of_few_sums()
            else:
                between = self.scan_two_sums() if self.scorer.n_sums <= 2 else self.scan_runs()
            self.scorer.gain = self.scorer.gain_from_squares(between, self.items.weight)
            return self.scorer.gain if self.cut else -1.0
        if self.scorer.by_information:
            self.scan_information(by_ratio)
        else:
            self.scan_any()
        if not self.cut:
            return -1.0
        self.begin_left(missing_side)
        for entry in range(self.cut):
            self.histogram.add_entry(self.scorer.pair, entry)
        return self.scorer.measure_left()

    def begin_left(self, missing_side: Index) -> None:
        if missing_side == 0:
            self.scorer.copy(self.scorer.pair, self.scorer.absent)
        else:
            self.scorer.clear(self.scorer.pair)

    def may_cut(self, place: Index) -> cython.bint:
        """Equal values are never parted, and under C4.5's guards, neither are very close ones."""
        low, high, column = self.histogram.keys[place - 1], self.histogram.keys[place], self.histogram.column
        if place < self.histogram.first or low == high:
            return False
        if self.histogram.closeness[column] == 0:
            return True
        first = self.histogram.value_starts[column]
        gap_start = self.histogram.values[first + low] + self.histogram.closeness[column]
        return gap_start < self.histogram.values[first + high]

    def whole(self) -> float:
        """What turns a gain into a sum of squares."""
        return self.items.weight if self.scorer.classifies else self.scorer.scatter

    def search_cells(self, least: float) -> float:
        """The commonest search, in one pass that reads the cells and empties them: by squares, with nothing missing.

        Sets `low` and `high`, the keys beside the cut, and `n_cuts`. Returns the gain, or -1.
        """
        width, n_sums, both = self.histogram.width, self.scorer.n_sums, self.scorer.both
        weight, total, most = self.items.weight, self.scorer.table[both, 0], self.items.size - least
        unit = self.whole() * weight / (2 if n_sums == 2 else 1)  # two classes have equal squares, so one will do
        bar, margin = self.to_beat * unit, self.tolerance * unit
        first_is_weight: float = 1.0 if self.scorer.classifies else 0.0
        left = left_weight = left_size = best = 0.0
        n_values: Index = 0
        low: Index = 0
        self.high = -1
        for label in range(n_sums if n_sums > 2 else 0):
            self.terms[label] = 0.0
        for place in range((self.histogram.missing_key >> 6) + 1):
            word = self.histogram.marks[place]
            self.histogram.marks[place] = 0
            while word:
                key: Index = 64 * place + lowest_bit(word)
                word &= word - 1
                cell = key * width
                squares: float = 0.0
                own: float = 0.0
                if n_sums <= 2:
                    surplus: float = left * weight - total * left_weight
                    amount: float = self.histogram.cells[cell]
                    squares, own = surplus * surplus, amount * first_is_weight + self.histogram.cells[cell + 1]
                    left += amount
                    self.histogram.cells[cell] = self.histogram.cells[cell + 1] = 0.0
                else:
                    for label in range(n_sums):
                        surplus = self.terms[label] * weight - self.scorer.table[both, label] * left_weight
                        amount = self.histogram.cells[cell + label]
                        squares, own = squares + surplus * surplus, own + amount
                        self.terms[label] += amount
                        self.histogram.cells[cell + label] = 0.0
                product: float = left_weight * (weight - left_weight)
                if squares > bar * product and own > 0 and least <= left_size <= most:  # noqa: SIM102
                    if product > _LIGHTEST * left_weight * weight:
                        best = squares / product
                        bar, self.low, self.high = best + margin, low, key
                left_weight += own
                if width > n_sums + 1:
                    left_size += self.histogram.cells[cell + n_sums + 1]
                    self.histogram.cells[cell + n_sums] = self.histogram.cells[cell + n_sums + 1] = 0.0
                else:
                    left_size = left_weight
                is_held: Index = own > 0
                n_values, low = n_values + is_held, low + (key - low) * is_held
        self.n_cuts = n_values - 1
        self.scorer.gain = best / unit if unit > 0 else 0.0
        return self.scorer.gain if self.high >= 0 else -1.0

    def scan_any(self) -> None:
        bar = -1.0
        for place in range(1, self.histogram.last + 1):
            self.histogram.add_entry(self.scorer.pair, place - 1)
            if self.may_cut(place):
                merit = self.scorer.measure_left()
                if merit > bar:
                    bar, self.cut = merit + 1e-3 * self.tolerance * max(merit * 1e3, 1.0), place

    def scan_two_sums(self) -> float:
        """For runs of a number or of two classes, where one sum tells all. Returns the best sum of squares."""
        at, runs, n_sums = self.scorer.weight, self.scorer.runs, self.scorer.n_sums
        left: float = self.scorer.table[self.scorer.pair, 0]
        left_weight: float = self.scorer.table[self.scorer.pair, at]
        total, weight = self.scorer.table[self.scorer.both, 0], self.scorer.table[self.scorer.both, at]
        best: float = 0.0
        cut: Index = 0
        first, unit = self.histogram.first, self.whole() * weight / n_sums
        bar, margin = self.to_beat * unit, self.tolerance * unit
        for place in range(1, self.histogram.last + 1):
            row = runs + self.histogram.order[place - 1]
            left, left_weight = left + self.scorer.table[row, 0], left_weight + self.scorer.table[row, at]
            surplus, product = left * weight - total * left_weight, left_weight * (weight - left_weight)
            if surplus * surplus > bar * product and place >= first:  # multiplied out, since most cuts lose
                best = surplus * surplus / product
                bar, cut = best + margin, place
        self.cut = cut
        return best * n_sums / weight

    def scan_runs(self) -> float:
        """The same for more classes."""
        at, runs, pair, both = self.scorer.weight, self.scorer.runs, self.scorer.pair, self.scorer.both
        left_weight: float = self.scorer.table[pair, at]
        weight = self.scorer.table[both, at]
        best: float = 0.0
        bar, margin = self.to_beat * self.whole() * weight, self.tolerance * self.whole() * weight
        for place in range(1, self.histogram.last + 1):
            row = runs + self.histogram.order[place - 1]
            squares: float = 0.0
            left_weight += self.scorer.table[row, at]
            for label in range(self.scorer.n_sums):
                left = self.scorer.table[pair, label] + self.scorer.table[row, label]
                self.scorer.table[pair, label] = left
                surplus = left * weight - self.scorer.table[both, label] * left_weight
                squares += surplus * surplus
            product = left_weight * (weight - left_weight)
            if squares > bar * product and place >= self.histogram.first:
                best = squares / product
                bar, self.cut = best + margin, place
        return best / weight

    def scan_items(self) -> float:
        """The same for sorted items, from each side's sum of squared sums, of which an item changes only one."""
        pair, both = self.scorer.pair, self.scorer.both
        left_weight: float = self.scorer.table[pair, self.scorer.weight]
        weight = self.scorer.table[both, self.scorer.weight]
        left_squares: float = 0.0
        right_squares: float = 0.0
        squares: float = 0.0
        for label in range(self.scorer.n_sums):
            left, total = self.scorer.table[pair, label], self.scorer.table[both, label]
            left_squares, squares = left_squares + left * left, squares + total * total
            right_squares += (total - left) * (total - left)
        best: float = 0.0
        bar: float = self.to_beat * self.whole() + squares / weight
        margin, first = self.tolerance * self.whole(), self.histogram.first
        for place in range(1, self.histogram.last + 1):
            item = self.histogram.order[place - 1]
            own, amount = self.items.labels[item], self.items.amounts[item]
            change = 2 * self.scorer.table[pair, own] + amount
            self.scorer.table[pair, own] += amount
            left_squares += amount * change
            right_squares += amount * (change - 2 * self.scorer.table[both, own])
            left_weight += amount
            right_weight = weight - left_weight
            crossed, product = left_squares * right_weight + right_squares * left_weight, left_weight * right_weight
            is_better: Flag = crossed > bar * product
            if is_better and self.histogram.keys[place] != self.histogram.keys[place - 1] and place >= first:
                best = crossed / product
                bar, self.cut = best + margin, place
        return best - squares / weight

    def scan_items_of_few_sums(self) -> float:
        """For a number, or up to three classes. Two surpluses tell all, and they need not go through memory."""
        pair, both, at, n_sums = self.scorer.pair, self.scorer.both, self.scorer.weight, self.scorer.n_sums
        weight, total = self.scorer.table[both, at], self.scorer.table[both, 0]
        left_weight: float = self.scorer.table[pair, at]
        other_total: float = self.scorer.table[both, 1] if n_sums > 1 else 0.0
        surplus: float = self.scorer.table[pair, 0] * weight - total * left_weight
        other: float = self.scorer.table[pair, 1] * weight - other_total * left_weight if n_sums > 1 else 0.0
        self.terms[0], self.terms[1], self.terms[2], self.terms[3] = 0.0, weight, 0.0, 0.0
        classifies, start, first = self.scorer.classifies, self.items.start, self.histogram.first
        best: float = 0.0
        cut: Index = 0
        bar, margin = self.to_beat * self.whole() * weight, self.tolerance * self.whole() * weight
        for place in range(1, self.histogram.last + 1):
            item = self.histogram.order[place - 1]
            amount = own = self.items.amounts[item]
            if classifies:
                label = self.items.labels[item]
                surplus += amount * (self.terms[label + 1] - total)
                other += amount * (self.terms[label] - other_total)
                squares: float = 2 * (surplus * (surplus + other) + other * other)  # the three add up to 0
            else:
                own = self.items.weights[start + item]
                surplus += amount * weight - total * own
                squares = surplus * surplus
            left_weight += own
            product = left_weight * (weight - left_weight)
            is_better: Flag = squares > bar * product
            if is_better and self.histogram.keys[place] != self.histogram.keys[place - 1] and place >= first:
                best = squares / product
                bar, cut = best + margin, place
        self.cut = cut
        return best / weight

    def scan_information(self, by_ratio: Flag) -> None:
        """Also counts the cuts, for C4.5's charge."""
        pair, at = self.scorer.pair, self.scorer.weight
        left_weight: float = self.scorer.table[pair, at]
        weight = self.scorer.table[self.scorer.both, at]
        whole = weight + self.scorer.left_out
        whole_spread = self.scorer.x_log_x(whole) - self.scorer.x_log_x(self.scorer.left_out)
        order: float = self.scorer.x_log_x(weight)
        for label in range(self.scorer.n_sums):
            self.terms[label] = self.scorer.x_log_x(self.scorer.table[self.scorer.both, label])
            order += self.move(label, 0.0)
        margin, bar = self.tolerance * (1.0 if by_ratio else whole), -whole - 1.0
        for place in range(1, self.histogram.last + 1):
            entry = self.histogram.order[place - 1]
            if self.histogram.is_tabled:
                left_weight += self.scorer.table[self.scorer.runs + entry, at]
                for label in range(self.scorer.n_sums):
                    if self.scorer.table[self.scorer.runs + entry, label] > 0:
                        order += self.move(label, self.scorer.table[self.scorer.runs + entry, label])
            else:
                left_weight += self.items.amounts[entry]
                order += self.move(self.items.labels[entry], self.items.amounts[entry])
            if self.may_cut(place):
                self.n_cuts += 1
                sides = self.scorer.x_log_x(left_weight) + self.scorer.x_log_x(weight - left_weight)
                merit = (order - sides) / max(whole_spread - sides, 1e-12 * whole) if by_ratio else order - sides
                if merit > bar:
                    bar, self.cut = merit + margin, place

    def move(self, label: Index, weight: float) -> float:
        """Move some of a class to the left. Returns the change in its x log x, summed over both sides."""
        left = self.scorer.table[self.scorer.pair, label] + weight
        term = self.scorer.x_log_x(left) + self.scorer.x_log_x(self.scorer.table[self.scorer.both, label] - left)
        change: float = term - self.terms[label]
        self.scorer.table[self.scorer.pair, label], self.terms[label] = left, term
        return change
