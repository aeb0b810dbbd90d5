import html
import re
from itertools import accumulate
from zipfile import ZipFile

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import engine
from engine.export.excel import live
from engine.export.formats import export
from engine.export.subject import Subject
from tests.export import cases
from tests.export.runners import answers, read_sheet, recalculated
from tests.tables import sample


def rows_for(name):
    return cases.rows_for(name, 25 if name.startswith("giant") else 60)


def as_text(label):
    return str(label).upper() if isinstance(label, bool) else str(label)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    for name in cases.CASES:
        export(Subject(cases.tree_of(name), rows=rows_for(name)), folder / f"{name}.xlsx")
    return folder


def test_libreoffice_agrees_with_the_model(folder, subtests):
    tennis = sample("play-tennis")
    engine.train(tennis, tennis.columns[-1], "id3", ignore=["Day"]).export(folder / "tennis.xlsx")
    with ZipFile(folder / "tennis.xlsx") as before, ZipFile(folder / "edited.xlsx", "w") as after:
        for part in before.namelist():  # the first day was sunny and humid
            after.writestr(part, before.read(part).replace(b"<t>Sunny</t>", b"<t>Overcast</t>", "sheet2" in part))
    *sheets, edited = recalculated([folder / f"{name}.xlsx" for name in [*cases.CASES, "edited"]], folder)
    for name, sheet in zip(cases.CASES, sheets, strict=True):
        with subtests.test(name):
            predictions, percents = answers(sheet)
            probabilities = [[float(cell.removesuffix("%")) / 100 for cell in row] for row in percents]
            cases.assert_agrees(cases.model_for(name), rows_for(name), predictions, probabilities, as_text)
    assert tennis.iloc[0, -1] == "No"
    assert edited["prediction"].tolist() == ["Yes", *tennis.iloc[1:, -1]]


def test_a_viewer_that_does_not_calculate_shows_the_predictions(folder):
    for name in cases.METHODS:
        cases.assert_agrees(
            cases.model_for(name), rows_for(name), *answers(read_sheet(folder / f"{name}.xlsx", "Data"))
        )


def test_every_formula_is_within_excels_limits_and_none_is_a_users_text(folder):
    for name in cases.CASES:
        with ZipFile(folder / f"{name}.xlsx") as book:
            _, data, *others = (book.read(part).decode() for part in book.namelist() if "worksheets/sheet" in part)
        assert not any("<f>" in sheet or "<f " in sheet for sheet in others)
        first_row = re.search(r'<row r="2".*?</row>', data, re.DOTALL)[0]
        for formula in map(html.unescape, re.findall(r"<f\b[^>]*>(.*?)</f>", first_row, re.DOTALL)):
            literal = r'"(?:[^"]|"")*"'
            assert len(formula) < 8192
            assert all(len(text) <= 257 for text in re.findall(literal, formula))
            assert max(accumulate((sign == "(") - (sign == ")") for sign in re.sub(literal, "0", formula))) <= 64


def test_text_stays_text_in_the_data_and_the_rules(tmp_path):
    labels = ["=1+1", "<r><t>x</t></r>", "<r>a & b</r>", "http://a.example", "007"]
    frame = pd.DataFrame({"=A1": labels * 2, "y": labels * 2})
    engine.train(frame, "y", "id3").export(tmp_path / "tree.xlsx")
    data, rules = (read_sheet(tmp_path / "tree.xlsx", name) for name in ("Data", "Rules"))
    assert data["=A1"].tolist() == data["prediction"].tolist() == labels * 2
    assert sorted(rules["Rule"]) == [f"=A1 is {label}" for label in sorted(labels)]
    assert sorted(rules["Prediction"]) == sorted(labels)


def test_a_model_without_its_data_gets_rows_to_fill_in(tmp_path):
    frame = sample("play-tennis")
    engine.train(frame, frame.columns[-1], "id3", ignore=["Day"]).save(tmp_path / "bare.coppice", with_data=False)
    engine.load(tmp_path / "bare.coppice").export(tmp_path / "tree.xlsx")
    data = read_sheet(tmp_path / "tree.xlsx", "Data")
    assert list(data.columns[:4]) == ["Outlook", "Humidity", "Wind", "prediction"]
    assert set(data["Outlook"]) == {""} and set(data["prediction"]) == {"Yes"}
    assert CalamineWorkbook.from_path(tmp_path / "tree.xlsx").sheet_names[:4] == [
        "Calculator",
        "Data",
        "Rules",
        "About",
    ]


def test_rows_past_the_limit_are_left_out_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "MOST_ROWS", 10)
    remark = export(Subject(cases.tree_of("id3"), rows=rows_for("id3")), tmp_path / "tree.xlsx")
    assert "first 10 of 60 rows" in remark
    assert len(read_sheet(tmp_path / "tree.xlsx", "Data")) == 10
