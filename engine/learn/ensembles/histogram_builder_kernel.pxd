cimport cython

from engine.base.views cimport FloatGrid, Ints, LongGrid, Longs, ReadBytes, ReadFloats, ReadInts, ReadLongs


@cython.final
cdef class HistogramBuilder:
    cdef ReadBytes bins
    cdef ReadFloats targets, weights, zero_and_one
    cdef ReadLongs counts, bounds
    cdef FloatGrid scores
    cdef Longs pairs, gathered
    cdef Ints order, spare
    cdef LongGrid spans
    cdef bint classifies
    cdef readonly Py_ssize_t n_rows, n_lanes
    cdef int count_bits
    cdef long long count_mask
    cdef readonly double count_unit
    cdef double gradient_scale, hessian_scale, gradient_unit, hessian_unit

    cdef void begin(self, Py_ssize_t lane, Py_ssize_t score, ReadBytes learns) noexcept nogil
    cdef void make_probabilities(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil
    cdef void partition(
        self, Py_ssize_t lane, Py_ssize_t node, Py_ssize_t left, Py_ssize_t strip, ReadBytes sides
    ) noexcept nogil
    cdef void fill(
        self, Py_ssize_t lane, Py_ssize_t node, ReadInts strips, Longs cell_starts, Longs cells, Py_ssize_t at
    ) noexcept nogil
    cdef void fill_four(
        self, Py_ssize_t first, Py_ssize_t n_rows, Py_ssize_t own, ReadInts strips, Longs cell_starts, Py_ssize_t done,
        Longs cells, Py_ssize_t at
    ) noexcept nogil
    cdef void step(self, Py_ssize_t lane, Py_ssize_t leaf, Py_ssize_t score, double amount) noexcept nogil
    cdef Py_ssize_t n_learning(self, Py_ssize_t node) noexcept nogil
    cdef double spread(self, Py_ssize_t node, Py_ssize_t most_rows) noexcept nogil
    cdef inline double gradient(self, long long whole) noexcept nogil
    cdef inline double hessian(self, long long word) noexcept nogil
    cdef inline long long count(self, long long word) noexcept nogil


cdef Py_ssize_t _twice(unsigned char bin_) noexcept nogil
cdef void _put(Longs pairs, Py_ssize_t at, long long gradient, long long word) noexcept nogil
cdef void _add(Longs pairs, Py_ssize_t at, long long gradient, long long word) noexcept nogil
