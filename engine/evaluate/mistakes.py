"""The confusion matrix at a size that can be read, and the rows behind its cells."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.base.views import Floats, Longs
from engine.base.wording import count
from engine.evaluate.validation import Validation

MOST_CLASSES = 22
REJECTED_TITLE = "(too few votes)"
STRANGER_TITLE = "(new class)"


@dataclass(frozen=True)
class Group:
    title: str
    members: tuple[int, ...]
    """Rows or columns of `Validation.confusion`."""


@dataclass(frozen=True, eq=False)
class ConfusionGrid:
    truths: list[Group]
    decisions: list[Group]
    """The first `n_shared` are the same groups as in `truths`."""
    n_shared: int
    amounts: Floats


class Mistake(NamedTuple):
    truth: Group
    decision: Group
    amount: float
    """The weight of its rows."""


def confusion_grid(validation: Validation) -> ConfusionGrid:
    """Past `MOST_CLASSES`, those involved in the fewest mistakes share one row and column."""
    matrix, n_classes = validation.confusion, len(validation.classes)
    groups = [Group(name, (index,)) for index, name in enumerate(validation.classes)]
    if n_classes > MOST_CLASSES:
        involved = (matrix.sum(axis=0) + matrix.sum(axis=1) - 2 * matrix.diagonal())[:-1]
        order = np.argsort(-involved, kind="stable").tolist()
        rest = tuple(order[MOST_CLASSES - 1 :])
        groups = [groups[index] for index in sorted(order[: MOST_CLASSES - 1])]
        groups.append(Group(f"({count(len(rest), 'other')})", rest))
    truths = groups + [Group(STRANGER_TITLE, (n_classes,))] * bool(matrix[-1].any())
    decisions = groups + [Group(REJECTED_TITLE, (n_classes,))] * bool(matrix[:, -1].any())
    amounts = [[matrix[np.ix_(truth.members, decision.members)].sum() for decision in decisions] for truth in truths]
    return ConfusionGrid(truths, decisions, len(groups), np.array(amounts))


def commonest_mistakes(validation: Validation, most: int) -> list[Mistake]:
    """The heaviest first."""
    wrong = validation.confusion.copy()
    np.fill_diagonal(wrong[:-1, :-1], 0)
    truths, decisions = np.nonzero(wrong)
    order = np.argsort(-wrong[truths, decisions], kind="stable")[:most]
    actual, predicted = (*validation.classes, STRANGER_TITLE), (*validation.classes, REJECTED_TITLE)
    return [
        Mistake(Group(actual[truth], (truth,)), Group(predicted[decision], (decision,)), float(wrong[truth, decision]))
        for truth, decision in zip(truths[order].tolist(), decisions[order].tolist(), strict=True)
    ]


def worst_rows(validation: Validation, most: int) -> Longs:
    """For a numeric target: the rows with the largest errors, the largest first."""
    errors = -np.abs(validation.truth - validation.decisions)
    worst = np.argpartition(errors, min(most, len(errors)) - 1)[:most]
    return np.array(list(dict.fromkeys(validation.rows[worst[np.argsort(errors[worst])]].tolist())), np.int64)
