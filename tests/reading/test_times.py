"""Times of day and durations, from the file to the conditions and the exports."""

import csv
import io
import sqlite3

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base.errors import CoppiceError
from engine.data.number_format import CLOCK, NumberFormat
from engine.data.schema import Column, Kind, Schema
from engine.prepare.advising import suggest_plan
from engine.prepare.conversion import as_kind
from engine.prepare.filters import range_filter
from engine.prepare.report import describe
from engine.prepare.roles import ColumnPlan
from engine.project.storage import load_project
from engine.reading.files import read_for_schema, read_table
from tests.reading.helpers import otherwise, values

MINUTES = range(6 * 60, 12 * 60, 3)
ARRIVALS = "arrival,late\n" + "".join(f"{at // 60}:{at % 60:02},{'yes' if at > 540 else 'no'}\n" for at in MINUTES)


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["06:00", "9:05", "23:59:59", "n/a"], [21_600, 32_700, 86_399, None]),
        (["12:05 AM", "12:05 PM", "1:15:09 p.m.", "9 PM"], [300, 43_500, 47_709, 75_600]),
        (["26:10:00", "-0:30:00", "2 days 01:00:00"], [94_200, -1800, 176_400]),
        (["1:02.5", "0:59.25"], [62.5, 59.25]),
    ],
)
def test_spellings(read, cells, seconds):
    frame = read("key,at\n" + "".join(f"k{place},{cell}\n" for place, cell in enumerate(cells))).frame
    assert values(frame["at"].dt.total_seconds()) == seconds


def test_two_figures_may_be_minutes_in_new_rows_too(read, write):
    table = otherwise(read("race,y\n58:40,a\n1:02:10,b\n"), "could be minutes")
    assert values(table.frame["race"].dt.total_seconds()) == [3520, 3730]
    schema = Schema((Column("race", Kind.NUMBER, format=NumberFormat(CLOCK)),), Column("y", Kind.CATEGORY, ("a", "b")))
    new = read_for_schema(write("Race\n12:30\n", "new.csv"), schema, like=table)
    assert values(new.frame["Race"].dt.total_seconds()) == [750]


def test_ratios_and_a_stray_time_make_no_column_of_times(read):
    frame = read("titre,n\n1:20,1\n1:40,2.5\n1:80,3\n1:160,4\n1:320,1:30\n").frame
    assert [dtype.kind for dtype in frame.dtypes] == ["O", "f"]


def test_hours_that_count_up_are_no_identifier(read):
    table = read("worked,y\n" + "".join(f"{hour}:00,{'ab'[hour % 3 > 0]}\n" for hour in range(60)))
    plan = suggest_plan(table)
    assert plan.column("worked").role == "predictor"
    assert "0:00 to 59:00" in describe(table, plan)
    assert values(as_kind(table.frame["worked"], Kind.CATEGORY, (), table.options))[25] == "25:00"


@pytest.mark.parametrize(
    ("name", "method", "words"),
    [("arrival", "guided", "9:00 or earlier"), ("arrival", "cart", "9:02 or later"), ("wait", "cart", "9:01 or less")],
)
def test_conditions_read_as_times(read, tmp_path, name, method, words):
    model = engine.train(read(ARRIVALS.replace("arrival", name)).frame, "late", method)
    model.save(tmp_path / "model.coppice")
    engine.load(tmp_path / "model.coppice").export(tmp_path / "rules.txt")
    assert f"{name} is {words}" in (tmp_path / "rules.txt").read_text("utf-8")


def test_new_rows_and_exports_take_times_as_text(write, tmp_path):
    model = engine.train(read_table(write(ARRIVALS)).frame, "late")
    text, expected = "arrival\n08:59:59\n9:01\n09:02:00\n26:00\n-10:00\n", ["no", "no", "yes", "yes", "no"]
    assert model.predict(pd.read_csv(io.StringIO(text))).tolist() == expected
    model.save(tmp_path / "model.coppice")
    schema = load_project(tmp_path / "model.coppice").runs[0].model.schema
    assert model.predict(read_for_schema(write(text + "1:00 PM\n", "new.csv"), schema).frame).tolist()[-1] == "yes"
    with pytest.raises(CoppiceError, match="should hold times"):
        model.predict(pd.DataFrame({"arrival": ["1:00:00 PM"]}))

    model.export(tmp_path / "tree.py")
    exec((tmp_path / "tree.py").read_text("utf-8"), module := {})
    assert [module["predict"](row) for row in csv.DictReader(io.StringIO(text + "1:00 PM\n"))] == [*expected, "yes"]

    model.export(tmp_path / "tree.sql")
    database = sqlite3.connect(":memory:")
    pd.read_csv(io.StringIO(text)).to_sql("data", database)
    assert pd.read_sql((tmp_path / "tree.sql").read_text("utf-8"), database)["prediction"].tolist() == expected
    database.close()


def test_a_duration_that_has_seconds_shows_them_even_at_a_whole_minute():
    assert NumberFormat.of("wait", CLOCK, np.array([5.0, 2400])).exact(1920) == "0:32:00"
    assert [NumberFormat(CLOCK).rounded(mean) for mean in (31.374, 1917.4, 47_777.0)] == [
        "0:00:31.4",
        "0:31:57",
        "13:16",
    ]


def test_a_filter_is_typed_and_shown_as_times(read):
    early = range_filter("arrival", Kind.NUMBER, "", "6:30 am", False, is_clock=True)
    assert early.text(ColumnPlan("arrival", Kind.NUMBER)) == "arrival ≤ 6:30"
    assert early.keeps(read(ARRIVALS).frame["arrival"]).sum() == 11
    with pytest.raises(CoppiceError, match="not a time"):
        range_filter("arrival", Kind.NUMBER, "9", "", False, is_clock=True)
