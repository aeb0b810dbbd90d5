from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.model import ensemble, ensemble_outputs
from engine.model.combine import RULES
from tests.export.cases import tricky_rows, tricky_tree
from tests.learning import grown, matrix_of, mixed_table
from tests.uncompiled import uncompiled


@pytest.mark.parametrize("policy", ["branch", "stay", "spread", "surrogate"])
@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_packed_tree_sends_every_row_where_the_router_does(policy, is_compiled, monkeypatch):
    if not is_compiled:
        monkeypatch.setattr(ensemble_outputs, "PackedTree", uncompiled("engine.model.packed_kernel").PackedTree)
    for seed in range(25 if is_compiled else 4):
        tree = tricky_tree(seed, policy, n_nodes=40)
        matrix = matrix_of(tree, tricky_rows(seed, 300, closest=True))
        (outputs,) = ensemble_outputs.RowBlock(tree.schema, matrix, tree.needed_columns).outputs(tree)
        np.testing.assert_array_equal(outputs, tree.outputs(matrix))


@pytest.mark.parametrize("n_values", [7, 62, 63, 64, 300, 1500])
def test_a_packed_tree_takes_categories_of_any_size_and_unseen_ones(n_values):
    random = np.random.default_rng(n_values)
    frame = mixed_table(0, 4000, 2).assign(code=random.integers(n_values, size=4000).astype(str))
    frame = frame[["code", "whole", "y"]].assign(code=frame["code"].mask(random.random(4000) < 0.1))
    tree = grown(frame[:3000], pruning="none", missing="value")
    matrix = matrix_of(tree, frame.assign(code=frame["code"].mask(random.random(4000) < 0.1, "new")))
    (outputs,) = ensemble_outputs.RowBlock(tree.schema, matrix, tree.needed_columns).outputs(tree)
    np.testing.assert_array_equal(outputs, tree.outputs(matrix))


@pytest.fixture(scope="module")
def bag():
    model = grown(mixed_table(0), method="bagging", n_trees=6, max_depth=5)
    return model, matrix_of(model, mixed_table(1, 1200))


@pytest.mark.parametrize("rule", RULES)
def test_a_model_decides_as_combine_does_on_its_members(bag, rule):
    model, matrix = bag
    member_outputs = []
    for member in model.members:
        laplace = (member.counts + 1) / (member.counts.sum(axis=1, keepdims=True) + 3)
        member_outputs.append(member.outputs(matrix, laplace if rule in ("product", "min") else None))
    answers = model.with_rule(rule).answers(matrix)
    np.testing.assert_array_equal(answers.decisions, engine.combine(member_outputs, rule))
    np.testing.assert_allclose(answers.outputs.sum(axis=1), 1)


@pytest.mark.parametrize("method", ["forest", "boosting", "adaboost"])
def test_answers_do_not_depend_on_how_the_rows_are_cut_into_blocks(bag, method, monkeypatch):
    model, matrix = grown(mixed_table(0), method=method, n_trees=4), bag[1]
    whole = model.answers(matrix)
    monkeypatch.setattr(ensemble, "_CELLS_AT_ONCE", 1000)
    assert len(model.blocks(len(matrix), 1)) > 1
    np.testing.assert_array_equal(model.outputs(matrix), whole.outputs)
    assert model.outputs(matrix[:0]).shape == (0, 3)


def test_a_numeric_target_takes_the_mean_or_the_median_and_no_other_rule(bag):
    model, matrix = grown(mixed_table(0, n_classes=0), method="forest", n_trees=4), bag[1]
    estimates = [member.decide(matrix) for member in model.members]
    np.testing.assert_allclose(model.decide(matrix), np.mean(estimates, axis=0))
    np.testing.assert_allclose(model.with_rule("median").decide(matrix), np.median(estimates, axis=0))
    with pytest.raises(engine.CoppiceError, match="needs classes"):
        model.with_rule("majority")


@pytest.mark.parametrize("rule", ["sum", "plurality", "majority"])
def test_costs_move_decisions_towards_the_class_that_is_dear_to_miss(bag, rule):
    model, matrix = bag[0].with_rule(rule), bag[1]
    wary = replace(model, costs=np.array([[0, 1, 1], [20, 0, 20], [1, 1, 0.0]]))
    assert (wary.decide(matrix) == 1).sum() > (model.decide(matrix) == 1).sum() + 50


def test_a_learned_combiner_takes_no_rule():
    with pytest.raises(engine.CoppiceError, match="its own combiner"):
        grown(mixed_table(0), method="adaboost", n_trees=2).with_rule("median")


@pytest.mark.parametrize("rule", ["sum", "product"])
def test_members_of_many_classes_keep_only_those_that_a_node_holds(rule):
    frame = mixed_table(0, 400, n_classes=40)
    model = grown(frame, method="forest", n_trees=3, weight="w", focus="c7").with_rule(rule)
    matrix = matrix_of(model, mixed_table(1, 200))
    outputs = model.outputs(matrix)
    assert not any("value" in vars(member) or "counts" in vars(member) for member in model.members)
    dense = tuple(replace(member) for member in model.members)
    assert sum(map(ensemble.tree_bytes, model.members)) < sum(map(ensemble.tree_bytes, dense)) / 3
    np.testing.assert_allclose(outputs, replace(model, members=dense).outputs(matrix))
    for member in dense:
        np.testing.assert_allclose(member.value.sum(axis=1), 1)
        np.testing.assert_allclose(member.summed_up(member.counts * member.is_leaf[:, None]), member.counts)
        assert (member.rows[0], member.focus) == (400, model.focus)
