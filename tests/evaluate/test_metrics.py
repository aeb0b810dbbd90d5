import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as peer

from engine.base.progress import Progress
from engine.evaluate import metrics
from engine.evaluate.curves import best_for_f1, class_curves, curves_in_words, cuts, threshold_of
from engine.evaluate.mistakes import MOST_CLASSES, commonest_mistakes, confusion_grid, worst_rows
from tests.evaluate.cases import validation_of


def guesses(seed, n_classes, weighted, n_rows=400):
    """Chances with many ties, as a tree's have."""
    random = np.random.default_rng(seed)
    truth = random.integers(n_classes, size=n_rows)
    votes = random.integers(1, 4, (n_rows, n_classes)) + 2 * np.eye(n_classes)[truth] * random.integers(
        2, size=(n_rows, 1)
    )
    weights = random.uniform(0.1, 5, n_rows) if weighted else None
    outputs = votes / votes.sum(axis=1, keepdims=True)
    return validation_of(truth, outputs=outputs, weights=weights, classes=[f"c{at}" for at in range(n_classes)])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3, 19])
def test_class_measures_equal_scikit_learns(n_classes, weighted):
    it = guesses(n_classes, n_classes, weighted)
    asked = {"y_true": it.labels, "y_pred": it.decisions.astype(int), "sample_weight": it.weights}
    scores = metrics.class_scores(it.confusion)
    assert it.score == pytest.approx(peer.accuracy_score(**asked))
    np.testing.assert_allclose(it.confusion[:-1, :-1], peer.confusion_matrix(**asked))
    np.testing.assert_allclose(
        [scores.precision, scores.recall, scores.f1], peer.precision_recall_fscore_support(**asked)[:3]
    )
    aucs = [peer.roc_auc_score(it.labels == at, it.outputs[:, at], sample_weight=it.weights) for at in range(n_classes)]
    np.testing.assert_allclose(class_curves(it, Progress()).aucs, aucs)
    curve = peer.roc_curve(it.labels == 1, it.outputs[:, 1], sample_weight=it.weights, drop_intermediate=False)
    ranking = it.ranking(1)
    np.testing.assert_allclose([ranking.false_alarm_rate, ranking.recall, ranking.thresholds], curve)


def test_averages_equal_scikit_learns_when_classes_are_never_predicted_or_never_occur():
    truth, decisions = [0, 0, 1, 1, 2, 2], [0, 0, 0, 1, 3, 0]
    scores = metrics.class_scores(validation_of(truth, decisions, classes="abcde").confusion)
    expected = peer.precision_recall_fscore_support(truth, decisions, average="macro", zero_division=0)[:3]
    assert scores.averages == pytest.approx(expected)
    assert np.isnan([scores.precision[2], scores.recall[3], scores.f1[4]]).all()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("unit", [1, 1e200, 1e-200])
def test_number_measures_equal_scikit_learns_in_any_unit(weighted, unit):
    random = np.random.default_rng(0)
    truth, errors, weights = (
        random.normal(5, 2, 200),
        random.normal(0.3, 1, 200),
        random.uniform(0.1, 5, 200) ** weighted,
    )
    scores = metrics.number_scores(truth * unit, (truth - errors) * unit, weights)
    asked = {"y_true": truth, "y_pred": truth - errors, "sample_weight": weights}
    assert scores.rmse / unit == pytest.approx(peer.root_mean_squared_error(**asked))
    assert scores.mae / unit == pytest.approx(peer.mean_absolute_error(**asked))
    assert scores.r2 == pytest.approx(peer.r2_score(**asked))
    assert scores.bias / unit == pytest.approx(np.average(errors, weights=weights))


@pytest.mark.parametrize(("right", "n_rows"), [(0, 10), (9, 14), (4700, 5000), (30, 30)])
def test_the_interval_of_an_accuracy_is_wilsons(right, n_rows):
    it = validation_of([0] * n_rows, [0] * right + [1] * (n_rows - right), classes="ab", method="holdout")
    assert it.interval == pytest.approx(stats.binomtest(right, n_rows).proportion_ci(method="wilson"), abs=1e-12)


def test_the_interval_of_an_rmse_holds_the_true_one_about_95_times_in_100():
    errors = np.random.default_rng(0).normal(0, 3, (500, 200))
    low, high = np.transpose([validation_of(row, np.zeros(200), method="holdout").interval for row in errors])
    assert 0.92 < ((low < 3) & (high > 3)).mean() < 0.98


def test_the_interval_of_an_rmse_holds_for_skewed_errors():
    errors, truth = np.random.default_rng(0).lognormal(0, 1, (500, 300)) - np.exp(0.5), np.sqrt(np.e * (np.e - 1))
    low, high = np.transpose([validation_of(row, np.zeros(300), method="holdout").interval for row in errors])
    assert ((low < truth) & (high > truth)).mean() > 0.9


def test_uneven_weights_widen_the_interval_and_counts_narrow_it():
    def width(**fields):
        return np.ptp(validation_of([0] * 40, [0, 0, 0, 1] * 10, classes="ab", **fields).interval)

    assert width(weights=[7] * 40) == pytest.approx(width())
    assert width(weights=[7] * 40, weights_are_counts=True) < width() < width(weights=[9] * 4 + [1] * 36)


def test_a_rejected_row_is_never_right_and_lowers_only_recall():
    it = validation_of([0, 0, 1, 1], [0, -1, 1, -1], classes="ab")
    scores = metrics.class_scores(it.confusion)
    assert (it.score, it.coverage) == (0.5, 0.5)
    assert (list(scores.precision), list(scores.recall)) == ([1, 1], [0.5, 0.5])
    assert [group.title for group in confusion_grid(it).decisions] == ["a", "b", "(too few votes)"]
    assert list(it.rows_in([1], [2])) == [3]
    assert list(it.rows_in([1])) == [2, 3]


def test_gains_take_tied_rows_evenly():
    chances = np.array([0.9, 0.9, 0.5, 0.5, 0.5, 0.5, 0.1, 0.1, 0.1, 0.1])
    it = validation_of([1, 1, 1, 0, 1, 0, 0, 0, 0, 0], outputs=np.column_stack([1 - chances, chances]), classes="ab")
    assert list(it.ranking(1).gains(np.array([0.1, 0.2, 0.4, 0.6, 1]))) == pytest.approx([0.25, 0.5, 0.75, 1, 1])
    assert curves_in_words(class_curves(it, Progress()), 1) == (
        'AUC 0.917. The likeliest 10% of the rows hold 25% of all "b" rows: a lift of 2.5.'
    )


def test_a_thinned_curve_keeps_its_ends_and_its_shape():
    random = np.random.default_rng(0)
    scores = random.random(50_000)
    whole = metrics.rank(scores, random.random(50_000) < scores**8, np.ones(50_000))
    thinned = whole.thinned()
    assert len(thinned.hits) < 700
    assert (thinned.hits[-1], thinned.false_alarms[-1]) == (whole.hits[-1], whole.false_alarms[-1])
    assert thinned.auc == pytest.approx(whole.auc, abs=1e-3)


@pytest.mark.parametrize("of_class", [0, 1])
def test_each_threshold_scores_as_scikit_learn_scores_its_decisions(of_class):
    it = guesses(1, 2, weighted=True)
    thresholds = np.array([0.21, 0.37, 0.5, 0.62])
    at = cuts(it.ranking(of_class), of_class, thresholds)
    for place, threshold in enumerate(thresholds):
        picked = it.outputs[:, 1] > threshold if of_class else it.outputs[:, 0] >= threshold
        asked = {"y_true": it.labels == of_class, "y_pred": picked, "sample_weight": it.weights}
        expected = *peer.precision_recall_fscore_support(**asked, average="binary")[:3], peer.accuracy_score(**asked)
        assert [at.precision[place], at.recall[place], at.f1[place], at.accuracy[place]] == pytest.approx(expected)


def test_the_best_threshold_for_f1_is_the_best_on_scikit_learns_curve():
    it = guesses(2, 2, weighted=False)
    precision, recall, _ = peer.precision_recall_curve(it.labels, it.outputs[:, 1])
    best = cuts(it.ranking(1), 1, np.array([best_for_f1(it.ranking(1), 1)]))
    assert best.f1[0] == pytest.approx((2 * precision * recall / (precision + recall)).max())


def test_costs_move_the_threshold():
    missing_the_second_costs_four = np.array([[0, 1], [4, 0]])
    assert [threshold_of(missing_the_second_costs_four, at) for at in (0, 1)] == [0.8, 0.2]
    assert threshold_of(None, 1) == 0.5


def test_many_classes_share_a_row_and_lose_no_count():
    it = guesses(0, 200, weighted=False, n_rows=3000)
    grid = confusion_grid(it)
    assert grid.amounts.shape == (MOST_CLASSES, MOST_CLASSES)
    assert grid.amounts.sum() == 3000
    assert len(it.rows_in(grid.truths[-1].members, grid.decisions[0].members)) == grid.amounts[-1, 0]


def test_the_commonest_and_the_worst_mistakes_come_first():
    it = validation_of([0, 0, 1, 1, 1, 2, 2], [0, 1, 2, 2, 1, 2, 2], classes="abc")
    assert [(a.title, b.title, n) for a, b, n in commonest_mistakes(it, 5)] == [("b", "c", 2), ("a", "b", 1)]
    assert list(worst_rows(validation_of([1, 2, 3, 4], [1.5, 9, 0, 4]), 2)) == [1, 2]
