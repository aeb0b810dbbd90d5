cimport cython

from engine.base.views cimport Flag, FloatGrid, Index, Ints, ReadFloatGrid
from engine.splits.scorer_kernel cimport Scorer
from engine.splits.subset_kernel cimport SubsetSearch


cdef double log_choose(Index n, Index k) noexcept nogil


@cython.final
cdef class Merger:
    cdef Scorer scorer
    cdef SubsetSearch subsets
    cdef Ints groups, pool_of, group_of, best_group_of
    cdef FloatGrid likeness
    cdef ReadFloatGrid log_stirling
    cdef double log_alpha
    cdef Flag exhaustive, bonferroni, is_ordered
    cdef Index n_values, n_groups, floating, first, second

    cdef double log_groupings(self, Index n_values, Index n_groups, Flag is_ordered, Flag has_missing) noexcept nogil
    cdef Index search(self, Index n_runs, Flag is_ordered, Flag has_missing, double least) noexcept nogil
    cdef void pool(self, Index n_runs, Flag has_missing) noexcept nogil
    cdef void compare(self, Index first, Index second) noexcept nogil
    cdef void find_likest(self, Index group) noexcept nogil
    cdef Index smallest(self) noexcept nogil
    cdef void merge(self) noexcept nogil
    cdef void line_up(self) noexcept nogil
    cdef void keep(self) noexcept nogil
