# cython: infer_types=True
"""A score test of whether the real rows differ between two branches in the way that the guide says they do.

Its variance allows for weights, for groups of rows and for skew: Liang and Zeger (1986) give the sandwich estimate.
"""

import cython
import numpy as np
from cython.cimports.libc.math import exp, sqrt

from engine.learn.ensembles.booster import Problem
from engine.learn.guided.params import SearchLimits

if not cython.compiled:
    from engine.base.views import Index, Ints
    from engine.splits.scorer_kernel import Scorer


class SplitTest:
    """Set `direction` first: for each class, or for the number, how much more the guide expects on the right."""

    def __init__(self, problem: Problem, factors: np.ndarray, units: np.ndarray | None, limits: SearchLimits) -> None:
        """`factors` are the classes' altered priors, and `units` the rows' groups."""
        sample, targets, n_classes = problem.sample, problem.targets, problem.n_classes
        self.scorer = Scorer(limits.criterion, n_classes, 0)
        self.factors = np.resize(factors, max(n_classes, 1))
        self.min_gain, self.alpha_split = limits.min_gain, limits.alpha_split
        self.sizes = sample.sizes
        self.classifies = n_classes > 0
        self.targets = targets
        self.labels = targets.astype(np.int32) if n_classes else np.zeros(len(targets), np.int32)
        self.weights = sample.weights
        self.per_case = sample.weights**2 / sample.sizes
        self.units = np.zeros(0, np.int32) if units is None else units.astype(np.int32)
        self.pulls = np.zeros(0 if units is None else units.max() + 1)
        self.direction = np.zeros(max(n_classes, 1))

    def outcome(self, row: Index) -> float:
        return self.direction[self.labels[row]] * (1.0 if self.classifies else self.targets[row])

    def meets_threshold(self, order: Ints, first: Index, middle: Index, end: Index) -> bool:
        """Whether the split's gain on the real rows, or its p-value, passes the stopping threshold."""
        if not self.scorer.by_test and self.min_gain <= 0:
            return True
        pair = self.scorer.pair
        self.scorer.clear(pair)
        self.scorer.clear(pair + 1)
        squares: float = 0.0
        for place in range(first, end):
            row, branch = order[place], pair + 1 if place >= middle else pair
            weight = self.weights[row] * self.factors[self.labels[row]]
            amount = 1.0 if self.classifies else self.targets[row]
            self.scorer.table[branch, self.labels[row]] += weight * amount
            self.scorer.table[branch, self.scorer.weight] += weight
            self.scorer.table[branch, self.scorer.size] += self.sizes[row]
            squares += weight * amount * amount
            if self.scorer.by_test:
                self.scorer.table[branch, self.scorer.square] += weight * amount * amount
                self.scorer.table[branch, self.scorer.weight_square] += weight * weight / self.sizes[row]
        self.scorer.total(pair, 2)
        self.scorer.scatter = (
            squares - self.scorer.totals[0] * self.scorer.totals[0] / self.scorer.totals[self.scorer.weight]
        )
        self.scorer.measure(pair, 2)
        if self.scorer.by_test:
            return self.alpha_split > 0 and exp(self.scorer.log_p(self.scorer.gain)) <= self.alpha_split
        return self.scorer.gain >= self.min_gain - 1e-12

    def z_score(self, order: Ints, first: Index, middle: Index, end: Index) -> float:
        """Above 0 where the rows agree with the guide. The left branch's rows lie before `middle` in `order`."""
        left_weight: float = 0.0
        weight: float = 0.0
        total: float = 0.0
        for place in range(first, middle):
            left_weight += self.weights[order[place]]
        for place in range(first, end):
            weight += self.weights[order[place]]
            total += self.weights[order[place]] * self.outcome(order[place])
        mean, share = total / weight, 1 - left_weight / weight
        score: float = 0.0
        scatter: float = 0.0
        leverage: float = 0.0
        sandwich: float = 0.0
        for place in range(first, end):
            row = order[place]
            side, surplus = (1 - share if place >= middle else -share), self.outcome(row) - mean
            score += self.weights[row] * side * surplus
            scatter += self.weights[row] * surplus * surplus
            leverage += self.per_case[row] * side * side
            sandwich += self.per_case[row] * side * side * surplus * surplus
        if scatter <= 1e-20 * weight * mean * mean:
            return 0.0
        # With a rare class or a long tail, the usual variance alone is too small and the sandwich alone too large.
        # This mix of them follows the likelihood ratio to the second order.
        variance = (2 * leverage * scatter / weight + sandwich) / 3
        if self.units.shape[0]:
            variance *= self.group_effect(order, first, middle, end, share, mean)
        return score / sqrt(variance) if variance > 0 else 0.0

    def group_effect(self, order: Ints, first: Index, middle: Index, end: Index, share: float, mean: float) -> float:
        """How many times the variance grows because the rows of a group pull the same way."""
        apart: float = 0.0
        together: float = 0.0
        for place in range(first, end):
            row = order[place]
            pull = self.weights[row] * (1 - share if place >= middle else -share) * (self.outcome(row) - mean)
            self.pulls[self.units[row]] += pull
            apart += pull * pull
        for place in range(first, end):
            unit = self.units[order[place]]
            together += self.pulls[unit] * self.pulls[unit]
            self.pulls[unit] = 0
        return together / apart if together > apart else 1.0
