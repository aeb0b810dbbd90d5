from dataclasses import replace

import numpy as np
import pytest

from engine.data.number_format import NumberFormat
from engine.evaluate.comparison import Entry, cost_of_readability
from engine.evaluate.measures import ACCURACY, RMSE
from engine.evaluate.verdict import how_measured, score_text, verdict
from tests.evaluate.cases import validation_of

TRUTH = [0] * 86 + [1] * 14


def finding(n_found, **fields):
    return validation_of(TRUTH, [0] * (100 - n_found) + [1] * n_found, classes=["no", "yes"], **fields)


def test_the_verdict_gives_the_score_its_interval_and_the_guess_to_beat():
    assert verdict(finding(8)) == '94% right on unseen rows (likely 86% to 98%); always guessing "no" gets 86%.'
    assert how_measured(finding(8)) == "Measured on 100 rows: 5-fold cross-validation."


def test_an_error_has_the_targets_unit_in_lists_too():
    it = replace(validation_of([1000, 9000], [4000, 6000], classes=()), format=NumberFormat("$"))
    assert score_text(it) == "RMSE $3,000" and Entry("a", "CART", 0, 2, it, RMSE).score_text == "$3,000"


def test_rows_of_a_new_class_are_counted_whatever_they_weigh():
    it = validation_of([0, 1, 2], [0, 1, 1], weights=[1, 1, 500], classes="ab")
    assert how_measured(it).endswith("Counted as wrong: 1 row of a class that training never saw.")


def test_a_training_score_says_so_and_claims_no_interval():
    it = finding(8, method="none")
    assert score_text(it) == "94% (training)"
    assert verdict(it).endswith("This is a training score: expect worse on new rows.")
    assert "likely" not in verdict(it)


@pytest.mark.parametrize(
    ("decisions", "caution"),
    [
        ([0] * 99 + [1], "So small a lead on so few rows could be chance."),
        ([0] * 100, "That is no better than guessing."),
        ([1] * 30 + [0] * 70, "That is worse than guessing."),
    ],
)
def test_a_score_that_is_not_surely_above_the_guess_gets_a_caution(decisions, caution):
    assert verdict(validation_of(TRUTH, decisions, classes=["no", "yes"])).endswith(caution)


def test_a_model_that_only_ranks_a_rare_class_is_credited_with_that():
    chances = np.array([0.05] * 80 + [0.4] * 20)
    it = validation_of(TRUTH, outputs=np.column_stack([1 - chances, chances]), classes=["no", "yes"])
    assert verdict(it).endswith('it does tell which rows are likelier "yes" (AUC 0.97).')


def test_rejections_are_reported_as_coverage():
    it = validation_of([0, 0, 1, 1, 1], [0, -1, 1, 1, 0], classes="ab")
    assert "The rule decides 80% of the rows, and gets 75% of those right." in verdict(it)


def test_costs_are_set_against_the_cheapest_fixed_guess():
    it = finding(8, costs=np.array([[0.0, 1], [10, 0]]))
    assert verdict(it).endswith("Its mistakes cost 0.6 a row; the cheapest fixed guess costs 0.86.")


def test_a_number_is_set_against_its_mean():
    truth = np.tile([0.0, 10.0], 50)
    it = validation_of(truth, truth + 2, baseline=5.0)
    assert verdict(it) == "Off by 2 on average on unseen rows. RMSE 2; always guessing the mean has RMSE 5."


def test_the_cost_of_readability_sets_the_best_small_tree_against_the_best_ensemble():
    entries = [
        Entry("a", "CART", 0, 12, finding(4), ACCURACY),
        Entry("b", "ID3", 0, 900, finding(6), ACCURACY),
        Entry("c", "Bagging", 100, 9000, finding(5), ACCURACY),
        Entry("d", "Forest", 100, 9000, finding(12), ACCURACY),
    ]
    assert cost_of_readability(entries) == (
        "The best readable tree, CART with 12 leaves, gets 90.0% right; the best ensemble, Forest, gets 98.0%. "
        "Choosing the tree costs 8 points of accuracy."
    )
    assert cost_of_readability(entries[:3]).endswith("costs 1 point of accuracy, which could be chance.")
    assert cost_of_readability(entries[1:3]).endswith("Choosing the tree costs nothing.")
    assert cost_of_readability(entries[:2]) == ""


def test_the_cost_is_the_difference_of_the_scores_as_they_are_shown():
    truth, rows = np.arange(10_000) % 2, np.arange(10_000)
    tree, forest = (validation_of(truth, truth ^ (rows >= n), classes=["no", "yes"]) for n in (7764, 7976))
    sentence = cost_of_readability(
        [Entry("a", "CART", 0, 12, tree, ACCURACY), Entry("b", "Forest", 100, 9000, forest, ACCURACY)]
    )
    assert all(words in sentence for words in ("77.6%", "79.8%", "costs 2.2 points"))
