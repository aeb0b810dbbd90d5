cimport cython

from engine.base.views cimport Bytes, Flag, Floats, Index, Ints, ReadBytes
from engine.splits.decimals_kernel cimport threshold_between
from engine.splits.segment_kernel cimport Segment


@cython.final
cdef class QuestionWriter:
    cdef Segment segment
    cdef ReadBytes is_present
    cdef Flag snaps
    cdef object arrays
    cdef Ints columns, starts, branches
    cdef Bytes exact
    cdef Floats keys
    cdef Index n_questions, n_keys, next_level

    cdef void begin(self) noexcept nogil
    cdef void put(self, double key, Index branch) noexcept nogil
    cdef void put_stretch(self, Index end, Index branch) noexcept nogil
    cdef void finish(self, Flag exact) noexcept nogil
    cdef void ask_if_present(self) noexcept nogil
    cdef double threshold_before(self, Index place) noexcept nogil
