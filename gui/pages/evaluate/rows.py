"""Opens the rows behind a figure: in the Data tab, or in a window if they are a test file's."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout

from engine.base.views import Longs
from engine.base.wording import count, quoted
from engine.data.schema import UNSEEN, Column, Schema
from engine.evaluate.trials import SeparateTable
from engine.project.run import Run
from gui.kit import plain_label
from gui.pages.page import Page
from gui.pages.view import NO_DATA
from gui.tables.figures import Cell, FigureTable, Heading

_MOST_CELLS = 10_000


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
        columns = [schema.target, *schema.columns]
        shown = rows[: max(_MOST_CELLS // len(columns), 1)]
        headings = [Heading("Row", "Its place in the test file."), *(Heading(column.name) for column in columns)]
        self.table = FigureTable("Rows of the test file", headings)
        self.table.show_rows(
            [
                [Cell(f"{place + 1:,}", place), *map(_cell, columns, [target, *values])]
                for place, target, values in zip(
                    table.table_rows[shown], table.target[shown], table.values[shown], strict=True
                )
            ]
        )
        cut = f" The first {len(shown):,} are shown." if len(shown) < len(rows) else ""
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(f"{title}: {count(len(rows), 'row')} of {quoted(table.name)}.{cut}", wrap=True))
        layout.addWidget(self.table)
        layout.addWidget(buttons)
        self.resize(900, 500)


def _cell(column: Column, encoded: float) -> Cell:
    if math.isnan(encoded):
        return Cell("")
    if column.has_levels and encoded in (UNSEEN, len(column.levels)):
        return Cell("(new value)")
    return Cell(column.text(encoded), encoded)
