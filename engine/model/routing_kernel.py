"""Sends rows down a tree. This is the one meaning of a condition, which every export must match."""

import cython
import numpy as np

from engine.model.questions import STAY, Questions

if not cython.compiled:
    from engine.base.views import Bytes, Ints, ReadFloatGrid, ReadInts

_STAY = cython.declare(cython.int, STAY)
_LEAF = cython.declare(cython.int, -2)
_BATCH = cython.declare(cython.Py_ssize_t, 256)
_NAN = cython.declare(cython.double, np.nan)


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
        self.quick_column = np.full(len(missing), -1, np.int32)
        self.quick_cut = np.zeros(len(missing))
        node: cython.Py_ssize_t
        for node in range(self.missing.shape[0]):
            asked: cython.Py_ssize_t = self.question_starts[node]
            if asked == self.question_starts[node + 1]:
                self.quick_column[node] = _LEAF
            elif not self.exact[asked]:
                key: cython.Py_ssize_t = self.starts[asked]
                if self.starts[asked + 1] == key + 2 and self.branches[key] == 0 and self.branches[key + 1] == 1:
                    self.quick_column[node], self.quick_cut[node] = self.columns[asked], self.keys[key]

    def answer(self, question: cython.Py_ssize_t, value: cython.double) -> cython.int:
        """The branch for a value that is not missing, or -1 if the question does not list it."""
        low: cython.Py_ssize_t = self.starts[question]
        length: cython.Py_ssize_t = self.starts[question + 1] - low
        while length > 1:
            half: cython.Py_ssize_t = length >> 1
            low += half * cython.cast(cython.Py_ssize_t, self.keys[low + half - 1] < value)
            length -= half
        if self.exact[question] and self.keys[low] != value:
            return -1
        return self.branches[low]

    def branch(self, node: cython.Py_ssize_t, matrix: ReadFloatGrid, row: cython.Py_ssize_t) -> cython.int:
        """That of the first question that answers, or else the node's way with missing values."""
        question: cython.Py_ssize_t
        for question in range(self.question_starts[node], self.question_starts[node + 1]):
            value: cython.double = matrix[row, self.columns[question]]
            if value == value:
                branch: cython.int = self.answer(question, value)
                if branch >= 0:
                    return branch
                if self.unseen_stays:
                    return _STAY
        return self.missing[node]

    def descend(self, matrix: ReadFloatGrid, rows: ReadInts, nodes: Ints) -> np.ndarray:
        """Move each of `nodes` down for its row, to a leaf or to where the row stays or is spread. Marks the spread.

        A batch of rows takes one step at a time. The steps don't wait for each other, and none is a guess to undo.
        """
        marks = np.zeros(rows.shape[0], bool)
        is_spread: Bytes = marks.view(np.uint8)
        moving: Ints = np.empty(_BATCH, np.int32)
        begun: cython.Py_ssize_t = 0
        n_moving: cython.Py_ssize_t = 0
        turn: cython.Py_ssize_t
        with cython.nogil:
            while n_moving or begun < rows.shape[0]:
                if not n_moving:
                    n_moving = min(_BATCH, rows.shape[0] - begun)
                    for turn in range(n_moving):
                        moving[turn] = begun + turn
                    begun += n_moving
                n_left: cython.Py_ssize_t = 0
                for turn in range(n_moving):
                    place: cython.Py_ssize_t = moving[turn]
                    node: cython.Py_ssize_t = nodes[place]
                    column: cython.Py_ssize_t = self.quick_column[node]
                    value: cython.double = matrix[rows[place], column] if column >= 0 else _NAN
                    branch: cython.int = cython.cast(cython.int, value > self.quick_cut[node])
                    if value != value:
                        branch = _STAY if column == _LEAF else self.branch(node, matrix, rows[place])
                        if branch < 0:
                            is_spread[place] = branch != _STAY
                            continue
                    node = self.first_child[node] + branch
                    nodes[place] = node
                    moving[n_left] = place
                    n_left += cython.cast(cython.int, self.quick_column[node] != _LEAF)
                n_moving = n_left
        return marks
