"""The gains table, or another of its kind, as a sheet of a workbook."""

from collections.abc import Sequence

from engine.base.progress import Progress
from engine.evaluate.segments.columns import Sheet, columns_of
from engine.evaluate.segments.table import GainsTable
from engine.export.excel.book import Book, make_room, width_for

_TEXT_WIDTH = 70


def write_gains_sheet(book: Book, name: str, table: GainsTable, progress: Progress) -> None:
    write_sheet(book, Sheet(name, columns_of(table), len(table)), table.notes, progress)


def write_sheet(book: Book, table: Sheet, notes: Sequence[str], progress: Progress) -> None:
    """The notes go below the table."""
    sheet, columns = book.sheet(table.title), table.columns
    book.header(sheet, [column.title for column in columns])
    for place, column in enumerate(columns):
        shown = [column.title, *map(column.text, range(min(table.n_rows, 20)))]
        sheet.set_column(place, place, width_for(shown, _TEXT_WIDTH))
    for row in range(table.n_rows):
        progress.check()
        for place, column in enumerate(columns):
            if column.key == "rule":
                make_room(sheet, row + 1, column.text(row), _TEXT_WIDTH)
            book.write(sheet, row + 1, place, column.value(row), "wrapped" if column.key == "rule" else column.style)
    sheet.autofilter(0, 0, table.n_rows, len(columns) - 1)
    for row, note in enumerate(notes, table.n_rows + 2):
        book.write(sheet, row, 0, note)
