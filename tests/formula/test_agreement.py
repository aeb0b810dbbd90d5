"""A derived column has the same value in Coppice, databases, the Python export and LibreOffice."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import sqlglot

from engine.base.progress import Progress
from engine.data.derivation import SIGNATURES
from engine.data.encoding import date_part_columns, describe_column, encode_rows, values_in
from engine.data.schema import Column, Kind, Schema, label_of
from engine.export.dialects import DIALECTS, NAMES
from engine.export.excel.live import write_workbook
from engine.export.python import tree_python
from engine.export.sql.inputs import Inputs, Use
from engine.export.sql.steps import Steps
from engine.export.subject import Subject
from engine.formula.definitions import Bands, Formula, Recode
from engine.model.questions import Question, Questions
from engine.prepare.describing import describer
from engine.prepare.plan import planned_column
from tests import random_trees
from tests.export.databases import in_each
from tests.export.runners import load_python, recalculated
from tests.formula.random_formulas import planned, random_formulas, random_rows

ROWS = random_rows(0, 30)
DEFINITIONS = [
    *map(Formula, random_formulas(0, 80)),
    Formula("[f0] = [f0]"),
    Bands("a", (0.0, 2.5), ("low", "", 'hi "gh"')),
    Bands("b", (-20.0, -5.0, 0.0, 5.0, 20.0), tuple("abcdef")),
    Recode("tier", (("gold", "metal"), ("silver", "metal"), ("a*", ""), ("007", "x" * 300))),
    Recode("whole", (("0", "none"), ("-2", "few"), ("2", "few"))),
    Recode("member", (("True", "in"),)),
]


@cache
def case():
    """A tree that asks about every derived column, and the values that Coppice gives each."""
    table, plan = planned(ROWS)
    for number, definition in enumerate(DEFINITIONS):
        plan = plan.with_definition(f"f{number}", definition)
    described = describer(table, plan)
    columns = [described(describe_column(it.name, planned_column(table, it))) for it in plan.defined]
    columns += date_part_columns("start")
    schema = Schema(tuple(columns), Column("y", Kind.NUMBER))
    tree = random_trees.tree_of_shape([2] * len(columns) + [0] * (len(columns) + 1), schema, np.random.default_rng(0))
    questions = Questions.of([Question.cuts(index, []) for index in range(len(columns))])
    missing = np.where(tree.is_leaf, tree.missing, 1).astype(np.int32)
    tree = replace(
        tree, schema=schema, questions=questions, n_questions=(~tree.is_leaf).astype(np.int32), missing=missing
    )
    return tree, {column.name: values_in(ROWS, column) for column in columns}


def assert_same_values(found, as_date=pd.Timestamp):
    tree, wanted = case()
    for column, definition in zip(tree.schema.columns, [*DEFINITIONS, "month", "weekday"], strict=True):
        own, theirs = (
            wanted[column.name].tolist(),
            [None if pd.isna(it) or it == "" else it for it in found[column.name]],
        )
        assert [it is None for it in theirs] == [pd.isna(it) for it in own], definition
        pairs = [(mine, other) for mine, other in zip(own, theirs, strict=True) if other is not None]
        if column.kind is Kind.NUMBER:
            assert [float(it) for _, it in pairs] == pytest.approx([it for it, _ in pairs], 1e-9, 1e-9), definition
        elif column.kind is Kind.DATE:
            assert [as_date(it) for _, it in pairs] == [it for it, _ in pairs], definition
        else:
            assert [it for _, it in pairs] == [label_of(it) for it, _ in pairs], definition


def test_the_random_formulas_use_every_function_and_give_both_values_and_blanks():
    tree, wanted = case()
    assert {step.function for it in tree.schema.columns for step in it.derivation.steps} == set(SIGNATURES)
    assert 0.15 < pd.DataFrame(wanted).isna().to_numpy().mean() < 0.6


def values_query(dialect, only=None):
    columns = {at: it for at, it in enumerate(case()[0].schema.columns) if only is None or at in only}
    steps = Steps(dialect, ROWS.columns)
    names = Inputs(steps, columns, {at: Use(set(it.keys), True) for at, it in columns.items()}).names
    first, *others = ((names[at], dialect.identifier(it.name)) for at, it in columns.items())
    return steps.statement(first, others) + ";"


@in_each()
def test_sql(database):
    database.require()
    assert_same_values(database.run(values_query(database.dialect), ROWS.astype({"rating": float})))


@pytest.mark.parametrize("name", NAMES)
def test_the_sql_of_each_dialect_parses(name):
    """One formula for each function, since parsing is slow."""
    uses = {step.function: at for at, it in enumerate(case()[0].schema.columns) for step in it.derivation.steps}
    query = sqlglot.parse_one(values_query(DIALECTS[name], set(uses.values())), DIALECTS[name].sqlglot)
    assert len(query.selects) == len(set(uses.values())) + 1


def test_python():
    module = load_python(tree_python(case()[0]))
    read = [module["_read"](row) for row in ROWS.to_dict("records")]
    assert_same_values(
        {name: [None if row[name] is module["MISSING"] else row[name] for row in read] for name in read[0]}
    )


def test_libreoffice(tmp_path):
    write_workbook(Subject(case()[0], rows=ROWS), tmp_path / "all.xlsx", Progress())
    (sheet,) = recalculated([tmp_path / "all.xlsx"], tmp_path)
    flags = {"TRUE": "True", "FALSE": "False"}
    assert_same_values(sheet.replace(flags), as_date=lambda text: pd.Timestamp(text).round("min"))
    tree = case()[0]
    ends = tree.ends(encode_rows(tree.schema.columns, ROWS, tree.used_columns))
    assert sheet["leaf"].astype(int).tolist() == tree.leaf_number[ends].tolist()
