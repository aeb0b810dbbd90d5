# cython: infer_types=True
"""The best tree of every size among the candidate splits, by one dynamic programme over subtrees.

After Bohanec and Bratko (1994), "Trading accuracy for simplicity in decision trees", with a choice of splits at a node.
"""

import cython
import numpy as np

if not cython.compiled:
    from engine.base.views import FloatGrid, Index, IntGrid, Ints, ReadBytes, ReadFloats, ReadInts


def best_subtrees(
    parent: ReadInts, gain: ReadFloats, is_allowed: ReadBytes, stands_alone: ReadBytes, max_leaves: Index
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Three grids of nodes by leaves: the most gain, the split that gives it, and the leaves on that split's left.

    Split `s` divides node `parent[s]` into the nodes `2s + 1` and `2s + 2`, and comes before any split of those.
    One that does not `stands_alone` is kept only on the way to one that does. A size that can't be had gains -inf.
    """
    shape = (2 * parent.shape[0] + 1, max_leaves + 1)
    best: FloatGrid = np.full(shape, -np.inf)
    chosen: IntGrid = np.zeros(shape, np.int32)
    on_left: IntGrid = np.zeros(shape, np.int32)
    most: Ints = np.ones(shape[0], np.int32)
    np.asarray(best)[:, 1] = 0
    split: Index
    n_left: Index
    n_right: Index
    with cython.nogil:
        for split in range(parent.shape[0] - 1, -1, -1):
            if not is_allowed[split]:
                continue
            node, left, right = parent[split], 2 * split + 1, 2 * split + 2
            for n_left in range(1, most[left] + 1):
                for n_right in range(1, min(most[right], max_leaves - n_left) + 1):
                    n_leaves = n_left + n_right
                    total = gain[split] + best[left, n_left] + best[right, n_right]
                    # On a tie the earlier split, which was the better one at first sight, takes the place.
                    if (
                        total >= 0
                        and total >= best[node, n_leaves] * (1 - 1e-9)
                        and (n_leaves > 2 or stands_alone[split])
                    ):
                        best[node, n_leaves], chosen[node, n_leaves], on_left[node, n_leaves] = total, split, n_left
                        most[node] = max(most[node], n_leaves)
    return np.asarray(best), np.asarray(chosen), np.asarray(on_left)
