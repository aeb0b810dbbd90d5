import pytest

from engine.base.errors import CoppiceError
from engine.data.number_format import POINTS, NumberFormat, Style
from engine.data.schema import Column, Kind
from engine.reading.thresholds import parse_thresholds, thresholds_text

NUMBER, DATE = Column("x", Kind.NUMBER), Column("when", Kind.DATE)


@pytest.mark.parametrize(
    ("typed", "thresholds"),
    [
        (" 80 ", [80]),
        ("2,5", [2.5]),
        ("50; 30;", [30, 50]),
        ("30, 50", [30, 50]),
        ("$12,500.5", [12500.5]),
        ("−3", [-3]),
    ],
)
def test_numbers_as_people_type_them(typed, thresholds):
    assert parse_thresholds(typed, NUMBER) == thresholds


@pytest.mark.parametrize(
    ("column", "thresholds"),
    [(NUMBER, [-0.125, 1.5e-9, 264.125, 16_777_216.5]), (DATE, [0, 1_700_000_040, 1_700_000_041])],
)
def test_what_is_shown_reads_back_the_same(column, thresholds):
    assert parse_thresholds(thresholds_text(thresholds, column), column) == thresholds


@pytest.mark.parametrize(
    ("column", "typed", "cause"),
    [
        (NUMBER, "", "Type a number"),
        (NUMBER, "5; many", '"many" is not a number'),
        (NUMBER, "inf", "not a number"),
        (DATE, "2025-02-31", "not a date"),
        (DATE, "03/04/2025", "year first"),
    ],
)
def test_a_refusal_names_the_cause(column, typed, cause):
    with pytest.raises(CoppiceError, match=cause):
        parse_thresholds(typed, column)


def test_a_percentage_is_typed_as_the_column_shows_it():
    share, points = (Column("x", Kind.NUMBER, format=NumberFormat(style=Style(unit))) for unit in ("%", POINTS))
    assert (parse_thresholds("25%", share), parse_thresholds("25%; 40", points)) == ([0.25], [25, 40])
