import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import engine
from resources import SAMPLES
from tests.tables import ROOT, sample


@pytest.fixture(scope="module")
def penguins():
    return sample("penguins")


def public(thing):
    return sorted(name for name in dir(thing) if not name.startswith("_"))


def test_the_public_names_are_these_and_no_more(penguins):
    model = engine.train(penguins, "species", max_depth=1)
    assert public(engine) == ["CoppiceError", "combine", "load", "read_table", "train"]
    assert public(model) == [
        "explain",
        "export",
        "members",
        "n_leaves",
        "predict",
        "predict_proba",
        "root",
        "save",
        "segments",
    ]
    assert public(model.root) == ["children", "column", "gain", "p_value"]


def test_the_engine_works_without_qt():
    script = "import engine, sys; engine.train; assert not {'PySide6', 'matplotlib'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_id3_on_play_tennis_is_the_textbook_tree():
    table = engine.read_table(SAMPLES["play-tennis"].path)
    model = engine.train(table.frame, "PlayTennis", method="id3", ignore=["Day"])
    assert (model.n_leaves, model.root.column, model.root.p_value) == (5, "Outlook", None)
    assert model.root.gain == pytest.approx(0.2467, abs=1e-4)
    assert {child.column for child in model.root.children} == {None, "Humidity", "Wind"}
    leaf = next(child for child in model.root.children if child.column is None)
    assert (leaf.children, leaf.gain, leaf.p_value) == ([], None, None)
    assert model.predict(table.frame).tolist() == table.frame["PlayTennis"].tolist()


def test_a_p_value_is_a_probability():
    model = engine.train(sample("play-tennis"), "PlayTennis", "chaid", ignore="Day", alpha_split=0.1)
    assert (model.root.column, model.root.p_value) == ("Humidity", pytest.approx(0.0943, abs=1e-4))


@pytest.mark.parametrize(
    "target",
    [
        pd.Series([True, False]),
        pd.Series([0, 1]),
        pd.Series([1.5, 7.0]),
        pd.Series([3, 4], dtype="Int8"),
        pd.Series(["b", "a"]),
        pd.Series(["b", 1], dtype=object),
        pd.Series(pd.Categorical(["low", "high"], ["low", "unused", "high"], ordered=True)),
    ],
    ids=lambda target: str(target.dtype),
)
def test_predictions_are_of_the_targets_own_type_before_and_after_saving(target, tmp_path):
    frame = pd.DataFrame({"x": [0, 1] * 10, "y": pd.concat([target] * 10, ignore_index=True)})
    frame.index = frame.index[::-1] * 2
    model = engine.train(frame, "y")
    model.save(tmp_path / "m.coppice")
    for each in (model, engine.load(tmp_path / "m.coppice")):
        pd.testing.assert_series_equal(each.predict(frame), frame["y"])
        assert each.predict_proba(frame).idxmax(axis=1).tolist() == frame["y"].tolist()


def test_a_frame_of_unusual_types_is_saved_with_its_model(tmp_path):
    n, rng = 60, np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            0: pd.array([None, *rng.integers(0, 9, n - 1)], "Int64"),
            "zoned": pd.date_range("2024-03-30", periods=n, freq="h", tz="Europe/Paris"),
            "days": [None, *(date(2024, 1, int(day)) for day in rng.integers(1, 29, n - 1))],
            "span": pd.to_timedelta(rng.integers(0, 99, n), "s"),
            "money": [Decimal(int(cents)) / 100 for cents in rng.integers(0, 999, n)],
            "small": rng.random(n).astype(np.float32),
            "mixed": rng.choice(np.array(["a", 1, 2.5, None], object), n),
            "flag": pd.array(rng.choice([True, False, None], n), "boolean"),
            "bins": pd.cut(rng.random(n), 3),
            "lists": [[1]] * n,
            "Share": rng.random(n),
            "y": rng.normal(size=n),
        },
        index=[f"row {place}" for place in range(n)],
    )
    model = engine.train(frame, "y", pruning="none", ignore=["lists"], weight="share", date_parts=["days"])
    frame.loc[:, "y"], expected = 0.0, frame["y"].copy()
    model.save(tmp_path / "m.coppice")
    pd.testing.assert_series_equal(engine.load(tmp_path / "m.coppice").predict(frame), expected)


def test_a_rejected_row_is_missing(penguins):
    model = engine.train(penguins, "species", "forest", n_trees=6, max_depth=1, rule="majority", quorum=6)
    votes = pd.concat([member.predict(penguins) for member in model.members], axis=1)
    agreed = votes.nunique(axis=1) == 1
    predicted = model.predict(penguins)
    assert predicted.isna().tolist() == (~agreed).tolist() and not agreed.all()
    assert predicted[agreed].tolist() == votes[agreed].iloc[:, 0].tolist()


def test_combine_agrees_with_the_ensemble(penguins):
    model = engine.train(penguins, "species", "bagging", n_trees=5, max_depth=2, rule="median")
    probabilities = [member.predict_proba(penguins) for member in model.members]
    chosen = engine.combine(probabilities, "median")
    assert probabilities[0].columns[chosen].tolist() == model.predict(penguins).tolist()


@pytest.mark.parametrize("method", ["forest", "boosting"])
def test_a_member_is_a_model_of_its_own(penguins, tmp_path, method):
    model = engine.train(penguins, "species", method, n_trees=3, max_depth=2)
    member = model.members[1]
    member.save(tmp_path / "member.coppice")
    member.export(tmp_path / "member.sql")
    assert engine.load(tmp_path / "member.coppice").predict(penguins).equals(member.predict(penguins))
    assert member.root.column in (tmp_path / "member.sql").read_text()
    assert member.members == [] and not hasattr(model, "root")


def test_columns_are_matched_by_name_and_no_rows_give_no_predictions(penguins):
    model = engine.train(penguins, "species")
    shuffled = penguins.iloc[:, ::-1].drop(columns="species").rename(columns=str.upper)
    assert model.predict(shuffled).equals(model.predict(penguins))
    assert model.predict(penguins.head(0)).empty and model.predict_proba(penguins.head(0)).shape == (0, 3)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda frame: engine.train(frame, "specis"), 'Did you mean "species"'),
        (lambda frame: engine.train(frame, "species", "carts"), "no method"),
        (lambda frame: engine.train(frame, "species", max_dept=2), 'Did you mean "max_depth"'),
        (lambda frame: engine.train(frame, "species", max_depth=-1), "max_depth must be"),
        (lambda frame: engine.train(frame.head(0), "species"), "nothing to learn from"),
        (lambda frame: engine.train(frame.to_numpy(), "species"), "must be a pandas DataFrame"),
        (lambda frame: engine.train(frame, "species", max_depth=1).predict(frame[["sex"]]), "model needs"),
        (lambda frame: engine.train(frame, "body_mass_g", max_depth=1).predict_proba(frame), "no probabilities"),
        (lambda frame: engine.train(frame, "species", max_depth=1).export("tree.gif"), "ends in"),
        (lambda frame: engine.load("absent.coppice"), "Can't open absent.coppice"),
    ],
)
def test_a_mistake_is_named(penguins, mistake, message):
    with pytest.raises(engine.CoppiceError, match=message):
        mistake(penguins)
