"""What an .xlsx sheet says that calamine does not pass on: hidden cells, errors, bare formulas and number formats."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from engine.reading.far_cells import column_number, part_of

_BLOCK_BYTES = 1 << 20
_IS_HIDDEN = re.compile(rb' hidden="(?:1|true)"')
_ROW = re.compile(rb'row r="(\d+)"[^>]* hidden="(?:1|true)"')
_COLUMNS = re.compile(rb"<(?:\w+:)?col [^>]*>")
_ERROR = re.compile(rb'c r="([A-Z]+)\d+"[^>]* t="e"')
_FORMULA = re.compile(rb'c r="([A-Z]+)\d+"([^>]*)><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*<[^>]*>)(?:<(?:\w+:)?v>([^<]*))?')
_NUMBER = re.compile(rb'c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>')
_BUILT_IN = {"9": "0%", "10": "0.00%"}


@dataclass
class SheetFacts:
    """Rows and columns are counted from 0, at A1."""

    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    errors: Counter[int] = field(default_factory=Counter)
    uncalculated: Counter[int] = field(default_factory=Counter)
    """For each column, how many formulas were saved without their value."""
    formats: dict[int, str] = field(default_factory=dict)
    """The number format of most numbers at the top of each column."""


def facts_of(path: Path, sheet: str) -> SheetFacts:
    """Empty for other kinds of workbook. The XML is searched and not parsed, which would take ten times as long."""
    facts, zeros, n_formulas = SheetFacts(), Counter[int](), 0
    amiss = (zipfile.BadZipFile, LookupError, ElementTree.ParseError, RuntimeError, ValueError)
    with suppress(*amiss), zipfile.ZipFile(path) as book, book.open(part_of(book, sheet)) as part:
        for number, block in enumerate(_blocks(part)):
            if number == 0:
                facts.formats = _formats(book, block)
            if _IS_HIDDEN.search(block):
                facts.hidden_rows += [int(row) - 1 for row in _ROW.findall(block)]
                facts.hidden_columns += [_span(tag) for tag in _COLUMNS.findall(block) if _IS_HIDDEN.search(tag)]
            if b' t="e"' in block:
                facts.errors.update(column_number(letters) - 1 for letters in _ERROR.findall(block))
            for (letters, about, value), n in Counter(_FORMULA.findall(block) if b"f>" in block else ()).items():
                n_formulas += n
                if value == b"0" or not (value or b't="str"' in about):
                    (zeros if value else facts.uncalculated)[column_number(letters) - 1] += n
        # Some programs save 0 for every formula, and ask the spreadsheet to work them all out.
        if 1 < zeros.total() == n_formulas and b'fullCalcOnLoad="1"' in book.read("xl/workbook.xml"):
            facts.uncalculated = zeros
    return facts


def _blocks(part: IO[bytes]) -> Iterator[bytes]:
    """Cut between rows."""
    rest = b""
    while block := part.read(_BLOCK_BYTES):
        block = rest + block
        end = block.rfind(b"row>") + 4 if b"row>" in block else len(block)
        yield block[:end]
        rest = block[end:]


def _span(tag: bytes) -> range:
    ends = dict(re.findall(rb'(min|max)="(\d+)"', tag))
    return range(int(ends[b"min"]) - 1, int(ends[b"max"]))


def _formats(book: zipfile.ZipFile, top: bytes) -> dict[int, str]:
    if "xl/styles.xml" not in book.namelist():
        return {}
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    codes = _BUILT_IN | {it.get("numFmtId", ""): it.get("formatCode", "") for it in styles.iterfind("{*}numFmts/*")}
    by_style = [codes.get(it.get("numFmtId", ""), "") for it in styles.iterfind("{*}cellXfs/*")]
    used: dict[int, Counter[str]] = {}
    for (letters, style), n in Counter(_NUMBER.findall(top)).items():
        used.setdefault(column_number(letters) - 1, Counter())[by_style[int(style)] if style else ""] += n
    return {place: formats.most_common(1)[0][0] for place, formats in used.items()}
