"""New rows read as the columns that a model knows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Floats
from engine.base.wording import quoted
from engine.data.encoding import Header, encode_column
from engine.data.schema import Column, Schema, sources_of
from engine.reading import markers
from engine.reading.categories import NO, YES, spelling_keys, spread_texts
from engine.reading.cells import Cells, Distinct, cells_of, matches
from engine.reading.codes import why_codes
from engine.reading.columns import named_missing, read_columns
from engine.reading.dates import parse_dates
from engine.reading.numbers import parse_numbers
from engine.reading.options import AUTO, ReadOptions
from engine.reading.receipt import Receipt, Remark, examples
from engine.reading.table import Table
from engine.reading.times import parse_times


def names_in(schema: Schema) -> list[str]:
    """The columns of the training table that the model knows of."""
    return [column.name for column in sources_of((*schema.columns, schema.target))]


def names_for_model(present: Sequence[str], renamed: Mapping[str, str]) -> dict[str, str]:
    """What to call each of a file's columns. One that has the name which another is given stands aside."""
    header, given = Header(present), dict[str, str]()
    for name, theirs in renamed.items():
        if (place := header.find(theirs)) is None:
            raise CoppiceError(f"it has no column {quoted(theirs)}")
        if given.setdefault(present[place], name) != name:
            raise CoppiceError(f"{quoted(theirs)} can't stand for two of the model's columns")
    wanted, taken = Header(renamed), {*present, *renamed}
    for name in (name for name in present if name not in given and wanted.find(name) is not None):
        given[name] = next(aside for n in count(2) if (aside := f"{name} ({n})") not in taken)
    return {name: given.get(name, name) for name in present}


def read_as(
    schema: Schema,
    columns: Mapping[str, Cells | pd.Series],
    options: ReadOptions,
    like: Table | None,
    receipt: Receipt,
    progress: Progress,
    keeps_misfits: bool = True,
) -> dict[str, pd.Series]:
    """With `keeps_misfits`, a column that is mostly not of its kind stays text, and a model that needs it refuses."""
    if like:
        options = replace(options, missing=(*options.missing, *like.options.missing))
    names = list(columns)
    header = Header(names)
    known: dict[str, Column] = {}
    for column in sources_of((schema.target, *schema.columns)):
        progress.check()
        if (place := header.find(column.name)) is not None:
            known[names[place]] = column
    in_minutes = [name for name, column in known.items() if like and column.name in like.options.in_minutes]
    options = options.choosing("in_minutes", tuple(in_minutes))
    kinds = {name: column.kind for name, column in known.items() if not column.has_levels}
    others = {name: cells for name, cells in columns.items() if name in kinds or name not in known}
    times = [name for name, column in known.items() if column.is_clock]
    centuries = {name: _century_of(known[name], like) for name in kinds} if like else {}
    usual = like.decided if like else {}
    read = read_columns(others, options, receipt, progress, kinds, usual, keeps_misfits, times, centuries)
    remarks = {}
    for name in names:
        if name not in read:
            progress.check()
            cells = columns[name]
            distinct = (cells if isinstance(cells, Cells) else cells_of(cells)).distinct()
            codes = {**(like.codes.get(known[name].name, {}) if like else {}), **receipt.codes.get(name, {})}
            read[name], remarks[name] = _as_levels(distinct, known[name], options, codes)
    receipt.add_remarks(remarks)
    return {name: read[name] for name in names}


def codes_in(column: Column, texts: Sequence[str]) -> Floats:
    """How a model's column encodes each of these, when they are read as new rows are."""
    return encode_column(column, _as_levels(Distinct.of(list(texts)), column, ReadOptions(), {})[0])


def _century_of(column: Column, like: Table) -> str:
    """A short year is read as it was in the training table, whatever else the new file holds."""
    learnt = like.frame.get(column.name)
    if like.options.century != AUTO or learnt is None or learnt.dtype.kind != "M":
        return like.options.century
    return "past" if learnt.min().year < 1950 else "nearest" if learnt.max() > pd.Timestamp.now() else AUTO


def _as_levels(
    cells: Distinct, column: Column, options: ReadOptions, codes: Mapping[str, str]
) -> tuple[pd.Series, list[Remark]]:
    """`codes` are value labels: the file may hold a code where the model has its label, or the other way round."""
    texts, labels = cells.texts.to_pylist(), [*column.keys, *map(str, column.missing)]
    exact = set(labels)
    is_new = np.array([text not in exact for text in texts], bool)
    missing = cells.empty | named_missing(cells, options)
    respelled = []
    # A model may know codes that share a label, or a filler such as ".", by that alone.
    filler = next((label for label in labels if codes and not re.search(r"\w", label)), "")
    bare = {label: filler if label == code else label.removesuffix(f" ({code})") for code, label in codes.items()}
    for spellings in (codes, {label: code for code, label in codes.items()}, bare) if codes else ():
        for place in np.flatnonzero(is_new & ~missing):
            if spellings.get(texts[place]) in exact:
                respelled.append(texts[place])
                texts[place], is_new[place] = spellings[texts[place]], False
    places = np.flatnonzero(is_new & ~missing)
    if len(places) and labels:
        strangers, own = cells.only(places), Distinct.of(labels)
        for theirs, ours in zip(_likenesses(strangers, own), _likenesses(own, own), strict=True):
            label_of = _unambiguous(ours, labels)
            for place, key in zip(places, theirs, strict=True):
                if is_new[place] and key in label_of:
                    respelled.append(texts[place])
                    texts[place], is_new[place] = label_of[key], False
    marked = is_new & ~missing & matches(cells.texts, f"{markers.ALWAYS}|{markers.USUALLY}")
    remarks = [Remark(f"{examples(respelled)} read in the model's spelling")] if respelled else []
    remarks += [Remark(f"{examples(cells.commonest(marked))} read as missing")] if marked.any() else []
    kept = np.flatnonzero(~missing & ~marked)
    return spread_texts(pa.array(texts, pa.string()).take(kept), kept, cells), remarks


def _likenesses(column: Distinct, levels: Distinct) -> list[list[object]]:
    """Ever looser keys for each text: its spelling, then its truth, number, date and time, where levels have one."""
    spellings = spelling_keys(column.texts)
    keys: list[list[object]] = [spellings.to_pylist()]
    if matches(spelling_keys(levels.texts), f"{YES}|{NO}|[01]").all():
        yes, no = matches(spellings, f"{YES}|1"), matches(spellings, f"{NO}|0")
        keys.append([bool(is_yes) if is_yes or is_no else None for is_yes, is_no in zip(yes, no, strict=True)])
    numbers = parse_numbers(column)
    # Long codes differ in digits that a float does not keep.
    is_short = [len(re.sub(r"\D", "", text)) < 16 for text in column.texts.to_pylist()]
    is_number = not why_codes(levels.texts)  # version 1.30 is not version 1.3
    values = np.where(np.array(is_short) & is_number, numbers.values(numbers.own_mark or "point"), np.nan)
    keys.append(
        [
            None if np.isnan(value) else (value, unit)
            for value, unit in zip(values, numbers.units.to_pylist(), strict=True)
        ]
    )
    dates = parse_dates(column)
    keys.append(dates.by_order[dates.own_order or dates.likely_order(continental=False)].tolist())
    return [*keys, parse_times(column.texts).tolist()]


def _unambiguous(keys: list[object], labels: list[str]) -> dict[object, str]:
    found: dict[object, list[str]] = {}
    for key, label in zip(keys, labels, strict=True):
        found.setdefault(key, []).append(label)
    return {key: sharing[0] for key, sharing in found.items() if key is not None and len(sharing) == 1}
