"""A table is the same however it was saved."""

import csv
import datetime as dt
import io
import random

import pandas as pd
import pytest

import engine
from resources import SAMPLES
from tests.reading.helpers import rows_of, values, workbook

WORDS = ["red", "dark blue", "a, b", "c; d", 'the "best"', "it's", "two\nlines", "größer", "NA ok", "x|y", "50% off"]
DAYS = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d-%b-%Y", "%B %d, %Y"]


def saved(rows, separator=",", quoting=csv.QUOTE_MINIMAL, ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\r\n").writerows(rows)
    return text.getvalue().replace("\r\n", ending)


def random_column(chance, n_rows, marks):
    """Values, and how each is spelled. The first value can be read in one way only."""
    kind = chance.choice(["whole", "amount", "word", "code", "day", "truth"])
    if kind == "whole":
        return [chance.randint(-50, 999) for _ in range(n_rows)], str
    if kind == "amount":
        form = chance.choice(["{:.2f}", "{:,.2f}", "{:,.2f} €", "${:,.2f}"])
        return [chance.randint(1, 10**8) / 100 for _ in range(n_rows)], lambda value: form.format(value).translate(
            marks
        )
    if kind == "day":
        form, first = chance.choice(DAYS), dt.date(2020, 1, 31)
        days = [first + dt.timedelta(chance.randint(0, 2000) * (place > 0)) for place in range(n_rows)]
        return [day.isoformat() for day in days], lambda value: dt.date.fromisoformat(value).strftime(form)
    if kind == "code":
        return [f"{chance.randint(0, 9999):05}" for _ in range(n_rows)], str
    pool = chance.sample(WORDS, 3) if kind == "word" else [True, False]
    return [chance.choice(pool) for _ in range(n_rows)], str


def random_file(seed):
    chance = random.Random(seed)
    n_rows, separator = chance.randint(4, 25), chance.choice(",;\t|")
    marks = str.maketrans(*chance.choice([(",.", ",."), (",.", ".,"), (",.", " ,")]))
    columns = [random_column(chance, n_rows, marks) for _ in range(chance.randint(2, 6))]
    names = [chance.choice(["size", "Net price", "lot #", "a/b", "Höhe"]) + "ABCDEF"[at] for at in range(len(columns))]
    rows = [
        [None if at and row and chance.random() < 0.1 else cells[row] for at, (cells, _) in enumerate(columns)]
        for row in range(n_rows)
    ]
    gap = chance.choice(["", "", "#N/A", "?"])
    lines = [
        names,
        *(
            [gap if cell is None else spell(cell) for cell, (_, spell) in zip(row, columns, strict=True)]
            for row in rows
        ),
    ]
    extra = [""] * chance.choice([0, 0, 1])
    lines = [line + extra for line in lines]
    above, below = (
        chance.choice([[], [], [["Monthly report"], []]]),
        chance.choice([[], [], [[], ["Source: our books"]]]),
    )
    text = saved(
        above + lines + below,
        separator,
        chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        chance.choice(["\n", "\r\n", "\r"]),
    )
    return text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])), names, rows


@pytest.mark.parametrize("seed", range(80))
def test_random_tables_in_random_dialects(read, seed):
    data, names, rows = random_file(seed)
    table = read(data)
    assert (list(table.frame.columns), rows_of(table)) == (names, rows)


def rules_of(path, target):
    model = engine.train(engine.read_table(path).frame, target, pruning="none", max_depth=4)
    model.export(rules := path.with_name("rules.txt"))  # the SQL also says how the file spells its values
    return rules.read_text("utf-8")


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_saved_in_other_ways_give_the_same_tree(write, tmp_path, name):
    frame = pd.read_csv(SAMPLES[name].path, keep_default_na=False, na_values=[""], nrows=400)
    rows = [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
    continental = [[str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows]
    padding = [None] * (len(rows[0]) - 1)
    others = [
        write(saved(rows, ending="\r\n"), "excel-utf8.csv", "utf-8-sig"),
        write(saved(continental, ";", ending="\r\n"), "german.csv", "cp1252"),
        write(saved(rows, "\t", ending="\r\n"), "unicode.txt", "utf-16"),
        write(saved(rows, quoting=csv.QUOTE_ALL, ending="\r"), "mac.csv"),
        write(saved([["Übersicht", *padding], [None, *padding], *continental, [None, *padding]], ";"), "titled.csv"),
        workbook(tmp_path / "book.xlsx", Notes=[["See the next sheet"]], Data=[["A title"], [], *rows]),
    ]
    expected = rules_of(write(saved(rows), "plain.csv"), SAMPLES[name].target)
    assert " if\n" in expected
    for path in others:
        assert rules_of(path, SAMPLES[name].target) == expected, path.name


@pytest.mark.parametrize("seed", range(6))
def test_long_cells_of_several_lines(read, seed):
    chance = random.Random(seed)
    lines = ["Good value, fast.", 'She said "no"; twice.', "#tag, yes", "", "It's fine?", "Would not buy it again"]
    reviews = ["\n".join(["Start", *chance.choices(lines, k=chance.randint(1, 30)), "End"]) for _ in range(60)]
    rows = [[review, chance.randint(1, 5)] for review in reviews]
    assert rows_of(read(saved([["review", "stars"], *rows], ",;\t"[seed % 3]), keep_case=True)) == rows


@pytest.mark.parametrize("place", [0, 209_999])
def test_a_file_of_several_blocks_with_keys_and_one_quoted_cell(read, place):
    rows = [[f"key {number:012}", number] for number in range(210_000)]
    rows[place][0], rows[7][0] = "two,\nlines", None
    frame = read(saved([["Keys"], ["key", "n"], *rows])).frame
    assert (values(frame["key"]), values(frame["n"])) == tuple(map(list, zip(*rows, strict=True)))
