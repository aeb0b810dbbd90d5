"""A few rows of a grid with each cell's outward shape, which is all that finding the table looks at."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from engine.base.views import Flags, Indices, Longs
from engine.reading import markers
from engine.reading.categories import FALSE, TRUE
from engine.reading.cells import Distinct, Grid, matches
from engine.reading.dates import parse_dates
from engine.reading.numbers import WRITTEN
from engine.reading.receipt import excerpt


class CellShape(IntEnum):
    EMPTY = 0
    MARKER = 1
    TEXT = 2
    NUMBER = 3
    DATE = 4
    TIME = 5
    TRUTH = 6


@dataclass(frozen=True, eq=False)
class Rows:
    places: Indices
    """The rows of the grid."""
    texts: np.ndarray
    shapes: np.ndarray
    """Rows by columns, as `texts` is."""

    @staticmethod
    def of(grid: Grid, places: Indices) -> Rows:
        encoded = grid.texts_at(places).dictionary_encode()
        texts, codes = encoded.dictionary, encoded.indices.to_numpy().reshape(len(grid.columns), len(places)).T
        shapes = np.full(len(texts), CellShape.TEXT, np.int8)
        for shape, pattern in (
            (CellShape.MARKER, markers.AMONG_VALUES),
            (CellShape.NUMBER, WRITTEN),
            (CellShape.TIME, r"\d+:\d\d(?::\d\d(?:\.\d+)?)?(?i: ?[ap]m)?"),
            (CellShape.DATE, r"\d{4}-[01]\d-[0-3]\d(?:[ T][\d:.]+)?"),
            (CellShape.TRUTH, f"(?i:{TRUE}|{FALSE})"),
            (CellShape.EMPTY, ""),
        ):
            shapes[matches(texts, pattern)] = shape
        letter = "A-Za-z" if pc.all(pc.string_is_ascii(texts)).as_py() else r"\pL"  # which is slow to compile
        loose_date = rf".*\d.*[-/. {letter}].*\d.*|[{letter}]+[-. ]+(?:19|20)\d\d"
        may_be_date = matches(texts, loose_date) & (shapes != CellShape.DATE)
        maybe = np.flatnonzero(may_be_date & ~matches(texts, r"-?\d+\.\d+"))
        if len(maybe):
            shapes[maybe[parse_dates(Distinct.of(texts.take(maybe).to_pylist())).found]] = CellShape.DATE
        return Rows(places, texts.to_numpy(zero_copy_only=False)[codes], shapes[codes])

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: slice | Indices | Flags) -> Rows:
        return Rows(self.places[chosen], self.texts[chosen], self.shapes[chosen])

    @cached_property
    def filled(self) -> Flags:
        return np.asarray(self.shapes != CellShape.EMPTY)

    @cached_property
    def widths(self) -> Longs:
        return self.filled.sum(axis=1)

    @cached_property
    def usual_width(self) -> int:
        """Half of all cells are in rows at least this full, so that many short notes don't outvote the table."""
        widths = np.sort(self.widths)[::-1]
        return int(widths[np.searchsorted(np.cumsum(widths), widths.sum() / 2)])

    def cells(self, row: int) -> list[str]:
        return [text for text in self.texts[row] if text]

    def quote(self, row: int) -> str:
        return excerpt(" ".join(self.cells(row)[:12]))

    def column_shapes(self) -> np.ndarray:
        """Each column's commonest shape, markers aside. A value wins a tie with text."""
        order = np.array([CellShape.NUMBER, CellShape.DATE, CellShape.TIME, CellShape.TRUTH, CellShape.TEXT])
        counts = np.array([(self.shapes == shape).sum(axis=0) for shape in order])
        return np.where(counts.any(axis=0), order[counts.argmax(axis=0)], CellShape.EMPTY)

    def fits(self, columns: np.ndarray) -> Flags:
        """The cells that hold the kind of value that their column does."""
        return np.asarray((self.shapes == columns) & (columns > CellShape.TEXT))

    def clashes(self, columns: np.ndarray) -> Flags:
        """The cells in columns of values that hold something else."""
        is_day_number = (columns == CellShape.DATE) & (self.shapes == CellShape.NUMBER)
        return np.asarray(
            (self.shapes != columns) & (self.shapes >= CellShape.TEXT) & (columns > CellShape.TEXT) & ~is_day_number
        )
