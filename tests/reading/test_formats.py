"""Workbooks, Parquet, ARFF, statistics files and pasted cells."""

import datetime as dt
import decimal
import shutil

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet
import pyreadstat
import pytest
import xlsxwriter

from engine.base.errors import CoppiceError
from engine.reading.files import read_again, read_pasted, read_table
from engine.reading.options import ReadOptions
from resources import FOLDER, SAMPLES
from tests.reading.helpers import otherwise, rows_of, said, values, workbook

RECORDS = [["town", "people"], ["Rome", 28], ["Oslo", 7], ["Bern", 1], ["Riga", 6]]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "xlsb", "ods", "parquet", "sas7bdat", "tsv", "html", "xml"])
def test_a_sample_is_the_same_in_every_format(suffix):
    assert rows_of(read_table(FOLDER / "formats" / f"loans.{suffix}")) == rows_of(read_table(SAMPLES["loans"].path))


def test_the_sheet_shown_as_chosen_is_the_one_loaded(tmp_path):
    cover = [["Census of towns"], [], ["Author", "Statistics office"], ["Year", 2024], ["Contact", "front desk"]]
    path = workbook(tmp_path / "book.xlsx", Blank=[], Front=cover, Towns=RECORDS, Later=[["a", "b"], [1, 2], [3, 5]])
    table = read_table(path)
    assert (table.sheets, table.decided["sheet"]) == (("Blank", "Front", "Towns", "Later"), "Towns")
    assert rows_of(table) == RECORDS[1:]
    assert said(table.doubts, 'Sheet "Towns" is read')
    assert rows_of(read_table(path, "later")) == rows_of(read_table(path, 4)) == [[1, 2], [3, 5]]
    with pytest.raises(CoppiceError, match=r'no sheet "Sales".*"Towns"'):
        read_table(path, "Sales")
    with pytest.raises(CoppiceError, match=r'empty.*"Towns"'):
        read_table(path, "Blank")


def test_cells_of_a_workbook(tmp_path):
    def fill(sheet):
        sheet.merge_range("C3:G3", "Orders of the year")
        sheet.write_row("C6", ["code", "net", "gross", "day", "paid"])
        sheet.write_row("C7", ["007", 1.234, "1.234,5", dt.date(2024, 1, 31), True])
        sheet.write_row("C8", [12, 2, 2.5, dt.datetime(2024, 2, 1, 9, 30), False])
        sheet.write_row("C9", ["013", 0.1 + 0.2, None, "13/02/2024"])
        sheet.write_formula("E9", "=1/0", None, "#DIV/0!")
        sheet.write("XFD8", "a far-off remark")

    table = read_table(workbook(tmp_path / "book.xlsx", Orders=fill))
    assert list(table.frame.columns) == ["code", "net", "gross", "day", "paid"]
    assert rows_of(table) == [
        ["007", 1.234, 1234.5, "2024-01-31", True],
        ["12", 2, 2.5, "2024-02-01 09:30:00", False],
        ["013", pytest.approx(0.3), None, "2024-02-13", None],
    ]
    assert said(table.doubts, "far-off remark")


def test_merged_headers_and_merged_labels(tmp_path):
    def fill(sheet):
        for cells, text in {
            "A1:A2": "region",
            "B1:C1": "2023",
            "D1:E1": "2024",
            "A3:A4": "North",
            "A5:A6": "South",
        }.items():
            sheet.merge_range(cells, text)
        sheet.write_row("B2", ["in", "out", "in", "out"])
        for row, numbers in enumerate([[1, 2, 3, 5], [5, 6, 7, 2], [9, 1, 1, 3], [4, 4, 0, 1]], 2):
            sheet.write_row(row, 1, numbers)

    table = read_table(workbook(tmp_path / "book.xlsx", Flows=fill))
    assert list(table.frame.columns) == ["region", "2023 in", "2023 out", "2024 in", "2024 out"]
    assert values(table.frame["region"]) == ["North", "North", "South", "South"]


def test_hidden_cells_are_counted_and_can_be_left_out(tmp_path):
    def fill(sheet):
        for row, record in enumerate([["town", "secret", "people"], ["Rome", 4, 28], ["Oslo", 9, 7], ["Bern", 2, 1]]):
            sheet.write_row(row + 1, 2, record)
        sheet.set_row(3, options={"hidden": True})
        sheet.set_column(3, 3, options={"hidden": True})

    table = read_table(workbook(tmp_path / "book.xlsx", Towns=fill))
    assert table.frame.shape == (3, 3) and said(table.doubts, "hides 1 row of 3", '1 column ("secret")')
    shown = otherwise(table, "hides")
    assert rows_of(shown) == [["Rome", 28], ["Bern", 1]] and not shown.doubts


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (["#DIV/0!", 2, "#N/A"], "2 cells with an error"),
        (["", "", ""], "3 formulas saved without a value"),
        ([0, 0, 0], "3 formulas saved without a value"),
        ([0, 2, 4], None),
    ],
)
def test_errors_and_formulas_without_values_are_counted(tmp_path, saved, words):
    def fill(sheet):
        sheet.write_row(0, 0, ["x", "double"])
        for row, value in enumerate(saved, 1):
            sheet.write(row, 0, 7 * row % 5)
            sheet.write_formula(row, 1, f"=A{row + 1}*2", None, value)

    doubts = read_table(workbook(tmp_path / "book.xlsx", Sums=fill)).doubts
    assert said(doubts, '"double"', words) if words else not doubts


def test_number_formats_give_codes_times_and_units(tmp_path):
    columns = {
        "00000": ([501, 90210], ["00501", "90210"]),
        "000000": ([123456, 654321], ["123456", "654321"]),
        "00000\\-0000": ([5011234, 902101234], ["00501-1234", "90210-1234"]),
        "[h]:mm": ([0.25, 1.25], [pd.Timedelta(hours=6), pd.Timedelta(hours=30)]),
        "h:mm": ([0.25, 1.25], [pd.Timedelta(hours=6), pd.Timedelta(hours=30)]),
        "0%": ([0.12, 0.5], [0.12, 0.5]),
        '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)': ([3, 8], [3, 8]),
        "#,##0.00\\ [$€-407]": ([3, 8], [3, 8]),
        '0.0 "days"': ([3, 8], [3, 8]),
        '0, "kg"': ([3, 8], [3, 8]),
    }
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for place, (code, (numbers, _)) in enumerate(columns.items()):
            sheet.write(0, place, "abcdefghij"[place])
            sheet.write_column(1, place, numbers, book.add_format({"num_format": code}))
    table = read_table(tmp_path / "book.xlsx")
    assert [values(series) for _, series in table.frame.items()] == [expected for _, expected in columns.values()]
    assert table.units == {"d": "h:mm", "e": "h:mm", "f": "%", "g": "$", "h": "€", "i": "days"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_web_page_named_xls(write, encoding):
    page = """<html><style>td {}</style><table><tr><td>Logo</table><table>
    <thead><tr><th rowspan=2>Région<th colspan=2>Année<tr><th>in<th>net<br>out</thead>
    <tr><td rowspan=2>Côte &amp; Rhône<td>1,5<td><b>2</b><script>x</script><tr><td>&nbsp;<td>7
    <tr><td>Île<td>4,25<td>3</table>"""
    table = read_table(path := write(page, "export.xls", encoding))
    assert list(table.frame.columns) == ["Région", "Année in", "Année net out"]
    assert rows_of(table) == [["Côte & Rhône", 1.5, 2], ["Côte & Rhône", None, 7], ["Île", 4.25, 3]]
    assert rows_of(read_table(path, 1, options=ReadOptions(header_row=0))) == [["Logo"]]


def test_excel_2003_xml_named_xls_and_its_entities(write):
    def row(*cells, before=""):
        return (
            f"<Row{before}>"
            + "".join(f'<Cell{at}><Data ss:Type="{kind}">{text}</Data></Cell>' for kind, text, at in cells)
            + "</Row>"
        )

    space, secret = "urn:schemas-microsoft-com:office:spreadsheet", write("private", "secret.txt")
    rows = row(*(("String", name, "") for name in ("net", "day", "paid", "note")))
    rows += row(
        ("Number", 1.234, ""), ("DateTime", "2024-01-31T00:00:00.000", ""), ("Boolean", 1, ""), ("String", "&e;", "")
    )
    rows += row(("Number", 2500, ""), ("Boolean", 0, ' ss:Index="3"'), before=' ss:Index="4"')
    text = f'<?xml version="1.0"?><!DOCTYPE Workbook [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    text += f'<Workbook xmlns="{space}" xmlns:ss="{space}">'
    text += f'<Worksheet ss:Name="S"><Table>{rows}</Table></Worksheet></Workbook>'
    assert rows_of(read_table(write(text, "export.xls"), options=ReadOptions(keep_rows=True))) == [
        [1.234, "2024-01-31", True, "&e;"],
        [2500, None, False, None],
    ]


def test_a_wrongly_named_file_is_read_as_what_it_is(tmp_path, write):
    renamed = shutil.copy(workbook(tmp_path / "book.xlsx", Towns=RECORDS), tmp_path / "book.csv")
    for path in (renamed, write("town\tpeople\nRome\t28\nOslo\t7\nBern\t1\nRiga\t6\n", "export.xls")):
        table = read_table(path)
        assert rows_of(table) == RECORDS[1:]
        assert said(table.doubts, "is named as")


def test_parquet_keeps_its_declared_types(tmp_path):
    columns = {
        "price": pa.array([decimal.Decimal("1.10"), None]),
        "small": pa.array([1.1, 2.2], pa.float32()),
        "account": pa.array([1234567890123456789, 1234567890123456788]),
        "size": pa.array(pd.Categorical(["S", "L"], ["S", "M", "L"], ordered=True)),
        "at": pa.array([dt.datetime(2024, 1, 1, 12, tzinfo=dt.UTC), None], pa.timestamp("ns", "Europe/Rome")),
        "ok": pa.array([True, None]),
        "tags": pa.array([[1], [2, 3]]),
    }
    parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert rows_of(table) == [
        [1.1, 1.1, "1234567890123456789", "S", "2024-01-01 13:00:00", True],
        [None, 2.2, "1234567890123456788", "L", None, None],
    ]
    assert list(table.frame["size"].cat.categories) == ["S", "L"] and table.frame["size"].cat.ordered
    assert said(table.doubts, '"tags"', "left out")
    assert values(read_again(table, ReadOptions(missing=("2.2", "s"))).frame["small"]) == [1.1, None]


def test_arff_dense_and_sparse(write):
    text = """% a comment
@RELATION 'two words'
@attribute 'sky cover' {'clear, blue', cloudy}
@attribute wind\tREAL
@attribute rank{1,0}
@attribute note string
@attribute day date "yyyy-MM-dd"
@data
'clear, blue', 1.5, 1, 'it\\'s fine', 2024-01-31 % trailing
cloudy,?,0,"?",?
{1 7, 3 calm, 4 2024-02-01}
"""
    table = read_table(write(text, "t.arff"))
    assert list(table.frame.columns) == ["sky cover", "wind", "rank", "note", "day"]
    assert [row[:3] for row in rows_of(table)] == [
        ["clear, blue", 1.5, "1"],
        ["cloudy", None, "0"],
        ["clear, blue", 7, "1"],
    ]
    assert rows_of(table)[0][3:] == ["it's fine", "2024-01-31"]
    with pytest.raises(CoppiceError, match="line 12 has 2 values for 5"):
        read_table(write(text + "cloudy,3\n", "t.arff"))


def test_the_weights_of_arff_rows_are_a_column(write):
    text = "@relation r\n@attribute a {x,z}\n@attribute b real\n@data\nx,1,{2.5}\nz,2\n{0 z}, {4}\n"
    table = read_table(write(text, "t.arff"))
    assert list(table.frame) == ["a", "b", "sample weight"]
    assert rows_of(table) == [["x", 1, 2.5], ["z", 2, 1], ["z", 0, 4]]


def test_a_sparse_arff_row_omits_the_first_level_however_it_is_spelled(write):
    text = "@relation r\n@attribute a {'10\xa0kg',z}\n@attribute b real\n@data\n{1 2}\n{0 z}\n"
    assert rows_of(read_table(write(text, "t.arff"))) == [["10\xa0kg", 2], ["z", 0]]


def test_spss_labels_and_declared_missing_values(tmp_path):
    frame = pd.DataFrame({"mood": [3, 1, 2, 9.0], "age": [20, 31, 999, 45.0], "trust": [1, 4, 5, 3.0]})
    pyreadstat.write_sav(
        frame,
        str(tmp_path / "t.sav"),
        variable_value_labels={"mood": {1: "sad", 2: "calm", 3: "glad", 9: "refused"}, "trust": {1: "none", 7: "full"}},
        missing_ranges={"mood": [9], "age": [{"lo": 900, "hi": 999}]},
        variable_measure={"mood": "ordinal"},
    )
    table = read_table(tmp_path / "t.sav")
    assert rows_of(table) == [["glad", 20, 1], ["sad", 31, 4], ["calm", None, 5], [None, 45, 3]]
    assert list(table.frame["mood"].cat.categories) == ["sad", "calm", "glad"] and table.frame["mood"].cat.ordered
    assert said(table.notes, '"age"', '"999"', "declares")


def test_stata_labels_and_lettered_missing_values(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, "a"], "day": [dt.date(2024, 1, 31), None, dt.date(1950, 1, 1)]})
    labels, lettered = {"sex": {1: "f", 2: "m"}}, {"sex": ["a"]}
    pyreadstat.write_dta(frame, str(tmp_path / "t.dta"), variable_value_labels=labels, missing_user_values=lettered)
    assert rows_of(read_table(tmp_path / "t.dta")) == [["f", "2024-01-31"], ["m", None], [None, "1950-01-01"]]


def test_pasted_cells():
    table = read_pasted('name\tprice\r\n"two\nlines"\t1,5\r\nsay "hi"\t2,25\r\n')
    assert rows_of(table) == [["two\nlines", 1.5], ['say "hi"', 2.25]]
    assert len(read_again(table, ReadOptions(header_row=0)).frame) == 3
    assert rows_of(read_pasted("a,b\n1,2\n3,5")) == [[1, 2], [3, 5]]
