"""What SPSS, Stata, SAS and Parquet files say about their columns."""

import datetime as dt
import decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet
import pyreadstat
import pytest

from engine.base.errors import CoppiceError
from engine.data.schema import Column, Kind, Schema
from engine.prepare.advising import suggest_plan
from engine.project.document import Document
from engine.project.storage import load_project, save_project
from engine.reading.files import read_for_schema, read_table
from engine.reading.options import ReadOptions
from tests.reading.helpers import otherwise, rows_of, said, values

TARGET = Column("y", Kind.CATEGORY, ("no", "yes"))


def levels(series):
    return list(series.cat.categories), series.cat.ordered


@pytest.fixture
def sav(tmp_path):
    def written(columns, name="t.sav", **about):
        pyreadstat.write_sav(pd.DataFrame(columns), str(tmp_path / name), **about)
        return tmp_path / name

    return written


def test_spss_labels_and_measure_levels(sav):
    columns = {name: [1.0, 2, 3, 4] for name in ("trust", "trade", "region", "rank", "kids")}
    path = sav(
        columns | {"weight": [0.5, 1.25, 1, 2]},
        column_labels={"trust": "How far do you trust us?"},
        variable_value_labels={
            "trust": {1: "Not at all", 2: ".", 3: ".", 4: "Fully"},
            "trade": {1: "Other", 2: "Retail", 3: "Other", 4: "Farming"},
            "kids": {1: "One", 3: "Three", 4: "Four"},
        },
        variable_measure={"trust": "ordinal", "region": "nominal", "rank": "ordinal", "kids": "scale"}
        | {"weight": "nominal"},
    )
    table = read_table(path)
    assert table.labels == {"trust": "How far do you trust us?"}
    assert levels(table.frame["trust"]) == (["Not at all", "2", "3", "Fully"], True)
    assert levels(table.frame["trade"]) == (["Other (1)", "Retail", "Other (3)", "Farming"], False)
    assert levels(table.frame["region"]) == (["1", "2", "3", "4"], False)
    assert levels(table.frame["rank"]) == (["1", "2", "3", "4"], True)
    assert values(table.frame["kids"]) == [1, 2, 3, 4] and table.codes["kids"]["3"] == "Three"
    assert values(table.frame["weight"]) == [0.5, 1.25, 1, 2]
    assert values(otherwise(table, "nominal").frame["region"]) == [1, 2, 3, 4]


def test_a_file_to_score_may_hold_labels_or_codes(sav, write):
    labels = {"trade": {1: "Other", 2: "Retail", 3: "Other"}, "mood": {1: "Low", 7: "High"}}
    learnt = read_table(sav({"trade": [1.0, 2, 3, 3, 2], "mood": [1.0, 3, 4, 5, 7]}, variable_value_labels=labels))
    trade, mood = Column("trade", Kind.CATEGORY, ("Other (1)", "Retail", "Other (3)")), Column("mood", Kind.NUMBER)
    new = sav({"trade": [3.0, 2], "mood": [7.0, 1]}, "new.sav", variable_value_labels=labels)
    for path in (new, write("trade,mood\n3,7\n2,1\n")):
        assert rows_of(read_for_schema(path, Schema((trade, mood), TARGET), like=learnt)) == [
            ["Other (3)", 7],
            ["Retail", 1],
        ]
    merged = Schema((Column("trade", Kind.CATEGORY, ("Other", "Retail")),), TARGET)
    assert values(read_for_schema(new, merged).frame["trade"]) == ["Other", "Retail"]
    dotted = sav({"trust": [1.0, 2, 3]}, variable_value_labels={"trust": {1: "None", 2: ".", 3: "."}})
    merged = Schema((Column("trust", Kind.ORDERED, ("None", ".")),), TARGET)
    assert values(read_for_schema(dotted, merged).frame["trust"]) == ["None", ".", "."]


SPSS_SECONDS = (dt.date(2023, 4, 1) - dt.date(1582, 10, 14)).days * 86_400.0
DAYS = float((dt.date(2023, 4, 1) - dt.date(1960, 1, 1)).days)


@pytest.mark.parametrize(
    ("form", "cells"),
    [
        (
            "sav",
            dict.fromkeys(["DATE11", "MOYR8", "QYR8", "WKYR10", "DATETIME23.2"], (SPSS_SECONDS, "2023-04-01"))
            | {"TIME8": (93_600.0, pd.Timedelta(hours=26)), "F8.2": (5.0, 5)},
        ),
        (
            "dta",
            dict.fromkeys(["%td", "%tdnn/dd/CCYY", "%tdDD/NN/CCYY"], (DAYS, "2023-04-01"))
            | {"%tm": (759.0, "2023-04-01"), "%tq": (253.0, "2023-04-01"), "%th": (127.0, "2023-07-01")}
            | {"%tw": (63 * 52 + 1.0, "2023-01-08"), "%tc": (DAYS * 86_400_000 + 60_000, "2023-04-01 00:01:00")}
            | {"%tcHH:MM": (3_600_000.0, pd.Timedelta(hours=1)), "%ty": (2023.0, 2023), "%9.0g": (5.0, 5)},
        ),
        (
            "xport",
            dict.fromkeys(["DATE7.", "MMDDYY8.", "DDMMYYP10.", "MONYY7.", "E8601DA10."], (DAYS, "2023-04-01"))
            | {"DATETIME19.": (DAYS * 86_400, "2023-04-01"), "TIME8.": (93_600.0, pd.Timedelta(hours=26))}
            | {"DOLLAR8.": (5.0, 5)},
        ),
    ],
)
def test_the_display_format_tells_dates_and_durations(tmp_path, form, cells):
    frame = pd.DataFrame({f"v{at}": [number, None] for at, (number, _) in enumerate(cells.values())})
    getattr(pyreadstat, f"write_{form}")(
        frame.assign(last=1.0), str(tmp_path / "t"), variable_format=dict(zip(frame.columns, cells, strict=True))
    )
    assert rows_of(read_table(tmp_path / "t")) == [[*(it for _, it in cells.values()), 1], [*[None] * len(cells), 1]]


def test_an_old_stata_file_takes_the_encoding_that_is_chosen(tmp_path):
    def written(encoding):
        word = "Москва".encode(encoding)
        pd.DataFrame({"city": ["@" * len(word)]}).to_stata(tmp_path / "t.dta", version=117, write_index=False)
        (tmp_path / "t.dta").write_bytes((tmp_path / "t.dta").read_bytes().replace(b"@" * len(word), word))
        return tmp_path / "t.dta"

    for encoding in ("cp1251", "utf-8"):
        assert rows_of(read_table(written(encoding), options=ReadOptions(encoding=encoding))) == [["Москва"]]
    assert said(read_table(written("cp1251")).doubts, "encoding is a guess", "Ìîñêâà")
    with pytest.raises(CoppiceError, match="choose another encoding, such as UTF-8"):
        read_table(written("utf-8"))


def test_what_pandas_adds_to_a_parquet_file(tmp_path):
    frame = pd.DataFrame({"month": pd.PeriodIndex(["2020-01", None, "2021-03"], freq="M"), "x": [1, 2, 3]}, [9, 2, 5])
    frame.to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert rows_of(table) == [["2020-01-01", 1], [None, 2], ["2021-03-01", 3]]
    assert said(table.notes, "Left out the row numbers")
    frame.rename_axis("customer").to_parquet(tmp_path / "t.parquet")
    assert values(read_table(tmp_path / "t.parquet").frame["customer"]) == [9, 2, 5]


def test_codes_and_times_in_a_parquet_file(tmp_path):
    columns = {
        "account": pa.array([decimal.Decimal(12345678901234567000 + it) for it in range(3)], pa.decimal128(38, 0)),
        "code": ["1", "2", "10"],
        "version": ["1.1", "1.10", "1.2"],
        "charges": ["29.85", " ", "108.15"],
        "at": [dt.time(9, 5)] * 3,
        "took": [dt.timedelta(hours=26)] * 3,
        "n": [1, 2, 3],
    }
    parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    table, times = read_table(tmp_path / "t.parquet"), [pd.Timedelta("9:05:00"), pd.Timedelta(hours=26)]
    assert rows_of(table)[1] == ["12345678901234567001", "2", "1.10", None, *times, 2]
    assert values(otherwise(table, '"code"').frame["code"]) == [1, 2, 10]
    in_seconds = read_for_schema(table.path, Schema((Column("took", Kind.NUMBER),), TARGET))
    assert values(in_seconds.frame["took"]) == [93_600] * 3
    parquet.write_table(pa.table({"all": ["1", "2"], "text": ["a", "b"]}), tmp_path / "t.parquet")
    assert values(read_table(tmp_path / "t.parquet").frame["all"]) == [1, 2]


def test_labels_codes_times_and_offered_choices_are_kept_in_a_project(sav, tmp_path):
    path = sav(
        {"region": [1.0, 2, 3], "sex": [1.0, 2, 1], "took": [60.0, None, 93_600]},
        column_labels={"sex": "Sex at birth"},
        variable_value_labels={"sex": {1: "f", 2: "m"}},
        variable_measure={"region": "nominal"},
        variable_format={"took": "TIME8"},
    )
    table = read_table(path)
    save_project(Document(table=table, plan=suggest_plan(table)), tmp_path / "p.coppice")
    kept = load_project(tmp_path / "p.coppice").table
    assert (kept.labels, kept.codes) == ({"sex": "Sex at birth"}, {"sex": {"1": "f", "2": "m"}})
    assert kept.frame["took"].equals(table.frame["took"])
    assert values(otherwise(kept, "nominal").frame["region"]) == [1, 2, 3]
