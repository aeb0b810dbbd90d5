cimport cython

from engine.base.bits cimport bit, lowest_bit
from engine.base.views cimport (
    Flag, FloatGrid, Floats, Index, Ints, LongGrid, ReadBytes, ReadFloats, ReadInts, Words,
)
from engine.splits.interval_kernel cimport Intervals
from engine.splits.items_kernel cimport Items
from engine.splits.scorer_kernel cimport Scorer


@cython.final
cdef class Histogram:
    cdef Items items
    cdef Scorer scorer
    cdef Intervals intervals
    cdef ReadFloats values, closeness
    cdef ReadInts ranks, by_column, by_row, value_starts, n_values
    cdef ReadBytes has_levels, is_ordered, is_date
    cdef FloatGrid edges
    cdef Floats cells
    cdef Words marks
    cdef Ints item_keys, keys, order, buckets
    cdef LongGrid sorting
    cdef Flag has_intervals, is_dynamic, is_tabled, has_missing
    cdef Index n_rows, row_step, column_step, width, column, missing_key, n_entries, first, last

    cdef void choose_layout(self) noexcept nogil
    cdef void begin(self, Flag sums_are_weights, Flag needs_sizes) noexcept nogil
    cdef void count(self, Index column) noexcept nogil
    cdef void gather(self, Index column) noexcept nogil
    cdef void add_up(self, Flag has_keys) noexcept nogil
    cdef void read_off(self) noexcept nogil
    cdef void look_up_ranks(self) noexcept nogil
    cdef void sort(self) noexcept nogil
    cdef void sort_few(self) noexcept nogil
    cdef void sort_by_radix(self) noexcept nogil
    cdef void find_intervals(self) noexcept nogil
    cdef bint has_two_values(self) noexcept nogil
    cdef Index count_values(self) noexcept nogil
    cdef void add_entry(self, Index row, Index entry) noexcept nogil
    cdef double size_at(self, Index entry) noexcept nogil
    cdef double weight_at(self, Index entry) noexcept nogil
    cdef void limit(self, Index n_entries, double least_left, double least_right) noexcept nogil
