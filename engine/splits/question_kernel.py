# cython: infer_types=True
"""Writes down what a search found as questions about values, and asks them of a node's items."""

import cython
import numpy as np

from engine.base.buffers import enlarged
from engine.model.questions import Question
from engine.splits.columns import Columns

if not cython.compiled:
    from engine.base.views import Flag, Index
    from engine.splits.decimals_kernel import threshold_between
    from engine.splits.histogram_kernel import Histogram
    from engine.splits.items_kernel import Items

_INFINITY = cython.declare(cython.double, np.inf)


class QuestionWriter:
    """Its arrays are those of `Questions`. A question is written by `begin`, its keys, and `finish`."""

    def __init__(self, columns: Columns, histogram: Histogram, items: Items) -> None:
        self.histogram, self.items = histogram, items
        self.snaps = columns.params.c45_guards
        self.is_present = columns.is_present
        self.columns, self.exact, self.starts, self.branches = np.zeros((4, 1024), np.int32)
        self.keys = np.empty(1024)
        self.branch_of = np.full(columns.most_levels + 1, -1, np.int32)
        self.n_questions = 0

    def question(self, index: Index) -> Question:
        own = slice(self.starts[index], self.starts[index + 1])
        keys, branches = np.asarray(self.keys)[own].tolist(), np.asarray(self.branches)[own].tolist()
        return Question(int(self.columns[index]), bool(self.exact[index]), tuple(keys), tuple(branches))

    def copy(self, question: Question) -> None:
        self.begin(question.column, len(question.keys))
        for key, branch in zip(question.keys, question.branches, strict=True):
            self.put(key, branch)
        self.finish(question.exact)

    def begin(self, column: Index, most_keys: Index) -> cython.int:
        self.n_keys, self.next_level = self.starts[self.n_questions], 0
        if self.histogram.is_ordered[column]:
            most_keys += self.histogram.n_values[column]
        if self.n_keys + most_keys + 2 > self.keys.shape[0]:
            self.enlarge(self.n_keys + most_keys + 2)
        self.columns[self.n_questions] = self.column = column
        return 0

    def enlarge(self, length: Index) -> cython.int:
        with cython.gil:
            self.columns, self.exact, self.starts = enlarged(length, self.columns, self.exact, self.starts)
            self.keys, self.branches = enlarged(length, self.keys, self.branches)
        return 0

    def put(self, key: float, branch: Index) -> None:
        self.keys[self.n_keys], self.branches[self.n_keys] = key, branch
        self.n_keys += 1

    def put_stretch(self, low: Index, high: Index, branch: Index) -> None:
        """In a column with an order, all up to a cut between two of its keys takes `branch`. -1 means the end."""
        if not self.histogram.has_levels[self.column]:
            self.put(_INFINITY if high < 0 else self.threshold(low, high), branch)
            return
        # Every level is listed, so that one which this node lacks still goes with its neighbours.
        top: Index = self.histogram.n_values[self.column] - 1 if high < 0 else (low + high) // 2
        for level in range(self.next_level, top + 1):
            self.put(level, branch)
        self.next_level = top + 1

    def finish(self, exact: Flag) -> None:
        self.exact[self.n_questions] = exact
        self.n_questions += 1
        self.starts[self.n_questions] = self.n_keys

    def threshold(self, low_key: Index, high_key: Index) -> float:
        if self.histogram.has_intervals:
            return self.histogram.edges[self.column, low_key]
        below = self.histogram.value_starts[self.column] + low_key
        above = self.histogram.value_starts[self.column] + high_key
        low, high = self.histogram.values[below], self.histogram.values[above]
        if not self.snaps:
            return threshold_between(low, high, self.histogram.is_date[self.column])
        # C4.5 takes the largest training value that does not pass the middle of the gap.
        middle = low / 2 + high / 2 + (high / 2 - low / 2) * 1e-9
        while above - below > 1:
            between = (below + above) // 2
            if self.histogram.values[between] <= middle:
                below = between
            else:
                above = between
        while not self.is_present[below]:
            below -= 1
        return self.histogram.values[below]

    def ask(self, question: Index) -> Index:
        """Set each item's branch, or -1, and count those with -1."""
        column, first, end = self.columns[question], self.starts[question], self.starts[question + 1]
        start, n_items, values = self.items.start, self.items.n_items, self.histogram.value_starts[column]
        ranks, step = column * self.histogram.column_step, self.histogram.row_step
        n_unanswered: Index = 0
        if self.exact[question]:
            for key in range(first, end):
                self.branch_of[cython.cast(cython.Py_ssize_t, self.keys[key])] = self.branches[key]
            for item in range(n_items):
                branch: cython.int = self.branch_of[self.histogram.ranks[ranks + step * self.items.rows[start + item]]]
                self.items.branches[item], n_unanswered = branch, n_unanswered - (branch >> 31)
            for key in range(first, end):
                self.branch_of[cython.cast(cython.Py_ssize_t, self.keys[key])] = -1
        elif end - first == 2 and self.branches[first] == 0 and self.branches[first + 1] == 1:
            threshold = self.keys[first]
            for item in range(n_items):
                value = self.histogram.values[
                    values + self.histogram.ranks[ranks + step * self.items.rows[start + item]]
                ]
                branch = cython.cast(cython.int, value > threshold) - cython.cast(cython.int, value != value)
                self.items.branches[item], n_unanswered = branch, n_unanswered - (branch >> 31)
        else:
            for item in range(n_items):
                branch = self.answer(question, item)
                self.items.branches[item], n_unanswered = branch, n_unanswered - (branch >> 31)
        return n_unanswered

    def value_of(self, column: Index, item: Index) -> float:
        row = self.items.rows[self.items.start + item]
        rank = self.histogram.ranks[column * self.histogram.column_step + row * self.histogram.row_step]
        return self.histogram.values[self.histogram.value_starts[column] + rank]

    def answer(self, question: Index, item: Index) -> Index:
        low, value = self.starts[question], self.value_of(self.columns[question], item)
        length = self.starts[question + 1] - low
        while length > 1:
            half = length >> 1
            low += half * cython.cast(cython.int, self.keys[low + half - 1] < value)
            length -= half
        return -1 if value != value or (self.exact[question] and self.keys[low] != value) else self.branches[low]
