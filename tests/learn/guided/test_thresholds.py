"""Round thresholds, and the bins between them."""

import numpy as np
import pandas as pd
import pytest

from engine.base.progress import Progress
from engine.data.sample import sample_for
from engine.learn.guided.thresholds import bins_of, round_bins, roundest_moment, roundest_number
from tests.learning import mixed_table, prepared


def binned(frame):
    data, _ = prepared(frame)
    return data, *round_bins(data, sample_for(data), Progress())


@pytest.mark.parametrize(
    ("low", "high", "roundest"),
    [
        (14.7, 15.2, 15),
        (264.1, 281.0, 270),
        (43_210, 51_000, 50_000),
        (-3.2, 0.4, 0),
        (-27.5, -18.1, -20),
        (0.1231, 0.1268, 0.125),
        (40, 50, 40),
        (1977, 1983, 1980),
        (0.29, 0.31, 0.3),
    ],
)
def test_the_roundest_number(low, high, roundest):
    assert roundest_number(low, high) == roundest


def test_the_roundest_number_lies_in_any_gap():
    random = np.random.default_rng(0)
    for low in random.normal(size=300) * 10.0 ** random.integers(-300, 300, 300):
        for high in (np.nextafter(low, np.inf), low + abs(low) * random.random()):
            assert low <= roundest_number(float(low), float(high)) < high


@pytest.mark.parametrize(
    ("low", "high", "whole_days", "roundest"),
    [
        ("2023-11-20", "2024-02-03", True, "2023-12-31"),
        ("2024-05-20", "2024-06-11", True, "2024-05-31"),
        ("2024-05-20", "2024-05-21", True, "2024-05-20"),
        ("2024-05-20 17:03", "2024-05-21 02:00", False, "2024-05-21"),
    ],
)
def test_a_date_is_cut_where_a_period_ends(low, high, whole_days, roundest):
    low, high, roundest = (pd.Timestamp(text).timestamp() for text in (low, high, roundest))
    assert roundest_moment(low, high, whole_days) == roundest


def test_a_time_of_day_is_cut_at_a_round_time():
    hours = np.random.default_rng(0).uniform(0, 24, 2000)
    _, (clock,), _ = binned(pd.DataFrame({"at": pd.to_timedelta(hours, "h").round("s"), "y": 1.0}))
    assert {cut % 1800 for cut in clock.thresholds.values()} == {0}


def test_a_column_with_few_values_offers_each_and_a_long_one_its_twentieths():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"few": random.choice([12, 36, 60], 2000), "income": random.lognormal(10, 1, 2000), "y": 1.0})
    _, (few, income), bins = binned(frame)
    assert list(few.thresholds.values()) == [12, 36]
    assert len(income.thresholds) == 20
    assert all(cut == float(f"{cut:.2g}") for cut in income.thresholds.values())
    assert np.bincount(bins[1]).max() <= 0.1 * len(frame)


def test_new_rows_are_binned_as_the_training_rows_were_and_as_the_questions_route_them():
    data, strips, bins = binned(mixed_table(0).assign(empty=np.nan))
    np.testing.assert_array_equal(bins_of(strips, data.matrix()), bins)
    for strip, own in zip(strips[:-1], bins, strict=False):
        for last_left in range(1, len(strip.lowest)):
            answers = strip.question(bytes(int(it > last_left) for it in range(256))).answer(data.column(strip.index))
            np.testing.assert_array_equal(answers, np.where(own == 0, -1, own > last_left))
