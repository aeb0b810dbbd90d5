"""Permutation importance: how much worse a model does on its test rows when one column is shuffled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import compress
from statistics import NormalDist

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Flags, Floats
from engine.evaluate import metrics
from engine.evaluate.folds import Fold, is_single_leaf, trees_of
from engine.evaluate.measures import ACCURACY, AUC, BALANCED, RMSE, Measure
from engine.evaluate.measuring import TestPlan
from engine.evaluate.validation import Validation
from engine.model.combine import Answers
from engine.model.ensemble import Predictor

_SHUFFLES = 5
_MOST_ROWS, _FEWEST_ROWS = 10_000, 300
_MOST_DESCENTS = 200_000_000
"""Rows sent down a tree, in all: a few seconds' work."""
_MOST_CELLS = 10_000_000
_FALSE_ALARMS = 0.01
"""The chance that any column is called clear although it is noise."""
_WORTH_NAMING = 0.05

HARMS = {
    "auc": "AUC lost",
    "accuracy": "Accuracy lost",
    "balanced_accuracy": "Balanced accuracy lost",
    "brier": "Brier score added",
    "rmse": "RMSE added",
}
IN_POINTS = (ACCURACY.name, BALANCED.name)


@dataclass(frozen=True, eq=False)
class Importance:
    names: tuple[str, ...]
    """The columns that change some answer. One is shuffled together with its bands, month or other recodes."""
    harm: dict[str, Floats]
    """By a key of `HARMS`, the model's leading measure first: what shuffling each column costs."""
    margin: dict[str, Floats]
    """Half the width of each 95% interval."""
    n_unused: int
    n_rows: int
    is_unseen: bool
    labels: Mapping[str, str] = field(default_factory=dict)
    """By name, for the columns that have one."""

    @property
    def telling_measure(self) -> str:
        """The leading one or, if no column clearly matters by that, the next by which one does."""
        return next((measure for measure in self.harm if self.is_clear(measure).any()), next(iter(self.harm)))

    def ranked(self, measure: str) -> tuple[list[str], Floats, Floats]:
        """Titles, harms and margins, the most harmful first. Accuracy is in percentage points."""
        order, unit = self._order(measure), 100 if measure in IN_POINTS else 1
        titles = [self.labels.get(self.names[at], self.names[at]) for at in order]
        return titles, unit * self.harm[measure][order], unit * self.margin[measure][order]

    def ranked_names(self, measure: str) -> list[str]:
        return [self.names[at] for at in self._order(measure)]

    def is_clear(self, measure: str) -> Flags:
        """In the order of `ranked`: whether the harm is more than chance would give to any of the table's columns."""
        z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / max(len(self.names) + self.n_unused, 1))
        return (self.harm[measure] > self.margin[measure] * z / metrics.Z_95)[self._order(measure)]

    def strongest(self, most: int = 3) -> tuple[str, ...]:
        """The first clear columns of the chart. None on training rows, where noise that was learned looks useful."""
        measure = self.telling_measure
        names, harm = self.ranked_names(measure), self.ranked(measure)[1]
        is_named = self.is_clear(measure) & (harm >= _WORTH_NAMING * harm.max(initial=0)) & self.is_unseen
        return tuple(compress(names, is_named))[:most]

    def _order(self, measure: str) -> np.ndarray:
        return np.argsort(-self.harm[measure], kind="stable")


def permutation_importance(
    test_plan: TestPlan, model: Predictor, validation: Validation, progress: Progress
) -> Importance:
    """`model` is the one that the folds stand for, and `validation` its score on them."""
    schema = model.schema
    affordable = _MOST_DESCENTS // (_SHUFFLES * len(trees_of(model)) * max(len(model.used_columns), 1))
    most_rows = min(affordable, _MOST_CELLS // (_SHUFFLES * max(len(schema.columns), 4 * schema.n_outputs)), _MOST_ROWS)
    folds = _enough(test_plan.folds, max(most_rows, _FEWEST_ROWS))
    groups: dict[str, list[int]] = {}
    by_name = {column.name: column for column in schema.columns}
    for index, column in enumerate(schema.columns):
        is_recode = len(column.inputs) == 1 and column.has_levels and column.inputs[0].name in by_name
        groups.setdefault(column.inputs[0].name if is_recode else column.name, []).append(index)
    used = frozenset().union(*(fold.model.used_columns for fold in folds if not is_single_leaf(model)))
    names = tuple(name for name, columns in groups.items() if used.intersection(columns))

    matrices = [fold.matrix() for fold in folds]
    pooled, weights = np.concatenate(matrices), np.concatenate([fold.weights for fold in folds])
    donors = np.split(_shuffles(weights), np.cumsum([len(fold.rows) for fold in folds])[:-1])
    repeated = [fold.take(np.repeat(np.arange(len(fold.rows)), _SHUFFLES)) for fold in folds]
    copies = [
        matrix.take(np.arange(len(matrix)).repeat(_SHUFFLES), axis=0) for matrix in matrices
    ]  # `take` frees the GIL
    quiet = progress.silent()
    truth = np.concatenate([fold.truth for fold in folds])
    intact = [fold.answers(matrix, quiet) for fold, matrix in zip(folds, matrices, strict=True)]

    def answers_without(columns: list[int], place: int) -> Answers:
        """Each row's, once for every shuffle."""
        fold, copy = repeated[place], copies[place]
        if not fold.model.used_columns.intersection(columns):
            return Answers(intact[place].outputs.repeat(_SHUFFLES, axis=0), intact[place].decisions.repeat(_SHUFFLES))
        kept = copy[:, columns]
        copy[:, columns] = pooled[:, columns][donors[place].ravel()]
        answers = fold.answers(copy, quiet)
        copy[:, columns] = kept
        return answers

    measures = _measures(validation)
    keys = [measure.name for measure in measures] + ["brier"] * schema.classifies
    harm, margin = np.zeros((2, len(keys), len(names)))
    before = _losses(intact, 1, truth, weights, measures, validation)
    n_rows = metrics.effective_rows(weights, validation.weights_are_counts) / validation.design_effect
    for index, name in enumerate(names):
        progress.update(index / len(names), "Shuffling each column")
        shuffled = [answers_without(groups[name], place) for place in range(len(folds))]
        for key, added in enumerate(_losses(shuffled, _SHUFFLES, truth, weights, measures, validation) - before):
            harm[key, index], margin[key, index] = metrics.mean_with_margin(added, weights, n_rows)
    if not schema.classifies:
        harm, margin = _unit(validation) * np.array(_as_rmse(np.average(before[0], weights=weights), harm, margin))
    # A surrogate that no row needs changes nothing.
    matters = (margin + np.abs(harm)).sum(axis=0) > (1e-12 if schema.classifies else 0)
    names = tuple(compress(names, matters))
    harms, margins = (dict(zip(keys, values[:, matters], strict=True)) for values in (harm, margin))
    labels = {name: by_name[name].label for name in names if by_name[name].label}
    return Importance(names, harms, margins, len(groups) - len(names), len(weights), test_plan.method != "none", labels)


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


def _measures(validation: Validation) -> list[Measure]:
    """The leading one first."""
    if not validation.classifies:
        return [RMSE]
    ranks = not validation.decides_only and (validation.focus is not None or validation.lead.measure is AUC)
    return list(dict.fromkeys([validation.lead.measure, ACCURACY, *[AUC] * ranks]))


def _losses(
    by_fold: list[Answers],
    n_times: int,
    truth: Floats,
    weights: Floats,
    measures: list[Measure],
    validation: Validation,
) -> Floats:
    """Measures by rows, with the Brier score last for classes. Each row was answered `n_times` running."""
    answers = Answers(*map(np.concatenate, zip(*by_fold, strict=True)))
    truth, weights, losses = truth.repeat(n_times), weights.repeat(n_times), []
    unit = _unit(validation)
    for measure in measures:
        of_class = validation.judged_class(measure)
        said = measure.said(answers, of_class)
        losses.append(-measure.merit(1) * measure.merits(said / unit, truth / unit, weights, of_class))
    if validation.classifies:
        is_true = truth[:, None] == np.arange(answers.outputs.shape[1])
        losses.append(((answers.outputs - is_true) ** 2).sum(axis=1))
    return np.reshape(losses, (len(losses), -1, n_times)).mean(axis=2)


def _unit(validation: Validation) -> float:
    """A size of error whose square stays within float64."""
    return 1.0 if validation.classifies else max(validation.score, validation.baseline_score) or 1.0


def _as_rmse(mean_square: float, added: Floats, margin: Floats) -> tuple[Floats, Floats]:
    low, middle, high = (np.sqrt(np.maximum(mean_square + added + side * margin, 0)) for side in (-1, 0, 1))
    return middle - np.sqrt(mean_square), (high - low) / 2
