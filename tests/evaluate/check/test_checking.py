"""Check on new data, against figures worked out with pandas and scikit-learn."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

import engine
from engine import cli
from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.drawing.charts.check import draw_parts
from engine.drawing.style import chart_figure, numbers_of
from engine.evaluate.check.baseline import Baseline, gains_of
from engine.evaluate.check.chance import Shares, Stability, beyond_chance, distance_by_chance
from engine.evaluate.validation_plan import ValidationPlan
from engine.prepare.filters import RowFilter
from engine.project import growing, scoring
from engine.project.baselines import whole_rows
from engine.project.checking import check_run
from engine.project.document import Document
from engine.project.storage import load_project, save_project
from engine.reading.table import Table
from tests.populations import customers, grown, planned
from tests.tables import ROOT

RELEASED = ROOT / "tests" / "released" / "version-1"


def sample(seed, n_rows=1500, **change):
    return customers(n_rows, np.random.default_rng(seed), **change)


def checked(run, frame, **asked):
    return check_run(run, Table(frame), Progress(), **asked)


@pytest.fixture(scope="module")
def run():
    return grown(sample(0), "guided", max_leaves=5)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    path = tmp_path_factory.mktemp("check") / "first.coppice"
    engine.train(sample(0), "y", max_leaves=5).save(path)
    return path


@pytest.fixture
def command(capsys, tmp_path):
    def check(project, rows, *flags):
        if isinstance(rows, pd.DataFrame):
            rows.to_csv(rows := tmp_path / "new.csv", index=False)
        status = cli.main(["check", str(project), str(rows), "--json", *flags], None, None)
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return check


def test_the_stability_index_of_a_worked_example():
    then, now = Shares(np.array([0.5, 0.3, 0.2]), 1000), Shares(np.array([0.3, 0.3, 0.4]), 1000)
    found = Stability.of(then, now)
    assert found.value == pytest.approx(-0.2 * np.log(0.6) + 0.2 * np.log(2)) and found.word == "a moderate shift"
    assert distance_by_chance(then, now) == pytest.approx(5.991 * 2 / 1000, rel=0.02)
    assert Stability.of(then, now._replace(n_rows=10)).word == "could be chance"
    one_blank, eleven = (Shares(np.array([100, 117 - n, n]) / 217, 217) for n in (1, 11))
    assert Stability.of(one_blank, eleven, 0.05 / 16).word == "could be chance"


def test_a_deviate_must_stand_out_among_all_that_are_looked_at():
    assert beyond_chance(np.array([-2.1])).tolist() == [-1]
    assert beyond_chance(np.array([-2.1, 3.5, *[0] * 10])).tolist() == [0, 1, *[0] * 10]


def test_the_command_gives_the_figures_that_pandas_and_scikit_learn_do(project, command):
    model, old, new = engine.load(project), sample(0), sample(1, older=0.6)
    found, chances = command(project, new), model.predict_proba(new)["left"]
    assert found["n_rows"] == len(new)
    assert found["accuracy"] == pytest.approx((model.predict(new) == new["y"]).mean())
    assert found["auc"] == pytest.approx(roc_auc_score(new["y"] == "left", chances))
    then, now = (it.value_counts(normalize=True) for it in (model.predict_proba(old)["left"], chances))
    assert found["stability_index"] == pytest.approx(((now - then) * np.log(now / then)).sum())
    rates = (new["y"] == "left").groupby(chances).mean()
    for segment in found["segments"]:
        leaf = segment["rate_trained"]
        assert [segment[key] for key in ("share_then", "share_now", "rate_now")] == pytest.approx(
            [then[leaf], now[leaf], rates[leaf]]
        )
    assert found["columns"][0]["column"] == "age" and "mix of rows has shifted" in found["verdict"]


def test_without_outcomes_there_is_no_score_but_all_the_rest(project, command):
    for frame in (sample(1).drop(columns="y"), sample(1).assign(y=None)):
        found = command(project, frame)
        assert not {"accuracy", "auc", "rmse"} & found.keys() and "rate_now" not in found["segments"][0]
        assert found["stability_index"] < 0.02 and "no score" in " ".join(found["notes"])


def test_outcomes_that_are_blank_new_or_spelled_otherwise(project, command):
    new = sample(1)
    plain = command(project, new)
    assert command(project, new.assign(y=new["y"].str.upper()).rename(columns=str.title))["auc"] == plain["auc"]
    assert command(project, new.rename(columns={"y": "z"}), "--map", "y=z")["auc"] == plain["auc"]
    partly = command(project, new.assign(y=new["y"].where(new.index < 1000)))
    assert (partly["auc"], partly["stability_index"]) == (command(project, new[:1000])["auc"], plain["stability_index"])
    stranger = command(project, new.assign(y=new["y"].where(new.index < 1400, "died")))
    assert stranger["accuracy"] == pytest.approx(command(project, new[:1400])["accuracy"] * 14 / 15)
    renamed = command(project, new.replace({"y": {"left": "gone"}}))
    assert "accuracy" not in renamed and '"gone"' in " ".join(renamed["notes"])
    assert command(project, new[new["y"] == "left"])["auc"] is None


def test_a_file_that_can_not_be_checked_gets_a_plain_message(project, command, tmp_path):
    (empty := tmp_path / "empty.csv").write_text("")
    assert "empty" in command(project, empty)
    assert "no rows" in command(project, sample(1)[:0])
    assert '--map "spend=' in command(project, sample(1).drop(columns="spend"))
    in_cents = sample(1).assign(spend=lambda it: it["spend"] * 1000)
    assert "--any-unit" in command(project, in_cents) and command(project, in_cents, "--any-unit")["n_rows"] == 1500
    assert 'no column "month"' in command(project, sample(1), "--by", "month")
    assert "too few" in command(project, sample(1)[:12])["verdict"]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.coppice")), ids=lambda path: path.stem)
def test_every_model_of_a_released_project_can_be_checked(path, command):
    found = command(path, RELEASED / "new-rows.csv")
    assert sum(it["share_now"] for it in found["segments"]) == pytest.approx(1)
    n_cases = pd.read_csv(RELEASED / "new-rows.csv")["households"].sum() if path.stem == "weights" else found["n_rows"]
    assert sum(it["rows"] for it in found["segments"]) == pytest.approx(n_cases)


@pytest.mark.parametrize(("method", "kind"), [("cart", {}), ("boosting", {}), ("forest", {"numeric": True})])
def test_a_copy_without_the_data_tells_the_same(method, kind, tmp_path):
    whole = grown(sample(0, 900, **kind), method, **({"n_trees": 15} if method == "forest" else {}))
    save_project(Document().adding(whole), tmp_path / "bare.coppice", with_data=False)
    bare, new = load_project(tmp_path / "bare.coppice").run, sample(1, **kind)
    assert checked(bare, new).verdict == checked(whole, new).verdict and "still holds." in checked(bare, new).verdict
    moved = checked(bare, new.assign(age=new["age"] + 15))
    assert moved.moves[0].column.name == "age" and moved.whole.has_shifted
    if method != "cart":
        west = (sample(0, 900, **kind)["region"] == "west").mean()
        assert checked(bare, new.assign(region="west")).moves[0].text == f'"west": {west:.0%} then, 100% now'


@pytest.mark.parametrize(
    ("settings", "kind"),
    [({"pruning": "none", "min_leaf": 25}, {}), ({"weight": "weight"}, {"weighted": True}), ({}, {"numeric": True})],
    ids=["unpruned", "weighted", "numeric"],
)
def test_samples_of_the_same_population_are_rarely_marked(settings, kind):
    random, n_marked = np.random.default_rng(5), 0
    for _ in range(8):
        fitted = grown(customers(800, random, **kind), **settings)
        for _ in range(3):
            found = checked(fitted, customers(3000, random, **kind)).whole
            n_marked += bool(found.n_changed or found.score_mark or found.overall_mark)
    assert n_marked <= 3


def test_a_rate_that_changed_is_marked_in_its_own_segment(run):
    new = sample(2, 4000)
    leaves = run.model.leaf_number[
        run.model.ends(growing.encode(*planned(new)[:2], run.settings, Progress()).data.matrix())
    ]
    lowest = checked(run, new).whole.then.numbers[-1]
    new.loc[(leaves == lowest) & (new.index % 6 == 0), "y"] = "left"
    found = checked(run, new)
    assert found.whole.rate_marks.tolist() == [0] * (run.model.n_leaves - 1) + [1] and not found.whole.share_marks.any()
    assert "still holds" not in found.verdict
    assert checked(run, new.assign(y=new["y"].to_numpy()[::-1])).verdict.startswith("The tree does worse")


def test_shares_and_rates_are_weighted():
    weighed, new = grown(sample(0, weighted=True), weight="weight", max_leaves=3), sample(1, weighted=True)
    found = checked(weighed, new).whole
    assert (found.rates.rate * found.shares.shares).sum() == pytest.approx(
        np.average(new["y"] == "left", weights=new["weight"])
    )
    assert found.shares.n_rows == pytest.approx(new["weight"].sum() ** 2 / (new["weight"] ** 2).sum())
    assert "no fair earlier figures" in checked(weighed, new.drop(columns="weight")).verdict


@pytest.mark.parametrize("testing", ["kfold", "holdout"])
def test_rows_that_the_model_learned_from_do_not_flatter_its_score(testing):
    old, new = sample(0, 600), sample(1, 600)
    deep = grown(old, validation=ValidationPlan(validation=testing), pruning="none")
    own = checked(deep, old)
    assert own.whole.validation.score == pytest.approx(deep.validation.score) and "own rows" in own.verdict
    assert checked(deep, pd.concat([old, new])).whole.validation.score < deep.validation.score + 0.06


def test_by_month_finds_the_month_that_changed_and_drops_the_filter_that_chose_the_period():
    months = [
        sample(month, extra_risk=0.4 * (month == 3)).assign(day=pd.Timestamp(2025, month, 9)) for month in (1, 2, 3)
    ]
    table, plan, recipe = planned(pd.concat(months, ignore_index=True), ignore=["day"], max_leaves=6)
    plan = plan.with_filter("day", RowFilter("day", high=pd.Timestamp(2025, 1, 31).timestamp()))
    january = scoring.score_run(growing.grow_run(table, plan, recipe, Progress()), Progress())
    parted = check_run(january, table, Progress(), by="day").breakdown
    assert parted.parts.labels == ["2025-01", "2025-02", "2025-03"]
    assert [it.overall.rate[0] for it in parted.comparisons] == pytest.approx(
        [(it["y"] == "left").mean() for it in months]
    )
    assert [it.overall_mark for it in parted.comparisons] == [0, 0, 1] and parted.summary.endswith("2025-03")


def test_a_filter_applies_to_the_new_rows_and_formulas_are_worked_out():
    table, plan, recipe = planned(sample(0), formulas=[("double", "[spend] * 2")], ignore=["spend"], max_leaves=4)
    plan = plan.with_filter("region", RowFilter("region", labels=("west",)))
    west, new = growing.grow_run(table, plan, recipe, Progress()), sample(1)
    assert checked(west, new).whole.n_rows == (new["region"] == "west").sum()
    assert checked(west, new, unfiltered=True).whole.n_rows == len(new)
    assert checked(west, new, by="region").breakdown.parts.labels == ["north", "south", "west"]
    assert len(checked(west, new, by="double").breakdown.comparisons) == 10
    with pytest.raises(CoppiceError, match="no column"):
        checked(replace(west, validation=None), new, by="nothing")


def test_a_tree_that_splits_on_a_date_is_told_that_later_rows_all_go_one_way():
    def dated(seed, year):
        return sample(seed, 600).assign(day=pd.Timestamp(year, 1, 1) + pd.to_timedelta(np.arange(600) // 2, "D"))

    first = dated(0, 2024)
    first.loc[400:, "y"] = "left"
    timed = grown(first, max_leaves=3)
    assert checked(timed, dated(1, 2025)).notes[0].startswith('The model splits on the date "day"')
    assert "splits on the date" not in " ".join(checked(timed, dated(1, 2024)).notes)


def test_the_panels_of_a_chart_fill_it_and_every_category_on_show_is_named(run):
    new = sample(1).assign(shop=[f"Shop {it % 28}" for it in range(1500)])
    figure = chart_figure(partial(draw_parts, check=checked(run, new, by="shop")), (4.2, 4.4))
    figure.draw_without_rendering()
    assert all(axes.get_position().width > 0.3 for axes in figure.axes)
    assert len(figure.axes[0].get_yticklabels()) == len(figure.axes[0].lines[1].get_xdata()) < 28
    assert len(numbers_of(figure)) == 1 + 28


@pytest.mark.parametrize("method", ["adaboost", "committee"])
def test_an_ensemble_that_learns_its_rows_by_heart_sees_no_shift_in_more_of_the_same(method):
    frame = load_breast_cancer(as_frame=True).frame.rename(columns={"target": "y"}).iloc[:, 20:]
    for seed in range(3):
        rows = frame.sample(frac=1, random_state=seed, ignore_index=True)
        found = checked(grown(rows[:250], method, **({"n_trees": 12} if method == "adaboost" else {})), rows[250:])
        assert not found.whole.has_shifted and not found.whole.share_marks.any()
        assert "tenths are rough" in " ".join(found.notes)


def test_a_tenth_whose_cut_is_a_little_off_is_compared_with_the_same_ranks(run):
    scores, ones = np.linspace(0, 1, 1000), np.ones(1000)
    truth = (scores > 0.9).astype(float)
    then = Baseline.of_cuts(run.model.schema, 1, np.array([0.8, 0.9])).counted(
        scores, whole_rows(ones, False), truth, None
    )
    then = replace(then, shares=then.shares._replace(n_rows=100), gains=gains_of(scores, ones, truth))
    assert then.rates_to_beat(np.array([0.05, 0.15, 0.8])).rate == pytest.approx([1, 1 / 3, 0])
    # Chance could have moved the first cut by 2.5 × 0.03, and no further.
    assert then.rates_to_beat(np.array([0.6, 0.2, 0.2])).rate[0] == pytest.approx(0.1 / 0.175)
