cimport cython

from engine.base.views cimport Bytes, Floats, Ints, Longs, ReadBytes, ReadInts
from engine.learn.ensembles.bin_search_kernel cimport BinSearch
from engine.learn.ensembles.histogram_builder_kernel cimport HistogramBuilder


@cython.final
cdef class Leafwise:
    cdef HistogramBuilder builder
    cdef BinSearch bin_search
    cdef ReadInts n_bins, strips
    cdef ReadBytes nominal, learns
    cdef Py_ssize_t max_leaves, max_depth, shared_work, score, size, parent, filled
    cdef double learning_rate, longest_step, noise
    cdef int job
    cdef bint is_shared
    cdef Longs cell_starts, cells, gradient, word, left_gradient, left_word
    cdef Ints depth, slot
    cdef readonly Py_ssize_t n_nodes
    cdef readonly Bytes sides
    cdef readonly Ints left, strip, stop
    cdef readonly Floats gain, value, rows, weight, missing_rows, variance

    cdef void do_lane(self, Py_ssize_t lane) noexcept nogil
    cdef bint next_job(self) noexcept nogil
    cdef void take_in(self) noexcept nogil
    cdef void make_leaf(self, Py_ssize_t node, long long gradient, long long word) noexcept nogil
    cdef void search(self, Py_ssize_t node) noexcept nogil
    cdef Py_ssize_t best_leaf(self) noexcept nogil
    cdef void split(self, Py_ssize_t node) noexcept nogil
