"""Permutation importance: how much worse a model does on its test rows when one column is shuffled."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats
from engine.evaluate import metrics
from engine.evaluate.folds import Fold, trees_of
from engine.evaluate.measuring import TestPlan
from engine.model.combine import Answers
from engine.model.ensemble import Predictor

_SHUFFLES = 5
_MOST_ROWS, _FEWEST_ROWS = 10_000, 300
_MOST_DESCENTS = 200_000_000
"""Rows sent down a tree, in all: a few seconds' work."""
_MOST_CELLS = 10_000_000

MEASURES = {"error": "Accuracy lost", "brier": "Brier score added", "rmse": "RMSE added"}


@dataclass(frozen=True, eq=False)
class Importance:
    names: tuple[str, ...]
    """The table's columns that change some answer. A date is shuffled together with its month and weekday."""
    harm: dict[str, Floats]
    """By a key of `MEASURES`: what shuffling each column costs."""
    margin: dict[str, Floats]
    """Half the width of each 95% interval."""
    n_unused: int
    n_rows: int
    is_unseen: bool

    @property
    def telling_measure(self) -> str:
        """The plainest one in which some column clearly matters. With a rare class, accuracy often shows none."""
        telling = (measure for measure, harm in self.harm.items() if (harm > self.margin[measure]).any())
        return next(telling, next(iter(self.harm)))

    def ranked(self, measure: str) -> tuple[list[str], Floats, Floats]:
        """Names, harms and margins, the most harmful first. Accuracy is in percentage points."""
        order, unit = np.argsort(-self.harm[measure], kind="stable"), 100 if measure == "error" else 1
        return [self.names[at] for at in order], unit * self.harm[measure][order], unit * self.margin[measure][order]


def permutation_importance(
    test_plan: TestPlan, model: Predictor, weights_are_counts: bool, progress: Progress
) -> Importance:
    """`model` is the one that the folds stand for; it sets how many rows are affordable."""
    schema = model.schema
    affordable = _MOST_DESCENTS // (_SHUFFLES * len(trees_of(model)) * max(len(model.used_columns), 1))
    most_rows = min(affordable, _MOST_CELLS // (_SHUFFLES * len(schema.columns)), _MOST_ROWS)
    folds = _enough(test_plan.folds, max(most_rows, _FEWEST_ROWS))
    groups: dict[str, list[int]] = {}
    for index, column in enumerate(schema.columns):
        groups.setdefault(column.source.name, []).append(index)
    used = frozenset().union(*(fold.model.used_columns for fold in folds))
    names = tuple(name for name, columns in groups.items() if used.intersection(columns))

    matrices = [fold.matrix() for fold in folds]
    pooled, weights = np.concatenate(matrices), np.concatenate([fold.weights for fold in folds])
    donors = np.split(_shuffles(weights), np.cumsum([len(fold.rows) for fold in folds])[:-1])
    repeated = [fold.take(np.repeat(np.arange(len(fold.rows)), _SHUFFLES)) for fold in folds]
    copies = [
        matrix.take(np.arange(len(matrix)).repeat(_SHUFFLES), axis=0) for matrix in matrices
    ]  # `take` frees the GIL
    quiet = progress.silent()
    intact = [_losses(fold, fold.answers(matrix, quiet)) for fold, matrix in zip(folds, matrices, strict=True)]

    def losses_without(columns: list[int], place: int) -> Floats:
        fold, copy = repeated[place], copies[place]
        if not fold.model.used_columns.intersection(columns):
            return intact[place]
        kept = copy[:, columns]
        copy[:, columns] = pooled[:, columns][donors[place].ravel()]
        losses = _losses(fold, fold.answers(copy, quiet))
        copy[:, columns] = kept
        return losses.reshape(len(losses), -1, _SHUFFLES).mean(axis=2)

    measures = ("error", "brier") if schema.classifies else ("rmse",)
    harm, margin = np.zeros((2, len(measures), len(names)))
    before, n_rows = np.concatenate(intact, axis=1), metrics.effective_rows(weights, weights_are_counts)
    for index, name in enumerate(names):
        progress.update(index / len(names), "Shuffling each column")
        after = np.concatenate([losses_without(groups[name], place) for place in range(len(folds))], axis=1)
        for measure, added in enumerate(after - before):
            harm[measure, index], margin[measure, index] = metrics.mean_with_margin(added, weights, n_rows)
    if not schema.classifies:
        harm, margin = _as_rmse(float(np.average(before[0], weights=weights)), harm, margin)
    matters = (margin + np.abs(harm)).sum(axis=0) > 0  # a surrogate that no row needs changes nothing
    names = tuple(compress(names, matters))
    harms, margins = (dict(zip(measures, values[:, matters], strict=True)) for values in (harm, margin))
    return Importance(names, harms, margins, len(groups) - len(names), len(weights), test_plan.method != "none")


def _enough(folds: Iterable[Fold], n_rows: int) -> list[Fold]:
    """Stops early, so that a large table does not grow every fold."""
    taken = []
    for fold in folds:
        taken.append(fold.at_most(n_rows))
        n_rows -= len(taken[-1].rows)
        if not n_rows:
            break
    return taken


def _shuffles(weights: Floats) -> np.ndarray:
    """Rows by shuffles: the row whose value each takes. A heavier row gives its value more often."""
    generator = np.random.default_rng(0)
    if weights.min() < weights.max():
        return generator.choice(len(weights), (len(weights), _SHUFFLES), p=weights / weights.sum())
    return np.column_stack([generator.permutation(len(weights)) for _ in range(_SHUFFLES)])


def _losses(fold: Fold, answers: Answers) -> Floats:
    """Measures by rows."""
    truth, (outputs, decisions) = fold.truth, answers
    if not fold.model.schema.classifies:
        return ((truth - decisions) ** 2)[None]
    is_true = truth[:, None] == np.arange(outputs.shape[1])
    return np.array([truth != decisions, ((outputs - is_true) ** 2).sum(axis=1)])


def _as_rmse(mean_square: float, added: Floats, margin: Floats) -> tuple[Floats, Floats]:
    low, middle, high = (np.sqrt(np.maximum(mean_square + added + side * margin, 0)) for side in (-1, 0, 1))
    return middle - np.sqrt(mean_square), (high - low) / 2
