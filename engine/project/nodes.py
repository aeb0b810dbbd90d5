"""What a run's table says about the nodes of its tree."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Longs
from engine.data.sample import Sample, sample_for
from engine.drawing.distribution import Distribution, distribution_of
from engine.edit.steering import Workbench
from engine.model.node_rates import is_tiny
from engine.model.rates import ratio
from engine.model.tree import Tree
from engine.project.run import Run
from engine.project.segmenting import unseen_fold


def workbench_for(run: Run) -> Workbench:
    """On the rows that the run was grown on, so that no edit sees a held-out row. The last one is kept for reuse."""
    data = run.required_data
    key = data, run.settings, None if run.held_out is None else run.held_out.tobytes()
    return run.cache.latest("workbench", key, lambda: Workbench(data, run.settings, sample_for(data, run.train_rows)))


@dataclass(frozen=True, eq=False)
class NodeRows:
    """The training rows that reach one node. `tree` is the run's, or a member of its ensemble."""

    run: Run
    tree: Tree
    node: int
    bench: Workbench
    sample: Sample

    @staticmethod
    def of(run: Run, tree: Tree, node: int) -> NodeRows:
        bench = workbench_for(run)
        return NodeRows(run, tree, node, bench, bench.rows_at(tree, node))

    @property
    def table_positions(self) -> Longs:
        assert self.run.table_rows is not None
        return np.sort(self.run.table_rows[self.sample.rows])

    def distribution(self, column: int) -> Distribution:
        data, rows = self.run.required_data, self.sample.rows
        described, target = data.schema.columns[column], data.schema.target
        values, sizes, weights = data.column(column, rows), self.sample.sizes, self.sample.weights
        focus = None if is_tiny(self.tree) else self.run.model.focus
        return distribution_of(described, values, target, data.target[rows], sizes, weights, focus)


@dataclass(frozen=True, eq=False)
class UnseenCounts:
    """Per node, as in a Tree, but of rows that it was not grown on."""

    title: str
    counts: Floats
    values: Floats
    """Weighted class shares, or one column with the mean. NaN where no row arrives."""


def unseen_counts(run: Run, progress: Progress) -> UnseenCounts | None:
    """None unless the run is one tree with held-out rows or a test file."""
    tree = run.model
    if not isinstance(tree, Tree) or (fold := unseen_fold(run)) is None:
        return None
    classifies = tree.schema.classifies
    width = tree.schema.n_outputs + 1 if classifies else 1  # a test file may hold a class that training never saw
    totals = np.zeros((3, tree.n_nodes * width))
    for piece in fold.pieces():
        progress.check()
        rows, nodes, fractions = tree.landings(piece.matrix())
        truth, weights = piece.truth[rows], fractions * piece.weights[rows]
        sizes = weights if run.required_data.weights_are_counts else fractions
        cells = nodes * width + (truth.astype(int) if classifies else 0)
        totals += [np.bincount(cells, it, totals.shape[1]) for it in (sizes, weights, weights * truth)]
    counts, weights, sums = (tree.summed_up(it.reshape(tree.n_nodes, width)) for it in totals)
    values = ratio(weights if classifies else sums, weights.sum(axis=1, keepdims=True))
    return UnseenCounts("Test file" if run.separate else "Held out", counts, values)
