"""A text file's bytes to letters, and on to the reader of its form."""

import io
import re

import chardet

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.reading.arff import read_arff
from engine.reading.cells import Grid
from engine.reading.declared import Columns
from engine.reading.delimited import count_lines, read_delimited
from engine.reading.options import AUTO, ENCODINGS, ReadOptions, listed_encoding
from engine.reading.receipt import Receipt

_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in range(1250, 1258)),
    *("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
)
_ARFF = re.compile(r"\ufeff?(?:\s|%[^\r\n]*[\r\n])*+@relation\b", re.IGNORECASE)


def read_text_file(data: bytes, options: ReadOptions, receipt: Receipt, progress: Progress) -> Grid | Columns:
    found: str | None = options.encoding
    if found == AUTO:
        found = chardet.detect(data, include_encodings=_CANDIDATES, max_bytes=len(data))["encoding"]
    if found is None:
        raise CoppiceError("it is neither text nor a kind of table that Coppice knows")
    encoding = receipt.decided["encoding"] = listed_encoding(found)
    receipt.is_guessed_encoding = options.encoding == AUTO and not encoding.startswith("utf")
    title = ENCODINGS.get(encoding, encoding)
    receipt.notes.append(f"The text is read as {title}.")
    try:
        if _ARFF.match(data[:100_000].decode(encoding, "ignore")):
            return read_arff(io.TextIOWrapper(io.BytesIO(data), encoding), count_lines(data), receipt, progress)
        return read_delimited(data, encoding, options, receipt, progress)
    except UnicodeError as error:
        raise CoppiceError(f"it is not {title} text throughout; choose another encoding") from error
