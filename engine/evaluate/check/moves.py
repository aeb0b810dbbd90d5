"""How far each column's values have moved, by the stability index over the bins of its profile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.base.views import Floats, Indices
from engine.base.wording import percent, quoted
from engine.data.number_format import DAY
from engine.data.profile import Profile
from engine.data.schema import Column, Kind
from engine.evaluate.check.chance import LEVEL, Shares, Stability, shares_of
from engine.evaluate.segments.counting import Placed


class Values(NamedTuple):
    """A column in some rows."""

    encoded: Floats
    rows: Placed
    groups: Indices | None


@dataclass(frozen=True)
class Move:
    column: Column
    is_read: bool
    """By the model."""
    stability: Stability
    what: str
    """The values whose share changed most, such as "over 264"."""
    then: float
    now: float

    @property
    def text(self) -> str:
        return f"{self.what}: {percent(self.then)} then, {percent(self.now)} now"


def move_of(column: Column, is_read: bool, profile: Profile, old: Values | None, new: Values, n_columns: int) -> Move:
    """The `old` rows, where they are still at hand, allow for weights and groups as the profile can't."""
    marks, known = tenth_marks(profile), 1 - profile.n_blank / profile.n_rows
    levels = [(column.keys.index(key), share) for key, share in profile.levels if key in column.keys]
    codes = [code for code, _ in levels]

    def binned(values: Values) -> Shares:
        """The last bin is for blanks, and the one before it for higher values or other categories."""
        if column.has_levels:
            bin_of = np.full(len(column.levels) + 1, len(codes))
            bin_of[codes] = np.arange(len(codes))
            places, size = bin_of[np.nan_to_num(values.encoded).astype(np.int64)], len(codes) + 2
        else:
            places, size = np.searchsorted(np.take(profile.marks, marks), values.encoded), len(marks) + 2
        places = np.where(np.isnan(values.encoded), size - 1, places)
        return shares_of(replace(values.rows, n_sets=size, places=places), values.groups)

    if old is not None:
        then = binned(old)
    else:
        own = [share for _, share in levels] if column.has_levels else np.diff([0, *np.take(profile.shares, marks)])
        rest = 1 - sum(own)
        shares = known * np.array([*own, rest if rest > 1e-3 else 0])  # a profile's shares are rounded
        then = Shares(np.append(shares, 1 - known), profile.n_rows)
    now = binned(new)
    if column.has_levels:
        changes = [(quoted(column.labels[code]), [at]) for at, code in enumerate(codes)]
        changes.append(("other values" if codes else "any value", [len(codes)]))
    else:
        changes = _sides(column, [profile.marks[at] for at in marks])
    changes.append(("blank", [len(then.shares) - 1]))
    # Of two changes that mirror each other, the rise says more.
    what, bins = max(changes, key=lambda it: abs((now.shares - then.shares)[it[1]].sum() + 1e-3))
    stability = Stability.of(then, now, LEVEL / n_columns)
    return Move(column, is_read, stability, what, float(then.shares[bins].sum()), float(now.shares[bins].sum()))


def most_first(moves: Sequence[Move]) -> list[Move]:
    """Those beyond chance come first, since a column of many bins has a larger index by luck alone."""
    return sorted(moves, key=lambda it: (not it.stability.is_beyond_chance, -it.stability.value))


def tenth_marks(profile: Profile) -> Indices:
    """The places of the marks that come nearest to parting the values into tenths."""
    if len(profile.marks) < 10:
        return np.arange(len(profile.marks))
    return np.unique(np.abs(np.array(profile.shares) - np.linspace(0.1, 0.9, 9)[:, None]).argmin(axis=1))


def _sides(column: Column, marks: list[float]) -> list[tuple[str, list[int]]]:
    """The values on either side of each mark, with their bins."""
    sides = [("any value", [0])] * (not marks)
    for at, mark in enumerate(marks):
        is_date = column.kind is Kind.DATE
        shown = column.text(mark // DAY * DAY) if is_date else column.amount(mark, 4)
        sides.append((f"{'after' if is_date else 'over'} {shown}", list(range(at + 1, len(marks) + 1))))
        sides.append((f"up to {shown}", list(range(at + 1))))
    return sides
