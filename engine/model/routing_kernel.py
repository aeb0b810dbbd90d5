"""Sends rows down a tree. This is the one meaning of a condition, which every export must match."""

import cython
import numpy as np

from engine.model.questions import STAY, Questions

if not cython.compiled:
    from engine.base.views import Ints, ReadFloatGrid, ReadInts

COMPILED = cython.compiled
_STAY = cython.declare(cython.int, STAY)


class Router:
    def __init__(
        self,
        questions: Questions,
        question_starts: np.ndarray,
        first_child: np.ndarray,
        missing: np.ndarray,
        stays: bool,
    ) -> None:
        self.columns = questions.columns
        self.exact = questions.exact.view(np.uint8)
        self.starts = questions.starts
        self.keys = questions.keys
        self.branches = questions.branches
        self.question_starts = question_starts
        self.first_child = first_child
        self.missing = missing
        self.unseen_stays = stays
        # Most nodes ask "x ≤ t?", which needs no search.
        nodes = np.flatnonzero(np.diff(question_starts))
        asked = question_starts[nodes]
        first_key = questions.starts[asked]
        is_cut = ~questions.exact[asked] & (questions.starts[asked + 1] - first_key == 2)
        is_cut[is_cut] = (questions.branches[first_key[is_cut]] == 0) & (questions.branches[first_key[is_cut] + 1] == 1)
        quick_column, quick_cut = np.full(len(missing), -1, np.int32), np.zeros(len(missing))
        quick_column[nodes[is_cut]] = questions.columns[asked[is_cut]]
        quick_cut[nodes[is_cut]] = questions.keys[first_key[is_cut]]
        self.quick_column = quick_column
        self.quick_cut = quick_cut

    def answer(self, question: cython.Py_ssize_t, value: cython.double) -> cython.int:
        """The branch for a value that is not missing, or -1 if the question does not list it."""
        low: cython.Py_ssize_t = self.starts[question]
        high: cython.Py_ssize_t = self.starts[question + 1] - 1
        while low < high:
            middle: cython.Py_ssize_t = (low + high) >> 1
            if self.keys[middle] < value:
                low = middle + 1
            else:
                high = middle
        if self.exact[question] and self.keys[low] != value:
            return -1
        return self.branches[low]

    def descend(self, matrix: ReadFloatGrid, rows: ReadInts, nodes: Ints, one_step: cython.bint = False) -> None:
        """Move each of `nodes` down for its row, until a leaf or a node where the row stays or is spread."""
        place: cython.Py_ssize_t
        question: cython.Py_ssize_t
        with cython.nogil:
            for place in range(rows.shape[0]):
                row: cython.Py_ssize_t = rows[place]
                node: cython.Py_ssize_t = nodes[place]
                while True:
                    branch: cython.int = -1
                    if self.quick_column[node] >= 0:
                        value: cython.double = matrix[row, self.quick_column[node]]
                        if value == value:
                            branch = 1 if value > self.quick_cut[node] else 0
                    elif self.question_starts[node] == self.question_starts[node + 1]:
                        break
                    if branch < 0:
                        for question in range(self.question_starts[node], self.question_starts[node + 1]):
                            value = matrix[row, self.columns[question]]
                            if value == value:
                                branch = self.answer(question, value)
                                if branch >= 0:
                                    break
                                if self.unseen_stays:
                                    branch = _STAY
                                    break
                        if branch == -1:
                            branch = self.missing[node]
                        if branch < 0:
                            break
                    node = self.first_child[node] + branch
                    if one_step:
                        break
                nodes[place] = node
