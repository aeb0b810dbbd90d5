cimport cython

from engine.base.views cimport (
    Flag, FloatGrid, Floats, Index, IntGrid, Ints, LongGrid, ReadBytes, ReadFloatGrid, ReadFloats, ReadIntGrid, ReadInts,
    ReadShorts,
)
from engine.splits.interval_kernel cimport Intervals


@cython.final
cdef class Segment:
    cdef ReadIntGrid ranks
    cdef ReadFloats values, closeness
    cdef ReadInts value_starts, n_values
    cdef ReadBytes lacks_values, has_levels, is_ordered, is_date
    cdef FloatGrid edges
    cdef Intervals intervals
    cdef Flag has_intervals, is_dynamic

    cdef ReadInts starts, rows, slots
    cdef ReadShorts labels
    cdef ReadFloats weights, sizes, amounts, node_weight, node_size, node_scatter
    cdef ReadFloatGrid class_weights
    cdef Flag is_plain, is_whole, has_lists
    cdef IntGrid lists

    cdef Index node, column, n_items, n_known, n_runs
    cdef Ints entries, buckets, kept, kept_column
    cdef LongGrid keys

    cdef void load(self, Index node, Index column) noexcept nogil
    cdef void keep(self) noexcept nogil
    cdef Index rank_at(self, Index place) noexcept nogil
    cdef double value_at(self, Index place) noexcept nogil
    cdef void sort(self) noexcept nogil
    cdef void sort_by_counting(self) noexcept nogil
    cdef Index sort_keys(self) noexcept nogil
    cdef void find_intervals(self) noexcept nogil
    cdef void join_runs(self, Index side) noexcept nogil
