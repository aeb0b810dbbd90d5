"""The table of segments, in which the rules take the room that the figures leave."""

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QHeaderView

from engine.evaluate.segments.table import GainsTable
from gui.kit.grid import Field, RecordTable
from gui.pages.segments.cells import SegmentCells

_NARROWEST_RULE, _WIDEST_SCORE = 230, 180


class SegmentGrid(RecordTable):
    """Only the rows in view are measured, so that 30,000 rules open at once."""

    copy_asked = Signal()

    def __init__(self) -> None:
        super().__init__("Segments", sortable=True, several=True)
        self.setAlternatingRowColors(True)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self._cells = SegmentCells(self)
        self.setItemDelegate(self._cells)
        self.verticalScrollBar().valueChanged.connect(self._fit)
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._fit)
        self.horizontalHeader().sectionResized.connect(self._fit_soon)
        self.horizontalHeader().geometriesChanged.connect(self._fit_soon)
        self.model().modelReset.connect(self._fit_soon)

    def show_fields(self, fields: dict[str, Field], rows: int | np.ndarray, table: GainsTable | None = None) -> None:
        """Any `fields` include one with the key "rule". The user's sorting stays with its column."""
        header, before = self.horizontalHeader(), self._cells.keys
        sorted_by = before[at] if 0 <= (at := header.sortIndicatorSection()) < len(before) else None
        order, keys = header.sortIndicatorOrder(), list(fields)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._cells.table, self._cells.keys = table, keys
        self.fill(list(fields.values()), rows)
        if sorted_by in keys:
            header.setSortIndicator(keys.index(sorted_by), order)
        for column in range(len(keys)):
            self.setColumnWidth(column, max(self.columnWidth(column), self._cells.width_of(column)))
        if fields:
            header.setSectionResizeMode(keys.index("rule"), QHeaderView.ResizeMode.Fixed)

    def copy(self) -> None:
        self.copy_asked.emit()

    def _fit_soon(self) -> None:
        self._soon.start(0)

    def _fit(self) -> None:
        if not self.fields:
            return
        column, table = self._cells.keys.index("rule"), self._cells.table
        room = self.viewport().width() - self.horizontalHeader().length() + self.columnWidth(column)
        width = _WIDEST_SCORE if table is not None and table.segments is None else max(room, _NARROWEST_RULE)
        self.setColumnWidth(column, width)
        first, least = max(self.rowAt(0), 0), self.verticalHeader().defaultSectionSize()
        for place in range(first, min(first + self.viewport().height() // least + 2, self.model().rowCount())):
            self.setRowHeight(place, self._cells.height_of(self.row_at(self.model().index(place, 0)), width))
