"""Collects levels, from the root down, into a Tree."""

from collections import defaultdict

import numpy as np

from engine.base.memory import require_memory
from engine.base.views import Floats, Ints
from engine.data.schema import Schema
from engine.learn.settings import Settings
from engine.model.questions import STAY, Questions
from engine.model.tree import Tree
from engine.splits.level import HEAVIEST, Answers, Descent, Level

_MOST_ITEMS = 2**30  # an entry of a sorted list is twice the item's number, in 32 bits


class Assembly:
    def __init__(self, schema: Schema, settings: Settings) -> None:
        self._schema, self._criterion = schema, settings.criterion
        self._unseen_stays = settings.base in ("id3", "c45") and settings.missing != "surrogate"
        self._parts: defaultdict[str, list[np.ndarray]] = defaultdict(list)
        self._questions: list[Questions] = []

    def add(self, answers: Answers, gain: Floats, log_p: Floats, stop: Ints) -> Descent:
        level, splits, descent = answers.level, answers.splits, Descent(answers)
        missing = descent.missing
        if self._unseen_stays:  # a missing value, too, is one that the node never saw
            missing = np.where((splits.missing == HEAVIEST) & (answers.n_unanswered == 0), np.int32(STAY), missing)
        parts = {
            "n_children": splits.n_children,
            "n_questions": splits.n_questions,
            "missing": missing,
            "missing_rows": answers.missing_rows,
            "counts": level.counts,
            "weight": level.weight,
            "value": level.class_weights / level.weight[:, None] if self._schema.classifies else level.mean[:, None],
            "variance": level.scatter / level.weight,
            "gain": gain,
            "log_p": log_p,
            "stop": stop,
        }
        for name, part in parts.items():
            self._parts[name].append(part)
        self._questions.append(splits.questions)
        return descent

    def tree(self) -> Tree:
        arrays = {name: np.concatenate(parts) for name, parts in self._parts.items()}
        return Tree(
            schema=self._schema,
            questions=Questions.joined(self._questions),
            criterion=self._criterion,
            unseen_stays=self._unseen_stays,
            **arrays,  # type: ignore[arg-type]
        )


def level_below(descent: Descent) -> Level:
    """Rows that are shared among many branches multiply, and so do the counts of many classes."""
    n_counts = int(descent.first_child[-1]) * descent.above.counts.shape[1]
    require_memory(
        64 * descent.n_items + 48 * n_counts if descent.n_items < _MOST_ITEMS else np.inf,
        "Set a depth limit, or ignore the columns that have very many values.",
    )
    return descent.take()
