"""Projects that the first release wrote. Every later one opens them whole, and predicts the same. Never rewrite them.

`answers.json` holds what that release said about `new-rows.csv`, which has blanks and a region that no model saw.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.data.encoding import encode_rows
from engine.project.storage import load_project, save_project
from tests.project.storage.projects import assert_same

FOLDER = Path(__file__).with_name("version-1")
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


@cache
def opened(name):
    return load_project(FOLDER / f"{name}.coppice")


@cache
def new_rows():
    return engine.read_table(FOLDER / "new-rows.csv").frame


def run_of(name, title):
    return next(run for run in opened(name).runs if run.title == title)


def test_every_project_has_its_answers():
    assert {path.stem for path in FOLDER.glob("*.coppice")} == set(ANSWERS)


@pytest.mark.parametrize(("name", "title"), [(name, title) for name, models in ANSWERS.items() for title in models])
def test_a_model_answers_as_it_did(name, title):
    run, expected = run_of(name, title), ANSWERS[name][title]
    model = run.model
    matrix = encode_rows(model.schema.columns, new_rows(), model.needed_columns, model.used_columns)
    np.testing.assert_allclose(model.decide(matrix), expected["decisions"], atol=1e-7)
    np.testing.assert_allclose(model.outputs(matrix), expected["outputs"], atol=1e-7)
    assert (run.settings.method, model.n_leaves) == (expected["method"], expected["leaves"])
    assert (run.validation and run.validation.score) == pytest.approx(expected["score"])
    assert (run.data and len(run.train_rows)) == expected["rows"]


@pytest.mark.parametrize("name", ANSWERS)
def test_it_can_be_saved_again_without_loss(name, tmp_path):
    document = opened(name)
    assert [run.title for run in document.runs] == list(ANSWERS[name]) and document.run is document.runs[-1]
    save_project(document, tmp_path / "again.coppice")
    assert_same(document, load_project(tmp_path / "again.coppice"))


@pytest.mark.parametrize("name", ["edited", "without-data"])
def test_hand_work_is_there(name):
    run = run_of(name, "edited")
    assert (run.edited, run.threshold, run.validation.method) == (True, 0.35, "holdout")
    assert run.model.notes == {1: "Small spenders", 4: "Call these first ☎"}
    assert run.model.split(0).questions[0].keys == (40, 75, np.inf)
    assert opened(name).colours == {"yes": "#12ab34"}


def test_the_choices_around_the_models_are_there():
    assert run_of("edited", "resized").is_resized
    assert opened("weights").plan.weight == "households"
    assert [run.data.weights_are_counts for run in opened("weights").runs] == [False, True]
    assert opened("weights").plan.role_settings.weights_are_counts
    assert run_of("costs", "costs").settings.costs == (("yes", "no", 5),)
    assert run_of("balanced", "balanced").settings.balance_classes
    assert opened("date-parts").plan.column("joined").date_parts
    assert opened("trees").plan.column("plan").order == ("low", "medium", "high")
    ages, regions = opened("filters").plan.filters
    assert (ages.low, ages.high, regions.labels, regions.excludes) == (25, 70, ("East",), True)
    assert run_of("test-file", "test file").separate.n_rows == 40
    assert opened("trees").table.frame.shape == (150, 11) and opened("without-data").table is None


def test_a_model_from_python_keeps_its_targets_dtype():
    predicted = engine.load(FOLDER / "from-python.coppice").predict(new_rows())
    assert predicted.dtype == bool and predicted.tolist() == ANSWERS["from-python"]["CART"]["decisions"]
