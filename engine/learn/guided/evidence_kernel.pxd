cimport cython

from engine.base.views cimport Flag, FloatGrid, Floats, Index, Ints, ReadFloats, ReadInts


@cython.final
cdef class SplitTest:
    cdef ReadFloats targets, weights, per_case
    cdef ReadInts labels, units
    cdef Floats direction, pulls
    cdef FloatGrid totals
    cdef Flag classifies

    cdef double z_score(self, Ints order, Index first, Index middle, Index end) noexcept nogil
    cdef double group_effect(self, Ints order, Index first, Index middle, Index end, double share, double mean) noexcept nogil
    cdef double outcome(self, Index row) noexcept nogil
