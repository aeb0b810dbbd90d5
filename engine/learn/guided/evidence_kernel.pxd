cimport cython

from engine.base.views cimport Flag, Floats, Index, Ints, ReadFloats, ReadInts
from engine.splits.scorer_kernel cimport Scorer


@cython.final
cdef class SplitTest:
    cdef Scorer scorer
    cdef ReadFloats targets, weights, sizes, per_case, factors
    cdef ReadInts labels, units
    cdef Floats direction, pulls
    cdef double min_gain, alpha_split
    cdef Flag classifies

    cdef bint meets_threshold(self, Ints order, Index first, Index middle, Index end) noexcept nogil
    cdef double z_score(self, Ints order, Index first, Index middle, Index end) noexcept nogil
    cdef double group_effect(self, Ints order, Index first, Index middle, Index end, double share, double mean) noexcept nogil
    cdef double outcome(self, Index row) noexcept nogil
