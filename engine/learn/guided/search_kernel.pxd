cimport cython

from engine.base.views cimport Bytes, Flag, FloatGrid, Floats, Index, Ints, ReadBytes, ReadFloats, ReadInts
from engine.learn.guided.cuts_kernel cimport CutSearch
from engine.learn.guided.evidence_kernel cimport SplitTest


@cython.final
cdef class LookAhead:
    cdef CutSearch cuts
    cdef SplitTest test
    cdef ReadBytes bins, nominal
    cdef ReadFloats amounts
    cdef ReadInts n_bins, starts, tries
    cdef Index n_columns, width, n_cells, max_depth, root_rank
    cdef double min_split, least_spread, least_z
    cdef object progress
    cdef Flag classifies, is_cancelled
    cdef Floats cells
    cdef FloatGrid merits
    cdef Ints order, spare
    cdef readonly Index n_splits
    cdef readonly FloatGrid sums
    cdef readonly Ints parent, depth, column, n_values
    cdef readonly Floats gain, z
    cdef readonly Bytes sides, is_weak

    cdef void expand(self, Index node, Index depth, Index first, Index end, Index at) noexcept nogil
    cdef void try_split(self, Index node, Index depth, Index column, Index first, Index end, Index at) noexcept nogil
    cdef void note_split(self, Index node, Index depth, Index column, Index at) noexcept nogil
    cdef double aim_test(self, Index left) noexcept nogil
    cdef Index partition(self, Index split, Index first, Index end) noexcept nogil
    cdef void fill(self, Index first, Index end, Index at) noexcept nogil
