"""Runs exports in the programs that they are for. Each runner returns predictions and probabilities."""

import io
import os
import re
import shutil
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from zipfile import ZipFile

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from engine import cli

_AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,false,false,false,"  # UTF-8, every digit


def _read_texts(source):
    return pd.read_csv(source, dtype=str, keep_default_na=False)


def answers(result):
    probabilities = [name for name in result.columns if name.startswith("probability ")]
    return result["prediction"].tolist(), result[probabilities].to_numpy()


def load_python(source):
    module = {}
    exec(compile(source, "tree.py", "exec"), module)
    return module


def in_python(source, frame):
    module, rows = load_python(source), frame.to_dict("records")
    probabilities = [list(module["predict_proba"](row).values()) for row in rows] if "CLASSES" in module else None
    return [module["predict"](row) for row in rows], probabilities


def recalculated(workbooks, folder, sheet=2):
    """A sheet of each workbook, by default Data, as text, after one run of LibreOffice has worked out its formulas."""
    soffice = shutil.which("soffice")
    if soffice is None:
        assert "COPPICE_TEST_STRICT" not in os.environ, "CI has to install libreoffice-calc"
        pytest.skip("LibreOffice is absent")
    (folder / "blank").mkdir()
    blanks = [_without_results(path, folder / "blank" / path.name) for path in workbooks]
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [
        soffice,
        profile,
        "--headless",
        "--convert-to",
        f"{_AS_CSV}{sheet}",
        "--outdir",
        folder / "done",
        *blanks,
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [recalculated_sheet(path, folder, "Data") for path in workbooks]


def recalculated_sheet(workbook, folder, name):
    """After `recalculated` with a `sheet` of -1, which is all of them."""
    return _read_texts(folder / "done" / f"{workbook.stem}-{name}.csv")


def read_sheet(path, name):
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name(name).to_python()
    return pd.DataFrame(rows, columns=header, dtype=object)


def _without_results(path, copy):
    """Otherwise the results that Coppice stored would pass for LibreOffice's own."""
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = re.sub(rb"</f><v>[^<]*</v>", b"</f><v></v>", source.read(name))
            target.writestr(name, re.sub(rb' t="\w+"><f', b"><f", content))
    return copy


def coppice(*words, status=0):
    """What the command line prints."""
    with redirect_stdout(io.StringIO()) as said, redirect_stderr(said):
        assert cli.main(list(map(str, words)), None, None) == status, said.getvalue()
    return said.getvalue()
