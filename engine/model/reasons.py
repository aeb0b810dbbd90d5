"""Contributions in words: why one case gets its prediction."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Flags, Floats, Indices
from engine.base.wording import listing, percent, quoted, rounded_number
from engine.data.schema import UNSEEN, Column, Kind, Schema
from engine.model.ensemble import Ensemble, Predictor
from engine.model.shapley import Basis, basis_of, explain

N_TOLD = 3
_NOISE = 1e-9  # of a row's largest contribution
_WORTH_TELLING = 0.02
_RARE = 0.1


@dataclass(frozen=True, eq=False)
class Reasons:
    schema: Schema
    of_class: int
    basis: Basis
    caveat: str
    base: float
    facts: tuple[str, ...]
    """What the case holds in each column that has an effect, the largest effect first."""
    changes: Floats
    """In probability, or in the target's unit."""

    @property
    def end(self) -> float:
        return self.base + float(self.changes.sum())

    @property
    def subject(self) -> str:
        """What is explained, to follow "the"."""
        whose = "trees' mean " if self.basis is Basis.MEAN else ""
        if not self.schema.classifies:
            return f"{whose}estimate of {self.schema.target.title}"
        return f"{whose}chance of {quoted(self.schema.classes[self.of_class])}"

    @property
    def origin(self) -> str:
        """The mean of log-odds is not the base rate, so it goes by another name."""
        return "typical case" if self.basis is Basis.LOG_ODDS else "average case"

    def level(self, amount: float) -> str:
        if not self.schema.classifies:
            return self.schema.target.amount(amount, 4)
        is_rare = max(self.base, self.end) < _RARE  # whole percentages would hide the change
        return percent(min(max(amount, 0), 1), int(is_rare))

    @property
    def sentence(self) -> str:
        start = f"The {self.subject} is {self.level(self.end)}"
        if not self.facts:
            return f"{start}, as for the {self.origin}. No column moves it."
        told = np.flatnonzero(np.abs(self.changes) >= _WORTH_TELLING * abs(self.changes[0]))[:N_TOLD].tolist()
        if self.level(self.end) == self.level(self.base):
            return f"{start}, as for the {self.origin}. The largest effects are that {self._listed(told)}."
        rises = self.end > self.base
        agrees = (self.changes > 0) == rises
        because = [at for at in told if agrees[at]] or [int(agrees.argmax())]
        although = [at for at in told if not agrees[at]][: N_TOLD - len(because)]
        return (
            f"{start}, against {self.level(self.base)} for the {self.origin}. "
            f"It is {'higher' if rises else 'lower'} mainly because {self._listed(because)}"
            + (f", although {self._listed(although)}." if although else ".")
        )

    def _listed(self, places: list[int]) -> str:
        return listing([f"{self.facts[at]} ({change_text(self.schema, self.changes[at])})" for at in places])


def reasons_for(model: Predictor, matrix: Floats, progress: Progress) -> Reasons:
    """For a matrix of one row."""
    found = explain(model, matrix, progress).without_log_odds()
    (order,), (matters,) = largest(found.contributions)
    columns = [found.columns[at] for at in order[matters]]
    facts = tuple(fact(model.schema.columns[at], matrix[0, at]) for at in columns)
    changes = found.contributions[0, order[matters]]
    of_class, base = int(found.classes[0]), float(found.base[0])
    return Reasons(model.schema, of_class, basis_of(model), caveat(model), base, facts, changes)


def largest(contributions: Floats, most: int | None = None) -> tuple[Indices, Flags]:
    """Each row's places by falling size, and whether each is more than rounding error."""
    sizes = np.abs(contributions)
    order = np.argsort(-sizes, axis=1, kind="stable")[:, :most]
    sizes = np.take_along_axis(sizes, order, axis=1)
    return order, sizes > _NOISE * sizes[:, :1]


def fact(column: Column, encoded: float) -> str:
    if math.isnan(encoded):
        return f"{column.title} is blank"
    if column.has_levels and encoded == UNSEEN:
        return f"{column.title} is a new value"
    if column.kind is not Kind.NUMBER:
        return f"{column.title} is {column.text(encoded)}"
    exact = column.format.exact(encoded)
    return f"{column.title} is {min(exact, column.amount(encoded, 6), key=len) if len(exact) > 12 else exact}"


def change_text(schema: Schema, change: float) -> str:
    sign = "−" if change < 0 else "+"
    if not schema.classifies:
        return sign + schema.target.amount(abs(change))
    points = rounded_number(100 * abs(change), 2)
    return f"{sign}{points} {'point' if points == '1' else 'points'}"


def caveat(model: Predictor) -> str:
    """What a reader must be told where the reasons are not Shapley values of the prediction itself."""
    basis = basis_of(model)
    if basis is Basis.MEAN:
        assert isinstance(model, Ensemble)
        combiner = model.rule_title.lower() + ("" if model.combiner else " rule")
        mean = "probability" if model.schema.classifies else "estimate"
        return f"The {combiner} is not a sum, so the reasons explain the trees' mean {mean}."
    if basis is Basis.MEDIAN:
        return "A weighted median is not a sum, so the reasons are the weighted mean's, adjusted to reach it."
    return ""
