"""Each search against brute force, on small seeded tables with weights, ties and missing values."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from engine.data.sample import sample_for
from engine.edit.steering import Workbench
from engine.splits.criteria import CRITERIA, Criterion
from engine.splits.decimals_kernel import threshold_between
from engine.splits.scorer_kernel import Scorer
from engine.splits.tails_kernel import log_chi_square_tail, log_f_tail
from tests.learning import UNPRUNED, grown, matrix_of, mixed_table, prepared, root_candidates, table_of, workbench
from tests.splits import brute_force


def classes_for(criterion, n_classes):
    return n_classes if "classification" in CRITERIA[criterion].tasks else 0


def outcome(frame):
    return frame.y.to_numpy() if frame.y.dtype == float else pd.factorize(frame.y, sort=True)[0]


@pytest.mark.parametrize("missing", ["surrogate", "fractional", "value"])
@pytest.mark.parametrize("criterion", CRITERIA)
def test_two_way_searches_find_the_best_split(criterion, missing):
    for seed in range(4):
        frame = mixed_table(seed, 24, classes_for(criterion, 2 + seed // 2), missing=0.15)
        frame["w"] = frame.w if seed % 2 else 1.0
        min_leaf = 4 if seed == 3 else 1
        if CRITERIA[criterion].is_test and missing == "surrogate":  # unlike counts of rows make statistics incomparable
            frame = frame.dropna()
        found = root_candidates(frame, weight="w", criterion=criterion, missing=missing, min_leaf=min_leaf)
        for name, candidate in found.items():
            if name == "colour" and criterion == "variance" and min_leaf > 1:
                continue  # ordering by mean is exact only while min_leaf does not bind
            best = brute_force.best_gain(criterion, frame[name], outcome(frame), frame.w.to_numpy(), missing, min_leaf)
            assert (None if candidate.split is None else candidate.gain) == pytest.approx(best, abs=1e-9), (seed, name)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "variance"])
def test_every_node_takes_the_best_split_of_its_rows(criterion):
    """The rows must stay right all the way down."""
    frame = mixed_table(1, 40, classes_for(criterion, 3))
    tree = grown(frame, weight="w", criterion=criterion, missing="value", **UNPRUNED)
    ends, y, w = tree.ends(matrix_of(tree, frame)), outcome(frame), frame.w.to_numpy()
    assert tree.n_leaves > 8
    for node in np.flatnonzero(~tree.is_leaf)[::2]:
        own = np.array([node in tree.lineage(end) for end in ends])
        gains = [
            brute_force.best_gain(criterion, frame[own][name], y[own], w[own], "value", 1)
            for name in frame.columns[:-2]
        ]
        assert own.sum() == tree.rows[node]
        assert tree.gain[node] == pytest.approx(max(it for it in gains if it is not None), abs=1e-9)


@pytest.mark.parametrize("method", ["id3", "c45", "chaid"])
def test_each_node_takes_the_split_that_a_search_of_its_rows_alone_finds(method):
    frame, chosen = mixed_table(2), {"weight": "w", "pruning": "none", "c45_guards": False, "alpha_split": 0.5}
    tree, bench = grown(frame, method=method, max_depth=4, **chosen), workbench(frame, method=method, **chosen)
    assert tree.n_leaves > 8
    for node in np.flatnonzero(~tree.is_leaf):
        assert tree.gain[node] == pytest.approx(bench.candidates(tree, node)[0].gain)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_multiway_gain(criterion):
    frame = mixed_table(3, 60, classes_for(criterion, 3))
    codes, y, w = pd.factorize(frame.colour)[0], outcome(frame), frame.w.to_numpy()
    for missing, branches in [("fractional", codes), ("value", codes + 1)]:
        found = root_candidates(frame, weight="w", criterion=criterion, branching="multiway", missing=missing)
        assert found["colour"].gain == pytest.approx(brute_force.gain(criterion, y, w, branches))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_criterion_has_a_title_and_a_name_for_its_gain_in_each_task(criterion):
    record = CRITERIA[criterion]
    assert record.title and record.tasks and all(record.gain_names.values())
    for task in record.tasks:
        frame = mixed_table(0, 60, {"classification": 3, "regression": 0}[task])
        assert grown(frame, criterion=criterion, alpha_split=1, **UNPRUNED).gain[0] > 0


def test_a_criterion_of_a_family_without_a_formula_is_refused():
    with pytest.raises(ValueError, match="twoing"):
        Scorer(Criterion("Twoing", {"classification": "Twoing value"}, "twoing"), 2, 2)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("n_rows", [20, 150])
def test_sorting_finds_the_split_that_counting_by_rank_would(criterion, n_rows):
    """The other rows give the column so many values that these few are sorted."""
    frame = mixed_table(5, 36_000, classes_for(criterion, 6), missing=0.02)[["number", "w", "y"]]
    frame.loc[: n_rows // 2, "number"] = frame.number.round(1)
    data, settings = prepared(frame, weight="w", criterion=criterion, min_leaf=2)
    bench, few = Workbench(data, settings, sample_for(data, np.arange(n_rows))), frame[:n_rows]
    best = brute_force.best_gain(criterion, few.number, outcome(few), few.w.to_numpy(), "value", 2)
    assert bench.candidates(bench.bare_root(), 0)[0].gain == pytest.approx(best)


@pytest.mark.parametrize("n_classes", [0, 2, 6])
@pytest.mark.parametrize("chosen", [{}, {"weight": "w"}, {"missing": "surrogate"}, {"min_leaf": 3, "handicap": True}])
def test_passing_over_columns_that_cannot_win_changes_no_split(n_classes, chosen):
    """A search by hand looks at every column in full."""
    frame, chosen = mixed_table(6, 90, n_classes).assign(code=[f"v{row % 11}" for row in range(90)]), UNPRUNED | chosen
    tree, bench = grown(frame, **chosen), workbench(frame, **chosen)
    for node in np.flatnonzero(~tree.is_leaf):
        best = bench.candidates(tree, node)[0]
        assert (tree.column[node], tree.gain[node]) == (best.column, pytest.approx(best.gain))


def test_subsets_of_many_values_come_close_to_the_best():
    for seed in range(5):
        counts = np.random.default_rng(seed).integers(1, 12, (14, 4))
        sides = np.array(list(itertools.product([0, 1], repeat=13)))[1:]
        left = sides @ counts[1:]
        purity = sum((side**2).sum(axis=1) / side.sum(axis=1) for side in (left, counts.sum(axis=0) - left))
        best = purity.max() / counts.sum() - ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
        assert 0.97 * best <= root_candidates(table_of(*counts))["x"].gain <= best + 1e-12


def test_ties_go_to_the_earlier_column_and_the_lower_threshold():
    frame = pd.DataFrame({"b": [1, 2, 3, 4], "a": [1, 2, 3, 4], "y": list("pqqp")})
    question = grown(frame, **UNPRUNED).questions[0]
    assert (question.column, question.keys[0]) == (0, 1.5)


def test_ties_under_error_go_by_gini():
    frame = pd.DataFrame({"x": range(20), "y": list("pppppppppppqppqppqpp")})
    stump = {**UNPRUNED, "max_depth": 1}
    assert grown(frame, criterion="error", **stump).questions[0] == grown(frame, **stump).questions[0]


def test_surrogates_are_the_best_imitations_in_order():
    frame = mixed_table(4, 80, 2).drop(columns="day")
    tree, w = grown(frame, weight="w", cp=0, max_depth=1, missing="surrogate"), frame.w.to_numpy()

    def branches_of(question):
        return question.answer(matrix_of(tree, frame)[:, question.column])

    primary, *surrogates = tree.split(0).questions
    way, best = branches_of(primary), []
    for column in tree.schema.columns[: primary.column] + tree.schema.columns[primary.column + 1 :]:
        splits = [
            it
            for it in brute_force.two_way_splits(frame[column.name], "fractional")
            if np.bincount(it + 1)[1:].min() > 1
        ]
        best.append(max(w[(way >= 0) & (it >= 0) & (it == way ^ flip)].sum() for it in splits for flip in (0, 1)))
    majority = max(w[way == 0].sum(), w[way == 1].sum())
    agreements = [w[(way >= 0) & (branches_of(it) == way)].sum() for it in surrogates]
    assert agreements
    assert agreements == pytest.approx(sorted((it for it in best if it > majority + 1e-9), reverse=True))


@pytest.mark.parametrize("degrees", [1, 2, 7, 120, 20_000])
def test_tails_equal_scipys(degrees):
    for ratio in (1e-4, 0.3, 0.99, 1.02, 1.2, 3, 9):
        if (expected := stats.chi2.logsf(ratio * degrees, degrees)) > -600:
            assert log_chi_square_tail(ratio * degrees, degrees) == pytest.approx(expected, rel=1e-8, abs=1e-14)
        for within in (3, 40, 100_000):
            if (expected := stats.f.logsf(ratio, degrees, within)) > -600:
                assert log_f_tail(ratio, degrees, within) == pytest.approx(expected, rel=1e-7, abs=1e-14)


def test_tails_do_not_underflow():
    assert log_chi_square_tail(5000, 2) == pytest.approx(-2500)
    assert log_chi_square_tail(1e6, 1) == pytest.approx(math.log(2) + special.log_ndtr(-1000))
    assert log_f_tail(1e6, 2, 1000) == pytest.approx(-500 * math.log1p(2e6 / 1000))


@pytest.mark.parametrize(
    ("low", "high", "threshold"), [(75, 85, 80), (3, 4, 3.5), (0.1, 0.2, 0.15), (1.9, 3, 2.5), (1, 5, 3), (-2, 2, 0)]
)
def test_thresholds_are_short(low, high, threshold):
    assert threshold_between(low, high, False) == threshold


def test_thresholds_part_any_two_numbers():
    random = np.random.default_rng(0)
    for low in random.normal(size=500) * 10.0 ** random.integers(-310, 307, 500):
        for high in (np.nextafter(low, np.inf), low + abs(low) * random.random() + 1e-320):
            assert low <= threshold_between(low, high, False) < high
