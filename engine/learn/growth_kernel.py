# cython: infer_types=True
"""The growth loop of every exact method: which nodes stop, and which column's split each of the others takes.

It is the greedy recursive partitioning of Breiman, Friedman, Olshen and Stone, Classification and Regression Trees
(1984), with the columns that each node draws in Breiman's Random Forests (2001).
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp

from engine.base.memory import require_memory
from engine.model.questions import SPREAD, STAY, Split
from engine.model.tree import Stop
from engine.splits.columns import Columns
from engine.splits.criteria import CRITERIA
from engine.splits.histogram_kernel import MOST_CELLS
from engine.splits.params import ALIKE, GAINLESS, HEAVIEST, SLACK, TOO_SMALL

if not cython.compiled:
    from engine.base.views import Flag, Index
    from engine.learn.nodes_kernel import Nodes
    from engine.splits.histogram_kernel import Histogram
    from engine.splits.items_kernel import Items
    from engine.splits.question_kernel import QuestionWriter
    from engine.splits.scorer_kernel import Scorer
    from engine.splits.search_kernel import ColumnSearch
    from engine.splits.surrogate_kernel import SurrogateSearch

_ALIKE = cython.declare(cython.double, ALIKE)
_TOO_SMALL = cython.declare(cython.double, TOO_SMALL)
_GAINLESS = cython.declare(cython.double, GAINLESS)
_SLACK = cython.declare(cython.double, SLACK)
_SPREAD = cython.declare(cython.int, SPREAD)
_STAY = cython.declare(cython.int, STAY)
_HEAVIEST = cython.declare(cython.int, HEAVIEST)
_SPLIT = cython.declare(cython.int, Stop.SPLIT)
_PURE = cython.declare(cython.int, Stop.PURE)
_NO_SPLIT = cython.declare(cython.int, Stop.NO_SPLIT)
_MAX_DEPTH = cython.declare(cython.int, Stop.MAX_DEPTH)
_MIN_SPLIT = cython.declare(cython.int, Stop.MIN_SPLIT)
_MIN_LEAF = cython.declare(cython.int, Stop.MIN_LEAF)
_MIN_GAIN = cython.declare(cython.int, Stop.MIN_GAIN)
_NOT_SIGNIFICANT = cython.declare(cython.int, Stop.NOT_SIGNIFICANT)
_NO_GAIN = cython.declare(cython.int, Stop.NO_GAIN)
_NEVER = cython.declare(cython.int, 2**31 - 1)
_MOST_TOIL = cython.declare(cython.double, 3e6)  # in items searched: a few hundredths of a second


class Growth:
    """Belongs to one thread, and serves for one tree after another. `node` is the open one, or -1 when all are done.

    After `begin`, `grow` chooses every split. Or the caller does, node by node, with `split_by` and `leave`.
    """

    def __init__(self, columns: Columns) -> None:
        data, params, n_columns = columns.data, columns.params, len(columns.data.ranks)
        n_classes = len(data.schema.classes)
        most_runs = max(min(columns.most_levels, data.n_rows), min(MOST_CELLS, int(data.n_values.max()))) + 2
        most_cells = (most_runs + columns.most_levels) * (n_classes + 4)
        require_memory(100 * data.n_rows + 8 * most_cells, "Ignore the columns with the most values.")
        self.scorer = Scorer(CRITERIA[params.criterion], n_classes, most_runs, params.branching == "merged")
        self.items = Items(data, self.scorer)
        self.histogram = Histogram(columns, self.items, self.scorer)
        self.search = ColumnSearch(columns, self.histogram, self.items, self.scorer)
        self.writer = QuestionWriter(columns, self.histogram, self.items)
        self.surrogates = SurrogateSearch(self.histogram, self.items, self.scorer, self.writer)
        self.nodes = Nodes(self.items, self.scorer, self.writer)
        self.lacks_values = data.lacks_values.view(np.uint8)
        self.has_many_values = columns.has_many_values.view(np.uint8)
        self.merits, self.informations = np.empty((2, n_columns))
        # The depth from which a column has had one value only, and such columns in the order of their depths.
        self.alike_at, self.alike = np.empty((2, n_columns), np.int32)
        self.tolerance = params.tolerance

    def begin(self, grower: Any, sample: Any, progress: Any, depth: int) -> None:
        """Open the root, which lies at `depth` in the tree that it is for."""
        settings = grower.settings
        self.deck, self.per_node = grower.allowed.copy(), grower.columns_per_node or len(grower.allowed)
        self.max_depth = np.inf if settings.max_depth is None else settings.max_depth - depth
        self.min_split, self.min_gain, self.alpha = settings.min_split, settings.min_gain, settings.alpha_split
        self.n_surrogates = settings.n_surrogates if settings.missing == "surrogate" else 0
        self.all_surrogates, self.unseen_stays = grower.all_surrogates, grower.unseen_stays
        self.progress, self.toil, self.weight_done = progress, 0.0, 0.0
        self.counts_many_values, self.n_alike = True, 0
        for place in range(self.deck.shape[0]):
            self.alike_at[self.deck[place]] = _NEVER
            self.counts_many_values = self.counts_many_values and self.has_many_values[self.deck[place]]
        self.items.fill(sample)
        self.nodes.begin(len(sample))
        self.open(0)

    def grow(self, seed: int) -> None:
        """Split every node that the settings allow."""
        self.random = seed % 2_147_483_646 + 1
        with cython.nogil:
            while self.node >= 0:
                stop = self.choose()
                if stop == _SPLIT:
                    self.search.write(self.writer)
                    self.divide(
                        self.search.n_branches, self.search.missing, self.writer.ask(self.writer.n_questions - 1)
                    )
                else:
                    self.leave(stop)

    def arrays(self, is_sparse: bool) -> dict[str, Any]:
        return self.nodes.arrays(is_sparse)

    def order(self) -> list[int]:
        """After `arrays`: the number that each of the Tree's nodes had while it grew."""
        return np.asarray(self.nodes.order).tolist()

    def best_on(self, column: Index) -> tuple[float, Split | None, float, float]:
        """The merit, split, gain and log p-value of the open node's best split on a column."""
        with cython.nogil:
            self.search.begin()
            merit = self.search.search(column, _ALIKE)
        if merit <= _GAINLESS:
            return merit, None, np.nan, np.nan
        self.search.keep()
        self.search.write(self.writer)
        self.writer.n_questions -= 1
        question = self.writer.question(self.writer.n_questions)
        return merit, Split((question,), int(self.search.missing)), self.search.gain, self.search.log_p

    def rows(self) -> Any:
        return np.asarray(self.items.rows)[self.items.start : self.items.start + self.items.n_items]

    def reach(self, split: Split) -> list[int]:
        """How many of the open node's items the split's own question leaves unanswered, then sends to each branch."""
        n_branches: Index = split.n_branches
        self.writer.copy(split.questions[0])
        with cython.nogil:
            self.writer.n_questions -= 1
            self.writer.ask(self.writer.n_questions)
            self.items.weigh_branches(n_branches)
        return [int(self.items.child_starts[place]) for place in range(n_branches + 1)]

    def split_by(self, split: Split) -> None:
        """Split the open node as told. Every branch must get an item."""
        n_branches: Index = split.n_branches
        missing: Index = split.missing
        joins: Flag = self.search.missing_is_value or split.missing not in split.questions[0].branches
        if self.scorer.runs + n_branches > self.scorer.table.shape[0]:
            self.scorer.table = np.resize(
                self.scorer.table, (self.scorer.runs + n_branches, self.scorer.table.shape[1])
            )
        for question in split.questions:
            self.writer.copy(question)
        with cython.nogil:
            n_unanswered = self.writer.ask(self.nodes.first_question[self.node])
            self.search.measure_asked(n_branches, missing if joins else -1)
            self.divide(n_branches, missing, n_unanswered)

    def open(self, node: Index) -> cython.int:
        self.node = node
        if node >= 0:
            self.nodes.open(node)
            self.histogram.choose_layout()
        return 0

    def leave(self, stop: Index) -> cython.int:
        """Leave the open node as a leaf, for that reason unless it is pure."""
        self.nodes.stop[self.node] = _PURE if self.items.is_pure else stop
        self.weight_done += self.items.weight
        return self.open(self.nodes.after[self.node])

    def choose(self) -> Index:
        """Have the search keep the open node's best split, or say why it has none."""
        if self.items.is_pure or self.nodes.depth[self.node] >= self.max_depth:
            return _MAX_DEPTH
        if self.items.size < self.min_split - _SLACK:
            return _MIN_SPLIT
        if self.items.size < 2 * self.search.stated_min_leaf + _SLACK:
            return _MIN_LEAF
        self.search.begin()
        best, n_columns, n_tried = _ALIKE, self.deck.shape[0], cython.cast(cython.Py_ssize_t, 0)
        depth: cython.int = self.nodes.depth[self.node]
        while self.n_alike and self.alike_at[self.alike[self.n_alike - 1]] >= depth:  # it held in another branch
            self.n_alike -= 1
            self.alike_at[self.alike[self.n_alike]] = _NEVER
        unbeatable = self.search.most_gain() - self.tolerance / 2 if self.scorer.by_squares else -_ALIKE
        # A node draws on while none of its columns can split it.
        while n_tried < n_columns and (n_tried < self.per_node or best <= _GAINLESS) and best < unbeatable:
            if self.per_node < n_columns:
                self.random = self.random * 48_271 % 2_147_483_647
                other = n_tried + (self.random * (n_columns - n_tried) >> 31)
                self.deck[n_tried], self.deck[other] = self.deck[other], self.deck[n_tried]
            merit = self.merit_of(self.deck[n_tried], best + self.tolerance)
            self.merits[n_tried], self.informations[n_tried] = merit, self.search.information
            n_tried += 1
            if merit > best + self.tolerance:
                best = merit
                if merit > _GAINLESS:
                    self.search.keep()
            if self.toil > _MOST_TOIL:
                self.report()
        if best <= _GAINLESS:
            return _NO_SPLIT if best == _ALIKE else _MIN_LEAF if best == _TOO_SMALL else _NO_GAIN
        if self.search.has_guards and not self.keep_guarded(n_tried):
            return _NO_GAIN
        if self.scorer.by_test:
            return _NOT_SIGNIFICANT if exp(self.search.kept_log_p) > self.alpha or self.alpha == 0 else _SPLIT
        return _MIN_GAIN if self.search.kept_gain < self.min_gain - 1e-12 else _SPLIT

    def merit_of(self, column: Index, to_beat: float) -> float:
        if self.alike_at[column] != _NEVER:
            return _ALIKE
        merit = self.search.search(column, to_beat)
        if merit == _ALIKE and not self.histogram.is_dynamic:
            self.alike_at[column], self.alike[self.n_alike] = self.nodes.depth[self.node], column
            self.n_alike += 1
        self.toil += self.items.n_items + 10
        if self.histogram.has_levels[column] or self.histogram.has_intervals:  # grouping many values is slow
            n_runs = min(self.histogram.missing_key, self.items.n_items)
            self.toil += n_runs * min(n_runs, 100) * self.scorer.n_sums
        return merit

    def keep_guarded(self, n_tried: Index) -> cython.bint:
        """C4.5 admits a split only if it gains something, and about as much as the average one.

        Columns of very many values would lift the average out of the others' reach, unless there are no others.
        """
        total = n_counted = best = 0.0
        for turn in range(n_tried):
            if self.merits[turn] > _GAINLESS and (self.counts_many_values or not self.has_many_values[self.deck[turn]]):
                total, n_counted = total + self.informations[turn], n_counted + 1
        winner: Index = -1
        for turn in range(n_tried if n_counted else 0):
            if self.merits[turn] > best + self.tolerance and self.informations[turn] >= total / n_counted - 1e-3:
                best, winner = self.merits[turn], self.deck[turn]
        if winner >= 0 and winner != self.search.kept_column:
            self.search.search(winner, _ALIKE)
            self.search.keep()
        return winner >= 0

    def report(self) -> cython.int:
        """This is where Cancel is heard."""
        self.toil = 0
        with cython.gil:
            self.progress.update(self.weight_done / self.nodes.weight[0])
        return 0

    def divide(self, n_branches: Index, missing: Index, n_unanswered: Index) -> cython.int:
        """Make the children of the open node, whose own question was just asked, and open the last of them."""
        node, question = self.node, self.nodes.first_question[self.node]
        column = self.writer.columns[question]
        self.nodes.stop[node], self.nodes.gain[node] = _SPLIT, self.search.kept_gain
        self.nodes.log_p[node] = self.search.kept_log_p
        may_imitate: Flag = missing == _HEAVIEST and n_branches == 2 and self.writer.n_questions == question + 1
        if may_imitate and self.n_surrogates and (self.all_surrogates or self.lacks_values[column]):
            self.add_surrogates(column)
        if n_unanswered:
            missing = self.place_unanswered(n_branches, missing)
        elif self.unseen_stays and missing == _HEAVIEST:  # a missing value, too, is one that the node never saw
            missing = _STAY
        self.nodes.missing[node] = missing
        if n_branches == 2 and not (n_unanswered and missing == _SPREAD):
            self.items.divide_in_two()
        else:
            self.items.divide(n_branches)
        self.nodes.add_children(node, n_branches)
        return self.open(self.nodes.n_nodes - 1)

    def add_surrogates(self, column: Index) -> cython.int:
        self.surrogates.begin()
        for place in range(self.deck.shape[0]):
            if self.deck[place] != column:
                self.surrogates.score(self.deck[place])
                self.toil += self.items.n_items + 10
                if self.toil > _MOST_TOIL:
                    self.report()
        return self.surrogates.write_best(self.n_surrogates)

    def place_unanswered(self, n_branches: Index, missing: Index) -> Index:
        """They follow the first surrogate that answers, and then `missing`. Returns that, as a branch or `SPREAD`."""
        first = self.nodes.first_question[self.node]
        column = self.writer.columns[first]
        for item in range(self.items.n_items):
            if self.items.branches[item] < 0:
                value = self.writer.value_of(column, item)
                if value != value:
                    self.nodes.missing_rows[self.node] += self.items.size_of(item)
                for question in range(first + 1, self.writer.n_questions):
                    if self.items.branches[item] < 0:
                        self.items.branches[item] = self.writer.answer(question, item)
        if missing == _HEAVIEST:
            self.items.weigh_branches(n_branches)
            missing = 0
            for branch in range(1, n_branches):
                if self.items.child_weights[branch + 1] > self.items.child_weights[missing + 1] * (1 + 1e-12):
                    missing = branch
        for item in range(self.items.n_items if missing >= 0 else 0):
            self.items.branches[item] = missing if self.items.branches[item] < 0 else self.items.branches[item]
        return missing
