# cython: infer_types=True
"""The price per leaf at which each split stops paying for itself: the whole pruning sequence in one pass."""

import cython
import numpy as np

if not cython.compiled:
    from engine.base.views import Floats, Index, Ints, ReadFloats, ReadInts


class Heaps:
    """Skew heaps of nodes, the dearest on top. A heap goes by its top node, or by -1 if it is empty."""

    def __init__(self, prices: Floats) -> None:
        self.prices = prices
        self.left = np.full(prices.shape[0], -1, np.int32)
        self.right = np.full(prices.shape[0], -1, np.int32)

    def meld(self, first: Index, second: Index) -> Index:
        if first < 0 or second < 0:
            return max(first, second)
        if self.prices[second] > self.prices[first]:
            first, second = second, first
        top: Index = first
        while second >= 0:
            rest: Index = self.right[first]
            self.right[first] = self.left[first]
            if rest < 0 or self.prices[second] > self.prices[rest]:
                rest, second = second, rest
            self.left[first] = rest
            first = rest
        return top


def collapse_prices(parents: ReadInts, n_children: ReadInts, savings: ReadFloats) -> np.ndarray:
    """A split and the dearer splits below it fall together, at the loss that they save per leaf that they add."""
    result = np.full(parents.shape[0], -1.0)
    prices: Floats = result
    saved: Floats = np.array(savings)
    added: Ints = np.subtract(n_children, 1, dtype=np.int32)
    below: Ints = np.full(parents.shape[0], -1, np.int32)
    heaps: Heaps = Heaps(prices)
    with cython.nogil:
        for node in range(parents.shape[0] - 1, -1, -1):
            if n_children[node] == 0:
                continue
            top: Index = below[node]
            while top >= 0 and prices[top] * added[node] >= saved[node]:
                saved[node] += saved[top]
                added[node] += added[top]
                top = heaps.meld(heaps.left[top], heaps.right[top])
            prices[node] = max(saved[node], 0.0) / added[node]
            if node:
                below[parents[node]] = heaps.meld(below[parents[node]], heaps.meld(top, node))
        for node in range(1, parents.shape[0]):
            prices[node] = min(prices[node], prices[parents[node]])
    return result
