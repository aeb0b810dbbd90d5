"""A tree's splits in the terms of another table, whose columns and categories may be others, or in another order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.base.views import Floats
from engine.model.questions import Question, Split


@dataclass(frozen=True, eq=False)
class Translation:
    """Both are by the old column's place. One that the other table lacks has no entry."""

    places: Mapping[int, int]
    old_codes: Mapping[int, Floats]
    """For a column of categories: what each new level was, or `UNSEEN`."""

    def split(self, split: Split) -> Split:
        """Surrogates that can't be asked any more are dropped. The split's own column must be there."""
        asked = (self._question(it) for it in split.questions if it.column in self.places)
        return replace(split, questions=tuple(it for it in asked if it.keys))

    def _question(self, question: Question) -> Question:
        place, codes = self.places[question.column], self.old_codes.get(question.column)
        if codes is None or (not question.exact and len(question.keys) == 1):
            return replace(question, column=place)
        branches = np.where(codes >= 0, question.answer(codes), -1)
        listed = np.flatnonzero(branches >= 0)
        return Question(place, True, tuple(listed.astype(float).tolist()), tuple(branches[listed].tolist()))
