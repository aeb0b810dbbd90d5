"""The gains table as a sheet of a workbook."""

from engine.base.progress import Progress
from engine.evaluate.segments.columns import columns_of
from engine.evaluate.segments.table import GainsTable
from engine.export.excel.book import Book, make_room, width_for

_TEXT_WIDTH = 70


def write_gains_sheet(book: Book, name: str, table: GainsTable, progress: Progress) -> None:
    """The notes go below the table."""
    sheet, columns = book.sheet(name), columns_of(table)
    book.header(sheet, [column.title for column in columns])
    for place, column in enumerate(columns):
        shown = [column.title, *map(column.text, range(min(len(table), 20)))]
        sheet.set_column(place, place, width_for(shown, _TEXT_WIDTH))
    for row in range(len(table)):
        progress.check()
        make_room(sheet, row + 1, table.rule(row), _TEXT_WIDTH)
        for place, column in enumerate(columns):
            book.write(sheet, row + 1, place, column.value(row), "wrapped" if column.key == "rule" else column.style)
    sheet.autofilter(0, 0, len(table), len(columns) - 1)
    for row, note in enumerate(table.notes, len(table) + 2):
        book.write(sheet, row, 0, note)
