"""A tree's score at each size along its pruning sequence."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Ints
from engine.evaluate.folds import Fold
from engine.evaluate.measuring import TestPlan
from engine.evaluate.verdict import ROWS_TESTED
from engine.model.pruning_path import PruningPath
from engine.model.tree import Tree

_MOST_SIZES = 40
_MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class PruningCurve:
    """Scores are accuracy, or RMSE for a numeric target."""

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
    sizes_of: Callable[[Tree], PruningPath],
    progress: Progress,
) -> PruningCurve:
    """The folds are of the largest tree; one grown in cross-validation is cut back along its own `sizes_of`.

    Where pruning has cross-validated every size, those scores are used.
    """
    steps = np.arange(len(sizes))
    if len(sizes) > _MOST_SIZES:
        wanted = np.geomspace(1, sizes.n_leaves[-1], _MOST_SIZES)
        steps = np.unique([sizes.chosen, *(nearest_step(sizes, n_leaves) for n_leaves in wanted)])
    n_leaves = sizes.n_leaves[steps]
    trained = _scores([training], lambda _: sizes, n_leaves, progress) if training else None
    method = tests.method if tests else "none"
    if sizes.score is not None and method in ("kfold", "none"):
        return PruningCurve(n_leaves, trained, sizes.score[steps], "pruning's cross-validation")
    if tests is None or method == "none":
        return PruningCurve(n_leaves, trained, None, "")
    own_sizes = sizes_of if method == "kfold" else lambda _: sizes
    return PruningCurve(n_leaves, trained, _scores(tests.folds, own_sizes, n_leaves, progress), ROWS_TESTED[method])


def nearest_step(sizes: PruningPath, n_leaves: float) -> int:
    return int(np.abs(np.log(sizes.n_leaves / n_leaves)).argmin())


def _scores(
    folds: Iterable[Fold], sizes_of: Callable[[Tree], PruningPath], n_leaves: Ints, progress: Progress
) -> Floats:
    losses, total_weight, classifies = np.zeros(len(n_leaves)), 0.0, True
    for whole in folds:
        assert isinstance(whole.model, Tree)
        fold, own = whole.at_most(_MOST_ROWS), sizes_of(whole.model)
        matrix, truth, classifies = fold.matrix(), fold.truth, whole.model.schema.classifies
        for place, size in enumerate(n_leaves):
            progress.check()
            decisions = replace(nearest_in_size(own, size), costs=whole.model.costs).decide(matrix)
            losses[place] += fold.weights @ (truth != decisions if classifies else (truth - decisions) ** 2)
        total_weight += fold.weights.sum()
    return 1 - losses / total_weight if classifies else np.sqrt(losses / total_weight)
