"""What a user can say about a file, in place of what the reader would decide."""

from __future__ import annotations

import codecs
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from engine.base.specs import setting, specs_of

AUTO = "auto"
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, little-endian",
    "utf-16-be": "UTF-16, big-endian",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "euc-jp": "Japanese (EUC-JP)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
    "iso8859-1": "Latin-1",
    "iso8859-2": "Latin-2",
    "koi8-r": "Russian (KOI8-R)",
    "mac-roman": "Macintosh",
    "cp850": "MS-DOS Western",
}
DATE_ORDERS = {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}


def listed_encoding(name: str) -> str:
    """The key in ENCODINGS for any of an encoding's names, such as windows-1252 or latin1. Others are left alone."""
    kin = {"utf-8-sig": "utf-8", "ascii": "utf-8", "shift_jis": "cp932", "euc_jis_2004": "euc-jp", "gbk": "gb18030"}
    kin |= {"big5": "cp950", "big5hkscs": "cp950", **{codecs.lookup(key).name: key for key in ENCODINGS}}
    with suppress(LookupError):
        return kin.get(codecs.lookup(name).name, name)
    return name


def _or_automatic(options: Mapping[str, str]) -> dict[str, str]:
    return {AUTO: "Automatic", **options}


_LAYOUT = ("sheet", "header_row", "separator", "encoding")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    sheet: str | None = setting(None, "column", "Sheet", "The sheet of a workbook to read.", none_means="Automatic")
    header_row: int | None = setting(
        None,
        "integer",
        "Header row",
        "The row that holds the column names, counted from 1. Use 0 if there is none.",
        low=0,
        high=1_000_000,
        none_means="Automatic",
    )
    separator: str = setting(
        AUTO,
        "choice",
        "Separator",
        "What stands between the cells of a text file.",
        options=_or_automatic({name: name.capitalize() for name in SEPARATORS}),
    )
    encoding: str = setting(
        AUTO,
        "choice",
        "Encoding",
        "How the file stores its letters. Change it if they look wrong.",
        options=_or_automatic(ENCODINGS),
    )
    decimal: str = setting(
        AUTO,
        "choice",
        "Decimal mark",
        "The mark before the decimals of a number.",
        options=_or_automatic({"point": "Point (1,234.5)", "comma": "Comma (1.234,5)"}),
    )
    date_order: str = setting(
        AUTO, "choice", "Date order", "How to read a date such as 03/04/25.", options=_or_automatic(DATE_ORDERS)
    )
    century: str = setting(
        AUTO,
        "choice",
        "Short years",
        "The century of a year that has two digits.",
        options=_or_automatic({"past": "Up to this year", "nearest": "1950 to 2049"}),
    )
    negative: str = setting(
        AUTO,
        "choice",
        "Negative amounts",
        "Which is below zero, where amounts end in DR or CR.",
        options=_or_automatic({"debit": "Debits (DR)", "credit": "Credits (CR)"}),
    )
    missing: tuple[str, ...] = setting(
        (), "columns", "Missing markers", "Further cells that mean no value, in every column, such as -999 or unknown."
    )
    as_text: tuple[str, ...] = setting(
        (), "columns", "Keep as typed", "Columns to read as text, with no cell merged or taken for a missing value."
    )
    as_numbers: tuple[str, ...] = setting(
        (), "columns", "Read as numbers", "Columns to read as numbers, though they look like codes or have labels."
    )
    in_minutes: tuple[str, ...] = setting(
        (), "columns", "Minutes and seconds", "Columns in which 3:45 is minutes and seconds, not hours and minutes."
    )
    keep_case: bool = setting(
        False, "flag", "Keep spellings apart", "Treat Yes, yes and YES as three categories instead of one."
    )
    keep_rows: bool = setting(
        False,
        "flag",
        "Keep totals and notes",
        "Keep every row under the header, even if it looks like a total or note.",
    )
    skip_hidden: bool = setting(
        False, "flag", "Leave out hidden cells", "Leave out the rows and columns that a workbook hides or filters out."
    )

    def __post_init__(self) -> None:
        for name, spec in specs_of(ReadOptions).items():
            object.__setattr__(self, name, spec.check(getattr(self, name)))

    def for_sheet(self, sheet: str | None) -> ReadOptions:
        """Without the choices that were about the other sheet's rows and columns."""
        return replace(self, sheet=sheet, header_row=None, as_text=(), as_numbers=(), in_minutes=())

    def for_another_file(self) -> ReadOptions:
        """Without the choices that were about this file's layout. Those about its values stay."""
        return replace(self, **{name: getattr(ReadOptions(), name) for name in _LAYOUT})

    def overlaid(self, other: ReadOptions) -> ReadOptions:
        """With every choice that was made in `other`."""
        return replace(self, **{name: it for name, it in vars(other).items() if it != getattr(ReadOptions(), name)})

    def choosing(self, name: str, value: Any) -> ReadOptions:
        """With one more choice. A list is added to, and a column leaves the opposite list."""
        if not isinstance(value, tuple):
            return replace(self, **{name: value})
        lists: dict[str, Any] = {name: tuple(dict.fromkeys((*getattr(self, name), *value)))}
        if opposite := {"as_text": "as_numbers", "as_numbers": "as_text"}.get(name):
            lists[opposite] = tuple(column for column in getattr(self, opposite) if column not in value)
        return replace(self, **lists)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> ReadOptions:
        return ReadOptions(**{name: stored[name] for name in specs_of(ReadOptions) if name in stored})
