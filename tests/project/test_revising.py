from dataclasses import replace

import numpy as np
import pytest

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.edit.steering import annotate, cut_back
from engine.evaluate.curves import cuts
from engine.learn import training
from engine.project import growing, revising, scoring
from tests.evaluate.cases import FEW_TREES, scored, signal_table


@pytest.fixture
def no_training(monkeypatch):
    return lambda: monkeypatch.setattr(training, "fit", lambda *_: pytest.fail("trained again"))


def test_an_edited_tree_gets_a_training_score_that_is_labelled():
    run = scored(signal_table(), max_depth=3, pruning="none")
    edited = revising.with_tree(run, cut_back(run.model, 1))
    assert edited.validation.score == (edited.model.decide(run.data.matrix()) == run.data.target).mean()
    assert "training score" in scoring.headline(edited)


def test_an_edited_tree_is_still_scored_on_its_held_out_rows():
    run = growing.with_holdout(scored(signal_table()), Progress())
    stump = revising.with_tree(run, cut_back(run.model, 0))
    assert run.model.rows[0] == 225
    assert (stump.validation.method, stump.validation.score) == ("holdout", stump.validation.baseline_score)


def test_a_note_is_no_edit():
    run = scored(signal_table())
    noted = revising.with_tree(run, annotate(run.model, 1, "Ask sales"))
    assert (noted.validation, noted.edited) == (run.validation, False)
    assert revising.with_size(noted, len(run.sizes) - 1).model.notes == {1: "Ask sales"}


def test_each_size_gets_its_own_score_without_training(no_training):
    run = scored(signal_table())
    no_training()
    root = revising.with_size(run, 0)
    assert (root.model.n_leaves, root.validation.score) == (1, 0.5)
    assert revising.with_size(root, run.step).validation.score == run.validation.score


def test_a_change_that_is_slow_to_score_never_keeps_the_old_score(monkeypatch):
    run = scored(signal_table())
    monkeypatch.setattr(scoring, "_QUICK_CELLS", 0)
    assert revising.with_size(run, 0).needs_score
    assert revising.with_tree(run, cut_back(run.model, 0)).needs_score


@pytest.mark.parametrize("method", ["cart", "forest", "boosting"])
def test_a_threshold_changes_the_model_and_scores_as_its_chart_promised(method, no_training):
    run = scored(signal_table(), method, **FEW_TREES)
    no_training()
    changed = scoring.score_run(revising.with_threshold(run, 0.2), Progress())
    promised = cuts(run.validation.ranking(1), 1, np.array([0.2]))
    assert list(changed.validation.confusion[:2, 1]) == [promised.false_alarms[0], promised.hits[0]]
    matrix = run.data.matrix()
    np.testing.assert_array_equal(changed.model.decide(matrix), run.model.outputs(matrix)[:, 1] > 0.2 + 1e-9)
    restored = scoring.score_run(revising.with_threshold(changed, None), Progress())
    assert restored.validation.score == run.validation.score


def test_a_threshold_needs_two_classes():
    with pytest.raises(CoppiceError, match="two classes"):
        revising.with_threshold(scored(signal_table(100, 3)), 0.3)


@pytest.mark.parametrize(("rule", "quorum"), [("product", None), ("majority", 9)])
def test_a_change_of_rule_scores_as_growing_with_that_rule_does(rule, quorum, no_training):
    frame = signal_table(200, 3)
    run, expected = scored(frame, "forest", **FEW_TREES), scored(frame, "forest", **FEW_TREES, rule=rule, quorum=quorum)
    no_training()
    changed = revising.with_rule(run, rule, quorum)
    measured_anew = scoring.score_run(replace(changed, validation=None), Progress())
    for each in (changed, measured_anew):
        np.testing.assert_array_equal(each.validation.decisions, expected.validation.decisions)
