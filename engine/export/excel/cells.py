"""How a model's columns look in cells, for the data and for the formulas that read it."""

import math
from datetime import timedelta
from typing import Any

from engine.data.number_format import DAY
from engine.data.schema import EPOCH, Column, Kind, Level, label_of
from engine.export.excel.book import serial
from engine.export.routes import last_moment

LARGEST = 1e307
"""Stands for infinity, which a cell can't hold."""
MISSING = -3 * LARGEST
"""What a helper cell holds for an empty input. It lies in no interval."""
ROW = "\0"
"""In a formula, where the row's number goes."""
MOST_FORMULA_CHARACTERS = 8192
_MOST_LITERAL_CHARACTERS = 255


def level_cell(level: Level) -> Level:
    """A level in its own type, unless Excel would round it."""
    is_long = not isinstance(level, str) and not (math.isfinite(level) and float(f"{level:.15g}") == level)
    return label_of(level) if is_long or (isinstance(level, int) and abs(level) >= 10**15) else level


def encoded_cell(column: Column, encoded: float) -> float:
    """A number or a date of the data."""
    if column.kind is Kind.DATE and not math.isnan(encoded):
        return serial(EPOCH + timedelta(seconds=encoded))
    if column.is_clock:
        return encoded / DAY
    return math.copysign(LARGEST, encoded) if abs(encoded) > LARGEST else encoded


def bound_cell(column: Column, bound: float) -> float:
    """One end of an interval. An open end lies beyond every cell of the data."""
    if math.isinf(bound):
        return math.copysign(2 * LARGEST, bound)
    if column.is_clock:  # between two microseconds, clear of how a sheet rounds its fractions of a day
        return (math.floor(bound * 1e6) + 0.5) / 1e6 / DAY
    return serial(last_moment(bound)) if column.kind is Kind.DATE else encoded_cell(column, bound)


def storable(result: Any) -> Any:
    """XlsxWriter stores a formula's result unescaped, and takes #N/A for an error. Empty text is worked out later."""
    is_awkward = isinstance(result, str) and (not result.isprintable() or result.startswith("#") or "_x" in result)
    return "" if is_awkward else result


def number_text(value: float) -> str:
    return repr(value).removesuffix(".0").upper()


def text_literal(text: str) -> str | None:
    """None if a formula can't hold it. In a workbook's XML, _x0041_ is an escape, and control characters need one."""
    if len(text.encode("utf-16-le")) > 2 * _MOST_LITERAL_CHARACTERS or not text.isprintable() or "_x" in text:
        return None
    return '"' + text.replace('"', '""') + '"'


def has_number(column: Column, cell: str) -> str:
    """The formula for whether the cell holds a number or a date, and not a code for a missing one."""
    tests = [f"ISNUMBER({cell})", *(f"{cell}<>{number_text(float(code))}" for code in column.missing)]
    return f"AND({','.join(tests)})" if column.missing else tests[0]
