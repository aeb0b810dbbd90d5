"""One tree from start to finish: grown, then pruned as the settings say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.progress import Progress
from engine.base.wording import count, listing, percent, quoted
from engine.data.dataset import Dataset
from engine.data.sample import Sample, class_totals, hold_out, in_content_order, target_design_effect
from engine.learn import cost_complexity, pessimistic
from engine.learn.costs import AlteredPriors
from engine.learn.growing import Grower, columns_for
from engine.learn.method import TREE_SPECS
from engine.learn.recounting import recounted
from engine.learn.reduced_error import splits_that_help
from engine.learn.settings import Settings
from engine.model.pruning_path import PruningPath
from engine.model.surgery import collapsed
from engine.model.tree import Stop, Tree
from engine.splits.criteria import CRITERIA
from engine.splits.params import MOST_MERGED_VALUES

_FEWEST_TO_VALIDATE = 30
_FEWEST_EXPECTED = 5  # rows of the rarer classes in a branch, for chi-square's p-value to hold (Cochran's rule)
_BROAD_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class TreeFit:
    tree: Tree
    sizes: PruningPath | None = None
    """Only if pruning worked them out."""
    remarks: tuple[str, ...] = ()


def fit_tree(
    data: Dataset,
    settings: Settings,
    sample: Sample,
    progress: Progress,
    columns: Sequence[int] | None = None,
    columns_per_node: int | None = None,
) -> TreeFit:
    """The tree splits only on `columns`; each node chooses among `columns_per_node` of those, drawn at random."""
    allowed = np.array(range(len(data.ranks)) if columns is None else columns, np.int32)
    sample = in_stable_order(data, settings, sample)
    # A test must not take a group's rows for independent ones, so each counts as only a part of a row.
    effect = target_design_effect(data, sample) if CRITERIA[settings.criterion].is_test else 1.0
    sample = sample if effect == 1 else sample.scaled(np.full(len(sample), 1 / effect))
    grower = Grower(columns_for(data, settings, sample, progress), settings, allowed, columns_per_node)
    priors = AlteredPriors.of(data, settings, sample)
    fit = fit_with(grower, priors, sample, progress)
    if fit.sizes and fit.tree.n_leaves == 1 < len(fit.sizes) and settings.cp is None and settings.prune_on == "brier":
        fit = _with_broad_leaves(grower, priors, sample, progress) or fit
    if effect == 1:
        return fit
    sizes = fit.sizes and replace(fit.sizes, largest=_scaled(fit.sizes.largest, effect))
    return replace(fit, tree=_scaled(fit.tree, effect), sizes=sizes)


def _with_broad_leaves(grower: Grower, priors: AlteredPriors, sample: Sample, progress: Progress) -> TreeFit | None:
    """A second try, if pruning left nothing although the root has a significant split.

    With a rare class or a weak signal, the best splits part off a few rows by luck, and none of them survives pruning.
    """
    data, n_rows = grower.columns.data, float(sample.sizes.sum())
    totals = class_totals(data, sample)
    minority = 1 - totals.max() / totals.sum() if data.schema.classifies else 1.0
    if not cost_complexity.has_a_sure_split(grower, sample, progress, math.ceil(_FEWEST_EXPECTED / minority)):
        return None
    settings = replace(grower.settings, min_leaf=max(grower.settings.min_leaf or 1, math.ceil(_BROAD_SHARE * n_rows)))
    broad = replace(grower, columns=columns_for(data, settings, sample, progress), settings=settings)
    fit = fit_with(broad, priors, sample, progress.silent(), must_split=True)
    remark = f"The pattern is faint, so each leaf was given at least {percent(_BROAD_SHARE)} of the rows."
    return replace(fit, remarks=(*fit.remarks, remark)) if fit.tree.n_leaves > 1 else None


def _scaled(tree: Tree, times: float) -> Tree:
    counts, missing_rows = (np.round(it * times, 6) for it in (tree.counts, tree.missing_rows))
    return replace(tree, counts=counts, missing_rows=missing_rows, weight=tree.weight * times)


def _passing_the_root_test(tree: Tree, grower: Grower) -> Tree:
    """Of many columns of noise, one often looks significant. A bare root, unless its split allows for them all."""
    settings, n_tried = grower.settings, grower.columns_per_node or len(grower.allowed)
    is_tested = settings.root_test and TREE_SPECS["root_test"].applies(settings)
    if is_tested and min(n_tried * np.exp(tree.log_p[0]), 1) > settings.alpha_split:
        return collapsed(tree, np.zeros(tree.n_nodes, bool), Stop.NOT_SIGNIFICANT)
    return tree


def in_stable_order(data: Dataset, settings: Settings, sample: Sample) -> Sample:
    """Sums of whole numbers are exact. Others are taken in an order that the table's sorting does not change."""
    is_plain = not (settings.costs or settings.balance_classes)
    is_exact = data.schema.classifies and is_plain and (sample.weights == np.floor(sample.weights)).all()
    is_exact = is_exact and sample.weights.sum() < 2**26  # their squares, too
    if is_exact and not (settings.missing == "fractional" and data.has_missing):
        return sample
    return sample.take(in_content_order(data, sample.rows))


def fit_with(
    grower: Grower, priors: AlteredPriors, sample: Sample, progress: Progress, depth: int = 0, must_split: bool = False
) -> TreeFit:
    """`depth` is that of the node which holds `sample`."""
    data, settings, sample = grower.columns.data, grower.settings, priors.sample(sample)
    kept = replace(grower, all_surrogates=settings.pruning != "none")
    pruning, remarks = settings.pruning, []
    needs_rows = pruning == "reduced_error" or (pruning == "cost_complexity" and settings.cp is None)
    if needs_rows and len(sample) < _FEWEST_TO_VALIDATE and not depth:
        pruning = "none"
        remarks.append(f"The tree is not pruned: {count(len(sample), 'row')} are too few to test a size on.")
    elif needs_rows and len(sample) < 2:
        pruning = "none"

    def grow(rows: Sample, stage: Progress, is_kept: bool) -> Tree:
        own = kept if is_kept else grower
        if rows is not sample and not depth:  # nothing may be learned from the rows that will test it
            columns = columns_for(data, settings, rows, stage)
            is_same = columns.params == own.columns.params and not columns.params.learns_from_rows
            own = own if is_same else replace(own, columns=columns)
        tree = own.grow(rows, stage, depth)
        if not depth and max(len(rows), rows.sizes.sum()) >= _FEWEST_TO_VALIDATE:
            tree = _passing_the_root_test(tree, own)
        return priors.deciding(pessimistic.without_idle_splits(tree) if settings.c45_guards else tree)

    sizes = None
    if pruning == "cost_complexity":
        if settings.cp is None:
            stage = progress.part(0, 1, "Growing the tree and finding its best size")
            sizes = cost_complexity.cross_validated(grower, sample, grow, stage, must_split)
        else:
            sizes = cost_complexity.at_fixed_cp(grow(sample, progress, True), settings.cp)
        sizes = replace(sizes, largest=priors.undone(sizes.largest))
        tree = sizes.tree(sizes.chosen)
    elif pruning == "reduced_error":
        held = hold_out(data, sample.rows, settings.prune_share, settings.seed)
        tree = grow(sample.take(~held), progress, True)
        splits, stand_in = splits_that_help(tree, data, sample.take(held)), np.arange(tree.n_nodes, dtype=np.int32)
        tree = priors.undone(recounted(tree, splits, stand_in, grower, sample, progress))
        remarks.append(f"{percent(held.mean())} of the rows were set aside to prune on. The counts include them.")
    else:
        tree = grow(sample, progress.part(0, 1, "Growing the tree"), True)
        tree = priors.undone(pessimistic.pruned(tree, grower, sample, progress) if pruning == "pessimistic" else tree)
    return TreeFit(tree, sizes, (*remarks, *_about_pooling(tree, settings)))


def sizes_of(tree: Tree) -> PruningPath:
    """The pruning sequence of any tree, with the tree itself as the chosen size."""
    return cost_complexity.sequence(tree, by_brier=True)[0]


def _about_pooling(tree: Tree, settings: Settings) -> list[str]:
    if settings.branching != "merged":
        return []
    names = [quoted(it.name) for it in tree.schema.columns if len(it.levels) > MOST_MERGED_VALUES]
    pooled = f"Where a node held over {MOST_MERGED_VALUES} values of {listing(names, 'or', most=5)}"
    return [f"{pooled}, the rarest (or, if ordered, neighbours) were pooled before merging."] if names else []
