from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance

from engine.base import memory
from engine.base.errors import Cancelled, CoppiceError
from engine.base.progress import Progress
from engine.evaluate.regions import decision_regions, leading_columns
from engine.evaluate.validation_plan import ValidationPlan
from engine.evaluate.verdict import how_measured
from engine.learn import training
from engine.prepare.roles import Role
from engine.project import scoring
from engine.project.growing import grow_run
from engine.project.recipe import Recipe
from tests.evaluate.cases import FEW_TREES, planned, scored, signal_table

HOLDOUT = {"validation": "holdout"}


def test_cross_validation_equals_growing_without_each_fold_by_hand():
    frame = signal_table(200, 3)
    run = scored(frame, "chaid")
    assert sorted(run.validation.rows) == list(range(200))
    for rows, decisions in zip(np.split(run.validation.rows, 5), np.split(run.validation.decisions, 5), strict=True):
        assert np.ptp(np.bincount(run.data.labels[rows])) <= 1, "a fold is not stratified"
        by_hand = training.fit(run.data, run.settings, np.setdiff1d(np.arange(200), rows)).model
        np.testing.assert_array_equal(decisions, by_hand.decide(run.data.matrix(rows)))


def test_the_score_does_not_depend_on_how_the_table_is_sorted():
    frame = signal_table()
    assert scored(frame).validation.score == scored(frame.sort_values("y", ignore_index=True)).validation.score


def test_a_holdout_is_stratified_and_not_grown_on():
    frame = signal_table(400).assign(y=["rare"] * 40 + ["usual"] * 360)
    run = scored(frame, testing=HOLDOUT)
    assert list(np.bincount(run.validation.labels)) == [10, 90]
    assert list(run.model.counts[0]) == [30, 270]
    assert not set(run.validation.rows) & set(run.train_rows)


def test_out_of_bag_falls_back_to_folds_and_says_so():
    run = scored(signal_table(), testing={"validation": "out_of_bag"})
    assert how_measured(run.validation).endswith("5-fold cross-validation, as this model has no out-of-bag rows.")


def test_out_of_bag_leaves_out_the_rows_that_every_member_drew():
    run = scored(signal_table(1000), "bagging", {"validation": "out_of_bag"}, n_trees=1)
    assert len(run.validation.rows) / 1000 == pytest.approx(1 / np.e, abs=0.04)


def test_a_test_file_is_matched_by_name_and_a_new_class_counts_as_wrong(tmp_path):
    test = signal_table(50, seed=1)[["y", "kind", "strong", "noise"]]
    test.loc[0, "y"], test.loc[1, "y"], test.loc[2, "kind"] = "stranger", None, "new"
    test.to_csv(tmp_path / "test.csv", index=False)
    run = scored(signal_table(), testing={"validation": "test_file", "test_file": str(tmp_path / "test.csv")})
    known = test.dropna()
    kinds = known["kind"].map({"a": 0, "b": 1, "c": 2}).fillna(-1)
    decisions = run.model.decide(np.ascontiguousarray(np.column_stack([known["noise"], known["strong"], kinds])))
    assert run.model.rows[0] == 300
    assert run.validation.score == (np.array(["c000", "c001"])[decisions] == known["y"]).mean()
    assert how_measured(run.validation) == (
        'Measured on 49 rows: the test file "test.csv". Counted as wrong: 1 row of a class that training never saw.'
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda test: test.drop(columns="y"), 'no column "y"'),
        (lambda test: test.drop(columns="strong"), 'no column "strong"'),
        (lambda test: test.assign(y="other"), "occurs in training"),
        (lambda _: signal_table(), "All 300 rows"),
    ],
)
def test_a_test_file_that_does_not_fit_is_refused(tmp_path, spoil, message):
    spoil(signal_table(50)).to_csv(tmp_path / "test.csv", index=False)
    with pytest.raises(CoppiceError, match=message):
        scored(signal_table(), testing={"validation": "test_file", "test_file": str(tmp_path / "test.csv")})


def test_a_test_file_that_weighs_nothing_is_refused_for_its_weights(tmp_path):
    signal_table(50).assign(w=0).to_csv(tmp_path / "test.csv", index=False)
    testing = {"validation": "test_file", "test_file": str(tmp_path / "test.csv")}
    with pytest.raises(CoppiceError, match='a weight above 0 in "w"'):
        scored(signal_table().assign(w=2), testing=testing, weight="w")


def test_a_table_of_counts_is_scored_as_its_cases_would_be():
    frame = pd.DataFrame({"x": list("aabb"), "y": ["no", "yes", "no", "yes"], "n": [900, 100, 200, 800]})
    table, plan = planned(frame)
    plan = plan.with_role(["n"], Role.COUNT)
    run = grow_run(table, plan, Recipe.of("cart", {"pruning": "none"}, ValidationPlan()), Progress())
    validation = scoring.score_run(run, Progress()).validation
    assert (validation.score, validation.weights.sum(), validation.n_rows) == (pytest.approx(0.85), 2000, 4)
    assert validation.effective_rows > 1000


@pytest.mark.parametrize("validation", ["kfold", "holdout"])
@pytest.mark.parametrize("n_rows", [1, 2, 3])
def test_a_tiny_table_gets_a_headline(n_rows, validation):
    table, plan = planned(pd.DataFrame({"x": [1.5, 2.5, 9.5], "y": ["a", "b", "a"]})[:n_rows])
    run = grow_run(
        table,
        plan.with_role(["x"], Role.PREDICTOR),
        Recipe(validation=ValidationPlan(validation=validation)),
        Progress(),
    )
    run = scoring.score_run(run, Progress())
    assert ("training score" in scoring.headline(run)) == (n_rows == 1)


def test_pure_noise_gets_a_single_leaf_and_a_sentence_that_says_so():
    run = scored(signal_table(600).drop(columns=["strong", "kind"]))
    assert scoring.headline(run).startswith('No column explains "y" better than chance')


def test_a_score_that_cannot_fit_in_memory_is_refused_before_any_fold_is_grown(monkeypatch):
    run = grow_run(*planned(signal_table()), Recipe.of("cart", {}, ValidationPlan()), Progress())
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(available=100))
    with pytest.raises(CoppiceError, match="held-out rows"):
        scoring.score_run(run, Progress())


def test_scoring_stops_when_it_is_cancelled():
    run = grow_run(*planned(signal_table()), Recipe.of("cart", {}, ValidationPlan()), Progress())
    progress = Progress(lambda fraction, _: fraction > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        scoring.score_run(run, progress)


class AsEstimator:
    def __init__(self, model):
        self.model = model

    def fit(self):
        raise NotImplementedError

    def score(self, matrix, truth):
        decisions = self.model.decide(np.ascontiguousarray(matrix))
        return (
            (decisions == truth).mean() if self.model.schema.classifies else -np.sqrt(((decisions - truth) ** 2).mean())
        )


@pytest.mark.parametrize(("n_classes", "measure"), [(3, "accuracy"), (0, "rmse")])
def test_importance_agrees_with_scikit_learns(n_classes, measure):
    run = scored(signal_table(3000, n_classes), "forest", HOLDOUT, **FEW_TREES)
    ours = scoring.importance(run, Progress())
    rows = run.held_out
    theirs = permutation_importance(
        AsEstimator(run.model), run.data.matrix(rows), run.data.target[rows], random_state=0
    )
    assert ours.ranked(measure)[0] == ["strong", "kind", "noise"]
    np.testing.assert_array_less(np.abs(ours.harm[measure] - theirs.importances_mean), ours.margin[measure])


def test_a_column_that_was_only_memorised_is_not_important():
    importance = scoring.importance(scored(signal_table(1000), pruning="none"), Progress())
    harm, margin = importance.harm["accuracy"], importance.margin["accuracy"]
    assert list(harm > 1.5 * margin) == [False, True, True]


def test_the_pruning_curve_holds_each_sizes_own_scores():
    run = scored(signal_table(), testing=HOLDOUT)
    curve = scoring.pruning_curve(run, Progress())
    assert list(curve.n_leaves) == list(run.sizes.n_leaves)
    for rows, scores in [(run.held_out, curve.unseen), (run.train_rows, curve.training)]:
        trees = map(run.sizes.tree, range(len(run.sizes)))
        expected = [(tree.decide(run.data.matrix(rows)) == run.data.target[rows]).mean() for tree in trees]
        np.testing.assert_allclose(scores, expected)


def test_the_pruning_curve_of_an_unpruned_tree_shows_it_overfitting():
    curve = scoring.pruning_curve(scored(signal_table(600), pruning="none"), Progress())
    assert curve.training[-1] == 1
    assert curve.unseen[0] < curve.unseen[-1] < curve.unseen.max() < 0.95


def test_regions_follow_the_models_threshold():
    frame = signal_table()
    table, plan = planned(frame.assign(y=np.where(frame["strong"] > 0.5, "high", "low")))
    run = grow_run(table, plan.with_role(["strong"], Role.PREDICTOR), Recipe(), Progress())
    assert leading_columns(run.model)[0] == 1
    regions = decision_regions(run.model, run.data, 1, 2, Progress())
    clear = np.abs(regions.across.probes - 0.5) > 0.05
    assert regions.decisions.shape == (3, len(regions.across.probes))
    assert (regions.decisions[:, clear] == (regions.across.probes[clear] < 0.5)).all()


def test_a_run_without_its_rows_keeps_its_score_and_cannot_be_examined():
    run = replace(scored(signal_table()), data=None)
    assert scoring.score_run(run, Progress()) is run
    with pytest.raises(CoppiceError, match="needs the table"):
        scoring.importance(run, Progress())
