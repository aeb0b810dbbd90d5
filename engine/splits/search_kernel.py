# cython: infer_types=True
"""The best split of one node on one column, by whichever search the column's kind and the rules call for."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log2

from engine.splits.columns import Columns

if not cython.compiled:
    from engine.base.views import Flag, FloatGrid, Floats, Index, IntGrid, Ints, ReadInts, ReadLongs
    from engine.splits.merge_kernel import Merger
    from engine.splits.question_kernel import QuestionWriter
    from engine.splits.scorer_kernel import Scorer
    from engine.splits.segment_kernel import Segment
    from engine.splits.subset_kernel import Subsets
    from engine.splits.threshold_kernel import ThresholdSearch

# Merits that stand for no split. A real one is above them all.
ALIKE, TOO_SMALL, GAINLESS = -3e300, -2e300, -1e300
_ALIKE = cython.declare(cython.double, ALIKE)
_TOO_SMALL = cython.declare(cython.double, TOO_SMALL)
_GAINLESS = cython.declare(cython.double, GAINLESS)
_NAN = cython.declare(cython.double, np.nan)
_SLACK = cython.declare(cython.double, 1e-6)  # rows that were shared out add up only nearly
_FAIR_VALUES = cython.declare(cython.int, 8)  # so many have about as much luck as a number with all its cuts
_MOST_TOIL = cython.declare(cython.double, 2e7)  # in items scanned: under a tenth of a second
_BY_GROUPS = cython.declare(cython.int, -1)
_BY_PRESENCE = cython.declare(cython.int, -2)


class Searcher:
    """Belongs to one thread. `cut` is the place of the best cut, or says that the split is of another sort."""

    def __init__(self, columns: Columns, most_items: int, most_runs: int, logs: np.ndarray, progress: Any) -> None:
        rules = columns.rules
        self.progress = progress
        self.toil = 0
        self.segment = Segment(columns, most_items)
        self.scorer = Scorer(self.segment, columns, most_runs, logs)
        self.groups = np.empty(most_runs, np.int32)
        self.renamed = np.empty(most_runs, np.int32)
        self.run_starts = np.empty(most_runs + 1, np.int32)
        self.cutter = ThresholdSearch(self.segment, self.scorer, rules)
        self.subsets = Subsets(self.scorer, self.groups)
        self.merger = Merger(self.scorer, self.groups, rules)
        self.is_binary = rules.branching == "binary"
        self.is_multiway = rules.branching == "multiway"
        self.missing_is_value = rules.missing == "value"
        self.missing_is_spread = rules.missing == "fractional"
        self.has_guards = rules.c45_guards
        self.has_handicap = rules.handicap
        self.min_leaf = rules.min_leaf - _SLACK

    def score(self, nodes: ReadInts, columns: ReadInts, first: Index, end: Index, scores: Any) -> None:
        """Fill the places from `first` to `end` of each node's row in `scores`."""
        merits: FloatGrid = scores.merits
        informations: FloatGrid = scores.informations
        with cython.nogil:
            for place in range(nodes.shape[0]):
                for slot in range(first, end):
                    self.search(nodes[place], columns[slot])
                    self.heed_cancel()
                    merits[place, slot] = self.merit
                    if self.has_guards:
                        informations[place, slot] = self.information

    def score_drawn(self, nodes: ReadInts, card_cache: Ints, seeds: ReadLongs, scores: Any) -> None:
        """Each node draws its columns from `card_cache`, and draws on while none of them can split it."""
        merits: FloatGrid = scores.merits
        informations: FloatGrid = scores.informations
        drawn: IntGrid = scores.columns
        with cython.nogil:
            for place in range(nodes.shape[0]):
                state, best = seeds[place], _ALIKE
                for turn in range(card_cache.shape[0]):
                    if turn >= merits.shape[1] and best > _GAINLESS:
                        break
                    state = state * 48_271 % 2_147_483_647
                    other = turn + state % (card_cache.shape[0] - turn)
                    card_cache[turn], card_cache[other] = card_cache[other], card_cache[turn]
                    self.search(nodes[place], card_cache[turn])
                    self.heed_cancel()
                    if turn < merits.shape[1] or self.merit > best:
                        slot = min(turn, merits.shape[1] - 1)
                        merits[place, slot], drawn[place, slot] = self.merit, card_cache[turn]
                        if self.has_guards:
                            informations[place, slot] = self.information
                    if self.merit > best + 1e-11:
                        best = self.merit
                        self.segment.keep()

    def describe(self, columns: ReadInts, drafts: QuestionWriter, found: Any) -> None:
        """Search each of the nodes again, on a column that was scored as a split, and this time write it down."""
        nodes: ReadInts = found.nodes
        gains: Floats = found.gains
        log_ps: Floats = found.log_ps
        n_branches: Ints = found.n_branches
        missing: Ints = found.missing
        self.branches = found.branches
        with cython.nogil:
            for place in range(nodes.shape[0]):
                self.search(nodes[place], columns[place])
                self.write(drafts)
                self.heed_cancel()
                gains[place], log_ps[place] = self.gain, self.log_p
                n_branches[place] = self.n_branches
                if self.missing >= 0:
                    missing[place] = self.missing

    def measure_given(self, node: Index, branches: ReadInts, n_branches: Index) -> tuple[float, float]:
        """The gain and unadjusted log p-value of sending each of the node's items to its branch, or to none for -1."""
        runs, absent = self.scorer.runs, self.scorer.absent
        with cython.nogil:
            self.segment.node = node
            self.scorer.clear(absent)
            for branch in range(n_branches):
                self.scorer.clear(runs + branch)
            for place in range(branches.shape[0]):
                row = absent if branches[place] < 0 else runs + branches[place]
                self.scorer.count_item(row, self.segment.starts[node] + place)
            self.scorer.left_out = self.scorer.table[absent, self.scorer.weight]
            self.merit = _ALIKE
            self.offer(self.scorer.measure(runs, n_branches), 0.0)
        return self.gain, self.log_p

    def search(self, node: Index, column: Index) -> None:
        self.segment.load(node, column)
        n_known, n_items, n_runs = self.segment.n_known, self.segment.n_items, self.segment.n_runs
        self.merit, self.information, self.scorer.left_out = _ALIKE, 0.0, 0.0
        if n_known < n_items:
            self.scorer.count(self.scorer.absent, n_known, n_items)
            if not self.missing_is_value:
                self.scorer.left_out = self.scorer.table[self.scorer.absent, self.scorer.weight]
        if n_runs > 1:
            self.merit = _TOO_SMALL
            is_number: Flag = not self.segment.has_levels[column]
            if (self.is_binary and self.has_order()) or (is_number and not self.segment.has_intervals):
                self.try_cuts()
            else:
                self.try_groups()
                if self.missing_is_value:
                    return
        if 0 < n_known < n_items and not self.missing_is_spread:
            self.try_presence()

    def heed_cancel(self) -> cython.int:
        """Grouping many values in many nodes can take seconds on a single column."""
        self.toil += self.segment.n_items
        if self.segment.has_levels[self.segment.column] or self.segment.has_intervals:
            self.toil += 20.0 * self.segment.n_runs * min(self.segment.n_runs, 100) * self.scorer.n_sums
        if self.toil > _MOST_TOIL:
            self.toil = 0
            with cython.gil:
                self.progress.check()
        return 0

    def has_order(self) -> cython.bint:
        column = self.segment.column
        return not self.segment.has_levels[column] or (self.segment.is_ordered[column] and not self.is_multiway)

    def offer(self, merit: float, log_groupings: float) -> cython.bint:
        """Keep what the scorer last measured, if it is the best so far."""
        if merit < 0:
            return False
        log_p = _NAN
        if self.scorer.by_test:
            log_p = self.scorer.log_p(merit) + log_groupings
            merit, log_p = -log_p, min(log_p, 0.0)
        if merit <= self.merit + 1e-13:
            return False
        self.merit, self.gain, self.log_p = merit, self.scorer.gain, log_p
        if self.has_guards:
            self.information = self.scorer.information
        return True

    def try_cuts(self) -> None:
        has_missing: Flag = self.missing_is_value and self.segment.n_known < self.segment.n_items
        if self.has_guards and not has_missing and not self.segment.has_levels[self.segment.column]:
            self.try_guarded_cut()
            return
        groupings = 0.0
        if self.scorer.by_test:
            groupings = self.merger.log_groupings(self.segment.n_runs + has_missing, 2, True, has_missing)
        for side in range(0 if has_missing else -1, 2 if has_missing else 0):
            if self.offer(self.cutter.search(self.min_leaf, side), groupings):
                self.cut, self.missing_side = self.cutter.cut, side

    def try_guarded_cut(self) -> None:
        """C4.5 asks more rows of each side, and charges the bits that it takes to name the cut."""
        node = self.segment.node
        known_size = self.segment.node_size[node]
        if self.segment.n_known < self.segment.n_items:
            known_size -= self.scorer.table[self.scorer.absent, self.scorer.size]
        least = max(self.min_leaf, min(0.1 * known_size / self.scorer.n_sums, 25.0) - _SLACK)
        if self.cutter.search(least, -1) < 0:
            return
        information = self.scorer.information - log2(self.cutter.n_cuts) / self.segment.node_size[node]
        self.merit = _GAINLESS
        if information > _SLACK:
            self.scorer.gain *= information / self.scorer.information
            self.scorer.information = information
            self.offer(self.scorer.gain, 0.0)
            self.cut, self.missing_side = self.cutter.cut, -1

    def try_groups(self) -> None:
        has_missing: Flag = self.missing_is_value and self.segment.n_known < self.segment.n_items
        n_runs: Index = 0
        for place in range(self.segment.n_known):
            self.run_starts[n_runs] = place
            n_runs += self.segment.entries[place] & 1
        self.run_starts[n_runs] = self.segment.n_known
        for run in range(n_runs):
            self.scorer.count(self.scorer.runs + run, self.run_starts[run], self.run_starts[run + 1])
        if has_missing:
            self.scorer.copy(self.scorer.runs + n_runs, self.scorer.absent)
            n_runs += 1
        self.n_runs, n_values, n_groups, merit = n_runs, n_runs, n_runs, -1.0
        if self.is_binary:
            n_groups, merit = 2, self.subsets.search(n_runs, self.min_leaf)
        elif not self.is_multiway:
            n_groups = self.merger.search(n_runs, self.has_order(), has_missing, self.min_leaf)
            n_values = self.merger.n_values
            if n_groups > 1:
                merit = self.scorer.measure(self.scorer.kept, n_groups)
        elif self.has_enough_rows(self.scorer.runs, n_runs):
            merit = self.scorer.measure(self.scorer.runs, n_runs)
            for run in range(n_runs):
                self.groups[run] = run
        groupings = 0.0
        if self.scorer.by_test and merit >= 0:
            groupings = self.merger.log_groupings(n_values, n_groups, self.has_order(), has_missing)
        if self.offer(merit, groupings):
            self.cut = _BY_GROUPS
            if self.has_handicap:
                self.merit -= self.luck(n_runs)

    def luck(self, n_values: Index) -> float:
        """About what the best two subsets of so many values gain on noise, beyond what any column does."""
        node = self.segment.node
        impurity: float = 1.0
        if self.scorer.classifies:
            for label in range(self.scorer.n_sums):
                share: float = self.segment.class_weights[node, label] / self.segment.node_weight[node]
                impurity -= share * share
        unit: float = 1.44 if self.scorer.by_information else 1.0
        return 0.8 * unit * impurity * max(n_values - _FAIR_VALUES, 0) / self.segment.n_items

    def has_enough_rows(self, first: Index, n_rows: Index) -> cython.bint:
        """C4.5 asks it of two branches only."""
        n_enough: Index = 0
        for row in range(first, first + n_rows):
            n_enough += self.scorer.table[row, self.scorer.size] >= self.min_leaf
        return n_enough >= (2 if self.has_guards else n_rows)

    def try_presence(self) -> None:
        """That a value is missing can itself be what matters."""
        pair, absent = self.scorer.pair, self.scorer.absent
        self.scorer.count_node(pair)
        self.scorer.add(pair, absent, -1.0)
        self.scorer.copy(pair + 1, absent)
        self.scorer.left_out, self.merit = 0.0, max(self.merit, _TOO_SMALL)
        groupings = 0.0
        if self.scorer.by_test:
            groupings = self.merger.log_groupings(self.segment.n_runs + 1, 2, self.has_order(), True)
        if self.has_enough_rows(pair, 2) and self.offer(self.scorer.measure(pair, 2), groupings):
            self.cut = _BY_PRESENCE

    def write(self, drafts: QuestionWriter) -> None:
        """Also sets `n_branches`, and `missing` to a branch if the search chose one."""
        drafts.begin()
        self.n_branches = 2
        if self.cut == _BY_GROUPS:
            self.write_groups(drafts)
        elif self.cut == _BY_PRESENCE:
            self.missing = 1
            self.send(0, self.segment.n_known, 0)
            drafts.ask_if_present()
        else:
            self.missing = self.missing_side
            self.send(0, self.cut, 0)
            self.send(self.cut, self.segment.n_known, 1)
            drafts.put_stretch(self.cut, 0)
            drafts.put_stretch(self.segment.n_known, 1)
            drafts.finish(self.segment.has_levels[self.segment.column])

    def send(self, start: Index, end: Index, branch: Index) -> None:
        for place in range(start, end):
            self.branches[self.segment.entries[place] >> 1] = branch

    def write_groups(self, drafts: QuestionWriter) -> None:
        """Branches are numbered in the order of their first values."""
        n_known_runs = self.segment.n_runs
        n_known_branches: Index = 0
        self.n_branches = 0
        for run in range(self.n_runs):
            self.renamed[run] = -1
        for run in range(self.n_runs):
            if self.renamed[self.groups[run]] < 0:
                self.renamed[self.groups[run]] = self.n_branches
                self.n_branches += 1
                n_known_branches += run < n_known_runs
            self.groups[run] = self.renamed[self.groups[run]]
        for run in range(n_known_runs):
            self.send(self.run_starts[run], self.run_starts[run + 1], self.groups[run])
        self.missing = self.groups[n_known_runs] if self.n_runs > n_known_runs else -1
        if n_known_branches == 1:
            drafts.ask_if_present()
            return
        for run in range(n_known_runs):
            if not self.has_order():
                drafts.put(self.segment.rank_at(self.run_starts[run]), self.groups[run])
            elif run == n_known_runs - 1 or self.groups[run] != self.groups[run + 1]:
                drafts.put_stretch(self.run_starts[run + 1], self.groups[run])
        drafts.finish(self.segment.has_levels[self.segment.column])
