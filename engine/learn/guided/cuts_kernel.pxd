cimport cython

from engine.base.views cimport Bytes, Flag, Floats, Index, Ints
from engine.splits.scorer_kernel cimport Scorer


@cython.final
cdef class CutSearch:
    cdef Scorer scorer
    cdef Floats cells, whole, left, keys
    cdef Ints sequence
    cdef Bytes sides
    cdef Index width, n_values
    cdef Flag classifies
    cdef double min_leaf, list_charge, gain

    cdef void enter(self, Index at, Index n_bins) noexcept nogil
    cdef double best(self, Index at, Index n_bins, Flag is_nominal) noexcept nogil
    cdef Index line_up(self, Index at, Index n_bins, Index by) noexcept nogil
    cdef void mark_sides(self, Index n_bins, Flag is_nominal, Index length, Index last, Index blanks_side) noexcept nogil
    cdef double weight_of(self, Index cell) noexcept nogil
    cdef double merit(self) noexcept nogil
    cdef void write(self, Index row, Floats cell) noexcept nogil
