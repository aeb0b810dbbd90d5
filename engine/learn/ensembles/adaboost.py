"""AdaBoost: small trees in turn, each on rows weighted up where the last went wrong.

For classes it is SAMME: Zhu, Zou, Rosset and Hastie, Multi-class AdaBoost (2009). For a number it is R2: Drucker,
Improving Regressors using Boosting Techniques (1997).
"""

from dataclasses import replace

import numpy as np

from engine.base.parallel import map_threads
from engine.base.progress import Progress
from engine.base.views import Floats
from engine.data.dataset import Dataset
from engine.data.sample import Sample, hold_out, in_content_order
from engine.learn.ensembles.bags import member_seed
from engine.learn.ensembles.members import MemberGrower
from engine.learn.settings import Settings
from engine.model.combine import count_votes
from engine.model.ensemble_combiner import Combiner, probabilities_of
from engine.model.questions import SPREAD
from engine.model.tree import Tree

_LIGHTEST = 1e-12  # of the mean: a lighter row would vanish in the sums of weights
_MOST_TO_CALIBRATE = 20_000


def fit_adaboost(
    data: Dataset, settings: Settings, sample: Sample, progress: Progress
) -> tuple[tuple[Tree, ...], Combiner]:
    """The trees, and the weighted vote or median that combines them."""
    sample = sample.take(in_content_order(data, sample.rows))
    growing = progress.part(0, 1, "Growing the trees")
    if not data.schema.classifies or len(sample) < 2:
        members, says = _boost(data, settings, sample, growing)
        return members, Combiner("vote" if data.schema.classifies else "median", says)

    # The vote settles the class, but not how sure to be. A second run, on part of the rows, measures that.
    part = sample.take(hold_out(data, sample.rows, _MOST_TO_CALIBRATE / len(sample), settings.seed))
    held = hold_out(data, part.rows, 0.3, settings.seed)
    runs = [(sample, growing), (part.take(~held), progress.silent())]
    (members, says), trial = map_threads(lambda run: _boost(data, settings, *run), runs, settings.threads, runs[1][1])
    return members, Combiner("vote", says / says.sum() * _sharpness(data, part.take(held), *trial))


def _boost(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> tuple[tuple[Tree, ...], Floats]:
    """The members, and the say that each has. Costs are left to the final decision."""
    matrix, truth, total = data.matrix(sample.rows), data.target[sample.rows], sample.weights.sum()
    n_classes = max(len(np.unique(truth)), 2) if data.schema.classifies else 2
    weights = sample.weights
    members: list[Tree] = []
    says: list[float] = []
    grower = MemberGrower(data, replace(settings, costs=None, balance_classes=False), sample, progress, 1)
    for member in range(settings.n_trees):
        progress.update(member / settings.n_trees)
        if data.schema.classifies:
            tree = grower.grow(member, replace(sample, weights=weights))
        else:
            tree = grower.grow(member, _drawn(sample, weights, member_seed(settings.seed, member)))
        wrongness = _wrongness(tree, matrix, truth)
        error = float((weights * wrongness).sum() / total)
        if error >= 1 - 1 / n_classes - 1e-12:  # no better than a guess
            return (tuple(members), np.array(says)) if members else ((tree,), np.ones(1))
        members.append(tree)
        if error <= 0:  # nothing is left to weigh up; the tree counts as if half a row were wrong
            says.append(settings.learning_rate * np.log((2 * sample.sizes.sum() + 1) * (n_classes - 1)))
            break
        says.append(settings.learning_rate * np.log((1 - error) / error * (n_classes - 1)))
        weights = weights * np.exp(says[-1] * (wrongness - 1))
        weights = np.maximum(weights / weights.sum(), _LIGHTEST / len(weights)) * total
    return tuple(members), np.array(says)


def _drawn(sample: Sample, weights: Floats, seed: int) -> Sample:
    """R2 draws its rows by weight. Weighing them alone gives trees too alike for their median to gain much."""
    times = np.random.default_rng(seed).multinomial(max(round(sample.sizes.sum()), 1), weights / weights.sum())
    return Sample.of(sample.rows).scaled(times)


def _wrongness(tree: Tree, matrix: Floats, truth: Floats) -> Floats:
    """From 0 to 1 for each row: a wrong class, or the error as a share of the largest."""
    if tree.schema.classifies:
        decisions = tree.decide(matrix) if (tree.missing == SPREAD).any() else tree.prediction[tree.ends(matrix)]
        return np.asarray(decisions != truth, np.float64)
    errors = np.abs(tree.decide(matrix) - truth)
    return errors / (errors.max() or 1.0)


def _sharpness(data: Dataset, unseen: Sample, members: tuple[Tree, ...], says: Floats) -> float:
    """The factor on the shares of the vote whose softmax has the least log loss, with a doubt of one row's worth."""
    matrix, labels, n_classes = data.matrix(unseen.rows), data.labels[unseen.rows], data.schema.n_outputs
    shares = count_votes(np.array([tree.decide(matrix) for tree in members], np.int32), n_classes, says / says.sum())
    doubt = 1 / (unseen.sizes.sum() + 2)

    def loss(factor: float) -> float:
        logs = np.log(np.maximum(probabilities_of(shares * factor, n_classes), 1e-300))
        surprise = -(1 - doubt) * logs[np.arange(len(labels)), labels] - doubt * logs.mean(axis=1)
        return float((unseen.weights * surprise).sum())

    return float(min(np.geomspace(0.1, 100, 61), key=loss))
