"""Runs the split searches over a level's nodes, on as many threads as are worth it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.base.memory import require_memory
from engine.base.parallel import map_threads, thread_count
from engine.base.progress import Progress
from engine.base.views import FloatGrid, Floats, Indices, IntGrid, Ints
from engine.model.questions import SPREAD, STAY, Questions, Split
from engine.splits.columns import Columns
from engine.splits.level import HEAVIEST, Answers, Descent, Level, Splits
from engine.splits.lists_kernel import Mover
from engine.splits.question_kernel import QuestionWriter
from engine.splits.scorer_kernel import whole_logs
from engine.splits.search_kernel import ALIKE, Searcher
from engine.splits.surrogate_kernel import SurrogateSearch

_CELLS_AT_ONCE = 2_000_000  # between two looks at Cancel
_CELLS_FOR_A_THREAD = 150_000


@dataclass(frozen=True, eq=False)
class Scores:
    """Nodes by the columns that they tried."""

    columns: IntGrid
    merits: FloatGrid
    informations: FloatGrid
    """Filled only for C4.5's guards."""


@dataclass(frozen=True, eq=False)
class Found:
    """One split for each of `nodes`."""

    nodes: Ints
    gains: Floats
    log_ps: Floats
    n_branches: Ints
    missing: Ints
    questions: Questions
    branches: Ints
    """For each item of the level; -1 if it lacks the value."""

    def take(self, places: Indices) -> "Found":
        return Found(
            self.nodes[places],
            self.gains[places],
            self.log_ps[places],
            self.n_branches[places],
            self.missing[places],
            self.questions.take(places),
            self.branches,
        )

    def splits(self, n_nodes: int) -> Splits:
        n_children, missing = np.zeros(n_nodes, np.int32), np.full(n_nodes, STAY, np.int32)
        n_children[self.nodes], missing[self.nodes] = self.n_branches, self.missing
        return Splits(n_children, np.minimum(n_children, 1), self.questions, missing, self.branches)


class Search:
    def __init__(
        self, columns: Columns, root: Level, allowed: Ints, threads: int | None, progress: Progress, n_branches: int = 2
    ) -> None:
        """`n_branches` is the most that a split given to `measure` will have, beyond one for each value."""
        self._columns, self._allowed, self._progress = columns, allowed, progress
        data, rules, n_items = columns.data, columns.rules, len(root.items)
        self._slots = np.zeros(len(data.ranks), np.int32)
        self._slots[allowed] = np.arange(len(allowed))
        self._most_keys = np.where(
            data.has_levels, data.n_values, 2 if rules.discretise == "none" else rules.n_intervals
        )
        most_runs = max(min(int(self._most_keys.max()), n_items) + 1, n_branches)
        n_threads = max(min(thread_count(threads), len(allowed), n_items * len(allowed) // _CELLS_FOR_A_THREAD), 1)
        require_memory(8 * n_threads * most_runs * data.schema.n_outputs, "Ignore the columns with the most values.")
        logs = whole_logs(n_items if rules.criterion in ("entropy", "gain_ratio") else 0)
        self._searchers = [Searcher(columns, n_items, most_runs, logs, progress) for _ in range(n_threads)]
        self._lists: IntGrid | None = None
        self.enter(root)

    def enter(self, level: Level) -> None:
        self._level = level
        for searcher in self._searchers:
            searcher.segment.enter(level, self._lists, self._slots)

    def presort(self) -> None:
        """Sort the root by every column, and keep that order from here on. Otherwise each search sorts for itself."""
        lists = self._new_lists(len(self._level.items))
        self._in_pieces(lambda it, first, end: it.segment.fill_lists(self._allowed[first:end], lists[first:end]), 3)
        self._lists = lists
        self.enter(self._level)

    def descend(self, descent: Descent, below: Level, nodes: Ints) -> None:
        """Only the children of `nodes` will be searched."""
        if (lists := self._lists) is not None:
            moved = self._new_lists(len(below.items)) if descent.n_spread.any() else lists
            self._in_pieces(lambda _, first, end: Mover(descent, lists, moved).move(nodes, first, end))
            self._lists = moved
        self.enter(below)

    def score(self, nodes: Ints) -> Scores:
        scores = self._blank_scores(np.broadcast_to(self._allowed, (len(nodes), len(self._allowed))))
        self._in_pieces(lambda searcher, first, end: searcher.score(nodes, self._allowed, first, end, scores))
        return scores

    def score_drawn(self, nodes: Ints, per_node: int, random: np.random.Generator) -> Scores:
        scores = self._blank_scores(np.zeros((len(nodes), per_node), np.int32))
        self._searchers[0].score_drawn(nodes, self._allowed.copy(), random.integers(1, 2**31 - 1, len(nodes)), scores)
        return scores

    def describe(self, nodes: Ints, columns: Ints) -> Found:
        """The splits behind these scores."""
        drafts, n_splits = self._drafts(nodes, columns), len(nodes)
        missing = np.full(n_splits, SPREAD if self._columns.rules.missing == "fractional" else HEAVIEST, np.int32)
        gains, log_ps, n_branches = np.empty(n_splits), np.empty(n_splits), np.empty(n_splits, np.int32)
        branches = np.full(len(self._level.items), -1, np.int32)
        found = Found(nodes, gains, log_ps, n_branches, missing, drafts.questions(), branches)
        self._searchers[0].describe(columns, drafts, found)
        return replace(found, questions=drafts.questions())

    def measure(self, node: int, split: Split) -> tuple[float, float]:
        """The gain and the unadjusted log p-value of a split that was not searched for."""
        level, question = self._level, split.questions[0]
        branches = question.answer(level.data.column(question.column, level.rows_at(node)))
        is_a_value = self._columns.rules.missing == "value" or split.missing not in question.branches
        if is_a_value and split.missing >= 0:
            branches[branches < 0] = split.missing
        return self._searchers[0].measure_given(node, branches, split.n_branches)

    def with_surrogates(self, answers: Answers, nodes: Ints, most: int) -> Splits:
        """`answers` are to splits without surrogates, which each of `nodes` now gets, best first."""
        splits, weights = answers.splits, self._level.items.weights
        leanings = np.array([1.0, -1.0, 0.0])[answers.branches] * weights
        margins = np.empty((len(nodes), len(self._allowed)))
        self._in_pieces(
            lambda it, first, end: SurrogateSearch(it.segment, leanings).score(
                nodes, self._allowed, first, end, margins
            )
        )
        owners = np.flatnonzero(splits.n_questions)
        margins[np.arange(len(nodes)), self._slots[splits.questions.columns[np.searchsorted(owners, nodes)]]] = 0
        best = np.argsort(-margins.round(11), axis=1, kind="stable")[:, :most]
        places, ranks = np.nonzero(np.take_along_axis(margins, best, axis=1) > 1e-10)
        nodes, columns = nodes[places], self._allowed[best[places, ranks]]
        drafts = self._drafts(nodes, columns)
        SurrogateSearch(self._searchers[0].segment, leanings).describe(nodes, columns, drafts)
        owners = np.concatenate([owners, nodes])
        questions = Questions.joined([splits.questions, drafts.questions()]).take(np.argsort(owners, kind="stable"))
        n_questions = np.bincount(owners, minlength=self._level.n_nodes).astype(np.int32)
        return Splits(splits.n_children, n_questions, questions, splits.missing, answers.branches)

    def _blank_scores(self, columns: IntGrid) -> Scores:
        informations = np.zeros(columns.shape if self._columns.rules.c45_guards else (0, 0))
        return Scores(columns, np.full(columns.shape, ALIKE), informations)

    def _drafts(self, nodes: Ints, columns: Ints) -> QuestionWriter:
        starts, most_keys = self._level.starts, self._most_keys[columns]
        room = np.where(
            self._columns.data.is_ordered[columns], most_keys, np.minimum(most_keys, starts[nodes + 1] - starts[nodes])
        )
        return QuestionWriter(self._searchers[0].segment, self._columns, len(nodes), int(room.sum()))

    def _new_lists(self, n_items: int) -> IntGrid:
        require_memory(4 * len(self._allowed) * n_items, "Use fewer rows or columns, or fewer threads.")
        return np.empty((len(self._allowed), n_items), np.int32)

    def _in_pieces(self, work: Callable[[Searcher, int, int], object], effort: int = 1) -> None:
        """Share the allowed columns out among the threads. `work` gets a range of them."""
        n_columns, n_items = len(self._allowed), len(self._level.items)
        n_threads = max(min(len(self._searchers), n_columns * n_items // _CELLS_FOR_A_THREAD), 1)
        at_once = max(_CELLS_AT_ONCE // (n_items * effort), 1)

        def share(thread: int) -> None:
            end = n_columns * (thread + 1) // n_threads
            for first in range(n_columns * thread // n_threads, end, at_once):
                self._progress.check()
                work(self._searchers[thread], first, min(first + at_once, end))

        if n_threads == 1:
            share(0)
        else:
            map_threads(share, range(n_threads), n_threads, self._progress.silent())
