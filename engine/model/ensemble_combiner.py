"""The combiners that AdaBoost, gradient boosting and stacking learn, and use in place of a rule."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.base.views import Floats
from engine.data.schema import Schema
from engine.model.combine import Answers, count_votes, merits, votes_of
from engine.model.tree import Tree, first_best


@dataclass(frozen=True, eq=False)
class Combiner:
    """Turns the members' outputs (members by rows by outputs) into the ensemble's. By `kind`:

    - "vote": a class's score is the sum of the weights of the members that pick it.
    - "median": the least output at which the weights of those up to it reach half of all.
    - "steps": member `m` adds its one number to score `m % len(start)`, beginning at `start`.
    - "linear": the scores are `start` plus each member's outputs times its weight.
    - "tree": `tree` reads the outputs as its columns, member after member.

    For classes, scores become probabilities by softmax; a lone score is the log-odds of the second class.
    """

    kind: str
    weights: Floats | None = None
    start: Floats | None = None
    tree: Tree | None = None

    def title(self, classifies: bool) -> str:
        linear = "Logistic stacker" if classifies else "Linear stacker"
        titles = {"vote": "Weighted vote", "median": "Weighted median", "steps": "Sum of steps", "tree": "Tree stacker"}
        return titles.get(self.kind, linear)

    @property
    def per_round(self) -> int:
        """How many members one round of boosting adds."""
        return len(self.start) if self.kind == "steps" and self.start is not None else 1

    def answers(self, member_outputs: Floats, schema: Schema, costs: Floats | None) -> Answers:
        """A boosted combiner also takes the outputs of its first rounds alone."""
        if self.tree is not None:
            outputs = self.tree.outputs(side_by_side(member_outputs))
        else:
            scores = self._scores(member_outputs)
            outputs = probabilities_of(scores, schema.n_outputs) if schema.classifies else scores
        return Answers(outputs, first_best(merits(outputs, costs)) if schema.classifies else outputs[:, 0])

    def running_outputs(self, member_outputs: Floats, schema: Schema) -> Floats:
        """Rounds by rows by outputs: what a sum of steps gives after each round."""
        assert self.start is not None
        scores = self.start + np.cumsum(self._steps(member_outputs), axis=0).transpose(0, 2, 1)
        if not schema.classifies:
            return scores
        return probabilities_of(scores.reshape(-1, self.per_round), schema.n_outputs).reshape(*scores.shape[:2], -1)

    def _steps(self, member_outputs: Floats) -> Floats:
        """Rounds by scores by rows."""
        return member_outputs.reshape(len(member_outputs) // self.per_round, self.per_round, member_outputs.shape[1])

    def _scores(self, member_outputs: Floats) -> Floats:
        n_members, _, n_outputs = member_outputs.shape
        if self.kind == "steps":
            return self.start + self._steps(member_outputs).sum(axis=0).T
        assert self.weights is not None
        weights = self.weights[:n_members]
        if self.kind == "vote":
            return count_votes(votes_of(member_outputs, None), n_outputs, weights)
        if self.kind == "median":
            return _weighted_median(np.ascontiguousarray(member_outputs[:, :, 0].T), weights)[:, None]
        return self.start + np.einsum("m,mro->ro", weights, member_outputs)


def side_by_side(member_outputs: Floats) -> Floats:
    """One row for each row, holding every member's outputs."""
    n_members, n_rows, n_outputs = member_outputs.shape
    return np.ascontiguousarray(np.moveaxis(member_outputs, 0, 1), np.float64).reshape(n_rows, n_members * n_outputs)


def probabilities_of(scores: Floats, n_classes: int) -> Floats:
    if scores.shape[1] < n_classes:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _weighted_median(numbers: Floats, weights: Floats) -> Floats:
    order = np.argsort(numbers, axis=1)
    middle = (np.cumsum(weights[order], axis=1) >= weights.sum() * (0.5 - 1e-12)).argmax(axis=1)
    rows = np.arange(len(numbers))
    return numbers[rows, order[rows, middle]]
