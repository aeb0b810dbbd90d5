"""What must hold for all seven ensemble methods."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base.errors import Cancelled
from engine.base.progress import Progress
from engine.learn import training
from engine.learn.methods import titles
from tests.learning import assert_same_tree, grown, matrix_of, mixed_table, predictions, prepared

every_method = pytest.mark.parametrize("method", titles(is_ensemble=True))


def small(method, n_trees=6):
    sizes = {"boosting": 4 * n_trees, "stacking": 3}
    return {"method": method, "n_trees": sizes.get(method, n_trees), "prune_folds": 2}


@every_method
@pytest.mark.parametrize("n_classes", [3, 0])
def test_one_thread_or_two_and_any_order_of_rows_give_the_same_model(method, n_classes):
    frame = mixed_table(0, 120, n_classes)
    one = grown(frame, weight="w", threads=1, **small(method, 3))
    two = grown(frame.sample(frac=1, random_state=0), weight="w", threads=2, **small(method, 3))
    for first, second in zip(one.members, two.members, strict=True):
        assert_same_tree(first, second)
    np.testing.assert_array_equal(one.outputs(matrix_of(one, frame)), two.outputs(matrix_of(two, frame)))


@every_method
@pytest.mark.parametrize("is_number", [False, True])
def test_it_learns_from_categories_and_from_what_is_missing(method, is_number):
    def table(seed):
        random = np.random.default_rng(seed)
        code, is_gap = random.integers(6, size=300), random.random(300) < 0.3
        amount, kind = np.where(is_gap, np.nan, random.normal(size=300)), np.array(list("abcdef"))[code]
        y = 10.0 * (is_gap | (code % 2 == 1))
        return pd.DataFrame({"kind": kind, "amount": amount, "y": y if is_number else y.astype(str)})

    chosen = {"task": "regression" if is_number else "auto", "missing": "value", "column_share": 1.0}
    model, unseen = grown(table(0), learning_rate=0.5, **chosen, **small(method, 12)), table(1)
    guesses = predictions(model, unseen).astype(float)
    assert np.mean(np.abs(guesses - unseen["y"].astype(float)) < 3) > 0.95
    assert np.isfinite(model.outputs(matrix_of(model, unseen.assign(kind="never seen")))).all()


@every_method
def test_weights_decide_between_rows_that_contradict_each_other(method):
    frame = pd.DataFrame({"x": [0, 0, 1, 1] * 40, "y": ["a", "b"] * 80, "w": [9, 1, 1, 9] * 40})
    assert predictions(grown(frame, weight="w", **small(method)), frame[1:3]).tolist() == ["a", "b"]
    frame["w"] = 10 - frame["w"]
    assert predictions(grown(frame, weight="w", **small(method)), frame[1:3]).tolist() == ["b", "a"]


@every_method
@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.0], "y": ["a"]},
        {"x": [1.0, 2.0], "y": ["a", "b"]},
        {"x": range(12), "y": ["a"] * 12},
        {"x": [np.nan] * 12, "z": ["same"] * 12, "y": ["a", "a", "b"] * 4},
        {"x": [np.inf, -np.inf, 0, 1] * 3, "y": [1e150, -1e150, 0, 5] * 3},
        {"x": range(12), "y": [1e-150, 2e-150, 4e-150] * 4},
        {"x": list("abcdefghijkl"), "y": list("mnopqrstuvwx")},
    ],
    ids=["one row", "two rows", "one class", "no use", "huge", "tiny", "all unique"],
)
@pytest.mark.filterwarnings("error")
def test_tables_with_little_to_learn_still_give_a_model(method, columns):
    frame = pd.DataFrame(columns)
    model = grown(frame, **small(method, 2))
    outputs = model.outputs(matrix_of(model, frame))
    if model.schema.classifies:
        np.testing.assert_allclose(outputs.sum(axis=1), 1)
    else:
        assert np.abs(outputs).max() <= 2 * frame["y"].abs().max()


@every_method
def test_cancel_is_heard(method):
    progress = Progress(lambda fraction, _: fraction > 0.2 and progress.cancel())
    with pytest.raises(Cancelled):
        training.fit(*prepared(mixed_table(0), **small(method)), progress=progress)


@pytest.mark.parametrize("method", ["bagging", "subspace", "forest", "boosting"])
def test_another_seed_gives_another_model(method):
    frame = mixed_table(0)
    first, second = (grown(frame, seed=seed, **small(method, 3)) for seed in (0, 1))
    assert not np.array_equal(first.outputs(matrix_of(first, frame)), second.outputs(matrix_of(first, frame)))


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"method": "committee", "members": []}, "needs members"),
        ({"method": "forest", "n_trees": 10, "rule": "majority", "quorum": 5}, "from 6 to 10"),
        ({"method": "subspace", "subspaces": "blocks", "rule": "majority", "quorum": 60}, "from 4 to 7"),
        ({"method": "forest", "rule": "product", "target": "w"}, "needs classes"),
    ],
)
def test_senseless_settings_are_explained(chosen, cause):
    with pytest.raises(engine.CoppiceError, match=cause):
        grown(mixed_table(0, 40), **chosen)
