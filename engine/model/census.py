"""What only the rows can tell about a grown tree's nodes: how much they are worth, and how they came there.

Effective rows follow Kish, "Survey Sampling" (1965).
"""

from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from engine.base.views import Flags, Floats, Indices
from engine.data.dataset import Dataset
from engine.data.sample import Sample, target_design_effect
from engine.model.ensemble import Ensemble
from engine.model.questions import SPREAD
from engine.model.rates import ratio
from engine.model.tree import Tree

_ROWS_AT_ONCE = 1 << 15


def with_census(tree: Tree, data: Dataset, sample: Sample) -> Tree:
    """With `effective_rows` and `indirect_rows`, from the rows that the tree's counts are of."""
    is_plain = _is_plain(data)
    detours = (tree.missing_rows > 0) & ((tree.n_questions > 1) | (tree.missing == SPREAD))
    if is_plain and not detours.any():
        is_bare = tree.effective_rows is None and tree.indirect_rows is None
        return tree if is_bare else replace(tree, effective_rows=None, indirect_rows=None)
    pieces, indirect = [], np.zeros(tree.n_nodes)
    if is_plain:  # only a row that lacks a value can take a detour
        lacks = (data.ranks[column] == data.n_values[column] for column in np.unique(tree.column[detours]))
        sample = sample.take(reduce(np.logical_or, lacks)[sample.rows])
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


def with_design_effect(model: Ensemble, data: Dataset, sample: Sample) -> Ensemble:
    """Its members' rows are each worth what a row of the whole sample is. A census of every one would take too long."""
    if _is_plain(data) or model.adds_steps:
        return model
    alone = np.sort(sample.weights**2 / sample.sizes).sum()
    worth = np.sort(sample.sizes).sum() / alone / target_design_effect(data, sample)
    return replace(model, members=tuple(it.with_effective_rows(it.rows * worth) for it in model.members))


def _is_plain(data: Dataset) -> bool:
    return data.groups is None and (data.weights is None or data.weights_are_counts)


def effective_rows(tree: Tree, data: Dataset, pieces: Sample, nodes: Indices) -> Floats:
    """Per node, of the `pieces` of rows that rest at `nodes`. Uneven weights and alike rows of one group lower it."""

    weights = pieces.weights / pieces.weights.max()
    squares = weights**2 / pieces.sizes
    outcome = data.target[pieces.rows]
    if tree.schema.classifies:
        outcome = (outcome == (tree.counts[0].argmax() if tree.focus is None else tree.focus)).astype(float)
    if data.groups is None or outcome.min() == outcome.max():
        total, alone = _below(tree, nodes, weights, squares)
        return np.nan_to_num(ratio(total**2, alone))
    outcome = outcome / np.abs(outcome).max()
    outcome -= np.average(outcome, weights=weights)
    amounts = weights, squares, weights * outcome, squares * outcome, squares * outcome**2
    total, alone, sums, sums_alone, squares_alone = _below(tree, nodes, *amounts)
    mean = np.nan_to_num(ratio(sums, total))
    together, pulls = _by_group(tree, nodes, data.groups[pieces.rows], weights, weights * outcome, mean)
    pulls_alone = squares_alone - 2 * mean * sums_alone + mean**2 * alone
    effect = np.divide(pulls, pulls_alone, out=np.ones(tree.n_nodes), where=pulls_alone > 1e-9 * alone)
    # A pure node shows nothing of how alike a group's rows are, so none counts them less alike than the root does.
    alike = (effect[0] - 1) * alone[0] / (together[0] - alone[0]) if together[0] > alone[0] * (1 + 1e-9) else 0.0
    worth = np.maximum(effect * alone, alone + alike * (together - alone))
    return np.nan_to_num(ratio(total**2, np.clip(worth, alone, np.maximum(together, alone))))


def _below(tree: Tree, nodes: Indices, *amounts: Floats) -> Floats:
    """For each of `amounts`, every node's sum over those that rest at or below it."""
    return tree.summed_up(np.stack([np.bincount(nodes, own, tree.n_nodes) for own in amounts], axis=1, dtype=float)).T


def _by_group(
    tree: Tree, nodes: Indices, groups: Indices, weights: Floats, sums: Floats, mean: Floats
) -> tuple[Floats, Floats]:
    """Per node, summed over its groups: the square of each one's weight, and of its pull on the node's mean."""
    nodes, n_groups = nodes.astype(np.int64), int(groups.max()) + 1
    home = np.zeros(n_groups, np.int64)
    home[groups] = nodes
    is_parted = np.bincount(groups, nodes != home[groups])[groups] > 0
    # A group that rests in one node, as copies do, is the same in every node above it.
    whole, own = (np.bincount(groups, amounts * ~is_parted).astype(float) for amounts in (weights, sums))
    together, crossed, pulls = _below(tree, home, whole**2, whole * own, own**2)
    pulls = np.maximum(pulls - 2 * mean * crossed + mean**2 * together, 0)
    nodes, groups, weights, sums = nodes[is_parted], groups[is_parted], weights[is_parted], sums[is_parted]
    for depth in reversed(range(len(tree.levels) if len(nodes) else 0)):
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
    lacking = np.flatnonzero(np.isnan(matrix[:, np.unique(tree.column[detours])]).any(axis=1))
    firsts, a_piece = np.full((2, len(matrix)), -1)
    a_piece[rows] = nodes  # a row's pieces come the same way as far as its first detour
    first, above = firsts[lacking], a_piece[lacking]
    while (moves := above > 0).any():
        above = np.where(moves, tree.parent[above], 0)
        first = np.where(moves & detours[above] & np.isnan(matrix[lacking, tree.column[above]]), above, first)
    firsts[lacking] = first
    first = firsts[rows]
    came = first >= 0
    rested, left = (np.bincount(at[came], sizes[came], tree.n_nodes).astype(float) for at in (nodes, first))
    return rested - left
