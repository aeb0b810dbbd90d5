"""Thresholds as a user types them, read as the cells of a table would be."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.base.errors import CoppiceError
from engine.base.wording import quoted
from engine.data.encoding import encode_column
from engine.data.schema import Column, Kind
from engine.reading.cells import Cells
from engine.reading.dates import parse_dates
from engine.reading.numbers import parse_numbers


def thresholds_text(thresholds: Iterable[float], column: Column) -> str:
    return "; ".join(map(column.text, thresholds))


def parse_thresholds(text: str, column: Column) -> list[float]:
    """Encoded and in order. Semicolons part them; numbers also at a comma with a space after it."""
    is_date = column.kind is Kind.DATE
    pieces = [piece for piece in re.split(";" if is_date else r";|,\s", text) if piece.strip()]
    wanted = "a date, such as 2025-03-31" if is_date else "a number"
    if not pieces:
        raise CoppiceError(f"Type {wanted}.")
    cells = Cells(pa.chunked_array([pieces], pa.string())).distinct()
    if is_date:
        dates = parse_dates(cells)
        if dates.two_ways.any() and dates.own_order is None:
            raise CoppiceError("Day and month could be either way round. Put the year first, as in 2025-03-31.")
        values = encode_column(column, pd.Series(dates.by_order[dates.best_orders[0]]))
    else:
        values = parse_numbers(cells).values("point")
    for piece, value in zip(cells.texts.to_pylist(), values, strict=True):
        if not np.isfinite(value):
            raise CoppiceError(f"{quoted(piece)} is not {wanted}. Put a semicolon between thresholds.")
    return np.unique(values).tolist()
