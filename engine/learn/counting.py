"""From splits that are already chosen, and rows, to a Tree with those rows' counts and gains."""

from collections.abc import Mapping

import numpy as np

from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.costs import AlteredPriors
from engine.learn.growing import Grower, columns_for
from engine.learn.recounting import followed
from engine.learn.settings import Settings
from engine.learn.single import in_stable_order
from engine.model.questions import Split
from engine.model.tree import Stop, Tree

Address = tuple[int, ...]
"""The branches that lead to a node, as `Tree.address` gives them. The root's is ()."""


def splits_of(tree: Tree, node: int = 0) -> dict[Address, Split]:
    """The splits from `node` down, by their address from there."""
    found: list[tuple[Address, int]] = [((), node)]
    for address, parent in found:
        found += [((*address, branch), child) for branch, child in enumerate(tree.children(parent))]
    return {address: tree.split(at) for address, at in found if not tree.is_leaf[at]}


def counted_tree(
    data: Dataset,
    settings: Settings,
    sample: Sample,
    splits: Mapping[Address, Split],
    stop: Stop = Stop.BY_HAND,
    progress: Progress | None = None,
    lists_all: bool = False,
) -> tuple[Tree, list[Address]]:
    """Send the rows down `splits`. Returns the tree, and the address in `splits` that each of its nodes came from.

    A branch that gets no row is left out, and a split that is left with one branch gives its place to that branch.
    Gains are by the settings' criterion, and p-values are unadjusted. `stop` is the reason that impure leaves give.
    `lists_all` is as in `followed`.
    """
    progress, sample = progress or Progress(), in_stable_order(data, settings, sample)
    priors = AlteredPriors.of(data, settings, sample)
    grower = Grower(columns_for(data, settings, sample, progress), settings, np.arange(len(data.ranks), dtype=np.int32))
    root: Address = ()
    tree, origins = followed(
        grower, priors.sample(sample), root, splits.get, _below, stop, progress, lists_all=lists_all
    )
    return priors.undone(tree), origins


def _below(address: Address, branch: int) -> Address:
    return (*address, branch)
