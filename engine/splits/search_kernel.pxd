cimport cython

from engine.base.views cimport Flag, FloatGrid, Floats, Index, IntGrid, Ints, ReadInts, ReadLongs
from engine.splits.question_kernel cimport QuestionWriter
from engine.splits.merge_kernel cimport Merger
from engine.splits.scorer_kernel cimport Scorer
from engine.splits.segment_kernel cimport Segment
from engine.splits.subset_kernel cimport Subsets
from engine.splits.threshold_kernel cimport ThresholdSearch


@cython.final
cdef class Searcher:
    cdef readonly Segment segment
    cdef Scorer scorer
    cdef ThresholdSearch cutter
    cdef Subsets subsets
    cdef Merger merger
    cdef Ints groups, run_starts, renamed, branches
    cdef Flag is_binary, is_multiway, missing_is_value, missing_is_spread, has_guards, has_handicap
    cdef object progress
    cdef double toil, min_leaf, merit, gain, information, log_p
    cdef Index cut, missing_side, n_runs, n_branches, missing

    cdef void search(self, Index node, Index column) noexcept nogil
    cdef int heed_cancel(self) except -1 nogil
    cdef bint has_order(self) noexcept nogil
    cdef bint offer(self, double merit, double log_groupings) noexcept nogil
    cdef void try_cuts(self) noexcept nogil
    cdef void try_guarded_cut(self) noexcept nogil
    cdef void try_groups(self) noexcept nogil
    cdef double luck(self, Index n_values) noexcept nogil
    cdef bint has_enough_rows(self, Index first, Index n_rows) noexcept nogil
    cdef void try_presence(self) noexcept nogil
    cdef void write(self, QuestionWriter drafts) noexcept nogil
    cdef void send(self, Index start, Index end, Index branch) noexcept nogil
    cdef void write_groups(self, QuestionWriter drafts) noexcept nogil
