"""A small table of names and figures, which can be sorted and copied."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from gui.kit import having, plain_tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_SIZING_ROWS = 30


class Heading(NamedTuple):
    title: str
    tip: str = ""
    is_text: bool = False
    """Text is set to the left, and takes the spare width."""


class Cell(NamedTuple):
    text: str
    value: float = math.nan
    """What a column of figures is sorted by. NaN goes last."""


class _Model(QAbstractTableModel):
    def __init__(self, headings: Sequence[Heading], parent: QTableView) -> None:
        super().__init__(parent)
        self.headings = headings
        self.rows: Sequence[Sequence[Cell]] = []
        self.order: list[int] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        text = self.rows[self.order[index.row()]][index.column()].text
        return text if role == _Role.DisplayRole else plain_tooltip(text * self.headings[index.column()].is_text)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _Role.ToolTipRole:
            return plain_tooltip(self.headings[section].tip)
        if role == _Role.TextAlignmentRole:
            return self._alignment(section)
        return self.headings[section].title if role == _Role.DisplayRole else None

    def arrange(self, rows: Sequence[Sequence[Cell]], column: int, descending: bool) -> None:
        """Column -1 keeps the order given."""
        self.beginResetModel()
        self.rows, self.order = rows, list(range(len(rows)))
        if 0 <= column < len(self.headings) and self.headings[column].is_text:
            self.order.sort(key=lambda row: rows[row][column].text.casefold(), reverse=descending)
        elif 0 <= column < len(self.headings):
            values = [row[column].value * (-1 if descending else 1) for row in rows]
            self.order.sort(key=lambda row: math.inf if math.isnan(values[row]) else values[row])
        self.endResetModel()

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignLeft if self.headings[column].is_text else Qt.AlignmentFlag.AlignRight
        return side | Qt.AlignmentFlag.AlignVCenter


class FigureTable(QTableView):
    """A row's number is its place in what `show_rows` was given, however the user sorts."""

    picked = Signal(int)
    """The user moved to this row."""
    opened = Signal(int)
    """A double click, or Enter."""

    def __init__(self, name: str, headings: Sequence[Heading]) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        having(self, accessibleName=name, tabKeyNavigation=False, alternatingRowColors=True)
        self._model = _Model(headings, self)
        self._is_filling = False
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(_SIZING_ROWS)
        header.setSectionsClickable(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._moved)
        self.doubleClicked.connect(self._open)

    @property
    def texts(self) -> list[list[str]]:
        """The rows as they are shown."""
        return [[cell.text for cell in self._model.rows[row]] for row in self._model.order]

    def show_rows(
        self, rows: Sequence[Sequence[Cell]], current: int | None = None, headings: Sequence[Heading] | None = None
    ) -> None:
        header, model, scrolled = self.horizontalHeader(), self._model, self.verticalScrollBar().value()
        self._is_filling = True
        model.headings = headings or model.headings
        model.arrange(rows, header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder)
        for column, heading in enumerate(model.headings[:_SIZING_ROWS]):
            if heading.is_text and len(model.headings) < _SIZING_ROWS:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
            else:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Interactive)
                self.resizeColumnToContents(column)
        self.verticalScrollBar().setValue(scrolled)
        if current is not None:
            self.setCurrentIndex(model.index(model.order.index(current), 0))
        self._is_filling = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            lines = [[heading.title for heading in self._model.headings], *self.texts]
            QApplication.clipboard().setText("".join("\t".join(line) + "\n" for line in lines))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _sort(self, column: int) -> None:
        current = self.currentIndex()
        self.horizontalHeader().setSortIndicatorShown(column >= 0)
        self.show_rows(self._model.rows, self._model.order[current.row()] if current.isValid() else None)

    def _moved(self) -> None:
        if (selected := self.selectionModel().selectedRows()) and not self._is_filling:
            self.picked.emit(self._model.order[selected[0].row()])

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            self.opened.emit(self._model.order[index.row()])
