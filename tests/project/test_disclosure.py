"""What leaves in an export. Each secret stands where a user would not expect it to be passed on."""

from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base.progress import Progress
from engine.evaluate.validation_plan import ValidationPlan
from engine.export.formats import FORMATS
from engine.prepare.advising import suggest_plan
from engine.prepare.filters import RowFilter
from engine.prepare.roles import Role
from engine.project import disclosure, growing, scoring
from engine.project.document import Document
from engine.project.exporting import export_run
from engine.project.recipe import Recipe
from engine.project.run import detached
from engine.project.storage import save_project
from tests.export.runners import coppice, read_sheet


def written(path, seed):
    rng, n = np.random.default_rng(seed), 120
    age = rng.integers(20, 80, n)
    frame = pd.DataFrame(
        {
            "name": [f"SECRET{seed} {row}" for row in range(n)],
            "comment": [f'SECRET, who said "no" at great length on day {row} of the trial' for row in range(n)],
            "ward": rng.choice(["SECRET east", "SECRET East", "SECRET west", "SECRET west", "SECRET north"], n),
            "code": ["SECRET" if row % 40 == 0 else str(row % 7) for row in range(n)],
            "age": age,
            "stayed": np.where(age + rng.normal(0, 10, n) > 50, "yes", "no"),
        }
    )
    path.write_text(f"SECRET title\n\n{frame.to_csv(index=False)}\nPrepared by SECRET\n", "utf-8")
    return path


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    table = engine.read_table(written(folder / "clinic.csv", 0))
    plan = suggest_plan(table, "stayed").with_role(["ward", "code"], Role.IGNORED)
    plan = plan.with_filter("name", RowFilter("name", ("SECRET0 5",), excludes=True))
    testing = ValidationPlan(validation="test_file", test_file=str(written(folder / "test.csv", 1)))
    run = growing.grow_run(table, plan, Recipe(validation=testing), Progress())
    assert all("SECRET" in " ".join(said) for said in (table.notes, plan.remarks, run.remarks))
    return Document(table, plan).adding(scoring.score_run(run, Progress()))


def content_of(path):
    if not is_zipfile(path):
        return path.read_bytes()
    with ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


@pytest.mark.parametrize("suffix", FORMATS)
def test_no_export_holds_a_cell_from_outside_the_models_columns(document, suffix, tmp_path):
    export_run(document, path := tmp_path / f"out{suffix}")
    assert b"SECRET" not in content_of(path)


def test_the_report_still_counts_what_was_left_out(document):
    summary = disclosure.data_summary(document, document.run.model, Progress())
    assert {"Left out row 1 above the table.", 'Left out: "comment" is free text.'} <= set(summary.notes)
    assert {it.name: it.values for it in summary.columns}["name"] == "119 values"
    assert disclosure.filters_in_words(document.plan) == ["name is not among 1 chosen value"]


def test_the_workbook_holds_the_models_columns_and_those_asked_for(document, tmp_path):
    save_project(document, project := tmp_path / "p.coppice")
    out = tmp_path / "out.xlsx"
    for write, columns in [
        (lambda: engine.load(project).export(out), ["age", "stayed"]),
        (lambda: export_run(document.updating(detached(document.run)), out), ["age", "stayed"]),
        (lambda: engine.load(project).export(out, columns=["NAME"]), ["name", "age", "stayed"]),
        (lambda: coppice("export", project, "--out", out, "--column", "ward"), ["ward", "age", "stayed"]),
    ]:
        write()
        sheet = read_sheet(out, "Data")
        assert list(sheet.columns[: len(columns) + 1]) == [*columns, "prediction"] and len(sheet) == 119
    assert 'Did you mean "ward"' in coppice("export", project, "--out", out, "--column", "wards", status=2)
    assert "holds no rows" in coppice("export", project, "--out", tmp_path / "o.sql", "--column", "ward", status=2)
