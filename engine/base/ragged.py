"""Runs of differing length, stored end to end."""

import numpy as np

from engine.base.views import Indices, Ints, Longs


def starts_of(lengths: Indices) -> Ints:
    """Where each run starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(firsts: Indices, lengths: Indices) -> Longs:
    """`range(first, first + length)` for each pair, joined."""
    starts = starts_of(lengths)
    return np.arange(starts[-1], dtype=np.int64) + np.repeat(firsts - starts[:-1], lengths)
