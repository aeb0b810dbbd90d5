import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.ensemble import HistGradientBoostingRegressor

from engine.learn.ensembles import booster, boosting
from tests.learning import assert_same_tree, grown, matrix_of, mixed_table, predictions
from tests.uncompiled import uncompiled

PLAIN = {"method": "boosting", "early_stopping": False, "row_share": 1.0, "column_share": 1.0}


def test_squared_error_gives_scikit_learns_model():
    random = np.random.default_rng(0)
    x = random.integers(30, size=(800, 4)).astype(float)
    y = np.sin(x[:, 0] / 4) + x[:, 1] * x[:, 2] / 400 + random.normal(size=800) / 4
    x[random.random(x.shape) < 0.1] = np.nan
    frame, weights = pd.DataFrame(x).add_prefix("x").assign(y=y), np.ones(800)
    ours = grown(frame, n_trees=20, max_leaves=8, min_leaf=15, **PLAIN)
    peer = HistGradientBoostingRegressor(max_iter=20, max_leaf_nodes=8, min_samples_leaf=15, l2_regularization=1)
    np.testing.assert_allclose(predictions(ours, frame), peer.fit(x, y, weights).predict(x), atol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_leaf_takes_newtons_step_on_the_log_loss(n_classes):
    """Worked out afresh from the finished trees, so it also shows that they route rows as training did."""
    frame = mixed_table(0, 500, n_classes)
    model = grown(frame, n_trees=5, weight="w", **PLAIN)
    matrix, weights = matrix_of(model, frame), (frame["w"] / frame["w"].mean()).to_numpy()
    truth = pd.get_dummies(frame["y"]).to_numpy(float)[:, -model.per_round :]
    scores, caution = np.tile(model.combiner.start, (500, 1)), 1 if n_classes == 2 else 1.5
    for index, tree in enumerate(model.members):
        if (own := index % model.per_round) == 0:
            chances = expit(scores) if n_classes == 2 else softmax(scores, axis=1)
        ends, chance = tree.ends(matrix), chances[:, own]
        slope = np.bincount(ends, weights * (truth[:, own] - chance))[tree.leaves]
        curvature = np.bincount(ends, weights * caution * chance * (1 - chance))[tree.leaves]
        np.testing.assert_allclose(tree.value[tree.leaves, 0], 0.1 * slope / (curvature + 1), atol=1e-8)
        np.testing.assert_array_equal(tree.rows[tree.leaves], np.bincount(ends)[tree.leaves])
        scores[:, own] += tree.value[ends, 0]


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_rows_shared_between_threads_give_the_same_trees(n_classes, monkeypatch):
    monkeypatch.setattr(boosting, "_ROWS_PER_LANE", 100)
    monkeypatch.setattr(boosting, "MANY_ROWS", 100)
    monkeypatch.setattr(booster, "SHARED_WORK", 500)
    frame = mixed_table(0, 700, n_classes)
    one, three = (grown(frame, method="boosting", n_trees=6, weight="w", threads=threads) for threads in (1, 3))
    for first, second in zip(one.members, three.members, strict=True):
        assert_same_tree(first, second)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.filterwarnings("error")
def test_uncompiled_kernels_grow_the_same_trees(n_classes, monkeypatch):
    frame, chosen = mixed_table(0, 90, n_classes), {"method": "boosting", "n_trees": 2, "weight": "w"}
    compiled = grown(frame, **chosen)
    modules = {"HistogramBuilder": "histogram_builder", "BinSearch": "bin_search", "Leafwise": "leafwise"}
    for name, module in modules.items():
        monkeypatch.setattr(booster, name, getattr(uncompiled(f"engine.learn.ensembles.{module}_kernel"), name))
    for first, second in zip(compiled.members, grown(frame, **chosen).members, strict=True):
        assert_same_tree(first, second)


@pytest.mark.parametrize("many_rows", [boosting.MANY_ROWS, 100])
def test_it_stops_early_on_noise_and_later_on_a_signal(many_rows, monkeypatch):
    monkeypatch.setattr(boosting, "MANY_ROWS", many_rows)
    frame = mixed_table(0, 1000, 2)
    noise = frame.assign(y=np.random.default_rng(0).permutation(frame["y"].to_numpy(copy=True)))
    assert len(grown(noise, method="boosting").members) < 15 < len(grown(frame, method="boosting").members) < 200


def test_limits_on_leaves_depth_and_rows_hold():
    frame = mixed_table(0, 600, 0)
    assert set(grown(frame, n_trees=4, max_leaves=5, **PLAIN).member_leaves) == {5}
    assert {tree.depth.max() for tree in grown(frame, n_trees=4, max_depth=2, **PLAIN).members} == {2}
    assert min(tree.rows.min() for tree in grown(frame, n_trees=4, min_leaf=70, **PLAIN).members) >= 70


def test_a_count_is_that_many_rows():
    frame = mixed_table(0, 150, 3).assign(w=np.random.default_rng(0).integers(1, 4, 150))
    counted = grown(frame, n_trees=4, weight="w", weights_are_counts=True, **PLAIN)
    repeated = grown(frame.loc[frame.index.repeat(frame["w"])], n_trees=4, ignore=["w"], **PLAIN)
    matrix = matrix_of(counted, frame)
    np.testing.assert_allclose(counted.outputs(matrix), repeated.outputs(matrix), atol=0.02)


def test_a_category_with_more_values_than_a_byte_holds_is_learned():
    code = np.random.default_rng(0).integers(600, size=12_000)
    frame = pd.DataFrame({"code": code.astype(str), "y": code % 2 == 0})
    model = grown(frame[:9000], n_trees=10, min_leaf=5, **PLAIN)
    assert np.mean(predictions(model, frame[9000:]) == frame["y"][9000:]) > 0.99


@pytest.mark.parametrize(("low", "high"), [(16_777_216, 16_777_217), (1e-9, 2e-9), (2.31, 2.78)])
def test_close_values_are_parted_at_a_short_decimal(low, high):
    frame = pd.DataFrame({"x": [low, high] * 10, "y": ["a", "b"] * 10})
    model = grown(frame, n_trees=3, **PLAIN)
    assert predictions(model, frame[:2]).tolist() == ["a", "b"]
    assert len(repr(float(model.members[0].questions.keys[0]))) <= len(repr(float(low))) + 2


@pytest.mark.filterwarnings("error")
def test_a_rare_class_at_the_highest_rate_stays_finite():
    frame = pd.DataFrame({"x": np.arange(20_000), "y": ["common"] * 19_992 + ["rare"] * 8})
    model = grown(frame, n_trees=30, learning_rate=1.0, **PLAIN)
    assert 0.99 < model.outputs(matrix_of(model, frame[:1]))[0, 0] <= 1
