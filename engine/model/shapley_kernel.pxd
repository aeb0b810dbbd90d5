cimport cython

from engine.base.views cimport FloatGrid, Floats, Index, Ints, ReadFloatGrid, ReadFloats, ReadInts
from engine.model.routing_kernel cimport Router


@cython.final
cdef class TreeShap:
    cdef object progress
    cdef Router router
    cdef ReadFloatGrid matrix
    cdef FloatGrid totals
    cdef ReadInts player_of, n_children, first_child, parent, column
    cdef ReadFloats share, values, points
    cdef Ints level, earlier, n_players, branches
    cdef Floats unknown, known, inverse, others, below, worth, sums
    cdef Index batch, start, n_rows, n_points, n_levels, toil

    cdef void survey(self) noexcept nogil
    cdef int walk(self) except -1 nogil
    cdef void enter(self, Index node) noexcept nogil
    cdef void route(self, Index node) noexcept nogil
    cdef void settle(self, Index node) noexcept nogil
    cdef void leave(self, Index node) noexcept nogil
    cdef void credit(self, Index node, Index reached, Index player, double sign) noexcept nogil
