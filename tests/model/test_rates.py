"""Every node's figures, against pandas and against simulation."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.model.node_rates import is_weighted, node_rates
from engine.model.rates import Rates, share_range
from engine.model.segments import Segments
from tests.learning import matrix_of, mixed_table


def tree_of(frame, method="cart", **settings):
    return engine.train(frame, "y", method, **settings)._predictor


@pytest.mark.parametrize("n_classes", [0, 2])
@pytest.mark.parametrize("settings", [{}, {"weight": "w"}, {"weight": "w", "balance_classes": True}])
def test_segments_are_the_weighted_figures_of_their_rows(n_classes, settings):
    frame = mixed_table(1, 600, n_classes, missing=0)
    frame["y"] = frame.y if n_classes else frame.y + 10
    tree = tree_of(frame, max_depth=3, **(settings if n_classes else {"weight": settings.get("weight")}))
    segments = Segments.of(tree).frame()
    w = frame.w if settings else pd.Series(1.0, frame.index)
    y = frame.y == tree.schema.classes[tree.focus] if n_classes else frame.y
    leaf = tree.leaf_number[tree.ends(matrix_of(tree, frame))]
    sums = pd.DataFrame({"n": 1, "w": w, "wy": w * y, "ww": w * w}).groupby(leaf).sum().loc[segments.leaf]
    assert len(segments) > 2 and segments.rate.is_monotonic_decreasing and is_weighted(tree) == bool(settings)
    assert segments.rows.tolist() == sums.n.tolist()
    np.testing.assert_allclose(segments.share, sums.w / w.sum())
    np.testing.assert_allclose(segments.rate, sums.wy / sums.w, atol=1e-12)
    np.testing.assert_allclose(segments.lift, sums.wy / sums.w / np.average(y, weights=w), atol=1e-12)
    np.testing.assert_allclose(segments.captured, sums.wy / sums.wy.sum(), atol=1e-12)
    np.testing.assert_allclose(Segments.of(tree).rates.effective_rows, sums.w**2 / sums.ww)


def test_ranges_are_wilsons_and_students():
    np.testing.assert_allclose(
        share_range(np.array([0.5, 1]), np.array([100.0, 5])), [[0.4038, 0.5655], [0.5962, 1]], atol=1e-4
    )
    rows = np.array([1.0, 3, 11])
    means = Rates(rows, rows, rows / 15, np.zeros(3), np.zeros(3), np.zeros(3), spread=np.sqrt(rows - 1))
    np.testing.assert_allclose(means.high, [np.nan, 4.303, 2.228], atol=1e-3)


def test_a_negative_mean_anywhere_leaves_no_lift():
    frame = pd.DataFrame({"x": np.arange(90) // 30, "y": np.repeat([-1.0, 2, 8], 30)})
    assert np.isnan(node_rates(tree_of(frame)).lift).all()
    np.testing.assert_allclose(Segments.of(tree_of(frame.assign(y=frame.y + 2))).rates.lift, [2, 0.8, 0.2])


def test_a_customers_rows_count_as_one_if_they_always_agree():
    random = np.random.default_rng(0)
    customers = pd.DataFrame({"id": np.arange(300), "x": np.arange(300) % 2})
    customers["y"] = random.random(300) < 0.2 + 0.5 * customers.x
    visits = customers.loc[customers.index.repeat(4)]
    np.testing.assert_allclose(node_rates(tree_of(visits, group="id")).effective_rows, [300, 150, 150])
    unlike = visits.assign(y=random.random(1200) < 0.2 + 0.5 * visits.x)
    assert node_rates(tree_of(unlike, group="id")).effective_rows[0] > 600


@pytest.mark.parametrize("n_classes", [2, 20])
def test_a_members_ranges_allow_for_weights_and_groups(n_classes):
    frame = mixed_table(1, 600, n_classes, missing=0).assign(w=[1, 1, 1, 9] * 150, id=range(600))
    for member in tree_of(frame, "subspace", n_trees=2, weight="w", ignore=["id"]).members:
        assert node_rates(member).effective_rows[0] == pytest.approx(1800**2 / (150 * 84))
    visits = frame.drop(columns="w").loc[frame.index.repeat(3)]
    assert node_rates(tree_of(visits, "subspace", n_trees=2, group="id").members[0]).effective_rows[0] == pytest.approx(
        600
    )


def test_the_top_segment_is_expected_to_do_as_it_does_on_new_rows():
    def table(n_rows):
        frame = pd.DataFrame(random.normal(size=(n_rows, 8)), columns=list("abcdefgh"))
        chance = 1 / (1 + np.exp(1.5 - frame.a - frame.b / 2))
        return frame.assign(y=random.random(n_rows) < chance), chance

    random, excess = np.random.default_rng(0), []
    new, chance = table(20_000)
    for _ in range(30):
        tree = tree_of(table(600)[0], pruning="none", max_depth=4, min_leaf=10)
        segments = Segments.of(tree)
        truth = chance[tree.ends(matrix_of(tree, new)) == segments.nodes[0]].mean()
        excess.append((segments.rates.rate[0] - truth, segments.rates.expected[0] - truth))
    own, expected = np.mean(excess, axis=0)
    assert own > 0.15 and abs(expected) < 0.05


def test_small_leaves_are_trusted_where_the_tree_explains_nearly_everything():
    frame = pd.DataFrame(np.random.default_rng(0).random((400, 4)), columns=list("abcd"))
    frame["y"] = np.exp(2 * frame.a + frame.b + frame.c)
    top = engine.train(frame, "y", pruning="none", min_leaf=2).segments().iloc[0]
    assert top.rate - top.expected < 0.5 * frame.y.std()


def test_a_few_lucky_rows_in_a_noisy_table_are_not_trusted():
    frame = pd.DataFrame({"x": np.arange(2000), "y": np.arange(2000) % 5 == 0})
    frame.loc[:5, "y"] = True
    top = engine.train(frame, "y", pruning="none", max_depth=1).segments().iloc[0]
    assert (top.rows, top.rate) == (6, 1) and top.expected < 0.6
