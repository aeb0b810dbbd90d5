"""Columns that tell the target by themselves, as a copy of it does, or something recorded after the event."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.base.wording import quoted
from engine.data.dataset import classifies
from engine.data.encoding import kind_of, plain_level
from engine.data.schema import Kind, label_of
from engine.prepare.roles import Suggestion, Topic

_SAMPLE_ROWS = 5000
_LEAST_ROWS, _FEWEST_DISTINCT = 12, 100
_MOST_LEFT = 0.02
"""A column gives the target away if it leaves no more than this share of the mistakes made without it."""
_MOST_UNFILLED = 0.2
"""The same, for a column that is filled in for one class alone."""
_MOST_TYPOS = 0.015, 0.35
"""For a copy of the target: as a share of the rows, and of the mistakes made without it."""


def find_giveaways(
    frame: pd.DataFrame, target: pd.Series, others: Sequence[str], progress: Progress
) -> list[Suggestion]:
    """Those of the `others` that tell the target almost without fail, each with how it does so."""
    rows = np.flatnonzero(target.notna())
    if len(rows) > _SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _SAMPLE_ROWS, replace=False))
    sample = frame if len(rows) == len(frame) else frame.iloc[rows]
    is_copy = pd.util.hash_pandas_object(sample[[*others, target.name]], index=False).duplicated().to_numpy()
    if len(rows) - is_copy.sum() >= _FEWEST_DISTINCT:  # a copied row would vouch for its own values
        rows, sample = rows[~is_copy], sample[~is_copy]
    answers = target.iloc[rows]
    if len(rows) < _LEAST_ROWS or answers.nunique() < 2 or kind_of(answers) is Kind.DATE:
        return []
    tells = _tells_class if classifies(answers) else _tells_number
    truth = pd.factorize(answers, sort=True)[0]
    found = []
    for place, name in enumerate(others):
        progress.update(place / len(others))
        codes, has_order = _coded(sample[name])
        how = "it tells the answer in almost every row" if tells(codes, has_order, truth) else ""
        if tells is _tells_class and (filled := _filled_for(sample[name], codes, truth)) is not None:
            how = f"it is filled in only where that is {quoted(label_of(plain_level(answers.iloc[filled])))}"
        if how:
            found.append(Suggestion(name, Topic.GIVEAWAY, f"{quoted(name)} gives {quoted(target.name)} away: {how}."))
    return found


def _filled_for(series: pd.Series, codes: Indices, truth: Indices) -> int | None:
    """A row of the one class that has this column filled in, as only those who left have a reason for leaving."""
    sizes = np.bincount(codes)
    if sizes[0]:
        is_filled = codes > 0
    elif len(sizes) > 3 and (
        kind_of(series) is Kind.CATEGORY or series.iloc[int((codes == sizes.argmax()).argmax())] == 0
    ):
        is_filled = codes != sizes.argmax()  # "none" or 0 stands for a blank
    else:
        return None
    filled, totals = np.bincount(truth[is_filled], minlength=truth.max() + 1), np.bincount(truth)
    own = int(filled.argmax())
    left = len(truth) - filled[own] - np.delete(totals - filled, own).max()
    is_sure = filled[own] >= max(_LEAST_ROWS, 0.98 * filled.sum()) and left <= _MOST_UNFILLED * (
        len(truth) - totals.max()
    )
    return int((truth == own).argmax()) if is_sure else None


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
    is_like_it = np.count_nonzero(np.bincount(codes) > _MOST_TYPOS[0] * len(codes)) <= len(sizes)
    if is_like_it and _mistakes(codes, truth) <= min(_MOST_TYPOS[0] * len(truth), _MOST_TYPOS[1] * guessing):
        return True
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
    own, wanted = _ranks(codes[known]), _ranks(truth[known])
    is_copy = np.quantile(np.abs(own - wanted), 1 - _MOST_TYPOS[0]) <= _MOST_TYPOS[0] * len(own)
    return bool(is_copy or abs(np.corrcoef(own, wanted)[0, 1]) > 0.999)


def _ranks(codes: Indices) -> Floats:
    ties = np.bincount(codes)
    return (np.cumsum(ties) - ties / 2)[codes]
