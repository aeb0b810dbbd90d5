"""From splits that are already chosen, and rows, to a Tree with those rows' counts and gains."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.assembly import Assembly, level_below
from engine.learn.costs import AlteredPriors
from engine.learn.growing import Grower, columns_for
from engine.learn.settings import Settings
from engine.learn.single import in_stable_order
from engine.model.questions import STAY, Split
from engine.model.tree import Stop, Tree
from engine.splits.level import HEAVIEST, Answers, Level, Splits
from engine.splits.search import Search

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
) -> tuple[Tree, list[Address]]:
    """Send the rows down `splits`. Returns the tree, and the address in `splits` that each of its nodes came from.

    A branch that gets no row is left out, and a split that is left with one branch gives its place to that branch.
    Gains are by the settings' criterion, and p-values are unadjusted. `stop` is the reason that impure leaves give.
    """
    progress, sample = progress or Progress(), in_stable_order(data, settings, sample)
    priors = AlteredPriors.of(data, settings, sample)
    grower = Grower(columns_for(data, settings, sample, progress), settings, np.arange(len(data.ranks), dtype=np.int32))
    level, assembly = Level.root(data, priors.sample(sample)), Assembly(data.schema, settings)
    widest = max((split.n_branches for split in splits.values()), default=2)
    search = Search(grower.columns, level, grower.allowed, 1, progress, widest)
    origins: list[Address] = []
    addresses: list[Address] = [()]
    while True:
        progress.check()
        chosen, below = {}, []
        gain, log_p = np.full((2, level.n_nodes), np.nan)
        for place, address in enumerate(addresses):
            rows = Level.root(data, level.items.take(np.arange(level.starts[place], level.starts[place + 1])))
            while address in splits:
                split, used = _without_empty_branches(rows, splits[address])
                if len(used) > 1:
                    chosen[place] = split
                    gain[place], log_p[place] = search.measure(place, split)
                    below += [(*address, branch) for branch in used]
                    break
                address = (*address, used[0])
            origins.append(address)
        stops = np.where(level.is_pure(), Stop.PURE, stop).astype(np.int32)
        stops[list(chosen)] = Stop.SPLIT
        descent = assembly.add(Answers(level, Splits.of(chosen, level.n_nodes)), gain, log_p, stops)
        if not chosen:
            return priors.undone(assembly.tree()), origins
        level, addresses = level_below(descent), below
        search.enter(level)


def _without_empty_branches(rows: Level, split: Split) -> tuple[Split, list[int]]:
    question, missing = split.questions[0], HEAVIEST if split.missing == STAY else split.missing
    answers = Answers(rows, Splits.of({0: split}, 1))
    taken = set(np.flatnonzero(answers.child_items).tolist())
    used = sorted(taken | ({missing} if missing >= 0 and answers.n_unanswered[0] else set())) or [0]
    number = {branch: place for place, branch in enumerate(used)}
    pairs = [(key, number[it]) for key, it in zip(question.keys, question.branches, strict=True) if it in used]
    if len(used) in (1, split.n_branches):
        return Split(split.questions, missing), used
    keys, branches = [key for key, _ in pairs], tuple(branch for _, branch in pairs)
    keys[-1] = keys[-1] if question.exact else math.inf
    missing = missing if missing < 0 else number.get(missing, HEAVIEST)
    return Split((replace(question, keys=tuple(keys), branches=branches),), missing), used
