"""A project opens from the schema that it stored, and takes its caches with it when it goes."""

import gc
import weakref
from dataclasses import replace

import pytest

from engine.base.progress import Progress
from engine.data import derivation
from engine.project.growing import grow_run
from engine.project.recipe import Recipe
from engine.project.scoring import score_run
from engine.project.storage import load_project, save_project
from tests.evaluate.cases import planned, signal_table
from tests.project.storage.projects import assert_same, grown, mixed_table, project_of
from tests.tables import ROOT


def test_a_date_part_that_a_later_release_adds_leaves_a_released_file_whole(monkeypatch):
    monkeypatch.setitem(derivation.DATE_PARTS, "half", ("H1", "H2"))
    run = load_project(ROOT / "tests" / "released" / "version-1" / "date-parts.coppice").run
    assert run.data.schema is run.model.schema and not run.remarks


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.iloc[:-1],
        lambda frame: frame.assign(grade=frame["grade"].cat.rename_categories({"low": "least"})),
    ],
)
def test_a_model_that_no_longer_matches_its_table_is_kept_apart_with_a_remark(change, tmp_path):
    document = project_of(grown())
    save_project(
        replace(document, table=replace(mixed_table(), frame=change(mixed_table().frame))), tmp_path / "p.coppice"
    )
    run = load_project(tmp_path / "p.coppice").run
    assert run.data is None and "no longer matches" in run.remarks[-1]
    assert_same(document.run.model, run.model)
    assert run.validation.score == document.run.validation.score


def test_a_run_keeps_choices_that_had_no_effect_on_it(tmp_path):
    recipe = Recipe("c45", "boosting", {"n_trees": 2, "confidence": 0.1})
    run = grow_run(mixed_table(), grown().plan, recipe, Progress())
    save_project(project_of(run), tmp_path / "p.coppice")
    assert load_project(tmp_path / "p.coppice").run.recipe == run.recipe == recipe


def test_the_folds_models_die_with_the_project():
    run = score_run(grow_run(*planned(signal_table(100)), Recipe(), Progress()), Progress())
    fold_model = weakref.ref(run.cache.get((run.id, 0), lambda: pytest.fail("not remembered"), len))
    assert fold_model() is not None
    del run
    gc.collect()
    assert fold_model() is None
