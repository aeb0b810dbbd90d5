cimport cython

from engine.base.views cimport Flag, Floats, Index
from engine.splits.scorer_kernel cimport Scorer
from engine.splits.segment_kernel cimport Segment


@cython.final
cdef class Cutter:
    cdef Segment segment
    cdef Scorer scorer
    cdef Floats left, total, scale
    cdef double tolerance, left_weight, total_weight, best
    cdef Flag by_ratio
    cdef Index first, last, cut, n_cuts

    cdef double search(self, double least, Index missing_side) noexcept nogil
    cdef void limit(self, double least_left, double least_right) noexcept nogil
    cdef double measure_cut(self, Index missing_side) noexcept nogil
    cdef void scan_classes(self, Flag is_plain, Flag is_scaled) noexcept nogil
    cdef void scan_numbers(self) noexcept nogil
    cdef void scan_information(self) noexcept nogil
    cdef void scan_errors(self) noexcept nogil
