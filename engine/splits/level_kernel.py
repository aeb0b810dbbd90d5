# cython: infer_types=True
"""The passes over a level's items: summing them, asking them the questions, and moving them down."""

from typing import Any

import cython
import numpy as np

from engine.model.questions import SPREAD

if not cython.compiled:
    from engine.base.views import FloatGrid, Floats, Index, Ints, Longs, ReadFloats, ReadIntGrid, ReadInts, ReadShorts
    from engine.model.routing_kernel import Router

_SPREAD = cython.declare(cython.int, SPREAD)


def sum_classes(
    starts: ReadInts,
    labels: ReadShorts,
    weights: ReadFloats,
    sizes: ReadFloats,
    by_weight: FloatGrid,
    by_size: FloatGrid,
) -> None:
    with cython.nogil:
        for node in range(starts.shape[0] - 1):
            for item in range(starts[node], starts[node + 1]):
                by_weight[node, labels[item]] += weights[item]
                by_size[node, labels[item]] += sizes[item]


def centre(starts: ReadInts, weights: ReadFloats, targets: Floats, means: Floats, scatters: Floats) -> None:
    """Turn `targets` into weighted distances from their node's mean, so that sums of squares lose no digits."""
    with cython.nogil:
        for node in range(starts.shape[0] - 1):
            first = targets[starts[node]]
            weight = total = scatter = 0.0
            for item in range(starts[node], starts[node + 1]):
                weight += weights[item]
                total += weights[item] * (targets[item] - first)
            for item in range(starts[node], starts[node + 1]):
                distance = targets[item] - first - total / weight
                targets[item] = weights[item] * distance
                scatter += targets[item] * distance
            means[node] = first + total / weight
            scatters[node] = scatter


def ask(router: Router, level: Any, answers: Any) -> None:
    ranks: ReadIntGrid = level.data.ranks
    values: ReadFloats = level.data.values
    value_starts: ReadInts = level.data.value_starts
    starts: ReadInts = level.starts
    rows: ReadInts = level.items.rows
    weights: ReadFloats = level.items.weights
    sizes: ReadFloats = level.items.sizes
    branches: Ints = answers.branches
    child_items: Ints = answers.child_items
    child_weights: Floats = answers.child_weights
    n_unanswered: Ints = answers.n_unanswered
    missing_rows: Floats = answers.missing_rows
    with cython.nogil:
        for node in range(starts.shape[0] - 1):
            first, end = router.question_starts[node], router.question_starts[node + 1]
            if first == end:
                continue
            for item in range(starts[node], starts[node + 1]):
                branch: Index = branches[item]
                question = first
                while branch < 0 and question < end:
                    column = router.columns[question]
                    value = values[value_starts[column] + ranks[column, rows[item]]]
                    if value == value:
                        branch = router.answer(question, value)
                    elif question == first:
                        missing_rows[node] += sizes[item]
                    question += 1
                if branch < 0:
                    n_unanswered[node] += 1
                else:
                    branches[item] = branch
                    child_items[router.first_child[node] + branch] += 1
                    child_weights[router.first_child[node] + branch] += weights[item]


def settle_missing(answers: Any, missing: Ints, child_items: Longs, heaviest: Index) -> None:
    """Replace `heaviest` with a branch, and count the unanswered items in where they will go."""
    first_child: ReadInts = answers.first_child
    child_weights: ReadFloats = answers.child_weights
    n_unanswered: ReadInts = answers.n_unanswered
    with cython.nogil:
        for node in range(missing.shape[0]):
            first = first_child[node]
            if missing[node] == heaviest:
                missing[node] = 0
                for child in range(first + 1, first_child[node + 1]):
                    if child_weights[child] > child_weights[first + missing[node]] * (1 + 1e-12):
                        missing[node] = child - first
            for child in range(first, first_child[node + 1]):
                if missing[node] == _SPREAD or missing[node] == child - first:
                    child_items[child] += n_unanswered[node]


def place(descent: Any, child_weights: ReadFloats, sources: Ints, fractions: Floats) -> None:
    starts: ReadInts = descent.above.starts
    child_starts: ReadInts = descent.starts
    first_child: ReadInts = descent.first_child
    missing: ReadInts = descent.missing
    n_spread: ReadInts = descent.n_spread
    branches: Ints = descent.branches
    moves: Ints = descent.moves
    next_free: Ints = np.array(descent.starts)
    with cython.nogil:
        for node in range(missing.shape[0]):
            first, end = first_child[node], first_child[node + 1]
            if first == end:
                continue
            from_end, known_weight = -n_spread[node], 0.0
            for child in range(first, end):
                known_weight += child_weights[child]
            for item in range(starts[node], starts[node + 1]):
                if branches[item] < 0:
                    branches[item] = missing[node]
                if branches[item] >= 0:
                    moves[item] = next_free[first + branches[item]]
                    next_free[first + branches[item]] += 1
                    sources[moves[item]] = item
                else:
                    moves[item] = from_end
                    for child in range(first, end):
                        sources[child_starts[child + 1] + from_end] = item
                        fractions[child_starts[child + 1] + from_end] = child_weights[child] / known_weight
                    from_end += 1
