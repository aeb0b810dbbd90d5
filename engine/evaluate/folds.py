"""A fold is a model together with rows to test it on. Whatever the model learned, it learned without them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Bytes, Flags, Floats, Indices, Ints, Longs
from engine.base.wording import quoted
from engine.data.dataset import Dataset
from engine.data.encoding import Header, encode_column, encode_rows
from engine.data.schema import UNSEEN, Column, Kind, Schema
from engine.model.combine import VOTING_RULES, Answers
from engine.model.ensemble import Predictor
from engine.model.pruning_path import PruningPath
from engine.model.tree import Tree

_CELLS_AT_ONCE = 1 << 21


@dataclass(frozen=True, eq=False)
class SeparateTable:
    """The rows of a test file that have a target, encoded as the training table was."""

    name: str
    values: Floats
    """Rows by columns."""
    target: Floats
    """As `Validation.truth`."""
    weights: Floats | None
    table_rows: Longs
    """Each row's position in the file's table."""
    groups: Ints | None = None
    """As in a Dataset."""

    @property
    def n_rows(self) -> int:
        return len(self.target)

    def matrix(self, rows: Indices | slice = slice(None)) -> Floats:
        return np.array(self.values[rows], order="C")

    def without(self, dropped: Flags) -> SeparateTable:
        per_row = {name: it[~dropped] for name, it in vars(self).items() if isinstance(it, np.ndarray)}
        return replace(self, **per_row)  # type: ignore[arg-type]

    def repeats(self, data: Dataset) -> bool:
        """Whether it is the training table over again, going by every target and the first rows' values."""
        first = slice(1000)
        return np.array_equal(self.target, data.target) and np.array_equal(
            self.matrix(first), data.matrix(first), equal_nan=True
        )


def encode_separate(frame: pd.DataFrame, name: str, schema: Schema, weight: str | None) -> SeparateTable:
    """`frame` has the target and every predictor."""
    header = Header(frame.columns)
    target = encode_rows([schema.target], frame, [0])[:, 0]
    usable = np.isfinite(target)
    if not usable.any():
        raise CoppiceError(f"No row of the test file {quoted(name)} has a value for {quoted(schema.target.name)}.")
    weights = None
    if weight is not None and (place := header.find(weight)) is not None:
        weights = encode_column(Column(weight, Kind.NUMBER), frame.iloc[:, place])
        usable &= np.isfinite(weights) & (weights > 0)
        if not usable.any():
            raise CoppiceError(f"No row of the test file {quoted(name)} has a weight above 0 in {quoted(weight)}.")
    if schema.classifies:
        if (target[usable] == UNSEEN).all():
            raise CoppiceError(
                f"No value of {quoted(schema.target.name)} in the test file {quoted(name)} occurs in training."
            )
        target[target == UNSEEN] = len(schema.classes)
    values = encode_rows(schema.columns, frame[usable], range(len(schema.columns)))
    return SeparateTable(
        name, values, target[usable], None if weights is None else weights[usable], np.flatnonzero(usable)
    )


@dataclass(frozen=True, eq=False)
class Fold:
    model: Predictor
    table: Dataset | SeparateTable
    rows: Indices
    weights: Floats
    in_bag: Bytes | None = None
    """Out of bag: for each row, a packed bit for each member that learned from it and so must not answer."""
    guide: Callable[[Floats], Floats] | None = None
    sizes: PruningPath | None = None
    """Both as in the model's `Fit`."""

    @staticmethod
    def of(model: Predictor, table: Dataset | SeparateTable, rows: Indices | None = None) -> Fold:
        rows = np.arange(table.n_rows) if rows is None else rows
        return Fold(model, table, rows, weights_of(table, rows))

    @property
    def truth(self) -> Floats:
        return self.table.target[self.rows]

    def matrix(self) -> Floats:
        return self.table.matrix(self.rows)

    def take(self, places: Indices | slice) -> Fold:
        in_bag = None if self.in_bag is None else self.in_bag[places]
        return replace(self, rows=self.rows[places], weights=self.weights[places], in_bag=in_bag)

    def pieces(self) -> list[Fold]:
        """Runs of its rows, each small enough to leave memory free and Cancel quick."""
        schema = self.model.schema
        step = max(_CELLS_AT_ONCE // max(len(schema.columns), schema.n_outputs), 256)
        return [self.take(slice(start, start + step)) for start in range(0, len(self.rows), step)]

    def at_most(self, n_rows: int) -> Fold:
        """With a fixed random sample of the rows, if there are more."""
        if len(self.rows) <= n_rows:
            return self
        return self.take(np.sort(np.random.default_rng(0).choice(len(self.rows), n_rows, replace=False)))

    def answers(self, matrix: Floats, progress: Progress) -> Answers:
        """What the model says of these rows, given their `matrix` or an altered copy of it."""
        model = self.model
        if isinstance(model, Tree):
            progress.check()
            outputs = model.outputs(matrix)
            return Answers(outputs, model.decision(outputs))
        if self.in_bag is None:
            return model.answers(matrix, progress)
        return model.tally(matrix, progress, self.in_bag).answers(model.rule, model.quorum, model.schema.classifies)


def trees_of(model: Predictor) -> tuple[Tree, ...]:
    return (model,) if isinstance(model, Tree) else model.members


def is_single_leaf(model: Predictor) -> bool:
    return isinstance(model, Tree) and model.n_leaves == 1


def decides_by_votes(model: Predictor) -> bool:
    """If so, the model's outputs are shares of the votes, and its threshold acts on each member's vote."""
    return not isinstance(model, Tree) and bool(model.rules) and model.rule in VOTING_RULES


def with_costs(model: Predictor, costs: Floats | None) -> Predictor:
    return model if costs is None and model.costs is None else replace(model, costs=costs)


def weights_of(table: Dataset | SeparateTable, rows: Indices) -> Floats:
    return np.ones(len(rows)) if table.weights is None else table.weights[rows]
