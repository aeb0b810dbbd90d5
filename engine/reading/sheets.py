"""Picks a workbook's sheet and turns its cells into text. Runs in a child process, so it imports little."""

import io
import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import python_calamine as calamine

from engine.base.errors import CoppiceError
from engine.reading.far_cells import address, refuse_far_cell
from engine.reading.limits import check_shape, check_spread
from engine.reading.sheet_xml import SheetFacts, facts_of

BETWEEN_CELLS = "\0"
_BATCH_CELLS = 200_000
_FRONT_MATTER = re.compile(
    r"(?:read ?me|cover|title|about|intro|info|notes?\b|contents|toc\b|index|instructions?|meta ?data|legend|codebook"
    r"|(?:data )?dictionary|definitions|description|deckblatt|inhalt|hinweise|sommaire|portada|notas)",
    re.IGNORECASE,
)


class Outline(NamedTuple):
    chosen: str
    height: int
    merges: tuple[tuple[int, int, int, int], ...]
    left: int
    """The sheet's column that has place 0."""
    facts: SheetFacts


class Batch(NamedTuple):
    """Some rows. A column is its cells' texts joined, and a byte per cell for whether it is stored as a number."""

    height: int
    columns: dict[int, tuple[str, bytes]]
    """By place. Columns that are empty in these rows are left out."""


def read(path: str, wanted: str | None) -> Iterator[list[str] | Outline | Batch]:
    """First the names of the sheets, then the outline of the one that is read, then its rows."""
    try:
        book = _open(Path(path))
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in listed)
        yield list(names)
        load = partial(_load, book, Path(path))
        visible = [sheet.name for sheet in listed if sheet.visible == calamine.SheetVisibleEnum.Visible]
        sheet = _likeliest(load, visible or list(names)) if wanted is None else load(sheet_named(names, wanted))
    except calamine.PasswordError as error:
        raise CoppiceError("it is protected by a password; save a copy without one") from error
    except calamine.CalamineError as error:
        raise CoppiceError("it is damaged or cut short, or is no workbook") from error
    height, left = sheet.end[0] + 1 if sheet.end else 0, sheet.start[1] if sheet.start else 0
    check_shape(sheet.height, sheet.width)
    merges = tuple(
        (r1, c1 - left, r2, c2 - left) for (r1, c1), (r2, c2) in sheet.merged_cell_ranges or () if c1 >= left
    )
    yield Outline(sheet.name, height, merges, left, facts_of(Path(path), sheet.name))
    rows = sheet.iter_rows() if height else iter(())
    n_cells = n_filled = 0
    while batch := list(islice(rows, max(_BATCH_CELLS // sheet.width, 1) if height else 0)):
        filled = sum(len(row) - row.count("") for row in batch)
        n_cells, n_filled = n_cells + len(batch) * sheet.width, n_filled + filled
        check_spread(n_cells, n_filled, sheet.name, address(*sheet.end or (0, 0)))
        columns = enumerate(zip(*batch, strict=True)) if filled else ()
        yield Batch(len(batch), {at: _as_text(cells) for at, cells in columns if cells.count("") < len(cells)})


def _open(path: Path) -> calamine.CalamineWorkbook:
    """Given bytes, calamine goes by the content and holds no file open. Given a name, it can tell why it fails."""
    try:
        return calamine.load_workbook(io.BytesIO(path.read_bytes()))
    except calamine.CalamineError:
        return calamine.load_workbook(path)


def sheet_named(names: tuple[str, ...], wanted: str) -> str:
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    if wanted in names or alike:
        return wanted if wanted in names else alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    listed = ", ".join(f'"{name}"' for name in names[:20])
    raise CoppiceError(f'it has no sheet "{wanted}"; its sheets are {listed}')


def _load(book: calamine.CalamineWorkbook, path: Path, name: str) -> calamine.CalamineSheet:
    refuse_far_cell(path, name)
    try:
        return book.get_sheet_by_name(name)
    except calamine.CalamineError as error:
        if limit := re.search(r"limit exceeded \((\d+) cells requested, max (\d+)", str(error)):
            raise CoppiceError(
                f'sheet "{name}" spans {int(limit[1]):,} cells, and the limit is {int(limit[2]):,}; '
                "if a stray cell lies far from the table, Ctrl+End finds it"
            ) from error
        raise


def _likeliest(load: Callable[[str], calamine.CalamineSheet], names: list[str]) -> calamine.CalamineSheet:
    """The first sheet of records. A cover page, a list of the columns or a short summary gives way to a later one."""
    if not names:
        raise CoppiceError("it has no worksheet")
    best, best_weight = None, 0.0
    for name in names:
        sheet = load(name)
        n_records, has_values = _records_in(sheet) if len(names) > 1 else (0, False)
        weight = (n_records + min(sheet.height, 1)) * (1 if has_values else 0.1)
        weight *= 0.02 if _FRONT_MATTER.match(name) else 1
        if best is None or weight > 4 * best_weight:
            best, best_weight = sheet, weight
        if best_weight >= 15:
            break
    assert best is not None
    return best


def _records_in(sheet: calamine.CalamineSheet) -> tuple[int, bool]:
    """Roughly how many rows have several cells, and whether they hold data: numbers, dates or texts that recur."""
    top = sheet.to_python(nrows=min(200, max(_BATCH_CELLS // max(sheet.width, 1), 3))) if sheet.height else []
    rows = [row for row in top if len(row) - row.count("") >= min(2, sheet.width)]
    has_values = False
    for column in zip(*rows, strict=True):
        cells = [cell for cell in column if cell != ""]
        n_values = sum(not isinstance(cell, str) or cell.lstrip("-$").replace(",", "")[:1].isdigit() for cell in cells)
        has_values |= n_values >= max(0.6 * len(rows), 2) or (len(cells) > 40 and len(set(cells)) * 4 < len(cells))
    return len(rows) * sheet.height // max(len(top), 1), has_values


def _duration(length: timedelta) -> str:
    minutes, seconds = divmod(round(abs(length.total_seconds())), 60)
    return f"{'-' if length < timedelta() else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


_WRITERS: dict[type, Callable[[Any], str]] = {
    str: lambda text: text.replace(BETWEEN_CELLS, ""),
    float: lambda number: repr(number).removesuffix(".0"),
    int: str,
    bool: lambda truth: "TRUE" if truth else "FALSE",
    date: date.isoformat,
    datetime: lambda moment: moment.isoformat(" "),
    time: time.isoformat,
    timedelta: _duration,
}


def _as_text(cells: tuple[Any, ...]) -> tuple[str, bytes]:
    texts = [_WRITERS[type(cell)](cell) for cell in cells]
    if time in set(map(type, cells)):  # under a format such as h:mm, 26 hours come as a moment of 1 January 1900
        for place, text in enumerate(texts):
            if text.startswith("1900-01") and isinstance(cells[place], date):
                texts[place] = _duration(datetime.fromisoformat(text) - datetime(1899, 12, 31))
    return BETWEEN_CELLS.join(texts), bytes([type(cell) in (float, int) for cell in cells])
