cimport cython

from engine.base.views cimport Flag, FloatGrid, Index, Ints, Longs, ReadBytes, ReadFloatGrid, ReadFloats, ReadInts, ReadLongs


@cython.final
cdef class PackedTree:
    cdef ReadLongs words, key_bits
    cdef ReadInts low_word, high_word, n_code_words, columns, starts, branches, n_children, n_questions, missing
    cdef ReadBytes exact
    cdef ReadFloats keys
    cdef Longs tests
    cdef Ints links, rows, nodes
    cdef Index n_rows, width, most_tests, n_tests
    cdef Flag unseen_stays, is_complete

    cdef void put(self, Index test, Index word, long long mask, long long cut, Index no, Index yes) noexcept nogil
    cdef void pack(self, Index node, Index question, Index child) noexcept nogil
    cdef void pack_set(self, Index node, Index question, Index usual, Index other) noexcept nogil
    cdef void descend(self, Ints ends) noexcept nogil
    cdef Index step(self, Index row, Index test) noexcept nogil
