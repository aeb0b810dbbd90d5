"""A tree's pruning sequence: every size that the size slider can show, with no further training."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from engine.base.views import Floats, Ints
from engine.model.surgery import collapsed
from engine.model.tree import Tree


class TreesOnDemand(Sequence[Tree]):
    """Most callers want one size, so each step's tree is made only when it is first asked for."""

    def __init__(self, n_steps: int, make: Callable[[int], Tree]) -> None:
        self._steps, self._make = range(n_steps), cache(make)

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, step: Any) -> Any:
        return self._make(self._steps[step])


@dataclass(frozen=True, eq=False)
class PruningPath:
    """Steps run from the bare root, step 0, to the largest tree. Per-step arrays have one entry for each."""

    largest: Tree
    first_step: Ints
    """Per node of `largest`: the first step at which it splits. Past the last step for a leaf."""
    n_leaves: Ints
    chosen: int
    """The step that training picked."""
    score: Floats | None = None
    """Cross-validated accuracy, or RMSE for a numeric target. None if the sizes were not cross-validated."""
    loss: Floats | None = None
    """The cross-validated loss that pruning minimised, as a share of the bare root's."""
    loss_error: Floats | None = None
    """The standard error of `loss`."""
    trees: Sequence[Tree] = ()
    """Each step's tree, where a method finds the best of each size afresh. Then `first_step` is empty."""

    @staticmethod
    def of_trees(trees: Sequence[Tree], n_leaves: Ints) -> PruningPath:
        """With the last, which is the largest, chosen."""
        return PruningPath(trees[-1], np.zeros(0, np.int32), n_leaves, len(trees) - 1, trees=trees)

    def __len__(self) -> int:
        return len(self.n_leaves)

    def changed(self, change: Callable[[Tree], Tree]) -> PruningPath:
        """With a change to every tree that leaves its splits as they are."""
        if not self.trees:
            return replace(self, largest=change(self.largest))
        return PruningPath.of_trees(TreesOnDemand(len(self), lambda step: change(self.trees[step])), self.n_leaves)

    def tree(self, step: int) -> Tree:
        return self.trees[step] if self.trees else collapsed(self.largest, np.asarray(self.first_step <= step))
