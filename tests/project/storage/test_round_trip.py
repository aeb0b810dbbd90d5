from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from engine.base.progress import Progress
from engine.data.schema import Kind
from engine.edit import steering
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.methods import METHODS, resolve
from engine.prepare.advising import suggest_plan
from engine.prepare.filters import RowFilter
from engine.prepare.plan import Plan
from engine.prepare.roles import ColumnPlan, Role
from engine.project import revising
from engine.project.comparing import comparable
from engine.project.document import Document
from engine.project.run import Run
from engine.project.scoring import headline, score_run
from engine.project.storage import load_project, save_project
from engine.reading.files import read_pasted, read_table
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from resources import FORMAT_SAMPLES
from tests.project.storage.projects import assert_same, grown, mixed_table, plan_for, project_of, unpack
from tests.random_trees import chain
from tests.tables import shared_path


@pytest.fixture
def saved_and_loaded(tmp_path):
    def round_trip(document, **options):
        save_project(document, tmp_path / "saved.coppice", **options)
        return load_project(tmp_path / "saved.coppice")

    return round_trip


@pytest.mark.parametrize(
    ("method", "target"),
    [
        (method, target)
        for method in METHODS
        for target in ("two", "three", "amount")
        if not (target == "amount" and method in ("id3", "c45"))
    ],
)
def test_every_model_survives_exactly(saved_and_loaded, method, target):
    run = grown(method, target, n_trees=4, cp=0.01)
    document = project_of(run)
    loaded = saved_and_loaded(document)
    assert_same(document, loaded)
    matrix = run.data.matrix()
    assert run.model.n_leaves > 1
    np.testing.assert_array_equal(loaded.run.model.outputs(matrix), run.model.outputs(matrix))
    np.testing.assert_array_equal(loaded.run.model.decide(matrix), run.model.decide(matrix))


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "forest", "rule": "majority", "quorum": 4, "testing": ValidationPlan(validation="out_of_bag")},
        {"method": "bagging", "base": "c45", "rule": "product", "costs": (("=yes", "O'no", 3),)},
        {"method": "stacking", "stacker": "tree", "stack_on": "holdout"},
        {"method": "subspace", "subspaces": "blocks", "testing": ValidationPlan(validation="none")},
        {"pruning": "reduced_error", "balance_classes": True, "testing": ValidationPlan(folds=2)},
        {"method": "id3", "discretise": "kmeans", "costs": (("=yes", "O'no", 0),)},
    ],
)
def test_unusual_settings_survive(saved_and_loaded, settings):
    document = project_of(grown(n_trees=4, **settings))
    assert_same(document, saved_and_loaded(document))


def test_edits_notes_roles_colours_and_view_survive(saved_and_loaded):
    plan = plan_for("two").with_role(["count"], Role.COUNT).with_date_parts(["day"], True)
    plan = plan.with_order("grade", ["high", "middle", "low"]).with_kind(["twin"], Kind.CATEGORY)
    plan = plan.with_filter("東京", RowFilter("東京", ("R&D",), excludes=True, keep_missing=True))
    plan = plan.with_filter("size ≤ <b>", RowFilter("size ≤ <b>", low=20.5))
    first = grown(plan=plan, pruning="none")
    tree = steering.annotate(steering.cut_back(first.model, 1), 2, "Call <these>\nfirst")
    edited = score_run(revising.with_tree(first, tree), Progress())
    resized = score_run(revising.with_threshold(revising.with_size(grown(), 1), 0.3), Progress())
    document = project_of(edited, resized, colours={"=yes": "#12ab34"}, view={"page": "Rules", "tree": {"at": [1.5]}})
    loaded = saved_and_loaded(replace(document, current=edited.id))
    assert_same(replace(document, current=edited.id), loaded)
    assert loaded.run.edited and loaded.run.model.notes == {2: "Call <these>\nfirst"}


def test_the_rows_of_a_test_file_outlive_the_file(saved_and_loaded, tmp_path):
    mixed_table(40).frame.to_csv(tmp_path / "test.csv", index=False)
    document = project_of(grown(testing=ValidationPlan(validation="test_file", test_file=str(tmp_path / "test.csv"))))
    (tmp_path / "test.csv").unlink()
    assert_same(document, saved_and_loaded(document))


def test_a_chain_5000_deep_survives(saved_and_loaded):
    document = Document().adding(
        Run(title="Chain", settings=resolve("cart", {}, True), model=replace(chain(5000), focus=1))
    )
    assert_same(document, saved_and_loaded(document))


def test_a_table_survives_with_its_import_choices(saved_and_loaded):
    options = ReadOptions(decimal="comma", missing=("-9",), as_text=("code",))
    pasted = read_pasted("code\tprice\tsold\n007\t1,5\t03/04/2025\n008\t-9\t\n009\t2\t13/04/2025\n", options)
    for table in (pasted, read_table(FORMAT_SAMPLES / "loans.parquet")):
        document = Document(table, suggest_plan(table))
        assert_same(document, saved_and_loaded(document))


def test_text_survives_however_it_is_held(saved_and_loaded):
    texts = pd.Series(["skipped", "", "two\nlines\0", None, "東京 😀"])
    columns = {"text": texts, "blank": texts.where(texts == ""), "none": texts.where(texts == "?")}
    columns["sliced"] = pd.Categorical.from_codes([0, 1, 1, -1, 0], pd.Index(["a", "bb", "ccc"])[1:])
    table = Table(pd.DataFrame(columns))
    document = Document(table, Plan(tuple(ColumnPlan(name, Kind.CATEGORY, Role.PREDICTOR) for name in columns)))
    assert_same(document, saved_and_loaded(document))


@pytest.mark.parametrize("name", ["parquet_alltypes_plain.parquet", "haven_umlauts.sav", "readr_challenge.csv"])
def test_real_tables_survive(saved_and_loaded, name):
    table = read_table(shared_path("files", name))
    document = Document(table, suggest_plan(table))
    assert_same(document, saved_and_loaded(document))


def test_without_data_the_model_and_its_score_stay_and_the_rows_go(saved_and_loaded, tmp_path):
    run = grown("forest", n_trees=3)
    table = replace(mixed_table(), path=Path("secret folder", "customers.csv"))
    loaded = saved_and_loaded(replace(project_of(run), table=table), with_data=False)
    assert loaded.table is None and loaded.run.data is None
    assert np.array_equal(run.model.outputs(run.data.matrix()), loaded.run.model.outputs(run.data.matrix()))
    assert headline(loaded.run) == headline(run)
    manifest, entries = unpack(tmp_path / "saved.coppice")
    assert "secret folder" not in str(manifest)
    cell = table.frame["amount"].to_numpy()[:1].tobytes()
    assert not any(cell in content for content in entries.values())
    saved_and_loaded(project_of(run))
    assert any(cell in content for content in unpack(tmp_path / "saved.coppice")[1].values())


@pytest.mark.parametrize("weighing", [{}, {"weight": "count"}, {"weight": "count", "weights_are_counts": True}])
def test_without_data_the_same_models_are_still_compared_row_by_row(saved_and_loaded, weighing):
    alike = {"testing": ValidationPlan(folds=2), "cp": 0.01, **weighing}
    runs = grown(**alike), grown("forest", n_trees=3, **alike), grown(seed=1, **alike)
    loaded = saved_and_loaded(project_of(*runs), with_data=False).runs
    assert [entry.id for entry in comparable(loaded, loaded[0])] == [runs[0].id, runs[1].id]
    assert loaded[0].validation.n_rows == runs[0].validation.n_rows == 160

    def outcomes(tree, forest, _):
        return list(zip(tree.validation.truth, tree.validation.decisions, forest.validation.decisions, strict=True))

    assert outcomes(*loaded) != outcomes(*runs) and sorted(outcomes(*loaded)) == sorted(outcomes(*runs))


def test_the_file_is_only_json_and_plain_arrays(saved_and_loaded, tmp_path):
    saved_and_loaded(project_of(grown()))
    manifest, entries = unpack(tmp_path / "saved.coppice")
    assert (manifest["format"], manifest["version"]) == ("coppice-project", 2)
    with ZipFile(tmp_path / "saved.coppice") as archive:
        assert archive.namelist() == ["project.json", *(f"arrays/{number}" for number in range(len(entries)))]
    twin = next(column for column in manifest["table"]["columns"] if column["name"] == "twin")["values"]
    assert np.frombuffer(entries[f"arrays/{twin['array']}"], "<f8").tolist() == mixed_table().frame["twin"].tolist()
