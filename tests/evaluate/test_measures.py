"""The measure that suits a rare class, and everything that leads with it."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from engine import cli
from engine.base.progress import Progress
from engine.drawing.options import TreeOptions
from engine.drawing.tree.pages import default_subtitle
from engine.evaluate.comparison import cost_of_readability, ranked
from engine.evaluate.measures import AUC, BALANCED, measure_for
from engine.evaluate.members.study import study_members
from engine.evaluate.verdict import score_text, verdict
from engine.project import revising, scoring
from engine.project.comparing import comparable
from engine.project.picturing import with_facts
from engine.project.storage import load_project
from tests.evaluate.cases import noise_table, scored, validation_of


def rare_table(n_rows=1500, seed=0):
    """About one row in twelve is bad, by `x0` and `x1`."""
    frame = noise_table(n_rows, 8, seed)
    chance = 1 / (1 + np.exp(3 - 1.1 * frame.x0 - 0.7 * frame.x1))
    return frame.assign(y=np.where(np.random.default_rng(seed + 1).random(n_rows) < chance, "bad", "good"))


def judged(truth, chances, **fields):
    return validation_of(
        truth, outputs=np.column_stack([1 - chances, chances]), classes=["no", "yes"], focus=1, **fields
    )


@pytest.mark.parametrize(
    ("totals", "focus", "name"),
    [
        ([76, 24], 1, "auc"),
        ([76, 24], 0, "auc"),
        ([75, 25], 1, "accuracy"),
        ([45, 45, 10], None, "accuracy"),
        ([45, 45, 10], 0, "accuracy"),
        ([45, 45, 10], 2, "auc"),
        ([], None, "rmse"),
    ],
)
def test_auc_leads_under_a_quarter(totals, focus, name):
    assert measure_for("auto", np.array(totals), focus).name == name


def test_the_scores_are_scikit_learns_with_ties_and_weights():
    random = np.random.default_rng(0)
    truth, decisions = random.integers(3, size=(2, 300))
    chances, weights = (truth / 4 + random.random(300)).round(1), random.uniform(0.1, 5, 300)
    assert AUC.score(chances, truth, weights, 2) == pytest.approx(
        roc_auc_score(truth == 2, chances, sample_weight=weights)
    )
    for of_class, sides in [(None, (truth, decisions)), (1, (truth == 1, decisions == 1))]:
        wanted = balanced_accuracy_score(*sides, sample_weight=weights)
        assert BALANCED.score(decisions, truth, weights, of_class) == pytest.approx(wanted)


def test_the_range_of_an_auc_holds_the_truth_about_19_times_in_20():
    random, holds = np.random.default_rng(0), []
    for _ in range(400):
        truth = np.arange(400) < 40
        low, high = judged(truth, 1 / (1 + np.exp(-random.normal(truth))), method="holdout").lead.interval
        holds.append(low < 0.7602 < high)  # the normal distribution at 1 / √2
    assert 0.92 <= np.mean(holds) <= 0.98


def test_the_verdict_says_it_in_words_first():
    truth = np.repeat([1, 0, 1, 0], [48, 152, 52, 748])
    it = judged(truth, np.repeat([0.24, 0.065], [200, 800]))
    assert verdict(it).startswith('On unseen rows, the top fifth holds 48% of the "yes" ones (AUC 0.66, likely 0.')
    assert score_text(it) == "AUC 0.66"
    assert verdict(judged(truth, np.random.default_rng(0).random(1000) / 4)).endswith("That could be chance.")


def test_one_leaf_never_claims_to_rank():
    run = scored(rare_table(), testing={"folds": 7}, max_depth=0)
    assert len(np.unique(run.validation.outputs[:, 0])) > 1
    assert run.validation.auc == run.validation.lead.value == 0.5
    assert "can't tell which rows are likelier" in scoring.headline(run) and "AUC" not in scoring.headline(run)
    assert scoring.importance(run, Progress()).names == ()


@pytest.fixture(scope="module")
def guided():
    return scored(rare_table(), "guided")


def test_the_guide_is_scored_on_the_same_unseen_rows(guided):
    validation = guided.validation
    guides = roc_auc_score(validation.truth == 0, validation.guide.outputs[:, 0])
    assert validation.of_guide.lead.value == pytest.approx(guides)
    stump = scoring.score_run(revising.with_size(guided, 1), Progress())
    cost = round(guides, 2) - round(stump.validation.lead.value, 2)
    assert f"Simplicity costs {cost:.2g} of AUC: its guide, an ensemble, gets AUC {guides:.2f}." in verdict(
        stump.validation
    )
    held = scored(rare_table(), "guided", {"validation": "holdout"}).validation
    assert 0.7 < held.of_guide.lead.value < 0.9


def test_the_command_line_gives_the_auc_and_its_project_keeps_the_verdict(tmp_path, capsys):
    rare_table().to_csv(tmp_path / "loans.csv", index=False)
    words = ["train", str(tmp_path / "loans.csv"), "--target", "y", "--method", "guided", "--json"]
    limits = ["--set", "max_leaves=4", "--set", "min_leaf=5%", "--save", str(tmp_path / "p.coppice")]
    assert cli.main([*words, *limits], lambda path: 1, lambda: 1) == 0
    facts, run = json.loads(capsys.readouterr().out), load_project(tmp_path / "p.coppice").run
    assert facts["auc"] == pytest.approx(roc_auc_score(run.validation.truth, run.validation.outputs[:, 1]))
    assert (facts["measure"], facts["n_leaves"]) == ("auc", 4) and run.model.rows.min() >= 75
    assert "guide" in facts["verdict"] and facts["verdict"] == scoring.headline(run)


def test_the_size_curve_is_by_auc_and_passes_through_the_score(guided):
    curve = scoring.pruning_curve(guided, Progress())
    assert (curve.measure, curve.unseen[0]) == (AUC, 0.5)
    smaller = scoring.score_run(revising.with_size(guided, 3), Progress())
    assert curve.unseen[3] == pytest.approx(smaller.validation.lead.value)


def test_importance_is_by_auc_and_names_no_noise():
    for seed in range(3):
        run = scored(rare_table(3000, seed), pruning="none", max_depth=5)
        importance = scoring.importance(run, Progress())
        assert run.validation.strongest == importance.strongest()
        assert importance.telling_measure == "auc" and len(importance.names) == 8
        assert importance.strongest() in (("x0", "x1"), ("x0",))


def test_a_picture_names_the_columns_that_lead_the_importance_chart(guided):
    names = scoring.importance(guided, Progress()).ranked("auc")[0]
    assert names[0] == "x0"
    assert default_subtitle(guided.model, with_facts(TreeOptions(), guided)).startswith("Strongest predictor: x0.")
    assert "Strongest" not in default_subtitle(guided.model, TreeOptions())


def test_a_comparison_puts_a_tree_that_ranks_above_one_leaf_that_is_as_often_right(guided):
    runs = [scored(rare_table(), max_depth=0), guided, scored(rare_table(), "boosting", n_trees=20)]
    entries = comparable(runs, guided)
    assert ranked(entries)[-1].n_leaves == 1
    assert cost_of_readability(entries).startswith("The top fifth holds")


def test_rules_are_ranked_by_auc_and_votes_by_balanced_accuracy():
    run = scored(rare_table(600), "bagging", n_trees=7)
    study = study_members(run.model, run.validation, scoring.fairest_test(run, Progress()).folds, Progress())
    by_votes, is_bad = revising.with_rule(run, "plurality").validation, run.validation.truth == 0
    assert by_votes.lead[:2] == (BALANCED, pytest.approx(balanced_accuracy_score(is_bad, by_votes.decisions == 0)))
    for rule, wanted in [
        ("sum", roc_auc_score(is_bad, run.validation.outputs[:, 0])),
        ("plurality", by_votes.lead.value),
    ]:
        assert study.rule_scores[rule].score == pytest.approx(wanted) == study.growth[rule][-1]


def test_a_ranking_that_fails_on_the_latest_rows_leads_the_verdict():
    frame = rare_table(3000).assign(day=pd.date_range("2020-01-01", periods=3000))
    assert not scored(frame, "guided").validation.is_worse_lately
    frame.loc[2400:, ["x0", "x1"]] = frame.loc[2400:, ["x2", "x3"]].to_numpy()
    validation = scored(frame, "guided").validation
    assert verdict(validation).startswith(f"AUC {validation.latest.auc[0]:.2f} on the latest rows")
    assert validation.latest.auc[0] < 0.6
