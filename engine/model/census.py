"""What only the rows can tell about a grown tree's nodes: how much they are worth, and how they came there.

Effective rows follow Kish, "Survey Sampling" (1965).
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.base.views import Flags, Floats, Indices
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.model.questions import SPREAD
from engine.model.rates import ratio
from engine.model.tree import Tree

_ROWS_AT_ONCE = 1 << 15


def with_census(tree: Tree, data: Dataset, sample: Sample) -> Tree:
    """With `effective_rows` and `indirect_rows`, from the rows that the tree's counts are of."""
    is_plain = data.groups is None and (data.weights is None or data.weights_are_counts)
    detours = (tree.missing_rows > 0) & ((tree.n_questions > 1) | (tree.missing == SPREAD))
    if is_plain and not detours.any():
        is_bare = tree.effective_rows is None and tree.indirect_rows is None
        return tree if is_bare else replace(tree, effective_rows=None, indirect_rows=None)
    pieces, indirect = [], np.zeros(tree.n_nodes)
    for start in range(0, len(sample), _ROWS_AT_ONCE):
        matrix = data.matrix(sample.rows[start : start + _ROWS_AT_ONCE])
        rows, nodes, fractions = tree.landings(matrix)
        if detours.any():
            indirect += _indirect(tree, detours, matrix, rows, nodes, fractions * sample.sizes[start + rows])
        if not is_plain:
            pieces.append((start + rows, nodes, fractions))
    effective = None
    if pieces:
        rows, nodes, fractions = map(np.concatenate, zip(*pieces, strict=True))
        effective = effective_rows(tree, data, sample.take(rows).scaled(fractions), nodes[fractions > 0])
    indirect_rows = np.clip(tree.summed_up(indirect), 0, tree.rows) if detours.any() else None
    return replace(tree, effective_rows=effective, indirect_rows=indirect_rows)


def effective_rows(tree: Tree, data: Dataset, pieces: Sample, nodes: Indices) -> Floats:
    """Per node, of the `pieces` of rows that rest at `nodes`. Uneven weights and alike rows of one group lower it."""

    def below(amounts: Floats) -> Floats:
        return tree.summed_up(np.bincount(nodes, amounts, tree.n_nodes))

    weights = pieces.weights / pieces.weights.max()
    squares = weights**2 / pieces.sizes
    total, alone = below(weights), below(squares)
    outcome = data.target[pieces.rows]
    if tree.schema.classifies:
        outcome = (outcome == (tree.counts[0].argmax() if tree.focus is None else tree.focus)).astype(float)
    if data.groups is None or outcome.min() == outcome.max():
        return np.nan_to_num(ratio(total**2, alone))
    outcome = outcome / np.abs(outcome).max()
    outcome -= np.average(outcome, weights=weights)
    mean = np.nan_to_num(ratio(below(weights * outcome), total))
    together, pulls = _by_group(tree, nodes, data.groups[pieces.rows], weights, weights * outcome, mean)
    pulls_alone = below(squares * outcome**2) - 2 * mean * below(squares * outcome) + mean**2 * alone
    effect = np.divide(pulls, pulls_alone, out=np.ones(tree.n_nodes), where=pulls_alone > 1e-9 * alone)
    # A pure node shows nothing of how alike a group's rows are, so none counts them less alike than the root does.
    alike = (effect[0] - 1) * alone[0] / (together[0] - alone[0]) if together[0] > alone[0] * (1 + 1e-9) else 0.0
    worth = np.maximum(effect * alone, alone + alike * (together - alone))
    return np.nan_to_num(ratio(total**2, np.clip(worth, alone, np.maximum(together, alone))))


def _by_group(
    tree: Tree, nodes: Indices, groups: Indices, weights: Floats, sums: Floats, mean: Floats
) -> tuple[Floats, Floats]:
    """Per node, summed over its groups: the square of each one's weight, and of its pull on the node's mean."""
    together, pulls = np.zeros((2, tree.n_nodes))
    nodes, n_groups = nodes.astype(np.int64), int(groups.max()) + 1
    for depth in reversed(range(len(tree.levels))):
        pairs, distinct = pd.factorize(nodes * n_groups + groups)
        weights, sums = (np.bincount(pairs, amounts).astype(float) for amounts in (weights, sums))
        nodes, groups = np.divmod(distinct, n_groups)
        here = tree.depth[nodes] == depth
        together += np.bincount(nodes[here], weights[here] ** 2, tree.n_nodes)
        pulls += np.bincount(nodes[here], (sums - weights * mean[nodes])[here] ** 2, tree.n_nodes)
        nodes = np.where(here, tree.parent[nodes], nodes)
    return together, pulls


def _indirect(tree: Tree, detours: Flags, matrix: Floats, rows: Indices, nodes: Indices, sizes: Floats) -> Floats:
    """Amounts that, summed up the tree, count each piece from where it rests to just below its first detour."""
    lacks = np.isnan(matrix[:, np.unique(tree.column[detours])]).sum(axis=1)[rows] > 0
    rows, nodes, sizes = rows[lacks], nodes[lacks], sizes[lacks]
    first, above = np.full(len(rows), -1), nodes
    while (moves := above > 0).any():
        above = np.where(moves, tree.parent[above], 0)
        first = np.where(moves & detours[above] & np.isnan(matrix[rows, tree.column[above]]), above, first)
    came = first >= 0
    rested, left = (np.bincount(at[came], sizes[came], tree.n_nodes).astype(float) for at in (nodes, first))
    return rested - left
