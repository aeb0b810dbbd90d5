"""What a node's prediction costs: on the rows that it was grown on, and on rows that it has not seen."""

from collections.abc import Callable

import numpy as np

from engine.base.views import Flags, FloatGrid, Floats, Ints
from engine.data.dataset import Dataset
from engine.model.tree import Tree

_ROWS_AT_ONCE = 4096

Loss = Callable[[Ints, Ints], Floats]
"""For each pair of a node and a place among the rows, the loss of that node's prediction on that row."""


def training_risks(tree: Tree, by_brier: bool) -> Floats:
    """Each node's summed loss if it were a leaf: its squared error, its Brier score, or the cost of its mistakes."""
    if not tree.schema.classifies:
        return tree.weight * tree.variance
    if by_brier:
        return tree.weight * (tree.value * (1 - tree.value)).sum(axis=1)
    return tree.weight * (1 - tree.value.max(axis=1) if tree.costs is None else (tree.value @ tree.costs).min(axis=1))


def loss_on(tree: Tree, truth: Floats, by_brier: bool, costs: Floats | None) -> Loss:
    """The squared error; or the mistake, with the Brier score added if `by_brier`."""
    if not tree.schema.classifies:
        return lambda nodes, places: (tree.value[nodes, 0] - truth[places]) ** 2
    labels = truth.astype(np.int32)
    squares = (tree.value**2).sum(axis=1) + 1

    def loss(nodes: Ints, places: Ints) -> Floats:
        own, guesses = labels[places], tree.prediction[nodes].astype(np.int32)
        mistakes = (own != guesses).astype(float) if costs is None else costs[own, guesses] / costs.max()
        # Half the Brier score runs from 0 to 1, as a mistake does.
        return mistakes + squares[nodes] / 2 - tree.value[nodes, own] if by_brier else mistakes

    return loss


def changes_by_split(tree: Tree, data: Dataset, rows: Ints, measure: Loss) -> FloatGrid:
    """By how much each node's split changes the sum over `rows` of each row of `measure`'s result."""
    changes = np.zeros(1)
    for start in range(0, max(len(rows), 1), _ROWS_AT_ONCE):
        places, nodes, fractions = tree.landings(data.matrix(rows[start : start + _ROWS_AT_ONCE]))
        steps = [(np.arange(len(nodes)), nodes)]  # each piece of a row, at each node on its way up
        while len(goes_up := np.flatnonzero(steps[-1][1])):
            steps.append((steps[-1][0][goes_up], tree.parent[steps[-1][1][goes_up]]))
        pieces, nodes = map(np.concatenate, zip(*steps, strict=True))
        measured = measure(nodes, start + places[pieces]) * fractions[pieces]
        # Without the resting places, and without the root, the steps line up as parents and their children.
        parents, children = slice(len(places), None), np.flatnonzero(nodes)
        differences = measured[:, children] - measured[:, parents]
        changes = changes + np.array([np.bincount(nodes[parents], it, tree.n_nodes) for it in differences])
    return changes


def savings_by_split(tree: Tree, risks: Floats) -> Floats:
    """Each node's risk less that of its children; 0 at a leaf."""
    return np.where(tree.is_leaf, 0, risks - np.bincount(tree.parent[1:], risks[1:], tree.n_nodes))


def worth_keeping(tree: Tree, savings: Floats, least: float) -> Flags:
    """From the bottom up: the splits that, with those kept below them, save more than `least`."""
    total = np.where(tree.is_leaf, 0, savings)
    for level in reversed(tree.levels[1:]):
        np.add.at(total, tree.parent[level], np.where(total[level] > least, total[level], 0))
    return np.asarray(total > least)
