# cython: infer_types=True
"""Surrogates: the splits of other columns that send the most weight the same way as a node's own.

From Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984).
"""

import cython
import numpy as np
from cython.cimports.libc.math import fabs

if not cython.compiled:
    from engine.base.views import Flag, Index
    from engine.splits.histogram_kernel import Histogram
    from engine.splits.items_kernel import Items
    from engine.splits.question_kernel import QuestionWriter
    from engine.splits.scorer_kernel import Scorer


class SurrogateSearch:
    """The node's two branches stand in as classes 0 and 1. An item that has no branch adds to neither."""

    def __init__(self, histogram: Histogram, items: Items, scorer: Scorer, writer: QuestionWriter) -> None:
        self.histogram, self.items, self.scorer, self.writer = histogram, items, scorer, writer
        self.margins = np.empty(histogram.n_values.shape[0])

    def begin(self) -> None:
        """After the node's own question was asked. The node's classes are forgotten."""
        self.weight = self.leaning = 0.0
        for item in range(self.items.n_items):
            branch = self.items.branches[item]
            self.items.labels[item] = branch & 1
            self.items.amounts[item] = self.items.weights[self.items.start + item] if branch >= 0 else 0.0
            self.weight += self.items.amounts[item]
            self.leaning += self.items.amounts[item] * (1 - 2 * branch)
        self.scorer.set_sums(2)
        self.histogram.begin(False, True)
        for column in range(self.margins.shape[0]):
            self.margins[column] = 0

    def score(self, column: Index) -> None:
        """Note by what share of the weight the column agrees better than always taking the heavier branch."""
        self.histogram.count(column)
        if self.histogram.has_two_values():
            weight, leaning, absent = self.weight, self.leaning, self.scorer.absent
            if self.histogram.has_missing:  # a row that lacks the column counts against it
                weight -= self.scorer.table[absent, 0] + self.scorer.table[absent, 1]
                leaning -= self.scorer.table[absent, 0] - self.scorer.table[absent, 1]
            lead = self.match_values(False) if self.is_nominal() else self.match_cut(leaning)
            self.margins[column] = (weight + lead - self.weight - fabs(self.leaning)) / (2 * self.weight)

    def write_best(self, most: Index) -> cython.int:
        for _turn in range(most):
            best: Index = 0
            for column in range(self.margins.shape[0]):
                if self.margins[column] > self.margins[best] + 1e-11:
                    best = column
            if self.margins[best] <= 1e-10:
                break
            self.score(best)
            self.margins[best] = 0
            self.writer.begin(best, self.histogram.n_entries if self.is_nominal() else 2)
            if self.is_nominal():
                self.match_values(True)
            else:
                low, high = self.histogram.keys[self.cut - 1], self.histogram.keys[self.cut]
                self.writer.put_stretch(low, high, self.is_flipped)
                self.writer.put_stretch(high, -1, 1 - self.is_flipped)
            self.writer.finish(self.histogram.has_levels[best])
        return 0

    def is_nominal(self) -> cython.bint:
        return self.histogram.has_levels[self.histogram.column] and not self.histogram.is_ordered[self.histogram.column]

    def leaning_at(self, place: Index) -> float:
        """The entry's weight that goes left, less that which goes right."""
        entry = self.histogram.order[place]
        if self.histogram.is_tabled:
            return self.scorer.table[self.scorer.runs + entry, 0] - self.scorer.table[self.scorer.runs + entry, 1]
        return self.items.amounts[entry] * (1 - 2 * self.items.labels[entry])

    def match_cut(self, known_leaning: float) -> float:
        """The weight that agrees less the weight that does not. A side of one row would imitate an accident."""
        self.histogram.limit(self.histogram.n_entries, 2.0, 2.0)
        lead, best, margin = -known_leaning, 0.0, 1e-12 * self.weight
        for place in range(1, self.histogram.last + 1):
            lead += 2 * self.leaning_at(place - 1)
            is_apart: Flag = self.histogram.keys[place] != self.histogram.keys[place - 1]
            if fabs(lead) > best + margin and is_apart and place >= self.histogram.first:
                best, self.cut, self.is_flipped = fabs(lead), place, lead < 0
        return best

    def match_values(self, writes: Flag) -> float:
        """Each value goes the way that most of its weight does. One that is evenly divided is not listed."""
        lead = 0.0
        for place in range(self.histogram.n_entries):
            leaning = self.leaning_at(place)
            if writes and fabs(leaning) > 1e-12 * self.weight:
                self.writer.put(self.histogram.keys[place], leaning < 0)
            lead += fabs(leaning)
        return lead
