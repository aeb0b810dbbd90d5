cimport cython

from engine.base.views cimport Flag, FloatGrid, Floats, Index, ReadFloats
from engine.splits.segment_kernel cimport Segment
from engine.splits.tails_kernel cimport log_chi_square_tail, log_f_tail


@cython.final
cdef class Scorer:
    cdef Segment segment
    cdef FloatGrid table
    cdef Floats totals
    cdef ReadFloats whole_logs
    cdef Index n_sums, weight, size, square, pair, absent, branches, kept, runs
    cdef Flag classifies, by_squares, by_information, by_ratio, by_error, by_test
    cdef double left_out, gain, information, degrees, within_degrees

    cdef void clear(self, Index row) noexcept nogil
    cdef void copy(self, Index row, Index other) noexcept nogil
    cdef void add(self, Index row, Index other, double times) noexcept nogil
    cdef void count_item(self, Index row, Index item) noexcept nogil
    cdef void count(self, Index row, Index start, Index end) noexcept nogil
    cdef void count_node(self, Index row) noexcept nogil
    cdef double x_log_x(self, double x) noexcept nogil
    cdef double tie_breaker(self) noexcept nogil
    cdef double gain_from_squares(self, double between) noexcept nogil
    cdef void total(self, Index first, Index n_rows) noexcept nogil
    cdef double squares_between(self, Index first, Index n_rows) noexcept nogil
    cdef double measure(self, Index first, Index n_rows) noexcept nogil
    cdef double test(self, Index first, Index n_rows) noexcept nogil
    cdef double log_p(self, double statistic) noexcept nogil
