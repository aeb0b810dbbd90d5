import numpy as np
import pytest

from engine import CoppiceError
from engine.edit.steering import annotate, cut_back
from engine.model.tree import Stop
from tests.learning import assert_same_tree, column_at, grown, matrix_of, mixed_table, predictions, workbench
from tests.tables import sample

LOANS = sample("loans").iloc[:, -4:]
OWNER, MARITAL, INCOME = range(3)
every_method = pytest.mark.parametrize("method", ["cart", "id3", "c45", "chaid"])


def test_the_loans_tree_by_hand():
    bench = workbench(LOANS, LOANS.columns[-1])
    tree = bench.split_groups(bench.bare_root(), 0, OWNER, [[0], [1]])
    tree = bench.split_groups(tree, 1, MARITAL, [[0, 2], [1]])
    tree = bench.split_at(tree, 3, INCOME, [80])
    assert (predictions(tree, LOANS) == LOANS.iloc[:, -1]).all()
    assert tree.rows.tolist() == [10, 7, 3, 4, 3, 1, 3]
    assert tree.gain[0] == pytest.approx(0.42 - 0.3429, abs=5e-5)


@every_method
def test_taking_the_best_candidate_each_time_is_growing(method):
    frame, chosen = mixed_table(0), {"method": method, "weight": "w", "pruning": "none", "c45_guards": False}
    bench, tree = workbench(frame, **chosen), grown(frame, max_depth=2, **chosen)
    by_hand = bench.bare_root()
    for node in np.flatnonzero(~tree.is_leaf):
        by_hand = bench.split(by_hand, node, bench.candidates(by_hand, node)[0].split)
    assert by_hand.gain == pytest.approx(tree.gain, nan_ok=True)
    assert by_hand.log_p == pytest.approx(tree.log_p, nan_ok=True)
    assert by_hand.outputs(matrix_of(tree, frame)) == pytest.approx(tree.outputs(matrix_of(tree, frame)))


@every_method
def test_rows_at_a_node_are_those_that_it_counted(method):
    frame = mixed_table(1)
    bench, tree = workbench(frame, method=method, weight="w"), grown(frame, method=method, weight="w")
    assert [bench.rows_at(tree, node).sizes.sum() for node in range(tree.n_nodes)] == pytest.approx(tree.rows)


def test_cutting_back_and_growing_on_restores_the_tree():
    frame, chosen = mixed_table(2), {"pruning": "none", "max_depth": 4, "ignore": ["w"]}
    tree = grown(frame, **chosen)
    cut = cut_back(tree, 1)
    assert (cut.stop[1], cut.n_leaves) == (Stop.BY_HAND, tree.n_leaves - tree.leaves_below[1] + 1)
    assert_same_tree(workbench(frame, **chosen).grow_on(cut, 1), tree)


def test_growing_on_keeps_a_split_made_by_hand():
    frame, chosen = mixed_table(2), {"pruning": "none", "max_depth": 4, "ignore": ["w"]}
    bench = workbench(frame, **chosen)
    second_best = bench.candidates(bench.bare_root(), 0)[1].split
    by_hand = bench.split(bench.bare_root(), 0, second_best)
    grown_on = bench.grow_on(by_hand, 0)
    assert grown_on.column[0] == second_best.column and grown_on.depth.max() == 4
    assert_same_tree(grown_on, bench.grow_on(bench.grow_on(by_hand, 1), 2))
    assert bench.grow_on(grown_on, 0) is grown_on


def test_a_note_follows_its_node():
    frame = mixed_table(2)
    tree = grown(frame, pruning="none", max_depth=3)
    address = tree.address(tree.n_nodes - 1)
    cut = cut_back(annotate(tree, tree.n_nodes - 1, " mine "), 1)
    assert cut.notes == {cut.node_at(address): "mine"}
    assert annotate(cut, cut.node_at(address), "").notes == {}


@every_method
def test_empty_branches_are_dropped_and_no_row_is_lost(method):
    bench = workbench(mixed_table(3), method=method)
    tree = bench.split_at(bench.bare_root(), 0, 2, [-5, 1.2, 1.4, 3, 99])
    assert (column_at(tree, 0), tree.questions[0].keys) == ("whole", (1.2, 3, np.inf))
    regrouped = bench.split_groups(tree, 0, 3, [[0], [], [1, 2]])
    for each in (tree, regrouped, bench.split_at(tree, 0, 3, [])):
        assert each.rows[1:].sum() == pytest.approx(300)


def test_a_split_that_parts_nothing_is_refused():
    bench = workbench(LOANS, LOANS.columns[-1])
    root = bench.bare_root()
    for attempt, cause in [
        (lambda: bench.split_at(root, 0, INCOME, [1000]), "same way"),
        (lambda: bench.split_at(root, 0, INCOME, []), "same way"),
        (lambda: bench.split_at(root, 0, INCOME, [np.nan]), "number"),
        (lambda: bench.split_at(root, 0, MARITAL, [1]), "categories"),
        (lambda: bench.split_groups(root, 0, MARITAL, [[0, 1], [1, 2]]), "one group"),
    ]:
        with pytest.raises(CoppiceError, match=cause):
            attempt()
