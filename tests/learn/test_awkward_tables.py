"""Tables that break other tree tools, and the reasons that leaves give."""

import numpy as np
import pandas as pd
import psutil
import pytest

from engine import CoppiceError
from engine.base.errors import Cancelled
from engine.base.progress import Progress
from engine.learn import training
from engine.learn.methods import METHODS
from engine.model.conditions import branch_condition
from engine.model.tree import Stop
from tests.learning import UNPRUNED, grown, mixed_table, predictions, prepared, table_of

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", ["cart", "id3", "c45", "chaid"])


def test_a_target_of_0_and_1_is_classified():
    frame = pd.DataFrame({"x": range(6), "y": [0, 0, 0, 1, 1, 1]})
    assert grown(frame).schema.classes == ("0", "1")
    assert not grown(frame, task="regression").schema.classifies


@every_method
@pytest.mark.parametrize("n_values", [17, 5000])
def test_many_categories(method, n_values):
    codes = np.arange(20_000) % n_values
    frame = pd.DataFrame({"x": np.char.add("v", codes.astype(str)), "y": np.char.add("c", (codes * 7 % 3).astype(str))})
    tree = grown(frame, method=method, **({"cp": 0} if method == "cart" else {"min_leaf": 1, "alpha_split": 1}))
    assert (predictions(tree, frame) == frame.y).mean() > (0.34 if method == "chaid" and n_values > 100 else 0.999)


@every_method
def test_two_columns_of_unique_text(method):
    frame = mixed_table(0, 600).assign(a=[f"a{row}" for row in range(600)], b=[f"b{row * 7}" for row in range(600)])
    tree = grown(frame, method=method)
    assert tree.rows[0] == pytest.approx(600)
    assert set(predictions(tree, frame.assign(a="new", b="new"))) <= set(frame.y)


@every_method
@pytest.mark.parametrize(
    "values",
    [
        [16_777_216, 16_777_217],
        [1e-9, 1.1e-9],
        [1.0, np.nextafter(1, 2)],
        [1e308, 1.7e308],
        [-np.inf, 0.0],
        [0.0, np.inf],
        pd.to_datetime(["2024-03-01 12:00:00", "2024-03-01 12:00:01"]),
        pd.to_datetime(["1650-01-01", "1650-01-02"]),
    ],
)
def test_close_or_extreme_values_are_parted(method, values):
    frame = pd.DataFrame({"x": values, "y": ["p", "q"]}).loc[[0, 1] * 20]
    assert (predictions(grown(frame, method=method), frame) == frame.y).all()


@pytest.mark.parametrize("method", [name for name, it in METHODS.items() if "regression" in it.tasks])
def test_the_unit_of_a_target_changes_nothing_or_is_refused(method):
    random = np.random.default_rng(0)
    x = random.normal(size=60)
    y, chosen = x + random.normal(size=60) / 3, {"n_trees": 3} if METHODS[method].heeds("n_trees") else {}

    def estimates(x_unit, y_unit):
        frame = pd.DataFrame({"x": x * x_unit, "y": y * y_unit})
        return predictions(grown(frame, method=method, threads=1, **chosen), frame) / y_unit

    usual = estimates(1, 1)
    assert np.corrcoef(usual, y)[0, 1] > 0.8
    for units in [(2.0**1020, 2.0**490), (2.0**-1000, 2.0**-490)]:
        assert np.corrcoef(estimates(*units), usual)[0, 1] > 0.97
    for unit, advice in [(1e200, "Divide it"), (1e-200, "Multiply it")]:
        with pytest.raises(CoppiceError, match=advice):
            estimates(1, unit)


def test_rows_without_a_target_are_left_out():
    data, settings = prepared(pd.DataFrame({"x": range(5), "y": ["p", None, "q", "", "q"]}))
    assert (data.table_rows.tolist(), training.fit(data, settings).model.rows[0]) == ([0, 2, 4], 3)


@every_method
@pytest.mark.parametrize(
    ("columns", "stop"),
    [
        ({"x": range(40), "y": ["p"] * 40}, Stop.PURE),
        ({"x": [1], "y": ["p"]}, Stop.PURE),
        ({"x": 1, "z": np.nan, "t": pd.Series([None] * 40, dtype=object), "y": ["p", "q"] * 20}, Stop.NO_SPLIT),
    ],
)
def test_nothing_to_learn_gives_one_leaf(method, columns, stop):
    assert grown(pd.DataFrame(columns), method=method).stop.tolist() == [stop]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [({"y": ["p", "q"]}, "no column left"), ({"x": [1], "y": [None]}, "No row"), ({"x": [1]}, '"y"')],
)
def test_nothing_to_learn_from_is_refused(columns, cause):
    with pytest.raises(CoppiceError, match=cause):
        grown(pd.DataFrame(columns))


@pytest.mark.parametrize("method", ["cart", "id3", "chaid"])
@pytest.mark.parametrize("value", [3.0, "a"])
def test_being_missing_can_be_the_split(method, value):
    frame = pd.DataFrame({"x": [value, None] * 20, "y": ["p", "q"] * 20})
    tree = grown(frame, method=method)
    assert branch_condition(tree, 2).only_missing
    assert (predictions(tree, frame) == frame.y).all()


@pytest.mark.parametrize(
    ("chosen", "stop"),
    [
        ({"max_depth": 0}, Stop.MAX_DEPTH),
        ({"min_split": 41}, Stop.MIN_SPLIT),
        ({"min_leaf": 11}, Stop.MIN_LEAF),
        ({"min_gain": 0.2}, Stop.MIN_GAIN),
        ({"cp": 0.9}, Stop.PRUNED),
        ({"criterion": "chi_square", "alpha_split": 1e-9}, Stop.NOT_SIGNIFICANT),
    ],
)
def test_a_leaf_says_why_it_stopped(chosen, stop):
    frame = table_of((24, 6), (1, 9))
    assert grown(frame, cp=0).n_leaves == 2
    assert grown(frame, **{"cp": 0, **chosen}).stop.tolist() == [stop]


def test_a_chain_thousands_deep():
    frame = pd.DataFrame({"x": range(1500), "y": np.arange(1500) % 2})
    tree = grown(frame, **UNPRUNED)
    assert tree.depth.max() == 1499
    assert (predictions(tree, frame) == frame.y).all()


@every_method
def test_cancel_stops_growth(method):
    progress = Progress(lambda fraction, message: progress.cancel())
    with pytest.raises(Cancelled):
        training.fit(*prepared(mixed_table(0), method=method), progress=progress)


def test_cancel_is_heard_while_the_kernel_grows_a_tree():
    progress = Progress(lambda fraction, message: progress.cancel() if 0 < fraction < 1 else None)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30_000, 8))).rename(columns={0: "y"})
    with pytest.raises(Cancelled):
        training.fit(*prepared(frame, **UNPRUNED), progress=progress)


def test_work_that_cannot_fit_in_memory_is_refused(monkeypatch):
    """Each of 4,000 rows without a value would go down each of 2,000 branches."""
    scarce = psutil.virtual_memory()._replace(available=2e8)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: scarce)
    frame = pd.DataFrame({"x": [f"v{row % 2000}" for row in range(8000)] + [None] * 4000, "y": np.arange(12_000) % 2})
    with pytest.raises(CoppiceError, match=r"GB of memory.*very many values"):
        grown(frame, method="c45")
