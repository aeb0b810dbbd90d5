"""What each member says of one row, and what each rule makes of that."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.base.views import Floats, Indices
from engine.base.wording import percent
from engine.evaluate.folds import Fold
from engine.evaluate.members.sums import OWN_COMBINER, member_decisions
from engine.model.combine import REJECTED, VOTING_RULES, Tally
from engine.model.ensemble import Ensemble
from engine.model.tree import TIE


class RuleDecision(NamedTuple):
    rule: str
    title: str
    decision: float
    """A class index or `REJECTED`; or the number."""
    answer: str
    support: str


@dataclass(frozen=True, eq=False, kw_only=True)
class RowVotes:
    model: Ensemble
    """In cross-validation, the model of the row's fold."""
    matrix: Floats
    """The one row."""
    truth: float
    members: Indices
    """Those that answered: out of bag, not all. For gradient boosting, the first tree of each round."""
    member_outputs: Floats
    """`members` by outputs. For gradient boosting, the model's outputs after each round."""
    decisions: Floats
    rule_decisions: tuple[RuleDecision, ...]

    @property
    def truth_text(self) -> str:
        return answer_text(self.model, self.truth)

    def path_in(self, member: int) -> list[int]:
        tree = self.model.members[member]
        return tree.lineage(int(tree.ends(self.matrix)[0]))


def fold_of_row(folds: Iterable[Fold], row: int) -> Fold | None:
    """The first fold that tests the row, cut down to it."""
    for fold in folds:
        if len(places := np.flatnonzero(fold.rows == row)):
            return fold.take(places[:1])
    return None


def votes_on(fold: Fold, quorum: int | None) -> RowVotes:
    """`fold` has one row."""
    model, matrix = fold.model, fold.matrix()
    assert isinstance(model, Ensemble)
    plain, smoothed = model.plain_and_smoothed(matrix, fold.in_bag)
    if model.combiner:
        outputs, (decision,) = model.combiner.answers(plain, model.schema, model.costs)
        support = f"chance {percent(outputs[0, decision])}" if model.schema.classifies else ""
        rule_decisions = [RuleDecision(OWN_COMBINER, model.rule_title, decision, answer_text(model, decision), support)]
    else:
        tally = Tally.of(plain, smoothed, model.rules, model.costs)
        rule_decisions = [_ruling(model, tally, rule, quorum) for rule in model.rules]
    members = np.flatnonzero(~np.isnan(plain[:, 0, 0]))[:: model.per_round]
    heard = (
        model.combiner.running_outputs(plain, model.schema) if model.combiner and model.adds_steps else plain[members]
    )
    return RowVotes(
        model=model,
        matrix=matrix,
        truth=float(fold.truth[0]),
        members=members,
        member_outputs=heard[:, 0],
        decisions=member_decisions(model, heard)[:, 0],
        rule_decisions=tuple(rule_decisions),
    )


def answer_text(model: Ensemble, answer: float) -> str:
    classes = model.schema.classes
    if not classes:
        return model.schema.target.amount(answer, 4)
    if answer == REJECTED:
        return "No class has enough votes"
    return classes[int(answer)] if answer < len(classes) else "(new value)"


def _ruling(model: Ensemble, tally: Tally, rule: str, quorum: int | None) -> RuleDecision:
    outputs, (decision,) = tally.answers(rule, quorum, model.schema.classifies)
    if not model.schema.classifies:
        support = ""
    elif rule not in VOTING_RULES:
        is_tied = (np.abs(outputs[0] - outputs[0, decision]) < TIE).sum() > 1 and model.costs is None
        support = "first of a tie" if is_tied else f"share {percent(outputs[0, decision])}"
    elif decision == REJECTED:
        support = f"needs {tally.votes_needed(quorum)[0]:,} votes"
    else:
        support = f"{tally['votes'].max():,.0f} of {tally.voters[0]:,} votes"
    return RuleDecision(rule, model.rules[rule], decision, answer_text(model, decision), support)
