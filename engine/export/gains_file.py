"""The gains table, or those of a check, as a file, with every figure in full."""

import csv
from collections.abc import Sequence
from pathlib import Path

from engine.base.errors import CoppiceError
from engine.base.files import Guard
from engine.base.progress import Progress
from engine.base.spreadsheet_text import pasted_text
from engine.base.wording import listing, quoted
from engine.evaluate.segments.columns import Sheet, columns_of
from engine.evaluate.segments.table import GainsTable
from engine.export.excel.book import new_book
from engine.export.excel.gains_sheet import write_sheet

GAINS_TYPES = {"Excel workbook": ".xlsx", "CSV": ".csv"}


def save_gains(table: GainsTable, path: Path, guard: Guard, progress: Progress, decimal: str = ".") -> None:
    save_sheets([Sheet("Segments", columns_of(table), len(table))], table.notes, path, guard, progress, decimal)


def save_sheets(
    tables: Sequence[Sheet], notes: Sequence[str], path: Path, guard: Guard, progress: Progress, decimal: str = "."
) -> None:
    """A CSV file holds the first table, with the `decimal` mark, and semicolons between cells if that is a comma."""
    if path.suffix.lower() not in GAINS_TYPES.values():
        known = listing(list(GAINS_TYPES.values()), "or")
        raise CoppiceError(f"Segments go to a name that ends in {known}, unlike {quoted(path.name)}.")
    with guard.replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            _save_csv(tables[0], notes, draft, progress, decimal)
        else:
            with new_book(draft) as book:
                for table in tables:
                    write_sheet(book, table, notes, progress)


def _save_csv(table: Sheet, sentences: Sequence[str], path: Path, progress: Progress, decimal: str) -> None:
    """The notes are a last column, so that the file stays one table."""
    columns, notes = table.columns, [pasted_text(" ".join(sentences))] * bool(sentences)
    # The byte order mark is how Excel knows that the file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=";" if decimal == "," else ",")
        writer.writerow([*(pasted_text(column.title) for column in columns), *["Notes"] * len(notes)])
        for row in range(table.n_rows):
            progress.check()
            writer.writerow([*(pasted_text(column.value(row), decimal) for column in columns), *notes])
