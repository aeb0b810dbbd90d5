"""A DataFrame may hold what no table can. It is refused by name, or harmless where it is ignored."""

import pandas as pd
import pyarrow as pa
import pytest

import engine

PLAIN = pd.DataFrame({"x": range(40), "y": ["a"] * 20 + ["b"] * 20})
ODD = {
    "lists": pd.Series([[1, 2]] * 40, dtype=pd.ArrowDtype(pa.list_(pa.int64()))),
    "records": pd.Series([{"a": 1}] * 40, dtype=pd.ArrowDtype(pa.struct({"a": pa.int64()}))),
    "surrogates": pd.Series(["p\ud800"] * 20 + ["p\ud801"] * 20, dtype=object),
}


@pytest.mark.parametrize("name", ODD)
def test_an_odd_column_is_refused_in_every_role(name):
    frame = PLAIN.assign(odd=ODD[name])
    for attempt in (
        lambda: engine.train(frame, "y"),
        lambda: engine.train(frame, "odd"),
        lambda: engine.train(frame, "y", weight="odd"),
        lambda: engine.train(PLAIN.rename(columns={"x": "odd"}), "y").predict(frame),
    ):
        with pytest.raises(engine.CoppiceError, match='"odd"') as refusal:
            attempt()
        str(refusal.value).encode()


@pytest.mark.parametrize("name", ODD)
def test_an_odd_column_that_is_ignored_leaves_a_project_that_loads(name, tmp_path):
    engine.train(frame := PLAIN.assign(odd=ODD[name]), "y", ignore=["odd"]).save(tmp_path / "p.coppice")
    assert engine.load(tmp_path / "p.coppice").predict(frame).equals(PLAIN["y"])


def test_a_broken_name_is_refused():
    with pytest.raises(engine.CoppiceError, match="broken character"):
        engine.train(PLAIN.set_axis(pd.Index(["x\ud800", "y"], dtype=object), axis=1), "y")
