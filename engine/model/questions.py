"""What a node asks of a row."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.ragged import ranges, starts_of
from engine.base.views import Flags, Floats, Indices, Ints

SPREAD = -1
"""In place of a branch: the row goes down every branch, in proportion to their weights."""
STAY = -2
"""In place of a branch: the row gets the node's own prediction."""


@dataclass(frozen=True)
class Question:
    """Maps one column's encoded value to a branch. `keys` rise.

    If `exact`, a key is a level's code, and other values get no answer. Otherwise a key is the top of an interval,
    itself included, and the last is infinity. A missing value never gets an answer.
    """

    column: int
    exact: bool
    keys: tuple[float, ...]
    branches: tuple[int, ...]

    @staticmethod
    def cuts(column: int, thresholds: Iterable[float]) -> Question:
        """One branch per interval. With no threshold it only asks whether there is a value, for any kind of column."""
        keys = (*sorted(set(thresholds)), math.inf)
        return Question(column, False, keys, tuple(range(len(keys))))

    @staticmethod
    def groups(column: int, groups: Iterable[Iterable[int]]) -> Question:
        """One branch per group of level codes."""
        pairs = sorted((float(code), branch) for branch, group in enumerate(groups) for code in group)
        return Question(column, True, tuple(code for code, _ in pairs), tuple(branch for _, branch in pairs))

    def answer(self, values: Floats) -> Ints:
        """Each value's branch, or -1."""
        keys = np.array(self.keys)
        places = np.minimum(np.searchsorted(keys, values), len(keys) - 1)
        is_listed = keys[places] == values if self.exact else ~np.isnan(values)
        return np.where(is_listed, np.take(self.branches, places), -1).astype(np.int32)


@dataclass(frozen=True)
class Split:
    """A row takes the branch of the first question that answers, or else `missing`."""

    questions: tuple[Question, ...]
    """The split itself, then its surrogates."""
    missing: int
    """A branch, `SPREAD` or `STAY`."""

    @property
    def column(self) -> int:
        return self.questions[0].column

    @property
    def n_branches(self) -> int:
        return max(*self.questions[0].branches, self.missing) + 1


@dataclass(frozen=True, eq=False)
class Questions:
    """Many questions as flat arrays. Question `q` owns `keys` and `branches` from `starts[q]` to `starts[q + 1]`."""

    columns: Ints
    exact: Flags
    starts: Ints
    keys: Floats
    branches: Ints

    @staticmethod
    def of(questions: Sequence[Question]) -> Questions:
        return Questions(
            np.array([question.column for question in questions], np.int32),
            np.array([question.exact for question in questions], bool),
            starts_of(np.array([len(question.keys) for question in questions], np.int32)),
            np.array([key for question in questions for key in question.keys], np.float64),
            np.array([branch for question in questions for branch in question.branches], np.int32),
        )

    @staticmethod
    def joined(parts: Sequence[Questions]) -> Questions:
        return Questions(
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.exact for part in parts]),
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.keys for part in parts]),
            np.concatenate([part.branches for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, index: int) -> Question:
        own = slice(self.starts[index], self.starts[index + 1])
        keys, branches = tuple(self.keys[own].tolist()), tuple(self.branches[own].tolist())
        return Question(int(self.columns[index]), bool(self.exact[index]), keys, branches)

    def take(self, indices: Indices) -> Questions:
        lengths = np.diff(self.starts)[indices]
        own = ranges(self.starts[indices], lengths)
        return Questions(
            self.columns[indices], self.exact[indices], starts_of(lengths), self.keys[own], self.branches[own]
        )
