"""Files that can't or shouldn't be read get a clear answer, and are left as they were."""

import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as parquet
import pytest

from engine.base.errors import Cancelled, CoppiceError
from engine.base.progress import Progress
from engine.reading import limits
from engine.reading.files import read_table
from resources import FOLDER
from tests.reading.helpers import workbook

UNDER_A_CAP = """
import resource, sys
from engine.base.errors import CoppiceError
from engine.reading.files import read_table
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        print(read_table(path).size_text)
    except CoppiceError as error:
        print(error)
"""


def with_far_cell(path, cell):
    def fill(sheet):
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write_row(1, 0, [1, 2])
        sheet.write(cell, "stray")

    return workbook(path, Data=fill)


def encrypted_workbook():
    """The container that Excel writes for a password: a compound file with a stream named EncryptedPackage."""

    def entry(name, kind, child):
        text = (name + "\0").encode("utf-16-le")
        return text.ljust(64, b"\0") + struct.pack("<HBB3i36xiQ", len(text), kind, 1, -1, -1, child, -2, 0)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x9i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0
    )
    table = struct.pack("<2i", -3, -2).ljust(512, b"\xff")
    directory = (entry("Root Entry", 5, 1) + entry("EncryptedPackage", 2, -1)).ljust(512, b"\0")
    return (header + struct.pack("<i", 0)).ljust(512, b"\xff") + table + directory


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods", "parquet", "sav", "xpt"])
def test_a_file_cut_short(write, suffix):
    whole = (FOLDER / "formats" / f"loans.{suffix}").read_bytes()
    with pytest.raises(CoppiceError, match=f"cut.{suffix}: it is damaged"):
        read_table(write(whole[: len(whole) * 9 // 10 - 1], f"cut.{suffix}"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (encrypted_workbook(), "password"),
        (b"%PDF-1.7 ...", "PDF"),
        (b"<!DOCTYPE html><table>", "web page or XML with no table"),
        (b'<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Work', "cut short"),
        (b'<table><tr><td colspan="999999999">a', "the limit is 20,000"),
        (b'[{"a": 1}]', "JSON"),
        (b"\x1f\x8b\x08\0", "unpack"),
        (np.random.default_rng(0).bytes(4000), "neither text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_named(write, content, cause):
    with pytest.raises(CoppiceError, match=cause):
        read_table(write(content, "table.xlsx"))


def test_no_file(tmp_path):
    for path, cause in ((tmp_path / "absent.csv", "no such file"), (tmp_path, "folder")):
        with pytest.raises(CoppiceError, match=cause):
            read_table(path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_past_the_limits_under_a_memory_cap(tmp_path, write):
    huge = write("a,b\n", "huge.csv")
    with huge.open("r+b") as file:
        file.truncate(limits.MOST_FILE_BYTES + limits.GIGABYTE)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 1000)
        archive.filelist[0].file_size = 2 * limits.GIGABYTE
    parquet.write_table(pa.table({f"x{place}": pa.nulls(10**7) for place in range(21)}), tmp_path / "long.parquet")
    causes = {
        huge: "limit is 4 GB",
        tmp_path / "bomb.xlsx": "times its size",
        tmp_path / "long.parquet": "limit is 200,000,000 cells",
        write(",".join(["x"] * 30_000) + "\n" + ",".join(["1"] * 30_000), "wide.csv"): "30,000 columns",
        write("a,b\n" + "1,2\n" * 50_000 + "," * 15_000 + "x\n", "ragged.csv"): "limit is 200,000,000 cells",
        with_far_cell(tmp_path / "corner.xlsx", "XFD1048576"): "reaches to XFD1048576",
        with_far_cell(tmp_path / "far.xlsx", "CC1000000"): "reaches to CC1000000",
        with_far_cell(tmp_path / "low.xlsx", "D90000"): "1 row · 2 columns",
    }
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *causes], capture_output=True, text=True, cwd=Path(__file__).parents[2]
    )
    assert done.returncode == 0, done.stderr
    for answer, cause in zip(done.stdout.splitlines(), causes.values(), strict=True):
        assert cause in answer


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_cancel_and_the_source_is_left_alone(write, suffix):
    content = (FOLDER / "formats" / f"loans.{suffix}").read_bytes()
    path, fractions = write(content, f"t.{suffix}"), []
    modified = path.stat().st_mtime_ns
    read_table(path, progress=Progress(lambda fraction, _: fractions.append(fraction)))
    assert fractions == sorted(fractions) and fractions[-1] == 1
    progress = Progress(lambda fraction, _: fraction > 0 and progress.cancel())
    with pytest.raises(Cancelled):
        read_table(path, progress=progress)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == (content, modified)
    assert list(path.parent.iterdir()) == [path]
