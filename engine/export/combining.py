"""How a model's leaves become probabilities and a decision, said once, in terms that each language only has to spell.

1. Each member gives its `outputs` for the node where the row ends. A row that is spread gets their blend by shares.
2. `term` turns those into the member's terms, which are multiplied by its `weight` and go to its `slots`.
3. `pool` makes one score of each slot's terms.
4. `link` turns the scores into the model's outputs: class probabilities, or one estimate.
5. `decision` picks the class.

The *first best* of some merits is the earliest that is within `TIE` of the largest. A single tree is one member.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from engine.base.views import Floats, Indices
from engine.data.schema import Column, Schema
from engine.export.routes import Routes
from engine.model.combine import SMOOTHED_RULES, least_quorum
from engine.model.ensemble import Ensemble, Predictor
from engine.model.ensemble_outputs import smoothed
from engine.model.sparse_tree import SparseTree
from engine.model.tree import Tree, first_best

HALF = 0.5 - 1e-12
"""The share of all weights that a weighted median has to reach."""


class Term(Enum):
    OUTPUT = auto()
    """The outputs as they are."""
    LOG = auto()
    """Their natural logarithms. No output is 0."""
    VOTE = auto()
    """1 for the first best of the outputs times `vote_gains` (or of the outputs, if that is None), and 0 elsewhere."""


class Pool(Enum):
    SUM = auto()
    """`start` plus the terms."""
    MEDIAN = auto()
    """The middle term, or the mean of the two middle ones."""
    MIN = auto()
    MAX = auto()
    WEIGHTED_MEDIAN = auto()
    """The least term at which the `median_weights` of those up to it reach `HALF` of all."""
    TREE = auto()
    """Every member has slots of its own, and `stacker` reads slot `i` as its column `i`. Its outputs are the scores."""


class Link(Enum):
    NONE = auto()
    NORMALISE = auto()
    """Each score over their sum. If that is 0, all classes are equally likely."""
    SOFTMAX = auto()
    """exp(score), normalised. Take the largest score from each first, or it may overflow."""


class Decision(Enum):
    ESTIMATE = auto()
    """The one output."""
    BEST = auto()
    """The first best of the probabilities times `gains`, or of the probabilities if that is None."""
    MAJORITY = auto()
    """The scores are whole votes. The class with at least `quorum` of them; if there is none, no prediction."""
    PLURALITY = auto()
    """The scores are whole votes. Among the classes with the most, as `BEST` on the mean of the members' outputs."""


@dataclass(frozen=True, eq=False)
class Member:
    tree: Tree
    slots: range
    weight: float = 1.0
    is_smoothed: bool = False

    @cached_property
    def routes(self) -> Routes:
        """Slow for a large tree, so check the model's size first."""
        return Routes(self.tree)

    def outputs(self, nodes: Indices | list[int]) -> Floats:
        """Nodes by `slots`."""
        tree, at = self.tree, np.asarray(nodes, np.int64)
        plain = tree.value_at(at) if isinstance(tree, SparseTree) else tree.value[at]
        return smoothed(plain, tree.rows[at]) if self.is_smoothed else plain


@dataclass(frozen=True, eq=False)
class Combining:
    schema: Schema
    members: tuple[Member, ...]
    columns: dict[int, Column]
    """Those that any member reads, by their index in the schema."""
    needed: frozenset[int]
    """Those that a row must have. The others stand in for missing values."""
    start: tuple[float, ...]
    """One for each slot."""
    decision: Decision
    term: Term = Term.OUTPUT
    pool: Pool = Pool.SUM
    link: Link = Link.NONE
    gains: Floats | None = None
    """True class by predicted class, if mistakes have costs or there is a decision threshold."""
    vote_gains: Floats | None = None
    quorum: int = 0
    median_weights: tuple[float, ...] = ()
    stacker: Routes | None = None

    @staticmethod
    def of(model: Predictor) -> Combining:
        schema, slots = model.schema, range(model.schema.n_outputs)
        trees = model.members if isinstance(model, Ensemble) else (model,)
        plain = Combining(
            schema,
            tuple(Member(tree, slots) for tree in trees),
            {index: schema.columns[index] for index in sorted(model.used_columns)},
            model.needed_columns,
            start=(0.0,) * len(slots),
            decision=Decision.BEST if schema.classifies else Decision.ESTIMATE,
            gains=None if model.costs is None else 0.0 - model.costs / (model.costs.max() or 1),
        )
        if isinstance(model, Tree):
            return plain
        return _by_combiner(plain, model) if model.combiner else _by_rule(plain, model)

    def terms(self, member: Member, nodes: Indices | list[int]) -> Floats:
        """Nodes by the member's `slots`: step 2, worked out for a row that ends whole at each node."""
        outputs = member.outputs(nodes)
        if self.term is Term.VOTE:
            picks = first_best(outputs if self.vote_gains is None else outputs @ self.vote_gains)
            outputs = (picks[:, None] == np.arange(len(member.slots))).astype(float)
        return member.weight * (np.log(outputs) if self.term is Term.LOG else outputs)


def _by_rule(plain: Combining, ensemble: Ensemble) -> Combining:
    rule, n_members = ensemble.rule, len(plain.members)
    weight = 1 / n_members if rule in ("sum", "product") else 1.0
    members = tuple(replace(it, weight=weight, is_smoothed=rule in SMOOTHED_RULES) for it in plain.members)
    ruled = replace(plain, members=members, link=Link.NORMALISE if plain.schema.classifies else Link.NONE)
    voting = replace(ruled, term=Term.VOTE, vote_gains=plain.gains)
    return {
        "sum": replace(ruled, link=Link.NONE),
        "product": replace(ruled, term=Term.LOG, link=Link.SOFTMAX),
        "majority": replace(voting, decision=Decision.MAJORITY, quorum=ensemble.quorum or least_quorum(n_members)),
        "plurality": replace(voting, decision=Decision.PLURALITY),
        "median": replace(ruled, pool=Pool.MEDIAN),
        "min": replace(ruled, pool=Pool.MIN),
        "max": replace(ruled, pool=Pool.MAX),
    }[rule]


def _by_combiner(plain: Combining, ensemble: Ensemble) -> Combining:
    combiner, width = ensemble.combiner, plain.schema.n_outputs
    assert combiner is not None
    if combiner.tree is not None:
        members = tuple(replace(it, slots=range(at * width, (at + 1) * width)) for at, it in enumerate(plain.members))
        start = (0.0,) * (width * len(members))
        return replace(plain, members=members, start=start, pool=Pool.TREE, stacker=Routes(combiner.tree))
    weights = () if combiner.weights is None else tuple(combiner.weights[: len(plain.members)].tolist())
    if combiner.kind == "median":
        return replace(plain, pool=Pool.WEIGHTED_MEDIAN, median_weights=weights)
    start = plain.start if combiner.start is None else tuple(combiner.start.tolist())
    skipped = width - len(start)  # a lone score is the log-odds of the second class, so the first class scores 0
    if combiner.kind == "steps":
        slots = (skipped + at % len(start) for at in range(len(plain.members)))
        members = tuple(replace(it, slots=range(at, at + 1)) for it, at in zip(plain.members, slots, strict=True))
    else:
        members = tuple(replace(it, weight=weight) for it, weight in zip(plain.members, weights, strict=True))
    return replace(
        plain,
        members=members,
        start=(0.0,) * skipped + start,
        term=Term.VOTE if combiner.kind == "vote" else Term.OUTPUT,
        link=Link.SOFTMAX if plain.schema.classifies else Link.NONE,
    )
