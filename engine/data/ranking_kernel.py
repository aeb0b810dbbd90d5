# cython: infer_types=True
"""Gives each value its place among the distinct ones."""

import cython

if not cython.compiled:
    from engine.base.views import Floats, Index, Ints, ReadFloats, ReadLongs


def rank_in_order(values: ReadFloats, order: ReadLongs, ranks: Ints, distinct: Floats) -> int:
    """Fill `ranks` for the rows in `order`, which sorts them, and the start of `distinct`. Returns how many differ."""
    rank: Index = -1
    with cython.nogil:
        for place in range(order.shape[0]):
            distinct[place] = values[order[place]] + 0.0  # turns -0.0 into 0.0
        for place in range(order.shape[0]):
            if place == 0 or distinct[place] != distinct[rank]:
                rank += 1
                distinct[rank] = distinct[place]
            ranks[order[place]] = rank
    return rank + 1
