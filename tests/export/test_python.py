import ast
import subprocess
import sys
from datetime import date

import pandas as pd
import pytest

import engine
from engine.export.python import tree_python
from tests import random_trees
from tests.export import cases
from tests.export.runners import in_python, load_python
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
