"""Scored rows as a file: the table's own columns as they were, and then what the model says."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import CoppiceError
from engine.base.files import Guard
from engine.base.progress import Progress
from engine.base.wording import count, listing, quoted
from engine.data.encoding import kind_of
from engine.data.schema import Kind, Schema
from engine.export.excel.book import MOST_COLUMNS, MOST_ROWS, new_book, width_for
from engine.export.excel.cells import level_cell
from engine.predict.predictions import Scored
from engine.reading.cells import as_flags, cells_of, matches
from engine.reading.options import AUTO, SEPARATORS
from engine.reading.table import Table

SCORED_TYPES = {"Excel workbook": ".xlsx", "CSV": ".csv"}
_CSV_CELLS_AT_ONCE = 1 << 17
_WORKBOOK_CELLS_AT_ONCE = 1 << 13
_NUMBER = r" *[-+]?[$€£]?[\d.,][\d.,' ]*(?:[eE][-+]?\d+)? ?[%$€£]? *"
_BARE_NUMBER = r" *[-+]?[\d.,][\d.,' ]*(?:[eE][-+]?\d+)? *"
_MARKED_NUMBER = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+)(?![.,]?\d)")
_OTHER_MARKS = str.maketrans(".,", ",.")


def check_destination(path: Path, guard: Guard) -> None:
    if path.suffix.lower() not in SCORED_TYPES.values():
        raise CoppiceError(
            f"Scored rows go to a name that ends in {listing(list(SCORED_TYPES.values()), 'or')}, "
            f"unlike {quoted(path.name)}."
        )
    guard.check(path)


def save_scored(scored: Scored, path: Path, guard: Guard, progress: Progress) -> None:
    guard = guard.keeping([scored.table.path])
    check_destination(path, guard)
    with guard.replacing(path) as draft:
        (_save_csv if path.suffix.lower() == ".csv" else _save_workbook)(scored, draft, progress)


def _original_texts(table: Table, place: int, rows: slice, has_decimal_comma: bool = False) -> pa.Array:
    """Some cells of a column as the file spelled them."""
    if table.typed is None:
        return _texts_of(table.frame.iloc[rows, place], has_decimal_comma)
    return table.typed[table.frame.columns[place]].texts[rows].combine_chunks().fill_null("")


def _texts_of(values: pd.Series, has_decimal_comma: bool) -> pa.Array:
    texts = cells_of(values).texts.combine_chunks()
    return pc.replace_substring(texts, ".", ",") if has_decimal_comma and values.dtype.kind == "f" else texts


def _blocks(scored: Scored, n_cells: int, progress: Progress) -> Iterator[slice]:
    n_rows, n_columns = scored.table.frame.shape
    size = max(n_cells // (n_columns + len(scored.added)), 1)
    for start in range(0, n_rows, size):
        progress.update(start / n_rows, "Writing the rows")
        yield slice(start, min(start + size, n_rows))


def _save_csv(scored: Scored, path: Path, progress: Progress) -> None:
    table = scored.table
    separator, has_decimal_comma = _dialect_of(table)
    quote = partial(_csv_cells, separator=separator)
    titles = quote(pa.array([*map(str, table.frame.columns), *scored.added], pa.string()))
    reword = _with_decimal_commas(scored.model.schema) if has_decimal_comma else None
    # The byte order mark is how Excel knows that the file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        file.write(separator.join(titles.to_pylist()) + "\r\n")
        for rows in _blocks(scored, _CSV_CELLS_AT_ONCE, progress):
            columns = [_original_texts(table, place, rows, has_decimal_comma) for place in range(table.frame.shape[1])]
            prediction, *others = (values.iloc[rows] for values in scored.added.values())
            columns.append(_texts_of(prediction, has_decimal_comma))
            for values in others:
                texts = _texts_of(values, has_decimal_comma)
                columns.append(reword(texts) if reword and values.dtype.kind not in "if" else texts)
            lines = pc.binary_join_element_wise(*map(quote, columns), separator)
            file.write("\r\n".join(lines.to_pylist()) + "\r\n")


def _with_decimal_commas(schema: Schema) -> Callable[[pa.Array], pa.Array]:
    """For rules and reasons: 1,250.5 becomes 1.250,5, except within the name of a column or of a category."""
    columns = (schema.target, *schema.columns)
    names = {it.title for it in columns}
    names.update(
        label for it in columns for label, level in zip(it.labels, it.levels, strict=True) if isinstance(level, str)
    )
    kept = sorted(filter(_MARKED_NUMBER.search, names), key=len, reverse=True)
    either = re.compile("|".join([*(rf"{re.escape(it)}(?!\d)" for it in kept), f"({_MARKED_NUMBER.pattern})"]))

    def swapped(found: re.Match[str]) -> str:
        return found[0].translate(_OTHER_MARKS) if found[1] else found[0]

    def reword(texts: pa.Array) -> pa.Array:
        encoded = texts.dictionary_encode()
        distinct = [either.sub(swapped, text) for text in encoded.dictionary.to_pylist()]
        return pa.array(distinct, texts.type).take(encoded.indices)

    return reword


def _dialect_of(table: Table) -> tuple[str, bool]:
    """The separator of a text file, and whether its decimal mark is a comma. Where no number shows, semicolons do."""
    separator, decimal = table.decided.get("separator"), table.decided.get("decimal", AUTO)
    if separator not in SEPARATORS or separator == "space":
        return ",", False
    return SEPARATORS[separator], decimal == "comma" or (decimal == AUTO and separator == "semicolon")


def _csv_cells(texts: pa.Array, separator: str) -> pa.Array:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    encoded = texts.dictionary_encode()
    cells = encoded.dictionary
    is_formula = as_flags(pc.match_substring_regex(cells, r"^[-+=@\t\r]")) & ~matches(cells, _NUMBER)
    cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    # Every separator, as a spreadsheet may part the cells at another. What follows a number's comma is harmless.
    is_split = as_flags(pc.match_substring_regex(cells, f'[",;\t\r\n{separator}]'))
    if separator != ",":
        is_split &= ~matches(cells, _NUMBER)
    return pc.if_else(is_split, in_quotes, cells).take(encoded.indices)


def _save_workbook(scored: Scored, path: Path, progress: Progress) -> None:
    table, schema = scored.table, scored.model.schema
    (n_rows, n_own), n_columns = table.frame.shape, table.frame.shape[1] + len(scored.added)
    if n_rows > MOST_ROWS or n_columns > MOST_COLUMNS:
        size = f"{count(n_rows, 'row')} by {count(n_columns, 'column')}"
        raise CoppiceError(f"An Excel sheet can't hold {size}. Save the results as .csv instead.")
    prediction, *others = scored.added.values()
    class_cells = dict(zip(schema.target.keys, map(level_cell, schema.target.levels), strict=True))
    styles: list[str | None] = [*[None] * n_own, "result", *["share"] * len(schema.classes)]
    styles += [None] * (n_columns - len(styles))
    with new_book(path) as book:
        sheet = book.sheet("Predictions")
        book.header(sheet, list(map(str, table.frame.columns)))
        book.header(sheet, list(scored.added), "result header", n_own)
        sheet.autofilter(0, 0, n_rows, n_columns - 1)
        for rows in _blocks(scored, _WORKBOOK_CELLS_AT_ONCE, progress):
            columns = [_original_cells(table, place, rows) for place in range(n_own)]
            columns.append([class_cells.get(value, value) for value in prediction.iloc[rows].tolist()])
            columns += [values.iloc[rows].tolist() for values in others]
            for place, title in enumerate([*table.frame.columns, *scored.added] if rows.start == 0 else ()):
                texts = [cell for cell in columns[place][:50] if not isinstance(cell, float)]
                sheet.set_column(place, place, width_for([title, *texts], 80 if place > n_own else 40))
            for row, cells in enumerate(zip(*columns, strict=True), rows.start + 1):
                for place, (cell, style) in enumerate(zip(cells, styles, strict=True)):
                    book.write(sheet, row, place, cell, style)


def _original_cells(table: Table, place: int, rows: slice) -> list[Any]:
    """Dates, booleans and bare numbers in their own type. Whatever else a cell held stays as it was spelled."""
    values = table.frame.iloc[rows, place]
    if table.typed is None:
        return values.tolist()
    texts, kind = _original_texts(table, place, rows), kind_of(values)
    is_read = values.notna().to_numpy() & (matches(texts, _BARE_NUMBER) if kind is Kind.NUMBER else kind is Kind.DATE)
    cells = np.where(is_read, values.to_numpy(object), texts.to_numpy(zero_copy_only=False))
    for spelling, truth in (("TRUE", True), ("FALSE", False)):
        cells[as_flags(pc.equal(texts, spelling))] = truth
    if (stored := table.typed[table.frame.columns[place]].stored) is not None:
        numbers = stored[rows] & ~(is_read & (kind is Kind.NUMBER))
        cells[numbers] = [float(text) for text in texts.filter(numbers).to_pylist()]
    return cells.tolist()
