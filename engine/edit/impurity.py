"""The two figures whose difference is a split's gain, for a reader who follows it by hand."""

import math
from typing import NamedTuple

import numpy as np

from engine.model.node_rates import is_tiny, own_values
from engine.model.tree import Tree
from engine.splits.criteria import CRITERIA


class Impurity(NamedTuple):
    title: str
    before: float
    after: float
    """The branches' mean, by their rows."""


def impurity_of(tree: Tree, node: int) -> Impurity | None:
    """For a tree of few rows. None where the gain is no such difference: a ratio, a test, or one that blanks cut."""
    if not (is_tiny(tree) and tree.schema.classifies and tree.criterion in ("entropy", "gini", "error")):
        return None
    children = list(tree.children(node))
    shares = own_values(tree)[[node, *children]]
    if tree.criterion == "entropy":
        amounts = (shares * np.log2(1 / np.where(shares > 0, shares, 1))).sum(axis=1)
    else:
        amounts = 1 - ((shares**2).sum(axis=1) if tree.criterion == "gini" else shares.max(axis=1))
    before, after = float(amounts[0]), float(np.average(amounts[1:], weights=tree.weight[children]))
    adds_up = math.isclose(before - after, tree.gain[node], abs_tol=1e-6)
    return Impurity(CRITERIA[tree.criterion].title, before, after) if adds_up else None
