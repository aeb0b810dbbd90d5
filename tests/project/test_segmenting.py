"""The gains table, against pandas; and what must travel with it into every export."""

import csv
import runpy
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import engine
from engine.base.errors import CoppiceError
from engine.base.files import Guard
from engine.base.progress import Progress
from engine.drawing.options import TreeOptions
from engine.evaluate.segments.choices import Measure, SegmentChoices
from engine.evaluate.segments.columns import columns_of
from engine.export.gains_file import save_gains
from engine.prepare.filters import RowFilter
from engine.project import growing, revising, scoring, storage
from engine.project.exporting import export_run
from engine.project.nodes import workbench_for
from engine.project.segmenting import gains_table
from tests.rule_reader import meets


def survey():
    """Group a says yes 45 times in 100, but its yes rows weigh 2, so that its weighted rate is 90/145."""
    frame = pd.DataFrame({"group": ["a"] * 100 + ["b"] * 200, "y": ["yes"] * 45 + ["no"] * 235 + ["yes"] * 20})
    return frame.assign(w=np.where(frame.y == "yes", 2.0, 1.0), spend=np.arange(300.0))


def noisy(seed=0, n_rows=1500):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n_rows, 6)).round(2), columns=list("abcdef"))
    is_yes = random.random(n_rows) < np.where(frame.a > 0.5, 0.7, 0.1)
    return frame.assign(w=random.uniform(0.5, 2, n_rows), y=np.where(is_yes, "yes", "no"))


def project(frame, method="cart", **settings):
    document = engine.train(frame, "y", method, **settings)._project
    return document.updating(scoring.score_run(document.run, Progress()))


def figures(document):
    table = gains_table(document, Progress())
    return pd.DataFrame({it.key: list(map(it.value, range(len(table)))) for it in columns_of(table)})


def exported(document, path):
    export_run(document, path, picture=TreeOptions(layout="cards"))
    if path.suffix == ".xlsx":
        book = CalamineWorkbook.from_path(path)
        return str([book.get_sheet_by_name(name).to_python() for name in ("Rules", "About")])
    return path.read_text("utf-8")


@pytest.mark.parametrize(
    ("suffix", "weighted", "plain"),
    [
        *((it, "62%", "45%") for it in (".txt", ".dot", ".html", ".svg")),
        *((it, "0.62068", "0.45") for it in (".sql", ".py", ".xlsx")),
    ],
)
def test_every_export_has_the_weighted_rate_and_names_the_weight(suffix, weighted, plain, tmp_path):
    settings = {"pruning": "none", "max_depth": 1, "focus": "yes"}
    text = exported(project(survey(), weight="w", ignore=["spend"], **settings), tmp_path / f"a{suffix}")
    assert weighted in text and ("weighted by" in text.lower() or suffix == ".svg")
    control = exported(project(survey(), ignore=["w", "spend"], **settings), tmp_path / f"b{suffix}")
    assert plain in control and "weighted by" not in control.lower()


@pytest.mark.parametrize("suffix", [".txt", ".dot", ".html", ".sql", ".py", ".xlsx"])
def test_warnings_and_filters_travel_and_stay_text(suffix, tmp_path, monkeypatch):
    document, path = project(survey(), ignore=["w"], max_depth=1), tmp_path / f"tree{suffix}"
    assert "Only rows where" not in exported(document, path)
    monkeypatch.setattr(scoring, "warnings", lambda run: ('Beware of coding: nothing\n); """ boom(',))
    plan = replace(document.run.plan, filters=(RowFilter("spend", low=0.0),))
    text = exported(document.updating(replace(document.run, plan=plan)), path)
    assert "Beware of coding" in text and "Only rows where spend" in text
    if suffix == ".py":
        assert runpy.run_path(path)["predict"]({"group": "b", "spend": 150}) == "no"
    if suffix == ".sql":
        survey().to_sql("data", database := sqlite3.connect(":memory:"), index=False)
        assert len(pd.read_sql(text, database)) == 300


@pytest.mark.parametrize("suffix", [".txt", ".dot", ".html", ".svg", ".xlsx"])
def test_a_small_leaf_is_marked_with_its_range(suffix, tmp_path):
    def text(n_rows):
        frame = pd.DataFrame({"x": ["a"] * n_rows + ["b"] * 60, "y": ["yes"] * n_rows + ["no"] * 60})
        return exported(project(frame, pruning="none"), tmp_path / f"tree{suffix}").lower()

    assert ("small" in text(5) or "under 20" in text(5)) and ("57% to 100%" in text(5) or "0.5655" in text(5))
    assert not any(words in text(20) for words in ("small", "under 20", "how often it is right"))


@pytest.mark.parametrize("change", [{"balance_classes": True}, {"costs": {"yes": {"no": 9}}}])
def test_balancing_and_costs_move_decisions_and_leave_rates_and_lift_true(change):
    frame = pd.DataFrame({"x": ["a"] * 200 + ["b"] * 800, "y": ["yes"] * 26 + ["no"] * 968 + ["yes"] * 6})
    model = engine.train(frame, "y", pruning="none", **change)
    top = model.segments().iloc[0]
    assert (top.rate, top.lift) == pytest.approx((0.13, 0.13 / 0.032))
    assert model.predict_proba(frame).yes[0] == pytest.approx(0.13) and model.predict(frame)[0] == "yes"


def test_held_out_figures_measures_and_profit():
    frame = noisy()
    document = project(frame, weight="w", pruning="none", max_depth=2, min_leaf=50)
    run = growing.with_holdout(document.run, Progress())
    choices = SegmentChoices((Measure("b", "mean"), Measure("c", "sum"), Measure("gone", "sum")), 10, 3)
    document = replace(document.updating(run), segments=choices)
    table, held, trained = figures(document), frame.iloc[run.held_out], frame.iloc[run.train_rows]
    for _, row in table.iterrows():
        unseen, own = held[meets(row.rule, held)], trained[meets(row.rule, trained)]
        weights = own.w / trained.w.mean()
        assert row["held-out rows"] == len(unseen)
        assert row["held-out rate"] == pytest.approx(np.average(unseen.y == "yes", weights=unseen.w))
        assert row["held-out captured"] == pytest.approx(
            unseen.w[unseen.y == "yes"].sum() / held.w[held.y == "yes"].sum()
        )
        assert (row["measure 0"], row["measure 1"]) == pytest.approx(
            (np.average(own.b, weights=own.w), own.c @ weights)
        )
        assert row.profit == pytest.approx(weights.sum() * (10 * row.expected - 3))
    assert table.iloc[-1][["cumulative rows", "cumulative captured", "cumulative lift"]].tolist() == pytest.approx(
        [len(trained), 1, 1]
    )
    assert gains_table(document, Progress()).n_to_take == (table.expected > 0.3).sum() > 0
    dear = replace(document, segments=replace(choices, cost_per_row=11))
    assert gains_table(dear, Progress()).summary == "No segment is expected to make a profit."


def test_a_real_split_is_steady_and_splits_of_noise_are_mostly_shaky():
    table = gains_table(project(noisy(), pruning="none", max_depth=3, min_leaf=30), Progress())
    of_noise = table.shared[1:][~np.isnan(table.shared[1:])]
    assert table.shared[0] == 1 and (of_noise <= 0.5).mean() >= 0.5
    assert any(table.steadiness(row).startswith("Shaky at ") for row in range(len(table)))
    assert figures(project(noisy(), max_depth=1)).steadiness.tolist() == ["Steady", "Steady"]


def test_an_ensemble_has_tenths_of_its_score_on_unseen_rows():
    frame = noisy(n_rows=600).drop(columns="w").sort_values("y")
    tenths = engine.train(frame, "y", "forest", n_trees=5).segments()
    assert tenths.leaf.tolist() == list(range(1, 11)) and set(tenths.rows) == {60}
    assert tenths.rate.mean() == pytest.approx((frame.y == "yes").mean()) and tenths.captured.sum() == pytest.approx(1)
    assert 0.5 < tenths.rate[0] < 0.9 and 0 < tenths.rate[9] < 0.25  # on its own rows, a forest would give 1 and 0


def test_names_and_choices_last_through_resizing_steering_and_saving(tmp_path):
    document = project(noisy(), ignore=["w"], pruning="none", max_depth=2, min_leaf=50)
    leaf = document.run.model.leaves[-1]
    named = revising.with_name(document.run, leaf, " Big  spenders ")
    shrunk = revising.with_size(named, 1)
    assert not any(map(shrunk.model.name_of, range(shrunk.model.n_nodes)))
    choices = SegmentChoices((Measure("b", "sum"),), 4.5, 1)
    storage.save_project(replace(document.updating(shrunk), segments=choices), tmp_path / "p.coppice")
    opened = storage.load_project(tmp_path / "p.coppice")
    regrown = revising.with_size(opened.run, named.step)
    assert regrown.model.name_of(leaf) == "Big spenders" and opened.segments == choices
    tree, bench = regrown.model, workbench_for(regrown)
    parent = tree.parent[leaf]
    moved, other = (
        bench.split_at(tree, parent, column % 6, [1.0]) for column in (tree.column[parent], tree.column[parent] + 1)
    )
    assert revising.with_tree(regrown, moved).model.name_of(leaf) == "Big spenders"
    assert revising.with_tree(regrown, other).model.name_of(leaf) == ""


def test_files_hold_full_values_and_spare_the_source(tmp_path):
    document = project(survey(), weight="w", ignore=["spend"], pruning="none", focus="yes")
    document = document.updating(revising.with_name(document.run, document.run.model.leaves[0], "=1+1"))
    table = gains_table(document, Progress())
    for name in ("s.csv", "s.xlsx"):
        save_gains(table, tmp_path / name, Guard(), Progress(), decimal=",")
    with (tmp_path / "s.csv").open(encoding="utf-8-sig") as file:
        top = next(csv.DictReader(file, delimiter=";"))
    assert (top["Name"], top["Rows"], top["Rate"]) == ("'=1+1", "100", "0,620689655172414") and "weighted" in top[
        "Notes"
    ]
    top = dict(zip(*CalamineWorkbook.from_path(tmp_path / "s.xlsx").get_sheet_by_index(0).to_python()[:2], strict=True))
    assert (top["Name"], top["Rate"]) == ("=1+1", pytest.approx(90 / 145, abs=1e-15))
    with pytest.raises(CoppiceError, match="rows come from"):
        save_gains(table, tmp_path / "s.csv", Guard().keeping([tmp_path / "s.csv"]), Progress())


def test_units_and_whole_numbers_are_kept_in_a_copy_without_the_data(tmp_path):
    frame = pd.DataFrame({"Year": np.arange(1970, 2010), "y": np.arange(40) > 7})
    engine.train(frame, "y").save(tmp_path / "p.coppice", with_data=False)
    assert engine.load(tmp_path / "p.coppice").segments().rule[0] == "Year is 1977 or earlier"
