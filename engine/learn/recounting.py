"""Sends rows down splits that are already chosen, for a tree with their counts and gains."""

from dataclasses import replace

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Flags, Ints
from engine.data.sample import Sample
from engine.learn.assembly import Assembly, level_below
from engine.learn.growing import Grower
from engine.model.questions import STAY, Question, Split
from engine.model.tree import Stop, Tree
from engine.splits.level import HEAVIEST, Answers, Level, Splits
from engine.splits.search import Search

_NEW_LEAF = -1


def recounted(tree: Tree, splits: Flags, stand_in: Ints, grower: Grower, sample: Sample, progress: Progress) -> Tree:
    """`stand_in` names the node that now has each node's place; of those, the ones marked in `splits` still split.

    Every node must get at least the rows that it had. A tested split keeps the statistic and p-value that chose it.
    """
    level, nodes = Level.root(grower.columns.data, sample), [int(stand_in[0])]
    search = Search(grower.columns, level, grower.allowed, 1, progress)
    assembly = Assembly(tree.schema, grower.settings)
    while True:
        progress.check()
        chosen: dict[int, Split] = {}
        children: list[int] = []
        old = np.array(nodes)
        is_old = old != _NEW_LEAF
        is_as_grown = is_old & (np.abs(level.counts - tree.counts[old]).max(axis=1) < 1e-9)
        still_splits = is_old & splits[old]
        for place in np.flatnonzero(still_splits).tolist():
            chosen[place], branches = _widened(tree.split(old[place]), level, place, grower.settings.branching)
            first = tree.first_child[old[place]]
            children += [_NEW_LEAF if branch == _NEW_LEAF else stand_in[first + branch] for branch in branches]
        stop = np.select(
            [still_splits, level.is_pure(), is_as_grown & tree.is_leaf[old]],
            [Stop.SPLIT, Stop.PURE, tree.stop[old]],
            Stop.PRUNED,
        ).astype(np.int32)
        gain, log_p = np.where(still_splits, [tree.gain[old], tree.log_p[old]], np.nan)
        answers = Answers(level, Splits.of(chosen, level.n_nodes))
        if tree.criterion != "chi_square":
            for place in np.flatnonzero(still_splits & ~is_as_grown).tolist():
                gain[place], _ = search.measure(place, chosen[place])
        descent = assembly.add(answers, gain, log_p, stop)
        if not chosen:
            return replace(assembly.tree(), costs=tree.costs)
        level, nodes = level_below(descent), children
        search.enter(level)


def _widened(split: Split, level: Level, node: int, branching: str) -> tuple[Split, list[int]]:
    """With one branch per value, new values get new branches. Also returns each branch's old number."""
    question, old = split.questions[0], list(range(split.n_branches))
    missing = HEAVIEST if split.missing == STAY else split.missing
    if branching != "multiway" or not question.exact:
        return Split(split.questions, missing), old
    values = np.unique(level.data.column(question.column, level.rows_at(node)))
    codes, branch_of = values[~np.isnan(values)].tolist(), dict(zip(question.keys, question.branches, strict=True))
    old = [branch_of.get(code, _NEW_LEAF) for code in codes]
    if missing >= 0:
        old += [] if missing in old else [missing]
        missing = old.index(missing)
    return Split((Question.groups(question.column, [[code] for code in codes]),), missing), old
