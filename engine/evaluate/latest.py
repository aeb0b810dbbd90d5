"""A second test for a table with dates: rows drawn at random can't show that a pattern has stopped holding."""

from __future__ import annotations

from typing import NamedTuple

from engine.data.dataset import Dataset
from engine.evaluate.holdout import Holdout, latest_from, parted_by, tells_the_time
from engine.model.ensemble import Predictor

_SHARE = 0.2
_FEWEST_ROWS = 20


class LatestRows(NamedTuple):
    holdout: Holdout
    since: str
    """In words, such as "2011-06-01"."""


def time_columns(data: Dataset) -> list[int]:
    return [at for at, column in enumerate(data.schema.columns) if tells_the_time(column, data.distinct(at))]


def latest_rows(data: Dataset, model: Predictor, seed: int) -> LatestRows | None:
    """About the last fifth, by a predictor that tells the time: one that the model splits on, if it can be."""
    timed = sorted(time_columns(data), key=lambda at: at not in model.needed_columns)
    if not timed or (start := latest_from(times := data.column(timed[0]), _SHARE)) is None:
        return None
    holdout = parted_by(data, times >= start, seed)
    is_enough = len(holdout.test_rows) >= _FEWEST_ROWS and len(holdout.train_rows) >= len(holdout.test_rows) / 2
    return LatestRows(holdout, data.schema.columns[timed[0]].text(start)) if is_enough else None
