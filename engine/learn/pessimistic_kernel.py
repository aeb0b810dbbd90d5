# cython: infer_types=True
"""C4.5's estimate of the errors that a subtree would make, given any rows at all."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import pow, sqrt

if not cython.compiled:
    from engine.base.views import Bytes, Index, Ints

ALLOWANCE = 0.1 + 1e-6
"""The simpler choice may make this many more errors."""
_ALLOWANCE = cython.declare(cython.double, ALLOWANCE)
_MOST_TOIL = cython.declare(cython.Py_ssize_t, 3_000_000)


def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The top of the confidence interval for a leaf's errors. `z` is the normal quantile of `1 - confidence`."""
    if errors < 1:
        without = weight * (1 - pow(confidence, 1 / weight))
        return without + max(errors, 0.0) * (max(estimated_errors(weight, 1.0, confidence, z), 1.0) - without)
    if errors + 0.5 >= weight:
        return weight
    rate, spread = (errors + 0.5) / weight, z * z / weight
    return weight * (rate + spread / 2 + sqrt(spread * (rate - rate * rate + spread / 4))) / (1 + spread)


class Estimator:
    """Items are (row, weight). A part is (node or -1, start, end, top): some items, and where free room begins.

    Dividing rearranges a part where it lies, unless rows are spread: then the new parts go above its `top`.
    """

    def __init__(self, tree: Any, data: Any, sample: Any, stand_in: Ints, splits: Bytes, params: Any) -> None:
        """`stand_in` and `splits` are as in `recounted`, and pruning changes them."""
        self.router = tree.router
        self.n_children = tree.n_children
        self.ranks = data.ranks_by_row
        self.values = data.values
        self.value_starts = data.value_starts
        self.labels = data.labels
        self.stand_in = stand_in
        self.splits = splits
        self.is_per_value = (data.has_levels & params.is_multiway).view(np.uint8)
        self.cut_ranks = params.cut_ranks
        self.confidence, self.z = params.confidence, params.z
        self.rows = np.array(sample.rows)
        self.weights = np.array(sample.weights)
        self.keys = np.empty(len(sample), np.int32)
        self.spare_rows = np.empty(len(sample), np.int32)
        self.spare_weights = np.empty(len(sample))
        n_keys = int(tree.n_children.max()) + int((data.n_values * data.has_levels).max())
        self.key_items = np.zeros(n_keys, np.int32)
        self.key_weights = np.zeros(n_keys)
        self.seen = np.empty(n_keys, np.int32)
        self.class_weights = np.zeros(data.schema.n_outputs)
        self.parts = np.empty((64, 4), np.int32)
        # For each node on the way down: its part, its heaviest child, and the parts that lay below its own.
        self.path, self.errors = np.empty((len(tree.levels), 6), np.int32), np.empty(len(tree.levels))
        self.n_parts = self.toil = 0

    def prune_and_raise(self, progress: Any) -> None:
        """Bottom up, each node becomes a leaf, gives its place to its heaviest branch, or stays."""
        self.progress = progress
        depth: Index = 0
        with cython.nogil:
            self.visit(0, 0, 0, self.keys.shape[0], self.keys.shape[0])
            while depth >= 0:
                if self.n_parts > self.path[depth, 5]:
                    self.n_parts -= 1
                    child, start, end = (
                        self.parts[self.n_parts, 0],
                        self.parts[self.n_parts, 1],
                        self.parts[self.n_parts, 2],
                    )
                    if child >= 0 and self.splits[self.stand_in[child]]:
                        depth += 1
                        self.visit(depth, child, start, end, self.parts[self.n_parts, 3])
                    else:
                        self.errors[depth] += self.leaf_errors(start, end)
                    continue
                place, start, end, top = (
                    self.path[depth, 0],
                    self.path[depth, 1],
                    self.path[depth, 2],
                    self.path[depth, 3],
                )
                as_leaf = self.leaf_errors(start, end)
                to_beat = min(as_leaf, self.errors[depth]) + _ALLOWANCE
                as_branch = self.subtree_errors(self.path[depth, 4], start, end, top, to_beat)
                if as_leaf <= min(self.errors[depth], as_branch) + _ALLOWANCE:
                    self.splits[self.stand_in[place]], self.errors[depth] = False, as_leaf
                elif as_branch <= self.errors[depth] + _ALLOWANCE:
                    self.stand_in[place] = self.stand_in[self.path[depth, 4]]
                    self.visit(depth, place, start, end, top)
                    continue
                depth -= 1
                if depth >= 0:
                    self.errors[depth] += self.errors[depth + 1]

    def visit(self, depth: Index, place: Index, start: Index, end: Index, top: Index) -> cython.int:
        """Divide the items of the node whose place is to be decided, and find its heaviest child."""
        first: Index = self.n_parts
        self.path[depth, 0], self.path[depth, 1], self.path[depth, 2], self.path[depth, 3] = place, start, end, top
        self.path[depth, 4], self.path[depth, 5], self.errors[depth] = -1, first, 0.0
        self.divide(self.stand_in[place], start, end, top)
        most: float = -1.0
        for part in range(first, self.n_parts):
            weight: float = 0.0
            for item in range(self.parts[part, 1], self.parts[part, 2]):
                weight += self.weights[item]
            if weight > most + 1e-6 or (weight >= most - 1e-6 and self.parts[part, 0] > self.path[depth, 4]):
                most, self.path[depth, 4] = max(most, weight), self.parts[part, 0]
        return 0

    def leaf_errors(self, start: Index, end: Index) -> float:
        weight: float = 0.0
        most: float = 0.0
        for item in range(start, end):
            label = self.labels[self.rows[item]]
            self.class_weights[label] += self.weights[item]
            weight += self.weights[item]
        for label in range(self.class_weights.shape[0]):
            most = max(most, self.class_weights[label])
            self.class_weights[label] = 0
        return estimated_errors(weight, weight - most, self.confidence, self.z)

    def subtree_errors(self, node: Index, start: Index, end: Index, top: Index, most: float) -> float:
        """Gives up once they pass `most`."""
        errors: float = 0.0
        below: Index = self.n_parts
        while True:
            if node < 0 or not self.splits[self.stand_in[node]]:
                errors += self.leaf_errors(start, end)
            else:
                self.divide(self.stand_in[node], start, end, top)
            if self.n_parts == below or errors > most:
                self.n_parts = below
                return errors
            self.n_parts -= 1
            node, start = self.parts[self.n_parts, 0], self.parts[self.n_parts, 1]
            end, top = self.parts[self.n_parts, 2], self.parts[self.n_parts, 3]

    def make_room(self, n_items: Index, n_parts: Index) -> cython.int:
        if n_items > self.rows.shape[0]:
            with cython.gil:
                self.rows = np.resize(self.rows, 2 * n_items)
                self.weights = np.resize(self.weights, 2 * n_items)
        if n_parts > self.parts.shape[0]:
            with cython.gil:
                self.parts = np.resize(self.parts, (2 * n_parts, 4))
        return 0

    def count_keys(self, node: Index, start: Index, end: Index) -> Index:
        """An item's key is its branch, one past the branches for a value that needs a new one, or -1 for missing."""
        question = self.router.question_starts[node]
        column = self.router.columns[question]
        cut_rank, missing_rank = self.cut_ranks[node], self.value_starts[column + 1] - self.value_starts[column] - 1
        n_seen: Index = 0
        for place in range(end - start):
            row, weight = self.rows[start + place], self.weights[start + place]
            rank = self.ranks[row, column]
            key: Index = -1
            if rank != missing_rank and cut_rank >= 0:
                key = cython.cast(cython.int, rank > cut_rank)
            elif rank != missing_rank:
                key = self.router.answer(question, self.values[self.value_starts[column] + rank])
                key = self.n_children[node] + rank if key < 0 and self.is_per_value[column] else key
            self.keys[place], self.spare_rows[place], self.spare_weights[place] = key, row, weight
            if key >= 0:
                if not self.key_items[key]:
                    self.seen[n_seen] = key
                    n_seen += 1
                self.key_items[key] += 1
                self.key_weights[key] += weight
        return n_seen

    def divide_in_two(self, node: Index, start: Index, end: Index, top: Index) -> cython.int:
        """The usual case, and a quick one: a threshold that every item answers. Returns whether it was that."""
        self.make_room(top, self.n_parts + 2)
        column, cut_rank = self.router.columns[self.router.question_starts[node]], self.cut_ranks[node]
        highest: cython.int = 0
        for place in range(end - start):
            rank = self.ranks[self.rows[start + place], column]
            self.keys[place], highest = rank > cut_rank, max(highest, rank)
        if highest == self.value_starts[column + 1] - self.value_starts[column] - 1:
            return False
        middle: Index = start
        n_right: Index = 0
        for place in range(end - start):
            row, weight = self.rows[start + place], self.weights[start + place]
            self.rows[middle], self.weights[middle] = row, weight
            self.spare_rows[n_right], self.spare_weights[n_right] = row, weight
            middle += 1 - self.keys[place]
            n_right += self.keys[place]
        for place in range(n_right):
            self.rows[middle + place], self.weights[middle + place] = self.spare_rows[place], self.spare_weights[place]
        for branch in range(2):
            part = self.n_parts + branch
            self.parts[part, 0], self.parts[part, 3] = self.router.first_child[node] + branch, top
            self.parts[part, 1], self.parts[part, 2] = middle if branch else start, end if branch else middle
        self.n_parts += 2
        return True

    def divide(self, node: Index, start: Index, end: Index, top: Index) -> cython.int:
        self.toil += end - start
        if self.toil > _MOST_TOIL:
            self.toil = 0
            with cython.gil:
                self.progress.check()
        if self.cut_ranks[node] >= 0 and self.divide_in_two(node, start, end, top):
            return 0
        n_seen = self.count_keys(node, start, end)
        n_spread: Index = end - start
        known_weight: float = 0.0
        for turn in range(n_seen):
            n_spread -= self.key_items[self.seen[turn]]
            known_weight += self.key_weights[self.seen[turn]]
        free: Index = top if n_spread else start
        if n_spread:
            top += end - start + n_spread * (n_seen - 1)
        self.make_room(top, self.n_parts + n_seen)
        for turn in range(n_seen):
            key, part = self.seen[turn], self.n_parts + turn
            self.parts[part, 0] = self.router.first_child[node] + key if key < self.n_children[node] else -1
            self.parts[part, 1], self.parts[part, 3] = free, top
            free += self.key_items[key] + n_spread
            self.parts[part, 2], self.key_items[key] = free, self.parts[part, 1]
        for place in range(end - start):
            is_spread: cython.bint = self.keys[place] < 0
            for turn in range(n_seen if is_spread else 1):
                key = self.seen[turn] if is_spread else self.keys[place]
                share: float = self.key_weights[key] / known_weight if is_spread else 1.0
                self.rows[self.key_items[key]] = self.spare_rows[place]
                self.weights[self.key_items[key]] = max(self.spare_weights[place] * share, 1e-300)
                self.key_items[key] += 1
        for turn in range(n_seen):
            self.key_items[self.seen[turn]], self.key_weights[self.seen[turn]] = 0, 0.0
        self.n_parts += n_seen
        return 0
