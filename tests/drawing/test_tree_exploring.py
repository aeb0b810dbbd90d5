"""Folding and finding, against plain walks over the tree."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.drawing.tree import folding
from engine.drawing.tree.cards import mean_and_spread
from engine.drawing.tree.finding import find_leaves, find_nodes
from engine.model.conditions import branch_condition, describe
from engine.model.surgery import collapsed
from tests.learning import grown
from tests.random_trees import random_tree

TREE = random_tree(5, 200, longest=2)


def test_every_change_keeps_what_is_shown_in_one_piece():
    rng, shown = np.random.default_rng(0), frozenset({0})
    for _ in range(200):
        change = rng.choice([folding.unfolded, folding.folded, folding.unfolded_fully])
        node = int(rng.integers(TREE.n_nodes))
        shown = change(TREE, folding.revealing(TREE, shown, node), node)
        assert node in shown
        assert all(TREE.parent[it] in shown for it in shown if it)
        assert folding.is_open(TREE, shown, node) == (change is not folding.folded and not TREE.is_leaf[node])


def test_nodes_are_recognised_after_a_cut_elsewhere():
    cut = int(np.flatnonzero(~TREE.is_leaf)[1])
    smaller = collapsed(TREE, np.arange(TREE.n_nodes) != cut)
    found = folding.counterparts(TREE, set(range(TREE.n_nodes)), smaller)
    assert len(found) == smaller.n_nodes
    assert all(TREE.address(old) == smaller.address(new) for old, new in found.items())


@pytest.mark.parametrize("word", ["東京", "r&d", "MÜŞTERI", "<b>"])
def test_find_agrees_with_reading_every_card(word):
    def text(node):
        prediction = TREE.schema.classes[TREE.prediction[node]] if TREE.is_leaf[node] else ""
        return f"{describe(branch_condition(TREE, node), TREE.schema)} {prediction}".casefold()

    expected = [node for node in range(1, TREE.n_nodes) if word.casefold() in text(node)]
    assert expected
    assert find_nodes(TREE, word) == expected
    assert find_leaves(TREE, word).tolist() == [leaf for leaf in TREE.leaves if set(TREE.lineage(leaf)) & set(expected)]


def test_find_knows_notes_and_leaf_numbers():
    assert find_nodes(replace(TREE, notes={7: "Ask Sales"}), "sales ask") == [7]
    assert find_nodes(TREE, "Leaf 3") == [TREE.leaves[2]]
    assert find_nodes(TREE, "leaf 99999") == find_nodes(TREE, " ") == []


def test_a_mean_has_the_digits_that_its_spread_calls_for():
    def shown(mean, spread):
        return mean_and_spread(grown(pd.DataFrame({"x": 0, "y": [mean - spread, mean + spread]}), task="regression"), 0)

    assert shown(35.817, 16.7) == ("35.8", "± 17")
    assert shown(1000.234, 0.31) == ("1,000.2", "± 0.31")
