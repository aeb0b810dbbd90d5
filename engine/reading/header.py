"""Where the table starts, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from engine.base.views import Flags, Indices
from engine.reading.cells import Merge
from engine.reading.receipt import Receipt, examples
from engine.reading.shapes import CellShape, Rows

_FULL = 0.6
"""The share of the usual width from which a row can be part of the table."""
_MOST_STACKED = 6
_SEARCHED_ROWS = 100
_RULE = re.compile(r"[:+]?[-=_]{3,}[-=_+:]*")
_TAG = re.compile(r'[-–—]+|#\w+(?: ?\+\w+)*|\{"ImportId":.*|(?:Open-Ended )?Response')
"""A dash for no unit, an HXL hashtag, and what Qualtrics and SurveyMonkey write under their questions."""


@dataclass(frozen=True)
class HeaderRows:
    first: int
    end: int
    """The header is the rows from `first` to before `end`, where the data starts. They are equal if there is none."""
    names: list[str]
    naming: tuple[int, ...] = ()
    """The header's rows that the names come from."""


def find_header(top: Rows, merges: tuple[Merge, ...]) -> HeaderRows:
    """`top` holds the first rows of the grid that are not blank."""
    top = _spread_merged(top, merges)
    full = top.widths >= max(_FULL * top.usual_width, min(2, top.usual_width))
    body = top[np.flatnonzero(full)[1:]] if full.sum() > 1 else top[full]
    columns = body.column_shapes()
    if (columns > CellShape.TEXT).any():
        main, end = _by_values(top, full, columns)
    else:
        main = _first_full_row(top, full)
        end = main + (not _recurs_below(top, main))
    if end == main:
        return HeaderRows(main, main, [""] * top.texts.shape[1])
    for first_row, _, last_row, _ in sorted(merges):
        if top.places[main] <= first_row <= top.places[end - 1] and last_row < top.places[-1]:
            end = max(end, int(np.searchsorted(top.places, last_row, "right")))
    return _name_columns(top, main, end, merged=bool(merges))


def with_rows_under(header: HeaderRows, top: Rows) -> HeaderRows:
    """With the rows under the names that are no records: a rule, a program's tags, or words unlike all below them."""
    end = header.end
    for row in range(end, min(end + 2, len(top) - 1)) if header.naming else ():
        cells = top.cells(row)
        are_tags = all(map(_TAG.fullmatch, cells)) and not all(map(_TAG.fullmatch, top.cells(row + 1)))
        is_next = row == end and (are_tags or all(map(_RULE.fullmatch, cells)) or _is_unlike_records(top, row))
        if is_next or (are_tags and cells[0].startswith("{")):  # Qualtrics puts its questions in between
            end = row + 1
    return replace(header, end=end)


def _is_unlike_records(top: Rows, row: int) -> bool:
    """No number or date, and in several columns of a few recurring categories, a text that never comes again."""
    below = top[row + 1 :]
    shapes = below.column_shapes()
    if len(below) < 8 or (top.shapes[row] > CellShape.TEXT).any() or not (shapes > CellShape.TEXT).any():
        return False
    is_text = top.shapes[row] == CellShape.TEXT
    if (below.texts[:, is_text] == top.texts[row, is_text]).any():
        return False
    categories = below.texts[:, is_text & (shapes == CellShape.TEXT)].T
    return sum(min(Counter(cells).values()) > 2 for cells in categories) > 1


def column_names(given: list[str], receipt: Receipt) -> list[str]:
    """On one line each. A blank name becomes "Column" and its number; a repeated one gets (2), (3) and so on."""
    names = [re.sub(r"\s*[\r\n\t]\s*", " ", unicodedata.normalize("NFC", name)) for name in given]
    taken, seen, unique = set(names), Counter[str](), []
    for number, name in enumerate(names, 1):
        base = new = name or f"Column {number}"
        seen[base] += 1
        copy = max(seen[base], 2)
        while new in taken and (not name or seen[base] > 1):
            new, copy = f"{base} ({copy})", copy + 1
        taken.add(new)
        unique.append(new)
    if any(names) and (renamed := [new for old, new in zip(names, unique, strict=True) if old != new]):
        receipt.notes.append(f"Blank or repeated names in the header became {examples(renamed)}.")
    return unique


def _spread_merged(top: Rows, merges: tuple[Merge, ...]) -> Rows:
    """A cell merged across columns stands in each of them, unless it is alone in its row, as a title is."""
    texts, shapes = top.texts.copy(), top.shapes.copy()
    for first_row, left, last_row, right in merges:
        for row in range(*np.searchsorted(top.places, [first_row, last_row + 1])):
            if top.widths[row] > 1 or left > 0:
                texts[row, left : right + 1], shapes[row, left : right + 1] = texts[row, left], shapes[row, left]
    return Rows(top.places, texts, shapes)


def _after_gap(top: Rows) -> Flags:
    gaps = np.diff(top.places, prepend=top.places[0] - 1) > 1
    return gaps if gaps.mean() < 0.6 else np.zeros(len(top), bool)  # some exports put a blank line after every row


def _by_values(top: Rows, full: Flags, columns: np.ndarray) -> tuple[int, int]:
    """The header's main row and its end, in a table where a name stands out from the numbers or dates below it."""
    labels = _numbers_as_names(top, top.fits(columns) & (columns == CellShape.NUMBER))
    values, names = top.fits(columns) & ~labels, top.clashes(columns) | labels
    is_heading = names.sum(axis=1) > values.sum(axis=1)
    first = int(np.argmax(full))
    if not is_heading[first : first + 2].any():
        # One name is enough in the first row, if nothing else in that column is out of place.
        lone = names[first] & ~names[first + 1 :][full[first + 1 :]].any(axis=0)
        is_heading[first] = lone.any() and not _recurs_below(top, first)
    is_record = values.any(axis=1) & ~is_heading
    names_most = is_heading & (names.sum(axis=1) >= _FULL * (columns > CellShape.TEXT).sum())
    after, start = _first_record(top, is_record, full, names_most)
    headings = after + np.flatnonzero((is_heading & (top.widths >= min(top.usual_width, 2)))[after:start])
    if len(headings) == 0 or top.widths[headings].max() < top.usual_width / 2:
        return _without_named_values(top, is_record, full, start)
    main = _main_row(top, headings, values.sum(axis=1))
    end = main + 1
    while end < min(start, main + _MOST_STACKED) and (
        (is_heading[end] and _is_subheading(top, end, names[end])) or _names_the_rest(top, main, end, columns)
    ):
        end += 1
    return main, end


def _first_record(top: Rows, is_record: Flags, full: Flags, names_most: Flags) -> tuple[int, int]:
    """Where the details of an export end, and the first full record after them.

    Details such as "Rows: 344" look like records, but a header follows that is fuller than they are, or set apart.
    """
    start = int(np.argmax(is_record & full)) if (is_record & full).any() else len(top)
    gaps, widest = _after_gap(top), np.maximum.accumulate(top.widths)
    for row in np.flatnonzero(names_most[:_SEARCHED_ROWS]).tolist():
        if row > start and is_record[row + 1 : row + 3].any() and not _is_repeat(top, row):
            is_early = row * 3 < len(top) - row or _is_remark(top, start)
            is_first = row <= 3 and not names_most[:row].any() and not _recurs_below(top, row)
            has_rival = widest[row - 1] > 2 and (names_most[:row] & (top.widths[:row] == top.widths[row])).any()
            is_apart = ((gaps[row] and not has_rival) or is_first) and is_early and top.widths[row] >= widest[row - 1]
            if top.widths[row] > widest[row - 1] or is_apart:
                return int(np.flatnonzero(is_record[:row])[-1]) + 1, row + 1 + int(np.argmax(is_record[row + 1 :]))
    return 0, start


def _without_named_values(top: Rows, is_record: Flags, full: Flags, start: int) -> tuple[int, int]:
    """Nothing stands over the numbers. A row that names the other columns is the header, or else there is none."""
    gaps = np.append(_after_gap(top), False)
    is_wide = (top.widths >= top.usual_width / 2) & ((top.widths > 1) | ~top.filled[:, 0]) & ~gaps[1:]
    for row in np.flatnonzero(((full | is_wide) & ~is_record)[:start])[:1].tolist():
        if not _recurs_below(top, row):
            return row, row + 1
    while start > 0 and (is_record[start - 1] or full[start - 1]) and not gaps[start]:
        start -= 1  # sparse rows right above the first full one are records too
    return start, start


def _main_row(top: Rows, headings: Indices, n_values: Indices) -> int:
    """The row with the most names in the last block of headings."""
    headings = headings[top.widths[headings] >= _FULL * top.widths[headings].max()]
    headings = np.array([row for row in headings[:-1] if not _is_remark(top, row)] + [headings[-1]])
    blocks = np.cumsum(_after_gap(top))[headings]
    headings = headings[blocks == blocks[-1]]
    return int(headings[-1] if top.usual_width == 1 else headings[np.argmax((top.widths - n_values)[headings])])


def _is_remark(top: Rows, row: int) -> bool:
    """A comment line, or a detail such as "Exported by:"."""
    return bool(re.fullmatch(r"(?:#|//|%) *\w.*|.*:", top.cells(row)[0], re.DOTALL))


def _is_subheading(top: Rows, row: int, names: Flags) -> bool:
    """Units, questions and lower names come once. A record with words for its numbers is told by its other cells."""
    again = (top.texts[row + 1 :] == top.texts[row]).any(axis=0) & top.filled[row]
    if names.sum() > 1:
        return not again[names].any() and again.sum() <= names.sum() / 4
    is_marked = re.fullmatch(r"[(\[].*[)\]]|.*\?", top.texts[row, np.argmax(names)]) is not None
    return not again.any() and (is_marked or names[top.filled[row] & (top.shapes[row] != CellShape.MARKER)].all())


def _names_the_rest(top: Rows, main: int, row: int, columns: np.ndarray) -> bool:
    """As in a survey, where a question spans several columns and the next row lists its answers."""
    unnamed = ~top.filled[main] & top.filled[row + 1 :].any(axis=0)
    is_text = not top.filled[row, columns > CellShape.TEXT].any()
    return row == main + 1 and is_text and bool(unnamed[1:].any() and top.filled[row, unnamed].all())


def _is_repeat(top: Rows, row: int) -> bool:
    return bool((top.texts[:row] == top.texts[row]).all(axis=1).any()) or len(set(top.cells(row))) < top.widths[row] / 2


def _numbers_as_names(top: Rows, numbers: Flags) -> Flags:
    """Years over columns that hold no years, and evenly spaced numbers along a row whose neighbours have none."""
    labels = np.zeros_like(numbers)
    values = np.full(numbers.shape, np.nan)
    values[numbers] = pd.to_numeric(top.texts[numbers], errors="coerce")
    is_year = (values >= 1900) & (values <= 2100) & (values % 1 == 0)

    @cache
    def is_series(row: int, least: int) -> bool:
        steps = np.diff(values[row, numbers[row]])
        even = len(steps) >= least - 1 and np.ptp(steps) <= 1e-6 * abs(steps[0])
        return bool((even or len(steps) > 7) and ((steps > 0).all() or (steps < 0).all()))

    for row in range(min(len(top) - 1, 30)):
        own = values[row, numbers[row]]
        later = [other for other in range(row + 1, min(row + 6, len(top))) if numbers[other].any()]
        if len(own) and later and not _is_named_above(top, row, numbers[row]):
            are_years = bool(is_year[later][:, numbers[row]].all())
            stands_alone = not any(is_series(other, 2 if are_years else 3) for other in later)
            if is_year[row, numbers[row]].all():
                is_unlike = len(later) > 1 and not is_year[row + 1 :, numbers[row]].any()
                labels[row] = numbers[row] & (is_unlike or (is_series(row, 2) and stands_alone))
            elif is_series(row, 3) and stands_alone and (len(later) + len(own) > 5 or own[0] == 0):
                labels[row] = numbers[row]
        if len(own) > numbers.shape[1] / 2:
            break  # past here, such a row is chance
    return labels


def _is_named_above(top: Rows, row: int, columns: Flags) -> bool:
    """Whether a row right above gives each of these columns a name of its own."""
    names = set(top.texts[row - 1, columns & (top.shapes[row - 1] == CellShape.TEXT)])
    return row > 0 and len(names) == columns.sum() and top.widths[row - 1] >= top.widths[row] - 1


def _first_full_row(top: Rows, full: Flags) -> int:
    """In a table of text alone: the first row that is about as wide as the rest, and is not a detail of the export."""
    gaps = np.append(_after_gap(top), False)
    widest = top.widths[:40].max()
    for row in np.flatnonzero(full[:40]).tolist():
        later_gap = gaps[row + 1 : row + 8].any() and row + 1 + np.argmax(gaps[row + 1 :]) < len(top) / 2
        is_detail = top.widths[row] <= 2 and top.filled[row, 0] and row + 2 < len(top)
        if not (is_detail and (top.cells(row)[0].endswith(":") or (later_gap and top.widths[row] < widest))):
            is_title = widest == 1 and gaps[row + 1] and " " in top.cells(row)[0] and row + 2 < len(top)
            is_group = row + 2 < len(top) and top.widths[row] < _FULL * top.widths[row + 1]
            if not (is_title or is_group):
                return int(row)
    return int(np.argmax(full))


def _recurs_below(top: Rows, row: int) -> bool:
    """Whether most of the row's cells come again in their columns, as values do and names don't."""
    same = (top.texts[row + 1 :] == top.texts[row])[:, top.filled[row]]
    again = same if same.shape[1] == 1 else same[~same.all(axis=1)]
    return bool(again.any(axis=0).mean() > 0.5)


def _name_columns(top: Rows, main: int, end: int, merged: bool) -> HeaderRows:
    """One row names the columns if it can. Otherwise the stacked rows are joined, with those above that help."""
    used = np.asarray(top.filled[end:].any(axis=0) if end < len(top) else top.filled[main])

    def lacking(names: list[str]) -> int:
        return int(used.sum()) - len({name for name, is_used in zip(names, used, strict=True) if is_used and name})

    whole = next((row for row in range(main, end) if not lacking(list(top.texts[row]))), None)
    if whole is not None:
        return HeaderRows(main, end, list(top.texts[whole]), (whole,))
    first, names = main, _joined(top, main, end, merged)
    if lacking(names) >= lacking(list(top.texts[main])) and not merged:
        return _with_groups(top, HeaderRows(main, end, list(top.texts[main]), (main,)), lacking, merged)
    return _with_groups(top, HeaderRows(first, end, names, tuple(range(first, end))), lacking, merged)


def _with_groups(top: Rows, header: HeaderRows, lacking: Callable[[list[str]], int], merged: bool) -> HeaderRows:
    best = header
    for row in range(header.first - 1, max(header.first - _MOST_STACKED, -1), -1):
        is_title = top.widths[row] == 1 and top.filled[row, np.argmax(top.filled.any(axis=0))]
        if is_title or top.places[row + 1] - top.places[row] > 1 or top.cells(row)[0].endswith(":"):
            break
        names = _joined(top, row, header.naming[-1] + 1, merged)
        if lacking(names) < lacking(best.names):
            best = HeaderRows(row, header.end, names, tuple(range(row, header.naming[-1] + 1)))
    return best


def _joined(top: Rows, first: int, end: int, merged: bool) -> list[str]:
    """Where the file does not say what is merged, a group's name reaches right, over the names below it."""
    texts = top.texts[first:end].copy()
    for row in range(len(texts) - 1 if not merged else 0):
        for place in range(1, texts.shape[1]):
            same_group = row == 0 or texts[row - 1, place] == texts[row - 1, place - 1]
            if (
                not texts[row, place]
                and same_group
                and any(texts[row + 1 :, place])
                and any(texts[row + 1 :, place - 1])
            ):
                texts[row, place] = texts[row, place - 1]
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in texts.T]
