cimport cython

from engine.base.views cimport Flag, Floats, Index, Ints, Longs, ReadFloats, ReadInts, ReadShorts
from engine.splits.scorer_kernel cimport Scorer


@cython.final
cdef class Items:
    cdef Scorer scorer
    cdef ReadFloats targets
    cdef ReadShorts row_labels
    cdef Ints rows, spare_rows, labels, branches, classes, label_of
    cdef Floats weights, sizes, amounts, spare_sizes, class_weights, class_sizes, child_weights
    cdef Longs child_starts
    cdef Index start, n_items
    cdef double weight, size, least_size, unit
    cdef Flag has_sizes, is_pure

    cdef double size_of(self, Index item) noexcept nogil
    cdef void open(self, Index start, Index n_items) noexcept nogil
    cdef void sum_classes(self) noexcept nogil
    cdef void centre(self) noexcept nogil
    cdef void count_item(self, Index row, Index item) noexcept nogil
    cdef int weigh_branches(self, Index n_branches) except -1 nogil
    cdef void divide_in_two(self) noexcept nogil
    cdef int divide(self, Index n_branches) except -1 nogil
    cdef void put(self, Index item, Index child, double share) noexcept nogil
