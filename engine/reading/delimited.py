"""Delimited text to a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Bytes
from engine.reading.cells import Cells, Distinct, Grid, as_flags, columns_of
from engine.reading.dates import parse_dates
from engine.reading.limits import check_shape
from engine.reading.numbers import parse_numbers
from engine.reading.options import AUTO, SEPARATORS, ReadOptions
from engine.reading.receipt import OtherReading, Receipt, row_list

_SAMPLE_BYTES = 500_000
_SAMPLE_CHARACTERS = 5_000
_QUOTED_CELL = re.compile(r'"(?<![^\r\n,;\t|]")[^"]*+(?:""[^"]*+)*+"(?![^\r\n,;\t|])')
_NULL = re.compile(rb"\\N(?<![^,;\t|\n]\\N)(?![^,;\t|\r\n])")
"""A database's \\N as a whole cell, whose backslash escapes nothing."""
_BLOCK_BYTES = 4 << 20


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quote: str
    escape: str

    def records(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            (line.strip(" \r\n") + "\n" for line in lines) if self.separator == " " else lines,
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape or None,
            skipinitialspace=True,
        )


def read_delimited(data: Bytes, encoding: str, options: ReadOptions, receipt: Receipt, progress: Progress) -> Grid:
    progress.update(0.3)
    start = data[:_SAMPLE_BYTES].tobytes().decode(encoding, "ignore").lstrip("\ufeff")
    if not start.strip("\0 \t\r\n"):
        raise CoppiceError("it is empty")
    lines = io.StringIO(start, newline="").readlines()
    dialect = _dialect(_sample_of(start), options, receipt)
    if dialect.escape:
        data = np.frombuffer(_NULL.sub(rb"\\\\N", data.data), np.uint8)
    try:
        widths = Counter(len(record) for record in islice(dialect.records(lines), 1000) if record)
        width = max(widths, key=lambda size: size * widths[size], default=1)
        n_lines = count_lines(data)
        check_shape(n_lines, width)
        progress.update(0.4)
        if dialect.separator == " ":
            text = io.TextIOWrapper(io.BytesIO(data.data), encoding, newline="")
            columns = columns_of(dialect.records(text), progress.part(0.4, 1), n_lines)
        else:
            columns = _parse(data, encoding, dialect, width, progress)
    except csv.Error as error:
        raise CoppiceError("a cell runs on for pages, as it does when a quotation mark is never closed") from error
    if columns and len(columns[0]) < n_lines:
        _check_quotes(columns, dialect, width, receipt)
    if options.separator == AUTO:
        _question_separator(lines, dialect, width, receipt)
    return Grid([Cells(column) for column in columns])


def _sample_of(start: str) -> str:
    """The first rows, without comments, and each on one line: clevercsv favours the reading with the most lines."""
    text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), start[: 40 * _SAMPLE_CHARACTERS])
    lines = [line for line in re.split("[\r\n]+", text.replace("\0", "")) if line.strip()]
    sample = ""
    for number, line in enumerate([line for line in lines if line[0] != "#"] or lines):
        if number > 2 and len(sample) > _SAMPLE_CHARACTERS:
            break
        sample += line[: 3 * _SAMPLE_CHARACTERS] + "\n"
    return sample


def _dialect(sample: str, options: ReadOptions, receipt: Receipt) -> _Dialect:
    import clevercsv  # here, since it is slow to import and only delimited text needs it

    allowed = list(",;\t|") if options.separator == AUTO else [SEPARATORS[options.separator]]
    found = clevercsv.Detector().detect(sample, delimiters=allowed)
    separator, quote, escape = (found.delimiter, found.quotechar, found.escapechar) if found else ("", '"', "")
    separator = separator or ("" if options.separator == AUTO else allowed[0])
    if not separator and _is_spaced(sample):
        separator, quote = " ", '"'
        other = OtherReading("Read as one column", "separator", "tab")
        receipt.doubt("Spaces are taken to part the cells, as the file has no other separator.", other)
    name = next((name for name, sign in SEPARATORS.items() if sign == separator), None)
    if name:
        receipt.decided["separator"] = name
        receipt.notes.append(f"Cells are separated by {name}s.")
    # A sample without quotes says nothing about the lines after it.
    quote = quote or ("" if '"' in sample else '"')
    return _Dialect(separator or "\x1f", quote, escape if escape == "\\" else "")


def _is_spaced(sample: str) -> bool:
    """Whether spaces part nearly every line alike, and so uncover a column of numbers."""
    lines = sample.splitlines()[:100]
    records = list(_Dialect(" ", '"', "").records(lines))
    width, n_alike = Counter(map(len, records)).most_common(1)[0] if records else (0, 0)
    if width < 2 or n_alike < max(0.9 * (len(records) - 1), 2) or len(records[0]) < width - 1:
        return False
    whole = Distinct.of(lines[1:])
    if (parse_numbers(whole).found | parse_dates(whole).found).mean() > 0.5:  # as 12 kg and 3 May 2024 are
        return False
    columns = zip(*(record for record in records[1:] if len(record) == width), strict=True)
    return any(parse_numbers(Distinct.of(list(cells))).found.mean() > 0.8 for cells in columns)


def count_lines(data: Bytes) -> int:
    end = "\n" if _count(data[:_SAMPLE_BYTES], "\n") else "\r"
    return _count(data, end) + (data[-1] not in (ord(end), 0))


def _count(data: Bytes, sign: str) -> int:
    blocks = range(0, len(data), _SAMPLE_BYTES)
    return sum(int(np.count_nonzero(data[at : at + _SAMPLE_BYTES] == ord(sign))) for at in blocks)


def _parse(data: Bytes, encoding: str, dialect: _Dialect, width: int, progress: Progress) -> list[pa.ChunkedArray]:
    """pyarrow reads the rows of the usual width. The others are parsed here, and put back in their places."""
    names = [str(place) for place in range(width)]
    odd: dict[int, str] = {}
    # Where no cell can reach from one block into the next, pyarrow cuts the blocks much faster.
    rest = data[_BLOCK_BYTES // 8 :]
    may_span = len(data) < _BLOCK_BYTES or any(_count(rest, sign) for sign in dialect.quote + dialect.escape)

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "error" if progress.cancelled else "skip"

    def read(even: bool) -> pa.Table:
        return arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)),
            # pyarrow knows the numbers of the rows only on one thread.
            arrow_csv.ReadOptions(column_names=names, encoding=encoding, use_threads=even, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote or False,
                escape_char=dialect.escape or False,
                newlines_in_values=may_span,
                ignore_empty_lines=False,
                invalid_row_handler=None if even else set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )

    try:
        return list(_unless_cancelled(lambda: read(even=True), progress).columns)
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise UnicodeError from error
    try:
        table = _unless_cancelled(lambda: read(even=False), progress)
    except pa.ArrowInvalid as error:
        progress.check()
        raise (UnicodeError if "UTF8" in str(error) else csv.Error) from error
    n_rows = len(table) + len(odd)
    records = (next(dialect.records([text]), []) for text in odd.values())
    others = columns_of(records, progress.part(0.7, 1), len(odd))
    check_shape(n_rows, len(others))
    is_odd = np.zeros(n_rows, bool)
    is_odd[list(odd)] = True
    places = pa.array(np.where(is_odd, len(table) + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1)
    return [
        pa.chunked_array([*_chunks(usual, len(table)), *_chunks(other, len(odd))], pa.string()).take(places)
        for usual, other in zip_longest(table.columns, others)
    ]


def _unless_cancelled(read: Callable[[], pa.Table], progress: Progress) -> pa.Table:
    """pyarrow can't be interrupted. On Cancel it is left to finish alone."""
    pool = ThreadPoolExecutor(1, "coppice")
    reading = pool.submit(read)
    try:
        while not wait([reading], 0.05).done:
            progress.check()
    finally:
        pool.shutdown(wait=reading.done())
    return reading.result()


def _chunks(column: pa.ChunkedArray | None, length: int) -> list[pa.Array]:
    return [pa.nulls(length, pa.string())] if column is None else list(column.chunks)


def _check_quotes(columns: list[pa.ChunkedArray], dialect: _Dialect, width: int, receipt: Receipt) -> None:
    """A cell may hold line breaks. One that holds many whole rows of the table has swallowed them."""
    suspects = set()
    for column in columns if width > 1 else []:
        rows = np.flatnonzero(as_flags(pc.match_substring(column, "\n")))
        rows = rows[as_flags(pc.greater_equal(pc.count_substring(column.take(rows), dialect.separator), width - 1))]
        for row, text in zip(rows, column.take(rows).to_pylist(), strict=True):
            later = text.splitlines()[1:]
            # In prose a space follows a comma.
            whole = [line.count(dialect.separator) - line.count(", ") == width - 1 for line in later]
            if sum(whole) >= max(1 if width > 3 else 2, 0.8 * (len(later) - 1)):
                if sum(whole) >= 10:
                    raise CoppiceError(
                        f"a quotation mark in row {row + 1:,} is not closed, and swallows the rows below"
                    )
                suspects.add(int(row) + 1)
    if suspects:
        where = row_list(sorted(suspects))
        receipt.doubts.append(f"A cell in {where} seems to hold whole rows. A quotation mark may not be closed there.")


def _question_separator(lines: list[str], dialect: _Dialect, width: int, receipt: Receipt) -> None:
    """Changes nothing, but says so if another sign stands in the first line and in nearly every line."""
    lines = [line.strip() for line in lines[:200] if line.strip()]
    first = next(dialect.records(lines[:1]), [""])
    for name, sign in SEPARATORS.items():
        is_rival = (
            sign != dialect.separator and (width == 1 or sign not in ", ") and any(sign in cell for cell in first)
        )
        if is_rival and sum(sign in line for line in lines) > 0.7 * len(lines):
            other = OtherReading(f"Part the cells at {name}s", "separator", name)
            receipt.doubt(f"Most lines hold {name}s. If those part the cells, choose that separator.", other)
            return
