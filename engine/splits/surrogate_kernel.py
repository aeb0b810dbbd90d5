# cython: infer_types=True
"""Surrogates: the splits of other columns that send the most weight the same way as a node's own."""

import cython
from cython.cimports.libc.math import fabs

if not cython.compiled:
    from engine.base.views import FloatGrid, Index, ReadFloats, ReadInts
    from engine.splits.question_kernel import QuestionWriter
    from engine.splits.segment_kernel import Segment


class SurrogateSearch:
    def __init__(self, segment: Segment, leanings: ReadFloats) -> None:
        """An item's leaning is its weight if it goes left, minus that if it goes right, and 0 if it lacks the value."""
        self.segment = segment
        self.leanings = leanings

    def score(self, nodes: ReadInts, columns: ReadInts, first: Index, end: Index, margins: FloatGrid) -> None:
        """By what share of the weight each column agrees better than always taking the heavier branch."""
        with cython.nogil:
            for place in range(nodes.shape[0]):
                self.weigh(nodes[place])
                for slot in range(first, end):
                    self.segment.load(nodes[place], columns[slot])
                    margins[place, slot] = (self.agreement() - (self.weight + fabs(self.leaning)) / 2) / self.weight

    def describe(self, nodes: ReadInts, columns: ReadInts, drafts: QuestionWriter) -> None:
        with cython.nogil:
            for place in range(nodes.shape[0]):
                if place == 0 or nodes[place] != nodes[place - 1]:
                    self.weigh(nodes[place])
                self.segment.load(nodes[place], columns[place])
                drafts.begin()
                if self.is_nominal():
                    self.match_values(drafts)
                else:
                    self.agreement()
                    drafts.put_stretch(self.cut, self.is_flipped)
                    drafts.put_stretch(self.segment.n_known, 1 - self.is_flipped)
                drafts.finish(self.segment.has_levels[columns[place]])

    def weigh(self, node: Index) -> None:
        self.weight = self.leaning = 0.0
        for item in range(self.segment.starts[node], self.segment.starts[node + 1]):
            self.weight += fabs(self.leanings[item])
            self.leaning += self.leanings[item]

    def is_nominal(self) -> cython.bint:
        return self.segment.has_levels[self.segment.column] and not self.segment.is_ordered[self.segment.column]

    def agreement(self) -> float:
        """The weight that the best split of the segment sends the right way. A row that lacks it counts against it."""
        if self.segment.n_runs < 2:
            return 0.0
        weight, leaning = self.weight, self.leaning
        for place in range(self.segment.n_known, self.segment.n_items):
            weight -= fabs(self.leanings[self.segment.entries[place] >> 1])
            leaning -= self.leanings[self.segment.entries[place] >> 1]
        return (weight + (self.match_values(None) if self.is_nominal() else self.match_cut(leaning))) / 2

    def match_cut(self, known_leaning: float) -> float:
        """The weight that agrees less the weight that does not. A side of one row would imitate an accident."""
        lead = 2 * self.leanings[self.segment.entries[0] >> 1] - known_leaning
        best, margin = 0.0, 1e-12 * self.weight
        for place in range(2, self.segment.n_known - 1):
            lead += 2 * self.leanings[self.segment.entries[place - 1] >> 1]
            if fabs(lead) > best + margin and self.segment.entries[place] & 1:
                best, self.cut, self.is_flipped = fabs(lead), place, lead < 0
        return best

    def match_values(self, drafts: QuestionWriter | None) -> float:
        """Each value goes the way that most of its weight does. One that is evenly divided is not listed."""
        lead = leaning = 0.0
        for place in range(self.segment.n_known):
            leaning += self.leanings[self.segment.entries[place] >> 1]
            if place == self.segment.n_known - 1 or self.segment.entries[place + 1] & 1:
                if drafts is not None and fabs(leaning) > 1e-12 * self.weight:
                    drafts.put(self.segment.rank_at(place), leaning < 0)
                lead += fabs(leaning)
                leaning = 0.0
        return lead
