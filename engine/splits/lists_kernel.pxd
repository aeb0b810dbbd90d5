cimport cython

from engine.base.views cimport Index, IntGrid, Ints, ReadInts


@cython.final
cdef class Mover:
    cdef IntGrid lists, moved
    cdef ReadInts starts, child_starts, first_child, n_spread, branches, moves
    cdef Ints spare, next_free, last_run

    cdef void move_two(self, Index slot, Index node) noexcept nogil
    cdef void move_many(self, Index slot, Index node) noexcept nogil
    cdef void put(self, Index slot, Index child, Index item, Index run) noexcept nogil
