cimport cython

from engine.base.views cimport Flag, FloatGrid, Floats, Index, IntGrid
from engine.splits.decimals_kernel cimport short_decimal, threshold_between


@cython.final
cdef class Intervals:
    cdef public Floats values, sizes
    cdef Floats size_before, sum_before
    cdef FloatGrid edges, explained
    cdef IntGrid last_start
    cdef Index n_intervals, n_edges, column
    cdef Flag by_width, by_frequency, is_date

    cpdef void find(self, Index column, Index n_values, Flag is_date) noexcept nogil
    cdef void add_edge(self, double edge) noexcept nogil
    cdef void part_before(self, Index place) noexcept nogil
    cdef void equal_width(self, Index n_values) noexcept nogil
    cdef void equal_frequency(self, Index n_values) noexcept nogil
    cdef void k_means(self, Index n_values) noexcept nogil
    cdef void solve(self, Index interval, Index low, Index high, Index first, Index last) noexcept nogil
