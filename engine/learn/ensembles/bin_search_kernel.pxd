cimport cython

from engine.base.views cimport Bytes, Floats, Ints, Longs
from engine.learn.ensembles.histogram_builder_kernel cimport HistogramBuilder


@cython.final
cdef class BinSearch:
    cdef HistogramBuilder builder
    cdef Ints sequence
    cdef Floats keys
    cdef long long min_count, gradient, word, rest_gradient, rest_word, left_gradient, left_word
    cdef double ridge, level_prior, level_charge, noise, unsplit, gain
    cdef Py_ssize_t last_left
    cdef bint found, rest_is_left

    cdef void start(self, long long gradient, long long word, double noise) noexcept nogil
    cdef bint search(self, Longs cells, Py_ssize_t at, Py_ssize_t n_bins, bint nominal) noexcept nogil
    cdef Py_ssize_t line_up(self, Longs cells, Py_ssize_t at, Py_ssize_t n_bins, bint nominal) noexcept nogil
    cdef void scan(self, Longs cells, Py_ssize_t at, Py_ssize_t length, double charge, bint rest_goes_left) noexcept nogil
    cdef void mark_sides(
        self, Longs cells, Py_ssize_t at, Py_ssize_t n_bins, bint nominal, Bytes sides, Py_ssize_t sides_at
    ) noexcept nogil
