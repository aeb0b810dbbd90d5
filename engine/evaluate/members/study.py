"""An ensemble's members put to its own test. Nothing here depends on the rule in use, so another shows at once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Indices, Longs
from engine.base.wording import count, percent, quoted
from engine.evaluate.folds import Fold, decides_by_votes
from engine.evaluate.measures import ACCURACY, AUC, BALANCED, Measure
from engine.evaluate.members import sums
from engine.evaluate.members.rule_scores import RuleScore, quorum_scores, rule_score_of
from engine.evaluate.members.sums import OWN_COMBINER, Pairs, RunningScores
from engine.evaluate.metrics import ratio
from engine.evaluate.validation import Validation
from engine.evaluate.verdict import ROWS_TESTED
from engine.model.combine import VOTING_RULES, Answers, Tally, least_quorum
from engine.model.ensemble import Ensemble
from engine.model.tree import TIE

MOST_ROWS = 20_000
_FEWEST_ROWS = 500
_MOST_OUTPUTS = 20_000_000
_MOST_DISPUTES = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """In cross-validation, "member 7" is the seventh member of each fold's model."""

    folds: tuple[Fold, ...]
    """Those that were needed to reach enough rows."""
    tested: Validation
    """The rows that the figures come from."""
    measure: Measure
    """Of every score. Under AUC, a rule that gives only a decision has its balanced accuracy, which is the same."""
    is_sample: bool
    rule_scores: Mapping[str, RuleScore]
    """By rule, at the least quorum; or the one of `OWN_COMBINER`."""
    by_quorum: Mapping[int, RuleScore]
    """Of the majority rule; empty if there is none."""
    sizes: Indices
    growth: Mapping[str, Floats]
    """By each of `growing_rules`, or `OWN_COMBINER`: the score at each of `sizes`."""
    member_scores: Floats | None
    """None for gradient boosting, whose trees predict nothing alone; and so is `pairs`."""
    pairs: Floats | None
    """See `Pairs`."""
    disputed: Longs
    """Places in `tested`, the most disputed first. For gradient boosting: the least sure, or the furthest off."""
    disputes: Floats

    def rule_score(self, rule: str, quorum: int | None) -> RuleScore:
        if OWN_COMBINER in self.rule_scores:
            return self.rule_scores[OWN_COMBINER]
        return self.by_quorum[quorum] if rule == "majority" and quorum else self.rule_scores[rule]

    @property
    def best_member(self) -> int | None:
        if self.member_scores is None:
            return None
        return int((np.nanargmin if self.measure.lower_is_better else np.nanargmax)(self.member_scores))

    @property
    def member_disagreement(self) -> Floats | None:
        """Each member's mean over the others."""
        if self.pairs is None:
            return None
        return ratio(np.nansum(self.pairs, axis=1), (~np.isnan(self.pairs)).sum(axis=1).astype(float))

    @property
    def rows_text(self) -> str:
        rows = ROWS_TESTED[self.tested.method]
        return f"a sample of {len(self.tested.rows):,} of {_definite(rows)}" if self.is_sample else rows

    @property
    def note(self) -> str:
        return f"On {self.rows_text}{', weighted' if self.tested.is_weighted else ''}."

    @cached_property
    def max_ties(self) -> float:
        """The share of rows on which the max rule finds two classes certain, as it does among unpruned trees."""
        if (tally := self.tested.tally) is None or not self.tested.classifies:
            return 0.0
        return float(np.average((tally["max"] > 1 - TIE).sum(axis=1) > 1, weights=self.tested.weights))

    @cached_property
    def votes_auc(self) -> float:
        """How well the shares of votes rank the rows, as Evaluate's ROC curve shows under either voting rule."""
        voted = self.tested.with_rule("plurality", None) or self.tested
        return rule_score_of(replace(voted, decides_only=False)).score

    def score_text(self, score: float) -> str:
        return self.measure.figure(score, form=self.tested.format)

    def summary(self, model: Ensemble) -> str:
        """Whether combining helped, in a few sentences."""
        rule_score, measure = self.rule_score(model.rule, model.quorum), self.measure
        own = BALANCED if measure is AUC and decides_by_votes(model) else measure
        outcome = own.text(rule_score.score, form=self.tested.format)
        opening = f"{count(len(model.members), 'tree')} by {model.rule_title.lower()}: {outcome} on {self.rows_text}."
        if rule_score.coverage < 1:
            opening += f" It leaves {percent(1 - rule_score.coverage, 1)} undecided"
            sure = f", and gets {percent(rule_score.right_when_decided, 1)} of the rest right"
            opening += f"{sure if rule_score.coverage and measure is ACCURACY else ''}."
        score = rule_score.score
        if own is not measure:  # a decision's score can't be set beside a tree's ranking
            score = self.votes_auc
            opening += f" The shares of votes have {measure.text(score)}."
        if own is AUC:
            tested = self.tested.with_rule(model.rule, model.quorum) or self.tested
            sought = quoted(tested.classes[tested.class_of_interest])
            opening = f"The top fifth holds {percent(tested.found_in_top)} of the {sought} ones. {opening}"
        if self.member_scores is None or self.best_member is None:
            return f"{opening} Each tree corrects those before it."
        best = self.member_scores[self.best_member]
        alone = self.score_text(best)
        if alone == self.score_text(score):
            return f"{opening} The best tree alone does as well."
        if measure.merit(best) > measure.merit(score) and (rule_score.coverage == 1 or own is not measure):
            return f"{opening} The best tree alone, picked with hindsight, does better: {alone}."
        return f"{opening} The best tree alone gets {alone}."


def _definite(rows: str) -> str:
    return rows if rows.startswith(("the ", "its ")) else f"the {rows}"


def study_members(model: Ensemble, validation: Validation, folds: Iterable[Fold], progress: Progress) -> Study:
    """`folds` are those behind `validation`. A large table is sampled, from as few of them as it takes."""
    n_members, classifies = len(model.members), model.schema.classifies
    affordable = _MOST_OUTPUTS // (n_members * model.members[0].value.shape[1])
    n_wanted = min(max(affordable, _FEWEST_ROWS), MOST_ROWS, len(validation.rows))
    unit = None if classifies else max(validation.score, validation.baseline_score) or 1.0
    measure, of_class = validation.measure, validation.judged_class(validation.measure)
    members, pairs = RunningScores(n_members, measure, of_class), Pairs(n_members, unit)
    sizes = sums.growth_sizes(n_members // model.per_round)
    measures = {
        name: BALANCED if measure is AUC and name in VOTING_RULES else measure
        for name in sums.growing_rules(model) or [OWN_COMBINER]
    }
    growth = {name: RunningScores(len(sizes), it, validation.judged_class(it)) for name, it in measures.items()}
    used, pieces, tallies, answers, disputes, n_rows = [], [], [], [], [], 0

    for fold in folds:
        used.append(fold)
        own, chosen = fold.model, fold.at_most(n_wanted - n_rows)
        assert isinstance(own, Ensemble)
        for piece in (part.take(block) for part in chosen.pieces() for block in own.blocks(len(part.rows))):
            progress.update(n_rows / n_wanted)
            n_rows += len(piece.rows)
            pieces.append(piece)
            plain, smoothed = own.plain_and_smoothed(piece.matrix(), piece.in_bag)
            if own.combiner:
                answers.append(own.combiner.answers(plain, own.schema, own.costs))
            else:
                tallies.append(Tally.of(plain, smoothed, own.rules, own.costs))
                answers.append(tallies[-1].answers("sum", None, classifies))
            if model.adds_steps:
                disputes.append(_doubts(answers[-1], piece.truth, classifies))
            else:
                decisions = sums.member_decisions(own, plain)
                members.add(measure.said(Answers(plain, decisions), of_class), piece.truth, piece.weights)
                pairs.add(decisions, piece.truth, piece.weights)
                disputes.append(sums.disputes(own, decisions))
            steps = []
            for step in sums.growing_answers(own, plain, smoothed, sizes):
                progress.check()
                steps.append({name: np.array(it.said(step[name], of_class)) for name, it in measures.items()})
            for name, scores in growth.items():
                scores.add(np.array([step[name] for step in steps]), piece.truth, piece.weights)
        if n_rows >= n_wanted:
            break

    tested = _pooled(validation, pieces, answers, tallies)
    dispute = np.concatenate(disputes)
    disputed = np.lexsort((tested.rows, -dispute))[:_MOST_DISPUTES]
    quorums = range(least_quorum(n_members), n_members + 1) if "majority" in model.rules else ()
    return Study(
        folds=tuple(used),
        tested=tested,
        measure=measure,
        is_sample=n_rows < len(validation.rows),
        rule_scores={
            rule: rule_score_of(tested.with_rule(rule, None) or tested) for rule in model.rules or [OWN_COMBINER]
        },
        by_quorum=quorum_scores(tested, quorums),
        sizes=sizes,
        growth={name: scores.values(progress) for name, scores in growth.items()},
        member_scores=None if model.adds_steps else members.values(progress),
        pairs=None if model.adds_steps else pairs.values,
        disputed=disputed,
        disputes=dispute[disputed],
    )


def _doubts(answers: Answers, truth: Floats, classifies: bool) -> Floats:
    return 1 - answers.outputs.max(axis=1) if classifies else np.abs(answers.decisions - truth)


def _pooled(validation: Validation, pieces: list[Fold], answers: list[Answers], tallies: list[Tally]) -> Validation:
    return replace(
        validation,
        chosen_measure=validation.measure.name if validation.classifies else "auto",  # a sample might suit another
        rows=np.concatenate([piece.rows for piece in pieces], dtype=np.int64),
        truth=np.concatenate([piece.truth for piece in pieces]),
        weights=np.concatenate([piece.weights for piece in pieces]),
        outputs=np.concatenate([part.outputs for part in answers]),
        decisions=np.concatenate([part.decisions for part in answers], dtype=float),
        tally=Tally.joined(tallies) if tallies else None,
    )
