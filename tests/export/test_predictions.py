"""Scoring a file, through `coppice predict`."""

import csv
from datetime import date

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import engine
from engine.base.files import Guard
from engine.base.progress import Progress
from engine.export import scored_file
from engine.predict import predictions
from engine.reading.table import Table
from tests.export import cases
from tests.export.runners import answers, coppice, read_sheet
from tests.tables import sample


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Up to 1,500 is "low". Above that, region 007 is "high" and the others are "=top"."""
    frame = pd.DataFrame({"Income": [1000, 2000] * 6, "Region": ["007"] * 4 + ["NA"] * 4 + ["East"] * 4})
    frame["Band"] = np.where(frame["Income"] == 1000, "low", np.where(frame["Region"] == "007", "high", "=top"))
    path = tmp_path_factory.mktemp("project") / "bands.coppice"
    engine.train(frame, "Band", "id3").save(path, with_data=False)
    return path


def predicted(project, folder, text, *flags, separator=","):
    (folder / "new.csv").write_text(text, "utf-8")
    said = coppice("predict", project, folder / "new.csv", "--out", folder / "out.csv", *flags)
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator)), said


def test_columns_match_by_name_and_come_back_as_they_were(project, tmp_path):
    text = 'note,REGION ,income\n"a, ""b""\nc",007,"$1,900.50"\n東京,east ,2000.00\n00123,NA, 900\n'
    (header, *rows), said = predicted(project, tmp_path, text)
    assert header[3:] == ["prediction", "probability =top", "probability high", "probability low", "leaf", "rule"]
    assert [row[:3] for row in rows] == list(csv.reader(text.splitlines(keepends=True)))[1:]
    assert [row[3:] for row in rows] == [
        ["high", "0", "1", "0", "2", "Income is over 1500 and Region is 007"],
        ["'=top", "1", "0", "0", "3", "Income is over 1500 and Region is East"],
        ["low", "0", "0", "1", "1", "Income is 1500 or less"],
    ]
    assert "3 rows: " in said and "never saw" not in said


def test_a_file_in_another_countrys_style_gives_the_same_predictions(project, tmp_path):
    (_, *rows), _ = predicted(
        project, tmp_path, "New customers\n\nRegion;Income\n007;1.500,5\n007;1499,5\nNA;2.000,0\n", separator=";"
    )
    assert [row[1:3] for row in rows] == [["1.500,5", "high"], ["1499,5", "low"], ["2.000,0", "'=top"]]


def test_rows_that_are_not_scored_are_pointed_out(project, tmp_path):
    (_, *rows), said = predicted(project, tmp_path, "Region,Income\nNA,1\nNA,2\n,\nEast,\nNA,4\nTotal,7\n")
    assert len(rows) == 4
    assert "1 blank row" in said and "Total" in said


def test_unseen_categories_are_counted_and_have_no_leaf(project, tmp_path):
    (_, *rows), said = predicted(project, tmp_path, "Region,Income\nWest,2000\nWest,2000\nMoon,1000\n")
    assert '"Region" has 3 rows with a category that the model never saw: "West" and "Moon".' in said
    assert "No single leaf for 2 rows" in said
    assert rows[0][-2:] == ["", "Income is over 1500; no branch for its Region"]
    assert [float(cell) for cell in rows[0][3:6]] == pytest.approx([2 / 3, 1 / 3, 0])


def test_text_that_a_spreadsheet_would_run_is_disarmed_and_numbers_are_not(project, tmp_path):
    cells = ["=1+1", "+x", "-1+2", "@a", "-5", "+1.5e3", "-12%"]
    text = "Region,Income,=h,Prediction\n" + "".join(f"NA,-3,{cell},old\n" for cell in cells)
    (header, *rows), _ = predicted(project, tmp_path, text)
    assert header[2:5] == ["'=h", "Prediction", "prediction 2"]
    assert [row[2] for row in rows] == ["'=1+1", "'+x", "'-1+2", "'@a", "-5", "+1.5e3", "-12%"]
    assert {row[1] for row in rows} == {"-3"}


def test_a_workbook_keeps_the_type_of_each_cell(project, tmp_path):
    rows = [["007", 2000, date(2024, 2, 29), "00123", True], ["NA", "n/a", date(2023, 1, 2), 7.5, False]]
    with xlsxwriter.Workbook(tmp_path / "new.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([["Region", "Income", "Seen", "Code", "Paid"], *rows]):
            sheet.write_row(place, 0, row)
    coppice("predict", project, tmp_path / "new.xlsx", "--out", tmp_path / "out.xlsx")
    result = read_sheet(tmp_path / "out.xlsx", "Predictions")
    assert result.iloc[:, :5].to_numpy().tolist() == rows
    assert result.iloc[0, 5:].tolist() == ["high", 0, 1, 0, 2, "Income is over 1500 and Region is 007"]


@pytest.mark.parametrize(
    ("text", "out", "message"),
    [
        ("Region,Other\nNA,1\n", "out.csv", 'needs "Income"'),
        ("Region,Income\nNA,lots\nNA,little\n", "out.csv", '"Income" should hold numbers'),
        ("Region,Income\nNA,1\n", "out.pdf", "ends in .xlsx or .csv"),
        ("Region,Income\nNA,1\n", "new.csv", "the rows come from"),
        ("Region,Income\nNA,1\n", "nowhere/out.xlsx", "folder does not exist"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(project, tmp_path, text, out, message):
    (tmp_path / "new.csv").write_text(text)
    assert message in coppice("predict", project, tmp_path / "new.csv", "--out", tmp_path / out, status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


@pytest.mark.parametrize("name", cases.METHODS)
def test_scoring_in_blocks_agrees_with_the_model(name, tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "_CELLS_AT_ONCE", 500)
    monkeypatch.setattr(scored_file, "_CSV_CELLS_AT_ONCE", 700)
    frame = cases.rows_for(name)
    scored = predictions.score_table(cases.tree_of(name), Table(frame), Progress())
    scored_file.save_scored(scored, tmp_path / "out.csv", Guard(), Progress())
    result = pd.read_csv(tmp_path / "out.csv").replace("'=1+1", "=1+1")
    cases.assert_agrees(cases.model_for(name), frame, *answers(result.rename(columns={"prediction 2": "prediction"})))


@pytest.mark.parametrize("method", ["bagging", "boosting"])
def test_an_ensemble_has_no_leaf_and_may_reject(method, tmp_path):
    frame = sample("penguins")
    voting = {"rule": "majority", "quorum": 5} if method == "bagging" else {}
    model = engine.train(frame, "species", method, n_trees=5, **voting)
    model.save(tmp_path / "model.coppice")
    (header, *rows), said = predicted(tmp_path / "model.coppice", tmp_path, frame.to_csv(index=False))
    wanted = model.predict(frame)
    assert header[-4:] == ["prediction", "probability Adelie", "probability Chinstrap", "probability Gentoo"]
    assert [row[-4] for row in rows] == wanted.fillna("").tolist()
    assert (f"No prediction for {wanted.isna().sum()} rows" in said) == bool(voting)


@pytest.mark.parametrize(("separator", "mark"), [(";", ","), ("\t", ","), ("|", "."), (";", "."), (",", ".")])
def test_a_scored_file_keeps_its_separator_and_decimal_mark(separator, mark, tmp_path):
    frame = pd.DataFrame({"Umsatz": [1.25, 1.25, 5.5, 5.5], "Ziel": [1.0, 2.0, 7.0, 7.5]})
    engine.train(frame, "Ziel", pruning="none", min_leaf=1, min_split=2).save(tmp_path / "model.coppice")
    lines = [["Ort", "Umsatz"], ["St. Gallen", f"1{mark}25"], ["Bonn", f"5{mark}85"]]
    predicted(tmp_path / "model.coppice", tmp_path, "".join(f"{separator.join(line)}\n" for line in lines))
    written = [line.split(separator) for line in (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()]
    assert [line[:2] for line in written] == lines
    assert [line[2] for line in written] == ["prediction", f"1{mark}5", f"7{mark}25"]


def test_rules_and_reasons_take_the_decimal_comma_and_names_stay_as_they_are(tmp_path):
    frame = pd.DataFrame({"PM 2.5": [12000.25, 12000.75] * 2, "Norm": ["Euro 6.1"] * 2 + ["Euro 6.2"] * 2})
    model = engine.train(frame.assign(y=[0.5, 2, 10, 12]), "y", pruning="none", min_leaf=1, min_split=2)
    model.save(tmp_path / "m.coppice")
    (tmp_path / "new.csv").write_text("PM 2.5;Norm\n12000,25;Euro 6.1\n")
    coppice("predict", tmp_path / "m.coppice", tmp_path / "new.csv", "--reasons", "--out", tmp_path / "out.csv")
    row = pd.read_csv(tmp_path / "out.csv", sep=";").iloc[0]
    assert row["rule"] == "Norm is Euro 6.1 and PM 2.5 is 12.000,5 or less"
    assert [row["reason 1"], row["reason 2"]] == ["Norm is Euro 6.1 (−4,81)", "PM 2.5 is 12.000,25 (−0,812)"]


def test_a_scored_file_tells_excel_its_encoding_whatever_the_inputs_was(project, tmp_path):
    (tmp_path / "new.csv").write_text("Ort;Region;Income\r\nKöln;007;1499,5\r\nDüsseldorf;007;1500,5\r\n", "cp1252")
    coppice("predict", project, tmp_path / "new.csv", "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith("\ufeffOrt;Region;Income;prediction;".encode())
    assert "\nKöln;007;1499,5;low;" in (tmp_path / "out.csv").read_text("utf-8")
