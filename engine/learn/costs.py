"""Costs of mistakes. A tree grows as if each class were commoner by what it costs to get it wrong.

These are the altered priors of Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees" (1984).
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.views import Floats
from engine.base.wording import quoted, suggestion
from engine.data.dataset import Dataset
from engine.data.sample import Sample, class_totals
from engine.data.schema import Schema
from engine.learn.settings import Settings
from engine.model.tree import Tree


def cost_matrix(schema: Schema, settings: Settings, totals: Floats) -> Floats | None:
    """What decisions minimise, true class by predicted class. `totals` are the classes' weights.

    Balancing the classes makes a mistake as much dearer as its true class is rarer, so probabilities stay true.
    """
    costs = stated_costs(schema, settings)
    if not settings.balance_classes or len(schema.classes) < 2:
        return costs
    rarity = np.divide(totals.mean(), totals, out=np.ones(len(totals)), where=totals > 0)
    return (1 - np.eye(len(totals)) if costs is None else costs) * rarity[:, None]


def stated_costs(schema: Schema, settings: Settings) -> Floats | None:
    """The user's own, true class by predicted class."""
    if not settings.costs or not schema.classifies:
        return None
    place_of = {label: place for place, label in enumerate(schema.target.keys)}
    costs = 1 - np.eye(len(place_of))
    for truth, guess, cost in settings.costs:
        for label in (truth, guess):
            if label not in place_of:
                raise CoppiceError(
                    f"The costs name {quoted(label)}, which is not a class of {quoted(schema.target.name)}."
                    + suggestion(label, place_of)
                )
        costs[place_of[truth], place_of[guess]] = cost
    if len(costs) > 1 and not costs.any():
        raise CoppiceError("Every mistake costs 0, so no prediction is better than another.")
    return costs if costs.any() else None


@dataclass(frozen=True, eq=False)
class AlteredPriors:
    """Between the weights as given and those that a tree grows by. Without costs it changes nothing."""

    data: Dataset
    costs: Floats | None
    factors: Floats
    """By class."""

    @staticmethod
    def of(data: Dataset, settings: Settings, sample: Sample) -> AlteredPriors:
        is_plain = not (settings.costs or settings.balance_classes)
        costs = None if is_plain else cost_matrix(data.schema, settings, class_totals(data, sample))
        if costs is None:
            return AlteredPriors(data, None, np.ones(1))
        factors = np.maximum(costs.sum(axis=1), 1e-6 * costs.max())
        return AlteredPriors(
            data, costs, factors / np.average(factors[data.labels[sample.rows]], weights=sample.weights)
        )

    def sample(self, sample: Sample) -> Sample:
        if self.costs is None:
            return sample
        return replace(sample, weights=sample.weights * self.factors[self.data.labels[sample.rows]])

    def deciding(self, tree: Tree) -> Tree:
        """A tree grown on altered priors, which decides as it will once they are undone."""
        return tree if self.costs is None else replace(tree, costs=self.costs / self.factors[:, None])

    def undone(self, tree: Tree) -> Tree:
        if self.costs is None:
            return tree
        class_weights = tree.value * tree.weight[:, None] / self.factors
        weight = class_weights.sum(axis=1)
        return replace(tree, weight=weight, value=class_weights / weight[:, None], costs=self.costs)
