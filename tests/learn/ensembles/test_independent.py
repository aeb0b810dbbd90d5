import numpy as np
import pandas as pd
import pytest

from engine.base.progress import Progress
from engine.data.sample import sample_for
from engine.learn import training
from engine.learn.ensembles import bags
from tests.learning import assert_same_tree, grown, mixed_table, predictions, prepared


@pytest.mark.parametrize(
    ("base", "criterion"), [("cart", "gini"), ("id3", "entropy"), ("c45", "gain_ratio"), ("chaid", "chi_square")]
)
def test_bagging_grows_any_tree_method_on_as_many_rows_as_the_table_has(base, criterion):
    members = grown(mixed_table(0), method="bagging", base=base, n_trees=3).members
    assert [(member.criterion, member.rows[0]) for member in members] == [(criterion, 300)] * 3
    assert len({tuple(member.counts[0]) for member in members}) == 3


def test_the_bags_on_record_are_those_that_the_members_learned_from():
    frame = pd.DataFrame({"x": np.arange(200.0), "y": np.random.default_rng(0).normal(size=200)})
    data, settings = prepared(frame, method="bagging", n_trees=11)
    packed = bags.in_bag(data, settings, sample_for(data), Progress())
    in_bag = np.unpackbits(packed, axis=1, count=11).T.astype(bool)
    knows_by_heart = np.isclose(training.fit(data, settings).model.member_outputs(data.matrix())[:, :, 0], data.target)
    np.testing.assert_array_equal(in_bag, knows_by_heart)
    assert in_bag.mean() == pytest.approx(1 - 1 / np.e, abs=0.02)


def test_with_counts_a_bag_draws_cases_and_not_rows():
    frame = pd.DataFrame({"x": [0, 1], "y": ["a", "b"], "n": [700, 300]})
    for member in grown(frame, method="bagging", n_trees=5, weight="n", weights_are_counts=True).members:
        assert member.rows[0] == pytest.approx(1000)
        assert member.counts[0, 0] == pytest.approx(700, abs=60)


def test_subspaces_are_random_subsets_or_disjoint_blocks():
    frame = mixed_table(0).drop(columns="w")
    subsets = [member.used_columns for member in grown(frame, method="subspace", n_trees=8).members]
    assert {len(subset) for subset in subsets} == {3}
    assert len(set(subsets)) > 3
    blocks = grown(frame, method="subspace", subspaces="blocks", n_trees=3).members
    assert [member.used_columns for member in blocks] == [{0, 1}, {2, 3}, {4, 5}]
    assert len(grown(frame, method="subspace", subspaces="blocks").members) == 6


@pytest.mark.parametrize(("is_number", "chosen", "drawn"), [(False, None, 4), (True, None, 6), (False, 12, 12)])
def test_a_forests_node_draws_the_stated_number_of_columns(is_number, chosen, drawn):
    """The root splits on the one telling column out of 16 exactly when it is drawn."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 16))).add_prefix("x")
    frame["y"] = frame["x0"] if is_number else frame["x0"] > 0
    members = grown(frame, method="forest", n_trees=400, max_depth=1, columns_per_node=chosen, threads=1).members
    assert np.mean([member.column[0] == 0 for member in members]) == pytest.approx(drawn / 16, abs=0.055)


def test_a_forest_is_not_misled_by_a_category_with_a_value_for_nearly_every_row():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, 3))).add_prefix("x")
    frame["y"] = frame.sum(axis=1)
    named = frame.assign(name=random.integers(400, size=600).astype(str))

    def error(table):
        model = grown(table[:300], method="forest", n_trees=60, columns_per_node=2)
        return np.std(predictions(model, table[300:]) - table["y"][300:])

    assert error(named) < 1.25 * error(frame)


def test_a_committee_is_one_of_each_method_as_it_grows_alone():
    frame = mixed_table(0)
    committee = grown(frame, method="committee", members=["chaid", "c45", "id3"])
    assert committee.member_title(1) == "Tree 2 (C4.5)"
    for member, method in zip(committee.members, ["chaid", "c45", "id3"], strict=True):
        assert_same_tree(member, grown(frame, method=method))


def test_a_limit_holds_for_every_method_of_a_committee():
    assert [member.depth.max() for member in grown(mixed_table(0), method="committee", max_depth=1).members] == [1] * 4
