cimport cython

from engine.base.views cimport Bytes, Flag, Floats, Index, Ints, ReadBytes, ReadFloatGrid, ReadFloats, ReadInts


@cython.final
cdef class PackedTree:
    cdef ReadInts columns, starts, branches, question_starts, first_child, n_children, missing
    cdef ReadBytes exact
    cdef ReadFloats keys
    cdef bint unseen_stays
    cdef Floats cuts
    cdef Ints links, if_missing
    cdef Bytes bits
    cdef Index n_bytes
    cdef readonly bint is_complete

    cdef void pack(self, Index node) noexcept nogil
    cdef void pack_set(self, Index node, Index first, Index end) noexcept nogil
    cdef void step(self, ReadFloatGrid matrix, Ints rows, Ints nodes, Ints before, Index n_moving) noexcept nogil
