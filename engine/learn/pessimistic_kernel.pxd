cimport cython

from engine.base.views cimport Bytes, Floats, Index, IntGrid, Ints, ReadBytes, ReadFloats, ReadIntGrid, ReadInts
from engine.model.routing_kernel cimport Router


cpdef double estimated_errors(double weight, double errors, double confidence, double z) noexcept nogil


@cython.final
cdef class Estimator:
    cdef Router router
    cdef ReadIntGrid ranks
    cdef ReadFloats values
    cdef ReadInts value_starts, labels, n_children, cut_ranks
    cdef ReadBytes is_per_value
    cdef Bytes splits
    cdef object progress
    cdef double confidence, z
    cdef Ints stand_in, rows, keys, spare_rows, key_items, seen
    cdef Floats weights, spare_weights, key_weights, class_weights, errors
    cdef IntGrid parts, path
    cdef Index n_parts, toil

    cdef int visit(self, Index depth, Index place, Index start, Index end, Index top) except -1 nogil
    cdef double leaf_errors(self, Index start, Index end) noexcept nogil
    cdef double subtree_errors(self, Index node, Index start, Index end, Index top, double most) except? -1 nogil
    cdef int make_room(self, Index n_items, Index n_parts) except -1 nogil
    cdef Index count_keys(self, Index node, Index start, Index end) noexcept nogil
    cdef int divide_in_two(self, Index node, Index start, Index end, Index top) except -1 nogil
    cdef int divide(self, Index node, Index start, Index end, Index top) except -1 nogil
