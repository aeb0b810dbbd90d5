"""What a formula gives, by worked examples, and how a bad one is refused."""

import random

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import CoppiceError
from engine.formula.definitions import FUNCTIONS, MOST_CHARACTERS, MOST_DEPTH, Formula, FormulaError
from engine.prepare.plan import planned_column
from engine.project.frames import table_and_plan
from tests.formula.random_formulas import planned, random_formulas, random_rows

N, Day = None, pd.Timestamp
TABLE, PLAN = table_and_plan(
    pd.DataFrame(
        {
            "total": [10, 7.5, np.nan, -2.675],
            "tenure": [4, 0, 2, 1],
            "plan": ["Gold", "silver", None, "gold"],
            "from": pd.to_datetime(["2024-02-28 18:00", "1969-12-31", None, "2023-12-31"], format="ISO8601"),
            "to": pd.to_datetime(["2024-03-01", "1970-01-01", "2024-01-01", "2023-12-01"]),
            "y": [0, 1, 0, 1],
        }
    ),
    "y",
)


def values(text):
    column = planned_column(TABLE, PLAN.with_definition("new", Formula(text)).column("new"))
    return [None if pd.isna(it) else it for it in column.tolist()]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("[total] / [tenure]", [2.5, N, N, -2.675]),
        ("=if([Tenure] > 0, [total] / [tenure], 0)", [2.5, 0, N, -2.675]),
        ("IF([tenure]>1; [total]*0,5; 1,5)", [5, 1.5, N, 1.5]),
        ("1 / (1 / [tenure])", [4, N, 2, 1]),
        ("-[tenure]^2 + 2^3^2 - 2*3", [74, 58, 62, 59]),  # as in Excel: the sign first, and powers from the left
        ("[tenure] - 1 - 1 + 50%", [2.5, -1.5, 0.5, -0.5]),
        ("[total] ^ 0", [1, 1, N, 1]),
        ("[from] + 1", [Day("2024-02-29 18:00"), Day("1970-01-01"), N, Day("2024-01-01")]),
        (
            "[to] - [tenure] / 4",
            [Day("2024-02-29"), Day("1970-01-01"), Day("2023-12-31 12:00"), Day("2023-11-30 18:00")],
        ),
        ("[to] > 1 + [from]", [True, False, N, False]),
        ("YEAR([to] + 1e7)", [N, N, N, N]),
        ("ROUND([total], 2)", [10, 7.5, N, -2.68]),
        ("ROUND([total])", [10, 8, N, -3]),
        ("ROUND([total] * 10, -1)", [100, 80, N, -30]),
        ("MAX([total], [tenure], 0)", [10, 7.5, N, 1]),
        ("MIN(ABS([total]), 8)", [8, 7.5, N, 2.675]),
        ("LN([tenure])", [np.log(4), N, np.log(2), 0]),
        ("[total] > 8", [True, False, N, False]),
        ("AND([total] > 0, [tenure] > 0)", [True, False, N, False]),
        ("OR(ISBLANK([total]), [total] > 8)", [True, False, True, False]),
        ('[plan] = "GOLD"', [True, False, N, True]),
        ("[plan] <> “gold”", [False, True, N, False]),
        ('[plan] = ""', [False, False, True, False]),
        ('IF([tenure] > 1, LEFT([plan], 2), "")', ["Go", N, N, N]),
        ("DAYS([to], [from])", [2, 1, N, -30]),
        ("[to] - [from]", [1.25, 1, N, -30]),
        ("YEAR([from]) * 100 + MONTH([from])", [202402, 196912, N, 202312]),
        ('[to] >= "2024-01-01"', [True, False, True, False]),
        ("([tenure] > 0) + ([tenure] > 1)", [2, 0, 2, 1]),
    ],
)
def test_worked_examples(text, wanted):
    assert values(text) == wanted


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("[total] / [tenur]", 10, 'Did you mean "tenure"'),
        ("total * 2", 0, "square brackets"),
        ("[total] +", 9, "missing at the end"),
        ("[total] [tenure]", 8, "operator"),
        ("ROUND([total], 2", 5, "never closed"),
        ("[total])", 7, "closes nothing"),
        ("1 + ROND([total])", 4, 'Did you mean "ROUND"'),
        ("IF([total] > 1, 2)", 0, "IF(test, if true, if false)"),
        ("ROUND([total], [tenure])", 15, "whole number"),
        ("[total] * 1,000", 11, "comma"),
        ("1 * [to]", 4, "[to] is a date"),
        ("[from] + [to]", 9, "[to] is a date"),
        ('[total] = "high"', 0, "is a number"),
        ('"abc', 0, "closing quote"),
        ("[to] > DATE(2023, 2, 30)", 7, "no date"),
        ("__import__('os').getcwd()", 0, "no function"),
        ("[total] -- 1; SELECT 1", 14, "square brackets"),
        ("(" * 31 + "[total]" + ")" * 31, MOST_DEPTH, "30 deep"),
        ("[total]" + " " * MOST_CHARACTERS, N, "2,000 characters"),
        ("[new] + 1", N, "circle"),
        ("1 + 2", N, "use a column"),
    ],
)
def test_an_error_names_its_place(text, place, words):
    with pytest.raises(FormulaError) as refusal:
        values(text)
    assert refusal.value.place == place and words in str(refusal.value)
    assert place is None or str(refusal.value).startswith(f"At character {place + 1}: ")


def test_formulas_at_the_limits_are_worked_out():
    assert values("IF([tenure]=9,0," * MOST_DEPTH + "[tenure]" + ")" * MOST_DEPTH) == [4, 0, 2, 1]
    assert values("[tenure]" + "+1" * 200) == [204, 200, 202, 201]


def test_formulas_use_each_other_in_any_order_but_not_in_a_circle():
    plan = PLAN.with_formulas([("c", "[b] * 2"), ("b", "[tenure] + 1")])
    assert planned_column(TABLE, plan.column("c")).tolist() == [10, 2, 6, 4]
    assert planned_column(TABLE, plan.with_definition("b", Formula("[tenure]")).column("c")).tolist() == [8, 0, 4, 2]
    with pytest.raises(CoppiceError, match=r'circle: "[bc]" is worked out from itself, through "[bc]"'):
        plan.with_definition("b", Formula("[c] + 1"))
    with pytest.raises(CoppiceError, match='"c" uses it'):
        plan.without(["b"])


def test_a_chain_that_doubles_at_each_link_stays_small_and_a_longer_one_is_refused():
    def chain(length):
        return PLAN.with_formulas([("f0", "[tenure]"), *((f"f{n + 1}", f"[f{n}] + [f{n}]") for n in range(length))])

    assert planned_column(TABLE, chain(60).column("f60"))[3] == 2.0**60
    with pytest.raises(CoppiceError, match="1,000 steps"):
        PLAN.with_formulas([("g0", "[tenure]"), *((f"g{n + 1}", f"[g{n}]" + "+1" * 190) for n in range(6))])


def test_random_text_gets_a_value_or_a_clean_refusal():
    chance, (table, plan) = random.Random(0), planned(random_rows(0, 8))
    words = [*FUNCTIONS, *"()[]\"',;+-*/^=<>%&.\\{}#$:!?\0\n é٣²", "[a]", "[tier]", "[start]", "1", "1e999", "--", "/*"]
    texts = ["".join(chance.choices(words, k=chance.randint(0, 9))) for _ in range(1500)]
    for good in random_formulas(1, 500):
        start = chance.randrange(len(good))
        texts.append(good[:start] + chance.choice(words) + good[start + chance.randint(0, 4) :])
    n_taken = 0
    for text in texts:
        try:
            n_taken += len(planned_column(table, plan.with_definition("new", Formula(text)).column("new"))) == 8
        except CoppiceError as error:
            assert str(error).endswith((".", "?")) and "sqlglot" not in str(error), text
    assert 10 < n_taken < 400
