# cython: infer_types=True
"""One node's items in the order of one column, which is what every search reads.

The items are added into cells by their rank, and the cells that were touched are read off in order, so that nothing
is sorted. Only where the cells would be too many to stay in the processor's cache are the items sorted instead.
"""

import cython
import numpy as np

from engine.splits.columns import Columns
from engine.splits.params import LIGHTEST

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
_LIGHTEST = cython.declare(cython.double, LIGHTEST)


class Histogram:
    """After `count`, `n_entries` entries hold the items that have a value, and the scorer's `absent` row the others.

    An entry has a key, which is a rank or an interval, and the keys rise. If `is_tabled`, an entry is a run: all the
    items with its key, summed in row `runs + order[entry]` of the scorer's table. Otherwise it is item `order[entry]`.
    """

    def __init__(self, columns: Columns, items: Items, scorer: Scorer) -> None:
        data, params = columns.data, columns.params
        self.items, self.scorer = items, scorer
        self.by_column, self.by_row, self.n_rows = data.ranks.ravel(), data.ranks_by_row.ravel(), data.n_rows
        self.ranks, self.row_step, self.column_step = self.by_column, 1, data.n_rows
        self.values, self.value_starts = data.values, data.value_starts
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
        self.buckets = np.empty(2 << _MOST_BITS, np.int32)

    def choose_layout(self) -> None:
        """For the open node. A few rows touch less memory where each one's ranks lie together."""
        if 12 * self.items.n_items < self.n_rows:
            if self.column_step != 1:
                self.ranks, self.row_step, self.column_step = self.by_row, self.n_values.shape[0], 1
        elif self.column_step == 1:
            self.ranks, self.row_step, self.column_step = self.by_column, 1, self.n_rows

    def begin(self, sums_are_weights: Flag, needs_sizes: Flag) -> None:
        """Before a node's first column. A cell starts as a row of the table does, and leaves off what follows."""
        self.width = self.scorer.n_sums + (0 if sums_are_weights else 1)
        if (needs_sizes and self.items.has_sizes) or self.scorer.square < self.scorer.width:
            self.width = self.scorer.width

    def count(self, column: Index) -> None:
        self.gather(column)
        if self.is_tabled:
            self.read_off()

    def gather(self, column: Index) -> None:
        """Sort the items, or else add them into the cells, and mark the keys that may have any."""
        self.column, self.missing_key, self.is_tabled = column, self.n_values[column], True
        if self.has_levels[column]:
            self.add_up(False)
        elif self.has_intervals:
            self.find_intervals()
            self.add_up(True)
        elif (self.missing_key + 1) * self.width > _MOST_CELLS or (
            self.scorer.n_sums > 4 and self.missing_key * self.width > 8 * self.items.n_items
        ):
            self.sort()
        else:
            self.add_up(False)

    def add_up(self, has_keys: Flag) -> None:
        """Most of growing is spent here. Where the items outnumber the keys, it is quicker to mark them all."""
        start, n_items, width, n_sums = self.items.start, self.items.n_items, self.width, self.scorer.n_sums
        first, step = self.column * self.column_step, self.row_step
        marks_each: Flag = n_items < 2 * self.missing_key
        if width == n_sums and not has_keys:
            for item in range(n_items):
                key: Index = self.ranks[first + step * self.items.rows[start + item]]
                self.cells[key * width + self.items.labels[item]] += self.items.amounts[item]
                if marks_each:
                    self.marks[key >> 6] |= bit(key & 63)
        elif width == 2 and not has_keys:
            for item in range(n_items):
                key = self.ranks[first + step * self.items.rows[start + item]]
                amount, weight = self.items.amounts[item], self.items.weights[start + item]
                self.cells[2 * key], self.cells[2 * key + 1] = (
                    self.cells[2 * key] + amount,
                    self.cells[2 * key + 1] + weight,
                )
                if marks_each:
                    self.marks[key >> 6] |= bit(key & 63)
        else:
            for item in range(n_items):
                key = self.item_keys[item] if has_keys else self.ranks[first + step * self.items.rows[start + item]]
                amount, weight = self.items.amounts[item], self.items.weights[start + item]
                size, cell = self.items.sizes[start + item] if self.items.has_sizes else weight, key * width
                self.cells[cell + self.items.labels[item]] += amount
                if width > n_sums:
                    self.cells[cell + n_sums] += weight
                if width > n_sums + 1:
                    self.cells[cell + n_sums + 1] += size
                if width > n_sums + 2:
                    self.cells[cell + n_sums + 2] += amount * amount / weight
                    self.cells[cell + n_sums + 3] += weight * (weight / size)
                if marks_each:
                    self.marks[key >> 6] |= bit(key & 63)
        if not marks_each:
            for place in range(self.missing_key >> 6):
                self.marks[place] = bit(63) | (bit(63) - 1)
            self.marks[self.missing_key >> 6] = bit(self.missing_key & 63) | (bit(self.missing_key & 63) - 1)
        missing: float = 0.0
        for slot in range(n_sums if width > n_sums else 0, min(width, n_sums + 1)):
            missing += self.cells[self.missing_key * width + slot]
        self.has_missing = missing > 0

    def read_off(self) -> None:
        """Move the cells that hold anything to the table, and leave them empty."""
        width, n_sums, runs = self.width, self.scorer.n_sums, self.scorer.runs
        n_runs: Index = 0
        for place in range((self.missing_key >> 6) + 1):
            word = self.marks[place]
            self.marks[place] = 0
            while word:
                key: Index = 64 * place + lowest_bit(word)
                word &= word - 1
                row, cell = runs + n_runs, key * width
                weight: float = 0.0
                if width == 2:
                    first, second = self.cells[cell], self.cells[cell + 1]
                    self.scorer.table[row, 0], self.scorer.table[row, 1] = first, second
                    self.cells[cell] = self.cells[cell + 1] = 0.0
                    weight = first + second if n_sums == 2 else second
                else:
                    for slot in range(width):
                        amount = self.cells[cell + slot]
                        self.scorer.table[row, slot], self.cells[cell + slot] = amount, 0.0
                        weight += amount
                    weight = self.scorer.table[row, n_sums] if width > n_sums else weight
                if width <= n_sums + 1:
                    self.scorer.table[row, n_sums] = self.scorer.table[row, n_sums + 1] = weight
                self.keys[n_runs], self.order[n_runs] = key, n_runs
                n_runs += cython.cast(cython.int, weight > 0)
        self.n_entries = n_runs - self.has_missing
        if self.has_missing:
            self.scorer.copy(self.scorer.absent, runs + self.n_entries)

    def look_up_ranks(self) -> None:
        start, first, step = self.items.start, self.column * self.column_step, self.row_step
        for item in range(self.items.n_items):
            self.item_keys[item] = self.ranks[first + step * self.items.rows[start + item]]

    def sort(self) -> None:
        n_items = self.items.n_items
        self.look_up_ranks()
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
        """Lowest digit first. Each pass also counts the next one's digits, in the other half of `buckets`."""
        n_items, key_bits, most_bits = self.items.n_items, 1, 6
        while self.missing_key >> key_bits:
            key_bits += 1
        while most_bits < _MOST_BITS and n_items >> (most_bits - 1):
            most_bits += 1
        n_passes = (key_bits - 1) // most_bits + 1
        bits = (key_bits - 1) // n_passes + 1
        mask = (1 << bits) - 1
        for digit in range(mask + 1):
            self.buckets[digit] = 0
        for item in range(n_items):
            self.sorting[0, item] = (cython.cast(cython.longlong, self.item_keys[item]) << 32) + item
            self.buckets[self.item_keys[item] & mask] += 1
        for turn in range(n_passes):
            side, shift = turn & 1, 32 + turn * bits
            own, other = side << bits, (1 - side) << bits
            end: cython.int = 0
            for digit in range(mask + 1):
                size: cython.int = self.buckets[own + digit]
                self.buckets[own + digit], self.buckets[other + digit] = end, 0
                end += size
            for place in range(n_items):
                pair = self.sorting[side, place]
                bucket: Index = own + ((pair >> shift) & mask)
                to: Index = self.buckets[bucket]
                self.buckets[bucket] = to + 1
                if turn == n_passes - 1:
                    self.keys[to], self.order[to] = pair >> 32, pair & 0x7FFFFFFF
                else:
                    self.sorting[1 - side, to] = pair
                    self.buckets[other + ((pair >> (shift + bits)) & mask)] += 1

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
        else:
            self.look_up_ranks()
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
