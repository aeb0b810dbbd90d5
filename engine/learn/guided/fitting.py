"""The guided tree from start to finish: round bins, a guide, a search on its estimates, and a test on the real rows."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.parallel import map_threads
from engine.base.progress import Progress
from engine.base.views import Floats
from engine.base.wording import count, listing, quoted
from engine.data.dataset import Dataset
from engine.data.groups import design_effect
from engine.data.sample import Sample, class_totals, in_content_order, sample_for, units_of
from engine.learn.costs import AlteredPriors
from engine.learn.counting import counted_tree
from engine.learn.ensembles.booster import Problem
from engine.learn.ensembles.boosting import standardised
from engine.learn.guided.candidates import Candidates, borne_out
from engine.learn.guided.evidence_kernel import SplitTest
from engine.learn.guided.guide import Guidance, fit_guide
from engine.learn.guided.params import LOOK_AHEAD, SearchLimits
from engine.learn.guided.search_kernel import LookAhead
from engine.learn.guided.sizes import TreeMaker, best_sizes
from engine.learn.guided.thresholds import round_bins
from engine.learn.leaf_budget import about_classes
from engine.learn.method import Fit, Method
from engine.learn.settings import Settings
from engine.learn.tree_settings import least_rows
from engine.model.focus import default_focus
from engine.model.pruning_path import PruningPath, TreesOnDemand
from engine.model.tree import Stop, Tree
from engine.splits.criteria import CRITERIA

MOST_LEAVES = 100
_FEW_ROWS = 100
_FEWEST_COLUMNS = 16
_SLIGHTEST = 40
"""A split is too slight if this many times the budget of such splits would not explain the guide's estimates."""
_SHARED_WORK = 30_000
"""Rows times columns from which the root's candidates are worth searching side by side."""


def fit_guided(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> Fit:
    """The best tree within the leaf budget, and that of each smaller size. `value` holds the rates to expect."""
    max_leaves = settings.max_leaves or MOST_LEAVES
    if max_leaves > MOST_LEAVES:
        raise CoppiceError(f"A guided tree has at most {MOST_LEAVES} leaves. For a larger tree, use CART.")
    sample = sample.take(in_content_order(data, sample.rows))
    targets, centre, scale = data.target[sample.rows], 0.0, 1.0
    if targets.min() == targets.max():
        return Fit(counted_tree(data, settings, sample, {}, Stop.PURE)[0])
    if not data.schema.classifies:
        targets, centre, scale = standardised(targets, sample.weights)
    strips, bins = round_bins(data, sample, progress.part(0, 0.05, "Finding round thresholds"))
    problem, units = Problem(strips, bins, sample, targets, len(data.schema.classes)), units_of(data, sample.rows)
    effect = design_effect(targets, sample.weights, units)
    guidance = fit_guide(problem, centre, scale, effect, settings.seed, progress.part(0.05, 0.7, "Fitting the guide"))

    priors, totals = AlteredPriors.of(data, settings, sample).factors, class_totals(data, sample)
    # Two classes count equally, so that the rarer is ranked well. More count as the costs and balancing say.
    factors = totals.mean() / totals if len(totals) == 2 else priors
    amounts = _amounts(guidance.estimates, factors, problem)
    limits = _limits(settings, max_leaves, amounts, problem)
    stage = progress.part(0.7, 1, "Searching for the best tree")
    new_test = partial(SplitTest, problem, priors, units, limits)
    candidates = _search(problem, guidance, amounts, new_test, limits, settings.threads, stage)
    allowed, holds = borne_out(candidates, np.array([it.is_nominal for it in strips]), data.schema.classifies)
    n_leaves, chosen, on_left = best_sizes(candidates, allowed, holds, max_leaves)

    if data.schema.classifies:
        means = np.maximum(candidates.sums[:, :-1], 0) / factors
        means /= means.sum(axis=1, keepdims=True)
    else:
        means = candidates.sums[:, :1] / candidates.sums[:, 1:2] * scale + centre
    effect *= float((sample.weights**2 / sample.sizes).sum() / sample.weights.sum())
    could_split = np.isin(np.arange(len(means)), candidates.parent[holds])
    leading = default_focus(data.schema.classes, class_totals(data, sample_for(data))) if problem.n_classes else 0
    maker = TreeMaker(
        data, settings, sample, strips, candidates, limits, means, leading, effect, could_split, chosen, on_left
    )
    sizes = PruningPath.of_trees(TreesOnDemand(len(n_leaves), lambda step: maker.tree(int(n_leaves[step]))), n_leaves)
    return Fit(sizes.largest, sizes, _remarks(sizes.largest, max_leaves), guidance.guide.outputs)


def _amounts(estimates: Floats, factors: Floats, problem: Problem) -> Floats:
    """What each row adds to a cell of the search."""
    weights, sizes = problem.sample.weights[:, None], problem.sample.sizes[:, None]
    parts = [estimates * factors * weights, sizes] if problem.n_classes else [estimates * weights, weights, sizes]
    return np.ascontiguousarray(np.hstack(parts))


def _limits(settings: Settings, max_leaves: int, amounts: Floats, problem: Problem) -> SearchLimits:
    sums = amounts[:, :-1] if problem.n_classes else amounts[:, :1]
    weights = sums.sum(axis=1) if problem.n_classes else amounts[:, 1]
    spread = ((sums**2).sum(axis=1) / weights).sum() - (sums.sum(axis=0) ** 2).sum() / weights.sum()
    min_leaf = least_rows(settings.min_leaf, float(problem.sample.sizes.sum()))
    return SearchLimits(
        criterion=CRITERIA[settings.criterion],
        min_gain=settings.min_gain,
        alpha_split=settings.alpha_split,
        max_depth=min(max_leaves - 1, max_leaves if settings.max_depth is None else settings.max_depth),
        min_leaf=min_leaf,
        min_split=max(settings.min_split, 2 * min_leaf),
        least_spread=max(spread / (_SLIGHTEST * max(max_leaves, 12)), 1e-12 * weights.sum()),
        n_columns=max(max_leaves, _FEWEST_COLUMNS),
        most_splits=math.prod(LOOK_AHEAD[1:]) * (_SLIGHTEST * max(max_leaves, 12) + 8),
    )


def _search(
    problem: Problem,
    guidance: Guidance,
    amounts: Floats,
    new_test: Callable[[], SplitTest],
    limits: SearchLimits,
    threads: int | None,
    progress: Progress,
) -> Candidates:
    columns = np.sort(np.argsort(-guidance.gains, kind="stable")[: limits.n_columns])
    bins = np.ascontiguousarray(problem.bins[columns].T)
    n_bins = np.array([len(problem.strips[column].lowest) + 1 for column in columns], np.int32)
    is_nominal = np.array([problem.strips[column].is_nominal for column in columns])

    def below(root_rank: int) -> LookAhead:
        search = LookAhead(bins, n_bins, is_nominal, amounts, new_test(), limits)
        search.run(root_rank, progress)
        return search

    searches = map_threads(below, range(LOOK_AHEAD[0]), threads if bins.size >= _SHARED_WORK else 1, progress)
    return Candidates.joined(searches, columns)


def _remarks(tree: Tree, max_leaves: int) -> tuple[str, ...]:
    present = np.flatnonzero(tree.counts[0])
    if tree.n_leaves == 1 and tree.rows[0] < _FEW_ROWS:
        return (
            f"{count(tree.rows[0], 'row')} are too few to tell a pattern from chance here. "
            "CART can still describe these very rows.",
        )
    if tree.n_leaves == 1 or not 2 < len(present) <= max_leaves:
        return about_classes(tree, max_leaves)
    unsaid = [quoted(tree.schema.classes[it]) for it in np.setdiff1d(present, tree.prediction[tree.is_leaf])]
    return (f"No leaf predicts {listing(unsaid, 'or', most=4)}.",) if unsaid else ()


GUIDED = Method(
    name="guided",
    title="Guided",
    fit=fit_guided,
    reads=("base", "criterion", "min_gain", "alpha_split", "max_depth", "min_split", "min_leaf", "max_leaves"),
    defaults={"criterion": "entropy", "max_leaves": 12, "min_leaf": "2%", "max_depth": 6},
    has_guide=True,
)
