"""The rates of sets of rows that a model was not grown on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.base.views import Floats, Indices
from engine.data.groups import design_effect
from engine.model.rates import Rates, ratio


@dataclass(frozen=True, eq=False)
class Placed:
    """Pieces of rows, each in one of `n_sets` sets. A piece at `n_sets` is in none, and counts only in the whole."""

    n_sets: int
    places: Indices
    rows: Indices
    sizes: Floats
    weights: Floats

    def totals(self, amounts: Floats) -> Floats:
        return np.bincount(self.places, amounts, self.n_sets + 1)[: self.n_sets].astype(float)

    def sums(self, values: Floats) -> Floats:
        """`values` have one entry per piece, here and in `means`. Missing ones are left out."""
        return self.totals(self.weights * np.nan_to_num(values, posinf=np.inf, neginf=-np.inf))

    def means(self, values: Floats) -> Floats:
        return ratio(self.sums(values), self.totals(self.weights * ~np.isnan(values)))

    def rates(self, truth: Floats, rated: Indices | None, groups: Indices | None = None) -> Rates:
        """`rated` is each set's class, or None for a numeric target. These rates are also the ones to expect."""
        weight = self.totals(self.weights)
        if rated is None:
            outcome, overall = truth, np.full(self.n_sets, np.average(truth, weights=self.weights))
        else:
            outcome = (truth == np.append(rated, rated[0])[self.places]).astype(float)
            overall = np.bincount(truth.astype(np.int64), self.weights, rated.max() + 1)[rated] / self.weights.sum()
        rate = self.means(outcome)
        apart = outcome - np.append(rate, 0)[self.places]
        effective_rows = np.nan_to_num(ratio(weight**2, self.totals(self.weights**2 / self.sizes)))
        return Rates(
            rows=self.totals(self.sizes),
            effective_rows=effective_rows / design_effect(apart, self.weights, groups),
            share=weight / self.weights.sum(),
            rate=rate,
            overall=overall,
            expected=rate,
            hits=None if rated is None else self.totals(self.sizes * outcome),
            spread=np.sqrt(self.means(apart**2)) if rated is None else None,
            has_lift=not (rate < 0).any(),
        )


def tenths_of(scores: Floats, weights: Floats) -> tuple[Indices, Floats, Floats]:
    """Each row's tenth by weight, from 0 for the highest scores; and each tenth's lowest and highest score.

    Equal scores are taken in a fixed random order. Few or heavy rows may fill fewer than ten.
    """
    order = np.lexsort((np.random.default_rng(0).permutation(len(scores)), -scores))
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    _, firsts, tenths = np.unique(np.minimum(10 * middles, 9).astype(int), return_index=True, return_inverse=True)
    places = np.empty(len(scores), np.int64)
    places[order] = tenths
    return places, scores[order[np.append(firsts[1:], len(order)) - 1]], scores[order[firsts]]
