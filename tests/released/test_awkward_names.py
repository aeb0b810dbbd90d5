"""Every release must open this file, and its models must answer as they did when it was saved. Never rewrite either."""

import json
from pathlib import Path

import pytest

from engine.data.encoding import encode_rows
from engine.project.storage import load_project, save_project
from tests.project.storage.projects import assert_same

PROJECT = Path(__file__).with_name("awkward-names.coppice")
ANSWERS = json.loads(PROJECT.with_suffix(".json").read_text())


@pytest.fixture(scope="module")
def document():
    return load_project(PROJECT)


@pytest.mark.parametrize("title", ANSWERS)
def test_its_models_answer_as_they_did(document, title):
    run, expected = next(run for run in document.runs if run.title == title), ANSWERS[title]
    model, rows = run.model, document.table.frame.head(len(expected["decisions"]))
    matrix = encode_rows(model.schema.columns, rows, model.needed_columns, model.used_columns)
    assert model.decide(matrix).tolist() == pytest.approx(expected["decisions"], abs=1e-6)
    assert model.outputs(matrix)[:, 0].tolist() == pytest.approx(expected["first_output"], abs=1e-6)
    assert run.validation.score == pytest.approx(expected["score"]) and run.data is not None


def test_the_work_around_them_is_there_and_can_be_saved_again(document, tmp_path):
    run, plan = document.run, document.plan
    assert (run.title, run.edited, run.threshold, run.model.notes) == ("CART", True, 0.4, {1: "Call these first"})
    assert (plan.target, plan.weight, plan.filters[0].low, plan.column("day").date_parts) == ("two", "count", 20, True)
    assert (document.colours, document.view) == ({"=yes": "#12ab34"}, {"page": "rules"})
    save_project(document, tmp_path / "again.coppice")
    assert_same(document, load_project(tmp_path / "again.coppice"))
