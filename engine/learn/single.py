"""One tree from start to finish: grown, then pruned as the settings say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.progress import Progress
from engine.base.wording import count, listing, percent, quoted
from engine.data.dataset import Dataset
from engine.data.sample import Sample, hold_out, in_content_order
from engine.learn import cost_complexity, pessimistic
from engine.learn.costs import AlteredPriors
from engine.learn.growing import Grower, columns_for
from engine.learn.recounting import recounted
from engine.learn.reduced_error import splits_that_help
from engine.learn.settings import Settings
from engine.model.pruning_path import PruningPath
from engine.model.tree import Tree
from engine.splits.rules import MOST_MERGED_VALUES

_FEWEST_TO_VALIDATE = 30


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
    grower = Grower(columns_for(data, settings, sample, progress), settings, allowed, columns_per_node)
    return fit_with(grower, AlteredPriors.of(data, settings, sample), sample, progress)


def in_stable_order(data: Dataset, settings: Settings, sample: Sample) -> Sample:
    """Sums of whole numbers are exact. Others are taken in an order that the table's sorting does not change."""
    is_plain = not (settings.costs or settings.balance_classes)
    is_exact = data.schema.classifies and is_plain and (sample.weights == np.floor(sample.weights)).all()
    if is_exact and not (settings.missing == "fractional" and data.has_missing):
        return sample
    return sample.take(in_content_order(data, sample.rows))


def fit_with(grower: Grower, priors: AlteredPriors, sample: Sample, progress: Progress, depth: int = 0) -> TreeFit:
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

    def grow(rows: Sample, stage: Progress, is_kept: bool, threads: int | None = 1) -> Tree:
        own = replace(kept if is_kept else grower, settings=replace(settings, threads=threads))
        if rows is not sample and not depth:  # nothing may be learned from the rows that will test it
            own = replace(own, columns=columns_for(data, settings, rows, stage))
        tree = own.grow(rows, stage, depth)
        return priors.deciding(pessimistic.without_idle_splits(tree) if settings.c45_guards else tree)

    sizes = None
    if pruning == "cost_complexity":
        if settings.cp is None:
            stage = progress.part(0, 1, "Growing the tree and finding its best size")
            sizes = cost_complexity.cross_validated(grower, sample, grow, stage)
        else:
            sizes = cost_complexity.at_fixed_cp(grow(sample, progress, True, settings.threads), settings.cp)
        sizes = replace(sizes, largest=priors.undone(sizes.largest))
        tree = sizes.tree(sizes.chosen)
    elif pruning == "reduced_error":
        held = hold_out(data, sample.rows, settings.prune_share, settings.seed)
        tree = grow(sample.take(~held), progress, True, settings.threads)
        splits, stand_in = splits_that_help(tree, data, sample.take(held)), np.arange(tree.n_nodes, dtype=np.int32)
        tree = priors.undone(recounted(tree, splits, stand_in, grower, sample, progress))
        remarks.append(f"{percent(held.mean())} of the rows were set aside to prune on. The counts include them.")
    else:
        tree = grow(sample, progress.part(0, 1, "Growing the tree"), True, settings.threads)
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
