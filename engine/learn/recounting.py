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
        stop = np.where(level.is_pure(), Stop.PURE, Stop.PRUNED).astype(np.int32)
        is_as_grown = np.abs(level.counts - tree.counts[nodes]).max(axis=1) < 1e-9
        for place, node in enumerate(nodes):
            if node != _NEW_LEAF and splits[node]:
                chosen[place], branches = _widened(tree.split(node), level, place, grower.settings.branching)
                children += [_NEW_LEAF if it == _NEW_LEAF else stand_in[tree.first_child[node] + it] for it in branches]
                stop[place] = Stop.SPLIT
            elif node != _NEW_LEAF and tree.stop[node] not in (Stop.SPLIT, Stop.PURE):
                stop[place] = (
                    tree.stop[node] if is_as_grown[place] or tree.stop[node] == Stop.MAX_DEPTH else stop[place]
                )
        answers = Answers(level, Splits.of(chosen, level.n_nodes))
        gain, log_p = np.full((2, level.n_nodes), np.nan)
        for place in chosen:
            node = nodes[place]
            if tree.criterion == "chi_square" or is_as_grown[place]:
                gain[place], log_p[place] = tree.gain[node], tree.log_p[node]
            else:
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
    values = np.unique(level.data.column(question.column, level.sample_at(node).rows))
    codes, branch_of = values[~np.isnan(values)].tolist(), dict(zip(question.keys, question.branches, strict=True))
    old = [branch_of.get(code, _NEW_LEAF) for code in codes]
    if missing >= 0:
        old += [] if missing in old else [missing]
        missing = old.index(missing)
    return Split((Question.groups(question.column, [[code] for code in codes]),), missing), old
