cimport cython

from engine.base.views cimport Floats, Index, Ints
from engine.splits.scorer_kernel cimport Scorer


cdef void sort_by(Ints order, Floats keys, Index n_runs) noexcept nogil
cdef void sift(Ints order, Floats keys, Index place, Index end) noexcept nogil


@cython.final
cdef class Subsets:
    cdef Scorer scorer
    cdef Ints groups, order, sides, classes
    cdef Floats keys, class_keys
    cdef double least, bar
    cdef Index n_runs

    cdef double search(self, Index n_runs, double least) noexcept nogil
    cdef Index rank_classes(self) noexcept nogil
    cdef void arrange(self, Ints sides) noexcept nogil
    cdef void gather_right(self) noexcept nogil
    cdef void switch(self, Index run) noexcept nogil
    cdef bint improves(self) noexcept nogil
    cdef void keep(self) noexcept nogil
    cdef void scan_by_rate(self, Index label) noexcept nogil
    cdef void try_all(self) noexcept nogil
    cdef void climb(self) noexcept nogil
