"""A text file's bytes to letters, and on to the reader of its form."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager

import chardet
import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Bytes
from engine.reading.arff import read_arff
from engine.reading.cells import Grid
from engine.reading.declared import Columns
from engine.reading.delimited import count_lines, read_delimited
from engine.reading.options import AUTO, ENCODINGS, ReadOptions, listed_encoding
from engine.reading.receipt import Receipt

_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in range(1250, 1258)),
    *("cp874", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
)
_SCANNED_BYTES, _PIECE_BYTES, _MOST_PIECES = 1 << 18, 32, 30_000
_ARFF = re.compile(r"\ufeff?(?:\s|%[^\r\n]*[\r\n])*+@relation\b", re.IGNORECASE)


def read_text_file(data: Bytes, options: ReadOptions, receipt: Receipt, progress: Progress) -> Grid | Columns:
    with decoding(data, options, receipt) as encoding:
        if _ARFF.match(data[:100_000].tobytes().decode(encoding, "ignore")):
            return read_arff(io.TextIOWrapper(io.BytesIO(data.data), encoding), count_lines(data), receipt, progress)
        return read_delimited(data, encoding, options, receipt, progress)


@contextmanager
def decoding(data: Bytes, options: ReadOptions, receipt: Receipt) -> Iterator[str]:
    """The encoding to use. If it turns out not to fit, the error says so."""
    found: str | None = options.encoding
    if found == AUTO:
        sample = _sample_of(data)
        found = chardet.detect(sample, include_encodings=_CANDIDATES, max_bytes=len(sample))["encoding"]
    if found is None:
        raise CoppiceError("it is neither text nor a kind of table that Coppice knows")
    encoding = receipt.decided["encoding"] = listed_encoding(found)
    receipt.is_guessed_encoding = options.encoding == AUTO and not encoding.startswith("utf")
    title = ENCODINGS.get(encoding, encoding)
    receipt.notes.append(f"The text is read as {title}.")
    try:
        yield encoding
    except UnicodeError as error:
        raise CoppiceError(f"it is not {title} text throughout; choose another encoding") from error


def _sample_of(data: Bytes) -> bytes:
    """The start, and the stretches beyond ASCII. chardet weighs only its first 16 kB, and holds the GIL throughout."""
    pieces = {0, 1}
    for start in range(0, len(data), _SCANNED_BYTES):
        if len(pieces) < _MOST_PIECES and (block := data[start : start + _SCANNED_BYTES]).max() > 127:
            found = np.unique((start + np.flatnonzero(block > 127)) // _PIECE_BYTES)
            pieces.update(found.tolist(), (found + 1).tolist())  # a letter may end in the next piece
    return b"".join(data[piece * _PIECE_BYTES : (piece + 1) * _PIECE_BYTES].tobytes() for piece in sorted(pieces))
