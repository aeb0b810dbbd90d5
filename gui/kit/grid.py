"""A read-only table that asks for its cells only as they come into view. It sorts, and copies to a spreadsheet."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from engine.base.spreadsheet_text import tabbed
from gui.kit.text import decimal_mark, plain_tooltip

CELL_PADDING = 3
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_NO_PARENT = QModelIndex()
_ROLES = frozenset(map(int, (Role.DisplayRole, Role.TextAlignmentRole, Role.ToolTipRole, Role.DecorationRole)))
_ROWS_MEASURED = 25
_NUMBER = re.compile(r"-?\d[\d,]*(\.\d+)?(e[-+]?\d+)?")


@dataclass(frozen=True)
class Field:
    """A column. Its functions take a row's number, which stays the same however the table is sorted."""

    title: str
    text: Callable[[int], str]
    help: str = ""
    is_number: bool = False
    """Numbers are set to the right and take the room that they need. Words share the rest."""
    keys: Callable[[], Any] | None = None
    """What to sort by, for every row. By default, its text."""
    colour: Callable[[int], str | None] | None = None
    """Of a swatch before the text."""
    stretches: bool = True
    in_full: Callable[[int], str] | None = None
    """What is copied, where `text` is abridged."""


def number_field(title: str, numbers: np.ndarray, write: Callable[[Any], str], help: str = "") -> Field:
    """NaN shows as a dash."""
    return Field(title, lambda row: "–" if np.isnan(numbers[row]) else write(numbers[row]), help, True, lambda: numbers)


class _Model(QAbstractTableModel):
    fields: Sequence[Field] = ()
    rows = np.empty(0, int)

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        field, row = self.fields[index.column()], int(self.rows[index.row()])
        if role == Role.DisplayRole:
            return " ".join(field.text(row).splitlines())
        if role == Role.TextAlignmentRole:
            return _alignment(field)
        if role == Role.ToolTipRole and not field.is_number:
            return plain_tooltip((field.in_full or field.text)(row)[:2000])
        if role == Role.DecorationRole and field.colour and (colour := field.colour(row)):
            return QColor(colour)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.fields):
            return None
        field = self.fields[section]
        answers: dict[int, Any] = {
            Role.DisplayRole: field.title,
            Role.ToolTipRole: plain_tooltip(field.help),
            Role.TextAlignmentRole: _alignment(field),
        }
        return answers.get(role)


class RecordTable(QTableView):
    row_chosen = Signal(int)
    """By the user, with the mouse or the arrow keys."""
    row_opened = Signal(int)
    """By a double click or Enter."""

    def __init__(self, name: str, *, sortable: bool = False, several: bool = False) -> None:
        """With `several`, more than one row can be selected."""
        super().__init__()
        self.setAccessibleName(name)
        self._model = _Model(self)
        self._unsorted = self._model.rows
        self._is_choosing = False
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setStyleSheet(f"QTableView::item {{ padding: 0 {CELL_PADDING}px; }}")
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection if several else self.SelectionMode.SingleSelection)
        self.setIconSize(QSize(10, 10))
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMaximumSectionSize(4000)
        header.setSectionsClickable(sortable)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.doubleClicked.connect(self._open)

    @property
    def fields(self) -> Sequence[Field]:
        return self._model.fields

    @property
    def rows(self) -> list[int]:
        """In the order shown."""
        return self._model.rows.tolist()

    @property
    def current_row(self) -> int | None:
        index = self.currentIndex()
        return int(self._model.rows[index.row()]) if index.isValid() else None

    @property
    def selected_rows(self) -> list[int]:
        spans = [range(span.top(), span.bottom() + 1) for span in self.selectionModel().selection().toList()]
        return self._model.rows[sorted(set().union(*spans))].tolist()

    def row_at(self, index: Index) -> int:
        return int(self._model.rows[index.row()])

    def rows_sampled(self, about: int) -> list[int]:
        """The first rows, and as many from the rest, by which to measure a column."""
        rows = self._model.rows
        return [*rows[:about].tolist(), *rows[about :: 1 + len(rows) // about].tolist(), *rows[-1:].tolist()]

    def fill(self, fields: Sequence[Field], rows: int | Sequence[int] | np.ndarray) -> None:
        """`rows` is how many there are, or which of them to list. The user's sorting stays."""
        self._model.beginResetModel()
        self._model.fields = fields
        self._unsorted = np.arange(rows) if isinstance(rows, int) else np.asarray(rows, int)
        self._model.rows = self._sorted(self._unsorted)
        self._model.endResetModel()
        for place, field in enumerate(fields):
            stretches = field.stretches and not field.is_number
            mode = QHeaderView.ResizeMode.Stretch if stretches else QHeaderView.ResizeMode.Interactive
            self.horizontalHeader().setSectionResizeMode(place, mode)
            if not stretches:
                self.setColumnWidth(place, self._width_for(place))

    def height_for(self, n_rows: int) -> int:
        rows = n_rows * self.verticalHeader().defaultSectionSize()
        return (
            max(self.horizontalHeader().sizeHint().height(), self.fontMetrics().height()) + rows + 2 * self.frameWidth()
        )

    def fit_height(self, most_rows: int) -> None:
        self.setFixedHeight(self.height_for(min(len(self._model.rows), most_rows)))

    def choose(self, rows: Sequence[int] | np.ndarray) -> None:
        """Select these and scroll to the first, without `row_chosen`."""
        chosen = np.isin(self._model.rows, rows)
        bounds = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
        selection = QItemSelection()
        for start, end in bounds:
            selection.select(self._model.index(start, 0), self._model.index(end - 1, len(self._model.fields) - 1))
        self._is_choosing = True
        first = self._model.index(bounds[0][0], 0) if bounds else QModelIndex()
        self.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_choosing = False

    def cells(self, rows: Sequence[int] | None = None) -> list[list[str]]:
        return [[field.text(row) for field in self._model.fields] for row in (self.rows if rows is None else rows)]

    def copy(self) -> None:
        """The selected rows, or all if none is."""
        QApplication.clipboard().setText(pasteable(self._model.fields, self.selected_rows or self.rows))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and current.row() != previous.row() and not self._is_choosing:
            self.row_chosen.emit(int(self._model.rows[current.row()]))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._is_choosing = True  # Qt makes the first row current, which is no choice of the user's
        super().focusInEvent(event)
        self._is_choosing = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _width_for(self, place: int) -> int:
        """From the title and a sample of the cells: Qt's own measuring is many times slower."""
        field, rows, metrics = self._model.fields[place], self._model.rows, self.fontMetrics()
        sample = self.rows_sampled(_ROWS_MEASURED)
        if field.keys and field.is_number and len(rows):
            sample.append(rows[np.nan_to_num(np.abs(np.asarray(field.keys(), float)[rows])).argmax()])
        widest = max((metrics.horizontalAdvance(field.text(int(row))[:80]) for row in sample), default=0)
        swatch = self.iconSize().width() + 8 if field.colour else 0
        return min(max(widest + swatch + 20, self.horizontalHeader().sectionSizeHint(place)), 14 * metrics.height())

    def _open(self, index: Index) -> None:
        self.row_opened.emit(int(self._model.rows[index.row()]))

    def _sort(self) -> None:
        selected, header = self.selected_rows, self.horizontalHeader()
        header.setSortIndicatorShown(header.sortIndicatorSection() >= 0)
        self._model.beginResetModel()
        self._model.rows = self._sorted(self._unsorted)
        self._model.endResetModel()
        self.choose(selected)

    def _sorted(self, rows: np.ndarray) -> np.ndarray:
        header, fields = self.horizontalHeader(), self._model.fields
        if not 0 <= header.sortIndicatorSection() < len(fields):
            return rows
        field = fields[header.sortIndicatorSection()]
        if field.keys:
            keys = np.asarray(field.keys())[rows]
        else:
            keys = np.array([field.text(row).casefold() for row in rows.tolist()], object)
        ranks = np.unique(keys, return_inverse=True)[1]
        falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        return rows[np.lexsort([-ranks if falling else ranks, keys != keys])]  # NaN goes last either way


def pasteable(fields: Sequence[Field], rows: Sequence[int], notes: Sequence[str] = ()) -> str:
    """Cells between tabs, under their titles. Numbers are in full, with the system's decimal mark."""
    columns = [_in_full(field, rows) for field in fields]
    below = [[], *([note] for note in notes)] if any(notes) else []
    return tabbed([[field.title for field in fields], *zip(*columns, strict=True), *below], decimal_mark())


def _in_full(field: Field, rows: Sequence[int]) -> list[Any]:
    if field.is_number and field.keys:
        return np.asarray(field.keys())[list(rows)].tolist()
    texts = map(field.in_full or field.text, rows)
    return [float(it.replace(",", "")) if field.is_number and _NUMBER.fullmatch(it) else it for it in texts]


def _alignment(field: Field) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignVCenter | (
        Qt.AlignmentFlag.AlignRight if field.is_number else Qt.AlignmentFlag.AlignLeft
    )
