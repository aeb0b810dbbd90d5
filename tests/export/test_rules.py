import re

import numpy as np
import pandas as pd
import pytest

import engine
from engine.model.rules import class_rules, leaf_rules
from tests import random_trees
from tests.export import cases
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


def test_a_leaf_has_its_rows_rate_and_lift(tennis):
    first, *others = leaf_rules(tennis._predictor)
    assert (first.text, first.prediction, first.rows, first.rate) == ("Outlook is Overcast", "Yes", 4, 1)
    assert (first.share, first.lift) == pytest.approx((4 / 14, 14 / 9))
    assert [rule.number for rule in others] == [2, 3, 4, 5]


def test_the_text_file_has_both_forms(tennis, tmp_path):
    text = cases.exported(tennis, tmp_path / "rules.txt")
    assert " is Yes if\n     Outlook is Overcast\n  or Outlook is Rain and Wind is Light\n" in text
    assert "Leaf 1\n  If   Outlook is Overcast\n" in text
    assert "4 rows (29% of all), probability 100%, lift 1.56" in text
    assert "A category that no rule lists gets the prediction for all the rows that came that far." in text


def test_conditions_on_one_column_are_merged():
    frame = pd.DataFrame({"x": np.arange(9) * 2, "y": list("aaabbbaaa")})
    assert class_rules(engine.train(frame, "y", "id3")._predictor) == {
        "a": [("x ≤ 5",), ("x > 11",)],
        "b": [("x > 5 and ≤ 11",)],
    }


def test_sibling_branches_that_agree_are_one_alternative():
    frame = pd.DataFrame({"x": list("pqrs"), "y": list("abab")})
    assert class_rules(engine.train(frame, "y", "id3")._predictor) == {"a": [("x is p or r",)], "b": [("x is q or s",)]}


def holds(words, row):
    """Reads a condition back from its English."""
    name, sign, rest = re.fullmatch(r"(\S+) (is|≤|>) (.*)", words).groups()
    if sign == "is":
        return row[name] in re.split(", | or ", rest)
    bounds = re.findall(r"([≤>]) (\S+)", f"{sign} {rest}")
    return all((row[name] > float(bound.replace(",", ""))) == (side == ">") for side, bound in bounds)


@pytest.mark.parametrize("method", ["cart", "id3", "c45", "chaid"])
def test_each_row_meets_one_rule_and_it_gives_the_models_prediction(method):
    frame = sample("penguins").dropna()
    model = engine.train(frame, "species", method)
    by_leaf = [(rule.prediction, rule.conditions) for rule in leaf_rules(model._predictor)]
    by_class = [(label, own) for label, listed in class_rules(model._predictor).items() for own in listed]
    for row, wanted in zip(frame.to_dict("records"), model.predict(frame), strict=True):
        for rules in (by_leaf, by_class):
            assert [label for label, own in rules if all(holds(words, row) for words in own)] == [wanted]


def test_a_chain_5000_deep_has_a_short_rule_for_each_leaf():
    rules = leaf_rules(random_trees.chain(5000))
    assert len(rules) == 5001
    assert max(len(rule.conditions) for rule in rules) == 3
