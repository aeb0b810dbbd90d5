"""A tree's figures on other rows, for showing. Its splits and its predictions stay as they are."""

from dataclasses import replace

import numpy as np

from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.model.census import with_census
from engine.model.shrinkage import expected_values
from engine.model.tree import Tree

_ROWS_AT_ONCE = 1 << 15


def counted_on(tree: Tree, data: Dataset, sample: Sample) -> Tree:
    """`sample` includes the rows that the tree was grown on, so that no node is left empty."""
    classifies, width = tree.schema.classifies, tree.schema.n_outputs
    centre, unit = float(tree.value[0, 0]), float(np.sqrt(tree.variance[0])) or 1.0
    totals = np.zeros((4, tree.n_nodes * width))
    for start in range(0, len(sample), _ROWS_AT_ONCE):
        rows, nodes, fractions = tree.landings(data.matrix(sample.rows[start : start + _ROWS_AT_ONCE]))
        pieces = sample.take(start + rows)
        target, weights = data.target[pieces.rows], pieces.weights * fractions
        cells, offsets = nodes * width + (target.astype(int) if classifies else 0), (target - centre) / unit
        amounts = pieces.sizes * fractions, weights, weights * offsets, weights * offsets**2
        totals += [np.bincount(cells, amount, totals.shape[1]) for amount in amounts]
    counts, weights, sums, squares = (tree.summed_up(it.reshape(tree.n_nodes, width)) for it in totals)
    weight = weights.sum(axis=1, keepdims=True)
    observed = weights / weight if classifies else centre + unit * sums / weight
    variance = tree.variance if classifies else unit**2 * np.maximum(squares / weight - (sums / weight) ** 2, 0)[:, 0]
    value = tree.value
    if tree.observed is None:  # with `observed` set, `value` is read as what to expect
        expected = expected_values(tree, tree.rows if tree.effective_rows is None else tree.effective_rows)
        value = np.where((tree.decision(expected) == tree.prediction)[:, None] | (not classifies), expected, value)
    counted = replace(tree, counts=counts, weight=weight[:, 0], value=value, observed=observed, variance=variance)
    return with_census(counted, data, sample)
