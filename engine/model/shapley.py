"""Each column's contribution to what a tree or an ensemble says about a row."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from engine.base.memory import require_memory
from engine.base.parallel import map_threads, thread_count
from engine.base.progress import Progress
from engine.base.views import Floats, Indices, Ints
from engine.data.schema import Schema
from engine.model.combine import REJECTED, VOTING_RULES, votes_of
from engine.model.ensemble import Ensemble, Predictor
from engine.model.ensemble_combiner import probabilities_of
from engine.model.questions import SPREAD
from engine.model.shapley_kernel import TreeShap
from engine.model.sparse_tree import class_sums
from engine.model.tree import Tree, first_best

_LEAVES_BY_ROWS = 10_000_000  # in one block: a fraction of a second
_CELLS_AT_ONCE = 1 << 21
_FEWEST_ROWS, _MOST_ROWS = 64, 4096


class Basis(Enum):
    """What a model's Shapley values are taken of."""

    OUTPUT = auto()
    """The probability or the estimate itself, since it is a sum over the trees."""
    VOTES = auto()
    """The share of the votes, which the voting rules give as the probability."""
    LOG_ODDS = auto()
    """Scores that are sums over the trees, and become probabilities by softmax."""
    MEDIAN = auto()
    """The weighted mean. Its gap to the weighted median is then shared among the columns."""
    MEAN = auto()
    """The members' mean, which stands in for an output that is no sum."""


def basis_of(model: Predictor) -> Basis:
    if isinstance(model, Tree):
        return Basis.OUTPUT
    if model.combiner is None:
        return Basis.OUTPUT if model.rule == "sum" else Basis.VOTES if model.rule in VOTING_RULES else Basis.MEAN
    if model.combiner.kind in ("median", "tree"):
        return Basis.MEDIAN if model.combiner.kind == "median" else Basis.MEAN
    return Basis.LOG_ODDS if model.schema.classifies else Basis.OUTPUT


@dataclass(frozen=True, eq=False)
class Explanation:
    """A row's `base` and `contributions` add up to what is explained."""

    columns: tuple[int, ...]
    """The schema's columns that have a contribution."""
    classes: Indices
    """The class that each row is explained for; 0 for a numeric target."""
    base: Floats
    contributions: Floats
    """Rows by `columns`."""
    in_log_odds: bool

    def without_log_odds(self) -> Explanation:
        """In probabilities. A row's contributions are all scaled alike, so they keep their signs and proportions."""
        if not self.in_log_odds:
            return self
        start, change = self.base, self.contributions.sum(axis=1)
        low, high, gap = np.minimum(start, start + change), np.maximum(start, start + change), np.abs(change)
        slope = _logistic(high) * _logistic(-low) * _mean_decay(gap)  # of the chord, without a difference that cancels
        return replace(
            self, base=_logistic(start), contributions=self.contributions * slope[:, None], in_log_odds=False
        )


def players_of(schema: Schema) -> tuple[tuple[int, ...], Ints]:
    """The columns that get a contribution, and the place among them of every column. A date's parts count as it."""
    place = {column.name: at for at, column in enumerate(schema.columns)}
    owners = [place.get(it.inputs[0].name, at) if it.is_date_part else at for at, it in enumerate(schema.columns)]
    players, places = np.unique(np.array(owners, np.int32), return_inverse=True)
    return tuple(players.tolist()), places.astype(np.int32)


def explain(model: Predictor, matrix: Floats, progress: Progress, of_class: int | None = None) -> Explanation:
    """For `of_class`, or else the model's focus, or else the class that each row is predicted to have."""
    basis, (players, player_of) = basis_of(model), players_of(model.schema)
    require_memory(16.0 * len(matrix) * len(players), "Explain fewer rows at a time.")
    classes = _classes(model, matrix, model.focus if of_class is None else of_class, progress.silent())
    base, contributions = np.empty(len(matrix)), np.empty((len(matrix), len(players)))

    def work(rows: Indices) -> None:
        block = _Block(model, matrix[rows], player_of, progress)
        if basis is Basis.LOG_ODDS:
            base[rows], found = block.log_odds(classes[rows])
        else:
            base[rows], found = block.median() if basis is Basis.MEDIAN else block.score(int(classes[rows[0]]))
        contributions[rows] = found.T

    if basis is Basis.LOG_ODDS:  # a row needs every class's score, whichever it is explained for
        groups, width = [np.arange(len(matrix))], model.schema.n_outputs * len(player_of)
    else:
        groups, width = [np.flatnonzero(classes == it) for it in np.unique(classes)], len(player_of)
    size = min(max(_LEAVES_BY_ROWS // model.n_leaves, _FEWEST_ROWS), _MOST_ROWS, max(_CELLS_AT_ONCE // width, 1))
    size = min(size, max(-(-len(matrix) // thread_count(None)), _FEWEST_ROWS))
    map_threads(work, [rows[at : at + size] for rows in groups for at in range(0, len(rows), size)], None, progress)
    return Explanation(players, classes, base, contributions, basis is Basis.LOG_ODDS)


def _classes(model: Predictor, matrix: Floats, of_class: int | None, progress: Progress) -> Indices:
    if of_class is not None or not model.schema.classifies or not len(matrix):
        return np.full(len(matrix), of_class or 0)
    if isinstance(model, Tree):
        return model.decide(matrix).astype(np.int64)
    outputs, decisions = model.answers(matrix, progress)
    return np.where(decisions == REJECTED, first_best(outputs), decisions).astype(np.int64)


class _Block:
    """Some rows. Each method gives a base, and contributions as players by rows."""

    def __init__(self, model: Predictor, matrix: Floats, player_of: Ints, progress: Progress) -> None:
        self._model, self._matrix, self._player_of, self._progress = model, matrix, player_of, progress
        self._kernel = TreeShap(matrix, player_of, progress)
        combiner = model.combiner if isinstance(model, Ensemble) else None
        self._start = combiner.start if combiner else None
        self._votes = combiner.kind == "vote" if combiner else basis_of(model) is Basis.VOTES
        self._vote_costs = None if combiner else model.costs

    def score(self, score: int) -> tuple[float, Floats]:
        """Of the sum over the trees that belongs to one class, or to the estimate."""
        base = 0.0 if self._start is None else float(self._start[score])
        totals = np.zeros((self._player_of.max(initial=0) + 1, len(self._matrix)))
        for tree, weight, output in self._terms(score):
            self._progress.check()
            values = weight * (self._picks(tree.value, output) if self._votes else _values(tree, output))
            mean = float((tree.weight / tree.weight[0] * values).sum(where=tree.is_leaf))
            base += mean
            self._kernel.add(tree, values - mean, totals)  # a large mean would drown the differences
            if self._votes and (tree.missing == SPREAD).any():
                self._add_shared_votes(tree, weight, output, totals)
        return base, totals

    def log_odds(self, classes: Indices) -> tuple[Floats, Floats]:
        """A class's log-odds are its score less the log of the sum of the exponentials of its rivals' scores.

        The change in that log is a weighted mean of the changes in their scores. The weights are the logarithmic
        means of each rival's share among the rivals, at the base and at the row: Sato's and Vartia's (1976).
        """
        if self._start is not None and len(self._start) < self._model.schema.n_outputs:
            base, totals = self.score(0)  # the second class's log-odds
            return (2.0 * classes - 1) * base, (2.0 * classes - 1) * totals
        bases, totals = map(np.array, zip(*map(self.score, range(self._model.schema.n_outputs)), strict=True))
        is_own = classes[:, None] == np.arange(len(bases))
        if len(bases) == 1:
            return np.full(len(classes), np.inf), np.zeros_like(totals[0])
        rivals = [np.where(is_own, -np.inf, scores) for scores in (bases, bases + totals.sum(axis=1).T)]
        log_sums = [np.logaddexp.reduce(it, axis=1, keepdims=True) for it in rivals]
        before, after = (np.where(is_own, 0, it - log_sum) for it, log_sum in zip(rivals, log_sums, strict=True))
        logs = np.maximum(before, after) + np.log(_mean_decay(np.abs(after - before)))
        weights = is_own - probabilities_of(np.where(is_own, -np.inf, logs), len(bases))
        return bases[classes] - log_sums[0][:, 0], np.einsum("rc,cpr->pr", weights, totals)

    def median(self) -> tuple[Floats, Floats]:
        """The gap from the mean is shared in proportion to the contributions' sizes."""
        base, totals = self.score(0)
        gap = self._model.outputs(self._matrix)[:, 0] - base - totals.sum(axis=0)
        size = np.abs(totals).sum(axis=0)
        shares = np.divide(np.abs(totals), size, out=np.zeros_like(totals), where=size > 0)
        return base + gap * (size == 0), totals + gap * shares

    def _terms(self, score: int) -> Iterator[tuple[Tree, float, int]]:
        """Each tree that adds to the score, with its weight and which of its outputs it adds."""
        model = self._model
        if isinstance(model, Tree):
            yield model, 1.0, score
        elif model.adds_steps:
            yield from ((tree, 1.0, 0) for tree in model.members[score :: model.per_round])
        else:
            weights = model.combiner.weights if model.combiner else None
            weights = np.ones(len(model.members)) if weights is None else weights
            total = 1.0 if model.combiner and model.combiner.kind in ("vote", "linear") else weights.sum()
            yield from ((tree, weight / total, score) for tree, weight in zip(model.members, weights, strict=True))

    def _picks(self, outputs: Floats, of_class: int) -> Floats:
        return np.asarray(votes_of(outputs[None], self._vote_costs)[0] == of_class, np.float64)

    def _add_shared_votes(self, tree: Tree, weight: float, of_class: int, totals: Floats) -> None:
        """A row that is spread gets one whole vote, not its leaves' blend. The split that spread it gets the rest."""
        ends = tree.ends(self._matrix)
        rows = np.flatnonzero(~tree.is_leaf[ends] & (tree.missing[ends] == SPREAD))
        matrix = self._matrix[rows]
        blend = tree.outputs(matrix, self._picks(tree.value, of_class)[:, None])[:, 0]
        vote = self._picks(tree.outputs(matrix), of_class)
        totals[self._player_of[tree.column[ends[rows]]], rows] += weight * (vote - blend)


def _values(tree: Tree, output: int) -> Floats:
    """One column of `tree.value`, without making a sparse tree dense."""
    if (sums := class_sums(tree)) is None:
        return tree.value[:, output]
    entries, nodes = sums.entries(np.arange(tree.n_nodes))
    return np.bincount(nodes, sums.weights[entries] * (sums.classes[entries] == output), tree.n_nodes) / tree.weight


def _logistic(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _mean_decay(gap: Floats) -> Floats:
    """The mean of exp(−x) from 0 to `gap`."""
    return np.divide(-np.expm1(-gap), gap, out=np.ones_like(gap), where=gap > 0)
