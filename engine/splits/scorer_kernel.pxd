cimport cython

from engine.base.views cimport Flag, FloatGrid, Floats, Index, ReadFloats
from engine.splits.tails_kernel cimport log_chi_square_tail, log_f_tail


@cython.final
cdef class Scorer:
    cdef FloatGrid table
    cdef Floats totals
    cdef ReadFloats whole_logs
    cdef Index n_sums, width, weight, size, square, weight_square, pair, node, absent, both, branches, kept, runs
    cdef int family
    cdef Flag classifies, by_squares, by_information, by_ratio, by_test
    cdef double left_out, scatter, tie_breaker, gain, information, degrees, within_degrees

    cdef void set_sums(self, Index n_sums) noexcept nogil
    cdef void clear(self, Index row) noexcept nogil
    cdef void copy(self, Index row, Index other) noexcept nogil
    cdef void add(self, Index row, Index other, double times) noexcept nogil
    cdef void total(self, Index first, Index n_rows) noexcept nogil
    cdef double measure(self, Index first, Index n_rows) noexcept nogil
    cdef double measure_left(self) noexcept nogil
    cdef double squares_between(self, Index first, Index n_rows) noexcept nogil
    cdef double gain_from_squares(self, double between, double weight) noexcept nogil
    cdef double errors_mended(self, Index first, Index n_rows) noexcept nogil
    cdef void measure_information(self, Index first, Index n_rows, double whole) noexcept nogil
    cdef double x_log_x(self, double x) noexcept nogil
    cdef double test(self, Index first, Index n_rows) noexcept nogil
    cdef double weight_per_row(self, Index first, Index n_rows) noexcept nogil
    cdef double log_p(self, double statistic) noexcept nogil
