"""Every node's rows, rate, range and lift. Cards, tables and exports all take their figures from here."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.base.views import Floats, Indices
from engine.model.rates import SMALL, Rates
from engine.model.shrinkage import expected_values
from engine.model.tree import Tree

PREDICTED = -1
"""In place of a class: each node's own prediction."""
_KNOWN: WeakKeyDictionary[Tree, dict[int | None, Rates]] = WeakKeyDictionary()


def node_rates(tree: Tree, of_class: int | None = None) -> Rates:
    """One entry per node, about the training rows and the class that `rated_classes` gives."""
    known = _KNOWN.setdefault(tree, {})
    if of_class not in known:
        known[of_class] = _rates(tree, rated_classes(tree, of_class))
    return known[of_class]


def class_of(tree: Tree, of_class: int | None = None) -> int | None:
    """`of_class`, or else the class of interest. None where each node is rated by its own prediction."""
    return tree.focus if of_class is None else None if of_class == PREDICTED else of_class


def is_tiny(tree: Tree) -> bool:
    """Whether there are too few rows to compare any two rates, as in a textbook. Such a tree is read by its counts."""
    return bool(tree.rows[0] < 2 * SMALL)


def class_on_cards(tree: Tree, of_class: int | None = None) -> int:
    """`of_class`, or else what cards show unasked: the class of interest, or `PREDICTED`."""
    if of_class is not None:
        return of_class
    return PREDICTED if tree.focus is None or is_tiny(tree) else tree.focus


def rated_classes(tree: Tree, of_class: int | None = None) -> Indices:
    """For each node, the class that its rate is about."""
    if not tree.schema.classifies:
        return np.zeros(tree.n_nodes, np.int64)
    chosen = class_of(tree, of_class)
    return tree.prediction.astype(np.int64) if chosen is None else np.full(tree.n_nodes, chosen)


def own_values(tree: Tree) -> Floats:
    """Nodes by classes: the training rows' weighted shares. For a numeric target, one column of their means."""
    return tree.value if tree.observed is None else tree.observed


def is_weighted(tree: Tree) -> bool:
    """Whether the rows counted unequally, so that rates and shares can't be had from the counts."""
    if not np.allclose(tree.weight / tree.weight[0] * tree.rows[0], tree.rows):
        return True
    return tree.schema.classifies and not np.allclose(own_values(tree) * tree.rows[:, None], tree.counts)


def _rates(tree: Tree, rated: Indices) -> Rates:
    nodes, own, classifies = np.arange(tree.n_nodes), own_values(tree), tree.schema.classifies
    effective_rows = tree.rows if tree.effective_rows is None else tree.effective_rows
    expected = tree.value if tree.observed is not None else expected_values(tree, effective_rows)
    return Rates(
        rows=tree.rows,
        effective_rows=effective_rows,
        share=tree.weight / tree.weight[0],
        rate=own[nodes, rated],
        overall=own[0, rated],
        expected=expected[nodes, rated],
        hits=tree.counts[nodes, rated] if classifies else None,
        spread=None if classifies else np.sqrt(np.maximum(tree.variance, 0)),
        has_lift=bool(own.min() >= 0),
    )
