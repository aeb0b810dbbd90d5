"""Runs SQL on a frame, as the table `data`, in each database that is at hand. `types` overrides a column's own type."""

import atexit
import io
import json
import os
import re
import sqlite3
import subprocess
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from engine.export.dialects import DIALECTS, PORTABLE, Dialect
from engine.export.sql.query import model_sql

_TYPES = {"floating": "DOUBLE", "integer": "BIGINT", "boolean": "BOOLEAN", "datetime64": "TIMESTAMP"}


def in_sqlite(query, frame, types=None):
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("data", connection, index=False, dtype=types)
        return pd.read_sql(query, connection)


def in_duckdb(query, frame, types=None, setup=""):
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("frame", frame)
        casts = ", ".join(f'CAST("{name}" AS {type}) AS "{name}"' for name, type in (types or {}).items())
        connection.execute(f"CREATE TABLE data AS SELECT * {casts and f'REPLACE ({casts})'} FROM frame; {setup}")
        return connection.execute(query).df()


def in_postgres(query, frame, types=None, setup=""):
    """In a temporary table. Every cell comes back as text."""
    script = _loading(PORTABLE, frame, types, {"DOUBLE": "DOUBLE PRECISION"}, "TEMP ")
    command = [
        "psql",
        "-X",
        "-q",
        "--csv",
        "-P",
        "null=∅",
        "-v",
        "ON_ERROR_STOP=1",
        os.environ["COPPICE_TEST_POSTGRES"],
    ]
    said = _output(command, f"SET jit = off; {script} {setup}\n{query}")
    return pd.read_csv(io.StringIO(said), dtype=str, keep_default_na=False, na_values=["∅"], skip_blank_lines=False)


def in_mariadb(query, frame, types=None, setup=""):
    """With its usual collation, which ignores letter case and trailing spaces. It has no infinity."""
    frame = frame.replace([np.inf, -np.inf], [1e308, -1e308]).assign(place_in_frame=range(len(frame)))
    own = {"TIMESTAMP": "DATETIME(6)", "TEXT": "TEXT CHARACTER SET utf8mb4", "REAL": "FLOAT"}
    script = _loading(DIALECTS["mysql"], frame, types, own, "OR REPLACE ")
    options = ["--batch", "--comments", "--binary-mode", "--default-character-set=utf8mb4"]
    command = ["mariadb", "--no-defaults", *options, *os.environ["COPPICE_TEST_MARIADB"].split()]
    said = _output(command, f"{script} {setup}\n{query}")
    *names, rest = said.split("\t", said.splitlines()[-1].count("\t"))  # a line break in a name is not escaped
    last, *lines = rest.removesuffix("\n").split("\n")
    names, rows = [*names, last], (line.split("\t") for line in lines)
    escapes = {"n": "\n", "t": "\t", "\\": "\\"}
    cells = [[None if it == "NULL" else re.sub(r"\\(.)", lambda m: escapes[m[1]], it) for it in row] for row in rows]
    result = pd.DataFrame(cells, columns=names)
    if "place_in_frame" in result:  # the query promises no order
        result = result.set_index(result.pop("place_in_frame").astype(int).to_numpy()).sort_index()
    return result


def in_spark(query, frame, types=None):
    worker, own = _spark(), {"TEXT": "STRING", "TIMESTAMP": "TIMESTAMP_NTZ"}
    rows = [[None if pd.isna(cell) else str(cell) for cell in row] for row in frame.to_numpy(object)]
    asked = {"query": query, "names": list(frame), "types": _types(frame, types, own), "rows": rows}
    print(json.dumps(asked), file=worker.stdin, flush=True)
    answer = json.loads(worker.stdout.readline())
    assert "error" not in answer, answer["error"]
    return pd.DataFrame(answer["rows"], columns=answer["names"], dtype=object)


@cache
def _spark():
    command = [os.environ["COPPICE_TEST_SPARK"], Path(__file__).with_name("spark_worker.py")]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(worker.communicate)
    return worker


def _types(frame, types, own):
    usual = ((types or {}).get(it) or _TYPES.get(pd.api.types.infer_dtype(frame[it]), "TEXT") for it in frame)
    return [own.get(it, it) for it in usual]


def _loading(dialect, frame, types, own, kind):
    def literal(cell):
        return "NULL" if pd.isna(cell) else dialect.text(str(int(cell) if isinstance(cell, bool) else cell))

    columns = (f"{dialect.identifier(it)} {type}" for it, type in zip(frame, _types(frame, types, own), strict=True))
    rows = (", ".join(map(literal, row)) for row in frame.to_numpy(object))
    return f"CREATE {kind}TABLE data ({', '.join(columns)}); INSERT INTO data VALUES ({'), ('.join(rows)});"


def _output(command, script):
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@dataclass(frozen=True)
class Database:
    name: str
    run: Callable
    dialect: Dialect = PORTABLE
    variable: str = ""
    """Of the environment, which says where the database is."""

    def require(self):
        if self.variable and not os.environ.get(self.variable):
            assert self.name != "postgresql" or "COPPICE_TEST_STRICT" not in os.environ, "CI has to start PostgreSQL"
            pytest.skip(f"{self.variable} is not set")

    def scored(self, model, frame, write=model_sql, **options):
        self.require()
        result = self.run(write(model._predictor, self.dialect), frame, **options)
        return result.rename(columns={"prediction 2": "prediction"})  # if the table has a column of that name

    def spelled(self, label):
        """A class as this database gives it back."""
        if self.name not in ("postgresql", "mariadb"):
            return label
        truths = "ft" if self.name == "postgresql" else "01"
        return truths[label] if isinstance(label, bool) else str(label)


SQLITE, DUCKDB = Database("sqlite", in_sqlite), Database("duckdb", in_duckdb)
POSTGRESQL = Database("postgresql", in_postgres, variable="COPPICE_TEST_POSTGRES")
MARIADB = Database("mariadb", in_mariadb, DIALECTS["mysql"], "COPPICE_TEST_MARIADB")
SPARK = Database("spark", in_spark, DIALECTS["spark"], "COPPICE_TEST_SPARK")


def in_each(*databases):
    """Parametrises `database`. MariaDB and Spark are left out unless they are there, as they are not in CI."""
    databases = databases or (SQLITE, DUCKDB, POSTGRESQL, MARIADB, SPARK)
    present = [it for it in databases if it not in (MARIADB, SPARK) or os.environ.get(it.variable)]
    return pytest.mark.parametrize("database", present, ids=lambda it: it.name)
