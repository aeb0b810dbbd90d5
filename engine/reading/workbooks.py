"""A workbook's sheet as a grid."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.progress import Progress
from engine.base.wording import count
from engine.reading.cells import Cells, Grid, matches
from engine.reading.child import messages_from
from engine.reading.numbers import is_unit
from engine.reading.receipt import Receipt, Remark
from engine.reading.sheet_xml import SheetFacts
from engine.reading.sheets import BETWEEN_CELLS, Outline

_CRASH = "it is damaged, or too large for the free memory, as it is if a cell lies far from the table"
_Piece = tuple[pa.Array, np.ndarray]


def read_sheet(path: Path, sheet: str | None, receipt: Receipt, progress: Progress) -> Grid:
    batches: list[tuple[int, dict[int, _Piece]]] = []
    done = 0
    for message in messages_from("sheets", [str(path), sheet], _CRASH, progress):
        if isinstance(message, list):
            receipt.sheets = tuple(message)
        elif isinstance(message, Outline):
            outline = message
        else:
            batches.append((message.height, {place: _piece(*column) for place, column in message.columns.items()}))
            done += message.height
            progress.update(0.4 + 0.6 * done / outline.height)
    receipt.say_sheet(outline.chosen, is_guess=sheet is None)
    used = {place for _, pieces in batches for place in pieces}
    # One empty column stands for any number of them side by side.
    places = sorted(used | {place + 1 for place in used})[:-1]
    blanks = {height: (pa.repeat("", height), np.zeros(height, bool)) for height in {size for size, _ in batches}}
    columns = []
    for place in places:
        texts, stored = zip(*(pieces.get(place, blanks[height]) for height, pieces in batches), strict=True)
        columns.append(Cells(pa.chunked_array(texts), np.concatenate(stored)))
    merges = tuple(
        (top, places.index(left), bottom, int(np.searchsorted(places, right, "right")) - 1)
        for top, left, bottom, right in outline.merges
        if left in used
    )
    facts, own = outline.facts, dict(enumerate(place + outline.left for place in places))
    formats = {at: facts.formats.get(place, "").split(";")[0] for at, place in own.items()}
    return Grid(
        [_as_codes(cells, formats[at]) for at, cells in enumerate(columns)],
        merges,
        facts.hidden_rows,
        {at for at, place in own.items() if any(place in span for span in facts.hidden_columns)},
        {at: _remarks_on(place, facts) for at, place in own.items()},
        {at: unit for at, code in formats.items() if (unit := _unit_of(code))},
    )


def _remarks_on(place: int, facts: SheetFacts) -> list[Remark]:
    remarks = []
    if n_errors := facts.errors[place]:
        remarks.append(Remark(f"{count(n_errors, 'cell')} with an error, such as #DIV/0!, read as missing", doubt=True))
    if n_bare := facts.uncalculated[place]:
        text = f"{count(n_bare, 'formula')} saved without a value; recalculate the file in a spreadsheet, and save it"
        remarks.append(Remark(text, doubt=True))
    return remarks


def _as_codes(cells: Cells, number_format: str) -> Cells:
    """Under a format such as 00000 or 000-00-0000, whole numbers are codes, and are spelled as the sheet shows them."""
    shape = re.sub(r'[\\"]', "", number_format)
    if cells.stored is None or not re.fullmatch(r"000+(?:[- ]0+)*", shape):
        return cells
    is_code = cells.stored & matches(cells.texts, r"\d+")
    if (cells.stored & ~is_code).any():
        return cells
    texts = pc.utf8_lpad(cells.texts, shape.count("0"), "0")
    for place in [at for at, sign in enumerate(shape) if sign != "0"]:
        texts = pc.utf8_replace_slice(texts, place, place, shape[place])
    return Cells(pc.if_else(is_code, texts, cells.texts), is_text=True)


def _unit_of(number_format: str) -> str:
    """A percent sign, a currency, or a unit in quotes. A format that scales its numbers has none."""
    shown = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", number_format)
    unit = re.sub(r'[#0?,.\\"\s()+-]', "", shown)
    is_sound = not re.search(r'[0#],+(?![#0,])|".*%.*"|\\%', shown)
    return unit if is_sound and is_unit(unit) else ""


def _piece(joined: str, stored: bytes) -> _Piece:
    return pc.split_pattern(pa.scalar(joined), BETWEEN_CELLS).values, np.frombuffer(stored, bool)
