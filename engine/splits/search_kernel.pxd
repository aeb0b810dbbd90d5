cimport cython

from engine.base.views cimport Flag, Index, Ints
from engine.splits.histogram_kernel cimport Histogram
from engine.splits.items_kernel cimport Items
from engine.splits.merge_kernel cimport Merger
from engine.splits.question_kernel cimport QuestionWriter
from engine.splits.scorer_kernel cimport Scorer
from engine.splits.subset_kernel cimport SubsetSearch
from engine.splits.threshold_kernel cimport ThresholdSearch


@cython.final
cdef class ColumnSearch:
    cdef Histogram histogram
    cdef Items items
    cdef Scorer scorer
    cdef ThresholdSearch thresholds
    cdef SubsetSearch subsets
    cdef Merger merger
    cdef Ints groups, renamed, kept_keys, kept_groups
    cdef Flag is_binary, is_multiway, missing_is_value, missing_is_spread, has_guards, has_handicap, parts_in_two, joins
    cdef double min_leaf, stated_min_leaf, impurity, merit, gain, information, log_p, kept_gain, kept_log_p
    cdef Index usual_missing, sort, low, high, missing_side, kept_column, n_kept, n_branches, missing

    cdef void begin(self) noexcept nogil
    cdef double most_gain(self) noexcept nogil
    cdef double search(self, Index column, double to_beat) noexcept nogil
    cdef bint has_order(self, Index column) noexcept nogil
    cdef bint offer(self, double merit, double log_groupings) noexcept nogil
    cdef void try_cuts(self) noexcept nogil
    cdef void take_cut(self, Index missing_side) noexcept nogil
    cdef void try_guarded_cut(self) noexcept nogil
    cdef void try_groups(self) noexcept nogil
    cdef bint has_enough_rows(self, Index first, Index n_rows) noexcept nogil
    cdef void try_presence(self) noexcept nogil
    cdef void keep(self) noexcept nogil
    cdef void keep_groups(self) noexcept nogil
    cdef int write(self, QuestionWriter writer) except -1 nogil
    cdef void measure_asked(self, Index n_branches, Index missing) noexcept nogil
