"""What each method does with the textbook tables, and that the parts mix."""

import itertools

import numpy as np
import pandas as pd
import pytest

from engine import CoppiceError
from engine.learn.pessimistic_kernel import estimated_errors
from engine.model.tree import Stop
from tests.learning import (
    UNPRUNED,
    assert_same_tree,
    column_at,
    groups_at,
    grown,
    matrix_of,
    mixed_table,
    predictions,
    root_candidates,
    table_of,
)
from tests.tables import sample

TENNIS = sample("play-tennis")
PLAY = TENNIS.columns[-1]
METHODS = ["cart", "id3", "c45", "chaid"]


def test_id3_on_play_tennis():
    tree = grown(TENNIS, PLAY, "id3", ignore=["Day"])
    assert groups_at(tree, 0) == [{"Overcast"}, {"Rain"}, {"Sunny"}]
    assert [column_at(tree, node) for node in range(4)] == ["Outlook", None, "Wind", "Humidity"]
    assert tree.n_leaves == 5
    sunny = root_candidates(TENNIS[TENNIS.Outlook == "Sunny"], PLAY, "id3")
    gains = [sunny[name].gain for name in ("Humidity", "Temperature", "Wind")]
    assert gains == pytest.approx([0.9710, 0.5710, 0.0200], abs=5e-5)
    cases = pd.DataFrame(itertools.product(*(TENNIS[name].unique() for name in TENNIS)), columns=TENNIS.columns)
    rule = (
        "Outlook == 'Sunny' and Humidity == 'Normal' or Outlook == 'Overcast' or Outlook == 'Rain' and Wind == 'Light'"
    )
    assert ((predictions(tree, cases) == "Yes") == cases.eval(rule)).all()


def test_information_gain_falls_for_an_identifier():
    assert column_at(grown(TENNIS.astype(str), PLAY, "id3"), 0) == "Day"


@pytest.mark.parametrize(
    ("weight", "errors", "estimate"), [(6, 0, 1.2378), (9, 0, 1.2848), (1, 0, 0.75), (16, 1, 2.4757), (2, 1.5, 2)]
)
def test_pessimistic_estimate(weight, errors, estimate):
    assert estimated_errors(weight, errors, 0.25, 0.67449) == pytest.approx(estimate, abs=1e-4)


@pytest.mark.parametrize("raising", [True, False])
def test_pessimistic_pruning_prefers_one_leaf_of_16_to_three(raising):
    frame = table_of((6, 0), (9, 0), (0, 1))
    assert grown(frame, method="c45", pruning="none").n_leaves == 3
    assert grown(frame, method="c45", subtree_raising=raising).stop.tolist() == [Stop.PRUNED]


def test_missing_and_unseen_values_go_where_each_method_says():
    frame = table_of((30, 0), (0, 20), (0, 25)).assign(z=lambda it: np.where(np.arange(75) % 25 == 0, 1, it.y == "c1"))
    cases = pd.DataFrame({"x": [None, "new", None], "z": [0, 0, None]})

    def first_class(method, **more):
        tree = grown(
            frame, method=method, **more, **({"cp": 0} if method == "cart" else {"max_depth": 1, "c45_guards": False})
        )
        assert column_at(tree, 0) == "x"
        return tree.outputs(matrix_of(tree, cases))[:, 0].tolist()

    assert first_class("cart") == [0, 0, 0]  # the heavier branch
    assert first_class("cart", missing="surrogate") == [1, 1, 0]  # the surrogate, then the heavier branch
    assert first_class("id3") == [0.4, 0.4, 0.4]  # the node's own
    assert first_class("chaid") == [0, 0, 0]  # the heavier branch


def test_c45_shares_a_missing_value_out_but_keeps_an_unseen_one():
    frame = pd.DataFrame({"x": list("aaaaaaaabbbbbbbb") + [None] * 4, "z": list("uuuuuuvv" + "uuuuvvvv" + "uuuu")})
    tree = grown(frame.assign(y=list("ppppppqq" + "qqqqqqqq" + "pppp")), method="c45", pruning="none", ignore=["z"])
    assert tree.counts.tolist() == [[10, 10], [8, 2], [2, 8]]
    deeper = grown(frame.assign(y=list("ppppppqq" + "qqqqqqqq" + "qqpq")), method="c45", pruning="none")
    assert [column_at(deeper, node) for node in (0, 1)] == ["x", "z"]
    outputs = deeper.outputs(matrix_of(deeper, pd.DataFrame({"x": [None, "new"], "z": "v"})))
    assert outputs[:, 0] == pytest.approx([0.5 * 0 + 0.5 * 0.05, 7 / 20])


def test_ordered_columns_split_only_between_neighbours():
    frame = table_of((10, 0), (0, 10), (10, 0), (0, 11))
    stump = {**UNPRUNED, "max_depth": 1}
    assert groups_at(grown(frame, **stump), 0) == [{"v0", "v2"}, {"v1", "v3"}]
    frame["x"] = pd.Categorical(frame.x, ordered=True)
    assert groups_at(grown(frame, **stump), 0) == [{"v0", "v1", "v2"}, {"v3"}]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_classes", [0, 3])
@pytest.mark.parametrize("weighing", [{"ignore": ["w"]}, {"weight": "w"}])
def test_row_order_does_not_change_a_tree(method, n_classes, weighing):
    frame = mixed_table(5, 300, n_classes)
    chosen = weighing | ({"criterion": "variance"} if method in ("id3", "c45") and not n_classes else {})
    tree = grown(frame, method=method, threads=1, **chosen)
    assert tree.n_leaves > 1
    assert_same_tree(tree, grown(frame.sample(frac=1, random_state=1), method=method, threads=2, **chosen))


@pytest.mark.parametrize("method", METHODS)
def test_threads_do_not_change_a_tree_with_many_repeated_values(method):
    frame = mixed_table(6, 60_000).round({"number": 0, "echo": 0})
    chosen = {"method": method, "weight": "w", "pruning": "none", "max_depth": 4}
    assert_same_tree(grown(frame, threads=1, **chosen), grown(frame, threads=2, **chosen))


def test_any_mix_of_parts_gives_a_sound_tree_or_an_explanation():
    random, n_grown = np.random.default_rng(0), 0
    options = {
        "criterion": ["gini", "entropy", "gain_ratio", "error", "chi_square", "variance"],
        "branching": ["binary", "multiway", "merged"],
        "missing": ["surrogate", "fractional", "value"],
        "pruning": ["none", "cost_complexity", "pessimistic", "reduced_error"],
        "discretise": ["none", "equal_width", "equal_frequency", "kmeans"],
        "dynamic_intervals": [False, True],
        "exhaustive": [False, True],
        "min_leaf": [1, 4],
        "balance_classes": [False, True],
        "costs": [None, {"c0": {"c1": 4}}],
    }
    for seed in range(120):
        chosen = {
            name: values[random.integers(len(values))] for name, values in options.items() if random.random() < 0.6
        }
        frame = mixed_table(seed, 90, [0, 2, 3, 4][seed % 4], missing=random.choice([0, 0.2]))
        try:
            tree = grown(frame, method=METHODS[random.integers(4)], weight="w", prune_folds=3, threads=1, **chosen)
        except CoppiceError as error:
            assert len(str(error).split()) > 8
            continue
        n_grown += 1
        _, nodes, fractions = tree.landings(matrix_of(tree, frame))
        assert tree.summed_up(np.where(tree.is_leaf, tree.rows, 0)) == pytest.approx(tree.rows), chosen
        assert (tree.rows > 0).all() and tree.rows[0] == pytest.approx(len(frame))
        assert ((tree.stop == Stop.SPLIT) == ~tree.is_leaf).all() and (np.isnan(tree.gain) == tree.is_leaf).all()
        if not (tree.costs is not None and (tree.missing == -1).any()):  # altered priors change the shares in growing
            assert np.bincount(nodes, fractions, tree.n_nodes) == pytest.approx(tree.rows * tree.is_leaf), chosen
    assert n_grown > 60


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"criterion": "variance"}, "numeric target"),
        ({"branching": "multiway", "missing": "surrogate"}, "two-way"),
        ({"branching": "merged", "discretise": "none"}, "intervals"),
        ({"costs": {"c0": {"c9": 2}}}, '"c9"'),
        ({"min_lef": 2}, '"min_leaf"'),
        ({"max_depth": -1}, "whole number"),
    ],
)
def test_a_senseless_choice_is_explained(chosen, cause):
    with pytest.raises(CoppiceError, match=cause):
        grown(mixed_table(0, 20), **chosen)
