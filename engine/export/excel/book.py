"""Writing cells so that text stays text and numbers keep their digits."""

from __future__ import annotations

import math
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_range_abs
from xlsxwriter.worksheet import Worksheet

MOST_ROWS = 1_048_575
"""Below a header."""
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
"""In one cell."""

NamedColumn = tuple[str, str, Sequence[Any]]
"""A title, the name by which formulas know it, and its values."""

FIRST_DAY = 61
"""A spreadsheet's calendar is wrong before March 1900, so an earlier date is written as text."""

_LINE_POINTS, _TALLEST_ROW_POINTS = 15, 409
_DAY_ZERO = datetime(1899, 12, 30)
_ANSWER = {"bg_color": "#e8f1fb", "align": "left", "valign": "vcenter", "indent": 1, "text_wrap": True}
_BESIDE = {"align": "left", "valign": "vcenter", "indent": 1}
_STYLES: dict[str, dict[str, Any]] = {
    "header": {"bold": True, "bg_color": "#e7eaee", "bottom": 1},
    "result header": {"bold": True, "bg_color": "#1a66c2", "font_color": "#ffffff", "bottom": 1},
    "helper header": {"font_color": "#6b7480", "bg_color": "#f4f5f7", "bottom": 1},
    "result": {"bg_color": "#e8f1fb", "bold": True},
    "truth": {"bg_color": "#e8f1fb", "bold": True, "num_format": '"TRUE";"TRUE";"FALSE"'},  # or LibreOffice shows 1
    "estimate": {"bg_color": "#e8f1fb", "bold": True, "num_format": "#,##0.00"},
    "helper": {"font_color": "#8a929c"},
    "helper truth": {"font_color": "#8a929c", "num_format": '"TRUE";"TRUE";"FALSE"'},
    "text": {"num_format": "@"},
    "wrapped": {"text_wrap": True},
    "title": {"bold": True, "font_size": 12},
    "share": {"num_format": "0.0%"},
    "count": {"num_format": "#,##0"},
    "decimal": {"num_format": "#,##0.00"},
    "date": {"num_format": "yyyy-mm-dd"},
    "moment": {"num_format": "yyyy-mm-dd hh:mm:ss"},
    "time": {"num_format": "[h]:mm:ss"},
    "page title": {"bold": True, "font_size": 18, "valign": "vcenter"},
    "section": {"bold": True, "font_size": 12, "valign": "vcenter"},
    "note": {"font_color": "#5c6672", "font_size": 10, "text_wrap": True},
    "verdict": _ANSWER | {"bg_color": "#1a66c2", "font_color": "#ffffff", "bold": True, "font_size": 18},
    "verdict label": _ANSWER | {"bg_color": "#1a66c2", "font_color": "#ffffff", "bold": True, "font_size": 12},
    "answer": _ANSWER,
    "answer label": _ANSWER | {"font_color": "#44505e"},
    "answer share": _ANSWER | {"bold": True, "num_format": "0.0%"},
    "caution": _BESIDE | {"font_color": "#a15c00", "font_size": 10, "text_wrap": True},
    "input": _BESIDE | {"bg_color": "#fff8dc", "border": 1, "border_color": "#c9ced6"},
    "input label": _BESIDE | {"text_wrap": True},
    "hint": _BESIDE | {"font_color": "#5c6672", "font_size": 10},
}


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, one fewer than it can take to name a float."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self).removesuffix(".0")


class Book:
    """Each sheet has to be written from its top row down."""

    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self.styles = {name: workbook.add_format({"valign": "top"} | look) for name, look in _STYLES.items()}
        self._plain = workbook.add_format()

    def sheet(self, name: str) -> Worksheet:
        return self.workbook.add_worksheet(name)

    def styled(self, style: str, number_format: str) -> str:
        """The name of a style that is `style` with this format for numbers."""
        if (name := f"{style} {number_format}") not in self.styles:
            self.styles[name] = self.workbook.add_format(_STYLES[style] | {"num_format": number_format})
        return name

    def number_format(self, style: str | None) -> str:
        return str(_STYLES.get(style or "", {}).get("num_format", ""))

    def write(self, sheet: Worksheet, row: int, column: int, value: Any, style: str | None = None) -> None:
        """A missing value leaves the cell empty."""
        look = self.styles.get(style or "")
        if isinstance(value, str):
            if value.startswith("<r>"):  # XlsxWriter would take it for its own markup, unless it comes in two pieces
                sheet.write_rich_string(row, column, value[0], self._plain, value[1:], *([look] if look else []))
            elif value:
                sheet.write_string(row, column, value, look)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value, look)
        elif isinstance(value, float) and math.isfinite(value):
            sheet.write_number(row, column, _Exact(value), look)
        elif isinstance(value, int) and abs(value) < 10**15:  # Excel would round a longer one
            sheet.write_number(row, column, value, look)
        elif pd.isna(value) is True:
            return
        elif isinstance(value, date) and (days := serial(value)) >= FIRST_DAY:
            self.write(sheet, row, column, days, "moment" if days % 1 else "date")
        elif isinstance(value, timedelta):
            self.write(sheet, row, column, value / timedelta(days=1), "time")
        else:
            text = str(value).removesuffix(" 00:00:00") if isinstance(value, date) else str(value)
            sheet.write_string(row, column, text, look)

    def formula(
        self, sheet: Worksheet, row: int, column: int, text: str, shown: Any, style: str | None, is_array: bool
    ) -> None:
        """`shown` is the result, for a viewer that does not calculate."""
        look = self.styles.get(style or "")
        if is_array:
            sheet.write_array_formula(row, column, row, column, "0", look, shown)
        else:
            sheet.write_formula(row, column, "0", look, shown)
        # XlsxWriter would search it for new functions, slowly, and rewrite a category such as "SORT(A)" too.
        sheet.table[row][column] = sheet.table[row][column]._replace(formula=text)

    def header(self, sheet: Worksheet, titles: Sequence[str], style: str = "header", first: int = 0) -> None:
        for column, title in enumerate(titles, first):
            self.write(sheet, 0, column, title, style)
        sheet.freeze_panes(1, 0)

    def table(self, sheet: Worksheet, columns: Sequence[NamedColumn]) -> None:
        self.header(sheet, [title for title, _, _ in columns])
        for place, (title, name, values) in enumerate(columns):
            sheet.set_column(place, place, width_for([title]))
            self.workbook.define_name(name, f"='{sheet.name}'!{xl_range_abs(1, place, len(values), place)}")
        for row in range(max(len(values) for _, _, values in columns)):
            for place, (_, _, values) in enumerate(columns):
                if row < len(values):
                    self.write(sheet, row + 1, place, values[row])


@contextmanager
def new_book(path: str | os.PathLike[str]) -> Iterator[Book]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        workbook = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            yield Book(workbook)
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in workbook.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


def serial(moment: date) -> float:
    """A date as a spreadsheet holds it: in days, by the local clock."""
    if isinstance(moment, pd.Timestamp):
        moment = moment.to_pydatetime(warn=False)
    full = moment.replace(tzinfo=None) if isinstance(moment, datetime) else datetime.combine(moment, time())
    return (full - _DAY_ZERO) / timedelta(days=1)


def make_room(sheet: Worksheet, row: int, text: str, width: int, padding: int = 0) -> None:
    """For text that wraps in a column so wide. LibreOffice does not heighten the row by itself."""
    sheet.set_row(row, min(_LINE_POINTS * math.ceil(1.1 * len(text) / width) + padding, _TALLEST_ROW_POINTS))


def width_for(texts: Sequence[object], most: int = 40) -> float:
    """A column width that shows these, with room for a filter button."""
    return min(most, max(10, 4 + max(len(str(text)) for text in texts)))
