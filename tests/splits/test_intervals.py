import itertools

import numpy as np
import pandas as pd
import pytest

from tests.learning import UNPRUNED, grown, root_candidates


def edges(values, discretise, n_intervals):
    frame = pd.DataFrame({"x": values, "y": np.arange(len(values)) % 2})
    found = root_candidates(frame, method="id3", discretise=discretise, n_intervals=n_intervals)
    return np.array(found["x"].split.questions[0].keys[:-1])


def test_equal_width():
    assert edges(np.arange(101.0), "equal_width", 4).tolist() == [25, 50, 75]


def test_equal_frequency():
    values = np.random.default_rng(0).exponential(size=100)
    assert np.bincount(np.searchsorted(edges(values, "equal_frequency", 5), values)).tolist() == [20] * 5


def test_a_value_that_most_rows_hold_gets_its_own_interval():
    assert edges([0] * 96 + [1, 2, 3, 4], "equal_frequency", 4).tolist() == [0.5]


@pytest.mark.parametrize("seed", range(5))
def test_k_means_is_the_best_of_all_partitions(seed):
    values = np.sort(np.random.default_rng(seed).exponential(size=16).round(1))

    def scatter(starts):
        return sum(((part - part.mean()) ** 2).sum() for part in np.split(values, starts))

    found = scatter(np.searchsorted(values, edges(values, "kmeans", 4), "right"))
    assert found == pytest.approx(min(map(scatter, itertools.combinations(range(1, 16), 3))))


def test_k_means_finds_clusters_among_very_many_values():
    values = np.random.default_rng(0).normal(np.repeat([0, 100, 300], 3000))
    assert np.bincount(np.searchsorted(edges(values, "kmeans", 3), values)) == pytest.approx([3000] * 3, abs=3)


@pytest.mark.parametrize("discretise", ["equal_width", "equal_frequency", "kmeans"])
@pytest.mark.parametrize("branching", ["binary", "multiway"])
def test_static_intervals_are_fixed_and_dynamic_ones_refine(discretise, branching):
    frame = pd.DataFrame({"x": np.arange(90.0), "y": np.arange(90) // 7 % 2})
    chosen = {"discretise": discretise, "n_intervals": 3, "branching": branching, **UNPRUNED}
    static, dynamic = grown(frame, **chosen), grown(frame, dynamic_intervals=True, **chosen)
    assert static.n_leaves == 3
    assert set(static.questions.keys) == {*edges(frame.x, discretise, 3), np.inf}
    assert (dynamic.value[dynamic.is_leaf].max(axis=1) == 1).all()
