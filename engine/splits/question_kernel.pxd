cimport cython

from engine.base.views cimport Flag, Floats, Index, Ints, ReadBytes
from engine.splits.decimals_kernel cimport threshold_between
from engine.splits.histogram_kernel cimport Histogram
from engine.splits.items_kernel cimport Items


@cython.final
cdef class QuestionWriter:
    cdef Histogram histogram
    cdef Items items
    cdef ReadBytes is_present
    cdef Flag snaps
    cdef Ints columns, exact, starts, branches, branch_of
    cdef Floats keys
    cdef Index n_questions, n_keys, column, next_level

    cdef int begin(self, Index column, Index most_keys) except -1 nogil
    cdef int enlarge(self, Index length) except -1 nogil
    cdef void put(self, double key, Index branch) noexcept nogil
    cdef void put_stretch(self, Index low, Index high, Index branch) noexcept nogil
    cdef void finish(self, Flag exact) noexcept nogil
    cdef double threshold(self, Index low_key, Index high_key) noexcept nogil
    cdef Index ask(self, Index question) noexcept nogil
    cdef double value_of(self, Index column, Index item) noexcept nogil
    cdef Index answer(self, Index question, Index item) noexcept nogil
