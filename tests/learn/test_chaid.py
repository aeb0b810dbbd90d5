import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from engine.model.tree import Stop
from tests.learning import column_at, fitted, groups_at, grown, mixed_table, root_candidates, table_of
from tests.tables import sample

TENNIS = sample("play-tennis").drop(columns="Day")
PLAY = TENNIS.columns[-1]


@pytest.mark.parametrize(
    ("pair", "p"), [(("Sunny", "Rain"), 0.5271), (("Sunny", "Overcast"), 0.0578), (("Overcast", "Rain"), 0.1515)]
)
def test_outlooks_pairs(pair, p):
    found = root_candidates(TENNIS[TENNIS.Outlook.isin(pair)], PLAY, "chaid")["Outlook"]
    assert math.exp(found.log_p) == pytest.approx(p, abs=5e-5)


def test_play_tennis():
    outlook = root_candidates(TENNIS, PLAY, "chaid")["Outlook"]
    assert outlook.split.questions[0].branches == (0, 1, 1)  # Overcast, Rain, Sunny
    assert [outlook.gain, math.exp(outlook.log_p)] == pytest.approx([3.1111, 0.2333], abs=5e-5)
    unadjusted = root_candidates(TENNIS, PLAY, "chaid", bonferroni=False)["Outlook"]
    assert math.exp(unadjusted.log_p) == pytest.approx(0.0778, abs=5e-5)
    assert grown(TENNIS, PLAY, "chaid").stop.tolist() == [Stop.NOT_SIGNIFICANT]
    tree = grown(TENNIS, PLAY, "chaid", alpha_split=0.1)
    assert (column_at(tree, 0), math.exp(tree.log_p[0])) == ("Humidity", pytest.approx(0.0943, abs=5e-5))


def log_p_of(parts):
    if parts[0].dtype == float:
        return math.log(stats.f_oneway(*parts).pvalue)
    table = pd.DataFrame([part.value_counts() for part in parts]).fillna(0)
    return math.log(stats.chi2_contingency(table, correction=False).pvalue)


def merge_path(x, y):
    """Each grouping on the way down to two, with the p-value of its likest pair and its adjusted p-value."""
    is_ordered = x.dtype == "category"
    x = x.astype(object).fillna("?") if not is_ordered else x.cat.add_categories("?").fillna("?")
    groups = [{value} for value in x.sort_values().unique()]
    n = len(groups)
    while (r := len(groups)) > 1:
        pairs = [
            (log_p_of([y[x.isin(groups[a])], y[x.isin(groups[b])]]), a, b)
            for a, b in itertools.combinations(range(r), 2)
            if not is_ordered or b == a + 1 or groups[b] == {"?"}
        ]
        count = math.comb(n - 1, r - 1) if is_ordered else special.stirling2(n, r)
        if is_ordered and "?" in set(x):
            count = math.comb(n - 2, r - 2) + r * math.comb(n - 2, r - 1)
        likest, a, b = max(pairs)
        yield r, math.exp(likest), min(log_p_of([y[x.isin(group)] for group in groups]) + math.log(count), 0)
        groups[a] = groups[a] | groups.pop(b)


@pytest.mark.parametrize("n_classes", [0, 3])
@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize("name", ["colour", "grade"])
def test_merging_and_adjusted_p_values_equal_scipys(name, missing, n_classes):
    for seed in range(2):
        frame = mixed_table(seed, 400, n_classes, missing)[[name, "y"]]
        path = list(merge_path(frame[name], frame.y))
        usual = root_candidates(frame, method="chaid", min_leaf=1)[name]
        n_groups, _, log_p = next(step for step in path if step[0] == 2 or step[1] <= 0.05)
        assert (usual.split.n_branches, usual.log_p) == (n_groups, pytest.approx(log_p))
        exhaustive = root_candidates(frame, method="chaid", min_leaf=1, exhaustive=True)[name]
        assert exhaustive.log_p == pytest.approx(min(step[2] for step in path))


def test_ordered_values_merge_only_with_neighbours_but_missing_joins_any():
    frame = table_of((40, 2), (2, 40), (40, 2), (2, 41))
    assert groups_at(grown(frame, method="chaid"), 0) == [{"v0", "v2"}, {"v1", "v3"}]
    frame["x"] = pd.Categorical(frame.x.mask(frame.x == "v3"), ordered=True)
    assert groups_at(grown(frame, method="chaid"), 0) == [{"v0"}, {"v1", None}, {"v2"}]


def test_a_small_group_joins_its_likest():
    frame = table_of((100, 0), (50, 50), (0, 9))
    assert groups_at(grown(frame, method="chaid", min_leaf=1), 0) == [{"v0"}, {"v1"}, {"v2"}]
    assert groups_at(grown(frame, method="chaid", min_leaf=10), 0) == [{"v0"}, {"v1", "v2"}]


def test_rare_values_are_pooled_and_it_says_so():
    fit = fitted(table_of(*[(20, 0), (0, 20)] * 49, (20, 0), *[(1, 0), (0, 1)] * 100), method="chaid", max_depth=1)
    rare = {f"v{value}" for value in range(99, 299)}
    assert rare in groups_at(fit.model, 0)
    assert '"x"' in fit.remarks[0]


def test_columns_are_ranked_even_where_p_values_underflow():
    random = np.random.default_rng(0)
    y = random.random(30_000) < 0.5
    frame = pd.DataFrame({"good": y ^ (random.random(len(y)) < 0.2), "best": y ^ (random.random(len(y)) < 0.1), "y": y})
    tree = grown(frame, method="chaid")
    assert column_at(tree, 0) == "best"
    assert -np.inf < tree.log_p[0] < -5000


@pytest.mark.parametrize("is_number", [False, True])
@pytest.mark.parametrize("follows_the_column", [False, True])
def test_uneven_weights_do_not_make_noise_significant(is_number, follows_the_column):
    random = np.random.default_rng(0)
    is_heavy = np.arange(400) < 40
    weights = np.where(is_heavy, 10.0, 1.0) if follows_the_column else random.lognormal(0, 1, 400)
    log_ps = []
    for _ in range(120):
        y = random.normal(size=400) if is_number else random.random(400) < 0.5
        frame = pd.DataFrame({"x": is_heavy if follows_the_column else random.random(400) < 0.5, "w": weights, "y": y})
        log_ps.append(root_candidates(frame, method="chaid", weight="w")["x"].log_p)
    assert 0.01 <= np.mean(np.exp(log_ps) <= 0.05) <= 0.1


def test_a_weighted_test_counts_the_effective_rows():
    """In each branch half the rows weigh 3 and half 1, so 80 rows are worth 160² / 400 = 64."""
    frame = table_of((30, 10), (16, 24)).assign(w=[1.0, 3.0] * 40)
    plain = root_candidates(frame.drop(columns="w"), method="chaid")["x"].gain
    assert root_candidates(frame, method="chaid", weight="w")["x"].gain == pytest.approx(plain * 64 / 80)
    assert root_candidates(frame, method="chaid", weight="w", weights_are_counts=True)["x"].gain == pytest.approx(
        2 * plain
    )


@pytest.mark.parametrize(("n_classes", "criterion"), [(3, "gini"), (2, "entropy"), (0, "variance")])
def test_values_merge_by_their_tests_whatever_the_criterion(n_classes, criterion):
    frame = mixed_table(0, 900, n_classes, missing=0)
    tested, other = (
        root_candidates(frame, method="chaid", weight="w", criterion=it) for it in ("chi_square", criterion)
    )
    assert tested["number"].split.n_branches > 2
    assert {name: it.split for name, it in other.items()} == {name: it.split for name, it in tested.items()}
