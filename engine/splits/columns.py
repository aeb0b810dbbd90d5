"""What a search learns about the columns from its training rows, before any node is looked at."""

from dataclasses import dataclass

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Bytes, FloatGrid, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.data.schema import Kind
from engine.splits.interval_kernel import Intervals
from engine.splits.params import SplitParams

_C45_CLOSENESS = 1e-5


@dataclass(frozen=True, eq=False)
class Columns:
    data: Dataset
    rules: SplitParams
    edges: FloatGrid
    """Per column, the tops of its static intervals, ending in infinity."""
    closeness: Floats
    """Per column, the gap that C4.5 does not part."""
    is_present: Bytes
    """For C4.5's thresholds: which of `data.values` the training rows hold."""
    n_present: Ints
    """For C4.5: each column's number of values in the training rows."""
    total_size: float


def learn_columns(data: Dataset, sample: Sample, rules: SplitParams, progress: Progress) -> Columns:
    is_static = rules.discretise != "none" and not rules.dynamic_intervals
    n_columns = len(data.schema.columns)
    edges = np.full((n_columns, rules.n_intervals if is_static else 1), np.inf)
    closeness, n_present = np.zeros(n_columns), data.n_values.copy()
    is_present = np.zeros(len(data.values) if rules.c45_guards else 0, np.uint8)
    intervals = Intervals(rules, edges, len(sample)) if is_static else None
    for index, column in enumerate(data.schema.columns if is_static or rules.c45_guards else ()):
        progress.check()
        sizes = np.bincount(data.ranks[index, sample.rows], sample.sizes, data.n_values[index] + 1)[:-1]
        present = np.flatnonzero(sizes)
        values, n_present[index] = data.distinct(index)[present], len(present)
        if rules.c45_guards:
            is_present[data.value_starts[index] + present] = True
            closeness[index] = 0 if column.has_levels else _closeness(values)
        if intervals and not column.has_levels:
            np.asarray(intervals.values)[: len(values)] = values
            np.asarray(intervals.sizes)[: len(values)] = sizes[present]
            intervals.find(index, len(values), column.kind is Kind.DATE)
    return Columns(data, rules, edges, closeness, is_present, n_present, float(sample.sizes.sum()))


def _closeness(values: Floats) -> float:
    """Where most gaps are nearly as small as C4.5's figure, the unit is tiny, and the figure shrinks with it."""
    if len(values) < 2:
        return 0.0
    usual_gap = 2 * float(np.quantile(np.diff(values / 2), 0.75, method="lower"))
    return _C45_CLOSENESS * (1.0 if usual_gap > 5 * _C45_CLOSENESS else usual_gap)
