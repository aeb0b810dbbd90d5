"""Columns as strips of one byte a row, for gradient boosting. The bins come from the training rows alone."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from engine.base.parallel import map_threads
from engine.base.progress import Progress
from engine.base.views import Bytes, Floats, Indices
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.data.schema import Column, Kind
from engine.model.questions import Question
from engine.splits.decimals_kernel import threshold_between

BINS = 256
"""Bin 0 is for a missing value, or a category that the strip does not hold."""
EMPTY = 2
"""Added to a bin's side where the node had no rows in it."""

_MOST_STRIPS = 16


@dataclass(frozen=True, eq=False)
class Strip:
    """A column's bins. A category with more values than a byte holds has several strips, commonest values first."""

    index: int
    column: Column
    lowest: Floats
    """From bin 1 on: the least encoded value in the bin."""
    highest: Floats
    thresholds: dict[int, float] = field(default_factory=dict)
    """By the number of bins below them. Those that are not given are worked out when they are first needed."""

    @property
    def is_nominal(self) -> bool:
        return self.column.kind is Kind.CATEGORY

    def question(self, sides: bytes) -> Question:
        """The question that sends each bin to its side."""
        sides = sides[1 : len(self.lowest) + 1]
        if self.is_nominal:
            pairs = [(code, side) for code, side in zip(self.lowest.tolist(), sides, strict=True) if side < EMPTY]
            return Question(self.index, True, *zip(*pairs, strict=True))
        first_right = sides.find(1)
        if first_right < 0:
            return Question(self.index, False, (np.inf,), (0,))
        if self.column.has_levels:
            cut, codes = int(self.lowest[first_right]), range(len(self.column.levels))
            return Question.groups(self.index, [codes[:cut], codes[cut:]])
        if first_right not in self.thresholds:
            gap = float(self.highest[first_right - 1]), float(self.lowest[first_right])
            self.thresholds[first_right] = threshold_between(*gap, self.column.kind is Kind.DATE)
        return Question(self.index, False, (self.thresholds[first_right], np.inf), (0, 1))


def bin_columns(data: Dataset, sample: Sample, threads: int | None, progress: Progress) -> tuple[list[Strip], Bytes]:
    """The strips, and their bins as strips by the sample's rows."""

    def bin_column(index: int) -> list[tuple[Strip, Bytes]]:
        column, values, ranks = data.schema.columns[index], data.distinct(index), data.ranks[index][sample.rows]
        sizes = np.asarray(np.bincount(ranks, sample.sizes, len(values) + 1)[:-1], np.float64)
        present = np.flatnonzero(sizes)
        groups: list[tuple[Indices, Indices]]
        if column.kind is Kind.CATEGORY:
            groups = [(held, np.arange(len(held))) for held in _commonest_first(present, sizes)]
        else:
            groups = [(present, _equal_shares(sizes[present]))]
        strips = []
        for held, bins in groups:
            bin_of_rank = np.zeros(len(values) + 1, np.uint8)
            bin_of_rank[held] = bins + 1
            firsts, lasts = np.diff(bins, prepend=-1) > 0, np.diff(bins, append=BINS) > 0
            strips.append((Strip(index, column, values[held[firsts]], values[held[lasts]]), bin_of_rank[ranks]))
        return strips

    columns = map_threads(bin_column, range(len(data.ranks)), threads if len(sample) > 20_000 else 1, progress)
    pairs = [pair for strips in columns for pair in strips]
    return [strip for strip, _ in pairs], np.array([bins for _, bins in pairs])


def _commonest_first(present: Indices, sizes: Floats) -> list[Indices]:
    ordered = present[np.argsort(-sizes[present], kind="stable")][: _MOST_STRIPS * (BINS - 1)]
    return [np.sort(ordered[start : start + BINS - 1]) for start in range(0, max(len(ordered), 1), BINS - 1)]


def _equal_shares(sizes: Floats) -> Indices:
    """A bin from 0 up for each value, in order. One very common value does not use up the others' bins."""
    if len(sizes) < BINS:
        return np.arange(len(sizes))
    for _ in range(8):
        sizes = np.minimum(sizes, sizes.sum() / (BINS - 1))
    bins = ((np.cumsum(sizes) - sizes / 2) * ((BINS - 1) / sizes.sum())).astype(np.int32)
    return np.cumsum(np.diff(bins, prepend=bins[0]) > 0)
