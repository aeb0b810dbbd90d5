# cython: infer_types=True
"""One node's items in the order of one column, which is what every search reads."""

from typing import Any

import cython
import numpy as np

from engine.splits.columns import Columns

if not cython.compiled:
    from engine.base.views import Flag, Index, IntGrid, ReadInts
    from engine.splits.interval_kernel import Intervals

_MOST_BITS = cython.declare(cython.int, 11)
_FEW = cython.declare(cython.int, 24)


class Segment:
    """After `load`, the first `n_items` of `entries` are as in a list of `lists_kernel`. The first `n_known` of them
    have a value, and form `n_runs` runs."""

    def __init__(self, columns: Columns, most_items: int) -> None:
        data, rules = columns.data, columns.rules
        self.ranks = data.ranks
        self.values = data.values
        self.value_starts = data.value_starts
        self.n_values = data.n_values
        self.lacks_values = data.lacks_values.view(np.uint8)
        self.has_levels = data.has_levels.view(np.uint8)
        self.is_ordered = data.is_ordered.view(np.uint8)
        self.is_date = data.is_date.view(np.uint8)
        self.closeness = columns.closeness
        self.has_intervals = rules.discretise != "none"
        self.is_dynamic = self.has_intervals and rules.dynamic_intervals
        self.edges = np.empty((len(data.ranks), rules.n_intervals)) if self.is_dynamic else columns.edges
        if self.is_dynamic:
            self.intervals = Intervals(rules, self.edges, most_items)
        self.entries = np.empty(most_items, np.int32)
        self.keys = np.empty((2, most_items), np.int64)
        self.buckets = np.empty((1 << _MOST_BITS) + 1, np.int32)

    def enter(self, level: Any, lists: Any, slots: ReadInts) -> None:
        """Column `c` is in row `slots[c]` of `lists`. If that is None, each segment is sorted when it is loaded."""
        self.starts = level.starts
        self.rows = level.items.rows
        self.weights = level.items.weights
        self.sizes = level.items.sizes
        self.labels = level.labels
        self.amounts = level.amounts
        self.class_weights = level.class_weights
        self.node_weight = level.weight
        self.node_size = level.size
        self.node_scatter = level.scatter
        self.is_plain = level.is_plain
        self.is_whole = level.is_whole
        self.slots = slots
        self.has_lists = lists is not None
        self.lists = lists if self.has_lists else np.empty((0, 0), np.int32)
        self.kept = np.empty(0 if self.has_lists else len(level.items), np.int32)
        self.kept_column = np.full(level.n_nodes, -1, np.int32)

    def fill_lists(self, columns: ReadInts, lists: IntGrid) -> None:
        """Sort the root by each of `columns`, into a row of `lists`."""
        with cython.nogil:
            for slot in range(columns.shape[0]):
                self.load(0, columns[slot])
                for place in range(self.n_items):
                    lists[slot, place] = self.entries[place]

    def load(self, node: Index, column: Index) -> None:
        start: Index = self.starts[node]
        n_items: Index = self.starts[node + 1] - start
        self.node, self.column, self.n_items = node, column, n_items
        if self.has_lists:
            slot: Index = self.slots[column]
            for place in range(n_items):
                self.entries[place] = self.lists[slot, start + place]
        elif self.kept_column[node] == column:
            for place in range(n_items):
                self.entries[place] = self.kept[start + place]
        else:
            self.sort()
        n_known = n_items
        if self.lacks_values[column] and self.rank_at(n_items - 1) == self.n_values[column]:
            n_known -= 1
            while not self.entries[n_known] & 1:
                n_known -= 1
        n_runs: cython.int = 0
        for place in range(n_known):
            n_runs += self.entries[place] & 1
        self.n_known, self.n_runs = n_known, n_runs

    def keep(self) -> None:
        """Spare sorting this segment again, until another of its node is kept."""
        if not self.has_lists and not self.is_dynamic:
            start: Index = self.starts[self.node]
            self.kept_column[self.node] = self.column
            for place in range(self.n_items):
                self.kept[start + place] = self.entries[place]

    def rank_at(self, place: Index) -> Index:
        return self.ranks[self.column, self.rows[self.entries[place] >> 1]]

    def value_at(self, place: Index) -> float:
        return self.values[self.value_starts[self.column] + self.rank_at(place)]

    def sort(self) -> None:
        column, n_items = self.column, self.n_items
        start: Index = self.starts[self.node]
        joins: Flag = not self.has_levels[column] and (self.has_intervals or self.closeness[column] > 0)
        if not joins and self.n_values[column] < min(2 * n_items, 1 << _MOST_BITS):
            self.sort_by_counting()
            return
        for place in range(n_items):
            rank = cython.cast(cython.longlong, self.ranks[column, self.rows[start + place]])
            self.keys[0, place] = (rank << 32) + cython.cast(cython.longlong, start + place)
        side = self.sort_keys()
        previous: cython.longlong = -1
        for place in range(n_items):
            key = self.keys[side, place]
            self.entries[place] = 2 * (key & 0x7FFFFFFF) + (key >> 32 != previous)
            previous = key >> 32
        if joins:
            if self.is_dynamic:
                self.find_intervals()
            self.join_runs(side)

    def sort_by_counting(self) -> None:
        """For a column of few values, whose runs are the buckets."""
        column, n_items = self.column, self.n_items
        start: Index = self.starts[self.node]
        n_ranks: Index = self.n_values[column] + 1
        for rank in range(n_ranks):
            self.buckets[rank] = 0
        for place in range(n_items):
            self.keys[0, place] = self.ranks[column, self.rows[start + place]]
        for place in range(n_items):
            self.buckets[self.keys[0, place]] += 1
        end: Index = 0
        for rank in range(n_ranks):
            end += self.buckets[rank]
            self.buckets[rank] = end
        for place in range(n_items - 1, -1, -1):
            self.buckets[self.keys[0, place]] -= 1
            self.entries[self.buckets[self.keys[0, place]]] = 2 * (start + place)
        for rank in range(n_ranks):
            if self.buckets[rank] < n_items:
                self.entries[self.buckets[rank]] |= 1

    def sort_keys(self) -> Index:
        """By insertion or by radix. Returns the row of `keys` that holds the result."""
        n_items = self.n_items
        if n_items <= _FEW:
            for place in range(1, n_items):
                key, gap = self.keys[0, place], place
                while gap and self.keys[0, gap - 1] > key:
                    self.keys[0, gap] = self.keys[0, gap - 1]
                    gap -= 1
                self.keys[0, gap] = key
            return 0
        rank_bits, most_bits = 1, 5
        while self.n_values[self.column] >> rank_bits:
            rank_bits += 1
        while most_bits < _MOST_BITS and n_items >> most_bits:
            most_bits += 1
        n_passes = (rank_bits - 1) // most_bits + 1
        bits = (rank_bits - 1) // n_passes + 1
        mask = (1 << bits) - 1
        for turn in range(n_passes):
            side, shift = turn & 1, 32 + turn * bits
            for digit in range(mask + 2):
                self.buckets[digit] = 0
            for place in range(n_items):
                self.buckets[((self.keys[side, place] >> shift) & mask) + 1] += 1
            for digit in range(mask):
                self.buckets[digit + 1] += self.buckets[digit]
            for place in range(n_items):
                key = self.keys[side, place]
                self.keys[1 - side, self.buckets[(key >> shift) & mask]] = key
                self.buckets[(key >> shift) & mask] += 1
        return n_passes & 1

    def find_intervals(self) -> None:
        n_values: Index = 0
        for place in range(self.n_items):
            if self.entries[place] & 1:
                value = self.value_at(place)
                if value != value:
                    break
                self.intervals.values[n_values] = value
                self.intervals.sizes[n_values] = 0
                n_values += 1
            self.intervals.sizes[n_values - 1] += self.sizes[self.entries[place] >> 1]
        self.intervals.find(self.column, n_values, self.is_date[self.column])

    def join_runs(self, side: Index) -> None:
        """Values in one interval, or too close to be parted, become one run."""
        column = self.column
        interval: Index = 0
        previous = 0.0
        for place in range(self.n_items):
            value = self.values[self.value_starts[column] + (self.keys[side, place] >> 32)]
            if value != value:
                break
            if self.has_intervals:
                is_apart: Flag = value > self.edges[column, interval]
                while value > self.edges[column, interval]:
                    interval += 1
            else:
                is_apart = previous + self.closeness[column] < value
            if place and not is_apart:
                self.entries[place] &= ~1
            previous = value
