# cython: infer_types=True
"""The rows of the nodes that wait to be split. An item is one row in one node, or a share of one."""

from typing import Any

import cython
import numpy as np

from engine.base.buffers import enlarged

if not cython.compiled:
    from engine.base.views import Index, ReadFloats, ReadInts
    from engine.splits.scorer_kernel import Scorer


class Items:
    """`rows`, `weights` and `sizes` are a stack, with the open node's `n_items` on top, from `start`.

    The other arrays by item count from the node's first. `labels` number the classes that the node holds, which are
    `classes`. An item's amount is what it adds to its class's sum: its weight, or its weighted distance from the mean.
    """

    def __init__(self, data: Any, scorer: Scorer) -> None:
        self.scorer = scorer
        # A power of two changes no digit, and keeps the squares of very large or small targets in range.
        self.unit = 1.0 if scorer.classifies else 2.0 ** int(np.frexp(np.abs(data.target).max())[1] - 1)
        self.targets, self.row_labels = data.target / self.unit, data.short_labels
        self.rows, self.spare_rows, self.labels, self.branches = (np.empty(data.n_rows, np.int32) for _ in range(4))
        self.weights, self.sizes, self.amounts, self.spare_sizes = (np.empty(data.n_rows) for _ in range(4))
        self.classes, self.label_of = np.zeros((2, scorer.n_sums), np.int32)
        self.class_weights, self.class_sizes = np.zeros((2, 4 * scorer.n_sums))
        self.child_starts, self.child_weights = np.empty(3, np.int64), np.empty(3)

    def fill(self, sample: Any) -> None:
        """Begin with the root's items."""
        rows: ReadInts = sample.rows
        weights: ReadFloats = sample.weights
        for item in range(rows.shape[0]):  # numpy would hand the GIL to another tree's thread, and wait to get it back
            self.rows[item], self.weights[item] = rows[item], weights[item]
        self.has_sizes = sample.sizes is not sample.weights and not np.array_equal(sample.sizes, sample.weights)
        if self.has_sizes:  # otherwise an item's size is its weight
            np.asarray(self.sizes)[: len(sample)] = sample.sizes
        self.least_size = sample.sizes.min() if self.has_sizes else 0.0

    def size_of(self, item: Index) -> float:
        return self.sizes[self.start + item] if self.has_sizes else self.weights[self.start + item]

    def open(self, start: Index, n_items: Index) -> None:
        """Sum a node's items into the scorer's `node` row."""
        self.start, self.n_items = start, n_items
        if self.scorer.classifies:
            self.sum_classes()
        else:
            self.centre()
        node = self.scorer.node
        self.scorer.table[node, self.scorer.weight], self.scorer.table[node, self.scorer.size] = self.weight, self.size
        self.scorer.tie_breaker = min(1e-5, 0.5 / self.size)
        if self.scorer.square < self.scorer.width:
            squares: float = 0.0
            for item in range(n_items):
                squares += self.weights[start + item] * (self.weights[start + item] / self.size_of(item))
            self.scorer.table[node, self.scorer.square] = self.scorer.scatter
            self.scorer.table[node, self.scorer.weight_square] = squares

    def sum_classes(self) -> None:
        start, n_classes = self.start, self.classes.shape[0]
        last_turn: Index = 3 if self.n_items > 8 * n_classes else 0  # four sums in turn don't wait for each other
        for label in range(n_classes * (last_turn + 1)):
            self.class_weights[label] = self.class_sizes[label] = 0
        for item in range(self.n_items):
            own, amount = self.row_labels[self.rows[start + item]], self.weights[start + item]
            self.labels[item], self.amounts[item] = own, amount
            self.class_weights[(item & last_turn) * n_classes + own] += amount
        for label in range(n_classes * last_turn - 1, -1, -1):
            self.class_weights[label] += self.class_weights[label + n_classes]
        for item in range(self.n_items if self.has_sizes else 0):
            self.class_sizes[self.labels[item]] += self.sizes[start + item]
        n_held: Index = 0
        weight = size = 0.0
        for label in range(n_classes):
            amount = self.class_weights[label]
            self.class_sizes[n_held] = self.class_sizes[label] if self.has_sizes else amount
            self.scorer.table[self.scorer.node, n_held] = self.class_weights[n_held] = amount
            weight, size = weight + amount, size + self.class_sizes[n_held]
            self.classes[n_held], self.label_of[label] = label, n_held
            n_held += cython.cast(cython.int, amount > 0)
        for item in range(self.n_items if self.classes[n_held - 1] >= n_held else 0):
            self.labels[item] = self.label_of[self.labels[item]]
        self.scorer.set_sums(n_held)
        self.weight, self.size, self.is_pure, self.scorer.scatter = weight, size, n_held == 1, 0.0

    def centre(self) -> None:
        """Amounts are taken from the node's own mean, so that sums of squares lose no digits."""
        start = self.start
        first = self.targets[self.rows[start]]
        weight = size = total = scatter = 0.0
        for item in range(self.n_items):
            self.amounts[item] = self.targets[self.rows[start + item]] - first
            weight, size = weight + self.weights[start + item], size + self.size_of(item)
            total += self.weights[start + item] * self.amounts[item]
        for item in range(self.n_items):
            distance = self.amounts[item] - total / weight
            self.labels[item], self.amounts[item] = 0, self.weights[start + item] * distance
            scatter += self.amounts[item] * distance
        self.scorer.set_sums(1)
        self.scorer.table[self.scorer.node, 0], self.scorer.scatter = 0.0, scatter
        self.weight, self.size, self.is_pure = weight, size, scatter == 0
        self.class_weights[0], self.class_sizes[0] = (first + total / weight) * self.unit, size

    def count_item(self, row: Index, item: Index) -> None:
        """Add an item to a row of the scorer's table."""
        amount, weight, size = self.amounts[item], self.weights[self.start + item], self.size_of(item)
        self.scorer.table[row, self.labels[item]] += amount
        self.scorer.table[row, self.scorer.weight] += weight
        self.scorer.table[row, self.scorer.size] += size
        if self.scorer.square < self.scorer.width:
            self.scorer.table[row, self.scorer.square] += amount * amount / weight
            self.scorer.table[row, self.scorer.weight_square] += weight * (weight / size)

    def weigh_branches(self, n_branches: Index) -> cython.int:
        """Sum each branch's weight. `child_starts[branch + 1]` counts its items, and `child_starts[0]` the rest."""
        if n_branches >= self.child_starts.shape[0]:
            with cython.gil:
                self.child_starts, self.child_weights = np.empty(2 * n_branches, np.int64), np.empty(2 * n_branches)
        for branch in range(n_branches + 1):
            self.child_starts[branch], self.child_weights[branch] = 0, 0.0
        for item in range(self.n_items):
            self.child_starts[self.branches[item] + 1] += 1
            self.child_weights[self.branches[item] + 1] += self.weights[self.start + item]
        return 0

    def divide_in_two(self) -> None:
        """Each item is written to both sides, and only its own side advances, so that nothing has to be predicted."""
        start, has_sizes = self.start, self.has_sizes
        left: Index = start
        n_right: Index = 0
        for item in range(self.n_items):
            row, weight = self.rows[start + item], self.weights[start + item]
            goes_right: Index = self.branches[item]
            self.rows[left], self.weights[left] = row, weight
            self.spare_rows[n_right], self.amounts[n_right] = row, weight
            if has_sizes:
                self.sizes[left] = self.spare_sizes[n_right] = self.sizes[start + item]
            left, n_right = left + 1 - goes_right, n_right + goes_right
        for item in range(n_right):
            self.rows[left + item], self.weights[left + item] = self.spare_rows[item], self.amounts[item]
        for item in range(n_right if self.has_sizes else 0):
            self.sizes[left + item] = self.spare_sizes[item]
        self.child_starts[0], self.child_starts[1], self.child_starts[2] = start, left, left + n_right

    def divide(self, n_branches: Index) -> cython.int:
        """Put the children's items in the node's place, from `child_starts`. One with no branch goes down them all."""
        self.weigh_branches(n_branches)
        n_spread, known_weight = self.child_starts[0], 0.0
        self.child_starts[0] = end = self.start
        for branch in range(1, n_branches + 1):
            self.child_starts[branch], end = end, end + self.child_starts[branch] + n_spread
            known_weight += self.child_weights[branch]
        if end > self.rows.shape[0]:
            with cython.gil:
                self.rows, self.weights, self.sizes = enlarged(end, self.rows, self.weights, self.sizes)
        for item in range(self.n_items):
            self.spare_rows[item], self.amounts[item] = self.rows[self.start + item], self.weights[self.start + item]
            self.spare_sizes[item] = self.size_of(item)
        for item in range(self.n_items):
            if self.branches[item] >= 0:
                self.put(item, self.branches[item] + 1, 1.0)
        for item in range(self.n_items if n_spread else 0):
            for branch in range(1, n_branches + 1 if self.branches[item] < 0 else 0):
                self.put(item, branch, self.child_weights[branch] / known_weight)
        return 0

    def put(self, item: Index, child: Index, share: float) -> None:
        place = self.child_starts[child]
        self.child_starts[child] += 1
        self.rows[place], self.weights[place] = self.spare_rows[item], max(self.amounts[item] * share, 1e-300)
        if self.has_sizes:
            self.sizes[place] = max(self.spare_sizes[item] * share, 1e-300)
