"""What can be checked of a dialect without its database: that it parses, keeps text, and avoids known traps."""

import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

import engine
from engine.export.dialects import DIALECTS, NAMES
from engine.export.sql.query import model_sql
from tests.export import cases, ensembles, raw_files
from tests.export.databases import in_duckdb
from tests.export.runners import answers, coppice
from tests.tables import sample

each_dialect = pytest.mark.parametrize("dialect", [DIALECTS[it] for it in NAMES], ids=NAMES)


def parsed(model, dialect):
    (query,) = sqlglot.parse(model_sql(model._predictor, dialect), dialect.sqlglot)
    assert isinstance(query, exp.Select) and query.selects[0].alias.startswith("prediction")
    return query


@each_dialect
def test_trees_ensembles_and_every_way_of_reading_text_parse(dialect, tmp_path):
    models = [cases.model_for("spread costs"), *map(ensembles.model_for, ("forest median", "boosting two"))]
    for model in models + [raw_files.grown_on(it, tmp_path)[0] for it in ("euros", "clock", "day first")]:
        parsed(model, dialect)


def test_sql_server_gets_no_case_deeper_than_ten():
    """A full binary tree of 4,096 leaves would be 12 deep."""
    bits = pd.DataFrame({f"b{at}": [row >> at & 1 for row in range(4096)] for at in range(12)}, dtype=float)
    model = engine.train(bits.assign(y=range(4096)), "y", pruning="none", min_leaf=1, min_split=2, min_gain=0)
    assert model.n_leaves == 4096
    depth = deepest = 0
    for word in model_sql(model._predictor, DIALECTS["sqlserver"]).partition("SELECT")[2].split():
        depth += word.endswith("CASE") - word.startswith("END")
        deepest = max(deepest, depth)
    assert 8 <= deepest <= 10


@pytest.mark.parametrize(
    ("name", "text", "literal"),
    [
        ("mysql", "a\\'", "CONCAT('a', _utf8mb4 X'5C', '''')"),
        ("snowflake", "a\\'", r"'a\\\''"),
        ("bigquery", "a\\'", r"'a\\\''"),
        ("spark", "${x}", "(CHR(36) || '{x}')"),
        ("oracle", "R&D", "('R' || CHR(38) || 'D')"),
        ("sqlserver", "Süd\\\nOst", "(N'Süd\\' + NCHAR(10) + 'Ost')"),
    ],
)
def test_a_text_stays_text_for_the_server_and_its_usual_client(name, text, literal):
    assert DIALECTS[name].text(text) == literal


def test_oracle_is_never_asked_about_an_empty_text_or_a_list_of_over_a_thousand():
    texts = parsed(cases.model_for("surrogate text"), DIALECTS["oracle"]).find_all(exp.Literal)
    assert all(it.name or isinstance(it.parent, exp.Replace) for it in texts)
    test = sqlglot.parse_one(DIALECTS["oracle"].among("x", list(map(str, range(2500))), inverted=True), "oracle")
    assert [len(it.expressions) for it in test.find_all(exp.In, bfs=False)] == [1000, 1000, 500]
    assert not test.find(exp.Or)


@pytest.mark.parametrize("name", ["snowflake", "bigquery"])
def test_the_steps_that_carry_a_row_agree_with_the_model_once_translated_to_duckdb(name):
    """No other test runs this way of linking the steps."""
    frame = sample("penguins")
    model = engine.train(frame, "species", "forest", n_trees=3, max_depth=3, rule="plurality")
    query = parsed(model, DIALECTS[name]).transform(lambda it: it.this if isinstance(it, exp.Collate) else it)
    result = in_duckdb(query.sql("duckdb"), frame)
    assert len(result.columns) == len(frame.columns) + 5
    ensembles.assert_agrees(model, frame, *answers(result.rename(columns=lambda it: it.replace("_", " "))))


def test_the_command_line_and_python_choose_the_dialect(tmp_path):
    model = engine.train(sample("play-tennis"), "PlayTennis", "id3", ignore=["Day"])
    model.save(project := tmp_path / "tennis.coppice")
    coppice("export", project, "--out", tmp_path / "a.sql", "--dialect", "sqlserver")
    model.export(tmp_path / "b.sql", "oracle")
    assert "source.[Outlook]" in (tmp_path / "a.sql").read_text() and '"OUTLOOK"' in (tmp_path / "b.sql").read_text()
    assert "bigquery or spark" in coppice("export", project, "--out", tmp_path / "c.sql", "--dialect", "db2", status=2)
    with pytest.raises(engine.CoppiceError, match=r"Only a \.sql export"):
        model.export(tmp_path / "c.py", dialect="mysql")
    assert not list(tmp_path.glob("c.*"))
