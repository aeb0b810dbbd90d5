cimport cython

from engine.base.views cimport Flag, FloatGrid, Index, ReadFloats, ReadInts
from engine.splits.question_kernel cimport QuestionWriter
from engine.splits.segment_kernel cimport Segment


@cython.final
cdef class SurrogateSearch:
    cdef Segment segment
    cdef ReadFloats leanings
    cdef double weight, leaning
    cdef Index cut
    cdef Flag is_flipped

    cdef void weigh(self, Index node) noexcept nogil
    cdef bint is_nominal(self) noexcept nogil
    cdef double agreement(self) noexcept nogil
    cdef double match_cut(self, double known_leaning) noexcept nogil
    cdef double match_values(self, QuestionWriter drafts) noexcept nogil
