"""The rows that one model learns from, and folds of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.base.views import Flags, Floats, Indices, Ints
from engine.data.dataset import Dataset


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
        return Sample(self.rows[places], self.sizes[places], self.weights[places])

    def scaled(self, times: Floats | Indices) -> Sample:
        """Each row counted so many times; those at 0 are dropped."""
        return Sample(self.rows, self.sizes * times, self.weights * times).take(times > 0)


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


def assign_folds(data: Dataset, rows: Indices, n_folds: int, seed: int) -> Ints:
    """A stratified fold number for each of `rows`."""
    folds = np.empty(len(rows), np.int32)
    folds[deal(data, rows, seed)] = np.arange(len(rows)) % n_folds
    return folds


def hold_out(data: Dataset, rows: Indices, share: float, seed: int) -> Flags:
    """Marks a stratified `share` of `rows`; given two rows or more, at least one and never all."""
    wanted = min(max(round(len(rows) * share), 1), len(rows) - 1)
    held = np.zeros(len(rows), bool)
    picks = ((np.arange(wanted) + 0.5) * len(rows) / max(wanted, 1)).astype(int)
    held[deal(data, rows, seed)[picks]] = True
    return held
