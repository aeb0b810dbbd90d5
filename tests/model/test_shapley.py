"""Contributions against Shapley's formula over every subset of the columns, and against the predictions."""

import math
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from engine.base.errors import Cancelled
from engine.base.progress import Progress
from engine.data.schema import UNSEEN, Column, Kind, Schema
from engine.learn.methods import METHODS
from engine.model import shapley
from engine.model.combine import RULES
from engine.model.questions import SPREAD, STAY, Question, Questions
from engine.model.shapley import explain, players_of
from engine.model.shapley_kernel import TreeShap
from engine.model.sparse_tree import class_sums
from tests.learning import UNPRUNED, grown, matrix_of, mixed_table, workbench
from tests.random_trees import random_tree, tree_of_shape
from tests.uncompiled import uncompiled


def rows_for(model, frame, n_rows):
    """With blanks, and with categories that the model never saw."""
    matrix = matrix_of(model, frame.iloc[:n_rows])
    for at, column in enumerate(model.schema.columns):
        matrix[at % 3 :: 5, at] = UNSEEN if column.kind is Kind.CATEGORY else np.nan
    return matrix


def branch_of(tree, node, row):
    for question in tree.split(node).questions:
        if (branch := question.answer(row[[question.column]])[0]) >= 0:
            return branch
        if tree.unseen_stays and not np.isnan(row[question.column]):
            return STAY
    return tree.missing[node]


def brute_force(trees, row, player_of):
    """The base and then each player's Shapley value. `trees` are pairs of a tree and its nodes' values."""
    taken = [{node: branch_of(tree, node, row) for node in np.flatnonzero(~tree.is_leaf)} for tree, _ in trees]

    def expected(index, node, known):
        tree, values = trees[index]
        if tree.is_leaf[node]:
            return values[node]
        branch, children = taken[index][node] if player_of[tree.column[node]] in known else SPREAD, tree.children(node)
        if branch == SPREAD:
            return sum(tree.weight[it] * expected(index, it, known) for it in children) / tree.weight[node]
        return values[node] if branch == STAY else expected(index, children[branch], known)

    @cache
    def worth(known):
        return sum(expected(index, 0, known) for index in range(len(trees)))

    n = max(player_of) + 1
    return [worth(frozenset())] + [
        sum(
            (worth(frozenset({player, *others})) - worth(frozenset(others))) / (n * math.comb(n - 1, size))
            for size in range(n)
            for others in combinations(set(range(n)) - {player}, size)
        )
        for player in range(n)
    ]


def assert_is_brute_force(model, matrix, trees, of_class=None):
    found = explain(model, matrix, Progress(), of_class)
    wanted = [brute_force(trees, row, players_of(model.schema)[1]) for row in matrix]
    assert np.abs(found.contributions).max() > 1e-3
    np.testing.assert_allclose(np.column_stack([found.base, found.contributions]), wanted, atol=1e-12)


def totals(found):
    return found.base + found.contributions.sum(axis=1)


@pytest.mark.parametrize(
    ("n_classes", "chosen"),
    [
        (3, {**UNPRUNED, "max_depth": 5}),
        (0, {**UNPRUNED, "max_depth": 5, "missing": "surrogate", "weight": "w"}),
        (2, {**UNPRUNED, "max_depth": 5, "missing": "fractional", "balance_classes": True}),
        (3, {**UNPRUNED, "max_depth": 5, "date_parts": ["day"], "ignore": ["w", "number", "echo"]}),
        (3, {"method": "c45"}),
        (3, {"method": "id3", "max_depth": 3}),
        (2, {"method": "chaid", "alpha_split": 0.9}),
        (2, {"method": "guided", "weight": "w"}),
    ],
)
def test_a_tree_has_the_brute_force_values(n_classes, chosen):
    frame = mixed_table(1, 200, n_classes)
    tree, of_class = grown(frame, **{"ignore": [] if "weight" in chosen else ["w"], **chosen}), min(n_classes, 1)
    assert_is_brute_force(tree, rows_for(tree, frame, 8), [(tree, tree.value[:, of_class])], of_class)


@pytest.mark.parametrize("seed", range(4))
def test_rows_that_stay_or_are_spread_at_any_node(seed):
    tree, random = random_tree(seed, 60, n_classes=0), np.random.default_rng(seed)
    tree = replace(tree, missing=random.choice([STAY, SPREAD, 0, 1], tree.n_nodes).astype(np.int32))
    matrix = np.column_stack([random.uniform(0, 1000, 15), random.integers(-1, 40, (15, 2))])
    matrix[random.random(matrix.shape) < 0.2] = np.nan
    assert_is_brute_force(tree, matrix, [(tree, tree.value[:, 0])])
    np.testing.assert_allclose(totals(explain(tree, matrix, Progress())), tree.decide(matrix))


def test_an_edited_tree():
    frame = mixed_table(2, 200, 2).drop(columns="w")
    bench = workbench(frame, max_depth=3, pruning="none")
    tree = bench.grow_on(bench.split_groups(bench.bare_root(), 0, 3, [[0], [1, 2], [3, 4]]), 2)
    assert_is_brute_force(tree, rows_for(tree, frame, 6), [(tree, tree.value[:, 1])], 1)


def test_ensembles_have_the_brute_force_values():
    frame = mixed_table(3, 200, 2).drop(columns="w")
    forest = grown(frame, method="forest", n_trees=3, max_depth=4)
    matrix = rows_for(forest, frame, 4)
    assert_is_brute_force(forest, matrix, [(it, it.value[:, 0] / 3) for it in forest.members], 0)
    votes = [(it, (it.prediction == 1) / 3) for it in forest.members]
    assert_is_brute_force(forest.with_rule("majority"), matrix, votes, 1)
    boosted = grown(frame, method="boosting", n_trees=4, early_stopping=False)
    steps = [(it, it.value[:, 0] + boosted.combiner.start[0] / 4) for it in boosted.members]
    assert_is_brute_force(boosted, matrix, steps, 1)
    assert_is_brute_force(boosted, matrix, [(tree, -values) for tree, values in steps], 0)
    ada = grown(frame, method="adaboost", n_trees=3)
    says = [(it, (2 * it.prediction - 1) * say) for it, say in zip(ada.members, ada.combiner.weights, strict=True)]
    assert_is_brute_force(ada, matrix, says, 1)


def small(method):
    return {"n_trees": 4} if METHODS[method].is_ensemble and method != "committee" else {}


def assert_sums_to(model, matrix, outputs):
    found = explain(model, matrix, Progress())
    np.testing.assert_allclose(
        totals(found.without_log_odds()), outputs[np.arange(len(matrix)), found.classes], atol=1e-11
    )
    return found


@pytest.mark.parametrize(
    ("method", "n_classes"),
    [(name, n) for name, it in METHODS.items() for n in (0, 2, 3) if n or "regression" in it.tasks],
)
def test_every_method_sums_to_its_prediction(method, n_classes):
    frame = mixed_table(4, 150, n_classes)
    model = grown(frame, method=method, weight="w", **small(method))
    matrix = rows_for(model, frame, 150)
    found = assert_sums_to(model, matrix, model.outputs(matrix))
    if n_classes == 3:
        np.testing.assert_array_equal(found.classes, model.decide(matrix))


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_sums_to_its_vote_or_to_the_mean(rule):
    """C4.5 spreads rows, whose vote is no blend of their leaves' votes."""
    frame = mixed_table(5, 150, 3)
    model = grown(frame, method="bagging", base="c45", n_trees=4, costs={"c0": {"c1": 3}}).with_rule(rule)
    matrix = rows_for(model, frame, 150)
    is_exact = rule in ("sum", "majority", "plurality")
    assert_sums_to(model, matrix, model.outputs(matrix) if is_exact else model.member_outputs(matrix).mean(axis=0))


def test_other_combiners():
    frame = mixed_table(5, 150, 3)
    ada = grown(frame, method="adaboost", base="c45", n_trees=4)
    matrix = rows_for(ada, frame, 150)
    assert_sums_to(ada, matrix, ada.outputs(matrix))
    stacked = grown(frame, method="stacking", stacker="tree", n_trees=3)
    assert_sums_to(stacked, matrix, stacked.member_outputs(matrix).mean(axis=0))
    median = grown(mixed_table(5, 150, 0), method="bagging", n_trees=3, rule="median")
    assert_sums_to(median, matrix, median.member_outputs(matrix).mean(axis=0))


def test_log_odds_among_many_classes_and_far_from_even():
    frame = mixed_table(6, 200, 4)
    model = grown(frame, method="boosting", n_trees=5, early_stopping=False)
    model = replace(model, members=tuple(replace(it, value=it.value * 500) for it in model.members))
    matrix = rows_for(model, frame, 50)
    scores = model.combiner.start + model.member_outputs(matrix).reshape(5, 4, 50).sum(axis=0).T
    wanted = scores[:, 2] - np.logaddexp.reduce(scores[:, [0, 1, 3]], axis=1)
    assert np.abs(wanted).max() > 100
    np.testing.assert_allclose(totals(explain(model, matrix, Progress(), 2)), wanted, atol=1e-9)
    assert_sums_to(model, matrix, model.outputs(matrix))


def test_members_of_many_classes_stay_sparse():
    frame = mixed_table(7, 300, 20)
    forest = grown(frame, method="forest", n_trees=3)
    matrix = rows_for(forest, frame, 120)
    assert_sums_to(forest, matrix, forest.outputs(matrix))
    assert all(class_sums(it) and "value" not in vars(it) for it in forest.members)


def deep_chain(depth, n_columns):
    """A row of ones goes all the way down, and a zero leads to a leaf."""
    schema = Schema(tuple(Column(f"x{at}", Kind.NUMBER) for at in range(n_columns)), Column("y", Kind.NUMBER))
    tree = tree_of_shape([2, *[0, 2] * (depth - 1), 0, 0], schema, np.random.default_rng(0))
    return replace(tree, questions=Questions.of([Question.cuts(at % n_columns, [0.5]) for at in range(depth)]))


def test_depth_costs_no_precision():
    """Only the last leaf has a value and every split halves the weight, so each column has an equal part."""
    tree = deep_chain(1500, 300)
    tree = replace(tree, weight=2.0 ** (750 - tree.depth), value=np.eye(1, tree.n_nodes, tree.n_nodes - 1).T.copy())
    found = explain(tree, np.ones((2, 300)), Progress())
    np.testing.assert_allclose(found.contributions, 1 / 300, rtol=1e-9)
    tree = deep_chain(3000, 120)
    matrix = (np.random.default_rng(0).random((5, 120)) > 0.01).astype(float)
    np.testing.assert_allclose(totals(explain(tree, matrix, Progress())), tree.decide(matrix), rtol=1e-10)


def test_cancel_is_heard_within_a_tree():
    tree, progress = deep_chain(2000, 200), Progress()
    progress.cancel()
    kernel = TreeShap(np.ones((100, 200)), np.arange(200, dtype=np.int32), progress)
    with pytest.raises(Cancelled):
        kernel.add(tree, tree.value[:, 0], np.zeros((200, 100)))


def test_the_uncompiled_kernel_agrees(monkeypatch):
    frame = mixed_table(8, 100, 2)
    tree = grown(frame, method="c45")
    matrix = rows_for(tree, frame, 10)
    compiled = explain(tree, matrix, Progress())
    monkeypatch.setattr(shapley, "TreeShap", uncompiled("engine.model.shapley_kernel").TreeShap)
    plain, router = replace(tree), uncompiled("engine.model.routing_kernel").Router
    vars(plain)["router"] = router(tree.questions, tree.question_starts, tree.first_child, tree.missing, False)
    np.testing.assert_allclose(explain(plain, matrix, Progress()).contributions, compiled.contributions, atol=1e-14)
