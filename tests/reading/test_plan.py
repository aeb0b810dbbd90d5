"""Suggested roles, changes of kind, and filters."""

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.base.errors import CoppiceError
from engine.data.schema import Kind
from engine.prepare.advising import suggest_plan
from engine.prepare.browsing import sorted_rows
from engine.prepare.conversion import as_kind
from engine.prepare.filters import RowFilter, range_filter
from engine.prepare.plan import prepare
from engine.prepare.roles import Role, Topic
from engine.prepare.scales import known_order
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from tests.reading.helpers import values

N = 200
RANDOM = np.random.default_rng(0)
CHURN = np.repeat(["no", "yes"], [140, 60])
LEFT = CHURN == "yes"


def main(words):
    return cli.main(words, None, None)


def topics(name, column, target=CHURN):
    plan = suggest_plan(Table(pd.DataFrame({name: column, "noise": RANDOM.normal(size=N), "t": target})), "t")
    return [advice.topic for advice in plan.suggestions if advice.column == name]


@pytest.mark.parametrize(
    ("name", "column", "topic"),
    [
        ("n", np.arange(N) + 1, Topic.IDENTIFIER),
        ("n", RANDOM.permutation(N), Topic.IDENTIFIER),
        ("n", np.sort(RANDOM.choice(600, N, replace=False)), Topic.IDENTIFIER),
        ("CustomerID", RANDOM.choice(10**7, N, replace=False), Topic.IDENTIFIER),
        ("ref", [f"C-{number}" for number in range(N)], Topic.IDENTIFIER),
        ("remark", [f"rang us about the bill number {number % 150}" for number in range(N)], Topic.FREE_TEXT),
        ("land", ["Peru"] * N, Topic.CONSTANT),
        ("blank", [np.nan] * N, Topic.CONSTANT),
        ("status", np.where(LEFT, "closed", "open"), Topic.GIVEAWAY),
        ("flag", LEFT.astype(int), Topic.GIVEAWAY),
        ("score", LEFT + RANDOM.random(N), Topic.GIVEAWAY),
        ("refund", np.where(LEFT, RANDOM.random(N), np.nan), Topic.GIVEAWAY),
        ("risk", RANDOM.choice(["High", "Low", "Medium"], N), Topic.SCALE),
        ("day", pd.date_range("2024-01-01", periods=N)[RANDOM.permutation(N)], Topic.DATE_PARTS),
        ("salary", RANDOM.choice(10**5, N, replace=False), None),
        ("paid", RANDOM.choice(10**5, N, replace=False), None),
        ("year", RANDOM.permutation(N) + 1820, None),
        ("telling", LEFT + RANDOM.normal(0, 0.4, N), None),
        ("ticked", RANDOM.choice(["x", None], N), None),
        ("town", RANDOM.choice([f"T{number}" for number in range(60)], N), None),
    ],
)
def test_suggestions(name, column, topic):
    assert topics(name, column) == ([topic] if topic else [])


def test_a_numeric_target_in_other_units_is_given_away():
    price = RANDOM.lognormal(size=N)
    assert topics("log", np.log(price), price) == [Topic.GIVEAWAY]
    assert topics("near", price + RANDOM.normal(0, 0.3, N), price) == []


def test_an_identifier_is_left_out_until_that_is_undone():
    table = Table(pd.DataFrame({"n": np.arange(N), "churn": CHURN, "status": LEFT, "x": RANDOM.normal(size=N)}))
    plan = suggest_plan(table)
    assert (plan.target, plan.role_settings.ignore) == ("churn", ("n", "status"))
    assert plan.remarks[1] == 'Left out: "n" is a running number.'
    assert plan.remarks[0].startswith('Left out: "status" gives "churn" away')
    assert plan.following(plan.suggestions[-1], False).column("n").role is Role.PREDICTOR


@pytest.mark.parametrize(
    "order",
    [
        ("Very_Low", "low", "MEDIUM", "very high"),
        ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Somewhat agree", "Agree"),
        ("Under 18", "18-24", "25-34", "100+"),
        ("<$5,000", "$5,000-$9,999", "$10,000 or more"),
        ("<0", "0<=X<200", ">=200"),
        ("1 - awful", "2 - so-so", "3 - fine"),
        ("Jan", "Feb", "Apr"),
    ],
)
def test_known_scales(order):
    assert known_order(sorted(order)) == known_order(order[::-1]) == order
    assert known_order([*order, "banana"]) == ()


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["007", "12", "x", None], Kind.NUMBER, [7, 12, None, None]),
        (["yes", "No"], Kind.NUMBER, [1, 0]),
        (["10:30", "0:00:36"], Kind.NUMBER, [10.5, 0.01]),
        ([True, False], Kind.NUMBER, [1, 0]),
        (
            [20240131, 2020, 45360, 1700000000],
            Kind.DATE,
            ["2024-01-31", "2020-01-01", "2024-03-09", "2023-11-14 22:13:20"],
        ),
        (pd.to_datetime(["2024-03-09", None]), Kind.NUMBER, [45360, None]),
        (pd.to_datetime(["2024-03-09", None]), Kind.CATEGORY, ["2024-03-09", None]),
        ([2.5, None], Kind.CATEGORY, [2.5, None]),
    ],
)
def test_changes_of_kind(cells, kind, expected):
    assert values(as_kind(pd.Series(cells), kind, (), ReadOptions())) == expected


def test_orders():
    def levels(cells, order=()):
        return list(as_kind(pd.Series(cells), Kind.ORDERED, order, ReadOptions()).cat.categories)

    assert levels(["size 10", "size 9", "size 1"]) == ["size 1", "size 9", "size 10"]
    assert levels([10, 9, -1]) == [-1, 9, 10]
    assert levels(["a", "b", "c"], ("c", "gone", "a")) == ["c", "a", "b"]


def test_filters_choose_the_rows_to_learn_from():
    days = pd.to_datetime(["2024-01-01 00:00", "2024-01-31 18:00", "2024-02-01 00:00", None])
    table = Table(pd.DataFrame({"day": days, "t": ["a", "b", "a", "c"]}))
    plan = suggest_plan(table, "t").with_filter("day", range_filter("day", Kind.DATE, "", "31 Jan 2024", True))
    assert list(prepare(table, plan).index) == [0, 1, 3]
    assert list(prepare(table, plan.with_filter("t", RowFilter("t", ("a",), excludes=True))).index) == [1, 3]
    with pytest.raises(CoppiceError, match="No row passes"):
        prepare(table, plan.with_filter("t", RowFilter("t", ())))
    with pytest.raises(CoppiceError, match='"soon" is not a date'):
        range_filter("day", Kind.DATE, "soon", "", True)


@pytest.mark.parametrize(
    "cells",
    [pd.Series([2, None, 1, 2.0]), *(pd.Series(["B", None, "a", "B"], dtype=kind) for kind in ("str", "category"))],
)
def test_sorting_is_stable_with_missing_values_last(cells):
    assert list(sorted_rows(cells, None, descending=False)) == [2, 0, 3, 1]
    assert list(sorted_rows(cells, np.array([1, 2, 3]), descending=True)) == [3, 2, 1]


def test_inspect_prints_the_receipt_and_takes_the_overrides(write, capsys):
    path = str(write("Report\nid;day;x\n1;03/04/2025;1,234\n2;05/06/2025;-9\n3;07/08/2025;2,5\n"))
    assert main(["inspect", path]) == 0
    printed = capsys.readouterr().out
    for expected in (
        "3 rows, 3 columns",
        'row 1 above the table: "Report"',
        "3 April 2025",
        "-9 to 2.5",
        'Left out: "id"',
    ):
        assert expected in printed
    flags = ["--date-order", "mdy", "--missing=-9", "--separator", ";", "--encoding", "latin1", "--header-row", "2"]
    assert main(["inspect", path, *flags]) == 0
    printed = capsys.readouterr().out
    assert "2025-03-04 to 2025-07-08" in printed and "1.234 to 2.5; 1 missing" in printed and "Latin-1" in printed
    assert main(["inspect", path, "--decimal", "dot"]) == 2
