"""Opens the rows behind a figure: in the Data tab, or in a window if they are a test file's."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout

from engine.base.views import Floats, Longs
from engine.base.wording import count, quoted
from engine.data.schema import UNSEEN, Column, Kind, Schema
from engine.evaluate.folds import SeparateTable
from engine.project.run import Run
from gui.kit import plain_label
from gui.kit.grid import Field, RecordTable
from gui.pages.page import Page
from gui.pages.view import NO_DATA
from gui.tables.figures import figure_field

_MOST_COLUMNS = 50


def open_rows(page: Page, run: Run, rows: Longs, title: str) -> None:
    """`rows` are as in the run's validation."""
    if run.separate is not None:
        SeparateRowsDialog(page, run.separate, run.model.schema, rows, title).open()
    elif run.table_rows is not None:
        page.session.show_rows(run.table_rows[rows], title)
    else:
        page.session.report(NO_DATA)


class SeparateRowsDialog(QDialog):
    def __init__(self, page: Page, table: SeparateTable, schema: Schema, rows: Longs, title: str) -> None:
        super().__init__(page)
        self.setWindowTitle("Rows of the test file")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fields = [
            figure_field("Row", table.table_rows + 1, "Its place among the test file's rows."),
            _field(schema.target, table.target),
            *map(_field, schema.columns[:_MOST_COLUMNS], table.values.T),
        ]
        self.table = RecordTable("Rows of the test file", sortable=True, several=True)
        self.table.fill(fields, rows)
        cut = f" The first {_MOST_COLUMNS} columns are shown." if len(schema.columns) > _MOST_COLUMNS else ""
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(f"{title}: {count(len(rows), 'row')} of {quoted(table.name)}.{cut}", wrap=True))
        layout.addWidget(self.table)
        layout.addWidget(buttons)
        self.resize(900, 500)


def _field(column: Column, encoded: Floats) -> Field:
    def text(row: int) -> str:
        if math.isnan(encoded[row]):
            return ""
        if column.kind is Kind.NUMBER:
            return column.amount(encoded[row], 6) if column.derivation else column.format.exact(encoded[row])
        is_new = column.has_levels and encoded[row] in (UNSEEN, len(column.levels))
        return "(new value)" if is_new else column.text(encoded[row])

    return Field(
        column.label or column.name, text, is_number=not column.has_levels, keys=lambda: encoded, stretches=False
    )
