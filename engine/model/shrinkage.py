"""The rates to expect of new rows. A leaf's own rate flatters it, since its splits were picked to make it extreme.

Each step from a node to its child is shrunk, as in Agarwal, Tan, Ronen, Singh and Yu, "Hierarchical Shrinkage" (2022).
Here the amount depends on how far the split's chi-square stands above what the best of so many splits gets by chance.
That is done twice. The first pass shows how much of the target is noise, and the second allows for that:
a small leaf of a tree that explains nearly everything deserves more trust than one of a tree that doesn't.
"""

import numpy as np

from engine.base.views import Floats
from engine.data.schema import Kind
from engine.model.rates import ratio
from engine.model.tree import Tree

_POWER = 1.5
"""At 1, James and Stein's factor, strong splits of real tables were shrunk too far."""
_PRIOR_ROWS, _MORE_IN_NOISE = 0.5, 100
"""The rows that a parent's rate counts for beside a child's, and as many more if all is noise and the split is no
better than chance. These and the powers below are fitted to simulated and real tables (`benchmarks/expected_rates.py`).
"""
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
    by_luck = np.nan_to_num(ratio(luck, chi_square), nan=np.inf)
    noise = _unexplained(tree, _shrunk(tree, effective_rows, np.minimum(by_luck, 1), np.ones(tree.n_nodes)))
    by_luck = np.minimum(np.sqrt(noise) * by_luck, 1)
    return _shrunk(tree, effective_rows, by_luck, _PRIOR_ROWS + _MORE_IN_NOISE * noise**3 * by_luck**2)


def _shrunk(tree: Tree, effective_rows: Floats, by_luck: Floats, prior_rows: Floats) -> Floats:
    """`by_luck` is the share of each split's chi-square that chance would give."""
    expected, kept = tree.value.copy(), 1 - by_luck**_POWER
    for level in tree.levels[1:]:
        above, rows = tree.parent[level], effective_rows[level]
        # A few rows can be far out by a luck that the chi-square does not allow for.
        own = kept[above] * rows / (rows + prior_rows[above])
        expected[level] = expected[above] + own[:, None] * (tree.value[level] - expected[above])
    return expected


def _unexplained(tree: Tree, expected: Floats) -> float:
    """The share of the target's variance, or Gini impurity, that the leaves' `expected` values leave. Never quite 0."""
    overall, leaves = tree.value[0], tree.is_leaf
    total = float(overall @ (1 - overall) if tree.schema.classifies else tree.variance[0])
    if total <= 0:
        return 1.0
    gaps = (expected[leaves] - overall) / np.sqrt(total)
    return max(1 - float(tree.weight[leaves] / tree.weight[0] @ (gaps**2).sum(axis=1)), 1e-9)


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
