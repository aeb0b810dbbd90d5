"""Where a tree sends a row, said once, in terms that each language only has to spell.

A row moves from place to place. Places 1, 2, 3... are outcomes: the leaves from left to right, then the splits at
which a row can stay. Place `-n` is the split at node `n`. A split that sends a row to its own place spreads it.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cached_property

from engine.base.errors import CoppiceError
from engine.base.views import Floats
from engine.data.schema import EPOCH, UNSEEN, Column, Level
from engine.model.questions import SPREAD, STAY, Question
from engine.model.tree import Tree


@dataclass(frozen=True)
class Values:
    """Some of a column's values, never the missing one: `low < x ≤ high`, or the levels in `codes`."""

    column: int
    low: float = -math.inf
    high: float = math.inf
    codes: tuple[int, ...] | None = None
    inverted: bool = False
    """Every value but those in `codes`, unseen ones included."""

    @property
    def is_none(self) -> bool:
        return self.codes == () and not self.inverted

    @property
    def is_all(self) -> bool:
        if self.codes is None:
            return self.low == -math.inf and self.high == math.inf
        return self.inverted and not self.codes


@dataclass(frozen=True)
class Ask:
    """One question of a split. It answers for the `known` values, and sends each to one place."""

    known: Values
    sends: dict[int, Values]

    def to(self, place: int) -> Values:
        return self.sends.get(place) or Values(self.known.column, codes=())


@dataclass(frozen=True)
class Fork:
    """A split. The first of `asks` that answers decides; if none does, the row goes to `otherwise`."""

    place: int
    asks: tuple[Ask, ...]
    otherwise: int

    @property
    def destinations(self) -> list[int]:
        return list(dict.fromkeys([*(place for ask in self.asks for place in ask.sends), self.otherwise]))

    @property
    def spreads(self) -> bool:
        return self.otherwise == self.place

    def gate(self, place: int) -> Gate:
        return Gate(tuple((ask.known, ask.to(place)) for ask in self.asks), place == self.otherwise)


@dataclass(frozen=True)
class Gate:
    """Whether a row goes to one place. The first clause `(known, wanted)` that knows its value says; else `default`."""

    clauses: tuple[tuple[Values, Values], ...]
    default: bool


@dataclass(frozen=True)
class Conditional:
    """An if, else-if, else. Each result is a place, or a further choice."""

    cases: tuple[tuple[Gate, Conditional | int], ...]
    otherwise: int
    nesting: int = 1


class Routes:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.columns: dict[int, Column] = {index: tree.schema.columns[index] for index in sorted(tree.used_columns)}
        self.outcomes: list[int] = tree.leaves.tolist()
        """The node of each outcome; that of place 1 comes first."""
        self._stays: dict[int, int] = {}
        self.forks = {-node: self._fork(node) for node in range(tree.n_nodes) if not tree.is_leaf[node]}
        self.spreads = any(fork.spreads for fork in self.forks.values())

    def place(self, node: int) -> int:
        return int(self.tree.leaf_number[node]) or -node

    def pieces(self, fork: Fork) -> list[tuple[int, float]]:
        """Where the pieces of a spread row go, and their shares."""
        return [(self.place(child), float(self.tree.share[child])) for child in self.tree.children(-fork.place)]

    def prediction(self, node: int) -> Level:
        predicted = self.tree.prediction[node]
        return self.tree.schema.target.levels[int(predicted)] if self.tree.schema.classifies else float(predicted)

    @cached_property
    def gains(self) -> Floats | None:
        """True class by predicted class, if mistakes have costs: probabilities times this give their merits."""
        costs = self.tree.costs
        return None if costs is None else -costs / costs.max()

    @cached_property
    def named_codes(self) -> dict[int, set[int]]:
        """By column, the categories that some split names. The others go wherever an unseen one does."""
        named: dict[int, set[int]] = {index: set() for index in self.columns}
        for values in (it for fork in self.forks.values() for ask in fork.asks for it in ask.sends.values()):
            named[values.column].update(values.codes or ())
        return named

    def step(self, fork: Fork) -> Conditional:
        """The next place after one split."""
        *tested, last = fork.destinations
        return Conditional(tuple((fork.gate(place), place) for place in tested), last)

    @cached_property
    def descent(self) -> Conditional:
        """From the root to an outcome, or to the split that spreads the row.

        The most deeply nested branch of each split continues as "else if". So nesting grows with the logarithm of
        the number of leaves, and not with depth, and it is safe to recurse over.
        """
        nesting: dict[int, int] = {}
        onward: dict[int, int] = {}
        for place, fork in reversed(self.forks.items()):
            inner = {other: nesting.get(other, 0) for other in fork.destinations}
            stops_short = {other for other in inner if other == place or other > self.tree.n_leaves}
            onward[place] = max(reversed(inner), key=lambda other: (inner[other], other not in stops_short))
            nesting[place] = max(1, *(depth + (other != onward[place]) for other, depth in inner.items()))

        def choice_from(start: int) -> Conditional:
            cases: list[tuple[Gate, Conditional | int]] = []
            place, previous = start, None
            while place <= 0 and place != previous:
                fork = self.forks[place]
                for other in fork.destinations:
                    if other != onward[place]:
                        cases.append((fork.gate(other), other if other > 0 or other == place else choice_from(other)))
                place, previous = onward[place], place
            return Conditional(tuple(cases), place, nesting.get(start, 0))

        return choice_from(self.place(0))

    def _fork(self, node: int) -> Fork:
        split = self.tree.split(node)
        otherwise = self._destination(node, split.missing)
        asks = []
        for question in split.questions:
            # A value that the question does not list stays, or is left to the next question.
            is_last = question is split.questions[-1]
            rest = STAY if self.tree.unseen_stays else split.missing if is_last else None
            has_levels = self.columns[question.column].has_levels
            asks.append(self._level_ask(node, question, rest) if has_levels else self._interval_ask(node, question))
        return Fork(-node, tuple(asks), otherwise)

    def _destination(self, node: int, branch: int) -> int:
        if branch == SPREAD:
            return -node
        if branch != STAY:
            return self.place(int(self.tree.first_child[node]) + branch)
        if node not in self._stays:
            self.outcomes.append(node)
            self._stays[node] = len(self.outcomes)
        return self._stays[node]

    def _interval_ask(self, node: int, question: Question) -> Ask:
        sends: dict[int, Values] = {}
        for low, high, branch in zip((-math.inf, *question.keys), question.keys, question.branches, strict=False):
            place = self._destination(node, branch)
            if question.exact or (place in sends and sends[place].high != low):
                raise CoppiceError("This tree has a branch that is not one range of numbers, which can't be exported.")
            sends[place] = Values(question.column, sends[place].low if place in sends else low, high)
        return Ask(Values(question.column), sends)

    def _level_ask(self, node: int, question: Question, rest: int | None) -> Ask:
        column = question.column
        if question.exact:
            branch_of = dict(zip(map(int, question.keys), question.branches, strict=True))
        else:
            rest = question.branches[bisect_left(question.keys, UNSEEN)]
            every_code = range(len(self.columns[column].levels))
            branch_of = {code: question.branches[bisect_left(question.keys, code)] for code in every_code}
        groups: dict[int, list[int]] = {}
        for code, branch in branch_of.items():
            if branch != rest:
                groups.setdefault(branch, []).append(code)
        sends = {self._destination(node, key): Values(column, codes=tuple(groups[key])) for key in sorted(groups)}
        listed = Values(column, codes=tuple(code for code, branch in branch_of.items() if branch != rest))
        if rest is None:
            return Ask(listed, sends)
        return Ask(Values(column), sends | {self._destination(node, rest): replace(listed, inverted=True)})


def last_moment(threshold: float) -> datetime:
    """The latest time, to the microsecond, that is encoded as at most `threshold`."""
    between_floats = (Fraction(threshold) + Fraction(math.nextafter(threshold, math.inf))) / 2
    micros = math.floor(between_floats * 10**6)
    return EPOCH + timedelta(microseconds=micros - (micros / 10**6 > threshold))
