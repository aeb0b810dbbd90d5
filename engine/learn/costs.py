"""Costs of mistakes. A tree grows as if each class were commoner by what it costs to get it wrong."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.views import Floats
from engine.base.wording import quoted, suggestion
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.data.schema import Schema
from engine.learn.methods import Settings
from engine.model.tree import Tree


def cost_matrix(schema: Schema, settings: Settings) -> Floats | None:
    """True class by predicted class."""
    if not settings.costs or not schema.classifies:
        return None
    place_of = {label: place for place, label in enumerate(schema.classes)}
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
        costs = cost_matrix(data.schema, settings)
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
