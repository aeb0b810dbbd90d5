"""A model's segments as they were: the "then" that new rows are compared with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from engine.base.views import Floats, Indices
from engine.base.wording import percent
from engine.data.schema import Schema
from engine.evaluate.check.chance import Shares, shares_of
from engine.evaluate.segments.counting import Placed, tenths_of
from engine.model.node_rates import rated_classes
from engine.model.rates import Rates
from engine.model.segments import Segments
from engine.model.tree import Tree

NO_LEAF = "No single leaf: a split has no branch for the value"
_MOST_ERRORS = 2.5


@dataclass(frozen=True, eq=False)
class Baseline:
    """A tree's leaves, highest rate first, or the tenths of an ensemble's score. Arrays have one entry for each."""

    schema: Schema
    of_class: int | None
    """None for a numeric target, and where each leaf rates its own prediction."""
    rated: Indices | None
    """Each segment's class. None for a numeric target."""
    numbers: Indices
    rules: Sequence[str]
    names: Sequence[str]
    shares: Shares | None
    rates: Rates | None
    """Its `expected` is the honest figure. Like `shares`, None for an ensemble that was never scored."""
    place_of: Indices | None = None
    """For a tree: each node's segment. Rows that stay at a split go to one after the last."""
    cuts: Floats | None = None
    """For tenths: the top of each but the highest, rising."""
    is_comparable: bool = True
    """Otherwise its figures are shown, and no difference from them is marked."""
    gains: Floats | None = None
    """For tenths whose cuts are estimates: the running share and outcome of the unseen rows, from the top score."""

    @staticmethod
    def of_tree(tree: Tree, n_rows: float) -> Baseline:
        """`n_rows` is what the training rows are worth for judging a share."""
        segments, classifies = Segments.of(tree), tree.schema.classifies
        order = np.argsort(-segments.rates.expected, kind="stable")
        segments = Segments(tree, segments.nodes[order], segments.rates.take(order))
        place_of = np.full(tree.n_nodes, len(segments))
        place_of[segments.nodes] = np.arange(len(segments))
        return Baseline(
            tree.schema,
            tree.focus,
            rated_classes(tree)[segments.nodes] if classifies else None,
            segments.numbers,
            segments.rules,
            [tree.name_of(node) for node in segments.nodes.tolist()],
            Shares(segments.rates.share, n_rows),
            segments.rates,
            place_of=place_of,
        )

    @staticmethod
    def of_cuts(schema: Schema, of_class: int | None, cuts: Floats) -> Baseline:
        """Only the bounds of the tenths."""
        size, write = len(cuts) + 1, schema.target.amount if of_class is None else lambda share: percent(share, 1)
        ends = [write(cut) for cut in cuts[::-1].tolist()]
        rules = [f"{low} to {high}" for high, low in pairwise(ends)]
        rules = [f"Over {ends[0]}", *rules, f"Up to {ends[-1]}"] if ends else ["All rows"]
        rated = None if of_class is None else np.full(size, of_class)
        return Baseline(schema, of_class, rated, np.arange(1, size + 1), rules, [""] * size, None, None, cuts=cuts)

    def counted(self, scores: Floats, rows: Placed, truth: Floats, groups: Indices | None) -> Baseline:
        """Tenths with the shares and rates of these rows."""
        placed = replace(rows, n_sets=len(self), places=self.tenths(scores))
        return replace(self, shares=shares_of(placed, groups), rates=placed.rates(truth, self.rated, groups))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def kind(self) -> str:
        return "segment" if self.cuts is None else "tenth"

    @property
    def has_one_measure(self) -> bool:
        return self.of_class is not None or not self.schema.classifies

    def tenths(self, scores: Floats) -> Indices:
        assert self.cuts is not None
        return len(self.cuts) - np.searchsorted(self.cuts, scores)

    def rates_to_beat(self, shares: Floats) -> Rates:
        """With a second opinion as `rate`. A cut that is a little off changes its tenths' rates by itself.

        So tenths are also cut at the ranks that the new `shares` give, as far as chance could have moved them.
        """
        assert self.shares is not None and self.rates is not None
        if self.gains is None:
            return self.rates
        then, now = (np.cumsum([0, *it]).clip(0, 1) for it in (self.shares.shares, shares))
        leeway = _MOST_ERRORS * np.sqrt(then * (1 - then) / self.shares.n_rows)
        ranks = np.clip(now, then - leeway, then + leeway)
        widths = np.diff(ranks)
        rates = np.diff(np.interp(ranks, *self.gains)) / np.maximum(widths, 1e-9)
        return replace(self.rates, rate=np.where(widths > 1e-9, rates, self.rates.rate))

    def with_rest(self, tree: Tree) -> Baseline:
        """With a last segment, numbered 0, for the rows that stay at a split. No training row did."""
        assert self.shares is not None and self.rates is not None
        own = {name: getattr(self.rates, name) for name in Rates.__dataclass_fields__}
        rates = {name: np.append(it, np.nan) if isinstance(it, np.ndarray) else it for name, it in own.items()}
        return replace(
            self,
            rated=None if self.rated is None else np.append(self.rated, rated_classes(tree)[0]),
            numbers=np.append(self.numbers, 0),
            rules=[*self.rules, NO_LEAF],
            names=[*self.names, ""],
            shares=self.shares._replace(shares=np.append(self.shares.shares, 0)),
            rates=Rates(**rates),  # type: ignore[arg-type]
        )


def gains_of(scores: Floats, weights: Floats, outcomes: Floats) -> Floats:
    """The two rows of `Baseline.gains`. Equal scores make one step."""
    places = np.unique(-scores, return_inverse=True)[1]
    return np.array([np.cumsum([0, *np.bincount(places, it)]) for it in (weights, weights * outcomes)]) / weights.sum()


def tenth_cuts(scores: Floats, weights: Floats) -> Floats:
    """Equal scores stay together, so there may be fewer than nine."""
    tops = tenths_of(scores, weights)[2]
    return np.unique(tops[tops < scores.max()])
