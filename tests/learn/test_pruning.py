import numpy as np
import pandas as pd
import pytest

from engine.data.sample import assign_folds, hold_out
from engine.learn import training
from engine.learn.methods import resolve
from engine.model.surgery import collapsed
from tests.learning import UNPRUNED, column_at, fitted, grown, mixed_table, predictions, prepared
from tests.tables import sample


def noise(seed, n_rows=120):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(n_rows, 4))).assign(y=random.random(n_rows) < 0.4), random


def best_at_price(tree, risks, price):
    """The smallest subtree of least risk plus price per leaf."""
    cost, splits = risks + price, np.zeros(tree.n_nodes, bool)
    for node in np.flatnonzero(~tree.is_leaf)[::-1]:
        below = cost[tree.children(node)].sum()
        splits[node], cost[node] = below < cost[node] - 1e-12, min(below, cost[node])
    return collapsed(tree, splits)


@pytest.mark.parametrize("method", ["cart", "id3"])
@pytest.mark.parametrize("cp", [0, 0.004, 0.013, 0.05, 1])
def test_fixed_cp_gives_the_best_subtree_at_that_price(method, cp):
    fit = fitted(mixed_table(0), method=method, weight="w", pruning="cost_complexity", cp=cp)
    whole = fit.sizes.largest
    risks = whole.weight * (1 - whole.value.max(axis=1))
    assert fit.model.n_children.tolist() == best_at_price(whole, risks, cp * risks[0]).n_children.tolist()


def test_cross_validated_errors_equal_those_of_pruning_each_fold_by_hand():
    frame = mixed_table(1, 150, 0, missing=0).drop(columns="w")
    data, settings = prepared(frame, prune_folds=3, min_leaf=6, standard_errors=0, handicap=False)
    sizes, rows = training.fit(data, settings).sizes, np.arange(150)
    trees = [sizes.tree(step) for step in range(len(sizes))]
    risks = np.array([(tree.weight * tree.variance)[tree.is_leaf].sum() / 150 for tree in trees])
    ceilings = np.append(-np.diff(risks) / np.diff(sizes.n_leaves), 0)
    prices, squares = [1e9, *np.sqrt(ceilings[:-1] * ceilings[1:])], np.zeros(len(sizes))
    folds = assign_folds(data, rows, 3, settings.seed)
    for fold in range(3):
        tree = training.fit(data, resolve("cart", {"pruning": "none", "min_leaf": 6}, False), rows[folds != fold]).model
        for step, price in enumerate(prices):
            pruned = best_at_price(tree, tree.weight * tree.variance / 150, price)
            squares[step] += ((predictions(pruned, frame) - frame.y)[folds == fold] ** 2).sum()
    assert sizes.score == pytest.approx(np.sqrt(squares / 150))
    assert sizes.chosen == squares.argmin()


def test_one_standard_error_takes_the_smallest_tree_near_the_best():
    best, cautious = (fitted(mixed_table(0, 400, 0), missing="surrogate", standard_errors=n).sizes for n in (0, 1))
    assert cautious.chosen == np.argmax(best.loss <= best.loss.min() + best.loss_error[best.chosen]) < best.chosen


def test_noise_gets_a_single_leaf():
    assert sum(grown(noise(seed)[0], threads=1).n_leaves == 1 for seed in range(20)) >= 19


@pytest.mark.parametrize(("usual", "raised"), [(0.01, 0.12), (0.3, 0.45)])
def test_a_rare_class_or_a_weak_signal_gets_a_tree(usual, raised):
    frame, random = noise(0, 3000)
    tree = grown(frame.assign(y=random.random(3000) < np.where(frame[2] > 0.5, raised, usual)))
    assert column_at(tree, 0) == "2"
    assert tree.n_leaves <= 4


def test_a_column_of_many_meaningless_values_does_not_win_by_luck():
    frame, random = noise(0, 300)
    frame = frame.assign(
        town=random.integers(100, size=300).astype(str), y=frame[1] + random.normal(size=300) * 1.5 > 0
    )
    assert column_at(grown(frame, **UNPRUNED), 0) == "town"
    assert column_at(grown(frame), 0) == "1"
    assert column_at(grown(frame.assign(y=frame.town.astype(int) % 2)), 0) == "town"


def test_xor_is_learned():
    frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": list("pqqp")})
    for rows in (frame, pd.concat([frame] * 25)):
        assert (predictions(grown(rows), rows) == rows.y).all()
    assert grown(frame, min_gain=0.001).n_leaves == 1


def test_a_table_too_small_to_validate_is_not_pruned_and_says_so():
    frame = sample("play-tennis").drop(columns="Day")
    fit = fitted(frame, frame.columns[-1])
    assert (predictions(fit.model, frame) == frame.iloc[:, -1]).all()
    assert "14 rows" in fit.remarks[0]


def test_reduced_error_keeps_the_smallest_tree_with_fewest_held_out_errors():
    frame = mixed_table(2, 400, missing=0).drop(columns=["w", "colour"])
    data, settings = prepared(frame, pruning="reduced_error")
    held = hold_out(data, np.arange(400), settings.prune_share, settings.seed)
    whole = grown(frame[~held], **UNPRUNED)
    errors = np.zeros(whole.n_nodes)
    for end, label in zip(whole.ends(data.matrix()[held]), data.labels[held], strict=True):
        errors[whole.lineage(end)] += whole.prediction[whole.lineage(end)] != label
    tree = training.fit(data, settings).model
    assert tree.column.tolist() == best_at_price(whole, errors, 0).column.tolist()
    assert 2 < tree.n_leaves < whole.n_leaves
    assert tree.rows[0] == 400


@pytest.mark.parametrize(("n_rows", "n_folds", "other"), [(199, 10, 3), (200, 3, 10)])
def test_a_large_table_is_pruned_with_fewer_folds(monkeypatch, n_rows, n_folds, other):
    monkeypatch.setattr("engine.learn.cost_complexity._MANY_ROWS", 200)
    frame = mixed_table(0, n_rows, 0)
    automatic, same, different = (fitted(frame, prune_folds=it).sizes.loss.tolist() for it in (None, n_folds, other))
    assert automatic == same != different
