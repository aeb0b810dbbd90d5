"""Nothing about the rows that a model is tested on may reach it."""

from dataclasses import replace

import numpy as np
import pytest

from engine.base.cache import Cache
from engine.base.progress import Progress
from engine.data.dataset import encode_table
from engine.evaluate.cross_validation import partitions_of
from engine.learn import training
from engine.learn.methods import METHODS, resolve, titles
from tests.evaluate.cases import scored, signal_table

QUICKLY = {"n_trees": 4, "prune_folds": 3}
LEARNED_PARTS = [
    *((method, {}) for method in METHODS),
    ("cart", {"pruning": "reduced_error", "balance_classes": True}),
    ("stacking", {"stack_on": "holdout", "stacker": "tree"}),
    *(("id3", {"discretise": kind}) for kind in ("equal_width", "equal_frequency", "kmeans")),
]


def noise_table(n_classes, seed=1):
    frame = signal_table(400, n_classes, seed)
    return frame.assign(y=np.random.default_rng(seed).permutation(frame["y"].to_numpy(copy=True)))


def assert_at_chance(run):
    """Three standard errors, for 400 rows in two equal classes. A leak would show as a score near 1."""
    assert run.validation.score == pytest.approx(0.5, abs=3 * 0.5 / np.sqrt(len(run.validation.rows)))
    assert run.validation.clear_auc is None


@pytest.mark.parametrize("method", METHODS)
def test_on_shuffled_labels_every_method_is_at_chance(method):
    assert_at_chance(scored(noise_table(2), method, {"folds": 3}, **QUICKLY))


@pytest.mark.parametrize("validation", ["holdout", "out_of_bag"])
def test_a_forest_that_knows_its_shuffled_training_rows_by_heart_is_at_chance_on_others(validation):
    assert scored(noise_table(2), "forest", {"validation": "none"}, n_trees=25).validation.score > 0.95
    run = scored(noise_table(2), "forest", {"validation": validation}, n_trees=25)
    assert run.validation.method == validation
    assert_at_chance(run)


@pytest.mark.parametrize("method", [method for method in METHODS if method not in ("id3", "c45")])
def test_on_shuffled_numbers_no_method_explains_anything(method):
    assert scored(noise_table(0), method, {"folds": 2}, **QUICKLY).validation.number_scores.r2 < 0.02


@pytest.mark.parametrize(("method", "chosen"), LEARNED_PARTS)
def test_a_folds_model_is_the_same_whatever_its_test_rows_hold(method, chosen):
    data = encode_table(signal_table(150, 3), "y")
    settings = resolve(method, QUICKLY | chosen, True)
    fold = next(partitions_of(data, 3, 0, Cache()))
    ranks, target = data.ranks.copy(), data.target.copy()
    ranks[:, fold.test_rows], target[fold.test_rows] = 0, 0
    spoiled = replace(data, ranks=ranks, target=target)
    vars(spoiled)["content_order"] = data.content_order  # the same random draws
    first, second = (training.fit(each, settings, fold.train_rows, Progress()).model for each in (data, spoiled))
    assert first.n_leaves > 1
    np.testing.assert_array_equal(first.outputs(data.matrix()), second.outputs(data.matrix()))


@pytest.mark.parametrize(
    ("method", "chosen"),
    [part for part in LEARNED_PARTS if part[0] in titles(is_ensemble=False)][1:4] + LEARNED_PARTS[-3:],
)
def test_thresholds_and_intervals_owe_nothing_to_the_values_of_the_test_rows(method, chosen):
    frame = signal_table(200, 3)
    frame.loc[199, ["noise", "strong"]] = 1000
    whole, part, settings = encode_table(frame, "y"), encode_table(frame[:100], "y"), resolve(method, chosen, True)
    in_fold = training.fit(whole, settings, np.arange(100), Progress()).model
    alone = training.fit(part, settings, None, Progress()).model
    np.testing.assert_allclose(in_fold.outputs(whole.matrix()), alone.outputs(whole.matrix()))
