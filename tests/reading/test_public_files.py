"""Ordinary public files, against what a person would read in them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from engine.reading.files import read_table

FOLDER = Path(__file__).parents[3] / "shared" / "files"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8")) if FOLDER.is_dir() else []


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_reads_as_a_person_would(expected):
    table = read_table(FOLDER / expected["file"], expected.get("sheet"))
    frame = table.frame

    def name_of(key):
        return frame.columns[int(key[1:]) - 1] if key.startswith("#") else key

    assert frame.shape == (expected["rows"], expected["n_columns"])
    assert list(frame.columns) == (expected["columns"] or list(frame.columns))
    for name, cell in zip(frame.columns, expected.get("header_cells", []), strict=False):
        assert name.startswith(cell)
    either = set(expected.get("either", []))
    numeric = {name for name in frame.columns if frame[name].dtype.kind in "iuf"}
    assert numeric - either == set(map(name_of, expected["numeric"]))
    for key, total in expected["sums"].items():
        assert frame[name_of(key)].sum() == pytest.approx(total, rel=1e-7)
    for key, day in expected.get("first_date", {}).items():
        assert frame[name_of(key)].iloc[0] == pd.Timestamp(day)
    if "header_row" in expected:
        assert table.decided["header_row"] == (expected["header_row"] or 0)
