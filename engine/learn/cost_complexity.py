"""CART's pruning: the sequence of best subtrees as leaves grow dearer, and cross-validation to choose among them.

From Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.base.parallel import map_threads, thread_count
from engine.base.progress import Progress
from engine.base.views import FloatGrid, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.sample import Sample, assign_folds, count_units, target_design_effect
from engine.learn.growing import Grower, columns_for
from engine.learn.losses import changes_by_split, loss_on, savings_by_split, training_risks
from engine.learn.settings import Settings
from engine.learn.tree_settings import least_rows
from engine.learn.weakest_link_kernel import collapse_prices
from engine.model.pruning_path import PruningPath
from engine.model.tree import Tree

Grow = Callable[[Sample, Progress, bool], Tree]
"""The flag marks the tree that will be kept."""

_CLEAR_LEAD = 1.5  # standard errors of the difference from the bare root
_ALPHA = 0.01
_MANY_ROWS = 50_000  # from here on three folds find as good a size as ten, in a third of the time
_LOSS, _LOSS_SQUARED, _LEAD_SQUARED, _SCORE = range(4)


@dataclass(frozen=True, eq=False)
class _Fold:
    prices: Floats
    """Of the splits of the fold's tree, rising."""
    sums: FloatGrid
    """Each measure's sum over the held-out rows, when the 0, 1, 2... dearest splits are kept."""

    def at(self, prices: Floats) -> FloatGrid:
        return self.sums[:, len(self.prices) - np.searchsorted(self.prices, prices, "right")]


def sequence(tree: Tree, by_brier: bool) -> tuple[PruningPath, Floats]:
    """All the sizes, with the largest chosen; and for each, the price per leaf from which it is too large."""
    prices = _prices(tree, by_brier)
    falling = np.unique(prices[~tree.is_leaf])[::-1]
    falling = falling[np.diff(falling, prepend=np.inf) < -1e-9 * falling]
    first_step = np.where(tree.is_leaf, len(falling) + 1, np.searchsorted(-falling, -prices, "right")).astype(np.int32)
    added = np.bincount(first_step, np.maximum(tree.n_children - 1, 0), len(falling) + 2)[:-1]
    return PruningPath(tree, first_step, (1 + added.cumsum()).astype(np.int32), len(falling)), np.append(
        np.inf, falling
    )


def at_fixed_cp(tree: Tree, cp: float) -> PruningPath:
    """The sizes of the tree, with the largest chosen whose every leaf saves more than `cp` of the root's loss."""
    sizes, ceilings = sequence(tree, by_brier=False)
    root_risk = training_risks(tree, by_brier=False)[0] / tree.weight[0]
    return replace(sizes, chosen=int((ceilings > (cp + 1e-12) * root_risk).sum()) - 1)


def cross_validated(
    grower: Grower, sample: Sample, grow: Grow, progress: Progress, must_split: bool = False
) -> PruningPath:
    """The sizes of the tree that `grow` gives, with the one of least cross-validated loss chosen."""
    data, settings = grower.columns.data, grower.settings
    by_brier = settings.prune_on == "brier"
    n_folds = min(settings.prune_folds or (10 if len(sample) < _MANY_ROWS else 3), count_units(data, sample.rows))
    folds = assign_folds(data, sample.rows, n_folds, settings.seed)
    score_weights = np.ones(len(sample)) if data.weights is None else data.weights[sample.rows]
    workers = min(thread_count(settings.threads), n_folds + 1)

    # Losses are squared for their standard errors, so those of a very large or small target are scaled first.
    unit = 1.0 if data.schema.classifies else float(np.ptp(data.target[sample.rows])) ** 2 or 1.0

    def work(fold: int) -> Tree | _Fold:
        if fold < 0:
            return grow(sample, progress.part(0, 1 / (n_folds + 1)) if workers == 1 else progress.silent(), True)
        held = folds == fold
        tree = grow(sample.take(~held), progress.silent(), False)
        return _tested(tree, data, sample.take(held), score_weights[held], by_brier, unit, progress)

    tree, *tested = map_threads(work, range(-1, n_folds), workers, progress)
    assert isinstance(tree, Tree)
    sizes, ceilings = sequence(tree, by_brier)
    # Each size is tried at the geometric middle of the prices at which it is the best.
    prices = np.append(np.inf, np.sqrt(ceilings[1:]) * np.sqrt(np.append(ceilings[2:], 0))[: len(ceilings) - 1])
    # Noise saves as much loss per leaf in a fold as in the whole, which is more per unit of the fold's weight.
    prices *= n_folds / (n_folds - 1)
    sums = np.sum([fold.at(prices) for fold in tested if isinstance(fold, _Fold)], axis=0)
    means = sums / sample.weights.sum()
    loss, n_rows = np.maximum(means[_LOSS], 0), sample.weights.sum() ** 2 / (sample.weights**2 / sample.sizes).sum()
    n_rows /= target_design_effect(data, sample)
    error = np.sqrt(np.maximum(means[_LOSS_SQUARED] - loss**2, 0) / n_rows)
    best = int(np.argmax(loss <= loss.min() + 1e-12 * loss[0]))
    chosen = int(np.argmax(loss <= loss[best] + settings.standard_errors * error[best]))
    lead = loss[0] - loss[best]
    is_doubtful = lead <= _CLEAR_LEAD * np.sqrt(max(means[_LEAD_SQUARED, best] - lead**2, 0) / n_rows)
    if must_split and len(loss) > 1:
        chosen = chosen or 1 + int(np.argmin(loss[1:]))
    elif chosen and is_doubtful and not has_a_sure_split(grower, sample, progress):
        chosen = 0
    missed = np.maximum(sums[_SCORE], 0) / score_weights.sum()
    score, at_root = 1 - missed if data.schema.classifies else np.sqrt(missed), loss[0] or 1.0
    return replace(sizes, chosen=chosen, score=score, loss=loss / at_root, loss_error=error / at_root)


def has_a_sure_split(grower: Grower, sample: Sample, progress: Progress, min_leaf: int = 1) -> bool:
    """On noise, some size often wins by luck. A test that allows for every split tried tells that from a signal."""
    data = grower.columns.data
    sample = sample.scaled(np.full(len(sample), 1 / target_design_effect(data, sample)))
    min_leaf = max(least_rows(grower.settings.min_leaf or 1, float(sample.sizes.sum())), min_leaf)
    tested = Settings(criterion="chi_square", discretise="equal_frequency", min_leaf=min_leaf)
    tester = Grower(columns_for(data, tested, sample, progress), tested, grower.allowed)
    surprise = max(best.merit for best in tester.best_splits(sample, grower.allowed, progress))
    return bool(surprise > np.log(len(grower.allowed) / _ALPHA))


def _prices(tree: Tree, by_brier: bool) -> Floats:
    """Per unit of weight. -1 at a leaf."""
    risks = training_risks(tree, by_brier) / tree.weight[0]
    savings = savings_by_split(tree, risks)
    return collapse_prices(tree.parent, tree.n_children, np.where(savings > 1e-13 * risks, savings, 0))


def _tested(
    tree: Tree, data: Dataset, held: Sample, score_weights: Floats, by_brier: bool, unit: float, progress: Progress
) -> _Fold:
    truth, everyone, root = data.target[held.rows], np.arange(len(held), dtype=np.int32), np.zeros(len(held), np.int32)
    loss_at, miss_at = loss_on(tree, truth, by_brier, tree.costs), loss_on(tree, truth, False, None)
    root_loss = loss_at(root, everyone) / unit

    def measure(nodes: Ints, places: Ints) -> FloatGrid:
        progress.check()
        loss, weights = loss_at(nodes, places) / unit, held.weights[places]
        lead_squared = weights * (root_loss[places] - loss) ** 2
        return np.array(
            [weights * loss, weights * loss**2, lead_squared, score_weights[places] * miss_at(nodes, places)]
        )

    progress.check()
    prices = _prices(tree, by_brier)
    dearest = np.argsort(-prices, kind="stable")[: tree.n_nodes - tree.n_leaves]
    changes = changes_by_split(tree, data, held.rows, measure)[:, dearest]
    return _Fold(prices[dearest][::-1], np.column_stack([measure(root, everyone).sum(axis=1), changes]).cumsum(axis=1))
