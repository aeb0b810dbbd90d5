"""Runs exports in the programs that they are for. Each runner returns predictions and probabilities."""

import io
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing, redirect_stderr, redirect_stdout
from zipfile import ZipFile

import duckdb
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from engine import cli
from engine.export.sql_values import identifier, text

_AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,false,false,false,"  # UTF-8, every digit


def in_sqlite(query, frame):
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("data", connection, index=False)
        return pd.read_sql(query, connection)


def in_duckdb(query, frame):
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("data", frame)
        return connection.execute(query).df()


def in_postgres(query, frame, server):
    """In a temporary table. Every cell comes back as text."""
    types = {"floating": "double precision", "integer": "bigint", "boolean": "boolean", "datetime64": "timestamp"}
    columns = [f"{identifier(name)} {types.get(pd.api.types.infer_dtype(frame[name]), 'text')}" for name in frame]
    rows = [", ".join("NULL" if pd.isna(cell) else text(str(cell)) for cell in row) for row in frame.to_numpy(object)]
    script = f"CREATE TEMP TABLE data ({', '.join(columns)}); INSERT INTO data VALUES ({'), ('.join(rows)});\n{query}"
    command = [
        "psql",
        "--no-psqlrc",
        "--quiet",
        "--csv",
        "--set",
        "ON_ERROR_STOP=1",
        "-c",
        "SET jit = off",
        "-f-",
        server,
    ]
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[:2000]
    return _read_texts(io.StringIO(done.stdout))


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
        assert os.environ.get("CI") != "true", "CI has to install libreoffice-calc"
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
