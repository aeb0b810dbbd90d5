"""Test rows that are not drawn at random: the latest ones, or those that a column marks."""

from typing import NamedTuple

import numpy as np

from engine.base.views import Flags, Floats, Indices
from engine.data.dataset import Dataset
from engine.data.sample import hold_out
from engine.data.schema import Column, Kind
from engine.prepare.naming import names_a_time, names_an_origin

_CALENDARS = ((1800, 2200), (180_001, 220_012), (18_000_101, 22_001_231))  # years, with months, and with days
_GROUPS_TESTED = 0.3


class Holdout(NamedTuple):
    train_rows: Indices
    test_rows: Indices


def tells_the_time(column: Column, values: Floats) -> bool:
    """Whether it is a date or a year that says when each row was recorded. `values` are encoded."""
    known = values[~np.isnan(values)]
    if column.has_levels or names_an_origin(column.name) or not len(known) or known.min() == known.max():
        return False
    is_calendar = any(first <= known.min() and known.max() <= last for first, last in _CALENDARS)
    return column.kind is Kind.DATE or (is_calendar and names_a_time(column.name))


def latest_from(times: Floats, share: float) -> float | None:
    """The time from which the rows come nearest to `share` of all. None if there is only one time."""
    distinct, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    if len(distinct) < 2:
        return None
    later = counts[::-1].cumsum()[::-1] / counts.sum()
    return float(distinct[1:][np.abs(np.log(later[1:] / share)).argmin()])


def parted_by(data: Dataset, is_test: Flags, seed: int) -> Holdout:
    """The marked rows against the rest, with no group on both sides.

    Marked rows of a group that is learned from are not used. If that is most of them, as in a panel, some whole groups
    are kept from training instead, and tested on their marked rows.
    """
    rows, groups = np.arange(data.n_rows), data.groups
    if groups is None:
        return Holdout(rows[~is_test], rows[is_test])
    trains = ~is_test
    if np.isin(groups[is_test], groups[trains]).mean() > 0.5:
        shared = rows[np.isin(groups, np.intersect1d(groups[is_test], groups[trains]))]
        trains[shared[hold_out(data, shared, _GROUPS_TESTED, seed)]] = False
    return Holdout(rows[trains], rows[is_test & ~np.isin(groups, groups[trains])])
