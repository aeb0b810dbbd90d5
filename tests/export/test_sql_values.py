"""However a table stores a value, the query gives the right answer, or none and the reason."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.number_format import CLOCK, NumberFormat
from engine.data.schema import Column, Kind
from engine.data.spelling import Spelling
from engine.export.sql.inputs import Inputs, Use
from engine.export.sql.query import model_sql
from engine.export.sql.steps import Steps
from tests.export import raw_files
from tests.export.databases import DUCKDB, MARIADB, POSTGRESQL, SPARK, in_each, in_postgres

UNREADABLE = "unreadable"
NUMBER, DATE = Column("x", Kind.NUMBER), Column("x", Kind.DATE)
TIME = replace(NUMBER, format=NumberFormat(CLOCK))
LEVELS = Column("x", Kind.CATEGORY, ("North", "Süd", "a ", "NA"))


def spelled(column, **spelling):
    return replace(column, spelling=Spelling(**spelling))


def unreadable(*texts):
    return dict.fromkeys(texts, UNREADABLE)


READINGS = {
    "plain": (
        replace(NUMBER, missing=(99.0,)),
        {" 12 ": 12, "-.5": -0.5, "+3.": 3, "1.5E-3": 0.0015, "99.0": None, "N/A": None, "": None, "NaN": None}
        | unreadable("1,200", "$5", "12%", "1.2.3", "--5", "5-", "1e", "e5", "5e5e5", "1 2", "5d", "0x1F", "abc", "+"),
    ),
    "dollars": (
        spelled(NUMBER, unit="$", grouped=True),
        {"$1,234,567.50": 1234567.5, "($1,200)": -1200, "-$5": -5, "$-5": -5, "1,200": 1200, "7.5": 7.5}
        | unreadable("€5", "1,2", "12,34.5", "1234,567", "1.234,567", "0,123", "(5", "$", "1,2345", ",123", "1#234"),
    ),
    "euros": (
        spelled(NUMBER, unit="€", grouped=True, decimal_comma=True),
        {"1.234,5 €": 1234.5, "1.234": 1234, "1,234": 1.234, "1.5": 1.5, "1\xa0234,5\xa0€": 1234.5, "-2,5": -2.5}
        | unreadable("1,234.5", "1,2,3"),
    ),
    "commas": (spelled(NUMBER, decimal_comma=True), {"0,370": 0.37, "12": 12} | unreadable("1.234", "1.234,5")),
    "percent": (spelled(NUMBER, unit="%"), {"12.3%": 0.123, "-5 %": -0.05, "0.2": 0.2} | unreadable("12.3", "%")),
    "grams": (spelled(NUMBER, unit="g"), {"5 g": 5, "5g": 5} | unreadable("5 kg", "5g2")),
    "debits": (spelled(NUMBER, negative="debit"), {"5.5 DR": -5.5, "7CR": 7}),
    "hours": (
        TIME,
        {"3:45": 13500, "1:15 PM": 47700, "12:05am": 300, "12:00:30 pm": 43230, "-0:30": -1800, "126:00:01.5": 453601.5}
        | {"3:45.5": 225.5, "-": None}
        | unreadable("3:75", "13:00 PM", "3:4", "noon", "1:2:3", "1:00:", ":30", "1.5:00", "3:45:99", "5"),
    ),
    "minutes": (spelled(TIME, in_minutes=True), {"3:45": 225, "1:03:45": 3825, "1:15 PM": 47700}),
    "iso": (
        DATE,
        {"2024-06-03": "2024-06-03", "2024-06-03T08:15": "2024-06-03 08:15", "2024-06-03 8:15": "2024-06-03 08:15"}
        | {"2024-06-03 08:15:01.25+02:00": "2024-06-03 08:15:01.25", "2024-06-03T08:15:00Z": "2024-06-03 08:15"}
        | {"NaT": None, "2024-02-29": "2024-02-29", "2000-02-29": "2000-02-29"}
        | unreadable("2023-02-29", "1900-02-29", "2024-06-03 08:75")
        | unreadable("03/04/2024", "2024-13-01", "2024-02-30", "2024-06", "2024-06-03 1:15 PM", "45000", "abcd-ef-gh"),
    ),
    "zones": (
        spelled(DATE, in_utc=True),
        {"2024-06-03T08:15:00+00:00": "2024-06-03 08:15"} | unreadable("2024-06-03T08:15:00+02:00"),
    ),
    "day first": (
        spelled(DATE, date_order="dmy", last_year=2030),
        {"03/04/2024": "2024-04-03", "3.4.24 8:05": "2024-04-03 08:05", "3-12-45": "1945-12-03"}
        | {"2024-04-03": "2024-04-03", "2024/4/3 10:00:01": "2024-04-03 10:00:01"}
        | unreadable("04/13/2024", "3 Apr 2024", "3/4", "3/4/202", "3/4/20245"),
    ),
    "month first": (spelled(DATE, date_order="mdy"), {"3/4/24": "2024-03-04"} | unreadable("13/04/2024")),
    "exact": (LEVELS, {"North": "North", "north": "north", "North ": "North ", "a": "a", "NA": "NA", "NULL": None}),
    "folded": (spelled(LEVELS, folds=True), {" NORTH ": "North", "SÜD": "Süd", "north.": "North", "Sud": "Sud"}),
    "codes": (
        Column("x", Kind.CATEGORY, (1, 2.5), missing=("9",)),
        {"1.00": "1", "2.50": "2.5", "9.00": None, "7": "7"} | unreadable("one"),
    ),
}


def read(database, column, values, **options):
    database.require()
    steps = Steps(database.dialect, ["x"])
    inputs = Inputs(steps, {0: column}, {0: Use(set(column.keys), True)})
    query = steps.statement((inputs.names[0], "found"), [(inputs.problem() or "NULL", "problem")]) + ";"
    result = database.run(query, pd.DataFrame({"x": values}), **options)
    plain = {Kind.NUMBER: float, Kind.DATE: pd.Timestamp}.get(column.kind, lambda text: text.removesuffix("|"))
    pairs = zip(result["found"], result["problem"], strict=True)
    return [UNREADABLE if pd.notna(problem) else None if pd.isna(it) else plain(it) for it, problem in pairs]


@in_each()
@pytest.mark.parametrize("name", READINGS)
def test_text_is_read_as_its_file_wrote_it_or_not_at_all(name, database):
    column, wanted = READINGS[name]
    if column.kind is Kind.DATE:
        wanted = {text: it if it in (None, UNREADABLE) else pd.Timestamp(it) for text, it in wanted.items()}
    assert dict(zip(wanted, read(database, column, list(wanted)), strict=True)) == wanted


@in_each()
@pytest.mark.parametrize("name", ["euros", "commas", "percent"])
def test_a_stored_number_is_itself_whatever_the_file_wrote(name, database):
    for numbers in ([1.234, -1234.567, 12.5, 0.1 + 0.2], [1, 1234]):
        assert read(database, READINGS[name][0], numbers) == numbers


@in_each()
def test_thousands_of_numbers_of_any_size_keep_their_digits_and_their_rows(database):
    random = np.random.default_rng(0)
    numbers = (random.normal(size=3000) * 10.0 ** random.integers(-40, 40, 3000)).tolist()
    assert read(database, NUMBER, numbers) == numbers


@pytest.fixture(scope="module", params=raw_files.NAMES)
def raw_file(request, tmp_path_factory):
    return request.param, *raw_files.grown_on(request.param, tmp_path_factory.mktemp("raw"))


@in_each()
def test_a_model_scores_its_own_file_loaded_as_text(raw_file, database):
    name, model, texts, wanted = raw_file
    result = database.scored(model, texts)
    if name == "month names":
        assert result["prediction"].isna().all() and set(result["problem"]) == {'"x" can\'t be read as a date'}
    else:
        np.testing.assert_allclose(result["prediction"].astype(float), wanted, rtol=1e-12)


@in_each()
@pytest.mark.parametrize("settings", [{"method": "cart"}, {"method": "c45"}, {"method": "forest", "n_trees": 3}])
def test_an_unreadable_value_gives_no_answer_and_the_reason(settings, database):
    model = engine.train(pd.DataFrame({"x": range(40), "y": [*"a" * 20, *"b" * 20]}), "y", **settings)
    result = database.scored(model, pd.DataFrame({"x": ["3", "3O", "39"]})).drop(columns="coppice_row", errors="ignore")
    assert result["prediction"].fillna("").tolist() == ["a", "", "b"]
    assert result.iloc[1].dropna().to_dict() == {"x": "3O", "problem": '"x" can\'t be read as a number'}


@in_each(DUCKDB, POSTGRESQL, MARIADB, SPARK)
def test_a_short_float_and_a_decimal_are_the_numbers_that_they_show(database):
    numbers = (np.arange(1, 60) * 0.07).round(2).tolist()
    assert read(database, NUMBER, numbers, types={"x": "REAL"}) == numbers
    codes = Column("x", Kind.CATEGORY, (1, 2.5, 30))
    assert read(database, codes, [1, 2.5, 30], types={"x": "NUMERIC(4,2)"}) == ["1", "2.5", "30"]


MOMENTS = pd.to_datetime(["2024-01-03 02:30:00", "2024-07-13 23:00:00.25", "1999-12-01 00:00:00"], format="ISO8601")


@in_each(POSTGRESQL)
@pytest.mark.parametrize("style", ["ISO", "SQL, DMY", "SQL, MDY", "German"])
@pytest.mark.parametrize("type", ["DATE", "TIMESTAMP", "TIMESTAMPTZ"])
def test_a_date_is_the_same_in_any_session_of_postgresql(type, style, database):
    column, setup = spelled(DATE, date_order="mdy"), f"SET TimeZone = 'America/New_York'; SET DateStyle = '{style}';"
    found = read(database, column, [f"{it}+00" for it in MOMENTS], types={"x": type}, setup=setup)
    assert found == list(MOMENTS.normalize() if type == "DATE" else MOMENTS)


@pytest.mark.parametrize("type", ["TIMESTAMP", "TIMESTAMPTZ"])
def test_a_date_is_the_same_in_any_zone_of_duckdb(type):
    texts = [f"{it}{'+00' * (type == 'TIMESTAMPTZ')}" for it in MOMENTS]
    assert read(DUCKDB, DATE, texts, types={"x": type}, setup="SET TimeZone = 'America/New_York'") == list(MOMENTS)


def test_one_line_maps_the_names_of_a_postgresql_table_made_without_quotes():
    POSTGRESQL.require()
    frame = pd.DataFrame({"Age": range(40), "y": [*"a" * 20, *"b" * 20]})
    lines = model_sql(engine.train(frame, "y")._predictor).splitlines()
    (at,) = (at for at, line in enumerate(lines) if '."Age"' in line)
    lines[at] = lines[at - 1].removeprefix("-- ")
    assert in_postgres("\n".join(lines), frame.rename(columns=str.lower))["prediction"].tolist() == frame["y"].tolist()
