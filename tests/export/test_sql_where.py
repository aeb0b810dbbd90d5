"""A segment's WHERE clause is true of exactly that leaf's rows."""

import numpy as np
import pandas as pd
import pytest
import sqlglot

import engine
from engine.data.encoding import encode_rows
from engine.export.dialects import DIALECTS, NAMES
from engine.export.sql.where import where_clause
from tests.export import cases, raw_files
from tests.export.databases import SQLITE, in_each
from tests.tables import sample


def assert_selects_each_leaf(database, tree, frame, stored=None):
    database.require()
    ends = tree.ends(encode_rows(tree.schema.columns, frame, tree.used_columns))
    leaves = [it for it in tree.leaves if it in ends][-6:]  # the deepest, since each is a query to plan
    queries = (f"SELECT {it} AS node, n FROM data {where_clause(tree, int(it), database.dialect)}" for it in leaves)
    table = (frame if stored is None else stored).assign(n=range(len(frame)))
    found = database.run("\nUNION ALL ".join(queries) + " ORDER BY n;", table)
    assert found.astype(int).to_numpy().tolist() == [[node, n] for n, node in enumerate(ends) if node in leaves]


@in_each()
@pytest.mark.parametrize(
    "name", ["guided", "cart", "c45", "chaid", "one leaf", *(f"{it} costs" for it in cases.POLICIES)]
)
def test_it_selects_the_rows_of_each_leaf(name, database):
    assert_selects_each_leaf(database, cases.tree_of(name), cases.rows_for(name))


@in_each()
def test_it_works_out_formulas(database):
    frame = sample("penguins")
    formulas = {"ratio": "ROUND([bill_length_mm] / [bill_depth_mm], 1)", "where": 'IF([island] = "dream", "d", "o")'}
    ignored = [it for it in frame if it != "species"]
    tree = engine.train(frame, "species", formulas=formulas, ignore=ignored, max_leaves=6)._predictor
    assert len(tree.used_columns) == 2
    assert_selects_each_leaf(database, tree, frame)


@pytest.mark.parametrize("name", ["true false", "yes no", "spellings", "spss codes"])
def test_it_takes_categories_as_the_file_spelled_them(name, tmp_path):
    model, texts, _ = raw_files.grown_on(name, tmp_path)
    frame = engine.read_table(next(tmp_path.iterdir())).frame
    assert_selects_each_leaf(SQLITE, model._predictor, frame, texts)


def test_it_says_when_a_column_has_to_be_stored_as_a_number(tmp_path):
    tree = raw_files.grown_on("dollars", tmp_path)[0]._predictor
    assert where_clause(tree, 1).startswith('-- "x" must be stored as')


def test_it_reads_as_the_rule_does():
    frame = pd.DataFrame({"age": np.arange(90.0), "y": np.repeat([*"aba"], 30)})
    tree = engine.train(frame, "y", pruning="none")._predictor
    assert where_clause(tree, int(tree.leaves[1])).startswith('WHERE "age" > 29.5 AND "age" <= 59.5')
    for dialect in map(DIALECTS.get, NAMES):
        clause = where_clause(cases.tree_of("surrogate costs"), 9, dialect)
        assert sqlglot.parse_one(f"SELECT 1 FROM data {clause}", dialect.sqlglot).args["where"]
