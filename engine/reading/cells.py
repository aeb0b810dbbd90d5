"""Cells as text, before anything is known about them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.progress import Progress, check_cancel
from engine.base.views import Flags, Indices, Longs
from engine.data.number_format import clock_text
from engine.reading import markers
from engine.reading.limits import check_shape
from engine.reading.receipt import Remark

Merge = tuple[int, int, int, int]
"""The first row, first column, last row and last column of a merged range."""

_BATCH_ROWS = 2000
_KEY_SAMPLE = 20_000
_TEXTS_AT_ONCE = 20_000
_PADDING = "\0\t\n\v\f\r\x1a \x7f\x85\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def trimmed(texts: pa.Array) -> pa.Array:
    """Without the spaces and invisible characters around each text. An absent cell becomes empty."""
    return pc.utf8_trim(texts.fill_null(""), _PADDING)


def unwrapped(texts: pa.Array) -> pa.Array:
    """Trimmed, and without what keeps a cell as text in Excel, as in ="007" and '007, or quotes after a space."""
    plain = trimmed(texts)
    if not pc.any(pc.or_(pc.ends_with(plain, '"'), pc.starts_with(plain, "'"))).as_py():
        return plain
    return trimmed(replaced(texts, r"""^(?:(?:=| +)"([^"]*)" *|'([\d.,]+|[-+=@][^']*))$""", r"\1\2"))


def as_flags(flags: pa.Array) -> Flags:
    return np.array(flags.fill_null(False), bool)


def matches(texts: pa.Array, pattern: str) -> Flags:
    """Which texts match the pattern from end to end."""
    return as_flags(searched(texts, f"^(?:{pattern})$"))


def searched(texts: pa.Array, pattern: str) -> pa.Array:
    return _in_pieces(pc.match_substring_regex, texts, pattern)


def replaced(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return _in_pieces(pc.replace_substring_regex, texts, pattern, replacement)


def extracted(texts: pa.Array, pattern: str) -> pa.StructArray:
    return _in_pieces(pc.extract_regex, texts, pattern)


def _in_pieces(function: Callable[..., pa.Array], texts: pa.Array, *arguments: str) -> pa.Array:
    """A pattern takes seconds over a million texts, and pyarrow can't be interrupted."""
    if len(texts) <= _TEXTS_AT_ONCE:
        return function(texts, *arguments)
    pieces = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        check_cancel()
        pieces.append(function(texts.slice(start, _TEXTS_AT_ONCE), *arguments))
    check_cancel()
    if isinstance(texts, pa.ChunkedArray):
        return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks])
    return pa.concat_arrays(pieces)


def converted(texts: pa.ChunkedArray, kind: pa.DataType) -> np.ndarray:
    """In one array that can be written to. Raises ArrowInvalid if a text is not of that kind."""
    dtype = np.float64 if pa.types.is_integer(kind) and texts.null_count else kind.to_pandas_dtype()
    values, done = np.empty(len(texts), dtype), 0
    for chunk in texts.chunks:
        values[done : done + len(chunk)] = chunk.cast(kind).to_numpy(zero_copy_only=False)
        done += len(chunk)
    return values


def without(texts: pa.ChunkedArray, gaps: Sequence[str]) -> pa.ChunkedArray:
    """Null in the place of empty cells and of `gaps`."""
    if gaps:
        return pc.if_else(pc.is_in(texts, pa.array(["", *gaps])), None, texts)
    lengths = pc.binary_length(texts)
    return texts if pc.min(lengths).as_py() else pc.if_else(pc.equal(lengths, 0), None, texts)


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. A cell is null where its line ended too early to have one."""

    texts: pa.ChunkedArray
    stored: Flags | None = None
    """The cells that a workbook holds as numbers. Their text has a decimal point, whatever the locale."""
    is_text: bool = False
    """Whether the file declares the column to be text, so that bare digits in it are codes."""

    @staticmethod
    def of(texts: Sequence[str]) -> Cells:
        return Cells(pa.chunked_array([pa.array(texts, pa.string())]))

    def take(self, rows: Indices | slice) -> Cells:
        texts = self.texts[rows] if isinstance(rows, slice) else self.texts.take(rows)
        return replace(self, texts=texts, stored=None if self.stored is None else self.stored[rows])

    def respelled(self, spellings: Mapping[str, str]) -> Cells:
        places = pc.index_in(self.texts, pa.array(spellings, pa.string()))
        return Cells(pc.coalesce(pc.take(pa.array(spellings.values(), pa.string()), places), self.texts))

    def distinct(self) -> Distinct:
        filled = self.texts.fill_null("")
        if len(filled) > 10 * _KEY_SAMPLE and len(pc.unique(filled[:_KEY_SAMPLE])) > 0.99 * _KEY_SAMPLE:
            raw, codes = filled.combine_chunks(), np.arange(len(filled))  # looking for repeats would save nothing
        else:
            encoded = filled.dictionary_encode().combine_chunks()
            raw, codes = encoded.dictionary, encoded.indices.to_numpy()
        check_cancel()
        texts = unwrapped(raw)
        stored = np.zeros(len(raw), bool)
        if self.stored is not None:
            stored[codes[self.stored]] = True
        return Distinct(texts, codes, stored, padded=not texts.equals(raw))


def cells_of(series: pd.Series) -> Cells:
    """A column that has a kind already, as the cells that would be read so."""
    check_cancel()
    if series.dtype.kind == "m":
        codes, seconds = pd.factorize(series.dt.total_seconds())
        return Cells.of([*map(clock_text, seconds), ""]).take(codes % (len(seconds) + 1))
    values = pa.table({"": series.astype("str") if series.dtype == object else series})[""]
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    texts = values.cast(pa.string())
    if pa.types.is_timestamp(values.type):
        texts = replaced(texts, r"(?: 00:00:00)?(?:\.0+)?$", "")
    is_number = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
    return Cells(texts.fill_null(""), as_flags(texts.is_valid()) if is_number else None)


def columns_of(records: Iterator[Sequence[str | None]], progress: Progress, expected: int) -> list[pa.ChunkedArray]:
    """Rows of any lengths as columns, padded with nulls."""
    batches: list[tuple[int, list[pa.Array]]] = []
    width = done = 0
    while batch := list(islice(records, _BATCH_ROWS)):
        width, done = max(width, *map(len, batch)), done + len(batch)
        check_shape(done, width)
        progress.update(done / max(expected, 1))
        batches.append((len(batch), [pa.array(cells, pa.string()) for cells in zip_longest(*batch)]))
    return [
        pa.chunked_array([part[place] if place < len(part) else pa.nulls(size, pa.string()) for size, part in batches])
        for place in range(width)
    ]


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column's different cells, trimmed. Everything is decided on these, and then spread to the rows."""

    texts: pa.Array
    codes: Indices
    """Each row's place in `texts`."""
    stored: Flags
    padded: bool = False

    @staticmethod
    def of(texts: list[str]) -> Distinct:
        return Distinct(trimmed(pa.array(texts, pa.string())), np.arange(len(texts)), np.zeros(len(texts), bool))

    @cached_property
    def counts(self) -> Longs:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def empty(self) -> Flags:
        return as_flags(pc.equal(self.texts, ""))

    @cached_property
    def marked(self) -> Flags:
        """The texts that mean no value, at least among numbers or dates."""
        return matches(self.texts, markers.AMONG_VALUES)

    def only(self, places: Indices) -> Distinct:
        """Some of the texts, once each."""
        return Distinct(self.texts.take(places), np.arange(len(places)), self.stored[places])

    def rows(self, chosen: Flags) -> int:
        return int(self.counts[chosen].sum())

    def commonest(self, chosen: Flags, most: int = 50) -> list[str]:
        places = np.flatnonzero(chosen)
        places = places[np.argsort(-self.counts[places], kind="stable")[:most]]
        return list(dict.fromkeys(self.texts.take(places).to_pylist()))


@dataclass(frozen=True, eq=False)
class Grid:
    """A whole sheet or text file. Row `i` is the one that a spreadsheet numbers `i + 1`."""

    columns: list[Cells]
    merges: tuple[Merge, ...] = ()
    hidden_rows: Sequence[int] = ()
    hidden_columns: Collection[int] = ()
    remarks: Mapping[int, list[Remark]] = field(default_factory=dict)
    units: Mapping[int, str] = field(default_factory=dict)
    """What a workbook says about a column, by its place."""

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].texts) if self.columns else 0

    def numbers_of(self, rows: Indices) -> Indices:
        return rows + 1

    def filled_rows(self) -> Longs:
        """The rows that have anything in them."""
        filled = np.zeros(self.n_rows, bool)
        blank = np.arange(self.n_rows)
        for cells in self.columns:
            if len(blank):
                texts = cells.texts if len(blank) == self.n_rows else cells.texts.take(blank)
                found = as_flags(pc.not_equal(trimmed(texts), ""))
                filled[blank[found]] = True
                blank = blank[~found]
        return np.flatnonzero(filled)

    def texts_at(self, rows: Indices) -> pa.Array:
        """The trimmed cells of a few rising rows, column after column."""
        first, span = (int(rows[0]), int(rows[-1] - rows[0]) + 1) if len(rows) else (0, 0)
        places = pa.array(rows - first)
        pieces = [piece for cells in self.columns for piece in cells.texts.slice(first, span).take(places).chunks]
        return unwrapped(pa.chunked_array(pieces, pa.string()).combine_chunks())
