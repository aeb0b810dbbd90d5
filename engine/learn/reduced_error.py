"""Pruning on rows that were set aside: a split stays only if it makes fewer mistakes on them.

From Quinlan, Simplifying Decision Trees (1987).
"""

import numpy as np

from engine.base.views import Flags
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.losses import changes_by_split, loss_on, training_risks, worth_keeping
from engine.model.tree import Tree


def splits_that_help(tree: Tree, data: Dataset, held: Sample) -> Flags:
    """Marks the splits that, with those kept below them, lower the loss on the `held` rows."""
    loss = loss_on(tree, data.target[held.rows], False, tree.costs)
    changes = changes_by_split(tree, data, held.rows, lambda nodes, at: np.array([held.weights[at] * loss(nodes, at)]))
    return worth_keeping(tree, -changes[0], 1e-12 * training_risks(tree, by_brier=False)[0])
