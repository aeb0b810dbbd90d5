"""A workbook's sheet as a grid."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.progress import Progress
from engine.reading.cells import Cells, Grid
from engine.reading.child import messages_from
from engine.reading.receipt import Receipt, examples, excerpt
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
    receipt.decided["sheet"] = outline.chosen
    if others := [name for name in receipt.sheets if name != outline.chosen]:
        notes = receipt.doubts if sheet is None and outline.chosen != receipt.sheets[0] else receipt.notes
        notes.append(f"Sheet {excerpt(outline.chosen)} is read, and not {examples(others, 6)}.")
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
    return Grid(columns, merges)


def _piece(joined: str, stored: bytes) -> _Piece:
    return pc.split_pattern(pa.scalar(joined), BETWEEN_CELLS).values, np.frombuffer(stored, bool)
