"""Textbook figures for the criteria and the searches."""

import math

import pandas as pd
import pytest

from engine.model.tree import Stop
from tests.learning import UNPRUNED, column_at, grown, root_candidates, table_of
from tests.tables import sample

FIVE_POINTS = pd.read_csv(__file__.replace("test_worked_numbers.py", "five-points.csv"))


def near(value):
    return pytest.approx(value, abs=5.1e-5)


def gain(criterion, *children):
    return root_candidates(table_of(*children), criterion=criterion)["x"].gain


@pytest.mark.parametrize(
    ("counts", "gini", "entropy", "error"),
    [((0, 6), 0, 0, 0), ((1, 5), 0.2778, 0.6500, 0.1667), ((2, 4), 0.4444, 0.9183, 0.3333)],
)
def test_impurity_is_what_a_perfect_split_gains(counts, gini, entropy, error):
    children = [(counts[0], 0), (0, counts[1])] if counts[0] else [(0, 3), (0, 3)]
    assert [gain(name, *children) for name in ("gini", "entropy", "error")] == near([gini, entropy, error])


def test_gains():
    assert gain("gini", (5, 1), (2, 4)) == near(1 - (7 / 12) ** 2 - (5 / 12) ** 2 - 0.3611)
    assert gain("gini", (3, 0), (4, 3)) == near(0.42 - 0.3429)
    assert gain("error", (3, 0), (4, 3)) == 0
    assert gain("entropy", (21, 5), (8, 30)) == near(0.2659)
    assert gain("entropy", (18, 33), (11, 2)) == near(0.1214)


def test_gini_and_entropy_prefer_different_splits():
    frame = table_of((40, 0, 0, 0), (0, 30, 20, 10)).rename(columns={"x": "first"})
    frame["second"] = frame.y.isin(["c0", "c3"])
    for criterion, gains, winner in [("gini", [0.3333, 0.3], "first"), ("entropy", [0.9710, 1.0], "second")]:
        found = root_candidates(frame, criterion=criterion)
        assert [found["first"].gain, found["second"].gain] == near(gains)
        assert column_at(grown(frame, criterion=criterion, **UNPRUNED), 0) == winner


@pytest.mark.parametrize(
    ("criterion", "gains"),
    [
        ("entropy", [0.2467, 0.0292, 0.1518, 0.0481]),
        ("gain_ratio", [0.1564, 0.0188, 0.1518, 0.0488]),
        ("gini", [0.1163, 0.0187, 0.0918, 0.0306]),
        ("chi_square", [3.5467, 0.5704, 2.8000, 0.9333]),
    ],
)
def test_play_tennis_root(criterion, gains):
    frame = sample("play-tennis")
    found = root_candidates(frame, frame.columns[-1], criterion=criterion, branching="multiway")
    found = [found[name] for name in ("Outlook", "Temperature", "Humidity", "Wind")]
    assert [it.gain for it in found] == near(gains)
    if criterion == "chi_square":
        assert [math.exp(it.log_p) for it in found] == near([0.1698, 0.7519, 0.0943, 0.3340])


@pytest.mark.parametrize(
    ("column", "tops", "gains"),
    [("x1", [1, 2, 3, 4], [0.3219, 0.0200, 0.4200, 0.1710]), ("x2", [6, 7, 8, 9], [0.3219, 0.0200, 0.0200, 0.3219])],
)
def test_five_points_cuts(column, tops, gains):
    target = FIVE_POINTS.columns[-1]
    cuts = FIVE_POINTS[[target]].assign(**{str(top): FIVE_POINTS[column] <= top for top in tops})
    found = root_candidates(cuts, target, criterion="entropy")
    assert [found[str(top)].gain for top in tops] == near(gains)


def test_five_points_root_and_stopping_threshold():
    target = FIVE_POINTS.columns[-1]
    tree = grown(FIVE_POINTS, target, criterion="entropy", min_gain=0.4, **UNPRUNED)
    assert (column_at(tree, 0), tree.questions[0].keys[0], tree.gain[0]) == ("x1", 3.5, near(0.42))
    assert root_candidates(FIVE_POINTS, target, criterion="entropy")["x2"].split.questions[0].keys[0] == 6.5
    leaf = grown(FIVE_POINTS, target, criterion="entropy", min_gain=0.5, **UNPRUNED)
    assert leaf.stop.tolist() == [Stop.MIN_GAIN]


def test_loans_income_ties_with_marriage():
    frame = sample("loans")
    found = root_candidates(frame, frame.columns[-1])
    income, marriage = (next(it for name, it in found.items() if word in name) for word in ("Income", "Marital"))
    assert 95 < income.split.questions[0].keys[0] < 100
    assert [income.gain, marriage.gain] == near([0.42 - 0.3, 0.42 - 0.3])
    assert marriage.split.questions[0].branches == (0, 1, 0)  # Divorced, Married, Single
