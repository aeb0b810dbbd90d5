"""Where the table ends: totals, notes and other tables below it."""

import re

import numpy as np
import pyarrow.compute as pc

from engine.base.views import Indices, Longs
from engine.reading.categories import TOTAL_WORDS
from engine.reading.cells import Distinct, Grid, as_flags, matches, trimmed
from engine.reading.numbers import parse_numbers
from engine.reading.shapes import CellShape, Rows

_TOTAL = re.compile(rf"(?:{TOTAL_WORDS})\W*", re.IGNORECASE)
_PART_TOTAL = rf"(?i:(?:{TOTAL_WORDS})(?:[ :].*)?|.* (?:{TOTAL_WORDS}):?)"
_SUMMARY = re.compile(
    r"(?:all\b.*|overall|average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|n|s\.?d|std\.? ?dev\w*"
    r"|standard deviation|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|ortalama|среднее|平均)\W*",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"(?:(?:foot)?notes?|sources?|quelle|fuente|fonte|bron|kaynak|nb|источник)\s?[:：]"
    r"|[*†‡©※#]+\s?\w\w+.*\s|[(\[]\w[)\]] "
    r"|(?:generated|exported|printed|created|downloaded|updated|last updated|copyright|end of)\b|\(?\d+ rows?\b"
    r"|page \d|```|注[:：]|[-=_]{3,}$",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(r"sub-? ?total|zwischensumme|sous-total|小計", re.IGNORECASE)
_TAIL = 80
_MOST_SUBTOTALS = 5000
_LONGEST_REPORT = 200_000


def find_other_table(grid: Grid, rows: Longs, columns: np.ndarray, header: list[str]) -> int:
    """How many of `rows` come before a gap and a new header, with or without a title."""
    gaps = (np.flatnonzero(np.diff(rows) > 1) + 1)[:200]
    n_typed = int((columns > CellShape.TEXT).sum())
    if len(gaps) == 0 or n_typed == 0:
        return len(rows)
    near = np.unique(np.minimum(gaps[:, None] + np.arange(3), len(rows) - 1))
    seen = Rows.of(grid, rows[near])
    fits, clashes = seen.fits(columns).sum(axis=1), seen.clashes(columns).sum(axis=1)
    for gap in gaps[gaps > 1]:
        at = int(np.searchsorted(near, gap))
        at += int(seen.widths[at] == 1 and at + 1 < len(seen))
        cells = seen.cells(at)
        is_names = len(set(cells)) == len(cells) > 1 and fits[at] == 0
        # With one column of values, a record with a word there looks much like a header.
        is_reshaped = near[at] > gap or list(seen.filled[at]) != [bool(name) for name in header]
        is_names &= clashes[at] >= max(min(n_typed, len(cells) - 1), 2) or (clashes[at] > 0 and is_reshaped)
        if is_names and near[at] + 1 < len(rows) and list(seen.texts[at]) != header:
            return int(gap)
    return len(rows)


def find_footer(grid: Grid, rows: Longs, body: Rows) -> tuple[Longs, Longs]:
    """The rows of totals and the rows of notes among `rows`. `body` is a sample from the top of the table."""
    tail = Rows.of(grid, rows[-_TAIL:])
    columns = body[body.widths >= 0.6 * body.usual_width].column_shapes()
    end = len(tail)
    totals: list[int] = []
    while end > 1:
        if (start := _start_of_notes(grid, tail[:end], body, columns)) < end:
            end = start
        elif n_totals := _count_totals(grid, rows[: len(rows) - len(tail) + end], tail[:end], columns):
            totals += range(end - n_totals, end)
            end -= n_totals
        else:
            break
    notes = np.setdiff1d(np.arange(end, len(tail)), totals)
    subtotals = _subtotals(grid, rows[: len(rows) - len(tail) + end], body, columns)
    return np.union1d(tail.places[totals], subtotals), tail.places[notes].astype(np.int64)


def _start_of_notes(grid: Grid, tail: Rows, body: Rows, columns: np.ndarray) -> int:
    """A last row with few cells may be a record with gaps. It is a note only if something says so."""
    fits, clashes = tail.fits(columns).sum(axis=1) > 0, tail.clashes(columns).sum(axis=1) > 0
    gaps = np.diff(tail.places, prepend=tail.places[0]) > 1
    gaps &= gaps.mean() < 0.6
    thin = tail.widths <= max(1, body.usual_width / 2)
    start = len(tail)
    while start > 1 and (thin[start - 1] or _NOTE.match(tail.cells(start - 1)[0])) and not gaps[start:].any():
        start -= 1
    if start == len(tail):
        return start
    above = body[body.places < tail.places[start]]
    if len(above) == 0:
        return len(tail)

    def is_known(row: int) -> bool:
        """Its text, or its pattern of filled cells, is seen among the records."""
        same_text = ((above.texts == tail.texts[row]) & tail.filled[row] & (columns == CellShape.TEXT)).any()
        return bool(same_text or (body.usual_width > 1 and (above.filled == tail.filled[row]).all(axis=1).any()))

    def is_telling(row: int) -> bool:
        place = int(np.argmax(tail.filled[row]))
        text, longest = tail.texts[row, place], max(map(len, above.texts[:, place]))
        if _NOTE.match(text) and not any(map(_NOTE.match, above.texts[:, place])):
            return True
        if body.usual_width == 1:
            return bool(gaps[row] and clashes[row])
        is_prose = text.endswith(":") or (text.count(" ") >= 2 and len(text) > 1.5 * longest)
        is_outside = not above.filled[:, tail.filled[row]].any()
        is_cut_short = tail.widths[row] == 1 and not grid.columns[1].texts[int(tail.places[row])].is_valid
        is_apart = gaps[row] and tail.widths[row] < above.widths.min()
        is_odd = is_prose or is_outside or is_cut_short or clashes[row]
        return not is_known(row) and bool(is_apart or (is_odd and (not fits[row] or text.endswith(":"))))

    first = next((row for row in range(start, len(tail)) if is_telling(row)), len(tail))
    while start < first < len(tail) and body.usual_width > 2 and not (fits[first - 1] or is_known(first - 1)):
        first -= 1
    if first < len(tail) and any(fits[row] and is_known(row) for row in range(first, len(tail))):
        return len(tail)
    return first


def _count_totals(grid: Grid, rows: Longs, tail: Rows, columns: np.ndarray) -> int:
    """How many of the last rows sum up the others, as a block of Total, Mean and Max does."""
    labelled = 0
    while labelled < min(len(tail) - 2, 8) and _label(tail, len(tail) - 1 - labelled, columns):
        labelled += 1
    for size in range(max(labelled, 1), 0, -1):
        if len(tail) > size + 1 and _is_total(grid, rows[: len(rows) - size], tail, len(tail) - size, columns):
            return size
    return 0


def _label(tail: Rows, row: int, columns: np.ndarray) -> str:
    """The row's first text, if that names a summary and no record above has it."""
    words = np.flatnonzero(tail.shapes[row] == CellShape.TEXT)
    if len(words) == 0 or not (tail.shapes[row] == CellShape.NUMBER).any():
        return ""
    text = tail.texts[row, words[0]]
    names_one = _SUMMARY.fullmatch(text) or re.fullmatch(_PART_TOTAL, text) or _TOTAL.fullmatch(text)
    is_category = (tail.texts[:row, words[0]] == text).any() and columns[words[0]] == CellShape.TEXT
    return text if names_one and not is_category else ""


def _is_total(grid: Grid, above: Longs, tail: Rows, row: int, columns: np.ndarray) -> bool:
    label = _label(tail, row, columns)
    words = tail.shapes[row] == CellShape.TEXT
    gaps = ~tail.filled[row] & (tail.filled[:row].mean(axis=0) > 0.9) & (columns != CellShape.NUMBER)
    stands_out = gaps.any() or tail.clashes(columns)[row].any() or tail.places[row] - tail.places[row - 1] > 1
    if label and words.sum() == 1 and (_TOTAL.fullmatch(label) or stands_out):
        return True
    places = np.flatnonzero((tail.shapes[row] == CellShape.NUMBER) & (columns == CellShape.NUMBER))[:12]
    if len(places) == 0 or (not label and (words.sum() > 1 or len(above) < 3)):
        return False
    near = {place: parse_numbers(Distinct.of(list(tail.texts[: row + 1, place]))) for place in places}
    marks = {place: numbers.own_mark or "point" for place, numbers in near.items()}
    seen = {place: np.nan_to_num(near[place].values(marks[place])) for place in places}
    # Adding up a long column takes time, so it is done only where the row could be its total.
    likely = [place for place in places if label or abs(seen[place][-1]) > np.abs(seen[place][:-1]).max()]
    sums = means = 0
    is_nameless = gaps.any() and not words.any()
    needed = 1 if is_nameless else len(places) / 2 if label else max(len(places) / 2, 2 if len(above) > 4 else 3)
    for place in likely if len(likely) >= needed else ():
        whole, claimed = grid.columns[place].take(above).distinct(), seen[place][-1]
        numbers = parse_numbers(whole).values(marks[place])[whole.codes]
        total, n_known = np.nansum(numbers), max(int((~np.isnan(numbers)).sum()), 1)
        sums += bool(claimed and np.isclose(claimed, total, rtol=5e-3 if label else 1e-6))
        means += bool(np.isclose(claimed, total / n_known, rtol=5e-3))
    return sums >= needed or (bool(label) and means >= needed and words.sum() == 1)


def _subtotals(grid: Grid, rows: Longs, body: Rows, columns: np.ndarray) -> Indices:
    """Anywhere in the table: rows labelled "Subtotal", or "East Total" with no text where records have some."""
    words = np.flatnonzero(columns == CellShape.TEXT)
    if len(words) == 0 or not (columns == CellShape.NUMBER).any() or len(rows) > _LONGEST_REPORT:
        return rows[:0]
    labelled = np.zeros(grid.n_rows, bool)
    for place in words[:2]:
        texts = grid.columns[place].texts
        different = pc.unique(texts)
        if len(labels := different.filter(matches(trimmed(different), _PART_TOTAL))):
            labelled |= as_flags(pc.is_in(texts, labels))
    found = rows[labelled[rows]]
    records = body[~labelled[body.places]]
    if len(records) == 0 or not 0 < len(found) <= min(len(rows) / 2, _MOST_SUBTOTALS):
        return rows[:0]
    seen = Rows.of(grid, found)
    is_alone = (seen.shapes == CellShape.TEXT).sum(axis=1) <= 2
    has_gaps = (~seen.filled & (records.filled.mean(axis=0) > 0.9) & (columns != CellShape.NUMBER)).any(axis=1)
    is_named = np.array([bool(_SUBTOTAL.match(seen.cells(row)[0])) for row in range(len(seen))])
    return found[is_alone & (has_gaps | is_named)]
