"""Several trees and the way their answers become one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.parallel import map_threads, thread_count
from engine.base.progress import Progress
from engine.base.views import Bytes, Floats, Indices
from engine.data.schema import Schema
from engine.model.combine import SMOOTHED_RULES, Answers, Tally, check_quorum, check_rule, rules_for
from engine.model.ensemble_combiner import Combiner
from engine.model.ensemble_outputs import RowBlock
from engine.model.sparse_tree import class_sums
from engine.model.tree import Tree

_CELLS_AT_ONCE = 1 << 22  # members × rows × outputs: 32 MB for each thread, however many rows there are
_ROWS_AT_ONCE = 1 << 16
_ROWS_FOR_A_THREAD = 1000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Answers as a Tree does. Members share its columns; in gradient boosting their target is a score, a number."""

    schema: Schema
    members: tuple[Tree, ...]
    method: str
    rule: str = "sum"
    quorum: int | None = None
    """The votes that the majority rule asks for. None: more than half."""
    combiner: Combiner | None = None
    """If there is one, it decides, and `rule` and `quorum` mean nothing."""
    costs: Floats | None = None
    member_methods: tuple[str, ...] = ()
    """The title of each member's method, where they differ."""
    focus: int | None = None
    """As in a Tree."""

    @property
    def rules(self) -> dict[str, str]:
        """The rules that it can switch to, with their titles."""
        return {} if self.combiner else rules_for(self.schema.classifies)

    @property
    def rule_title(self) -> str:
        return self.combiner.title(self.schema.classifies) if self.combiner else self.rules[self.rule]

    @property
    def adds_steps(self) -> bool:
        """Whether its members are corrections to a score, which predict nothing alone."""
        return self.combiner is not None and self.combiner.kind == "steps"

    @property
    def per_round(self) -> int:
        return self.combiner.per_round if self.combiner else 1

    @cached_property
    def n_leaves(self) -> int:
        return sum(self.member_leaves)

    @property
    def member_leaves(self) -> list[int]:
        return [member.n_leaves for member in self.members]

    @cached_property
    def needed_columns(self) -> frozenset[int]:
        if any(len(member.questions) > np.count_nonzero(member.n_children) for member in self.members):  # surrogates
            return frozenset().union(*(member.needed_columns for member in self.members))
        return self.used_columns

    @cached_property
    def used_columns(self) -> frozenset[int]:
        columns = np.concatenate([member.questions.columns for member in self.members])
        return frozenset(np.flatnonzero(np.bincount(columns)).tolist())

    def member_title(self, index: int) -> str:
        if self.per_round > 1:
            done, score = divmod(index, self.per_round)
            return f"Round {done + 1}, {self.schema.classes[score]}"
        return f"Tree {index + 1}" + (f" ({self.member_methods[index]})" if self.member_methods else "")

    def with_rule(self, rule: str, quorum: int | None = None) -> Ensemble:
        if self.combiner:
            raise CoppiceError(f"This ensemble has its own combiner, a {self.rule_title.lower()}, and takes no rule.")
        check_rule(rule, self.schema.classifies)
        check_quorum(quorum, len(self.members))
        return replace(self, rule=rule, quorum=quorum)

    def member_outputs(self, matrix: Floats, smoothed: bool = False) -> Floats:
        """Members by rows by outputs. For many rows, ask for one of `blocks` at a time."""
        return self._member_outputs(matrix, [smoothed])[0]

    def plain_and_smoothed(self, matrix: Floats, in_bag: Bytes | None = None) -> tuple[Floats, Floats]:
        """Plain, and as the rules that need smoothing read them.

        `in_bag` has, for each row, one packed bit per member. A member that learned from a row answers NaN.
        """
        member_outputs = self._member_outputs(matrix, [False, True] if SMOOTHED_RULES & self.rules.keys() else [False])
        if in_bag is not None:
            member_outputs[:, np.unpackbits(in_bag, axis=1, count=len(self.members)).T.view(bool)] = np.nan
        return member_outputs[0], member_outputs[-1]

    def blocks(self, n_rows: int, n_held: int | None = None) -> list[slice]:
        """Runs of rows, never none, for which the outputs of all members, or of `n_held`, take little memory."""
        cells = (n_held or len(self.members)) * self.members[0].schema.n_outputs
        n_blocks = max(-(-n_rows // int(np.clip(_CELLS_AT_ONCE // cells, 1, _ROWS_AT_ONCE))), 1)
        n_blocks = max(n_blocks, min(thread_count(None), n_rows // _ROWS_FOR_A_THREAD))
        return [slice(n_rows * block // n_blocks, n_rows * (block + 1) // n_blocks) for block in range(n_blocks)]

    def answers(self, matrix: Floats, progress: Progress | None = None) -> Answers:
        """Outputs and decisions in one pass. Under the voting rules, the outputs alone do not settle the decision."""
        progress = progress or Progress()
        only_sums = self.adds_steps or (self.combiner is None and self.rule == "sum")

        def answer(block: slice) -> Answers:
            if only_sums:  # the sums stand in as one member, or one round
                member_outputs = self._sums(matrix[block], progress) / (1 if self.adds_steps else len(self.members))
            else:
                member_outputs = self.member_outputs(
                    matrix[block], self.combiner is None and self.rule in SMOOTHED_RULES
                )
            if self.combiner:
                return self.combiner.answers(member_outputs, self.schema, self.costs)
            tally = Tally.of(member_outputs, member_outputs, [self.rule], self.costs)
            return tally.answers(self.rule, self.quorum, self.schema.classifies)

        parts = map_threads(answer, self.blocks(len(matrix), self.per_round if only_sums else None), None, progress)
        return Answers(*(np.concatenate(pieces) for pieces in zip(*parts, strict=True)))

    def tally(self, matrix: Floats, progress: Progress, in_bag: Bytes | None = None) -> Tally:
        """What every rule needs, so that another can be applied without asking the members again."""

        def count(block: slice) -> Tally:
            member_outputs = self.plain_and_smoothed(matrix[block], None if in_bag is None else in_bag[block])
            return Tally.of(*member_outputs, self.rules, self.costs)

        return Tally.joined(map_threads(count, self.blocks(len(matrix)), None, progress))

    def outputs(self, matrix: Floats) -> Floats:
        return self.answers(matrix).outputs

    def decide(self, matrix: Floats) -> Floats | Indices:
        return self.answers(matrix).decisions

    def _member_outputs(self, matrix: Floats, smoothings: Sequence[bool]) -> Floats:
        member_outputs = np.empty((len(smoothings), len(self.members), len(matrix), self.members[0].schema.n_outputs))
        rows = RowBlock(self.schema, matrix, self.needed_columns)
        for index, member in enumerate(self.members):
            for place, outputs in enumerate(rows.outputs(member, smoothings)):
                member_outputs[place, index] = outputs
        return member_outputs

    def _sums(self, matrix: Floats, progress: Progress) -> Floats:
        """As `member_outputs`, added up over the rounds."""
        sums = np.zeros((self.per_round, len(matrix), self.members[0].schema.n_outputs))
        rows = RowBlock(self.schema, matrix, self.needed_columns)
        for index, member in enumerate(self.members):
            progress.check()
            rows.add_outputs(member, sums[index % self.per_round])
        return sums


Predictor: TypeAlias = Tree | Ensemble


def tree_bytes(tree: Tree) -> int:
    """About what it takes in memory, with what predicting adds to it."""
    sums = class_sums(tree)
    by_class = 3 * sums.counts.nbytes if sums else 2 * tree.value.nbytes
    return 3000 + 120 * tree.n_nodes + by_class + 12 * len(tree.questions.keys)
