cimport cython

from engine.base.views cimport Flag, Floats, Index, IntGrid, Ints, ReadBytes, ReadFloats, ReadIntGrid, ReadInts
from engine.model.routing_kernel cimport Router


cpdef double estimated_errors(double weight, double errors, double confidence, double z) noexcept nogil


@cython.final
cdef class Estimator:
    cdef Router router
    cdef ReadIntGrid ranks
    cdef ReadFloats values
    cdef ReadInts value_starts, labels, stand_in, n_children, cut_ranks
    cdef ReadBytes splits, is_per_value
    cdef double confidence, z
    cdef Ints rows, keys, spare_rows, key_items, seen
    cdef Floats weights, spare_weights, key_weights, class_weights
    cdef IntGrid parts
    cdef Index n_parts

    cpdef double leaf_errors(self, Index start, Index end) noexcept nogil
    cdef int make_room(self, Index n_items, Index n_parts) except -1 nogil
    cdef Index count_keys(self, Index node, Index start, Index end) noexcept nogil
    cdef int divide_in_two(self, Index node, Index start, Index end, Index top) except -1 nogil
    cdef int divide(self, Index node, Index start, Index end, Index top) except -1 nogil
