"""New rows are read as the columns that a model knows."""

import pytest

from engine.base.errors import CoppiceError
from engine.data.encoding import date_part_columns, encode_rows
from engine.data.schema import Column, Kind, Schema
from engine.reading.files import read_case, read_for_schema
from tests.reading.helpers import rows_of, said, values


def schema_of(*columns):
    return Schema(columns, Column("answer", Kind.CATEGORY, ("no", "yes")))


@pytest.mark.parametrize(
    ("levels", "cells", "expected"),
    [
        (("No", "Yes"), ["yes ", "NO", "TRUE", "maybe", "n/a"], ["Yes", "No", "Yes", "maybe", None]),
        ((False, True), ["WAHR", "0", "yes"], ["True", "False", "True"]),
        ((1, 2.5), ["1.0", "2.50", "3"], ["1", "2.5", "3"]),
        (("00123", "A1"), ["123", "00123", "99"], ["00123", "00123", "99"]),
        (("01", "001"), ["1", "01"], ["1", "01"]),
        (("EU", "NA"), ["NA", "eu", ""], ["NA", "EU", None]),
        (("1234567890123456789",), ["1234567890123456788"], ["1234567890123456788"]),
    ],
)
def test_categories_take_the_models_spelling(write, levels, cells, expected):
    path = write("key,Kind \n" + "".join(f"k,{cell}\n" for cell in cells))
    table = read_for_schema(path, schema_of(Column("kind", Kind.CATEGORY, levels)))
    assert values(table.frame["Kind"]) == expected
    assert table.typed["Kind"].texts.to_pylist() == cells


def test_kinds_come_from_the_model_and_habits_from_its_table(read, write):
    like = read("x;day\n0,5;04/13/2025\n-999;04/14/2025\n", missing=("-999",))
    schema = schema_of(Column("x", Kind.NUMBER), date_part_columns("day")[0])
    path = write('New rows\nx,day\n"1,234",03/04/2025\n-999,45360\n007,\n', "new.csv")
    assert rows_of(read_for_schema(path, schema, like=like)) == [[1.234, "2025-03-04"], [None, "2024-03-09"], [7, None]]


def test_the_models_names_find_a_header_that_looks_like_data(write):
    schema = schema_of(Column("1", Kind.NUMBER), Column("5", Kind.NUMBER))
    assert rows_of(read_for_schema(write("1,5\n2,3\n"), schema)) == [[2, 3]]


def test_a_column_of_another_kind_is_refused_and_not_scored_as_missing(write):
    schema = schema_of(Column("x", Kind.NUMBER))
    table = read_for_schema(write("x,y\nlow,1\nhigh,2\n"), schema)
    with pytest.raises(CoppiceError, match="should hold numbers"):
        encode_rows(schema.columns, table.frame, [0])


def test_one_typed_case():
    schema = schema_of(Column("x", Kind.NUMBER), Column("y", Kind.NUMBER), Column("z", Kind.CATEGORY, ("Big",)))
    table = read_case({"x": "1.234,5 €", "y": "lots", "z": "big"}, schema)
    assert rows_of(table) == [[1234.5, None, "Big"]]
    assert said(table.doubts, '"y"', '"lots"')
