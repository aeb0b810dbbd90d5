"""Random formulas, and rows for them with blanks, zeros, halves and awkward text."""

import random

import numpy as np
import pandas as pd

from engine.project.frames import table_and_plan

TEXTS = ["gold", "Gold", "silver", "O'Neil", 'say "hi"', "a*", "Élan", "élan", "007", "=1+1", "x]y"]
LEAVES = {
    "number": [
        "[a]",
        "[b]",
        "[A]",
        "[whole]",
        "[rating]",
        "[coded]",
        "[odd ]]name]",
        "0",
        "1",
        "2",
        "0.5",
        "-3",
        "25%",
    ],
    "text": ["[tier]", "[tier]", "[other]", *('"' + text.replace('"', '""') + '"' for text in TEXTS[:7])],
    "date": ["[start]", "[end]", "[start]", "[end]", "DATE(2020, 2, 29)"],
    "flag": ["[member]", "[says]", "TRUE", "FALSE"],
}
FORMS = {
    "number": [
        *(f"({{number}} {sign} {{number}})" for sign in "+-*/"),
        "{number} / {number}",
        "{number} - {number} * {number}",
        "-{number}",
        "([whole] ^ [rating])",
        "({number} ^ 2)",
        "({number} ^ 0.5)",
        "([whole] ^ [whole])",
        "ABS({number})",
        "LN({number})",
        "ROUND({number}, 2)",
        "ROUND({number}, 0)",
        "round({number} * 100, -1)",
        "MIN({number}, {number})",
        "MAX({number}, {number}, {number})",
        "IF({flag}, {number}, {number})",
        'IF({flag}, [a], "")',
        "({flag} * {number})",
        "DAYS({date}, {date})",
        "({date} - {date})",
        "YEAR({date})",
        "MONTH({date})",
    ],
    "text": [
        "LEFT({text}, 2)",
        "LEFT({text})",
        "LEFT([whole] * 10, 2)",
        "IF({flag}, {text}, {text})",
        'IF({flag}, "", [tier])',
    ],
    "date": [
        "MIN({date}, {date})",
        "MAX({date}, {date})",
        "IF({flag}, {date}, {date})",
        "({date} + [whole] * 30.25)",
        "({date} - [rating])",
        "(400 + {date})",
    ],
    "flag": [
        *(f"({{number}} {sign} {{number}})" for sign in ("<", "<=", ">", ">=", "=", "<>")),
        *(f"({{date}} {sign} {{date}})" for sign in ("<", ">=", "=")),
        "({text} = {text})",
        "({text} <> {text})",
        "AND({flag}, {flag})",
        "OR({flag}, {flag}, {flag})",
        "NOT({flag})",
        "IF({flag}, [a] > 0, {flag})",
        *(f"ISBLANK({{{type}}})" for type in LEAVES),
    ],
}


def random_formula(chance, type, depth):
    class Parts(dict):
        def __missing__(self, wanted):
            return random_formula(chance, wanted, depth - 1)

    if depth == 0 or (depth < 3 and chance.random() < 0.25):
        return chance.choice(LEAVES[type])
    return chance.choice(FORMS[type]).format_map(Parts())


def random_formulas(seed, n_formulas):
    chance, formulas = random.Random(seed), []
    while len(formulas) < n_formulas:
        text = random_formula(
            chance, chance.choice(["number"] * 4 + ["flag"] * 2 + ["text", "date"]), chance.randint(1, 4)
        )
        if "[" in text and len(text) < 1000:
            formulas.append(text)
    return formulas


def random_rows(seed, n_rows):
    chance = np.random.default_rng(seed)

    def drawn(values, dtype=None):
        return pd.Series(values, dtype=dtype).sample(n_rows, replace=True, random_state=chance).reset_index(drop=True)

    days = [
        "1899-07-04",
        "1960-03-01",
        "1969-12-31 23:00",
        "2000-02-29",
        "2020-02-29",
        "2024-12-31 06:00",
        "2100-01-01",
    ]
    frame = pd.DataFrame(
        {
            "a": drawn([0, 1, -1, 0.5, 2.5, -2.5, 2.675, 1.005, 1250.125, 40]),
            "b": chance.normal(0, 30, n_rows).round(3),
            "whole": drawn([0.0, 0.0, 1, 2, -2, 3, 7]),
            "odd ]name": drawn([0.0, 0.25, 8]),
            "coded": drawn([1.0, 2, 99]),
            "rating": drawn([1, 2, 3, 9], "category"),
            "tier": drawn(TEXTS[:6] + TEXTS[8:]),
            "other": drawn(["GOLD", "silver", "refused", "Élan"]),
            "member": drawn([False, True], object),
            "says": drawn(["Yes", "no", "maybe"]),
            "start": drawn(pd.to_datetime(days, format="ISO8601")),
            "end": drawn(pd.to_datetime(days, format="ISO8601")),
        }
    )
    return frame.mask(chance.random(frame.shape) < 0.12).assign(y=np.arange(n_rows) % 2)


def planned(frame):
    table, plan = table_and_plan(frame, "y")
    return table, plan.with_missing(["coded"], [99.0]).with_missing(["rating"], [9.0]).with_missing(
        ["other"], ["refused"]
    )
