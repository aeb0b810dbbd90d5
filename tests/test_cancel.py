"""Cancel is heard within a long column, and not only between columns. How soon is for benchmarks/responsiveness.py."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import engine
from engine.base.errors import Cancelled
from engine.base.parallel import map_threads
from engine.base.progress import Progress, check_cancel
from engine.data.dataset import encode_table
from engine.evaluate.overlap import twins_in
from engine.predict import reasons
from engine.predict.predictions import score_table
from engine.reading import cells, files
from engine.reading.table import Table
from tests.tables import sample


def test_a_column_read_in_pieces_is_read_the_same(tmp_path, monkeypatch):
    frame = pd.DataFrame({"paid": [f"${n},250.5" for n in range(1, 24)], "on": [f"{n + 1}/3/2025" for n in range(23)]})
    frame.assign(took="1:30", note=["a", "N/A", *"b" * 21]).to_csv(tmp_path / "it.csv", index=False)
    whole = engine.read_table(tmp_path / "it.csv")
    monkeypatch.setattr(cells, "_TEXTS_AT_ONCE", 5)
    monkeypatch.setattr(files, "_BYTES_AT_ONCE", 100)
    pieced = engine.read_table(tmp_path / "it.csv")
    assert pieced.frame.equals(whole.frame) and pieced.notes == whole.notes and pieced.frame.paid[22] == 23_250.5


@pytest.mark.parametrize("threads", [1, 2])
def test_a_pattern_over_a_long_column_stops_on_any_thread(threads):
    progress, finished = Progress(), []

    def work(texts):
        progress.cancel()
        finished.append(cells.matches(texts, "a"))

    with pytest.raises(Cancelled):
        map_threads(work, [pa.array(["a"] * 30_000)] * 2, threads, progress)
    assert not finished
    check_cancel()  # later work on this thread is not cancelled with it


def test_the_rules_of_scored_rows_stop():
    model = engine.train(sample("loans"), "Defaulted", "id3")
    scored, progress = score_table(model._predictor, Table(sample("loans")), Progress()), Progress()
    progress.cancel()
    with progress.heeded(), pytest.raises(Cancelled):
        _ = scored.added


def test_the_wording_of_reasons_stops(monkeypatch):
    model, progress = engine.train(sample("loans"), "Defaulted", "id3"), Progress()
    scored, find = score_table(model._predictor, Table(sample("loans")), progress), reasons.explain
    monkeypatch.setattr(reasons, "explain", lambda *given: [find(*given), progress.cancel()][0])
    with progress.heeded(), pytest.raises(Cancelled):
        reasons.with_reasons(scored, progress)


def test_the_search_for_rows_seen_before_stops():
    data, progress = encode_table(sample("loans"), "Defaulted"), Progress()
    progress.cancel()
    with progress.heeded(), pytest.raises(Cancelled):
        twins_in(data, {0: data.column(0)})


@pytest.mark.parametrize("dtype", ["str", object])
def test_groups_are_numbered_in_the_order_of_their_names(dtype):
    who = pd.Series(["b", "", "é", None, "B", "b", "a"], dtype=dtype)
    data = encode_table(pd.DataFrame({"who": who, "x": np.arange(7), "y": np.arange(7.0)}), "y", group="who")
    assert data.group_codes.tolist() == [2, -1, 3, -1, 0, 2, 1]
