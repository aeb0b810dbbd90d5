"""What a search learns about the columns from its training rows, before any node is looked at."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Bytes, Flags, FloatGrid, Floats
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.data.schema import Kind
from engine.splits.interval_kernel import Intervals
from engine.splits.params import SplitParams

_C45_CLOSENESS = 1e-5


@dataclass(frozen=True, eq=False)
class Columns:
    data: Dataset
    params: SplitParams
    edges: FloatGrid
    """Per column, the tops of its static intervals, filled up with infinity."""
    closeness: Floats
    """Per column, the gap that C4.5 does not part."""
    is_present: Bytes
    """For C4.5's thresholds: which of `data.values` the training rows hold."""
    has_many_values: Flags
    """For C4.5: the categories with nearly as many values as there are training rows."""
    idle_kernels: list[Any] = field(default_factory=list)
    """Those that were built for these columns and are not in use. Building one takes as long as a small tree."""

    @property
    def most_levels(self) -> int:
        """The most values that a search may have to group."""
        return max(int((self.data.n_values * self.data.has_levels).max()), self.params.n_intervals)


def learn_columns(data: Dataset, sample: Sample, params: SplitParams, progress: Progress) -> Columns:
    """Find the static intervals, and what C4.5's guards need, if the settings ask for either."""
    n_columns = len(data.schema.columns)
    edges = np.full((n_columns, params.n_intervals if params.has_static_intervals else 1), np.inf)
    closeness, has_many_values = np.zeros(n_columns), np.zeros(n_columns, bool)
    is_present = np.zeros(len(data.values) if params.c45_guards else 0, np.uint8)
    intervals = Intervals(params, edges, len(sample)) if params.has_static_intervals else None
    total_size = sample.sizes.sum()
    for index, column in enumerate(data.schema.columns if params.learns_from_rows else ()):
        progress.check()
        sizes = np.bincount(data.ranks[index].take(sample.rows), sample.sizes, data.n_values[index] + 1)[:-1]
        present = np.flatnonzero(sizes)
        values = data.distinct(index)[present]
        if params.c45_guards:
            is_present[data.value_starts[index] + present] = True
            closeness[index] = 0 if column.has_levels or params.discretise != "none" else _closeness(values)
            has_many_values[index] = column.has_levels and len(present) >= 0.3 * total_size
        if intervals and not column.has_levels:
            np.asarray(intervals.values)[: len(values)] = values
            np.asarray(intervals.sizes)[: len(values)] = sizes[present]
            intervals.find(index, len(values), column.kind is Kind.DATE)
    return Columns(data, params, edges, closeness, is_present, has_many_values)


def _closeness(values: Floats) -> float:
    """Where most gaps are nearly as small as C4.5's figure, the unit is tiny, and the figure shrinks with it."""
    half_gaps = np.diff(values / 2)
    if len(values) < 2 or half_gaps.min() > 5 * _C45_CLOSENESS:
        return 0.0
    usual_gap = 2 * float(np.quantile(half_gaps, 0.75, method="lower"))
    return _C45_CLOSENESS * (1.0 if usual_gap > 5 * _C45_CLOSENESS else usual_gap)
