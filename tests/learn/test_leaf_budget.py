"""A budget of leaves for any tree, and rows per leaf as a share."""

from itertools import product

import numpy as np
import pytest

from engine.base.errors import CoppiceError
from engine.learn.losses import training_risks
from engine.learn.methods import SPECS, titles
from tests.learning import UNPRUNED, assert_same_tree, fitted, grown, mixed_table, table_of


@pytest.mark.parametrize("method", titles(is_ensemble=False))
def test_every_tree_keeps_to_the_budget_and_to_the_share(method):
    frame = mixed_table(0, 1000, missing=0)
    assert 1 < grown(frame, method=method, max_leaves=7).n_leaves <= 7 < grown(frame, method=method).n_leaves
    assert_same_tree(*(grown(frame, method=method, min_leaf=it, pruning="none") for it in ("2.5%", 25)))


@pytest.mark.parametrize(("method", "n_classes"), [("cart", 0), ("cart", 3), ("chaid", 2)])
def test_it_keeps_the_best_subtree_of_that_size(method, n_classes):
    def subtrees(node):
        yield 1, risks[node]
        for parts in product(*map(subtrees, whole.children(node))) if not whole.is_leaf[node] else ():
            yield tuple(np.sum(parts, axis=0))

    frame, chosen = mixed_table(1, 400, n_classes), UNPRUNED | {"max_depth": 3, "method": method}
    whole = grown(frame, **chosen)
    risks = training_risks(whole, by_brier=True)
    options = list(subtrees(0))
    for budget in range(int(whole.n_children[0]), whole.n_leaves):
        tree = grown(frame, max_leaves=budget, **chosen)
        best = min(risk for n_leaves, risk in options if n_leaves <= budget)
        assert tree.n_leaves <= budget
        assert training_risks(tree, by_brier=True)[tree.is_leaf].sum() == pytest.approx(best)


def test_a_budget_that_can_not_hold_the_first_split_or_the_classes_is_explained():
    frame = table_of(*(40 * np.eye(5, dtype=int)))
    assert 'on "x", has 5 branches' in fitted(frame, method="id3", max_leaves=3).remarks[0]
    assert "3 leaves can't hold the 5 classes" in fitted(frame, max_leaves=3).remarks[0]
    assert fitted(frame, max_leaves=5).remarks == ()


def test_the_members_of_a_forest_have_no_budget():
    assert grown(mixed_table(0), method="forest", n_trees=1, max_leaves=3).n_leaves > 3


def test_a_share_as_typed():
    spec = SPECS["min_leaf"]
    assert [spec.parse(text) for text in ("2%", " 2.50 % ", "0,5%", "20")] == ["2%", "2.5%", "0.5%", 20]
    for text in ("0%", "51%", "%", "nan%", "0.02"):
        with pytest.raises(CoppiceError, match="such as 2%"):
            spec.parse(text)
