"""The guided tree, from a table to its segments."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base.errors import CoppiceError
from engine.learn.guided.budget_kernel import best_subtrees
from engine.model.tree import Stop
from engine.splits.criteria import CRITERIA
from tests.learning import assert_same_tree, column_at, fitted, grown, matrix_of, mixed_table


def noise(seed, n_rows=1000, n_columns=6):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n_rows, n_columns))).add_prefix("x")
    return frame.assign(kind=random.choice(list("abcdef"), n_rows)), random


def risky(seed, n_rows=3000):
    """The true chance of each row is in `chance`."""
    frame, random = noise(seed, n_rows)
    chance = 1 / (1 + np.exp(2.5 - frame.x0 - 0.7 * frame.x1 - frame.kind.isin(["a", "b"])))
    return frame.assign(chance=chance, y=random.random(n_rows) < chance)


def guided(frame, **chosen):
    return grown(frame.drop(columns="chance", errors="ignore"), method="guided", **chosen)


def used(tree):
    return {column_at(tree, node) for node in np.flatnonzero(~tree.is_leaf)}


def test_it_finds_the_real_columns_with_round_thresholds_and_large_leaves():
    frame = risky(0)
    tree = guided(frame)
    assert used(tree) == {"x0", "x1", "kind"}
    assert 8 <= tree.n_leaves <= 12
    assert tree.rows.min() >= 0.02 * len(frame)
    assert all(key == round(key, 1) for key in tree.questions.keys[np.isfinite(tree.questions.keys)])


def test_cards_count_the_real_rows_and_probabilities_are_nearer_the_truth_than_those_counts():
    own_misses, expected_misses = [], []
    for seed in range(4):
        frame = risky(seed, 1000)
        tree = guided(frame)
        by_leaf = frame.groupby(tree.ends(matrix_of(tree, frame)))[["y", "chance"]].mean()
        np.testing.assert_allclose(tree.observed[by_leaf.index, 1], by_leaf.y)
        own_misses += list(by_leaf.y - by_leaf.chance)
        expected_misses += list(tree.value[by_leaf.index, 1] - by_leaf.chance)
    assert np.mean(np.square(expected_misses)) < np.mean(np.square(own_misses))


def test_the_branch_with_the_higher_rate_comes_first():
    tree = guided(risky(1))
    firsts = tree.first_child[~tree.is_leaf]
    assert (tree.value[firsts, 1] > tree.value[firsts + 1, 1]).all()


@pytest.mark.parametrize("kind", ["even", "rare", "three", "number", "long tail", "uneven weights", "customers"])
def test_noise_gives_one_leaf(kind):
    sizes = []
    for seed in range(10):
        frame, random = noise(seed, 400)
        draws = random.normal(size=len(frame))
        targets = {"rare": draws > 1.6, "three": np.digitize(draws, [-0.5, 0.5]).astype(str), "number": draws}
        frame, chosen = frame.assign(y=(targets | {"long tail": np.exp(2 * draws)}).get(kind, draws > 0)), {}
        if kind == "uneven weights":
            frame, chosen = frame.assign(w=random.lognormal(0, 1.2, len(frame))), {"weight": "w"}
        if kind == "customers":
            frame = frame.loc[frame.index.repeat(4)].reset_index(names="id")
            frame, chosen = frame.assign(x5=random.normal(size=len(frame))), {"group": "id"}
        sizes.append(guided(frame, **chosen).n_leaves)
    assert sizes.count(1) >= 9


def test_a_pattern_that_no_single_column_shows_is_found():
    frame, random = noise(0, 2000, 3)
    tree = guided(frame.assign(y=random.random(2000) < np.where((frame.x0 > 0) != (frame.x1 > 0), 0.85, 0.15)))
    assert used(tree) == {"x0", "x1"}
    assert np.abs(tree.observed[tree.is_leaf, 1] - 0.5).min() > 0.2


def test_columns_of_noise_seldom_fill_a_budget_that_has_room_to_spare():
    idle = []
    for seed in range(10):
        frame, random = noise(seed)
        idle.append(len(used(guided(frame.assign(y=random.random(1000) < np.where(frame.x0 > 0, 0.4, 0.1)))) - {"x0"}))
    assert sum(idle) <= 3


def test_blanks_take_the_branch_that_they_behave_like():
    frame, random = noise(0)
    frame.loc[:199, "x0"] = np.nan
    frame["y"] = random.random(len(frame)) < np.where(frame.x0 <= 1, 0.1, 0.8)
    tree = guided(frame, max_leaves=2)
    assert (tree.split(0).questions[0].keys[0], tree.missing[0], tree.missing_rows[0]) == (1, 0, 200)


def test_a_threshold_is_preferred_to_a_long_list_that_gains_about_as_much():
    random = np.random.default_rng(0)
    level = random.integers(20, size=4000)
    frame = pd.DataFrame({"code": [f"c{it}" for it in level], "level": level})
    assert used(guided(frame.assign(y=random.random(4000) < np.where(level < 10, 0.2, 0.5)), max_leaves=2)) == {"level"}


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_neither_threads_nor_the_order_of_rows_change_it(n_classes):
    frame = mixed_table(1, 6000, n_classes)
    tree = guided(frame, weight="w", threads=1)
    assert tree.n_leaves > 6
    assert_same_tree(tree, guided(frame.sample(frac=1, random_state=0), weight="w", threads=3))


def test_weights_decide_which_pattern_counts():
    frame, _ = noise(0, 2000, 2)
    is_heavy = frame.index < 600
    frame = frame.assign(y=np.where(is_heavy, frame.x0, frame.x1) > 0, w=np.where(is_heavy, 20.0, 1.0))
    assert used(guided(frame, max_leaves=2, ignore=["w"])) == {"x1"}
    assert used(guided(frame, max_leaves=2, weight="w")) == {"x0"}


def test_a_few_rows_of_counts_stand_for_many():
    frame = pd.DataFrame({"a": list("xxzz"), "y": ["no", "yes"] * 2, "n": [900, 100, 300, 700]})
    tree = guided(frame, weight="n", weights_are_counts=True)
    assert sorted(tree.value[tree.is_leaf, 1]) == pytest.approx([0.1, 0.7], abs=0.01)


def test_costs_move_decisions_and_leave_the_probabilities():
    frame = risky(0)
    plain, costly = guided(frame), guided(frame, costs={"True": {"False": 9}})
    np.testing.assert_allclose(costly.value, plain.value)
    np.testing.assert_array_equal(costly.prediction, plain.value[:, 1] > 0.1)


def test_each_size_is_the_tree_that_that_budget_would_grow():
    frame = risky(2).drop(columns="chance")
    sizes = fitted(frame, method="guided").sizes
    assert sizes.n_leaves.tolist() == [sizes.tree(step).n_leaves for step in range(len(sizes))]
    assert_same_tree(sizes.tree(sizes.n_leaves.tolist().index(6)), guided(frame, max_leaves=6, max_depth=5))


def test_the_programme_matches_brute_force():
    def all_trees(node):
        yield 1, 0.0
        for split in np.flatnonzero((parent == node) & allowed):
            for n_left, left in all_trees(2 * split + 1):
                for n_right, right in all_trees(2 * split + 2):
                    if n_left + n_right > 2 or alone[split]:
                        yield n_left + n_right, gain[split] + left + right

    for seed in range(30):
        random = np.random.default_rng(seed)
        parent = np.array([random.integers(split + 1) for split in range(14)], np.int32)
        gain, (allowed, alone) = random.random(14), random.random((2, 14)) < 0.8
        best = best_subtrees(parent, gain, allowed.view(np.uint8), alone.view(np.uint8), 6)[0][0]
        trees = list(all_trees(0))
        wanted = [max((total for n, total in trees if n == size), default=-np.inf) for size in range(1, 7)]
        assert best[1:] == pytest.approx(wanted)


def test_the_limits_apply_and_each_leaf_says_which():
    frame = risky(0)
    shallow = guided(frame, max_depth=2)
    assert shallow.depth.max() == 2 and set(shallow.stop[shallow.is_leaf]) == {Stop.MAX_DEPTH}
    assert guided(frame, max_depth=0).n_leaves == 1
    assert guided(frame, min_leaf="15%").rows.min() >= 450
    assert Stop.MAX_LEAVES in guided(frame, max_leaves=3).stop
    with pytest.raises(CoppiceError, match="at most 100 leaves"):
        guided(frame, max_leaves=101)


@pytest.mark.parametrize(("criterion", "task"), [(name, task) for name, it in CRITERIA.items() for task in it.tasks])
def test_every_criterion_grows_it_and_its_stopping_threshold_holds(criterion, task):
    frame = mixed_table(0, 1500, 2 if task == "classification" else 0)
    free = guided(frame, criterion=criterion, weight="w")
    assert free.criterion == criterion and free.n_leaves > 6
    if CRITERIA[criterion].is_test:
        least = np.nanmedian(free.log_p)
        tree = guided(frame, criterion=criterion, weight="w", alpha_split=np.exp(least))
        assert np.nanmax(tree.log_p) <= least + 1e-6
    else:
        least = min(np.nanmedian(free.gain) + 1e-6, free.gain[0])
        tree = guided(frame, criterion=criterion, weight="w", min_gain=least)
        assert np.nanmin(tree.gain) >= least - 1e-9
        assert guided(frame, criterion=criterion, min_gain=0.9).stop.tolist() == [Stop.MIN_GAIN]
    assert tree.n_leaves > 1


def test_the_criterion_chooses_the_split():
    """Entropy likes the small pure branch of `a`, and the share of errors the even one of `b`."""
    rows = [("p", "l", "yes")] * 500 + [("q", "l", "yes")] * 240 + [("q", "r", "yes")] * 260
    frame = pd.DataFrame(rows + [("q", "l", "no")] * 200 + [("q", "r", "no")] * 800, columns=["a", "b", "y"])
    assert [used(guided(frame, criterion=it, max_leaves=2)) for it in ("entropy", "error")] == [{"a"}, {"b"}]


def test_the_guide_answers_new_rows_better_than_the_tree():
    frame, new = risky(0).drop(columns="chance"), risky(1)
    fit = fitted(frame, method="guided")
    matrix = matrix_of(fit.model, new)
    misses = [np.abs(outputs(matrix)[:, 1] - new.chance).mean() for outputs in (fit.guide, fit.model.outputs)]
    assert misses[0] < misses[1] < 0.07


def test_what_it_can_not_do_is_said():
    frame, random = noise(0, 14)
    assert "14 rows are too few" in fitted(frame.assign(y=random.random(14) < 0.5), method="guided").remarks[0]
    frame, _ = noise(0, 600)
    frame["y"] = pd.qcut(frame.x0, 6, labels=list("uvwxyz")).astype(str)
    assert "4 leaves can't hold the 6 classes" in fitted(frame, method="guided", max_leaves=4).remarks[0]
    assert fitted(frame, method="guided").remarks == ()


@pytest.mark.parametrize("unit", [1e-140, 1e140])
def test_the_units_of_a_numeric_target_do_not_matter(unit):
    frame = mixed_table(0, 500, 0)
    plain, scaled = engine.train(frame, "y", "guided"), engine.train(frame.assign(y=frame.y * unit), "y", "guided")
    np.testing.assert_allclose(scaled.predict(frame) / unit, plain.predict(frame), rtol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_of_two_trees_with_like_leaves_the_one_whose_stronger_split_leads_is_taken(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"weak": random.integers(0, 2, 2000), "strong": random.random(2000)})
    frame["y"] = frame @ np.array([1.3, 4.0]) + 0.5 * random.normal(size=2000)
    assert column_at(guided(frame, max_leaves=4), 0) == "strong"
