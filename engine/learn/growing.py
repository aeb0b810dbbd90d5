"""Grows a tree level by level: which nodes stop, and which column's split each of the others takes."""

import math
from dataclasses import dataclass, fields

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Flags, Ints
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.assembly import Assembly, level_below
from engine.learn.method import TREE_SPECS
from engine.learn.settings import Settings
from engine.learn.tree_settings import least_rows
from engine.model.tree import Stop, Tree
from engine.splits.columns import Columns, learn_columns
from engine.splits.level import Answers, Level, Splits
from engine.splits.params import SplitParams
from engine.splits.search import Found, Scores, Search
from engine.splits.search_kernel import ALIKE, GAINLESS, TOO_SMALL

_SLACK = 1e-6  # rows that were shared out add up only nearly
_LISTS_PER_SORT = 3  # carrying this many sorted lists down a level takes as long as sorting one column


def columns_for(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> Columns:
    chosen = {field.name: getattr(settings, field.name) for field in fields(SplitParams)}
    chosen["handicap"] = settings.handicap and TREE_SPECS["handicap"].applies(settings)
    chosen["min_leaf"] = least_rows(settings.min_leaf, float(sample.sizes.sum()))
    return learn_columns(data, sample, SplitParams(**chosen), progress)


@dataclass(frozen=True, eq=False)
class Grower:
    columns: Columns
    settings: Settings
    allowed: Ints
    """The columns that may be split on."""
    columns_per_node: int | None = None
    all_surrogates: bool = False
    """Otherwise a split gets surrogates only if its column has missing values, which spares a second scan."""

    def grow(self, sample: Sample, progress: Progress, depth: int = 0) -> Tree:
        """`depth` is that of the node which holds `sample`."""
        data, settings = self.columns.data, self.settings
        level = Level.root(data, sample)
        search = Search(self.columns, level, self.allowed, 1 if self._draws else settings.threads, progress)
        assembly, random = Assembly(data.schema, settings), np.random.default_rng(settings.seed)
        stop = self._stops(level, depth)
        if stop[0] == Stop.SPLIT and self._keeps_lists:
            search.presort()
        expected_levels = min(math.log2(len(sample) + 1) + 2, settings.max_depth or math.inf)
        work = 0.0
        while True:
            progress.update(work / (work + max(expected_levels - work, 1) * len(level.items) / len(sample)))
            work += len(level.items) / len(sample)
            found = self._best_splits(search, stop, random)
            gain, log_p = np.full((2, level.n_nodes), np.nan)
            gain[found.nodes], log_p[found.nodes] = found.gains, found.log_ps
            descent = assembly.add(self.answers(search, level, found.splits(level.n_nodes)), gain, log_p, stop)
            if not len(found.nodes):
                return assembly.tree()
            level, depth = level_below(descent), depth + 1
            stop = self._stops(level, depth)
            goes_on = np.logical_or.reduceat(stop == Stop.SPLIT, descent.first_child[found.nodes])
            search.descend(descent, level, found.nodes[goes_on])

    def answers(self, search: Search, level: Level, splits: Splits) -> Answers:
        """Where the rows go, with surrogates added to the splits that are to have them."""
        answers, settings = Answers(level, splits), self.settings
        if settings.missing != "surrogate" or not settings.n_surrogates:
            return answers
        nodes = np.flatnonzero(splits.n_questions).astype(np.int32)
        wanted = (splits.missing[nodes] < 0) & (splits.n_children[nodes] == 2)
        if not self.all_surrogates:
            wanted &= self.columns.data.lacks_values[splits.questions.columns]
        if not wanted.any():
            return answers
        return Answers(level, search.with_surrogates(answers, nodes[wanted], settings.n_surrogates))

    @property
    def _draws(self) -> bool:
        return self.columns_per_node is not None and self.columns_per_node < len(self.allowed)

    @property
    def _keeps_lists(self) -> bool:
        rules = self.columns.rules
        if rules.discretise != "none" and rules.dynamic_intervals:
            return False
        return len(self.allowed) <= _LISTS_PER_SORT * (self.columns_per_node or len(self.allowed))

    def _stops(self, level: Level, depth: int) -> Ints:
        """Why each node needs no search. A later reason takes the place of an earlier one."""
        stop = np.zeros(level.n_nodes, np.int32)
        stop[level.size < 2 * self.columns.rules.min_leaf - _SLACK] = Stop.MIN_LEAF
        stop[level.size < self.settings.min_split - _SLACK] = Stop.MIN_SPLIT
        if self.settings.max_depth is not None and depth >= self.settings.max_depth:
            stop[:] = Stop.MAX_DEPTH
        stop[level.is_pure()] = Stop.PURE
        return stop

    def _best_splits(self, search: Search, stop: Ints, random: np.random.Generator) -> Found:
        """Fills `stop` for the nodes that turn out to have none."""
        nodes, settings = np.flatnonzero(stop == Stop.SPLIT).astype(np.int32), self.settings
        scores = search.score_drawn(nodes, self.columns_per_node or 0, random) if self._draws else search.score(nodes)
        merits = self._guarded(scores) if settings.c45_guards else scores.merits
        best = merits.max(axis=1)
        can_split = best > GAINLESS
        if not can_split.all():
            for merit, reason in ((ALIKE, Stop.NO_SPLIT), (TOO_SMALL, Stop.MIN_LEAF), (GAINLESS, Stop.NO_GAIN)):
                stop[nodes[best == merit]] = reason
        winners = (merits >= best[:, None] - self.columns.rules.tolerance).argmax(axis=1)
        found = search.describe(nodes[can_split], scores.columns[np.arange(len(nodes)), winners][can_split])
        if settings.criterion == "chi_square":
            is_weak, reason = np.exp(found.log_ps) > settings.alpha_split, Stop.NOT_SIGNIFICANT
            is_weak |= settings.alpha_split == 0
        else:
            is_weak, reason = found.gains < settings.min_gain - 1e-12, Stop.MIN_GAIN
        stop[found.nodes[is_weak]] = reason
        return found.take(np.flatnonzero(~is_weak)) if is_weak.any() else found

    def _guarded(self, scores: Scores) -> np.ndarray:
        """C4.5 admits a split only if it gains something, and about as much as the average one."""
        is_valid = scores.merits > GAINLESS
        counted = is_valid & ~self._has_too_many_values()[scores.columns]
        n_counted = counted.sum(axis=1, keepdims=True)
        average = (scores.informations * counted).sum(axis=1, keepdims=True) / np.maximum(n_counted, 1)
        is_refused = (scores.informations < average - 1e-3) | (scores.merits <= _SLACK) | (n_counted == 0)
        return np.where(is_valid & is_refused, GAINLESS, scores.merits)

    def _has_too_many_values(self) -> Flags:
        """The columns that would lift the average out of the others' reach. None, if that is all of them."""
        columns = self.columns
        too_many = columns.data.has_levels & (columns.n_present >= 0.3 * columns.total_size)
        return too_many & (not too_many[self.allowed].all())
