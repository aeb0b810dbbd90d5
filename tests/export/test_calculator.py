"""The workbook's first sheet, and cells that its formulas can't read. LibreOffice works everything out in one run."""

import re
from datetime import datetime
from xml.sax.saxutils import escape
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import engine
from engine.base.progress import Progress
from engine.export.formats import export
from engine.export.subject import Subject
from engine.formula.definitions import Recode
from engine.prepare.roles import Role
from engine.project import growing
from engine.project.frames import table_and_plan
from engine.project.recipe import Recipe
from tests.export import cases, raw_files
from tests.export.runners import read_sheet, recalculated, recalculated_sheet
from tests.tables import sample

WHOLE = {"pruning": "none", "min_leaf": 1, "min_split": 2}
TRICKY = ["c45", "cart", "cart regression", "stay costs", "spread flags", "one leaf"]
PENGUIN = {"flipper length mm": 220, "bill length mm": 50.5, "bill depth mm": 15, "island": "Biscoe"}
UNREADABLE = {"dollars": "$1,200", "gaps": "N/A", "day first": "13/01/2024", "spellings": "NORTH", "spss codes": 2}


def lines_of(path):
    """Each label with its cell and the value that was stored."""
    rows = CalamineWorkbook.from_path(path).get_sheet_by_name("Calculator").to_python(skip_empty_area=False)
    return {row[1]: (f"C{number}", row[2]) for number, row in enumerate(rows, 1)}


def typed_into(path, name, values):
    """A copy with `values` in the cells of those labels. None empties one."""
    cells = {cell: values[label] for label, (cell, _) in lines_of(path).items() if label in values}
    assert cells

    def typed(found):
        value = cells.get(found[1], ...)
        if isinstance(value, str):
            return f'<c r="{found[1]}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return found[0] if value is ... else "" if value is None else f'<c r="{found[1]}"><v>{value}</v></c>'

    with ZipFile(path) as before, ZipFile(path.with_stem(name), "w") as after:
        for part in before.namelist():
            text = before.read(part).decode()
            is_first = part.endswith("/sheet1.xml")
            after.writestr(part, re.sub(r'<c r="(\w+)"[^>]*?(?:/>|>.*?</c>)', typed, text) if is_first else text)


def labelled_tree():
    """Splits on a recode and on a column whose values have labels, and its classes have labels too."""
    frame = pd.DataFrame({"tier": ["gold", "tin", "silver", "tin"] * 4, "sex": [*"mmmmffff"] * 2})
    frame["y"] = np.where((frame["tier"] != "tin") & (frame["sex"] == "f"), "1", "0")
    table, plan = table_and_plan(frame, "y")
    plan = plan.with_definition("kind", Recode("tier", (("gold", "precious"), ("silver", "precious"))))
    plan = plan.with_role(["tier"], Role.IGNORED)
    plan = plan.with_look(["sex"], label="Sex of holder", values=(("f", "Female"), ("m", "Male")))
    plan = plan.with_look(["y"], values=(("0", "Stays"), ("1", "Leaves")))
    return growing.fit_run(table, plan, Recipe("id3"), Progress()).model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calculators")
    for name in TRICKY:
        export(Subject(cases.tree_of(name), rows=cases.rows_for(name, 5)), folder / f"{name}.xlsx")
    for name, text in UNREADABLE.items():
        raw_files.grown_on(name, folder)[0].export(folder / "raw.xlsx")
        typed_into(folder / "raw.xlsx", name, {"x": text})
    penguins().export(folder / "penguins.xlsx")
    typed_into(folder / "penguins.xlsx", "gentoo", PENGUIN)
    typed_into(folder / "penguins.xlsx", "blank", PENGUIN | {"flipper length mm": None})
    ratios = pd.DataFrame({"total": [10, 20, 90, 200, 5, 8], "n": [10, 20, 9, 20, None, 0], "y": list("aabbcc")})
    engine.train(ratios, "y", formulas={"each": "[total] / [n]"}, ignore=["total", "n"], **WHOLE).export(
        folder / "ratio.xlsx"
    )
    typed_into(folder / "ratio.xlsx", "high ratio", {"total": 30, "n": 2})
    typed_into(folder / "ratio.xlsx", "no ratio", {"n": None})
    export(Subject(labelled_tree()), folder / "labelled.xlsx")
    typed_into(folder / "labelled.xlsx", "leaves", {"tier": "silver", "Sex of holder": "Female"})
    typed_into(folder / "labelled.xlsx", "stays", {"tier": "silver", "Sex of holder": "Male"})
    born = [datetime(1750, 2, 28), datetime(1850, 1, 1, 12), datetime(1899, 12, 31), datetime(1950, 1, 1)]
    engine.train(pd.DataFrame({"born": born, "y": list("abcd")}), "y", **WHOLE).export(folder / "early.xlsx")
    typed_into(folder / "early.xlsx", "1851", {"born": "1851-02-03"})
    typed_into(folder / "early.xlsx", "no such day", {"born": "1851-02-30"})
    recalculated(sorted(folder.glob("*.xlsx")), folder, sheet=-1)
    return folder


def penguins():
    return engine.train(sample("penguins"), "species", max_depth=2, missing="surrogate")


def answer(folder, name):
    sheet = recalculated_sheet(folder / f"{name}.xlsx", folder, "Calculator")
    said = dict(zip(sheet.iloc[:, 1], sheet.iloc[:, 2], strict=True))
    return said | {"caution": sheet.iloc[sheet.iloc[:, 1].tolist().index("Rule") + 1, 2]}


@pytest.mark.parametrize("name", [*TRICKY, "penguins", "ratio"])
def test_the_stored_answer_is_the_one_that_the_formulas_give(folder, name):
    stored, said = lines_of(folder / f"{name}.xlsx"), answer(folder, name)
    for label in list(stored)[list(stored).index("Prediction") : list(stored).index("Rule") + 1]:
        if isinstance(value := stored[label][1], float):
            assert float(said[label].removesuffix("%")) / (100 if "%" in said[label] else 1) == pytest.approx(value)
        elif said[label].isprintable():  # other text is not stored
            assert said[label] == (str(value).upper() if isinstance(value, bool) else value)


def test_a_typed_case_gets_its_prediction_range_and_rule(folder):
    model, said = penguins(), answer(folder, "gentoo")
    segment = next(it for it in model.segments().itertuples() if said["Segment"].startswith(f"Leaf {it.leaf}:"))
    assert lines_of(folder / "penguins.xlsx")["Prediction"][1] == "Adelie" and said["Prediction"] == "Gentoo"
    assert said["Rule"] == segment.rule.partition(";")[0] and not said["caution"]
    assert said["95% range of the segment's rate"] == f"{segment.low:.0%} to {segment.high:.0%} Gentoo"


def test_blanks_formulas_recodes_and_labels_carry_over(folder):
    wanted = {"blank": "Gentoo", "high ratio": "b", "no ratio": "c", "leaves": "Leaves", "stays": "Stays"}
    assert {name: answer(folder, name)["Prediction"] for name in wanted} == wanted
    assert "missing value" in answer(folder, "blank")["caution"]


@pytest.mark.parametrize("name", [*UNREADABLE, "no such day"])
def test_a_cell_that_cannot_be_read_gives_no_prediction(folder, name):
    said = answer(folder, name)
    assert (said["Prediction"], said["Rule"]) == ("No prediction", "")
    assert re.match("(x|born) is not", said["caution"])


def test_dates_before_1900_are_text_and_still_predict(folder):
    assert read_sheet(folder / "early.xlsx", "Data")["born"].tolist()[:3] == [
        "1750-02-28",
        "1850-01-01 12:00:00",
        "1899-12-31",
    ]
    assert recalculated_sheet(folder / "early.xlsx", folder, "Data")["prediction"].tolist() == list("abcd")
    assert answer(folder, "1851")["Prediction"] == "b"
