"""What a file is, by its content. Its name only helps to say what is wrong."""

import re
import zipfile
from pathlib import Path
from typing import Literal

from engine.base.errors import CoppiceError
from engine.reading.limits import check_file_size, check_packing

Format = Literal["text", "workbook", "markup", "parquet", "sav", "dta", "sas7bdat", "xport", "por"]

SUFFIXES: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".psv", ".arff"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".html", ".htm", ".xml"), "markup"),
    ".parquet": "parquet",
    ".sav": "sav",
    ".zsav": "sav",
    ".por": "por",
    ".dta": "dta",
    ".sas7bdat": "sas7bdat",
    ".xpt": "xport",
}
TITLES: dict[Format, str] = {
    "text": "text",
    "workbook": "a workbook",
    "markup": "a web page or XML",
    "parquet": "a Parquet file",
    "sav": "an SPSS file",
    "por": "an SPSS portable file",
    "dta": "a Stata file",
    "sas7bdat": "a SAS file",
    "xport": "a SAS transport file",
}
_ZIP = b"PK\x03\x04"
_SIGNATURES: dict[Format, bytes] = {
    "workbook": _ZIP + rb"|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR[1E][\x00-\x1f]",
    "sav": rb"\$FL[23]@",
    "por": rb"(?s).{456,470}SPSSPORT",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_MARKUP = rb"(?i)[\s\xef\xbb\xbf\xfe\xff]*<(!--|(\?xml|!doctype|html|head|body|table|meta|div|style|workbook)\b)"
_NO_TABLES = {
    rb"%PDF-": "a PDF document, not a table",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture, not a table",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a compressed archive; unpack it first",
    rb"SQLite format 3": "a database; export one of its tables as CSV",
    rb"\{\\rtf": "a formatted document; save it as plain text",
    rb".{36}ENCRYPTEDSAV": "protected by a password; save a copy without one",
    rb"(?i)mime-version:": "an archived web page; open it in a spreadsheet and save it as .xlsx",
    rb'(\xef\xbb\xbf)?\s*\[?\s*\{\s*"[^"]*"\s*:': "JSON, not a table; save it as CSV",
}


def format_of(path: Path) -> Format:
    if path.is_dir() or (path.exists() and not path.is_file()):
        raise CoppiceError("it is a folder" if path.is_dir() else "it is not an ordinary file")
    size = path.stat().st_size
    check_file_size(size)
    with path.open("rb") as file:
        start = file.read(2000)
    if not start:
        raise CoppiceError("it is empty")
    if path.name.startswith("~$") and size < 1000:
        raise CoppiceError(f"it is the mark that Excel leaves beside an open workbook; open {path.name[2:]} instead")
    if start.startswith(_ZIP):
        _check_archive(path, size)
    for form, signature in _SIGNATURES.items():
        if re.match(signature, start):
            return form
    for signature, description in _NO_TABLES.items():
        if re.match(signature, start, re.DOTALL):
            raise CoppiceError(f"it is {description}")
    return "markup" if re.match(_MARKUP, start.replace(b"\0", b"")) else "text"


def _check_archive(path: Path, size: int) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            parts = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise CoppiceError("it is damaged or cut short") from error
    if not any(part.filename.lower().startswith("xl") or part.filename == "content.xml" for part in parts):
        raise CoppiceError("it is an archive or a document, not a workbook; unpack it, or save its table as .xlsx")
    check_packing(size, sum(part.file_size for part in parts))
