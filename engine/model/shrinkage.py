"""The rates to expect of new rows. A leaf's own rate flatters it, since its splits were picked to make it extreme.

Each step from a node to its child is shrunk, as in Agarwal, Tan, Ronen, Singh and Yu, "Hierarchical Shrinkage" (2022).
Here the amount depends on how far the split's chi-square stands above what the best of so many splits gets by chance.
"""

import numpy as np

from engine.base.views import Floats
from engine.data.schema import Kind
from engine.model.rates import ratio
from engine.model.tree import Tree

_POWER = 1.5
"""At 1, James and Stein's factor, strong splits of real tables were shrunk too far."""
_PRIOR_ROWS = 1.0
_PER_LEVEL = 1 / np.pi
"""The best grouping of noise gains a chi-square of 2/pi for each category."""


def expected_values(tree: Tree, effective_rows: Floats) -> Floats:
    """Nodes by classes, or one column of means."""
    parents, value = tree.parent[1:], tree.value
    if tree.schema.classifies:
        steps = ratio((value[1:] - value[parents]) ** 2, value[parents])
        apart = np.nansum(steps, axis=1)
        n_outputs = np.maximum((value > 0).sum(axis=1) - 1, 1)
    else:
        apart = np.nan_to_num(ratio(value[1:, 0] - value[parents, 0], np.sqrt(tree.variance[parents].clip(0))) ** 2)
        n_outputs = np.ones(tree.n_nodes)
    chi_square = np.bincount(parents, effective_rows[1:] * apart, tree.n_nodes).astype(float)
    freedom = n_outputs * np.maximum(tree.n_children - 1, 1)
    luck = freedom + 2 * _log_tries(tree, effective_rows)
    kept = 1 - np.minimum(np.nan_to_num(ratio(luck, chi_square), nan=1.0), 1) ** _POWER
    expected = value.copy()
    for level in tree.levels[1:]:
        above = tree.parent[level]
        # A row or two can be far out by a luck that the chi-square does not allow for.
        own = kept[above] * effective_rows[level] / (effective_rows[level] + _PRIOR_ROWS)
        expected[level] = expected[above] + own[:, None] * (value[level] - expected[above])
    return expected


def _log_tries(tree: Tree, effective_rows: Floats) -> Floats:
    """The logarithm of about how many independent splits each node chose among."""
    cuts = 2 * np.log(np.maximum(effective_rows, np.e))  # neighbouring thresholds are nearly the same try
    columns = tree.schema.columns
    n_numbers = sum(not column.has_levels for column in columns)
    n_levels = sum(max(len(column.levels) - 1, 0) for column in columns)
    own_levels = np.array([len(it.levels) if it.kind is Kind.CATEGORY else 0 for it in columns])[tree.column]
    n_listed = np.zeros(tree.n_nodes)
    n_listed[~tree.is_leaf] = np.diff(tree.questions.starts)[tree.question_starts[:-1][~tree.is_leaf]]
    groupings = np.where(own_levels > 0, _PER_LEVEL * (n_listed - tree.n_children).clip(0), 0)
    return np.log(np.maximum(n_numbers * cuts + n_levels, 1)) + groupings
