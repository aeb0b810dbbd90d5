cimport cython

from engine.base.views cimport Flag, Floats, Index
from engine.splits.histogram_kernel cimport Histogram
from engine.splits.items_kernel cimport Items
from engine.splits.question_kernel cimport QuestionWriter
from engine.splits.scorer_kernel cimport Scorer


@cython.final
cdef class SurrogateSearch:
    cdef Histogram histogram
    cdef Items items
    cdef Scorer scorer
    cdef QuestionWriter writer
    cdef Floats margins
    cdef double weight, leaning
    cdef Index cut
    cdef Flag is_flipped

    cdef void begin(self) noexcept nogil
    cdef void score(self, Index column) noexcept nogil
    cdef int write_best(self, Index most) except -1 nogil
    cdef bint is_nominal(self) noexcept nogil
    cdef double leaning_at(self, Index place) noexcept nogil
    cdef double match_cut(self, double known_leaning) noexcept nogil
    cdef double match_values(self, Flag writes) noexcept nogil
