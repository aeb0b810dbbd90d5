"""What each member says of one row, and what each rule makes of that."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.base.views import Floats, Indices
from engine.base.wording import percent, rounded_number
from engine.evaluate.members.sums import OWN_COMBINER, member_decisions
from engine.evaluate.trials import Trial
from engine.model.combine import REJECTED, VOTING_RULES, Tally
from engine.model.ensemble import Ensemble
from engine.model.tree import TIE


class Ruling(NamedTuple):
    rule: str
    title: str
    decision: float
    """A class index or `REJECTED`; or the number."""
    answer: str
    support: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Hearing:
    model: Ensemble
    """In cross-validation, the model of the row's fold."""
    matrix: Floats
    """The one row."""
    truth: float
    members: Indices
    """Those that answered: out of bag, not all. For gradient boosting, the first tree of each round."""
    opinions: Floats
    """`members` by outputs. For gradient boosting, the model's outputs after each round."""
    decisions: Floats
    rulings: tuple[Ruling, ...]

    @property
    def truth_text(self) -> str:
        return answer_text(self.model, self.truth)

    def path_in(self, member: int) -> list[int]:
        tree = self.model.members[member]
        return tree.lineage(int(tree.ends(self.matrix)[0]))


def trial_of_row(trials: Iterable[Trial], row: int) -> Trial | None:
    """The first trial that tests the row, cut down to it."""
    for trial in trials:
        if len(places := np.flatnonzero(trial.rows == row)):
            return trial.take(places[:1])
    return None


def hear(trial: Trial, quorum: int | None) -> Hearing:
    """`trial` has one row."""
    model, matrix = trial.model, trial.matrix()
    assert isinstance(model, Ensemble)
    plain, smoothed = model.both_opinions(matrix, trial.in_bag)
    if model.combiner:
        outputs, (decision,) = model.combiner.answers(plain, model.schema, model.costs)
        support = f"chance {percent(outputs[0, decision])}" if model.schema.classifies else ""
        rulings = [Ruling(OWN_COMBINER, model.rule_title, decision, answer_text(model, decision), support)]
    else:
        tally = Tally.of(plain, smoothed, model.rules, model.costs)
        rulings = [_ruling(model, tally, rule, quorum) for rule in model.rules]
    members = np.flatnonzero(~np.isnan(plain[:, 0, 0]))[:: model.per_round]
    heard = (
        model.combiner.running_outputs(plain, model.schema) if model.combiner and model.adds_steps else plain[members]
    )
    return Hearing(
        model=model,
        matrix=matrix,
        truth=float(trial.truth[0]),
        members=members,
        opinions=heard[:, 0],
        decisions=member_decisions(model, heard)[:, 0],
        rulings=tuple(rulings),
    )


def answer_text(model: Ensemble, answer: float) -> str:
    classes = model.schema.classes
    if not classes:
        return rounded_number(answer, 4)
    if answer == REJECTED:
        return "Rejected"
    return classes[int(answer)] if answer < len(classes) else "(new value)"


def _ruling(model: Ensemble, tally: Tally, rule: str, quorum: int | None) -> Ruling:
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
    return Ruling(rule, model.rules[rule], decision, answer_text(model, decision), support)
