"""One of a check's tables on screen."""

from dataclasses import replace

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from engine.drawing.charts.check import MARK_COLOUR
from engine.evaluate.segments.columns import Part, Sheet
from gui.kit.grid import CELL_PADDING, Index, RecordTable
from gui.tables.figures import column_field, folded

_MOST_WRAPPED = 200
_STRETCHED = ("rule", "values")


class _Wrapping(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        # Qt measures wrapped text across the whole cell, but draws it inside the style sheet's padding.
        inside = QStyleOptionViewItem(option)
        inside.rect = option.rect.adjusted(CELL_PADDING, 0, -CELL_PADDING, 0)
        return super().sizeHint(inside, index) + QSize(0, CELL_PADDING)


class CheckTable(RecordTable):
    """Rules wrap, and a change has a swatch. Ranges and other details are left for copies and files."""

    def __init__(self) -> None:
        super().__init__("The check's table", sortable=True, several=True)
        self.setAlternatingRowColors(True)
        self.setWordWrap(True)
        self.setItemDelegate(_Wrapping(self))
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._fit)
        self.horizontalHeader().sectionResized.connect(self._fit_soon)
        self.model().modelReset.connect(self._fit_soon)

    def show_sheet(self, sheet: Sheet) -> None:
        columns = {it.key: it for it in sheet.columns if it.part is Part.MAIN}
        fields = {key: replace(column_field(it), title=folded(it.title, 8)) for key, it in columns.items()}
        if name := fields.pop("name", None):
            rule = fields["rule"].text
            fields["rule"] = replace(
                fields["rule"], text=lambda row: ": ".join(filter(None, (name.text(row), rule(row))))
            )
        change = fields["change"].text
        fields["change"] = replace(fields["change"], colour=lambda row: MARK_COLOUR if change(row) else None)
        widest = next((key for key in _STRETCHED if key in fields), "change")
        fields[widest] = replace(fields[widest], stretches=True)
        self.horizontalHeader().setSortIndicator(-1, self.horizontalHeader().sortIndicatorOrder())
        self.fill(list(fields.values()), sheet.n_rows)

    def _fit_soon(self) -> None:
        self._soon.start(0)

    def _fit(self) -> None:
        if self.model().rowCount() <= _MOST_WRAPPED:
            self.verticalHeader().resizeSections(QHeaderView.ResizeMode.ResizeToContents)
