cimport cython

from engine.base.views cimport Flag, Floats, Index, Longs
from engine.splits.scorer_kernel cimport Scorer
from engine.splits.segment_kernel cimport Segment


@cython.final
cdef class ThresholdSearch:
    cdef Segment segment
    cdef Scorer scorer
    cdef Floats left, total, scale, terms
    cdef Longs lefts, twice_totals
    cdef double tolerance, left_weight, total_weight, best
    cdef Flag by_ratio
    cdef Index first, last, cut, n_cuts

    cdef double search(self, double least, Index missing_side) noexcept nogil
    cdef void limit(self, double least_left, double least_right) noexcept nogil
    cdef double measure_cut(self, Index missing_side) noexcept nogil
    cdef void scan_classes(self) noexcept nogil
    cdef void scan_weights(self, double left_squares, double right_squares) noexcept nogil
    cdef void scan_counts(self, double left_start, double right_start) noexcept nogil
    cdef void scan_numbers(self) noexcept nogil
    cdef void scan_information(self) noexcept nogil
    cdef double renew_term(self, Index label) noexcept nogil
    cdef void scan_errors(self) noexcept nogil
