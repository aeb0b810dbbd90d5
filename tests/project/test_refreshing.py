"""Refresh keeps a tree's splits and words, and counts it on other rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.data.encoding import encode_rows
from engine.edit import steering
from engine.model.rules import RuleWriter
from engine.prepare.roles import Role
from engine.project import refreshing, revising, scoring, segmenting
from engine.project.document import Document
from engine.project.nodes import workbench_for
from engine.project.run import detached
from engine.project.storage import load_project, save_project
from tests.populations import customers, grown, planned
from tests.tables import ROOT

OLD, NEW = (customers(900, np.random.default_rng(seed)) for seed in (0, 1))


def refreshed(run, frame, names=None, **roles):
    table, plan, _ = planned(frame, **roles)
    return scoring.score_run(refreshing.refresh_run(run, table, plan, Progress(), names), Progress())


def rules(run):
    return [RuleWriter(run.model).full_text(node) for node in range(run.model.n_nodes)]


def ends(run, frame):
    return run.model.ends(
        encode_rows(run.model.schema.columns, frame, run.model.needed_columns, run.model.used_columns)
    )


@pytest.fixture(scope="module")
def edited():
    """Split by region, north and south against west, and the west by spend."""
    run = grown(OLD, max_leaves=2)
    bench = workbench_for(run)
    tree = bench.split_at(bench.split_groups(bench.bare_root(), 0, 2, [[0, 1], [2]]), 2, 1, [70])
    run = revising.with_tree(run, tree)
    run = revising.with_tree(run, steering.annotate(steering.annotate(run.model, 0, "All"), 4, "Call them"))
    return revising.with_name(run, 4, "Big spenders")


def test_the_splits_and_words_stay_and_the_counts_are_the_new_rows(edited):
    run = refreshed(edited, NEW[["b", "y", "region", "spend"]])
    big = NEW[(NEW["region"] == "west") & (NEW["spend"] > 70)]
    assert rules(run) == rules(edited) and run.id != edited.id
    assert (run.model.notes, run.model.name_of(4)) == ({0: "All", 4: "Call them"}, "Big spenders")
    assert run.model.counts[4].tolist() == big["y"].value_counts()[["left", "stayed"]].tolist()
    assert (run.validation.method, run.validation.n_rows, run.validation.picks) == ("kfold", len(NEW), ())
    assert run.origin == ["The splits were kept from earlier rows.", "The tree was edited by hand."]


@pytest.mark.parametrize("method", ["guided", "cart", "c45", "chaid", "id3"])
@pytest.mark.parametrize("numeric", [False, True])
def test_every_tree_refreshed_on_its_own_rows_is_itself(method, numeric):
    if numeric and method in ("c45", "id3"):
        return pytest.skip("for classes only")
    frame = customers(500, np.random.default_rng(3), numeric=numeric)
    frame.loc[::9, "spend"], frame.loc[::11, "region"] = np.nan, None
    run = grown(frame, method, max_depth=3)
    again = refreshed(run, frame)
    assert np.allclose(again.model.counts, run.model.counts) and np.array_equal(ends(again, frame), ends(run, frame))
    assert not again.validation.is_unseen


def test_rows_that_chose_the_splits_are_counted_but_do_not_test_them():
    deep = grown(OLD, pruning="none", min_leaf=3)
    run = refreshed(deep, pd.concat([OLD, NEW], ignore_index=True).sample(frac=1, random_state=0))
    truly = (
        run.model.prediction[ends(run, later := customers(9000, np.random.default_rng(2)))] == (later["y"] == "stayed")
    ).mean()
    assert (run.model.rows[0], run.validation.n_rows) == (1800, 900)
    assert run.validation.score == pytest.approx(truly, abs=0.035)
    assert "flatter" in scoring.headline(refreshed(detached(deep), NEW)) and "flatter" not in scoring.headline(run)


def test_categories_that_are_respelled_new_or_absent(edited):
    frame = NEW.replace({"region": {"south": "east", "west": "WEST"}, "y": {"left": "Left"}})
    run = refreshed(revising.with_threshold(edited, 0.7), frame.rename(columns={"spend": "cost"}), {"spend": "cost"})
    assert rules(run)[1:3] == ["region is not WEST", "region is WEST"] or rules(run)[2] == "region is WEST"
    assert run.model.rows[1:3].tolist() == [(NEW["region"] != "west").sum(), (NEW["region"] == "west").sum()]
    assert "south" in run.model.schema.columns[2].keys and '"east"' in " ".join(run.remarks)
    assert (run.threshold, run.model.schema.classes[run.model.focus]) == (0.7, "Left")


def test_a_branch_without_rows_is_named_with_its_words_and_a_split_hands_on_its_note(edited):
    run = refreshed(edited, NEW[NEW["spend"] <= 70])
    assert run.model.n_leaves == 2 and '"Big spenders" and "Call them"' in run.remarks[0]
    west = refreshed(edited, NEW[NEW["region"] == "west"]).model
    assert (west.notes, west.name_of(2)) == ({0: "All", 2: "Call them"}, "Big spenders")


def test_a_table_that_does_not_suit_the_splits_is_refused(edited):
    with pytest.raises(CoppiceError, match='needs "spend"'):
        refreshed(edited, NEW.drop(columns="spend"))
    with pytest.raises(CoppiceError, match="no longer holds numbers"):
        refreshed(edited, NEW.assign(spend=NEW["region"] + "!"))
    assert refreshed(edited, NEW, ignore=["spend"]).plan.column("spend").role is Role.PREDICTOR


def test_it_is_steered_held_out_saved_and_opened_like_any_other(edited, tmp_path):
    table, plan, _ = planned(pd.concat([OLD, NEW[NEW["region"] != "south"]], ignore_index=True)[300:])
    run = refreshing.refresh_run(edited, table, plan, Progress())
    save_project(Document(table, plan).adding(run), tmp_path / "next.coppice")
    document = load_project(tmp_path / "next.coppice")
    scores = [scoring.score_run(it, Progress()) for it in (run, document.run)]
    assert document.run.refreshed == run.refreshed
    assert np.array_equal(*(it.validation.outputs for it in scores))
    assert segmenting.gains_table(document.updating(scores[1]), Progress()).cross_validated is not None
    assert scoring.pruning_curve(scores[1], Progress()).unseen is not None
    held = refreshing.with_holdout(scores[1], Progress())
    assert held.held_out.min() >= 600 and held.model.notes == edited.model.notes
    steered = revising.with_tree(held, workbench_for(held).split_at(held.model, 1, 0, [40]))
    assert (
        steered.validation.method == "holdout"
        and steered.model.name_of(steered.model.node_at((1, 1))) == "Big spenders"
    )


@pytest.mark.parametrize("name", ["edited", "costs", "date-parts", "weights", "balanced", "filters"])
def test_a_released_tree_is_refreshed(name):
    document = load_project(ROOT / "tests" / "released" / "version-1" / f"{name}.coppice")
    for run in (it for it in document.runs if not it.settings.is_ensemble):
        again = refreshing.refresh_run(detached(run), document.table, run.plan, Progress())
        assert again.model.n_leaves == run.model.n_leaves and again.model.notes == run.model.notes
        assert replace(again, validation=None).needs_score and scoring.score_run(again, Progress()).validation
