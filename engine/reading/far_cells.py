"""Finds a stray cell in an .xlsx sheet before calamine makes room for every cell up to it."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from engine.reading.limits import check_spread

_MOST_SCANNED_BYTES = 50_000_000
_EXTENT = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')


def refuse_far_cell(path: Path, sheet: str) -> None:
    """Other formats, and whatever is amiss with this one, are left to calamine."""
    with suppress(zipfile.BadZipFile, LookupError, ElementTree.ParseError, RuntimeError), zipfile.ZipFile(path) as book:
        with book.open(part_of(book, sheet)) as part:
            start = part.read(4000)
            # The stated extent also counts cells that are only formatted, so it can only raise the suspicion.
            extent = _EXTENT.search(start)
            if not extent or column_number(extent[1]) * int(extent[2]) < 4 * book.getinfo(part.name).file_size:
                return
            cells = _FILLED_CELL.findall(start + part.read(_MOST_SCANNED_BYTES))
        if cells:
            last_column = max({column for column, _ in cells}, key=column_number)
            last_row = int(cells[-1][1])
            check_spread(last_row * column_number(last_column), len(cells), sheet, f"{last_column.decode()}{last_row}")


def address(row: int, column: int) -> str:
    """Both are counted from 0."""
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def part_of(book: zipfile.ZipFile, sheet: str) -> str:
    listed = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = {entry.get("name"): value for entry in listed for key, value in entry.items() if key.endswith("}id")}
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.get("Target", "") for link in links}[keys[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"
