cimport cython

from engine.base.bits cimport lowest_bit
from engine.base.views cimport Flag, Floats, Index
from engine.splits.histogram_kernel cimport Histogram
from engine.splits.items_kernel cimport Items
from engine.splits.scorer_kernel cimport Scorer


@cython.final
cdef class ThresholdSearch:
    cdef Histogram histogram
    cdef Items items
    cdef Scorer scorer
    cdef Floats terms
    cdef double tolerance, to_beat
    cdef Index cut, n_cuts, low, high

    cdef double search(self, Index n_entries, double least, Index missing_side, Flag by_ratio) noexcept nogil
    cdef void begin_left(self, Index missing_side) noexcept nogil
    cdef bint may_cut(self, Index place) noexcept nogil
    cdef double whole(self) noexcept nogil
    cdef double search_cells(self, double least) noexcept nogil
    cdef void scan_any(self) noexcept nogil
    cdef double scan_two_sums(self) noexcept nogil
    cdef double scan_runs(self) noexcept nogil
    cdef double scan_items(self) noexcept nogil
    cdef double scan_items_of_few_sums(self) noexcept nogil
    cdef void scan_information(self, Flag by_ratio) noexcept nogil
    cdef double move(self, Index label, double weight) noexcept nogil
