"""Changing a split keeps the work that is below it."""

from dataclasses import replace

import numpy as np
import pytest

from engine.edit.steering import APART, annotate
from engine.model.node_rates import own_values
from tests.learning import grown, matrix_of, table_of, workbench
from tests.loans import LOANS

RATE, TERM, REGION = range(3)
NORTH, SOUTH, WEST, BLANK = range(4)


def by_hand(bench):
    tree = bench.split_at(bench.bare_root(), 0, RATE, [14.7], blanks=0)
    tree = bench.split_groups(tree, 2, REGION, [[NORTH, SOUTH, BLANK], [WEST]])
    tree = bench.split_at(tree, tree.node_at((1, 0)), TERM, [30])
    leaf = tree.node_at((1, 0, 1))
    return replace(annotate(tree, leaf, "Call them"), names={tree.trail(leaf): "Long and dear"})


def assert_holds(tree, address, rows):
    assert tree.counts[tree.node_at(address)].tolist() == LOANS.y[rows].value_counts().sort_index().tolist()


@pytest.mark.parametrize("chosen", [{}, {"missing": "surrogate"}, {"method": "c45"}, {"method": "guided"}])
def test_a_new_threshold_keeps_the_subtree_with_its_note_and_name(chosen):
    bench = workbench(LOANS, **chosen)
    tree = bench.split_at(by_hand(bench), 0, RATE, [15], blanks=0)
    leaf = tree.node_at((1, 0, 1))
    assert_holds(tree, (1, 0, 1), (LOANS.rate > 15) & (LOANS.region != "west") & (LOANS.term > 30))
    assert_holds(tree, (0,), ~(LOANS.rate > 15))
    assert (tree.notes, tree.name_of(leaf)) == ({leaf: "Call them"}, "Long and dear")


def test_a_subtree_follows_its_rows_to_another_branch():
    bench = workbench(LOANS)
    tree = bench.split_at(by_hand(bench), 0, RATE, [8, 15], blanks=APART)
    assert tree.leaves_below[1:5].tolist() == [1, 1, 3, 1]
    assert_holds(tree, (3,), LOANS.rate.isna())
    tree = bench.split_groups(tree, 3, REGION, [[WEST, BLANK], [NORTH, SOUTH]])
    assert_holds(tree, (2, 1, 1), (LOANS.rate > 15) & LOANS.region.isin(["north", "south"]) & (LOANS.term > 30))
    assert {tree.address(node): note for node, note in tree.notes.items()} == {(2, 1, 1): "Call them"}
    assert tree.names == {tree.trail(tree.node_at((2, 1, 1))): "Long and dear"}


def test_a_large_category_that_moves_leaves_each_branch_its_name():
    frame = table_of((5, 5), (60, 20), (2, 9), (9, 1))
    bench = workbench(frame)
    tree = bench.split_groups(bench.bare_root(), 0, 0, [[0, 1], [2], [3]])
    tree = replace(tree, names={tree.trail(node): name for node, name in enumerate("abc", 1)})

    def names_after(groups):
        new = bench.split_groups(tree, 0, 0, groups)
        return [new.name_of(node) for node in new.children(0)]

    assert names_after([[0], [1, 2], [3]]) == ["a", "b", "c"]
    assert names_after([[3, 1], [0], [2]]) == ["c", "a", "b"]
    assert names_after([[2], [0, 1, 3]]) == ["b", "a"]
    assert names_after([[0], [1], [2], [3]]) == ["", "a", "b", "c"]


def test_a_threshold_that_moves_far_keeps_each_side_its_subtree():
    bench = workbench(LOANS)
    tree = bench.split_at(by_hand(bench), 0, RATE, [24], blanks=0)
    assert tree.is_leaf[1] and tree.column[2] == REGION


def test_a_guided_tree_is_offered_round_thresholds_with_their_own_gains():
    frame = LOANS.assign(rate=LOANS.rate * 1013.7, noise=np.random.default_rng(0).normal(500, 100, len(LOANS)))
    bench = workbench(frame, method="guided")
    root = bench.bare_root()
    offered = bench.candidates(root, 0)
    assert offered[0].split.questions[0].keys[0] == 15_000
    assert [it.gain for it in offered] == sorted((it.gain for it in offered), reverse=True)
    for candidate in (it for it in offered if it.column != REGION):
        cut, taken = candidate.split.questions[0].keys[0], bench.split(root, 0, candidate.split)
        assert cut == float(f"{cut:.2g}") and taken.gain[0] == pytest.approx(candidate.gain) and taken.rows.min() >= 30


def test_a_split_that_is_left_without_rows_goes_and_another_column_starts_afresh():
    bench = workbench(LOANS)
    tree = bench.split_at(bench.split_at(bench.bare_root(), 0, TERM, [20]), 2, TERM, [30])
    assert bench.split_at(tree, 0, TERM, [40]).n_leaves == 2
    afresh = bench.split_at(by_hand(bench), 0, TERM, [30])
    assert (afresh.n_leaves, afresh.notes) == (2, {})


def test_a_guided_tree_keeps_its_shape_and_its_rates_to_expect():
    bench, before = workbench(LOANS, method="guided"), grown(LOANS, method="guided")
    question = before.split(0).questions[0]
    blanks = question.branches.index(before.missing[0])
    assert bench.split_at(before, 0, RATE, question.keys[:1], blanks) is before
    after = bench.split_at(before, 0, RATE, [question.keys[0] + 0.2], blanks)
    assert after.column.tolist() == before.column.tolist() and after.rows[1] != before.rows[1]
    ends = after.ends(matrix_of(after, LOANS))
    assert own_values(after)[after.leaves, 0] == pytest.approx(
        [(LOANS.y[ends == it] == "bad").mean() for it in after.leaves]
    )
    assert after.value - after.observed == pytest.approx(before.value - before.observed, abs=0.015)
    assert np.abs(after.value - after.observed).max() > 0.03
    assert after.value.sum(axis=1) == pytest.approx(1)


def test_a_guided_tree_grows_on():
    bench, before = workbench(LOANS, method="guided"), grown(LOANS, method="guided", max_leaves=2)
    after = bench.grow_on(before, 1)
    assert after.n_leaves > 2 and after.value[:3] == pytest.approx(before.value)
