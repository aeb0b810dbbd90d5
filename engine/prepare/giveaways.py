"""Columns that tell the target by themselves, as a copy of it does, or something recorded after the event."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.base.wording import quoted
from engine.data.dataset import classifies
from engine.data.encoding import kind_of
from engine.data.schema import Kind
from engine.prepare.roles import Suggestion, Topic

_SAMPLE_ROWS = 5000
_LEAST_ROWS = 12
_MOST_LEFT = 0.02
"""A column gives the target away if it leaves no more than this share of the mistakes made without it."""


def find_giveaways(frame: pd.DataFrame, target: str, others: Sequence[str], progress: Progress) -> list[Suggestion]:
    rows = np.flatnonzero(frame[target].notna())
    if len(rows) > _SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _SAMPLE_ROWS, replace=False))
    answers = frame[target].iloc[rows]
    if len(rows) < _LEAST_ROWS or answers.nunique() < 2 or kind_of(answers) is Kind.DATE:
        return []
    tells = _tells_class if classifies(answers) else _tells_number
    truth = pd.factorize(answers, sort=True)[0]
    advice = "If it is not known beforehand, leave it out."
    sample, found = frame if len(rows) == len(frame) else frame.iloc[rows], []
    for place, name in enumerate(others):
        progress.update(place / len(others))
        if tells(*_coded(sample[name]), truth):
            found.append(Suggestion(name, Topic.GIVEAWAY, f"{quoted(name)} gives {quoted(target)} away. {advice}"))
    return found


def _coded(series: pd.Series) -> tuple[Indices, bool]:
    """Ranks if the column has an order, which the flag tells. A missing value is 0."""
    has_order = kind_of(series) is not Kind.CATEGORY
    values = series.to_numpy() if isinstance(series.dtype, np.dtype) else series
    return pd.factorize(values, sort=has_order)[0] + 1, has_order


def _tells_class(codes: Indices, has_order: bool, truth: Indices) -> bool:
    sizes = np.bincount(truth)
    guessing = len(truth) - sizes.max()
    if guessing < 4 or len(sizes) > len(truth) / 3:
        return False
    groupings = [codes]
    if has_order and codes.any():
        # Each class takes the stretch of values around its own, up to where the next begins.
        known = np.flatnonzero(codes)
        known = known[np.lexsort((codes[known], truth[known]))]
        _, firsts, n_rows = np.unique(truth[known], return_index=True, return_counts=True)
        starts = np.unique(codes[known][firsts + n_rows // 200])
        groupings.append(np.where(codes > 0, np.searchsorted(starts[1:], codes, "right") + 1, 0))
    return min(_mistakes(groups, truth) for groups in groupings) <= _MOST_LEFT * guessing


def _mistakes(groups: Indices, truth: Indices) -> int:
    """When each group predicts its commonest class. A row alone in its group proves nothing, and counts as one."""
    pairs, counts = np.unique(groups * (truth.max() + 1) + truth, return_counts=True)
    best = np.zeros(groups.max() + 1, int)
    np.maximum.at(best, pairs // (truth.max() + 1), counts)
    return len(truth) - int(best[best > 1].sum())


def _tells_number(codes: Indices, has_order: bool, truth: Indices) -> bool:
    if _mistakes(codes, truth) <= _MOST_LEFT * (len(truth) - np.bincount(truth).max()):
        return True
    known = codes > 0
    if not has_order or known.mean() < 0.9 or min(np.ptp(codes[known]), np.ptp(truth[known])) == 0:
        return False
    return bool(abs(np.corrcoef(_ranks(codes[known]), _ranks(truth[known]))[0, 1]) > 0.999)


def _ranks(codes: Indices) -> Floats:
    ties = np.bincount(codes)
    return (np.cumsum(ties) - ties / 2)[codes]
