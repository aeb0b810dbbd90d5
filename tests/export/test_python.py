import ast
import csv
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pandas as pd
import pytest

import engine
from engine.export import python_ensemble
from engine.export.python import tree_python
from tests import random_trees
from tests.export import cases, ensembles, raw_files
from tests.export.runners import coppice, in_python, load_python
from tests.tables import sample


@pytest.mark.parametrize("name", cases.CASES)
def test_it_agrees_with_the_model(name, tmp_path):
    model, frame = cases.model_for(name), cases.rows_for(name, closest=True)
    cases.assert_agrees(model, frame, *in_python(cases.exported(model, tmp_path / "tree.py"), frame))


def test_it_runs_on_bare_python_with_rows_from_the_csv_module(tmp_path):
    frame = sample("penguins")
    model = engine.train(frame, "species", "c45")
    model.export(tmp_path / "tree.py")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    script = "import csv, tree; print([tree.predict(row) for row in csv.DictReader(open('rows.csv'))])"
    done = subprocess.run(
        [sys.executable, "-S", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert ast.literal_eval(done.stdout) == model.predict(frame).tolist()


def test_names_match_in_any_case_and_an_absent_column_is_named(tmp_path):
    frame = pd.DataFrame({"Joined": pd.date_range("2024-01-01", periods=8), "y": list("aaaabbbb")})
    predict = load_python(cases.exported(engine.train(frame, "y", "id3"), tmp_path / "tree.py"))["predict"]
    assert [predict({"JOINED ": day}) for day in (date(2024, 1, 4), "2024-01-05")] == ["a", "b"]
    with pytest.raises(KeyError, match="Joined"):
        predict({"left": 1})


def test_a_chain_deeper_than_pythons_recursion_limit_compiles_and_runs():
    tree = random_trees.chain(1200)
    row = dict.fromkeys(column.name for column in tree.schema.columns)
    assert load_python(tree_python(tree))["predict"](row) == tree.schema.classes[tree.prediction[0]]


@pytest.mark.parametrize("name", ensembles.NAMES)
def test_a_whole_ensemble_agrees_with_the_model(name, tmp_path):
    model, frame = ensembles.model_for(name), ensembles.rows_for(name, closest=True)
    ensembles.assert_agrees(model, frame, *in_python(cases.exported(model, tmp_path / "ensemble.py"), frame))


def test_a_rejected_row_gets_no_prediction_and_a_reason():
    module = load_python(tree_python(ensembles.ensemble_of("committee unanimous")))
    rows = ensembles.rows_for("committee unanimous").to_dict("records")
    said = {(module["predict"](row) is None, module["problem"](row)) for row in rows}
    assert said == {(True, "no class had enough votes"), (False, None)}


def test_an_ensemble_that_is_too_large_is_refused_with_what_to_reduce(tmp_path, monkeypatch):
    monkeypatch.setattr(python_ensemble, "MOST_LEAVES", ensembles.ensemble_of("forest").n_leaves // 2 + 1)
    with pytest.raises(engine.CoppiceError, match="at most 2 trees, or a smaller depth"):
        ensembles.model_for("forest").export(tmp_path / "forest.py")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", raw_files.NAMES)
def test_a_files_own_text_is_read_as_coppice_read_it(name, tmp_path):
    model, texts, wanted = raw_files.grown_on(name, tmp_path)
    assert in_python(cases.exported(model, tmp_path / "tree.py"), texts)[0] == wanted.tolist()


@pytest.mark.parametrize(
    ("name", "same", "unreadable"),
    [
        ("thousands", {"1 800,00": 1800, "1,800": 1800, "1.8e3": 1800, " ": None}, ["lots", "1,80,0", "$900", "9%"]),
        ("decimal comma", {"1,234": 1.234, "3.7": 3.7, Decimal("1.234"): 1.234}, ["1.234", "1_0"]),
        ("dollars", {"-$450": -450, "450-": -450, "$ (450.00)": -450}, ["€450", "(450", "--450"]),
        ("percent", {"12.3 %": 0.123, "0.123": 0.123}, ["12.3"]),
        ("day first", {"3/4/24": date(2024, 4, 3), "April 3rd, 2024": date(2024, 4, 3)}, ["04/13/2024", "45000", 7]),
        ("month names", {"13/4/2024": date(2024, 4, 13), "2024/4/3 1:00 PM": "2024-04-03T13:00"}, ["03/04/2024"]),
        ("clock", {"1 pm": 46_800, "13:45:00": 49_500}, ["13:00 AM", "noon", "12:75"]),
        ("spss codes", {2: "Neutral", "3.0": "Disagree", "9": None, "Refused": None, "disagree": "Disagree"}, []),
    ],
)
def test_other_spellings_are_read_if_they_are_clear_and_otherwise_get_no_prediction(name, same, unreadable, tmp_path):
    module = load_python(cases.exported(raw_files.grown_on(name, tmp_path)[0], tmp_path / "tree.py"))
    seen = module["predict" if name == "spss codes" else "_read"]  # a category that no split names keeps its text
    assert [seen({"x": it}) for it in same] == [seen({"x": it}) for it in same.values()]
    for value in unreadable:
        assert module["predict"]({"x": value}) is None
        assert f"'x' holds {value!r}" in module["problem"]({"x": value})


def test_a_saved_project_still_knows_that_its_times_are_minutes(tmp_path):
    laps = tmp_path / "laps.csv"
    laps.write_text("lap,pace\n" + "".join(f"{at}:45,{'slow' if at > 6 else 'fast'}\n" for at in range(1, 13)))
    flags = ["--target", "pace", "--method", "id3", "--in-minutes", "lap"]
    coppice("train", laps, *flags, "--save", tmp_path / "laps.coppice")
    coppice("export", tmp_path / "laps.coppice", "--out", tmp_path / "tree.py")
    predict = load_python((tmp_path / "tree.py").read_text("utf-8"))["predict"]
    with laps.open() as file:
        assert [predict(row) for row in csv.DictReader(file)] == ["fast"] * 6 + ["slow"] * 6


def test_categories_that_no_split_names_stay_behind_and_still_go_their_way(tmp_path):
    frame = pd.DataFrame({"x": ["2.5", "2.50", "NA", "Ada Secret", "Bo Secret"] * 4, "y": list("abbbb") * 4})
    model = engine.train(frame, "y", pruning="none", min_leaf=1, min_split=2)
    source = cases.exported(model, tmp_path / "tree.py")
    assert "Secret" not in source
    assert in_python(source, frame)[0] == frame["y"].tolist()
