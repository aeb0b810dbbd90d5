"""Each column as a few bins, parted at round thresholds. The guide and the search both work on these."""

import math
from datetime import timedelta
from itertools import pairwise

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Bytes, Floats, Indices
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.data.schema import EPOCH, Column, Kind
from engine.learn.ensembles.bins import BINS, Strip

FEW_VALUES = 20
# The twentieths. The ends lie inside the extremes, so that the outer thresholds still leave a leaf's worth of rows.
_SHARES = np.clip(np.arange(21) / 20, 0.02, 0.98)
_DAY = 86_400.0


def round_bins(data: Dataset, sample: Sample, progress: Progress) -> tuple[list[Strip], Bytes]:
    """One strip for each column, and the bins as strips by the sample's rows."""
    strips, bins = [], np.empty((len(data.ranks), len(sample)), np.uint8)
    rows, sizes = sample.rows.astype(np.intp), None if (sample.sizes == 1).all() else sample.sizes
    for index, column in enumerate(data.schema.columns):
        progress.check()
        values, ranks = data.distinct(index), data.ranks[index].take(rows).astype(np.intp)
        rows_by_rank = np.bincount(ranks, sizes, len(values) + 1)[:-1]
        present = np.flatnonzero(rows_by_rank)
        bin_of_rank = np.zeros(len(values) + 1, np.uint8)
        if column.kind is Kind.CATEGORY or not len(present):
            held = np.sort(present[np.argsort(-rows_by_rank[present], kind="stable")[: BINS - 1]])
            bin_of_rank[held] = np.arange(1, len(held) + 1)
            strips.append(Strip(index, column, values[held], values[held]))
        else:
            known = values[present]
            cuts = _cuts(column, known, rows_by_rank[present])
            firsts = np.append(0, np.searchsorted(known, cuts, "right"))
            bin_of_rank[:-1] = np.repeat(
                np.arange(1, len(firsts) + 1, dtype=np.uint8), np.diff([0, *present[firsts[1:]], len(values)])
            )
            lasts = np.append(firsts[1:], len(known)) - 1
            strips.append(Strip(index, column, known[firsts], known[lasts], dict(enumerate(cuts, 1))))
        bin_of_rank.take(ranks, out=bins[index], mode="clip")
    return strips, bins


def bins_of(strips: list[Strip], matrix: Floats) -> Bytes:
    """The bins of any rows, as strips by rows."""
    bins = np.zeros((len(strips), len(matrix)), np.uint8)
    for strip, values, own in zip(strips, matrix.T, bins, strict=True):
        if strip.is_nominal:
            own[:] = np.isin(values, strip.lowest) * (np.searchsorted(strip.lowest, values) + 1)
        elif len(strip.lowest):
            own[:] = ~np.isnan(values) * (np.searchsorted(list(strip.thresholds.values()), values) + 1)
    return bins


def roundest_number(low: float, high: float) -> float:
    """From `low` to just under `high`: 0, or a multiple of the largest step of 1, 2 or 5 times a power of ten."""
    if low <= 0 < high:
        return 0.0
    middle, width = low / 2 + high / 2, high / 2 - low / 2
    if not 1e-290 < width < 1e290:
        return low
    for exponent in range(math.floor(math.log10(max(-low, high))), math.floor(math.log10(width)) - 2, -1):
        for step in (5, 2, 1) if abs(middle) < 10.0 ** (exponent + 1) else (5, 1):
            nearest = round(middle / (step * 10.0**exponent))
            for multiple in (nearest, nearest - 1):
                number = float(f"{multiple * step}e{exponent}")
                if low <= number < high:
                    return number
    return low


def roundest_moment(low: float, high: float, whole_days: bool) -> float:
    """Where a year, half, quarter, month, day, hour or minute ends. With `whole_days`, the last day before that."""
    shift = _DAY if whole_days else 0.0
    middle = (low + high) / 2 + shift
    moment = EPOCH + timedelta(seconds=min(middle, high))
    options = []
    for months in (120, 60, 12, 6, 3, 1):
        nearest = round((12 * moment.year + moment.month - 1 + moment.day / 31) / months)
        for year, month in (divmod(multiple * months, 12) for multiple in (nearest, nearest - 1, nearest + 1)):
            if 1 < year <= 9999:
                options.append((EPOCH.replace(year, month + 1) - EPOCH).total_seconds())
    for unit in (_DAY, 3600, 60, 1):
        options += [float(round(middle / unit) * unit), float(math.floor(middle / unit) * unit)]
    return next((option - shift for option in options if low <= option - shift < high), low)


def roundest_time(low: float, high: float) -> float:
    """In seconds: a multiple of the largest step that a clock's face suggests."""
    steps = (_DAY, 21_600, 3600, 1800, 900, 300, 60, 30, 10, 5, 1)
    options = (float(nearest((low + high) / 2 / step) * step) for step in steps for nearest in (round, math.floor))
    return next((option for option in options if low <= option < high), low)


def _cuts(column: Column, values: Floats, rows: Floats | Indices) -> list[float]:
    """Rising thresholds, with at least one of `values` between each two and beyond the outer ones."""
    is_few = len(values) <= FEW_VALUES
    if is_few:
        marks = values
    else:
        running = np.cumsum(rows)
        marks = np.unique(values[np.searchsorted(running, _SHARES * running[-1])])
        if len(marks) == 1:  # nearly every row has one value
            marks = np.unique([values[0], marks[0], values[-1]])
    gaps = list(pairwise(marks.tolist()))
    if column.has_levels:
        cuts = [low for low, _ in gaps]
    elif column.is_clock:
        cuts = [roundest_time(low, high) for low, high in gaps]
    elif column.kind is Kind.DATE:
        whole_days = not (marks % _DAY).any()
        cuts = [roundest_moment(low, high, whole_days) for low, high in gaps]
    else:
        cuts = [low if is_few and float(f"{low:.4g}") == low else roundest_number(low, high) for low, high in gaps]
    return cuts
