from itertools import combinations

import numpy as np
import pytest

import engine
from engine.base.progress import Progress
from engine.evaluate.members import study as studying
from engine.evaluate.members.row_votes import fold_of_row, votes_on
from engine.project import revising, scoring
from tests.evaluate.cases import scored, signal_table
from tests.learning import mixed_table

HOLDOUT = {"validation": "holdout"}


def studied(run):
    folds = scoring.fairest_test(run, Progress()).folds
    return studying.study_members(run.model, run.validation, folds, Progress())


@pytest.fixture(scope="module")
def held_out():
    """A study, with each member's probabilities and the truth on the held-out rows."""
    run = scored(mixed_table(0, 400), "bagging", HOLDOUT, n_trees=7, max_depth=4)
    matrix = run.data.matrix(run.held_out)
    return studied(run), np.array([tree.outputs(matrix) for tree in run.model.members]), run.data.labels[run.held_out]


def test_members_scores_and_disagreement_are_what_counting_gives(held_out):
    study, member_outputs, truth = held_out
    votes = member_outputs.argmax(axis=2)
    np.testing.assert_allclose(study.member_scores, (votes == truth).mean(axis=1))
    np.testing.assert_allclose(np.nan_to_num(study.pairs), (votes[:, None] != votes).mean(axis=2), atol=1e-12)
    disputes = np.mean([first != second for first, second in combinations(votes, 2)], axis=0)
    np.testing.assert_allclose(study.disputes, disputes[study.disputed])
    np.testing.assert_allclose(study.disputes, np.sort(disputes)[::-1])


def test_a_higher_quorum_decides_fewer_rows(held_out):
    study, member_outputs, truth = held_out
    assert list(study.by_quorum) == [4, 5, 6, 7]
    for quorum, rule_score in study.by_quorum.items():
        decisions = engine.combine(member_outputs, "majority", quorum)
        assert rule_score.coverage == pytest.approx(np.mean(decisions >= 0))
        assert rule_score.right_when_decided == pytest.approx(np.mean((decisions == truth)[decisions >= 0]))
    assert study.by_quorum[7].coverage < study.by_quorum[4].coverage


@pytest.mark.parametrize("rule", ["sum", "majority", "plurality", "median", "max"])
def test_the_growth_curve_combines_the_first_members(held_out, rule):
    study, member_outputs, truth = held_out
    expected = [np.mean(engine.combine(member_outputs[:size], rule) == truth) for size in range(1, 8)]
    np.testing.assert_allclose(study.growth[rule], expected)


def test_for_a_number_scores_and_gaps_are_weighted_root_mean_squares():
    run = scored(signal_table(200, 0).assign(w=np.arange(200) % 3 + 1), "forest", HOLDOUT, n_trees=3, weight="w")
    study, weights = studied(run), run.data.weights[run.held_out]
    first, second, _ = (tree.decide(run.data.matrix(run.held_out)) for tree in run.model.members)
    assert study.member_scores[0] ** 2 == pytest.approx(
        np.average((first - run.validation.truth) ** 2, weights=weights)
    )
    assert study.pairs[0, 1] ** 2 == pytest.approx(np.average((first - second) ** 2, weights=weights))


@pytest.mark.parametrize("n_classes", [3, 0])
@pytest.mark.parametrize(
    ("method", "testing"),
    [("forest", {"validation": "out_of_bag"}), ("forest", {"folds": 2}), ("adaboost", {"folds": 2}), ("boosting", {})],
)
def test_the_study_tells_the_same_story_as_the_verdict(method, testing, n_classes):
    run = scored(signal_table(150, n_classes), method, testing, n_trees=30 if method == "boosting" else 6)
    study = studied(run)
    for rule in run.model.rules or [""]:
        validation = revising.with_rule(run, rule).validation if rule else run.validation
        assert study.rule_score(rule, None).score == pytest.approx(validation.score)
        assert study.growth[rule][-1] == pytest.approx(validation.score)
        row_votes = votes_on(fold_of_row(study.folds, validation.rows[5]), None)
        assert {it.rule: it.decision for it in row_votes.rule_decisions}[rule] == pytest.approx(validation.decisions[5])
    if method == "boosting":
        np.testing.assert_allclose(row_votes.member_outputs[-1], validation.outputs[5])


def test_out_of_bag_a_member_is_judged_only_on_rows_that_it_did_not_draw():
    frame = signal_table(400).assign(y=np.random.default_rng(0).choice(["a", "b"], 400))
    study = studied(scored(frame, "forest", {"validation": "out_of_bag"}, n_trees=12))
    assert study.member_scores.mean() == pytest.approx(0.5, abs=0.05)
    assert len(votes_on(fold_of_row(study.folds, study.tested.rows[0]), None).members) < 12


def test_a_large_table_is_sampled_from_the_first_folds_and_says_so(monkeypatch):
    monkeypatch.setattr(studying, "MOST_ROWS", 70)
    run = scored(signal_table(300), "forest", n_trees=3)
    study = studied(run)
    assert (len(study.folds), len(study.tested.rows)) == (2, 70)
    assert "on a sample of 70 of the unseen rows" in study.summary(run.model)


def test_the_summary_admits_when_a_member_beats_the_ensemble():
    frame = signal_table(400)
    run = scored(frame.assign(y=frame["strong"] > 0), "subspace", HOLDOUT, subspaces="blocks", rule="plurality")
    study = studied(run)
    best = study.score_text(study.member_scores.max())
    assert study.summary(run.model).endswith(f"does better: {best}.")


def test_under_auc_a_tree_is_set_beside_the_shares_of_votes_and_not_their_decision():
    frame = signal_table(600)
    rare = frame["strong"] + np.random.default_rng(1).normal(size=600)
    run = scored(frame.assign(y=rare > rare.quantile(0.85)), "forest", n_trees=25, rule="plurality")
    study, tested = studied(run), run.validation
    sought, others = (tested.outputs[tested.truth == it, 1] for it in (1, 0))
    auc = (np.sign(sought[:, None] - others).mean() + 1) / 2
    assert study.rule_score("plurality", None).score < study.member_scores.max() < auc
    assert f"The shares of votes have AUC {auc:.3f}. The best tree alone gets" in study.summary(run.model)
