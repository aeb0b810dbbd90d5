import os
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

import engine
from tests.export import cases
from tests.export.runners import answers, in_duckdb, in_postgres, in_sqlite
from tests.tables import ROOT, sample

POSTGRES = os.environ.get("COPPICE_TEST_POSTGRES")


@pytest.mark.parametrize("name", cases.CASES)
def test_sqlite_and_duckdb_agree_with_the_model(name, tmp_path):
    model, frame = cases.model_for(name), cases.rows_for(name, closest=True)
    query = cases.exported(model, tmp_path / "tree.sql")
    for run in (in_sqlite, in_duckdb):
        cases.assert_agrees(model, frame, *answers(run(query, frame)))


@pytest.mark.skipif(not POSTGRES, reason="COPPICE_TEST_POSTGRES names no server")
@pytest.mark.parametrize("name", cases.CASES)
def test_postgresql_agrees_with_the_model(name, tmp_path):
    model, frame = cases.model_for(name), cases.rows_for(name, closest=True)
    result = in_postgres(cases.exported(model, tmp_path / "tree.sql"), frame, POSTGRES)
    cases.assert_agrees(model, frame, *answers(result), lambda it: {"True": "t", "False": "f"}.get(str(it), str(it)))


def test_the_cases_hold_what_they_are_meant_to():
    for name in ("giant surrogate", "giant spread"):
        tree = cases.tree_of(name)
        assert tree.n_leaves >= 2000
        assert tree.depth[cases.ends_of(name)].max() > 50
    assert cases.tree_of("cart").n_questions.max() > 1
    assert cases.tree_of("one leaf").n_leaves == 1
    for name in ("id3", "c45"):
        assert not cases.tree_of(name).is_leaf[cases.ends_of(name)].all()
    assert all(cases.tree_of(name).n_leaves > 4 for name in cases.METHODS if name != "one leaf")


@pytest.mark.parametrize(("table", "target", "method"), [("churn", "churn", "cart"), ("penguins", "species", "c45")])
def test_it_runs_on_a_csv_file_as_each_database_loads_one(table, target, method, tmp_path):
    """DuckDB takes yes and no for booleans, and SQLite's own import holds every cell as text."""
    frame, path = sample(table), ROOT / "resources" / "samples" / f"{table}.csv"
    model = engine.train(frame, target, method, **({"pruning": "none", "max_depth": 4} if method == "cart" else {}))
    query = cases.exported(model, tmp_path / "tree.sql")
    with duckdb.connect() as connection:
        connection.read_csv(str(path)).to_table("data")
        cases.assert_agrees(model, frame, *answers(connection.execute(query).df()))
    cases.assert_agrees(model, frame, *answers(in_sqlite(query, pd.read_csv(path, dtype=str, keep_default_na=False))))


def test_it_keeps_the_rows_and_their_columns_and_numbers_the_leaves(tmp_path):
    frame = sample("play-tennis")
    query = cases.exported(engine.train(frame, frame.columns[-1], "id3", ignore=["Day"]), tmp_path / "tree.sql")
    result = in_sqlite(query, frame)
    pd.testing.assert_frame_equal(result[frame.columns], frame)
    assert result["prediction"].tolist() == frame.iloc[:, -1].tolist()
    assert set(result.loc[frame["Outlook"] == "Overcast", "leaf"]) == {1}
    assert result["leaf"].nunique() == 5


def test_an_absent_column_is_an_error_and_not_text_in_sqlite(tmp_path):
    frame = pd.DataFrame({"x": np.arange(8), "y": list("aaaabbbb")})
    query = cases.exported(engine.train(frame, "y", "id3"), tmp_path / "tree.sql")
    with closing(sqlite3.connect(":memory:")) as connection, pytest.raises(sqlite3.OperationalError, match="column"):
        connection.execute("CREATE TABLE data (other)").execute(query)


def test_names_that_differ_only_in_case_are_refused(tmp_path):
    frame = pd.DataFrame({"x": np.arange(8), "X": 0, "y": list("aaaabbbb")})
    with pytest.raises(engine.CoppiceError, match="letter case"):
        engine.train(frame, "y", "id3").export(tmp_path / "tree.sql")
