"""Where the table starts, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base.views import Flags
from engine.reading.cells import Merge
from engine.reading.receipt import Receipt, examples
from engine.reading.shapes import Rows, Shape

_FULL = 0.6
"""The share of the usual width from which a row can be part of the table."""
_MOST_STACKED = 6


@dataclass(frozen=True)
class Header:
    first: int
    end: int
    """The header is the rows from `first` to before `end`, where the data starts. They are equal if there is none."""
    names: list[str]
    naming: tuple[int, ...] = ()
    """The header's rows that the names come from."""


def find_header(top: Rows, merges: tuple[Merge, ...]) -> Header:
    """`top` holds the first rows of the grid that are not blank."""
    top = _spread_merged(top, merges)
    full = top.widths >= max(_FULL * top.usual_width, min(2, top.usual_width))
    body = top[np.flatnonzero(full)[1:]] if full.sum() > 1 else top[full]
    columns = body.column_shapes()
    if (columns > Shape.TEXT).any():
        main, end = _by_values(top, full, columns)
    else:
        main = _first_full_row(top, full)
        end = main + (not _recurs_below(top, main))
    if end == main:
        return Header(main, main, [""] * top.texts.shape[1])
    for first_row, _, last_row, _ in sorted(merges):
        if top.places[main] <= first_row <= top.places[end - 1] and last_row < top.places[-1]:
            end = max(end, int(np.searchsorted(top.places, last_row, "right")))
    return _name_columns(top, main, end, merged=bool(merges))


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
    fits, clashes = top.fits(columns), top.clashes(columns)
    labels = _numbers_as_names(top, fits & (columns == Shape.NUMBER))
    n_fit, n_clash = (fits & ~labels).sum(axis=1), (clashes | labels).sum(axis=1)
    naming = n_clash > n_fit
    first_full = int(np.argmax(full))
    # One name is enough in the first row, if nothing else in that column is out of place.
    if not naming[first_full : first_full + 2].any():
        lone = (clashes | labels)[first_full] & ~clashes[first_full + 1 :][full[first_full + 1 :]].any(axis=0)
        marker_names = (top.shapes[first_full] == Shape.MARKER) & (columns > Shape.TEXT)
        naming[first_full] = lone.any() or (n_fit[first_full] == 0 and marker_names.any())
    is_data = (n_fit > 0) & ~naming
    gaps = _after_gap(top)
    start = int(np.argmax(is_data & full)) if (is_data & full).any() else len(top)
    # Details such as "Rows: 344" look like data, but a fuller header, or one that is set apart, follows them.
    widest_above = np.maximum.accumulate(top.widths)
    for row in np.flatnonzero(naming[:60] & (n_clash[:60] >= _FULL * (columns > Shape.TEXT).sum())):
        if row > start and is_data[row + 1 : row + 3].any() and not _is_repeat(top, row):
            short = row * 3 < len(top) - row or top.cells(start)[0].endswith(":")
            apart = gaps[row] and short and top.widths[row] >= widest_above[row - 1]
            if top.widths[row] > widest_above[row - 1] or apart:
                naming[:row] &= np.arange(row) > np.flatnonzero(is_data[:row])[-1]
                start = int(row + 1 + np.argmax(is_data[row + 1 :]))
                break
    above = np.flatnonzero(naming[:start] & (top.widths[:start] >= min(top.usual_width, 2)))
    if len(above) == 0 or top.widths[above].max() < top.usual_width / 2:
        untyped = np.flatnonzero(full[:start] & ~is_data[:start])
        if len(untyped) and not _recurs_below(top, untyped[0]):
            return int(untyped[0]), int(untyped[0]) + 1
        # Sparse rows right above the first full one are data too.
        while start > 0 and (is_data[start - 1] or full[start - 1]) and not gaps[min(start, len(top) - 1)]:
            start -= 1
        return start, start
    above = above[top.widths[above] >= _FULL * top.widths[above].max()]
    blocks = np.cumsum(gaps)[above]
    above = above[blocks == blocks[-1]]
    main = int(above[-1] if top.usual_width == 1 else above[np.argmax(top.widths[above])])
    end = main + 1
    while end < min(start, main + _MOST_STACKED) and naming[end] and _is_subheading(top, end, main, clashes):
        end += 1
    return main, end


def _is_subheading(top: Rows, row: int, main: int, clashes: Flags) -> bool:
    """Units and lower names come once. A first row of data with a word for a number is told by its other cells."""
    below = top.texts[row + 1 :]
    return not ((below == top.texts[row]).any(axis=0) & top.filled[row]).any() or (
        bool(clashes[row].sum() > 1 and not (below[:, clashes[row]] == top.texts[row, clashes[row]]).any())
        and top.widths[row] <= top.widths[main]
    )


def _is_repeat(top: Rows, row: int) -> bool:
    return bool((top.texts[:row] == top.texts[row]).all(axis=1).any()) or len(set(top.cells(row))) < top.widths[row] / 2


def _numbers_as_names(top: Rows, numbers: Flags) -> Flags:
    """Years over columns that hold no years, and evenly spaced numbers along a row whose neighbours have none."""
    labels = np.zeros_like(numbers)
    values = np.full(numbers.shape, np.nan)
    values[numbers] = [float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else np.nan for text in top.texts[numbers]]
    is_year = (values >= 1900) & (values <= 2100) & (values % 1 == 0)

    def is_series(row: int) -> bool:
        steps = np.diff(values[row, numbers[row]])
        even = len(steps) >= (1 if is_year[row, numbers[row]].all() else 2) and np.allclose(steps, steps[0])
        return bool((even or len(steps) > 7) and ((steps > 0).all() or (steps < 0).all()))

    for row in range(min(len(top) - 1, 30)):
        later = [other for other in range(row + 1, min(row + 6, len(top))) if numbers[other].any()]
        if numbers[row].any() and later:
            years = is_year[row, numbers[row]].all()
            unlike = not is_year[row + 1 :, numbers[row]].any() and len(later) > 1
            if (is_series(row) and not any(map(is_series, later)) and (years or len(later) > 2)) or (years and unlike):
                labels[row] = numbers[row]
        if numbers[row].sum() > numbers.shape[1] / 2:
            break  # past here, such a row is chance
    return labels


def _first_full_row(top: Rows, full: Flags) -> int:
    """In a table of text alone: the first row that is about as wide as the rest, and is not a detail of the export."""
    gaps = np.append(_after_gap(top), False)
    widest = top.widths[:40].max()
    for row in np.flatnonzero(full[:40]):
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


def _name_columns(top: Rows, main: int, end: int, merged: bool) -> Header:
    """One row names the columns if it can. Otherwise the stacked rows are joined, with those above that help."""
    used = top.filled[end:].any(axis=0) if end < len(top) else top.filled[main]

    def lacking(names: list[str]) -> int:
        return int(used.sum()) - len({name for name, is_used in zip(names, used, strict=True) if is_used and name})

    whole = next((row for row in range(main, end) if not lacking(list(top.texts[row]))), None)
    if whole is not None:
        return Header(main, end, list(top.texts[whole]), (whole,))
    first, names = main, _joined(top, main, end, merged)
    if lacking(names) >= lacking(list(top.texts[main])) and not merged:
        return _with_groups(top, Header(main, end, list(top.texts[main]), (main,)), lacking, merged)
    return _with_groups(top, Header(first, end, names, tuple(range(first, end))), lacking, merged)


def _with_groups(top: Rows, header: Header, lacking: Callable[[list[str]], int], merged: bool) -> Header:
    best = header
    for row in range(header.first - 1, max(header.first - _MOST_STACKED, -1), -1):
        is_title = top.widths[row] == 1 and top.filled[row, np.argmax(top.filled.any(axis=0))]
        if is_title or top.places[row + 1] - top.places[row] > 1 or top.cells(row)[0].endswith(":"):
            break
        names = _joined(top, row, header.naming[-1] + 1, merged)
        if lacking(names) < lacking(best.names):
            best = Header(row, header.end, names, tuple(range(row, header.naming[-1] + 1)))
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
