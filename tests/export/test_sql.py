"""The query of a tree or an ensemble agrees with the model on every row, in each database."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.encoding import encode_rows
from engine.export.dialects import PORTABLE
from engine.export.sql import ensembles as batching
from engine.export.sql.query import model_sql
from tests.export import cases, ensembles
from tests.export.databases import in_each, in_sqlite
from tests.export.runners import answers
from tests.tables import ROOT, sample

query_of = cache(model_sql)
"""Most databases get the same query."""


@in_each()
@pytest.mark.parametrize("name", cases.CASES)
def test_a_tree_agrees_with_the_model(name, database):
    database.require()
    model, frame = cases.model_for(name), cases.rows_for(name, closest=True)
    result, tree = database.scored(model, frame, query_of), cases.tree_of(name)
    cases.assert_agrees(model, frame, *answers(result), database.spelled)
    ends = tree.ends(encode_rows(tree.schema.columns, frame, tree.used_columns))
    assert result["leaf"].astype(float).fillna(0).tolist() == tree.leaf_number[ends].tolist()
    assert result["problem"].isna().all()


@in_each()
@pytest.mark.parametrize("name", ensembles.NAMES)
def test_an_ensemble_agrees_with_the_model(name, database):
    database.require()
    model, frame = ensembles.model_for(name), ensembles.rows_for(name, closest=True)
    result = database.scored(model, frame, query_of)
    ensembles.assert_agrees(model, frame, *answers(result), database.spelled)
    assert result["problem"].fillna("").tolist() == [
        "No class had enough votes" * it for it in model.predict(frame).isna()
    ]


@pytest.mark.parametrize("name", ["boosting", "committee costs plurality"])
def test_members_are_added_up_in_batches(name, monkeypatch):
    monkeypatch.setattr(batching, "_BATCH_COLUMNS", 2)
    model, frame = ensembles.model_for(name), ensembles.rows_for(name)
    query = model_sql(model._predictor)
    assert "scores_2 AS" in query
    ensembles.assert_agrees(model, frame, *answers(in_sqlite(query, frame)))


@in_each()
@pytest.mark.parametrize("rule", ["sum", "median", "max"])
def test_many_trees_of_many_classes(rule, database):
    """Past the number of values that a plain CASE compares, and past the longest sum."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 2)).round(2), columns=["a", "b"])
    frame["y"] = pd.qcut(frame["a"] + frame["b"], 7, list("abcdefg")).astype(str)
    model = engine.train(frame, "y", "forest", n_trees=44, max_depth=2, rule=rule, threads=1)
    ensembles.assert_agrees(model, frame[:20], *answers(database.scored(model, frame[:20])))


def test_an_ensemble_too_large_for_the_database_is_refused_with_a_size_that_fits():
    frame = sample("churn")[:600]
    forest = engine.train(frame, "churn", "forest", n_trees=400, threads=1)._predictor
    small = replace(PORTABLE, most_characters=400_000)
    with pytest.raises(engine.CoppiceError, match=r"limit is 400,000 characters.*about \d+ trees") as refusal:
        model_sql(forest, small)
    n_trees = int(str(refusal.value).split("about ")[1].split()[0])
    assert 200_000 < len(model_sql(replace(forest, members=forest.members[:n_trees]), small)) < 400_000
    with pytest.raises(engine.CoppiceError, match=r"limit is 300 columns.*about \d+ trees"):
        model_sql(forest.with_rule("median", None), replace(PORTABLE, most_columns=300))


def test_a_small_tree_is_one_plain_case_and_reads_only_the_columns_that_it_splits_on(tmp_path):
    frame = sample("churn")
    model = engine.train(frame, "churn", max_leaves=6)
    query, tree = cases.exported(model, tmp_path / "tree.sql"), model._predictor
    read = [tree.schema.columns[at].name for at in tree.needed_columns]
    assert {name for name in frame if f'."{name}"' in query} == set(read)
    written = query.partition("-- The tree.")[2].partition("AS coppice_leaf")[0]
    assert written.count("WHEN") == model.n_leaves and written.count("  -- ") == model.n_leaves
    cases.assert_agrees(model, frame, *answers(in_sqlite(query, frame[read])))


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
