"""Noise gives one leaf, however its rows repeat, and a faint true pattern gives more."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import engine
from tests.evaluate.cases import customers, noise_table


def rare_class(seed, n_rows=2500, strength=1.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n_rows, 5)).round(3), columns=list("abcde"))
    log_odds = -5.4 + strength * (1.1 * frame["a"] + 0.7 * frame["b"]) + 0.8 * (1 - strength)
    return frame.assign(y=np.where(random.random(n_rows) < 1 / (1 + np.exp(-log_odds)), "yes", "no"))


def test_a_rare_class_keeps_its_significant_split():
    new = rare_class(99, 20_000)
    models = [engine.train(rare_class(seed), "y") for seed in range(5)]
    assert all(model.n_leaves > 1 for model in models)
    assert np.median([roc_auc_score(new["y"] == "yes", model.predict_proba(new)["yes"]) for model in models]) > 0.6


def test_a_rare_class_that_nothing_explains_gets_one_leaf():
    assert [engine.train(rare_class(seed, strength=0), "y").n_leaves for seed in range(5)] == [1] * 5


def test_chaid_allows_for_every_column_tried_unless_switched_off():
    tables = [noise_table(300, 10, seed) for seed in range(40)]
    assert sum(engine.train(frame, "y", "chaid").n_leaves > 1 for frame in tables) <= 4
    assert sum(engine.train(frame, "y", "chaid", root_test=False).n_leaves > 1 for frame in tables) >= 10


@pytest.mark.parametrize("method", ["cart", "chaid"])
def test_a_coin_toss_for_each_customer_gets_one_leaf(method):
    leaves = [engine.train(customers(seed), "y", method, group="customer_id").n_leaves for seed in range(5)]
    assert leaves == [1] * 5
    assert engine.train(customers(0), "y", method, ignore=["customer_id"]).n_leaves > 3


@pytest.mark.parametrize("method", ["cart", "chaid"])
def test_a_true_pattern_among_customers_is_found_and_their_rows_are_counted_whole(method):
    model = engine.train(customers(0, strength=2), "y", method, group="customer_id")
    assert model.root.column == "age"
    assert model._predictor.rows[0] == 1600


def test_noise_pasted_twice_gets_one_leaf():
    frame = pd.concat([noise_table(300, 5, 0)] * 2)
    assert engine.train(frame, "y").n_leaves == 1
    assert engine.train(frame, "y", group_copies=False).n_leaves > 20
