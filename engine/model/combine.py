"""The rules that turn several members' class probabilities, or numbers, into one answer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.base.errors import CoppiceError
from engine.base.views import Flags, Floats, Indices, Ints
from engine.base.wording import count, listing, quoted
from engine.model.tree import TIE, first_best

REJECTED = -1
RULES = {
    "sum": "Sum",
    "product": "Product",
    "majority": "Majority",
    "plurality": "Plurality",
    "median": "Median",
    "min": "Min",
    "max": "Max",
}
NUMBER_RULES = {"sum": "Mean", "median": "Median"}
SMOOTHED_RULES = frozenset({"product", "min"})
"""These read Laplace-smoothed probabilities, or one pure leaf would veto a class."""
VOTING_RULES = ("majority", "plurality")


class Answers(NamedTuple):
    outputs: Floats
    """Rows by class probabilities, or one column of numbers."""
    decisions: Floats | Indices
    """A class index or `REJECTED`; or the number."""


@dataclass(frozen=True, eq=False)
class Tally:
    """All that the rules need to know about some rows, in a size that does not grow with the members."""

    n_members: int
    voters: Ints
    """Per row: the members that answered. Out of bag, that is not all of them."""
    measures: tuple[str, ...]
    amounts: Floats
    """Measures by rows by classes: "votes", and what each rule that does not vote compares."""
    costs: Floats | None = None

    @staticmethod
    def of(plain: Floats, smoothed: Floats, rules: Iterable[str], costs: Floats | None = None) -> Tally:
        """From members by rows by classes. A member that does not answer for a row has NaN there."""
        needs = {"majority": ("votes",), "plurality": ("votes", "sum")}
        measures = tuple(dict.fromkeys(measure for rule in rules for measure in needs.get(rule, (rule,))))
        voters = np.count_nonzero(~np.isnan(plain[:, :, 0]), axis=0).astype(np.int32)
        amounts = [_measured(name, smoothed if name in SMOOTHED_RULES else plain, voters, costs) for name in measures]
        return Tally(len(plain), voters, measures, np.array(amounts, np.float64), costs)

    @staticmethod
    def joined(parts: Sequence[Tally]) -> Tally:
        voters = np.concatenate([part.voters for part in parts])
        return replace(parts[0], voters=voters, amounts=np.concatenate([part.amounts for part in parts], axis=1))

    def take(self, places: Indices | Flags) -> Tally:
        return replace(self, voters=self.voters[places], amounts=self.amounts[:, places])

    def __getitem__(self, measure: str) -> Floats:
        return self.amounts[self.measures.index(measure)]

    def answers(self, rule: str, quorum: int | None, classifies: bool) -> Answers:
        if not classifies:
            return Answers(self[rule], self[rule][:, 0])
        if rule not in VOTING_RULES:
            outputs = _normalised(self[rule], logarithms=rule == "product")
            return Answers(outputs, first_best(merits(outputs, self.costs)))
        votes = self["votes"]
        most = votes.max(axis=1)
        if rule == "plurality":
            decisions = first_best(np.where(votes == most[:, None], merits(self["sum"], self.costs), -np.inf))
        else:
            decisions = np.where(most >= self.votes_needed(quorum), votes.argmax(axis=1), REJECTED)
        return Answers(_normalised(votes), decisions)

    def votes_needed(self, quorum: int | None) -> Indices:
        """Per row. Where only some members answer, the quorum shrinks in proportion."""
        return np.maximum(self.voters // 2, ((quorum or 1) - 1) * self.voters // self.n_members) + 1


def combine(probabilities: ArrayLike, rule: str = "sum", quorum: int | None = None) -> Indices:
    """Members by rows by classes to one class index per row; -1 where the majority rule rejects the row.

    `quorum` is the votes that the majority rule asks for, by default more than half. Ties go to the earlier class.
    """
    try:
        member_outputs = np.asarray(probabilities, np.float64)
    except (TypeError, ValueError):
        raise CoppiceError("The probabilities must be numbers, in an array of members by rows by classes.") from None
    if member_outputs.ndim != 3 or not member_outputs.shape[0] or not member_outputs.shape[2]:
        raise CoppiceError(
            f"The probabilities must be members by rows by classes, not of shape {member_outputs.shape}."
        )
    if not (np.isfinite(member_outputs) & (member_outputs >= 0)).all():
        raise CoppiceError("The probabilities must not be negative, infinite or missing.")
    check_rule(rule, classifies=True)
    check_quorum(quorum, len(member_outputs))
    return np.asarray(Tally.of(member_outputs, member_outputs, [rule]).answers(rule, quorum, True).decisions, np.int64)


def rules_for(classifies: bool) -> dict[str, str]:
    """Each rule that suits the target, with its title."""
    return RULES if classifies else NUMBER_RULES


def check_rule(rule: str, classifies: bool) -> None:
    if not isinstance(rule, str) or rule not in RULES:
        raise CoppiceError(f"There is no rule {quoted(rule)}. Choose {listing(list(RULES), 'or')}.")
    if rule not in rules_for(classifies):
        raise CoppiceError(f"The {rule} rule needs classes, but the target is a number. Use sum (the mean) or median.")


def least_quorum(n_members: int) -> int:
    return n_members // 2 + 1


def check_quorum(quorum: int | None, n_members: int) -> None:
    least = least_quorum(n_members)
    if quorum is not None and not (isinstance(quorum, Integral) and least <= quorum <= n_members):
        raise CoppiceError(
            f"With {count(n_members, 'member')}, the quorum must be from {least:,} to {n_members:,} votes, "
            f"not {quoted(quorum)}."
        )


def merits(probabilities: Floats, costs: Floats | None) -> Floats:
    """What a decision maximises along the last axis: the probability, or the expected cost with its sign turned."""
    return probabilities if costs is None else -(probabilities @ (costs / (costs.max() or 1)))


def votes_of(member_outputs: Floats, costs: Floats | None) -> Ints:
    """Members by rows: the class that each member picks, or `REJECTED` where it does not answer."""
    # Class by class, because numpy is slow to reduce along a short last axis.
    by_class = np.moveaxis(merits(member_outputs, costs), 2, 0)
    best = by_class[0].copy()
    for merit in by_class[1:]:
        np.maximum(best, merit, out=best)
    best -= TIE
    votes = np.full(best.shape, REJECTED, np.int32)
    for index in reversed(range(len(by_class))):
        np.putmask(votes, by_class[index] >= best, index)
    return votes


def count_votes(votes: Ints, n_classes: int, weights: Floats | None = None) -> Floats:
    """Rows by classes: the members, or the sum of their `weights`, that picked each class."""
    n_rows = votes.shape[1]
    cells = votes + (np.arange(n_rows) * (n_classes + 1) + 1)
    spread = None if weights is None else np.repeat(weights, n_rows)
    counted = np.bincount(cells.ravel(), spread, n_rows * (n_classes + 1))
    return counted.reshape(n_rows, n_classes + 1)[:, 1:].astype(np.float64)


def _measured(measure: str, member_outputs: Floats, voters: Ints, costs: Floats | None) -> Floats:
    if measure == "votes":
        return count_votes(votes_of(member_outputs, costs), member_outputs.shape[2])
    if measure in ("min", "max"):
        return np.asarray((np.fmin if measure == "min" else np.fmax).reduce(member_outputs, axis=0))
    if measure == "median":
        ordered = np.moveaxis(member_outputs, 0, 2).copy()
        ordered.sort(axis=2)  # NaN sorts last
        rows = np.arange(len(voters))
        return (ordered[rows, :, (voters - 1) // 2] + ordered[rows, :, voters // 2]) / 2
    if measure == "product":
        with np.errstate(divide="ignore"):
            member_outputs = np.log(member_outputs)
    total = member_outputs.sum(axis=0) if (voters == len(member_outputs)).all() else np.nansum(member_outputs, axis=0)
    return total / np.maximum(voters, 1)[:, None]


def _normalised(amounts: Floats, logarithms: bool = False) -> Floats:
    """Each row scaled to sum to 1. A row in which every class has nothing is a tie."""
    if logarithms:
        top = amounts.max(axis=1, keepdims=True)
        amounts = np.exp(amounts - np.where(np.isfinite(top), top, 0))
    total = amounts.sum(axis=1, keepdims=True)
    return np.divide(amounts, total, out=np.full(amounts.shape, 1 / amounts.shape[1]), where=total > 0)
