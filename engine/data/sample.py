"""The rows that one model learns from, and folds of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.base.views import Flags, Floats, Indices, Ints
from engine.data.dataset import Dataset
from engine.data.groups import design_effect


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Ints
    """Rows of a Dataset, each at most once."""
    sizes: Floats
    """How many rows each stands for: 1, the times it was drawn, or its share of a row. Size limits count these."""
    weights: Floats
    """How much each counts in criteria and predictions, its size included. Always above 0."""

    @staticmethod
    def of(rows: Indices) -> Sample:
        ones = np.ones(len(rows))
        return Sample(rows.astype(np.int32), ones, ones)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Indices | Flags) -> Sample:
        sizes = self.sizes[places]
        return Sample(self.rows[places], sizes, sizes if self.weights is self.sizes else self.weights[places])

    def scaled(self, times: Floats | Indices) -> Sample:
        """Each row counted so many times; those at 0 are dropped."""
        kept = np.flatnonzero(times > 0)
        factors = times.take(kept)
        sizes = self.sizes.take(kept) * factors
        weights = sizes if self.weights is self.sizes else self.weights.take(kept) * factors
        return Sample(self.rows.take(kept), sizes, weights)


def sample_for(data: Dataset, rows: Indices | None = None) -> Sample:
    """`rows`, or all of them, with their weights, which add up to the number of rows that they stand for."""
    plain = Sample.of(np.arange(data.n_rows) if rows is None else rows)
    if data.weights is None:
        return plain
    weights = data.weights[plain.rows]
    sizes = weights if data.weights_are_counts else plain.sizes
    weights = weights if data.weights_are_counts else weights / weights.max()
    # Summed in rising order, so that the order of the rows does not change the last digit.
    return Sample(plain.rows, sizes, np.maximum(weights * (np.sort(sizes).sum() / np.sort(weights).sum()), 1e-100))


def class_totals(data: Dataset, sample: Sample) -> Floats:
    """The weight of each class."""
    rising = slice(None) if data.weights is None else np.argsort(sample.weights)
    return np.asarray(
        np.bincount(data.labels[sample.rows[rising]], sample.weights[rising], data.schema.n_outputs), float
    )


def target_design_effect(data: Dataset, sample: Sample) -> float:
    """How many of the sample's rows tell as much about the target as one independent row would."""
    if data.groups is None:
        return 1.0
    order = in_content_order(data, sample.rows)
    rows, weights = sample.rows[order], sample.weights[order]
    commonest = class_totals(data, sample).argmax()
    values = (data.labels[rows] == commonest).astype(float) if data.schema.classifies else data.target[rows]
    return round(design_effect(values, weights, units_of(data, rows)), 6)


def in_content_order(data: Dataset, rows: Indices) -> Indices:
    """Places in `rows`, in an order that does not depend on how the table was sorted."""
    place_of = np.full(data.n_rows, -1, np.int32)
    place_of[rows] = np.arange(len(rows))
    places = place_of[data.content_order]
    return places[places >= 0]


def deal(data: Dataset, rows: Indices, seed: int) -> Indices:
    """Places in `rows`, shuffled and then grouped by class: every n-th of them is a stratified sample."""
    places = np.random.default_rng(seed).permutation(in_content_order(data, rows))
    return places[np.argsort(data.labels[rows[places]], kind="stable")]


def units_of(data: Dataset, rows: Indices) -> Indices | None:
    """For each of `rows`, the number of its group among theirs, from 0 and whatever the table's sorting.

    None if each row is on its own, or if all are one group, which can't be parted in any other way.
    """
    if data.groups is None:
        return None
    order, units = in_content_order(data, rows), np.empty(len(rows), np.int64)
    units[order], distinct = pd.factorize(data.groups[rows[order]])
    return units if 1 < len(distinct) < len(rows) else None


def count_units(data: Dataset, rows: Indices) -> int:
    """How many parts `rows` can be cut into."""
    units = units_of(data, rows)
    return len(rows) if units is None else int(units.max()) + 1


def assign_folds(data: Dataset, rows: Indices, n_folds: int, seed: int) -> Ints:
    """A stratified fold number for each of `rows`. A group's rows share one."""
    return (_turns(data, rows, seed) % n_folds).astype(np.int32)


def hold_out(data: Dataset, rows: Indices, share: float, seed: int) -> Flags:
    """Marks a stratified `share` of `rows`, in whole groups; given two rows or more, at least one and never all."""
    turns = _turns(data, rows, seed)
    n_units = int(turns.max(initial=-1)) + 1
    wanted = min(max(round(n_units * share), 1), n_units - 1)
    held = np.zeros(n_units, bool)
    held[((np.arange(wanted) + 0.5) * n_units / max(wanted, 1)).astype(int)] = True
    return held[turns]


def _turns(data: Dataset, rows: Indices, seed: int) -> Indices:
    """When each row is dealt. Groups are dealt whole, by their mean class and then by their size."""
    units = units_of(data, rows)
    if units is None:
        dealt = deal(data, rows, seed)
    else:
        sizes = np.bincount(units)
        mean_class = np.bincount(units, data.labels[rows]) / sizes
        dealt = np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), sizes, mean_class.round(1)))
    turns = np.empty(len(dealt), np.int64)
    turns[dealt] = np.arange(len(dealt))
    return turns if units is None else turns[units]
