cimport cython
from libc.stdint cimport int32_t

from engine.base.views cimport FloatGrid, Floats, Index, IntGrid, Ints
from engine.splits.items_kernel cimport Items
from engine.splits.question_kernel cimport QuestionWriter
from engine.splits.scorer_kernel cimport Scorer


@cython.final
cdef class Nodes:
    cdef Items items
    cdef Scorer scorer
    cdef QuestionWriter writer
    cdef object ints, floats
    cdef int32_t[:] n_children, n_questions, missing, stop, start, n_items, depth, after, first_child
    cdef int32_t[:] first_question, first_sum, n_sums
    cdef double[:] weight, variance, missing_rows, gain, log_p
    cdef Ints order, classes
    cdef Floats class_weights, class_sizes
    cdef Index n_nodes, sums_used

    cdef int enlarge(self, Index n_nodes, Index n_sums) except -1 nogil
    cdef int open(self, Index node) except -1 nogil
    cdef int add_children(self, Index node, Index n_children) except -1 nogil
    cdef Index settled_missing(self, Index node) noexcept nogil
