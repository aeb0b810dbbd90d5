"""Rows that are spread over branches. The share that reaches an outcome is a product, with one factor per column."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.views import Floats
from engine.base.wording import quoted
from engine.data.schema import Column
from engine.export.excel.book import MOST_CHARACTERS, NamedColumn
from engine.export.excel.cells import MISSING, bound_cell, number_text
from engine.export.routes import Routes, Values

_MOST_LEVEL_SHARES = 30_000_000


@dataclass(frozen=True)
class _Toll:
    """What the splits on one column let through on the way to a place."""

    levels: Floats
    """The share for each level, and last for an unseen value."""
    low: float = -math.inf
    high: float = math.inf
    missing: float = 1.0

    def after(self, sent: Values, spread: Values, share: float) -> _Toll:
        """Past a branch that takes the `sent` values whole, and a `share` of the `spread` and the missing ones."""
        low, high = (math.inf, math.inf) if sent.is_none else (max(self.low, sent.low), min(self.high, sent.high))
        levels = self.levels * (self._among(sent) + share * self._among(spread))
        return _Toll(levels, low, high, self.missing * share)

    def _among(self, values: Values) -> Floats:
        listed = np.full(len(self.levels), float(values.inverted))
        listed[list(values.codes or ())] = not values.inverted
        return listed


class Shares:
    """`formula` gives an array: the row's share at each outcome. It reads `by_outcome` and `distinct`."""

    def __init__(self, routes: Routes, inputs: Mapping[int, str]) -> None:
        self.by_outcome: list[NamedColumn] = []
        self._numbers = {0.0: 0, 1.0: 1}
        tolls = _tolls(routes)
        factors = []
        for index, column in routes.columns.items():
            own, cell = [at[index] for at in tolls], inputs[index]
            self.by_outcome.append((f"{column.name}: share if missing", f"gap_{index}", [it.missing for it in own]))
            passes = (self._by_level if column.has_levels else self._by_interval)(index, column, own, cell)
            factors.append(f"IF({cell}={number_text(MISSING)},gap_{index},{passes})")
        self.formula = "*".join(factors)
        self.distinct: list[NamedColumn] = [
            ("Number", "share_numbers", list(self._numbers.values())),
            ("Share", "shares", list(self._numbers)),
        ]

    def _by_interval(self, index: int, column: Column, tolls: list[_Toll], cell: str) -> str:
        self.by_outcome.append((f"{column.name}: above", f"low_{index}", [bound_cell(column, t.low) for t in tolls]))
        self.by_outcome.append((f"{column.name}: up to", f"high_{index}", [bound_cell(column, t.high) for t in tolls]))
        return f"(low_{index}<{cell})*({cell}<=high_{index})"

    def _by_level(self, index: int, column: Column, tolls: list[_Toll], cell: str) -> str:
        """One cell per outcome lists the number of each level's share, as a cell per level would be too many."""
        shares, places = np.unique([toll.levels for toll in tolls], return_inverse=True)
        numbers = [self._numbers.setdefault(share, len(self._numbers)) for share in shares.tolist()]
        width = len(str(max(numbers)))
        if width * len(tolls[0].levels) > MOST_CHARACTERS:
            raise _too_many(column)
        digits = np.array([f"{number:0{width}}" for number in numbers], "S")[places.reshape(len(tolls), -1)]
        lists = [line.tobytes().decode() for line in digits]
        self.by_outcome.append((f"{column.name}: share numbers by level", f"open_{index}", lists))
        number = f"1*MID(open_{index},{width}*{cell}-{width - 1},{width})"
        return number if max(numbers) <= 1 else f"LOOKUP({number},share_numbers,shares)"


def _tolls(routes: Routes) -> list[dict[int, _Toll]]:
    """For each outcome, by column."""
    if any(len(fork.asks) > 1 for fork in routes.forks.values()):
        raise CoppiceError("A workbook can't hold a tree that both uses surrogates and shares rows between branches.")
    for column in routes.columns.values():
        if len(column.levels) * len(routes.outcomes) > _MOST_LEVEL_SHARES:
            raise _too_many(column)
    tolls = {0: {index: _Toll(np.ones(len(column.levels) + 1)) for index, column in routes.columns.items()}}
    for fork in routes.forks.values():
        (ask,), before = fork.asks, tolls.pop(fork.place)
        shares = dict(routes.pieces(fork)) if fork.spreads else {fork.otherwise: 1.0}
        for onward in {*ask.sends, *shares} - {fork.place}:
            toll = before[ask.known.column].after(ask.to(onward), ask.to(fork.place), shares.get(onward, 0.0))
            tolls[onward] = before | {ask.known.column: toll}
    return [tolls[place] for place in range(1, len(routes.outcomes) + 1)]


def _too_many(column: Column) -> CoppiceError:
    return CoppiceError(
        f"{quoted(column.name)} has too many categories for a workbook in which rows are shared between branches. "
        "Use a smaller tree, or export SQL."
    )
