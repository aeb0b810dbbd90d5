"""Sends rows down splits that are already chosen, for a tree with their counts and gains."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Flags, Floats, Ints
from engine.data.sample import Sample
from engine.learn.growing import Grower
from engine.model.questions import STAY, Question, Split
from engine.model.tree import Stop, Tree
from engine.splits.criteria import CRITERIA
from engine.splits.params import HEAVIEST

Origin = TypeVar("Origin")
_NEW = -1


def followed(
    grower: Grower,
    sample: Sample,
    root: Origin,
    split_at: Callable[[Origin], Split | None],
    below: Callable[[Origin, int], Origin],
    stop: Stop,
    progress: Progress,
    widens: bool = False,
    lists_all: bool = False,
) -> tuple[Tree, list[Origin]]:
    """The tree of the splits that `split_at` gives, from `root` down, and the origin of each of its nodes.

    A branch that gets no row is left out, and a split that is left with one branch gives its place to that branch.
    If it `widens`, a split with a branch per value gets one for each new value, whose origin is `below(origin, -1)`.
    If it `lists_all`, a category that a split does not name joins the branch of missing values, or else the largest.
    """
    origins = [root]
    with grower.opened(sample, progress.silent()) as growth:
        while (node := growth.node) >= 0:
            progress.check()
            if (split := split_at(origins[node])) is None:
                growth.leave(stop)
                continue
            split = replace(split, missing=HEAVIEST) if split.missing == STAY else split
            n_unanswered, *n_items = growth.reach(split)
            if lists_all and n_unanswered and split.questions[0].exact:
                split = _listing(split, grower.columns.data.column(split.column, growth.rows()), n_items)
                n_unanswered, *n_items = growth.reach(split)
            if widens and n_unanswered and split.questions[0].exact:
                split, branches = _widened(split, grower.columns.data.column(split.column, growth.rows()))
            else:
                split, branches = _narrowed(split, n_items, n_unanswered)
            if len(branches) == 1:
                origins[node] = below(origins[node], branches[0])
            else:
                origins += [below(origins[node], branch) for branch in branches]
                growth.split_by(split)
        return grower.tree_of(growth), [origins[node] for node in growth.order()]


def recounted(tree: Tree, splits: Flags, stand_in: Ints, grower: Grower, sample: Sample, progress: Progress) -> Tree:
    """`stand_in` names the node that now has each node's place; of those, the ones marked in `splits` still split.

    Every node must get at least the rows that it had. A tested split keeps the statistic and p-value that chose it.
    """
    new, origins = followed(
        grower,
        sample,
        int(stand_in[0]),
        lambda node: tree.split(node) if node != _NEW and splits[node] else None,
        lambda node, branch: _NEW if branch == _NEW else int(stand_in[tree.first_child[node] + branch]),
        Stop.PRUNED,
        progress,
        widens=grower.settings.branching == "multiway",
    )
    old = np.array(origins)
    is_as_grown = (old != _NEW) & (np.abs(new.counts - tree.counts[old]).max(axis=1) < 1e-9)
    keeps_gain = ~new.is_leaf & (is_as_grown | CRITERIA[tree.criterion].is_test)
    gain, log_p = np.where(keeps_gain, [tree.gain[old], tree.log_p[old]], [new.gain, new.log_p])
    stop = np.where(is_as_grown & tree.is_leaf[old], tree.stop[old], new.stop)
    return replace(new, gain=gain, log_p=log_p, stop=stop, costs=tree.costs)


def _narrowed(split: Split, n_items: list[int], n_unanswered: int) -> tuple[Split, list[int]]:
    """Without the branches that get no item. Also returns the old number of each that is left."""
    used = [branch for branch, n in enumerate(n_items) if n or (branch == split.missing and n_unanswered)] or [0]
    if all(n_items) or len(used) == 1:
        return split, used
    question, number = split.questions[0], {branch: place for place, branch in enumerate(used)}
    pairs = [(key, number[it]) for key, it in zip(question.keys, question.branches, strict=True) if it in number]
    keys, branches = [key for key, _ in pairs], tuple(branch for _, branch in pairs)
    keys[-1] = keys[-1] if question.exact else math.inf
    missing = split.missing if split.missing < 0 else number.get(split.missing, HEAVIEST)
    return Split((replace(question, keys=tuple(keys), branches=branches),), missing), used


def _listing(split: Split, values: Floats, n_items: list[int]) -> Split:
    question, joined = split.questions[0], split.missing if split.missing >= 0 else int(np.argmax(n_items))
    branch_of = dict.fromkeys(np.unique(values[~np.isnan(values)]).tolist(), joined)
    keys, branches = zip(
        *sorted((branch_of | dict(zip(question.keys, question.branches, strict=True))).items()), strict=True
    )
    return replace(split, questions=(replace(question, keys=keys, branches=branches), *split.questions[1:]))


def _widened(split: Split, values: Floats) -> tuple[Split, list[int]]:
    """With a branch for each of the values. Also returns each branch's old number."""
    question, missing = split.questions[0], split.missing
    codes = np.unique(values[~np.isnan(values)]).tolist()
    branch_of = dict(zip(question.keys, question.branches, strict=True))
    old = [branch_of.get(code, _NEW) for code in codes]
    if missing >= 0:
        old += [] if missing in old else [missing]
        missing = old.index(missing)
    return Split((Question.groups(question.column, [[code] for code in codes]),), missing), old
