cimport cython

from engine.base.bits cimport lowest_bit
from engine.base.views cimport Flag, Floats, Index, Ints
from engine.splits.histogram_kernel cimport Histogram
from engine.splits.scorer_kernel cimport Scorer
from engine.splits.threshold_kernel cimport ThresholdSearch


@cython.final
cdef class SubsetSearch:
    cdef Histogram histogram
    cdef ThresholdSearch thresholds
    cdef Scorer scorer
    cdef Ints groups, sides, pool_of, pure_run
    cdef Floats keys, class_weights
    cdef double least, bar
    cdef Index n_pools

    cdef double search(self, Index n_runs, double least) noexcept nogil
    cdef double gain_if_all_apart(self) noexcept nogil
    cdef void pool(self, Index n_runs) noexcept nogil
    cdef double scan_by_rate(self, Index label) noexcept nogil
    cdef void sort(self, Index n_runs) noexcept nogil
    cdef void scan_heaviest_classes(self) noexcept nogil
    cdef bint is_better(self, double merit) noexcept nogil
    cdef void arrange(self) noexcept nogil
    cdef bint switch(self, Index run) noexcept nogil
    cdef bint improves(self) noexcept nogil
    cdef void try_all(self) noexcept nogil
    cdef void climb(self) noexcept nogil
