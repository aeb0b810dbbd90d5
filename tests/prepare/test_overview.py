"""The figures in the list of columns, and the recodes that are offered."""

import numpy as np
import pandas as pd
import pytest

from engine.base.progress import Progress
from engine.prepare.advising import suggest_plan
from engine.prepare.browsing import cell_writer
from engine.prepare.overview import glances
from engine.prepare.recoding import even_cuts
from engine.project.frames import table_and_plan
from engine.reading.table import Table


def glances_of(frame, target="y"):
    return dict(glances(*table_and_plan(frame, target), Progress()))


def test_strength_is_the_adjusted_share_of_variation_that_is_explained():
    # Between the groups 24 of the 28 squares; adjusted, 1 - (4 / 4) / (28 / 5).
    frame = pd.DataFrame({"g": list("aaabbb"), "y": [1, 2, 3, 5, 6, 7], "x": [1, None, None, 1, 1, 2]})
    found = glances_of(frame)
    assert found["g"].strength == pytest.approx(23 / 28) and np.isnan(found["y"].strength)
    assert (found["x"].blank_share, found["x"].bars) == (pytest.approx(1 / 3), (1, pytest.approx(1 / 3)))


def test_noise_and_identifiers_have_no_strength_and_a_copy_has_all():
    chance = np.random.default_rng(0)
    y = chance.choice(list("abc"), 2000)
    found = glances_of(pd.DataFrame({"y": y, "copy": y, "noise": chance.random(2000), "id": map(str, range(2000))}))
    assert found["copy"].strength == pytest.approx(1) and max(found[it].strength for it in ("noise", "id")) < 0.005


@pytest.mark.parametrize(
    ("values", "n_bands", "by_rows", "cuts"),
    [
        (np.arange(1.0, 1001), 4, True, [250, 500, 750]),
        (np.arange(0.0, 101), 4, False, [25, 50, 75]),
        (np.array([0.0] * 80 + list(range(1, 21))), 4, True, [0]),
        (np.array([3.0, 3.0]), 2, True, []),
    ],
)
def test_cuts_are_round(values, n_bands, by_rows, cuts):
    assert even_cuts(values, n_bands, by_rows) == cuts


def test_a_column_has_separators_in_all_its_thousands_or_in_none():
    table = Table(pd.DataFrame({"pay": [16100, 3500.25, -1200, 0.12345], "year": [2007, 2008, 999, 2009]}))
    plan = suggest_plan(table)
    shown = {name: list(map(cell_writer(table, plan.column(name)), values)) for name, values in table.frame.items()}
    assert shown == {"pay": ["16,100", "3,500.25", "-1,200", "0.12345"], "year": ["2007", "2008", "999", "2009"]}
