"""Opens a file, or pasted text, as a table."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Bytes
from engine.data.encoding import Header
from engine.data.number_format import CLOCK
from engine.data.schema import Schema
from engine.reading import matching
from engine.reading.cells import Cells, cells_of
from engine.reading.columns import read_columns
from engine.reading.declared import read_cases, read_parquet
from engine.reading.delimited import read_delimited
from engine.reading.find_table import find_table
from engine.reading.formats import SUFFIXES, TITLES, format_of
from engine.reading.limits import check_markup_size
from engine.reading.markup import read_markup
from engine.reading.options import AUTO, ReadOptions
from engine.reading.receipt import Receipt, examples
from engine.reading.table import Table
from engine.reading.text import read_text_file
from engine.reading.workbooks import read_sheet

FILE_SUFFIXES = tuple(SUFFIXES)
_PASTED = "Pasted cells"
_BYTES_AT_ONCE = 1 << 22


class Unreadable(CoppiceError):
    def __init__(self, message: str, sheets: tuple[str, ...] = ()) -> None:
        """`sheets` are those that could be tried instead."""
        super().__init__(message)
        self.sheets = sheets


def read_table(
    path: str | os.PathLike[str],
    sheet: str | int | None = None,
    *,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Table:
    """`sheet` is a name, or a number counted from 1. The file is only read, and is not kept open."""
    path, options, progress = Path(path), options or ReadOptions(), progress or Progress()
    options = options if sheet is None else replace(options, sheet=str(sheet))
    receipt = Receipt()
    with _naming(path.name, receipt):
        columns = _columns_in(path, options, (), receipt, progress.part(0, 0.6, "Reading the file"))
        return _table(_typed(columns, options, receipt, progress), path.name, path.absolute(), options, receipt)


def read_pasted(text: str, options: ReadOptions | None = None, progress: Progress | None = None) -> Table:
    """Cells copied from a spreadsheet have tabs between them. Other text is read as a file would be."""
    options, progress, receipt = options or ReadOptions(), progress or Progress(), Receipt()
    used = replace(options, separator="tab") if options.separator == AUTO and "\t" in text else options
    with _naming("the pasted cells", receipt):
        data = np.frombuffer(text.encode(errors="replace"), np.uint8)
        grid = read_delimited(data, "utf-8", used, receipt, progress.part(0, 0.6))
        typed = _typed(find_table(grid, options, (), receipt), options, receipt, progress)
        return replace(_table(typed, _PASTED, None, options, receipt), pasted=text)


def read_again(table: Table, options: ReadOptions, progress: Progress | None = None) -> Table:
    """The same file or pasted cells, with other options."""
    if table.pasted is not None:
        return read_pasted(table.pasted, options, progress)
    if table.path is None:
        raise Unreadable("This table did not come from a file, so it can't be read again.")
    return read_table(table.path, options=options, progress=progress)


def read_for_schema(
    path: str | os.PathLike[str],
    schema: Schema,
    *,
    options: ReadOptions | None = None,
    like: Table | None = None,
    renamed: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> Table:
    """New rows for a model: its columns are read as its kinds, and its categories in its own spelling.

    `like` is the table that the model learnt from. Its markers apply, and its habits settle what this file leaves open.
    `renamed` has the file's name for each of the model's columns that it calls otherwise.
    """
    path, options, progress = Path(path), options or ReadOptions(), progress or Progress()
    receipt = Receipt()
    with _naming(path.name, receipt):
        expected = [(renamed or {}).get(name, name) for name in matching.names_in(schema)]
        columns = _columns_in(path, options, expected, receipt, progress.part(0, 0.6, "Reading the file"))
        file_names = tuple(columns) if renamed else ()
        if renamed:
            names = matching.names_for_model(file_names, renamed)
            columns = {names[name]: column for name, column in columns.items()}
            receipt.codes = {names.get(name, name): codes for name, codes in receipt.codes.items()}
            receipt.units = {names.get(name, name): unit for name, unit in receipt.units.items()}
        matched = matching.read_as(schema, columns, options, like, receipt, progress.part(0.6, 1))
        typed = {name: column if isinstance(column, Cells) else cells_of(column) for name, column in columns.items()}
        return replace(
            _table(matched, path.name, path.absolute(), options, receipt), typed=typed, file_names=file_names
        )


def read_case(
    texts: Mapping[str, str], schema: Schema, options: ReadOptions | None = None, like: Table | None = None
) -> Table:
    """One typed row, read as `read_for_schema` reads a file."""
    options, receipt = options or ReadOptions(), Receipt()
    columns = {name: Cells.of([text]) for name, text in texts.items()}
    matched = matching.read_as(schema, columns, options, like, receipt, Progress(), keeps_misfits=False)
    return replace(_table(matched, "One case", None, options, receipt), typed=columns)


@contextmanager
def _naming(source: str, receipt: Receipt) -> Iterator[None]:
    """The readers give a cause, as half a sentence."""
    try:
        yield
        return
    except CoppiceError as error:
        cause = str(error)
    except FileNotFoundError:
        cause = "there is no such file"
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
    except MemoryError:
        cause = "there is not enough memory; try fewer rows or columns"
    raise Unreadable(f"Can't read {source}: {cause}.", receipt.sheets)


def _columns_in(
    path: Path, options: ReadOptions, expected: Collection[str], receipt: Receipt, progress: Progress
) -> Mapping[str, Cells | pd.Series]:
    progress.update(0)
    form = format_of(path)
    if (named := SUFFIXES.get(path.suffix.lower(), form)) != form:
        receipt.doubts.append(f"The file is named as {TITLES[named]}, but it is {TITLES[form]}, and is read so.")
    if form in ("workbook", "markup"):
        if form == "workbook":
            grid = read_sheet(path, options.sheet, receipt, progress)
        else:
            check_markup_size(path.stat().st_size)
            grid = read_markup(_bytes_of(path, progress), options, receipt, progress)
        try:
            return find_table(grid, options, expected, receipt)
        except CoppiceError as error:
            others = [name for name in receipt.sheets if name != receipt.decided["sheet"]]
            hint = f' (sheet "{receipt.decided["sheet"]}"; it also has {examples(others)})' if others else ""
            raise CoppiceError(f"{error}{hint}") from error
    if options.sheet is not None:
        raise CoppiceError(f"it is {TITLES[form]}, which has no sheets")
    if form == "text":
        found = read_text_file(_bytes_of(path, progress), options, receipt, progress)
        return found if isinstance(found, dict) else find_table(found, options, expected, receipt)
    if form == "parquet":
        return read_parquet(path, receipt, progress)
    return read_cases(path, form, options.encoding, receipt, progress)


def _bytes_of(path: Path, progress: Progress) -> Bytes:
    """In pieces, since a network drive may take its time."""
    with path.open("rb") as file:
        data, done = np.empty(os.fstat(file.fileno()).st_size, np.uint8), 0
        while n_read := file.readinto(data[done : done + _BYTES_AT_ONCE].data):
            done += n_read
            progress.check()
    return data[:done]


def _typed(
    columns: Mapping[str, Cells | pd.Series], options: ReadOptions, receipt: Receipt, progress: Progress
) -> dict[str, pd.Series]:
    names, header = list(columns), Header(columns)

    def spelled(wanted: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name if (at := header.find(name)) is None else names[at] for name in wanted)

    options = replace(options, as_text=spelled(options.as_text), as_numbers=spelled(options.as_numbers))
    if absent := [name for name in options.as_text if name not in columns]:
        receipt.doubts.append(f"There is no column {examples(absent)} to keep as typed.")
    if absent := [name for name in options.as_numbers if name not in columns]:
        receipt.doubts.append(f"There is no column {examples(absent)} to read as numbers.")
    return read_columns(columns, options, receipt, progress.part(0.6, 1, "Finding the kind of each column"))


def _table(
    columns: Mapping[str, pd.Series], name: str, path: Path | None, options: ReadOptions, receipt: Receipt
) -> Table:
    frame = pd.DataFrame({title: series.array for title, series in columns.items()}, copy=False)
    units = {title: unit for title, unit in receipt.units.items() if columns[title].dtype.kind in "if"}
    units |= {title: CLOCK for title, series in columns.items() if series.dtype.kind == "m"}
    return Table(
        frame,
        (*receipt.doubts, *receipt.notes),
        name,
        path,
        options,
        receipt.sheets,
        receipt.decided,
        tuple(receipt.doubts),
        units=units,
        labels=receipt.labels,
        codes=receipt.codes,
        spellings=receipt.spellings,
        other_readings=receipt.other_readings,
    )
