"""Thresholds and limits as a user types them, with the units and date forms that a table may have."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.base.errors import CoppiceError
from engine.base.typed_numbers import typed_text, with_plain_digits
from engine.base.views import Floats
from engine.base.wording import quoted
from engine.data.encoding import encode_column
from engine.data.number_format import POINTS
from engine.data.schema import Column, Kind
from engine.reading.cells import Cells
from engine.reading.dates import parse_dates
from engine.reading.numbers import parse_numbers
from engine.reading.times import parse_times


def value_text(value: float, column: Column, decimal_comma: bool = False) -> str:
    """An encoded number or date, as `parse_value` reads it back."""
    return column.text(value) if column.kind is Kind.DATE or column.is_clock else typed_text(value, decimal_comma)


def parse_value(text: str, column: Column, decimal_comma: bool = False) -> float:
    """One number or date, encoded. A number may have a currency or a unit."""
    return float(_values([text], column, decimal_comma, "")[0])


def thresholds_text(thresholds: Iterable[float], column: Column, decimal_comma: bool = False) -> str:
    return "; ".join(value_text(value, column, decimal_comma) for value in thresholds)


def parse_thresholds(text: str, column: Column, decimal_comma: bool = False) -> list[float]:
    """Encoded and in order. Semicolons part them; numbers also at a comma with a space after it."""
    pieces = [piece for piece in re.split(";" if column.kind is Kind.DATE else r";|,\s", text) if piece.strip()]
    if not pieces:
        raise CoppiceError(f"Type {_wanted(column)}.")
    return np.unique(_values(pieces, column, decimal_comma, " Put a semicolon between thresholds.")).tolist()


def _wanted(column: Column) -> str:
    if column.is_clock:
        return "a time, such as 13:30"
    return "a date, such as 2025-03-31" if column.kind is Kind.DATE else "a number"


def _values(pieces: list[str], column: Column, decimal_comma: bool, advice: str) -> Floats:
    is_date = column.kind is Kind.DATE
    texts = pieces if is_date or column.is_clock else [with_plain_digits(piece, decimal_comma) for piece in pieces]
    if column.format.shown_unit == POINTS:  # it shows 25 as 25%
        texts = [text.strip().removesuffix("%") for text in texts]
    cells = Cells(pa.chunked_array([texts], pa.string())).distinct()
    if is_date:
        dates = parse_dates(cells)
        if dates.two_ways.any() and dates.own_order is None:
            raise CoppiceError("Day and month could be either way round. Put the year first, as in 2025-03-31.")
        values = encode_column(column, pd.Series(dates.by_order[dates.best_orders[0]]))
    elif column.is_clock:
        values = parse_times(cells.texts) / np.timedelta64(1, "s")
    else:
        values = parse_numbers(cells).values("point")
    for piece, value in zip(cells.texts.to_pylist(), values, strict=True):
        if not np.isfinite(value):
            raise CoppiceError(f"{quoted(piece)} is not {_wanted(column)}.{advice}")
    return values
