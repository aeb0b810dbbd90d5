# cython: infer_types=True
"""A tree's two-way splits, packed to take many rows down it quickly. Other nodes are left to the Router."""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from engine.base.views import Flag, Index, Ints, ReadFloatGrid

COMPILED = cython.compiled
_BATCH = cython.declare(cython.Py_ssize_t, 256)
_STEPS = cython.declare(cython.Py_ssize_t, 4)
_MOST_CODES = cython.declare(cython.Py_ssize_t, 1024)
_INFINITY = cython.declare(cython.double, np.inf)


class PackedTree:
    """A node is 16 bytes, which `cuts` and `links` both view: its cut, its column and its first child.

    A node that asks for a set of codes has its column's bits flipped, and in the cut's place, where its own `bits`
    start and how many they are. A leaf leads to itself, and so does a node that is not packed.
    Make one for each run of rows: packing is also what brings the tree into the processor's cache.
    """

    def __init__(self, tree: Any) -> None:
        questions = tree.questions
        self.columns, self.exact, self.starts = questions.columns, questions.exact.view(np.uint8), questions.starts
        self.keys, self.branches = questions.keys, questions.branches
        self.question_starts, self.first_child = tree.question_starts, tree.first_child
        self.n_children, self.missing, self.unseen_stays = tree.n_children, tree.missing, tree.unseen_stays
        packed = np.empty(2 * tree.n_nodes)
        self.cuts, self.links = packed, packed.view(np.int32)
        self.if_missing = np.empty(tree.n_nodes, np.int32)
        highest_codes = np.minimum(questions.keys[questions.starts[1:][questions.exact] - 1], _MOST_CODES)
        self.bits = np.empty(int(((highest_codes + 1) // 8 + 1).sum()), np.uint8)
        self.n_bytes, self.is_complete = 0, True
        with cython.nogil:
            for node in range(self.missing.shape[0]):
                self.pack(node)

    def pack(self, node: Index) -> None:
        self.cuts[2 * node] = _INFINITY
        self.links[4 * node + 2], self.links[4 * node + 3], self.if_missing[node] = 0, node, node
        if self.n_children[node] == 0:
            return
        question = self.question_starts[node]
        first, end = self.starts[question], self.starts[question + 1]
        has_default: Flag = self.question_starts[node + 1] == question + 1 and self.missing[node] >= 0
        is_cut: Flag = not self.exact[question] and end - first <= 2 and self.branches[first] == 0
        is_cut = is_cut and self.branches[end - 1] == end - 1 - first
        is_set: Flag = self.exact[question] and has_default and not self.unseen_stays and self.n_children[node] == 2
        is_set = is_set and self.keys[end - 1] < _MOST_CODES
        if not has_default or not (is_cut or is_set):
            self.is_complete = False
        if not (is_cut or is_set):
            return
        self.links[4 * node + 2] = self.columns[question] if is_cut else ~self.columns[question]
        self.links[4 * node + 3] = self.first_child[node]
        if has_default:
            self.if_missing[node] = self.first_child[node] + self.missing[node]
        if is_cut:
            self.cuts[2 * node] = self.keys[first]
        else:
            self.pack_set(node, first, end)

    def pack_set(self, node: Index, first: Index, end: Index) -> None:
        """A bit with the branch of each code up to the highest listed, and one more for all other codes."""
        n_codes = cython.cast(cython.Py_ssize_t, self.keys[end - 1]) + 1
        self.links[4 * node], self.links[4 * node + 1] = self.n_bytes, n_codes
        for place in range(self.n_bytes, self.n_bytes + n_codes // 8 + 1):
            self.bits[place] = 255 * self.missing[node]
        for key in range(first, end):
            code = cython.cast(cython.Py_ssize_t, self.keys[key])
            if self.branches[key] != self.missing[node]:
                self.bits[self.n_bytes + (code >> 3)] ^= 1 << (code & 7)
        self.n_bytes += n_codes // 8 + 1

    def ends(self, matrix: ReadFloatGrid) -> np.ndarray:
        """The node that each row reaches: a leaf, provided that the packing `is_complete`."""
        reached = np.empty(matrix.shape[0], np.int32)
        ends: Ints = reached
        rows: Ints = np.empty(_BATCH, np.int32)
        nodes: Ints = np.empty(_BATCH, np.int32)
        before: Ints = np.empty(_BATCH, np.int32)
        begun: Index = 0
        n_moving: Index = 0
        with cython.nogil:
            while n_moving or begun < matrix.shape[0]:
                while n_moving < _BATCH and begun < matrix.shape[0]:
                    rows[n_moving], nodes[n_moving] = begun, 0
                    n_moving, begun = n_moving + 1, begun + 1
                for _step in range(_STEPS):
                    self.step(matrix, rows, nodes, before, n_moving)
                n_left: Index = 0
                for turn in range(n_moving):
                    row, node = rows[turn], nodes[turn]
                    ends[row], rows[n_left], nodes[n_left] = node, row, node
                    n_left += node != before[turn]
                n_moving = n_left
        return reached

    def step(self, matrix: ReadFloatGrid, rows: Ints, nodes: Ints, before: Ints, n_moving: Index) -> None:
        """One step for each row, so that none waits for another. The side is arithmetic, not a branch to guess."""
        for turn in range(n_moving):
            node: Index = nodes[turn]
            column: Index = self.links[4 * node + 2]
            before[turn] = node
            if column >= 0:
                value = matrix[rows[turn], column]
                side = cython.cast(cython.int, value > self.cuts[2 * node])
            else:
                value = matrix[rows[turn], ~column]
                code: Index = self.links[4 * node + 1]
                if value >= 0:
                    code = min(code, cython.cast(cython.Py_ssize_t, value))
                side = (self.bits[self.links[4 * node] + (code >> 3)] >> (code & 7)) & 1
            nodes[turn] = self.links[4 * node + 3] + side if value == value else self.if_missing[node]
