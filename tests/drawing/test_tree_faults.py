"""Tables that broke other tools' pictures. Each goes from a frame to the words in an SVG."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

from engine.data.dataset import encode_table
from engine.drawing.colours import class_colours
from engine.drawing.options import TreeOptions
from engine.drawing.tree.pages import compose_cards
from engine.drawing.tree.summary import about_split, rule_text
from engine.export.dot import tree_dot
from engine.export.english import tree_english
from engine.export.pictures import tree_svg
from engine.learn import methods, training
from engine.model.node_rates import PREDICTED
from tests.export.test_pictures import svg_texts
from tests.random_trees import AWKWARD, chain


def grown(frame, method="cart", **settings):
    data = encode_table(frame, "y")
    return training.fit(data, methods.resolve(method, {"pruning": "none", **settings}, data.schema.classifies)).model


def words_of(tree, **options):
    return [text for text, _ in svg_texts(tree_svg(tree, TreeOptions(layout="cards", **options)))]


def one_leaf_each(labels):
    return grown(pd.DataFrame({"x": labels * 3, "y": labels * 3}), "id3")


def test_awkward_names_appear_as_typed_on_cards_and_in_the_legend():
    words = words_of(one_leaf_each(list(AWKWARD)), page="natural")
    for label in AWKWARD:
        assert words.count(label) >= 3


@pytest.mark.parametrize("method", ["cart", "chaid"])
def test_a_split_on_missing_alone_says_so(method):
    tree = grown(pd.DataFrame({"x": [5.0] * 60 + [np.nan] * 60, "y": ["a"] * 60 + ["b"] * 60}), method)
    words = words_of(tree)
    assert {"missing", "not missing"} <= set(words)
    assert not re.search(r"\b(inf|nan)\b", " ".join(words))
    assert "a branch of their own" in about_split(tree, 0)


def test_class_weights_leave_row_counts_alone():
    frame = pd.DataFrame({"x": [0] * 70 + [1] * 30, "y": ["no"] * 90 + ["yes"] * 10})
    tree = grown(frame, balance_classes=True)
    words = words_of(tree)
    assert {"100 rows · 100%", "70 rows · 70%", "30 rows · 30%"} <= set(words)
    assert words[words.index("30 rows · 30%") - 2 :][:2] == ["33%", "yes"]
    assert "predicts yes: the threshold is 10%" in " ".join(words) and "predicts no" in words


def test_a_prediction_that_the_rate_would_not_suggest_says_why():
    tree = grown(
        pd.DataFrame({"x": [0] * 40 + [1] * 40 + [2] * 40, "y": ["no"] * 58 + ["yes"] * 57 + ["no"] * 5}), "id3"
    )
    tree = replace(tree, focus=1)
    leaf, value = int(np.flatnonzero(tree.value[:, 1] == 0.55)[0]), tree.value.copy()
    value[leaf] = 0.525, 0.475
    shrunk, costly = replace(tree, value=value, observed=tree.value), replace(tree, costs=np.array([[0, 3.0], [1, 0]]))
    assert "predicts no: expect 47.5% on new rows" in " ".join(words_of(shrunk))
    assert "expect 52.5% on new rows" in " ".join(words_of(shrunk, rate_of=PREDICTED))
    assert " ".join(words_of(costly)).count("predicts no: the threshold is 75%") == 1
    assert "y is no (the threshold is 75%)" in tree_english(costly) and "the threshold is 75%" in tree_dot(costly)
    assert not re.search("expect |threshold is", " ".join(words_of(tree)))


def test_a_class_that_is_a_number_does_not_run_into_its_rate():
    tree = grown(pd.DataFrame({"x": [0] * 40, "y": [0, 1, 1, 1] * 10}))
    assert "(75%)" in words_of(tree, rate_of=PREDICTED)
    assert {"25%", "are 0"} <= set(words_of(tree))


@pytest.mark.parametrize("n_classes", [11, 40])
def test_many_classes_can_be_told_apart_and_are_all_in_the_legend(n_classes):
    labels = [f"class {number:02}" for number in range(n_classes)]
    colours = class_colours(labels)
    distances = [255 * np.linalg.norm(np.subtract(to_rgb(a), to_rgb(b))) for a, b in combinations(colours, 2)]
    assert min(distances) > (45 if n_classes == 11 else 25)
    svg = tree_svg(one_leaf_each(labels), TreeOptions(layout="cards"))
    assert set(labels) <= {text for text, _ in svg_texts(svg)}
    assert all(colour in svg for colour in colours)


def test_a_class_of_four_in_ten_thousand_is_not_shown_as_none():
    rare = np.arange(10_000) < 4
    tree = grown(pd.DataFrame({"x": rare.astype(int), "y": np.where(rare, "fraud", "fine")}), min_leaf=1)
    assert {"4 rows · 0.04%", "99.96%"} <= set(words_of(tree, rate_of=PREDICTED))
    assert "0.04%" in words_of(tree, rate_of=tree.schema.classes.index("fraud"))


def test_an_unpruned_tree_on_many_rows_measures_only_the_cards_near_its_top():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.random(200_000), "b": rng.random(200_000)})
    tree = grown(frame.assign(y=frame.a + frame.b + rng.normal(0, 0.2, len(frame)) > 1), min_leaf=1, min_split=2)
    (page,) = compose_cards(tree, TreeOptions())
    layout = page.pieces[0].layout
    assert tree.n_nodes > 30_000
    assert layout.stubs
    assert len(layout.card_cache._cards) < 300


def test_a_chain_five_thousand_deep_draws_at_either_end():
    tree = chain(5000)
    assert any(re.fullmatch(r"\+4,99\d leaves", word) for word in words_of(tree))
    assert not any(word.startswith("+") for word in words_of(tree, part="subtree", selected=tree.n_nodes - 3))
    assert rule_text(tree, tree.n_nodes - 1).count("\n") < len(tree.schema.columns)
