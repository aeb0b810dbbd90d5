"""Answers that an SPSS file labels count as their codes in arithmetic, in Coppice and in every export."""

from itertools import product

import pandas as pd
import pyreadstat
import pytest

import engine
from engine.data.encoding import values_in
from engine.data.schema import Column, Kind
from engine.formula.definitions import Formula
from engine.prepare.describing import describer
from engine.prepare.plan import planned_column
from engine.project.frames import table_and_plan
from tests.export.databases import in_each
from tests.export.runners import answers, in_python, recalculated
from tests.learning import UNPRUNED

LABELS = {1: "Never", 2: "Rarely", 4: "Often", 8: "Don't know"}
CODES = pd.DataFrame(list(product(LABELS, LABELS)), columns=["q1", "q2"], dtype=float).eval("y = q1 + q2")


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    path = tmp_path_factory.mktemp("scales") / "survey.sav"
    pyreadstat.write_sav(CODES, str(path), variable_value_labels={"q1": LABELS, "q2": LABELS})
    frame = engine.read_table(path).frame
    assert frame["q1"].iloc[0] == "Never"
    return frame


@pytest.fixture(scope="module")
def model(answered):
    return engine.train(answered, "y", formulas={"sum": "[q1] + [q2]"}, ignore=["q1", "q2"], **UNPRUNED)


def test_a_sum_of_scales_predicts_from_labels_or_codes(model, answered, tmp_path):
    model.save(tmp_path / "bare.coppice", with_data=False)
    for suffix in ("py", "xlsx"):
        model.export(tmp_path / f"tree.{suffix}")
    wanted = pytest.approx(CODES["y"].tolist())
    for rows in (answered.astype({"q1": str, "q2": str}), CODES):
        assert engine.load(tmp_path / "bare.coppice").predict(rows).tolist() == wanted
        assert in_python((tmp_path / "tree.py").read_text("utf-8"), rows)[0] == wanted
    assert recalculated([tmp_path / "tree.xlsx"], tmp_path)[0]["prediction"].astype(float).tolist() == wanted


@in_each()
def test_so_does_its_sql(database, model, answered):
    for rows in (answered.astype({"q1": str, "q2": str}), CODES):
        assert list(map(float, answers(database.scored(model, rows))[0])) == pytest.approx(CODES["y"].tolist())


def test_a_label_that_means_missing_is_blank_and_not_its_code(answered):
    table, plan = table_and_plan(answered, "y")
    plan = plan.with_missing(["q1"], ["Don't know"]).with_definition("sum", Formula("[q1] + [q2]"))
    column, wanted = describer(table, plan)(Column("sum", Kind.NUMBER)), CODES["y"].mask(CODES["q1"] == 8)
    for values in (planned_column(table, plan.column("sum")), values_in(answered, column), values_in(CODES, column)):
        assert values.equals(wanted)


@in_each()
def test_true_and_false_count_as_one_and_zero_whether_stored_as_text_or_not(database, tmp_path):
    rows = pd.DataFrame({"paid": [True, False, True, False], "x": [2, 3, 5, 7], "y": [2.0, 0, 5, 0]})
    model = engine.train(
        rows, "y", formulas={"got": "[paid] * [x]"}, ignore=["paid", "x"], task="regression", **UNPRUNED
    )
    model.export(tmp_path / "tree.py")
    for own in (rows, rows.assign(paid=["TRUE", "FALSE"] * 2)):
        assert in_python((tmp_path / "tree.py").read_text("utf-8"), own)[0] == rows["y"].tolist()
        assert list(map(float, answers(database.scored(model, own))[0])) == rows["y"].tolist()


def test_a_copy_without_the_data_still_reads_every_label_of_a_long_scale(tmp_path):
    codes = pd.DataFrame({"band": range(60), "y": range(60)}, dtype=float)
    labels = {"band": {code: f"Band {code}" for code in range(60)}}
    pyreadstat.write_sav(pd.concat([codes] * 5), str(tmp_path / "bands.sav"), variable_value_labels=labels)
    frame = engine.read_table(tmp_path / "bands.sav").frame
    model = engine.train(frame, "y", formulas={"twice": "2 * [band]"}, ignore=["band"], **UNPRUNED)
    model.save(tmp_path / "bare.coppice", with_data=False)
    assert engine.load(tmp_path / "bare.coppice").predict(pd.DataFrame({"band": ["Band 41"]})).tolist() == [41]
