# cython: infer_types=True
"""Writes down what a search found in a segment as questions about values."""

import cython
import numpy as np

from engine.model.questions import Questions
from engine.splits.columns import Columns

if not cython.compiled:
    from engine.base.views import Flag, Index
    from engine.splits.decimals_kernel import threshold_between
    from engine.splits.segment_kernel import Segment

_INFINITY = cython.declare(cython.double, np.inf)


class QuestionWriter:
    def __init__(self, segment: Segment, columns: Columns, n_questions: int, most_keys: int) -> None:
        self.segment = segment
        self.snaps = columns.rules.c45_guards
        self.is_present = columns.is_present
        self.arrays = Questions(
            np.empty(n_questions, np.int32),
            np.empty(n_questions, bool),
            np.zeros(n_questions + 1, np.int32),
            np.empty(most_keys),
            np.empty(most_keys, np.int32),
        )
        self.columns = self.arrays.columns
        self.exact = self.arrays.exact.view(np.uint8)
        self.starts = self.arrays.starts
        self.keys = self.arrays.keys
        self.branches = self.arrays.branches
        self.n_questions = self.n_keys = 0

    def questions(self) -> Questions:
        whole, n_keys = self.arrays, self.n_keys
        return Questions(whole.columns, whole.exact, whole.starts, whole.keys[:n_keys], whole.branches[:n_keys])

    def begin(self) -> None:
        self.next_level = 0

    def put(self, key: float, branch: Index) -> None:
        self.keys[self.n_keys] = key
        self.branches[self.n_keys] = branch
        self.n_keys += 1

    def put_stretch(self, end: Index, branch: Index) -> None:
        """In a column with an order, all that follows the last stretch, up to place `end`, takes `branch`."""
        column = self.segment.column
        is_last: Flag = end == self.segment.n_known
        if not self.segment.has_levels[column]:
            self.put(_INFINITY if is_last else self.threshold_before(end), branch)
            return
        # Every level is listed, so that one which this node lacks still goes with its neighbours.
        top: Index = self.segment.n_values[column] - 1
        if not is_last:
            top = (self.segment.rank_at(end - 1) + self.segment.rank_at(end)) // 2
        for level in range(self.next_level, top + 1):
            self.put(level, branch)
        self.next_level = top + 1

    def finish(self, exact: Flag) -> None:
        self.columns[self.n_questions] = self.segment.column
        self.exact[self.n_questions] = exact
        self.n_questions += 1
        self.starts[self.n_questions] = self.n_keys

    def ask_if_present(self) -> None:
        self.put(_INFINITY, 0)
        self.finish(False)

    def threshold_before(self, place: Index) -> float:
        column, low, high = self.segment.column, self.segment.value_at(place - 1), self.segment.value_at(place)
        if self.segment.has_intervals:
            interval: Index = 0
            while self.segment.edges[column, interval] < low:
                interval += 1
            return self.segment.edges[column, interval]
        if not self.snaps:
            return threshold_between(low, high, self.segment.is_date[column])
        # C4.5 takes the largest training value that does not pass the middle of the gap.
        middle = low / 2 + high / 2 + (high / 2 - low / 2) * 1e-9
        below = self.segment.value_starts[column] + self.segment.rank_at(place - 1)
        above = self.segment.value_starts[column] + self.segment.rank_at(place)
        while above - below > 1:
            between = (below + above) // 2
            if self.segment.values[between] <= middle:
                below = between
            else:
                above = between
        while not self.is_present[below]:
            below -= 1
        return self.segment.values[below]
