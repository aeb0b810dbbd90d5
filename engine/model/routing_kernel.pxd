cimport cython

from engine.base.views cimport Bytes, Floats, Ints, ReadBytes, ReadFloatGrid, ReadFloats, ReadInts


@cython.final
cdef class Router:
    cdef ReadInts columns, starts, branches, question_starts, first_child, missing
    cdef ReadBytes exact
    cdef ReadFloats keys
    cdef bint unseen_stays
    cdef Ints quick_column
    cdef Floats quick_cut

    cdef int answer(self, Py_ssize_t question, double value) noexcept nogil
    cdef int branch(self, Py_ssize_t node, ReadFloatGrid matrix, Py_ssize_t row) noexcept nogil
