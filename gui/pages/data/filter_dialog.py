"""Asks which rows to analyse, by one column."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from engine.base.errors import CoppiceError
from engine.data.schema import Kind
from engine.prepare.filters import RowFilter, bounded_column, range_filter
from engine.prepare.roles import ColumnPlan
from engine.reading.thresholds import value_text
from gui.kit import ElidedLabel, having, plain_label

_Button = QDialogButtonBox.StandardButton
_LABEL = Qt.ItemDataRole.UserRole


class FilterDialog(QDialog):
    """Once accepted, `row_filter` is the one to use: None keeps every row."""

    def __init__(
        self,
        parent: QWidget,
        column: ColumnPlan,
        counts: Mapping[str, int],
        old: RowFilter | None,
        decimal_comma: bool,
        is_clock: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Filter the rows")
        self.setMinimumWidth(360)
        self.column, self.row_filter = column, old
        self._decimal_comma, self._is_clock = decimal_comma, is_clock
        self._is_range = column.kind in (Kind.NUMBER, Kind.DATE)
        self.missing = having(QCheckBox("Keep the rows where it is &missing"), checked=old is None or old.keep_missing)
        self.problem = plain_label(role="problem", wrap=True)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        buttons.accepted.connect(self._take)
        buttons.rejected.connect(self.reject)
        if old:
            buttons.addButton("&Remove the filter", QDialogButtonBox.ButtonRole.ResetRole).clicked.connect(self._remove)
        layout = QVBoxLayout(self)
        layout.addWidget(ElidedLabel(f"Analyse the rows where {column.title} is", "strong"))
        if self._is_range:
            self._add_range(layout, old)
        else:
            self._add_levels(layout, counts, old)
        for widget in (self.missing, self.problem, buttons):
            layout.addWidget(widget)
        self.problem.hide()

    def _add_range(self, layout: QVBoxLayout, old: RowFilter | None) -> None:
        example = "13:30" if self._is_clock else "2025-12-31" if self.column.kind is Kind.DATE else ""
        hint = f"No limit, or such as {example}" if example else "No limit"
        self.low, self.high = (having(QLineEdit(), placeholderText=hint) for _ in range(2))
        form = QFormLayout()
        for title, field, bound in (
            ("At &least", self.low, old and old.low),
            ("At m&ost", self.high, old and old.high),
        ):
            form.addRow(title, having(field, accessibleName=title.replace("&", "")))
            if isinstance(bound, float):
                field.setText(
                    value_text(bound, bounded_column("", self.column.kind, self._is_clock), self._decimal_comma)
                )
        layout.addLayout(form)

    def _add_levels(self, layout: QVBoxLayout, counts: Mapping[str, int], old: RowFilter | None) -> None:
        self.search = having(QLineEdit(), placeholderText="Find a value", accessibleName="Find a value")
        self.search.textChanged.connect(self._narrow)
        self.levels = having(QListWidget(), accessibleName="Values to keep", uniformItemSizes=True)
        named, excludes = (set(old.labels or ()), old.excludes) if old else (set(), True)
        shown = dict(self.column.look.values)
        for label, n_rows in counts.items():
            item = QListWidgetItem(f"{shown.get(label, label)}  ({n_rows:,})", self.levels)
            item.setData(_LABEL, label)
            item.setCheckState(Qt.CheckState.Checked if (label in named) != excludes else Qt.CheckState.Unchecked)
        self.every, self.none = (having(QPushButton(text), autoDefault=False) for text in ("&All", "&None"))
        row = QHBoxLayout()
        for widget in (self.search, self.every, self.none):
            row.addWidget(widget)
        self.every.clicked.connect(self._tick_shown)
        self.none.clicked.connect(self._tick_shown)
        layout.addLayout(row)
        layout.addWidget(self.levels)

    def _items(self) -> list[QListWidgetItem]:
        return [self.levels.item(row) for row in range(self.levels.count())]

    def _narrow(self, text: str) -> None:
        for item in self._items():
            item.setHidden(text.casefold() not in f"{item.data(_LABEL)}\n{item.text().rpartition('  (')[0]}".casefold())

    def _tick_shown(self) -> None:
        for item in self._items():
            if not item.isHidden():
                item.setCheckState(Qt.CheckState.Checked if self.sender() is self.every else Qt.CheckState.Unchecked)

    def _take(self) -> None:
        name, keep_missing = self.column.name, self.missing.isChecked()
        if self._is_range:
            try:
                chosen = range_filter(
                    name,
                    self.column.kind,
                    self.low.text(),
                    self.high.text(),
                    keep_missing,
                    self._decimal_comma,
                    self._is_clock,
                )
            except CoppiceError as error:
                having(self.problem, text=str(error), visible=True)
                return
        else:
            kept, dropped = (
                tuple(item.data(_LABEL) for item in self._items() if item.checkState() == state)
                for state in (Qt.CheckState.Checked, Qt.CheckState.Unchecked)
            )
            excludes = len(dropped) < len(kept)
            chosen = RowFilter(name, dropped if excludes else kept, keep_missing=keep_missing, excludes=excludes)
        self.row_filter = None if chosen.keeps_all else chosen
        self.accept()

    def _remove(self) -> None:
        self.row_filter = None
        self.accept()
