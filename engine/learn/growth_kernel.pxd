cimport cython

from engine.base.views cimport Flag, Floats, Index, Ints, ReadBytes
from engine.learn.nodes_kernel cimport Nodes
from engine.splits.histogram_kernel cimport Histogram
from engine.splits.items_kernel cimport Items
from engine.splits.question_kernel cimport QuestionWriter
from engine.splits.scorer_kernel cimport Scorer
from engine.splits.search_kernel cimport ColumnSearch
from engine.splits.surrogate_kernel cimport SurrogateSearch


@cython.final
cdef class Growth:
    cdef Scorer scorer
    cdef Items items
    cdef Histogram histogram
    cdef ColumnSearch search
    cdef QuestionWriter writer
    cdef SurrogateSearch surrogates
    cdef Nodes nodes
    cdef object progress
    cdef ReadBytes lacks_values, has_many_values
    cdef Floats merits, informations
    cdef Ints deck, alike_at, alike
    cdef readonly Index node
    cdef Index per_node, n_surrogates, n_alike
    cdef long long random
    cdef double tolerance, max_depth, min_split, min_gain, alpha, toil, weight_done
    cdef Flag all_surrogates, unseen_stays, counts_many_values

    cdef int open(self, Index node) except -1 nogil
    cpdef int leave(self, Index stop) except -1 nogil
    cdef Index choose(self) except -1 nogil
    cdef double merit_of(self, Index column, double to_beat) noexcept nogil
    cdef bint keep_guarded(self, Index n_tried) noexcept nogil
    cdef int report(self) except -1 nogil
    cdef int divide(self, Index n_branches, Index missing, Index n_unanswered) except -1 nogil
    cdef int add_surrogates(self, Index column) except -1 nogil
    cdef Index place_unanswered(self, Index n_branches, Index missing) except? -1 nogil
