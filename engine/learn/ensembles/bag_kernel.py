# cython: infer_types=True
"""Turns a bootstrap's draws into the rows that were drawn."""

import cython

if not cython.compiled:
    from engine.base.views import Floats, Index, Ints, ReadInts, ReadLongs


def keep_drawn(draws: ReadLongs, units: ReadInts, rows: ReadInts, counts: Ints, kept: Ints, times: Floats) -> int:
    """Fill `kept` with those of `rows` whose unit was drawn, and `times` with how often. Returns how many they are."""
    n_kept: Index = 0
    with cython.nogil:
        for unit in range(counts.shape[0]):
            counts[unit] = 0
        for draw in range(draws.shape[0]):
            counts[draws[draw]] += 1
        for place in range(rows.shape[0]):
            count = counts[units[place]]
            kept[n_kept], times[n_kept] = rows[place], count
            n_kept += cython.cast(cython.int, count > 0)
    return n_kept
