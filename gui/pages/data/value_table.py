"""A column's values with their rows, and a text for each that the user can change."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from gui.kit import having

_VALUE, _ROWS, _TEXT, _TICK = range(4)
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class ValueTable(QTableWidget):
    def __init__(self, first: str, text: str, tick: str = "") -> None:
        """These are the titles of its columns. Without the last, there are no ticks."""
        super().__init__(0, 4 if tick else 3)
        having(self, accessibleName=f"{text} for each {first.lower()}", wordWrap=False, tabKeyNavigation=False)
        self.setHorizontalHeaderLabels([first, "Rows", text, tick][: self.columnCount()])
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = having(self.horizontalHeader(), highlightSections=False, defaultSectionSize=72)
        for place in (_VALUE, _TEXT):
            header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)

    def fill(
        self, values: Sequence[str], rows: Sequence[int], texts: Sequence[str], ticks: Sequence[bool] = ()
    ) -> None:
        self.blockSignals(True)
        self.setRowCount(len(values))
        for row, (value, n_rows, text) in enumerate(zip(values, rows, texts, strict=True)):
            self.setItem(row, _VALUE, _fixed(value))
            self.setItem(row, _ROWS, counted := _fixed(f"{n_rows:,}"))
            counted.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.setItem(row, _TEXT, QTableWidgetItem(text))
        for row, is_ticked in enumerate(ticks):
            self.setItem(row, _TICK, tick := _fixed(""))
            tick.setFlags(_FIXED | Qt.ItemFlag.ItemIsUserCheckable)
            tick.setCheckState(_TICKS[is_ticked])
        self.blockSignals(False)

    @property
    def texts(self) -> list[str]:
        return [self.text_item(row).text().strip() for row in range(self.rowCount())]

    @property
    def ticks(self) -> list[bool]:
        items = (self.item(row, _TICK) for row in range(self.rowCount()))
        return [item is not None and item.checkState() == Qt.CheckState.Checked for item in items]

    @property
    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def text_item(self, row: int) -> QTableWidgetItem:
        item = self.item(row, _TEXT)
        assert item is not None
        return item

    def set_texts(self, texts: Iterable[tuple[int, str]]) -> None:
        """By row, with no `itemChanged`."""
        self.blockSignals(True)
        for row, text in texts:
            self.text_item(row).setText(text)
        self.blockSignals(False)


def _fixed(text: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setFlags(_FIXED)
    return item
