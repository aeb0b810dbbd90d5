# cython: infer_types=True
"""A tree's two-way splits, packed to take many rows down it quickly. Other nodes are left to the Router.

Every test has one form, `word & mask > cut`, so that a step takes no branch that the processor could guess wrong.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from engine.base.views import Flag, FloatGrid, Index, Ints, ReadFloatGrid, ReadInts

COMPILED = cython.compiled
CODES_IN_A_WORD, LOWEST, HIGHEST = 63, -(2**63), 2**63 - 1
_CODES = cython.declare(cython.Py_ssize_t, CODES_IN_A_WORD)
_LOWEST = cython.declare(cython.longlong, LOWEST)
_HIGHEST = cython.declare(cython.longlong, HIGHEST)
_BATCH = cython.declare(cython.Py_ssize_t, 128)


def add_rows(values: ReadFloatGrid, ends: ReadInts, total: FloatGrid) -> None:
    """`total += values[ends]`, with no copy between."""
    with cython.nogil:
        for row in range(ends.shape[0]):
            for output in range(values.shape[1]):
                total[row, output] += values[ends[row], output]


class PackedTree:
    """Made for some rows' `Words`, it packs one tree after another. Packing also brings a tree into the cache.

    A test is 32 bytes, which `tests` and `links` both view: its mask and cut, its word, and where to go on failing and
    on passing. Test `n` is that of node `n`, and those after the nodes' serve a node that needs several. A leaf leads
    to itself, and so does a node that is not packed.
    """

    def __init__(self, words: Any) -> None:
        self.words, self.n_rows, self.width = words.words.ravel(), words.words.shape[0], words.words.shape[1]
        self.low_word, self.high_word, self.n_code_words = words.low_word, words.high_word, words.n_code_words
        self.most_tests = max(int(words.n_code_words.max()), 1)
        self.rows, self.nodes = np.empty((2, _BATCH), np.int32)
        self.make_room(0)

    def make_room(self, n_tests: int) -> None:
        tests = np.empty(4 * n_tests, np.int64)
        self.tests, self.links = tests, tests.view(np.int32)

    def ends(self, tree: Any) -> tuple[np.ndarray, bool]:
        """The node that each row reaches, and whether all of those are sure to be leaves."""
        questions = tree.questions
        self.columns, self.exact, self.starts = questions.columns, questions.exact.view(np.uint8), questions.starts
        self.keys, self.key_bits, self.branches = questions.keys, questions.keys.view(np.int64), questions.branches
        self.n_children, self.n_questions, self.missing = tree.n_children, tree.n_questions, tree.missing
        self.unseen_stays, self.n_tests, self.is_complete = tree.unseen_stays, self.missing.shape[0], True
        if (n_tests := self.n_tests + self.most_tests * len(questions)) > self.tests.shape[0] // 4:
            self.make_room(2 * n_tests)
        reached = np.empty(self.n_rows, np.int32)
        ends: Ints = reached
        question: Index = 0
        child: Index = 1
        with cython.nogil:
            for node in range(self.missing.shape[0]):
                self.put(node, 0, 0, 0, node, node)
                if self.n_children[node]:
                    self.pack(node, question, child)
                question, child = question + self.n_questions[node], child + self.n_children[node]
            self.descend(ends)
        return reached, self.is_complete

    def put(self, test: Index, word: Index, mask: cython.longlong, cut: cython.longlong, no: Index, yes: Index) -> None:
        self.tests[4 * test], self.tests[4 * test + 1] = mask, cut
        self.links[8 * test + 4], self.links[8 * test + 5], self.links[8 * test + 6] = word, no, yes

    def pack(self, node: Index, question: Index, child: Index) -> None:
        column, first, end = self.columns[question], self.starts[question], self.starts[question + 1]
        missing = self.missing[node]
        has_default: Flag = self.n_questions[node] == 1 and missing >= 0
        is_coded: Flag = self.n_code_words[column] > 0
        is_cut: Flag = not is_coded and not self.exact[question] and end - first <= 2
        is_set: Flag = (
            is_coded and has_default and (not self.unseen_stays if self.exact[question] else end - first == 1)
        )
        if self.n_children[node] != 2 or not (is_cut or is_set):
            self.is_complete = False
        elif is_set:
            self.pack_set(node, question, child + missing, child + 1 - missing)
        else:
            cut: cython.longlong = self.key_bits[first] if self.keys[first] != 0 else 0
            cut ^= (cut >> 63) & _HIGHEST
            low = self.branches[first]
            word, test = self.low_word[column] if missing == low else self.high_word[column], node
            if not has_default and self.low_word[column] != self.high_word[column]:  # a row without a value stops here
                test, self.n_tests, self.is_complete = self.n_tests, self.n_tests + 1, False
                self.put(node, self.low_word[column], -1, _LOWEST, node, test)
            self.put(
                test, word, -1, cut, child + low, child + (self.branches[end - 1] if end - first == 2 else 1 - low)
            )

    def pack_set(self, node: Index, question: Index, usual: Index, other: Index) -> None:
        """One test for each word of codes, for those that don't go where missing values do."""
        column, key, test = self.columns[question], self.starts[question], node
        for place in range(self.n_code_words[column]):
            mask: cython.longlong = 0 if self.exact[question] or self.branches[key] == self.missing[node] else _HIGHEST
            while (
                self.exact[question] and key < self.starts[question + 1] and self.keys[key] + 1 < _CODES * (place + 1)
            ):
                is_other = cython.cast(cython.longlong, self.branches[key] != self.missing[node])
                mask |= is_other << (cython.cast(cython.Py_ssize_t, self.keys[key]) + 1 - _CODES * place)
                key += 1
            is_last: Flag = place == self.n_code_words[column] - 1
            self.put(test, self.low_word[column] + place, mask, 0, usual if is_last else self.n_tests, other)
            test = self.n_tests
            self.n_tests += 0 if is_last else 1

    def descend(self, ends: Ints) -> None:
        """A batch of rows takes each step together, so that none waits for another."""
        begun: Index = 0
        n_moving: Index = 0
        while n_moving or begun < self.n_rows:
            while n_moving < _BATCH and begun < self.n_rows:
                self.rows[n_moving], self.nodes[n_moving] = begun, 0
                n_moving, begun = n_moving + 1, begun + 1
            for turn in range(n_moving):
                self.nodes[turn] = self.step(self.rows[turn], self.nodes[turn])
            for turn in range(n_moving):
                self.nodes[turn] = self.step(self.rows[turn], self.nodes[turn])
            n_left: Index = 0
            for turn in range(n_moving):
                row = self.rows[turn]
                node = self.step(row, self.nodes[turn])
                is_moving: Index = node != self.nodes[turn]
                ends[row], self.rows[n_left], self.nodes[n_left] = node, row, node
                n_left += is_moving
            n_moving = n_left

    def step(self, row: Index, test: Index) -> Index:
        word = self.words[row * self.width + self.links[8 * test + 4]]
        return self.links[
            8 * test + 5 + cython.cast(cython.int, word & self.tests[4 * test] > self.tests[4 * test + 1])
        ]
