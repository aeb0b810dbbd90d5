"""What a run's table says about the nodes of its tree."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Longs
from engine.data.sample import Sample, sample_for
from engine.drawing.distribution import Distribution, distribution_of
from engine.edit.steering import Workbench
from engine.evaluate.folds import Fold
from engine.model.tree import Tree
from engine.project.run import Run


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
        return distribution_of(described, data.column(column, rows), target, data.target[rows], self.sample.sizes)


@dataclass(frozen=True, eq=False)
class UnseenCounts:
    """Per node, as in a Tree, but of rows that it was not grown on."""

    title: str
    counts: Floats
    means: Floats
    """Of a numeric target; NaN where no row arrives."""


def unseen_counts(run: Run, progress: Progress) -> UnseenCounts | None:
    """None unless the run is one tree with held-out rows or a test file."""
    tree = run.model
    if not isinstance(tree, Tree) or (run.separate is None and run.held_out is None):
        return None
    fold = Fold.of(tree, run.separate) if run.separate else Fold.of(tree, run.required_data, run.held_out)
    width = tree.schema.n_outputs + 1  # a test file may hold a class that training never saw
    counts, sums = np.zeros(tree.n_nodes * width), np.zeros(tree.n_nodes)
    for piece in fold.pieces():
        progress.check()
        rows, nodes, sizes = tree.landings(piece.matrix())
        truth = piece.truth[rows]
        sizes = sizes * piece.weights[rows] if run.required_data.weights_are_counts else sizes
        np.add.at(counts, nodes * width + (truth.astype(int) if tree.schema.classifies else 0), sizes)
        np.add.at(sums, nodes, sizes * truth)
    counts = tree.summed_up(counts.reshape(tree.n_nodes, width))
    means = tree.summed_up(sums) / np.where(counts.any(axis=1), counts.sum(axis=1), np.nan)
    return UnseenCounts("Test file" if run.separate else "Held out", counts, means)
