"""A tree's score at each size along its pruning sequence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Ints
from engine.evaluate.folds import Fold
from engine.evaluate.measures import ACCURACY, AUC, RMSE, Measure
from engine.evaluate.measuring import TestPlan
from engine.evaluate.verdict import ROWS_TESTED
from engine.learn.single import sizes_of
from engine.model.combine import Answers
from engine.model.pruning_path import PruningPath
from engine.model.tree import Tree

_MOST_SIZES = 40
_MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class PruningCurve:
    measure: Measure
    n_leaves: Ints
    training: Floats | None
    unseen: Floats | None
    unseen_title: str


def nearest_in_size(sizes: PruningPath, n_leaves: int) -> Tree:
    return sizes.tree(nearest_step(sizes, n_leaves))


def curve_of(
    sizes: PruningPath,
    training: Fold | None,
    tests: TestPlan | None,
    measure: Measure,
    of_class: int | None,
    progress: Progress,
) -> PruningCurve:
    """The folds hold the largest tree. In cross-validation, each is cut back along its own sequence.

    Where pruning has cross-validated every size by this measure, those scores are used.
    """
    steps = np.arange(len(sizes))
    if len(sizes) > _MOST_SIZES:
        wanted = np.geomspace(1, sizes.n_leaves[-1], _MOST_SIZES)
        steps = np.unique([sizes.chosen, *(nearest_step(sizes, n_leaves) for n_leaves in wanted)])
    n_leaves = sizes.n_leaves[steps]
    trained = _scores([training], sizes, n_leaves, measure, of_class, progress) if training else None
    method = tests.method if tests else "none"
    if sizes.score is not None and method in ("kfold", "none") and measure in (ACCURACY, RMSE):
        return PruningCurve(measure, n_leaves, trained, sizes.score[steps], "pruning's cross-validation")
    if tests is None or method == "none":
        return PruningCurve(measure, n_leaves, trained, None, "")
    unseen = _scores(tests.folds, None if method == "kfold" else sizes, n_leaves, measure, of_class, progress)
    return PruningCurve(measure, n_leaves, trained, unseen, ROWS_TESTED[method])


def nearest_step(sizes: PruningPath, n_leaves: float) -> int:
    return int(np.abs(np.log(sizes.n_leaves / n_leaves)).argmin())


def _scores(
    folds: Iterable[Fold],
    sizes: PruningPath | None,
    n_leaves: Ints,
    measure: Measure,
    of_class: int | None,
    progress: Progress,
) -> Floats:
    """Without `sizes`, each fold has its own."""
    said, tested = [], []
    for whole in folds:
        assert isinstance(whole.model, Tree)
        fold, own = whole.at_most(_MOST_ROWS), sizes or whole.sizes or sizes_of(whole.model)
        matrix, by_size = fold.matrix(), []
        for size in n_leaves:
            progress.check()
            tree = replace(nearest_in_size(own, size), costs=whole.model.costs)
            outputs = tree.outputs(matrix)
            by_size.append(np.array(measure.said(Answers(outputs, tree.decision(outputs)), of_class)))
        said.append(np.array(by_size))
        tested.append((fold.truth, fold.weights))
    truth, weights = np.hstack(tested)
    scores = np.array([measure.score(own, truth, weights, of_class) for own in np.hstack(said)])
    # The folds' single leaves differ a little, which is no ranking.
    return np.where(n_leaves == 1, 0.5, scores) if measure is AUC else scores
