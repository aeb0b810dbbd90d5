"""A DataFrame of any length on screen. Only the cells in sight are ever turned into text."""

import csv
import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionRange,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from engine.base.spreadsheet_text import pasted_text
from engine.base.views import Indices
from engine.prepare.browsing import plain_writer
from engine.prepare.report import cell_text
from gui.kit import decimal_mark, having, plain_tooltip, tones

Index = QModelIndex | QPersistentModelIndex
_MOST_COPIED_CELLS = 50_000
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_SIZED_COLUMNS, _SIZING_ROWS = 60, 15
_LONGEST_SHOWN = 200


class FrameModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.frame = pd.DataFrame()
        self.rows: Indices | None = None
        self.muted: frozenset[int] = frozenset()
        """The columns to show in grey."""
        self.writer_for: Callable[[int], Callable[[object], str]] = self._plain_writer
        """How to write the cells of a column."""
        self._shape = (0, 0)
        self._writers: dict[int, Callable[[object], str]] = {}
        self._columns: dict[int, tuple[Callable[[int], object], bool]] = {}

    def show(self, frame: pd.DataFrame, rows: Indices | None) -> None:
        self.beginResetModel()
        self.frame, self.rows, self._columns, self._writers = frame, rows, {}, {}
        self._shape = len(frame if rows is None else rows), frame.shape[1]
        self.endResetModel()

    def position(self, row: int) -> int:
        """The row's place in the frame."""
        return row if self.rows is None else int(self.rows[row])

    def value(self, row: int, column: int) -> object:
        return self._column(column)[0](self.position(row))

    def text(self, row: int, column: int) -> str:
        return self.writer_for(column)(self.value(row, column))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._shape[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._shape[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.text(index.row(), index.column())[:_LONGEST_SHOWN].replace("\n", " ")
        if role == _Role.TextAlignmentRole:
            return _RIGHT if self._column(index.column())[1] else _LEFT
        if role == _Role.ForegroundRole and index.column() in self.muted:
            return QColor(tones().muted)
        if role == _Role.ToolTipRole:
            text = cell_text(self.value(index.row(), index.column()))
            return plain_tooltip(text[:2000] if len(text) > 20 else "" if text else "Missing")
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == _Role.DisplayRole and section < self._shape[0]:
                return str(self.position(section) + 1)
            return _RIGHT if role == _Role.TextAlignmentRole else None
        if section >= self._shape[1] or role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        name = str(self.frame.columns[section])
        return name if role == _Role.DisplayRole else plain_tooltip(name)

    def _plain_writer(self, place: int) -> Callable[[object], str]:
        if place not in self._writers:
            self._writers[place] = plain_writer(self.frame.iloc[:, place])
        return self._writers[place]

    def _column(self, place: int) -> tuple[Callable[[int], object], bool]:
        """How to get a value by position, and whether it is a number."""
        if place not in self._columns:
            series = self.frame.iloc[:, place]
            values = series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array
            self._columns[place] = values.__getitem__, series.dtype.kind in "iuf"
        return self._columns[place]


class FrameView(QTableView):
    informed = Signal(str)
    """Something to say in the status bar."""

    def __init__(self, name: str, header: QHeaderView | None = None) -> None:
        super().__init__()
        having(self, accessibleName=name, wordWrap=False, tabKeyNavigation=False, alternatingRowColors=True)
        self.cells = FrameModel(self)
        self.setModel(self.cells)
        if header:
            self.setHorizontalHeader(header)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        # With highlighting, a header asks every cell of a selected column whether it is selected.
        having(self.horizontalHeader(), highlightSections=False, defaultSectionSize=110, sectionsClickable=True)
        side = having(self.verticalHeader(), highlightSections=False, resizeContentsPrecision=0)
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        side.setDefaultSectionSize(self.fontMetrics().height() + 8)

    def show_frame(self, frame: pd.DataFrame, rows: Indices | None = None) -> None:
        """`rows` are the positions to show, in order. While the columns stay the same, so do their widths."""
        header, is_same = self.horizontalHeader(), frame.columns.equals(self.cells.frame.columns)
        sized = range(min(frame.shape[1], _SIZED_COLUMNS))
        widths, scrolled = [header.sectionSize(place) for place in sized], self.horizontalScrollBar().value()
        self.cells.show(frame, rows)
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance("9" * len(str(len(frame)))) + 18)
        for place in sized:
            header.resizeSection(place, widths[place] if is_same else self._width_for(place))
        self.horizontalScrollBar().setValue(scrolled if is_same else 0)

    def fit_column(self, place: int) -> None:
        self.horizontalHeader().resizeSection(place, self._width_for(place))

    def selected_columns(self) -> list[int]:
        return sorted({place for span in self._spans() for place in range(span.left(), span.right() + 1)})

    def copy(self) -> None:
        """The selected cells as a spreadsheet pastes them. Whole columns come with their names."""
        columns, rows = self.selected_columns(), np.zeros(self.cells.rowCount(), bool)
        for span in self._spans():
            rows[span.top() : span.bottom() + 1] = True
        if not columns:
            return
        chosen = np.flatnonzero(rows)[: max(_MOST_COPIED_CELLS // len(columns), 1)]
        part = self.cells.frame.iloc[chosen if self.cells.rows is None else self.cells.rows[chosen], columns]
        text = io.StringIO()
        writer = csv.writer(text, "excel-tab", lineterminator="\n")
        if rows.all():
            writer.writerow(map(_for_pasting, part.columns))
        writer.writerows(map(_for_pasting, row) for row in part.to_numpy(object).tolist())
        QApplication.clipboard().setText(text.getvalue())
        if len(chosen) < rows.sum():
            self.informed.emit(f"Copied the first {len(chosen):,} of the {rows.sum():,} selected rows.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's would look through every row."""

    def _spans(self) -> list[QItemSelectionRange]:
        """Asking for the selected cells instead would list a million of them."""
        selection = self.selectionModel().selection()
        return [selection.at(place) for place in range(selection.count())]

    def _width_for(self, place: int) -> int:
        texts = [self.cells.text(row, place)[:40] for row in range(min(self.cells.rowCount(), _SIZING_ROWS))]
        widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + 18
        return min(max(widest, self.horizontalHeader().sectionSizeHint(place), 56), 260)


def _for_pasting(value: object) -> str:
    is_plain = isinstance(value, str) or (isinstance(value, float) and math.isfinite(value))
    return pasted_text(value, decimal_mark()) if is_plain else cell_text(value).replace(",", "")
