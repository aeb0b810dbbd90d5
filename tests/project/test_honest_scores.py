"""A score is of rows that the model could not have known, and says what kind of rows those were."""

import json

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.data.dataset import encode_table
from engine.data.sample import assign_folds, hold_out, sample_for
from engine.evaluate.verdict import how_measured, score_text
from engine.learn.ensembles.bags import Bags
from engine.project import revising
from engine.project.scoring import headline, score_run, warnings
from tests.evaluate.cases import customers, drifting, noise_table, scored, signal_table
from tests.tables import reference, sample


def people(seed=0):
    """Few categories, so nearly every row has many twins."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.choice(list(values), 1500) for name, values in enumerate(["abcd", "mf", "xy"])})
    return frame.rename(columns=str).assign(y=np.where((frame[1] == "f") ^ (random.random(1500) < 0.22), "yes", "no"))


def train_json(capsys, path, *words):
    assert cli.main(["train", str(path), "--target", "y", "--json", *words], None, None) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("method", "validation"),
    [("cart", "kfold"), ("c45", "holdout"), ("forest", "out_of_bag"), ("boosting", "kfold"), ("stacking", "holdout")],
)
def test_a_coin_toss_for_each_customer_scores_as_a_coin_toss(method, validation):
    run = scored(customers(0, 200), method, {"validation": validation}, n_trees=12)
    assert run.validation.interval[0] < 0.55 and run.validation.score < 0.66
    assert "on unseen customers" in headline(run)
    assert run.validation.effective_rows < 0.5 * run.validation.n_rows


def test_groups_stay_together_wherever_rows_are_set_aside_or_drawn_whatever_their_order():
    frame = customers(1, 60).drop(index=range(0, 240, 7))
    frame.loc[frame.index[:5], "customer_id"] = np.nan
    results = []
    for table in (frame, frame.sample(frac=1, random_state=1)):
        data = encode_table(table, "y", group="customer_id")
        rows = np.arange(data.n_rows)
        drawn = [assign_folds(data, rows, 5, 0), hold_out(data, rows, 0.3, 0), Bags(data, sample_for(data), 0).times(3)]
        results.append(pd.DataFrame(np.column_stack(drawn), table.index).sort_index())
        assert (results[-1].groupby(frame["customer_id"]).nunique() == 1).all(axis=None)
        assert results[-1][0].value_counts().min() > 30
    pd.testing.assert_frame_equal(*results)


def test_noise_pasted_twice_is_at_chance():
    run = scored(pd.concat([noise_table(300, 5, 0)] * 2, ignore_index=True), "forest", n_trees=15)
    assert not run.plan.suggestions
    assert run.validation.score < 0.58 and "copied rows kept together" in how_measured(run.validation)


def test_rows_that_repeat_by_themselves_are_not_grouped():
    run = scored(people())
    assert run.data.groups is None and run.validation.score == pytest.approx(0.78, abs=0.02)


def test_rows_that_are_equal_because_one_column_has_few_values_are_no_copies():
    assert (
        encode_table(sample("penguins")[["flipper_length_mm", "species"]], "species", group_copies=True).copies is None
    )


@pytest.mark.parametrize("name", ["vote", "soybean", "iris", "labor"])
def test_alike_rows_of_a_real_table_are_no_copies(name):
    assert encode_table(*reference(name), group_copies=True).copies is None


def test_the_verdict_leads_with_the_latest_rows_where_they_are_clearly_worse():
    run = scored(drifting())
    assert run.validation.score > 0.8 > 0.2 > run.validation.latest.score
    assert headline(run).startswith(f"{run.validation.latest.score:.0%} right on the latest rows, from 2024-04-25 on")
    assert score_text(run.validation).endswith("(latest)") and headline(run).startswith(warnings(run)[0])


def test_a_steady_pattern_is_also_tested_on_the_latest_rows_without_a_warning():
    run = scored(drifting(flips=False))
    assert run.validation.latest.score > 0.8 and "latest" not in headline(run) and not warnings(run)
    assert "On the latest rows, from 2024-04-25 on" in how_measured(run.validation)


@pytest.mark.parametrize("measure", ["accuracy", "auc"])
def test_the_likely_range_allows_for_a_drift_too_slight_to_lead_with(measure):
    day, x = np.arange(1000), np.random.default_rng(0).normal(size=1000)
    is_right = day % np.where(day < 800, 10, 7) > 0
    frame = pd.DataFrame({"day": pd.to_datetime(day, unit="D"), "x": x, "y": (x > 0) == is_right})
    run, truth = scored(frame, cp=0.05, measure=measure), 6 / 7  # the accuracy of "x > 0" from now on, and so its AUC
    low, high = run.validation.range_on_new_rows(run.validation.lead)
    assert not warnings(run) and low < min(truth, run.validation.lead.interval[0] - 0.02) < high
    assert f"likely {run.validation.lead.measure.figure(low, False)} to" in headline(run)


def test_latest_rows_without_the_rare_class_have_no_auc_to_warn_of():
    frame = drifting(flips=False)
    frame.loc[470:, "x"] = frame["x"].clip(upper=1)
    run = scored(frame.assign(y=frame["x"] > 1.8))
    assert run.validation.lead.measure.name == "auc" and run.validation.latest.auc == () and not warnings(run)


@pytest.mark.parametrize(("name", "is_timed"), [("year", True), ("year_built", False), ("weight", False)])
def test_a_year_tells_the_time_unless_it_is_an_age(name, is_timed):
    frame = drifting().assign(day=2000 + np.arange(600) // 30).rename(columns={"day": name})
    assert (scored(frame, cp=0.01).validation.latest is not None) == is_timed


def test_the_user_can_test_from_a_date():
    run = scored(drifting(), testing={"validation": "latest", "test_from": "2024-01-01"})
    assert run.held_out.tolist() == list(range(365, 600)) and run.model.rows[0] == 365
    assert '"day" is 2024-01-01 or later' in how_measured(run.validation)
    with pytest.raises(CoppiceError, match="are none of the rows"):
        scored(drifting(), testing={"validation": "latest", "test_from": "2030-01-01"})


def test_in_a_panel_the_latest_rows_are_of_customers_that_were_not_learned_from():
    frame = customers(0, 100).assign(year=np.tile([2020, 2021, 2022, 2023], 100))
    run = scored(frame, testing={"validation": "latest"})
    learned, tested = frame.iloc[run.train_rows], frame.iloc[run.held_out]
    assert (learned["year"].max(), tested["year"].min(), len(tested)) == (2022, 2023, 30)
    assert not set(learned["customer_id"]) & set(tested["customer_id"])


def test_a_column_can_mark_the_test_rows_and_is_no_predictor():
    frame = signal_table().assign(part=np.where(np.arange(300) % 3, "Train", "TEST"))
    run = scored(frame, testing={"validation": "marked", "test_column": "Part"})
    assert run.held_out.tolist() == list(range(0, 300, 3))
    assert "part" not in [column.name for column in run.model.schema.columns]
    with pytest.raises(CoppiceError, match='Say which value of "kind"'):
        scored(frame, testing={"validation": "marked", "test_column": "kind"})


def test_the_overlap_with_a_test_file_is_counted_and_left_out(tmp_path):
    frame, path = signal_table(400), tmp_path / "april.csv"
    frame[250:].to_csv(path, index=False)
    run = scored(frame[:300], testing={"validation": "test_file", "test_file": str(path)})
    assert run.validation.n_rows == 100 and "50 of the test file's 150 rows" in run.remarks[0]
    with pytest.raises(CoppiceError, match="All 150 rows of the test file"):
        scored(frame, testing={"validation": "test_file", "test_file": str(path)})


def test_a_test_file_keeps_rows_that_are_alike_by_chance_and_loses_customers_that_were_learned_from(tmp_path):
    testing = {"validation": "test_file", "test_file": str(tmp_path / "new.csv")}
    people(1)[:500].to_csv(tmp_path / "new.csv", index=False)
    assert scored(people(), testing=testing).validation.n_rows == 500
    frame = customers(0, 100)
    frame[238:].to_csv(tmp_path / "new.csv", index=False)
    assert scored(frame[:238], testing=testing).validation.n_rows == 160


def test_what_was_picked_by_its_score_is_marked():
    tree, forest = scored(signal_table()), scored(signal_table(), "forest", n_trees=5)
    assert "picked" not in headline(tree) + headline(forest) + score_text(tree.validation)
    changes = {
        "size": revising.with_size(tree, tree.step + 1),
        "threshold": revising.with_threshold(tree, 0.3),
        "rule": revising.with_rule(forest, "max"),
        "model": revising.with_pick(forest, "model"),
    }
    for what, changed in changes.items():
        for run in (score_run(changed, Progress()), *[changed] * bool(changed.validation)):
            assert f"The {what} was picked" in headline(run) and f"The {what} was picked" in warnings(run)[0]
            assert score_text(run.validation).endswith("(picked)")
    assert not score_run(revising.with_size(changes["size"], tree.step), Progress()).validation.picks


def test_the_words_match_the_measure():
    run = scored(signal_table(n_classes=0))
    errors = run.validation.truth - run.validation.decisions
    assert headline(run).startswith(
        f"Off by {np.abs(errors).mean():.3g} on average on unseen rows. RMSE {np.sqrt((errors**2).mean()):.3g} (likely"
    )


@pytest.mark.parametrize("method", ["cart", "forest", "boosting", "adaboost"])
def test_balancing_finds_the_rare_class_and_leaves_probabilities_true(method):
    frame = signal_table(800).assign(y=lambda it: np.where(it["strong"] + it["noise"].to_numpy()[::-1] > 2.2, "b", "a"))
    plain, run = (scored(frame, method, {"folds": 3}, n_trees=20, balance_classes=it) for it in (False, True))
    assert run.validation.outputs[:, 1].mean() == pytest.approx((frame["y"] == "b").mean(), abs=0.03)
    assert run.validation.confusion[1, 1] > plain.validation.confusion[1, 1]
    assert "With the classes balanced" in headline(run) and "cost" not in headline(run)


def test_the_command_line_names_the_group_the_latest_score_and_rows_without_a_target(tmp_path, capsys):
    frame, path = customers(0, 60), tmp_path / "table.csv"
    frame.loc[:2, "y"] = None
    frame.to_csv(path, index=False)
    facts = train_json(capsys, path)
    assert (facts["group"], facts["latest"], facts["n_leaves"]) == ("customer_id", None, 1)
    assert 'Left out: 3 rows with no value for "y".' in facts["notes"]
    again = train_json(capsys, path, "--set", "group=none")
    assert again["group"] is None and again["accuracy"] > 0.8 and "customer_id" not in again["predictors"]
    drifting().to_csv(path, index=False)
    assert train_json(capsys, path)["latest"] < 0.2


def test_the_command_line_can_take_a_column_as_it_is(tmp_path, capsys):
    frame, path = signal_table(100), tmp_path / "table.csv"
    frame.assign(y=pd.factorize(frame["kind"])[0]).to_csv(path, index=False)
    facts = train_json(capsys, path)
    assert (facts["task"], facts["predictors"]) == ("classification", ["noise", "strong"])
    facts = train_json(capsys, path, "--as-is", "Kind", "--as-is", "y")
    assert (facts["task"], facts["predictors"]) == ("regression", ["noise", "strong", "kind"])
