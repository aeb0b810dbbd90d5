import numpy as np
import pandas as pd
import pytest

import engine
from engine.model.rules import class_rules, leaf_rules
from tests import random_trees
from tests.export import cases
from tests.rule_reader import meets
from tests.tables import sample


@pytest.fixture(scope="module")
def tennis():
    frame = sample("play-tennis")
    return engine.train(frame, frame.columns[-1], "id3", ignore=["Day"])


def test_the_textbook_tree_as_an_or_of_ands(tennis):
    assert class_rules(tennis._predictor)["Yes"] == [
        ("Outlook is Overcast",),
        ("Outlook is Rain", "Wind is Light"),
        ("Outlook is Sunny", "Humidity is Normal"),
    ]


def test_the_text_file_has_both_forms(tennis, tmp_path):
    text = cases.exported(tennis, tmp_path / "rules.txt")
    assert " is Yes if\n     Outlook is Overcast\n  or Outlook is Rain and Wind is Light\n" in text
    assert "Leaf 1\n  If   Outlook is Overcast\n" in text
    assert "  4 rows (29% of all): a small leaf\n  0% No (0% to 49%), lift 0.00; expect " in text
    assert "A category that no rule provides for gets the prediction for all the rows that came that far." in text


def test_conditions_on_one_column_are_merged():
    frame = pd.DataFrame({"x": np.arange(9) * 2, "y": list("aaabbbaaa")})
    assert class_rules(engine.train(frame, "y", "id3")._predictor) == {
        "a": [("x is 5 or less",), ("x is 12 or more",)],
        "b": [("x is 6 to 11",)],
    }


def test_sibling_branches_that_agree_are_one_alternative():
    frame = pd.DataFrame({"x": list("pqrs"), "y": list("abab")})
    assert class_rules(engine.train(frame, "y", "id3")._predictor) == {"a": [("x is p or r",)], "b": [("x is q or s",)]}


@pytest.mark.parametrize("method", ["cart", "id3", "c45", "chaid"])
def test_each_row_meets_one_rule_and_it_gives_the_models_prediction(method):
    frame = sample("penguins").dropna()
    model = engine.train(frame, "species", method)
    by_leaf = [(rule.prediction, rule.conditions) for rule in leaf_rules(model._predictor)]
    by_class = [(label, own) for label, listed in class_rules(model._predictor).items() for own in listed]
    for rules in (by_leaf, by_class):
        met = [(label, meets(" and ".join(own), frame)) for label, own in rules]
        assert (sum(rows for _, rows in met) == 1).all()
        assert all((model.predict(frame[rows]) == label).all() for label, rows in met)


def test_a_chain_5000_deep_has_a_short_rule_for_each_leaf():
    rules = leaf_rules(random_trees.chain(5000))
    assert len(rules) == 5001
    assert max(len(rule.conditions) for rule in rules) == 3
