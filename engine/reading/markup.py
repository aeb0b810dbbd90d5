"""A table in a web page, or in the XML of Excel 2003. Many programs export these under the name .xls."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Bytes
from engine.reading.cells import Cells, Grid, Merge, as_flags, columns_of
from engine.reading.far_cells import address
from engine.reading.limits import check_shape, check_spread
from engine.reading.options import ReadOptions
from engine.reading.receipt import Receipt
from engine.reading.sheets import sheet_named
from engine.reading.text import decoding

_EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
_SHEET_ROWS = 1 << 20
_STORED = "\1"
"""Stands before a cell that the file holds as a number. XML can't hold this character."""


class _Cell(NamedTuple):
    text: str
    width: int = 1
    height: int = 1
    place: int = 0
    """The earliest column in which it may stand."""


def read_markup(data: Bytes, options: ReadOptions, receipt: Receipt, progress: Progress) -> Grid:
    """Each table of a page counts as a sheet. Unless one is chosen, the one with the most rows is read."""
    with decoding(data, options, receipt) as encoding:
        text = data.tobytes().decode(encoding).lstrip("\ufeff \t\r\n").encode()
    if is_excel := bool(re.search(rb"<(\w+:)?Workbook\b[^>]*office:spreadsheet", text[:4000])):
        root = _parsed(text, etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True))
        sheets = root.iterfind(f"{_EXCEL}Worksheet")
        tables = {it.get(f"{_EXCEL}Name", ""): it.findall(f"{_EXCEL}Table/{_EXCEL}Row") for it in sheets}
    else:
        root = _parsed(text, etree.HTMLParser(encoding="utf-8", no_network=True))
        etree.strip_elements(root, "script", "style", with_tail=False)
        tables = {f"Table {at}": it.xpath("tr|*/tr") for at, it in enumerate(root.iter("table"), 1)}
    if not any(tables.values()):
        raise CoppiceError("it is a web page or XML with no table in it; save its table as .xlsx")
    receipt.sheets = tuple(tables)
    longest = max(tables, key=lambda name: len(tables[name]))
    chosen = longest if options.sheet is None else sheet_named(receipt.sheets, options.sheet)
    receipt.say_sheet(chosen, is_guess=options.sheet is None)
    merges: list[Merge] = []
    rows = _excel_rows(tables[chosen]) if is_excel else map(_page_row, tables[chosen])
    columns = columns_of(_laid_out(rows, merges, chosen), progress, len(tables[chosen]))
    return Grid([_cells(texts.fill_null("")) for texts in columns], tuple(merges))


def _parsed(text: bytes, parser: etree.XMLParser | etree.HTMLParser) -> etree._Element:
    try:
        root = etree.fromstring(text, parser)
    except etree.XMLSyntaxError as error:
        raise CoppiceError(f"it is damaged or cut short, at line {error.lineno:,}") from error
    # A page's parser mends what it can, but past its own limits it stops without a word.
    if root is None or parser.error_log.filter_from_fatals():
        raise CoppiceError("it is damaged or cut short")
    return root


def _page_row(row: etree._Element) -> list[_Cell]:
    for line_break in row.iter("br"):
        line_break.text = " "
    return [
        _Cell(" ".join("".join(cell.itertext()).split()), _count(cell, "colspan") or 1, _count(cell, "rowspan") or 1)
        for cell in row.iterchildren("td", "th")
    ]


def _excel_rows(rows: Iterable[etree._Element]) -> Iterator[list[_Cell]]:
    number = 0
    for row in rows:
        n_skipped = max(min(_count(row, f"{_EXCEL}Index"), _SHEET_ROWS) - number - 1, 0)
        number += n_skipped + 1
        yield from [[]] * n_skipped
        yield [_excel_cell(cell) for cell in row.iterchildren(f"{_EXCEL}Cell")]


def _excel_cell(cell: etree._Element) -> _Cell:
    data = cell.find(f"{_EXCEL}Data")
    text, kind = ("", "") if data is None else ("".join(data.itertext()), data.get(f"{_EXCEL}Type"))
    if kind == "Number" and re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", text, re.ASCII):
        text = _STORED + text
    elif kind == "Boolean":
        text = {"1": "TRUE", "0": "FALSE"}.get(text, text)
    elif kind == "DateTime":
        text = text.removeprefix("1899-12-31T")  # a time of day
    across, down, index = (_count(cell, _EXCEL + name) for name in ("MergeAcross", "MergeDown", "Index"))
    return _Cell(text, across + 1, down + 1, index - 1)


def _count(element: etree._Element, attribute: str) -> int:
    text = element.get(attribute, "").strip()
    return int(text[:9]) if text.isdecimal() else 0


def _laid_out(rows: Iterable[list[_Cell]], merges: list[Merge], sheet: str) -> Iterator[list[str]]:
    """Each row's texts in their columns, past those that a cell above reaches into. Fills `merges`."""
    taken_to: dict[int, int] = {}
    width = n_filled = 0
    for number, cells in enumerate(rows):
        texts: list[str] = []
        for cell in cells:
            check_shape(number, max(len(texts), cell.place) + cell.width)
            while len(texts) < cell.place or taken_to.get(len(texts), -1) >= number:
                texts.append("")
            if cell.width > 1 or cell.height > 1:
                merges.append((number, len(texts), number + cell.height - 1, len(texts) + cell.width - 1))
                taken_to |= dict.fromkeys(range(len(texts), len(texts) + cell.width), number + cell.height - 1)
            texts += [cell.text, *[""] * (cell.width - 1)]
        width, n_filled = max(width, len(texts)), n_filled + len(cells)
        check_spread(number * width, n_filled, sheet, address(number, width - 1))
        yield texts


def _cells(texts: pa.ChunkedArray) -> Cells:
    stored = as_flags(pc.starts_with(texts, _STORED))
    return Cells(pc.utf8_ltrim(texts, _STORED), stored)
