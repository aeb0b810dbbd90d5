# cython: infer_types=True
"""One node's items in the order of one column, which is what every search reads.

The items are added into cells by their rank, and the cells that were touched are read off in order, so that nothing
is sorted. Only where the cells would be too many to stay in the processor's cache are the items sorted instead.
"""

import cython
import numpy as np

from engine.splits.columns import Columns

if not cython.compiled:
    from engine.base.bits import bit, lowest_bit
    from engine.base.views import Flag, Index
    from engine.splits.interval_kernel import Intervals
    from engine.splits.items_kernel import Items
    from engine.splits.scorer_kernel import Scorer

MOST_CELLS = 1 << 15
_MOST_CELLS = cython.declare(cython.Py_ssize_t, MOST_CELLS)
_MOST_BITS = cython.declare(cython.int, 11)
_FEW = cython.declare(cython.int, 32)
# The right side's sums come from subtraction, so below this share of the weight they would be rounding noise.
_LIGHTEST = cython.declare(cython.double, 1e-9)


class Histogram:
    """After `count`, `n_entries` entries hold the items that have a value, and the scorer's `absent` row the others.

    An entry has a key, which is a rank or an interval, and the keys rise. If `is_tabled`, an entry is a run: all the
    items with its key, summed in row `runs + order[entry]` of the scorer's table. Otherwise it is item `order[entry]`.
    """

    def __init__(self, columns: Columns, items: Items, scorer: Scorer) -> None:
        data, params = columns.data, columns.params
        self.items, self.scorer = items, scorer
        self.ranks, self.values, self.value_starts = data.ranks, data.values, data.value_starts
        self.n_values, self.closeness = data.n_values, columns.closeness
        self.has_levels = data.has_levels.view(np.uint8)
        self.is_ordered = data.is_ordered.view(np.uint8)
        self.is_date = data.is_date.view(np.uint8)
        self.has_intervals = params.discretise != "none"
        self.is_dynamic = self.has_intervals and params.dynamic_intervals
        self.edges = np.empty((len(data.ranks), params.n_intervals)) if self.is_dynamic else columns.edges
        if self.is_dynamic:
            self.intervals = Intervals(params, self.edges, data.n_rows)
        n_keys = max(columns.most_levels + 1, min(int(data.n_values.max()) + 1, MOST_CELLS))
        self.cells = np.zeros(max((columns.most_levels + 1) * scorer.table.shape[1], MOST_CELLS))
        self.marks = np.zeros(n_keys // 64 + 1, np.uint64)
        self.item_keys, self.keys, self.order = (np.empty(max(data.n_rows, n_keys) + 1, np.int32) for _ in range(3))
        self.sorting = np.empty((2, data.n_rows), np.int64)
        self.buckets = np.empty((1 << _MOST_BITS) + 1, np.int32)

    def begin(self, sums_are_weights: Flag) -> None:
        """Before a node's first column. A cell starts as a row of the table does, and leaves off what follows."""
        self.width = self.scorer.n_sums + (0 if sums_are_weights else 1)
        if self.items.has_sizes or self.scorer.by_test:
            self.width = self.scorer.width

    def count(self, column: Index) -> None:
        start, n_items = self.items.start, self.items.n_items
        for item in range(n_items):
            self.item_keys[item] = self.ranks[column, self.items.rows[start + item]]
        self.column, self.missing_key, self.is_tabled = column, self.n_values[column], True
        if not self.has_levels[column]:
            n_cells = (self.missing_key + 1) * self.width
            if self.has_intervals:
                self.find_intervals()
            elif n_cells > _MOST_CELLS or (self.scorer.n_sums > 4 and n_cells > 4 * n_items):
                self.sort()
                return
        self.add_up()
        self.read_off(self.touched_keys())

    def add_up(self) -> None:
        start, width, n_sums = self.items.start, self.width, self.scorer.n_sums
        for item in range(self.items.n_items):
            cell = self.item_keys[item] * width
            amount = self.items.amounts[item]
            self.cells[cell + self.items.labels[item]] += amount
            if width > n_sums:
                weight = self.items.weights[start + item]
                self.cells[cell + n_sums] += weight
                if width > n_sums + 1:
                    size = self.items.sizes[start + item] if self.items.has_sizes else weight
                    self.cells[cell + n_sums + 1] += size
                    if width > n_sums + 2:
                        self.cells[cell + n_sums + 2] += amount * amount / weight
                        self.cells[cell + n_sums + 3] += weight * (weight / size)

    def touched_keys(self) -> Index:
        """Put them in `keys`, and count them. Where the items outnumber the keys, it is quicker to list them all."""
        n_keys: Index = 0
        if self.missing_key * 2 <= self.items.n_items:
            for key in range(self.missing_key + 1):
                self.keys[key] = key
            return self.missing_key + 1
        for item in range(self.items.n_items):
            self.marks[self.item_keys[item] >> 6] |= bit(self.item_keys[item] & 63)
        for place in range((self.missing_key >> 6) + 1):
            word = self.marks[place]
            self.marks[place] = 0
            while word:
                self.keys[n_keys] = 64 * place + lowest_bit(word)
                n_keys += 1
                word &= word - 1
        return n_keys

    def read_off(self, n_keys: Index) -> None:
        """Move the cells that hold anything to the table, and leave them empty."""
        width, n_sums, runs = self.width, self.scorer.n_sums, self.scorer.runs
        n_runs: Index = 0
        for place in range(n_keys):
            key, weight = self.keys[place], 0.0
            for slot in range(width):
                amount = self.cells[key * width + slot]
                self.scorer.table[runs + n_runs, slot], self.cells[key * width + slot] = amount, 0.0
                weight += amount
            if width > n_sums:
                weight = self.scorer.table[runs + n_runs, n_sums]
            if width <= n_sums + 1:
                self.scorer.table[runs + n_runs, n_sums] = self.scorer.table[runs + n_runs, n_sums + 1] = weight
            self.keys[n_runs], self.order[n_runs] = key, n_runs
            n_runs += cython.cast(cython.int, weight > 0)
        self.has_missing = self.keys[n_runs - 1] == self.missing_key
        self.n_entries = n_runs - self.has_missing
        if self.has_missing:
            self.scorer.copy(self.scorer.absent, runs + self.n_entries)

    def sort(self) -> None:
        n_items = self.items.n_items
        if n_items <= _FEW and self.missing_key < 1 << 25:
            self.sort_few()
        else:
            self.sort_by_radix()
        self.is_tabled, self.has_missing = False, self.keys[n_items - 1] == self.missing_key
        if self.has_missing:
            self.scorer.clear(self.scorer.absent)
        while n_items and self.keys[n_items - 1] == self.missing_key:
            n_items -= 1
            self.items.count_item(self.scorer.absent, self.order[n_items])
        self.n_entries = n_items

    def sort_few(self) -> None:
        """An item's place is the number of those below it, which takes no branch to find."""
        n_items = self.items.n_items
        for item in range(n_items):
            self.buckets[item] = self.item_keys[item] * _FEW + item
        for item in range(n_items):
            place: cython.int = 0
            for other in range(n_items):
                place += cython.cast(cython.int, self.buckets[other] < self.buckets[item])
            self.keys[place], self.order[place] = self.item_keys[item], item

    def sort_by_radix(self) -> None:
        n_items, key_bits, most_bits = self.items.n_items, 1, 5
        while self.missing_key >> key_bits:
            key_bits += 1
        while most_bits < _MOST_BITS and n_items >> most_bits:
            most_bits += 1
        n_passes = (key_bits - 1) // most_bits + 1
        bits = (key_bits - 1) // n_passes + 1
        mask = (1 << bits) - 1
        for item in range(n_items):
            self.sorting[0, item] = (cython.cast(cython.longlong, self.item_keys[item]) << 32) + item
        for turn in range(n_passes):
            side, shift = turn & 1, turn * bits
            for digit in range(mask + 2):
                self.buckets[digit] = 0
            for item in range(n_items):
                self.buckets[((self.item_keys[item] >> shift) & mask) + 1] += 1
            for digit in range(mask):
                self.buckets[digit + 1] += self.buckets[digit]
            for place in range(n_items):
                pair = self.sorting[side, place]
                digit = (pair >> (32 + shift)) & mask
                self.sorting[1 - side, self.buckets[digit]] = pair
                self.buckets[digit] += 1
        for place in range(n_items):
            pair = self.sorting[n_passes & 1, place]
            self.keys[place], self.order[place] = pair >> 32, pair & 0x7FFFFFFF

    def find_intervals(self) -> None:
        """Give each item its interval for a key."""
        column, n_intervals, first = self.column, self.edges.shape[1], self.value_starts[self.column]
        if self.is_dynamic:
            self.sort()
            n_values: Index = 0
            for place in range(self.n_entries):
                if place == 0 or self.keys[place] != self.keys[place - 1]:
                    self.intervals.values[n_values] = self.values[first + self.keys[place]]
                    self.intervals.sizes[n_values] = 0
                    n_values += 1
                self.intervals.sizes[n_values - 1] += self.items.size_of(self.order[place])
            self.intervals.find(column, n_values, self.is_date[column])
        for item in range(self.items.n_items):
            value = self.values[first + self.item_keys[item]]
            interval: Index = 0
            length = n_intervals
            while length > 1:
                half = length >> 1
                interval += half * cython.cast(cython.Py_ssize_t, self.edges[column, interval + half - 1] < value)
                length -= half
            self.item_keys[item] = interval if value == value else n_intervals
        self.missing_key, self.is_tabled = n_intervals, True

    def has_two_values(self) -> cython.bint:
        return self.n_entries > 1 and self.keys[0] != self.keys[self.n_entries - 1]

    def count_values(self) -> Index:
        n_values: Index = min(self.n_entries, 1)
        for place in range(1, self.n_entries):
            n_values += cython.cast(cython.int, self.keys[place] != self.keys[place - 1])
        return n_values

    def add_entry(self, row: Index, entry: Index) -> None:
        if self.is_tabled:
            self.scorer.add(row, self.scorer.runs + self.order[entry], 1.0)
        else:
            self.items.count_item(row, self.order[entry])

    def size_at(self, entry: Index) -> float:
        if self.is_tabled:
            return self.scorer.table[self.scorer.runs + self.order[entry], self.scorer.size]
        return self.items.size_of(self.order[entry])

    def weight_at(self, entry: Index) -> float:
        if self.is_tabled:
            return self.scorer.table[self.scorer.runs + self.order[entry], self.scorer.weight]
        return self.items.weights[self.items.start + self.order[entry]]

    def limit(self, n_entries: Index, least_left: float, least_right: float) -> None:
        """Cut `p` puts the entries before `p` on the left. Those from `first` to `last` leave these sizes."""
        first: Index = 0
        size = weight = 0.0
        while first < n_entries and (first == 0 or size < least_left):
            size += self.size_at(first)
            first += 1
        last, size = n_entries, 0.0
        while last > 0 and (size < least_right or weight < _LIGHTEST * self.items.weight):
            last -= 1
            size, weight = size + self.size_at(last), weight + self.weight_at(last)
        self.first, self.last = first, min(last, n_entries - 1)
