cimport cython

from engine.base.views cimport Floats, Index, Ints, ReadFloats, ReadInts


@cython.final
cdef class Heaps:
    cdef Floats prices
    cdef Ints left, right

    cdef Index meld(self, Index first, Index second) noexcept nogil
