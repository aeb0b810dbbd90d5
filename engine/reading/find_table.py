"""Finds the table in a grid, and says what is left out."""

from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from engine.base.errors import CoppiceError
from engine.base.views import Flags, Indices, Longs
from engine.base.wording import count
from engine.reading.cells import Cells, Grid, as_flags, trimmed
from engine.reading.footer import find_footer, find_other_table
from engine.reading.header import HeaderRows, column_names, find_header, with_rows_under
from engine.reading.options import ReadOptions
from engine.reading.receipt import OtherReading, Receipt, examples, row_list
from engine.reading.shapes import Rows

_SAMPLE_CELLS = 60_000


def find_table(grid: Grid, options: ReadOptions, expected: Collection[str], receipt: Receipt) -> dict[str, Cells]:
    """The table's columns by name. A row of `expected` names is the header, whatever it looks like."""
    filled = grid.filled_rows()
    if len(filled) == 0:
        raise CoppiceError("it is empty")
    n_sampled = min(max(_SAMPLE_CELLS // len(grid.columns), 30), 200)
    names, rows = _under_header(grid, filled, n_sampled, options.header_row, expected, receipt)
    if len(rows) == 0:
        raise CoppiceError("it has a header but no rows under it")
    if not options.keep_rows:
        rows = _without_footer(grid, _without_repeats(grid, rows, names, receipt), names, n_sampled, receipt)
    if n_blank := int(np.searchsorted(filled, rows[0]) - np.searchsorted(filled, rows[-1]) + rows[-1] - rows[0]):
        receipt.notes.append(f"Left out {count(n_blank, 'blank row')} inside the table.")
    grid = _with_merged_rows_filled(grid, int(rows[0]), receipt)
    unseen = []
    if len(grid.hidden_rows) and len(hidden := np.intersect1d(rows, grid.hidden_rows)):
        unseen.append(f"{count(len(hidden), 'row')} of {len(rows):,}")
        rows = rows[~np.isin(rows, hidden)] if options.skip_hidden else rows
    if len(rows) == 0:
        raise CoppiceError("all its rows are hidden")
    span = slice(int(rows[0]), int(rows[-1]) + 1) if rows[-1] - rows[0] + 1 == len(rows) else rows
    columns = [cells.take(span) for cells in grid.columns]
    names = _check_row_lengths(grid, columns, names, rows, receipt)
    places = _table_columns(columns, names, receipt)
    named = dict(zip(column_names([names[place] for place in places], receipt), places, strict=True))
    if titles := [name for name, place in named.items() if place in grid.hidden_columns]:
        unseen.append(f"{count(len(titles), 'column')} ({examples(titles)})")
        named = {name: at for name, at in named.items() if not (options.skip_hidden and at in grid.hidden_columns)}
    if unseen:
        _say_hidden(" and ".join(unseen), options, receipt)
    if not named:
        raise CoppiceError("all its columns are hidden")
    receipt.add_remarks({name: grid.remarks.get(place, []) for name, place in named.items()})
    receipt.units |= {name: grid.units[place] for name, place in named.items() if place in grid.units}
    return {name: columns[place] for name, place in named.items()}


def _say_hidden(what: str, options: ReadOptions, receipt: Receipt) -> None:
    receipt.decided["skip_hidden"] = options.skip_hidden
    if options.skip_hidden:
        receipt.notes.append(f"Left out what the sheet hides: {what}.")
    else:
        other = OtherReading("Leave out what is hidden", "skip_hidden", True)
        receipt.doubt(f"The sheet hides {what}. Hidden cells are read like the others.", other)


def _under_header(
    grid: Grid, filled: Longs, n_sampled: int, chosen: int | None, expected: Collection[str], receipt: Receipt
) -> tuple[list[str], Longs]:
    if chosen is None:
        top = Rows.of(grid, filled[:n_sampled])
        header = with_rows_under(_with_expected(find_header(top, grid.merges), top, expected), top)
    elif chosen == 0:
        top, header = Rows.of(grid, filled[:1]), HeaderRows(0, 0, [""] * len(grid.columns))
    else:
        place = int(np.searchsorted(grid.numbers_of(filled), chosen))
        if place == len(filled) or grid.numbers_of(filled)[place] != chosen:
            raise CoppiceError(f"row {chosen:,} is empty, so it can't be the header")
        top = Rows.of(grid, filled[: place + 1])
        header = HeaderRows(place, place + 1, list(top.texts[place]), (place,))
    numbers = grid.numbers_of(top.places)
    naming = numbers[list(header.naming)]
    receipt.decided["header_row"] = int(naming[-1]) if header.naming else 0
    if header.naming:
        receipt.notes.append(f"The column names are {'in' if len(naming) == 1 else 'joined from'} {row_list(naming)}.")
    elif chosen is None:
        as_header = OtherReading("Use it as the header", "header_row", first := int(numbers[header.first]))
        receipt.doubt(f"No header was found: row {first} looks like data, and is read so.", as_header)
    if header.first:
        receipt.notes.append(_left_out(grid, filled[: header.first], "above the table"))
    if unused := [row for row in range(header.first, header.end) if row not in header.naming]:
        other = OtherReading("Read as data", "header_row", int(naming[-1])) if len(naming) == 1 else None
        receipt.doubt(_left_out(grid, filled[unused], "as units or more header"), other)
    return header.names, filled[header.end :]


def _with_expected(found: HeaderRows, top: Rows, expected: Collection[str]) -> HeaderRows:
    wanted = {name.casefold() for name in expected}
    if not wanted:
        return found
    hits = [len(wanted.intersection(map(str.casefold, names))) for names in (found.names, *top.texts[:60])]
    row = int(np.argmax(hits)) - 1
    return found if row < 0 else HeaderRows(row, row + 1, list(top.texts[row]), (row,))


def _left_out(grid: Grid, rows: Indices, why: str) -> str:
    shown = Rows.of(grid, rows[:3])
    quotes = ", ".join(shown.quote(row) for row in range(len(shown))) + (" and more" if len(rows) > 3 else "")
    return f"Left out {row_list(grid.numbers_of(rows))} {why}: {quotes}."


def _without_repeats(grid: Grid, rows: Longs, names: list[str], receipt: Receipt) -> Longs:
    """Files joined end to end, and printed reports, repeat their header."""
    named = [place for place, name in enumerate(names) if name]
    if len(named) < 2:
        return rows
    first = grid.columns[named[0]].texts
    repeats = np.intersect1d(np.flatnonzero(as_flags(pc.ends_with(first, names[named[0]]))), rows, assume_unique=True)
    for place in named:
        if len(repeats):
            repeats = repeats[as_flags(pc.equal(trimmed(grid.columns[place].texts.take(repeats)), names[place]))]
    if len(repeats) in (0, len(rows)):
        return rows
    receipt.notes.append(f"Left out the header where it comes again, in {row_list(grid.numbers_of(repeats))}.")
    return np.setdiff1d(rows, repeats, assume_unique=True)


def _without_footer(grid: Grid, rows: Longs, names: list[str], n_sampled: int, receipt: Receipt) -> Longs:
    body = Rows.of(grid, rows[:n_sampled])
    gaps = np.flatnonzero(np.diff(body.places) > 1)
    first_block = body[: gaps[0] + 1] if len(gaps) and gaps[0] > 0 else body
    if (end := find_other_table(grid, rows, first_block.column_shapes(), names)) < len(rows):
        receipt.doubt(_left_out(grid, rows[end:], "as another table, which can be read by choosing its header row"))
        rows, body = rows[:end], body[:end]
    totals, notes = find_footer(grid, rows, body)
    if len(totals):
        receipt.doubt(_left_out(grid, totals, "as totals"), OtherReading("Keep every row", "keep_rows", True))
    if len(notes):
        receipt.notes.append(_left_out(grid, notes, "below the table"))
    return rows[~np.isin(rows, [*totals, *notes])] if len(totals) or len(notes) else rows


def _with_merged_rows_filled(grid: Grid, first: int, receipt: Receipt) -> Grid:
    """A cell merged down several records belongs to each of them."""
    sources: dict[int, Longs] = {}
    for top, place, bottom, _ in grid.merges:
        if first <= top < min(bottom, grid.n_rows):
            if place not in sources:
                sources[place] = np.arange(grid.n_rows)
            sources[place][top : bottom + 1] = top
    if sources:
        receipt.notes.append("A cell that is merged down several rows is repeated in each.")
    return replace(grid, columns=[it.take(sources[at]) if at in sources else it for at, it in enumerate(grid.columns)])


def _filled(cells: Cells) -> Flags:
    return as_flags(pc.not_equal(trimmed(cells.texts), ""))


def _check_row_lengths(grid: Grid, columns: list[Cells], names: list[str], rows: Longs, receipt: Receipt) -> list[str]:
    """Remarks on lines with too few or too many cells. Returns the names, moved along if they skip the row labels."""
    header_row = receipt.decided["header_row"] - 1
    if header_row < 0:
        width = sum(cells.texts.null_count * 2 <= len(rows) for cells in columns)
    else:
        width = sum(cells.texts[header_row].is_valid for cells in grid.columns)
    last = max((place for place, name in enumerate(names) if name), default=width - 1)
    if columns[last].texts.null_count:
        short = grid.numbers_of(rows[as_flags(columns[last].texts.is_null())])
        receipt.doubts.append(f"Too few cells in {row_list(short)}: the last columns are read as missing there.")
    if width == len(columns):
        return names
    longer = np.any([_filled(cells) for cells in columns[width:]], axis=0)
    is_labelled = header_row >= 0 and len(columns) == width + 1 and columns[-1].texts.null_count == 0
    if is_labelled and longer.mean() > 0.5 and pc.count_distinct(columns[0].texts).as_py() == len(rows):
        receipt.doubts.append("The header is one name short, so the first column is taken for row labels, as R writes.")
        return ["", *names[:-1]]
    if longer.any():
        receipt.doubts.append(
            f"Too many cells in {row_list(grid.numbers_of(rows[longer]))}: if a separator stands inside a value there, "
            "the cells after it are in the wrong columns."
        )
    return names


def _table_columns(columns: list[Cells], names: list[str], receipt: Receipt) -> list[int]:
    """Without the empty unnamed columns, nor the notes and small tables that those part from the main one."""
    used = [bool(name) or bool(_filled(cells).any()) for name, cells in zip(names, columns, strict=True)]
    blocks = [list(block) for is_used, block in groupby(range(len(used)), used.__getitem__) if is_used]
    if len(blocks) == 1:
        return blocks[0]
    filled = [np.any([_filled(columns[place]) for place in block], axis=0) for block in blocks]
    places, beside = [], []
    for block, rows in zip(blocks, filled, strict=True):
        named = any(names[place] for place in block)
        ends_early = rows.any() and not rows[len(rows) // 2 :].any()
        is_aside = rows.mean() < 0.5 and (ends_early or not named) and rows.sum() < max(map(np.sum, filled))
        if is_aside:
            beside += [
                names[place] or columns[place].texts.filter(_filled(columns[place]))[0].as_py() for place in block
            ]
        else:
            places += block
    receipt.notes.append("Left out the empty columns that have no name.")
    if beside:
        receipt.doubts.append(f"Left out {count(len(beside), 'column')} beside the table: {examples(beside)}.")
    return places
