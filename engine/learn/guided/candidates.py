"""The splits that a guided tree may be made of, and which of them the real rows bear out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.views import Bytes, Flags, Floats, Indices, Ints
from engine.learn.ensembles.bins import BINS
from engine.learn.guided.params import LEAST_Z
from engine.learn.guided.search_kernel import LookAhead
from engine.splits.tails_kernel import log_chi_square_tail

_TABLE_ALPHA = 0.04
_FALSE_COLUMNS = 0.05
_CUTS_PER_COLUMN = 5
"""What a column's choice of cuts is worth in independent tries, for the splits above a node."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Split `s` divides node `parent[s]` into the nodes `2s + 1` and `2s + 2`. Several may divide one node."""

    parent: Ints
    depth: Ints
    column: Indices
    sides: Bytes
    """Splits by bins: 0 for left and 1 for right."""
    n_values: Ints
    """The bins of its column that held rows."""
    gain: Floats
    """On the guide's estimates."""
    z: Floats
    """On the real rows."""
    sums: Floats
    """For each node, a cell of `cuts_kernel`."""
    is_weak: Flags
    """For each node: whether the stopping threshold refused a split of it."""

    @staticmethod
    def joined(searches: Sequence[LookAhead], columns: Indices) -> Candidates:
        """`columns` are those that the searches were given. They share only the root."""
        parts = [(search, search.n_splits) for search in searches]
        before = np.cumsum([0, *(n_splits for _, n_splits in parts)])[:-1]

        def per_split(name: str) -> np.ndarray:
            return np.concatenate([np.asarray(getattr(search, name))[:n] for search, n in parts])

        def per_node(name: str) -> np.ndarray:
            arrays = [np.asarray(getattr(search, name))[: 2 * n + 1] for search, n in parts]
            return np.concatenate([arrays[0][:1], *(array[1:] for array in arrays)])

        parent = per_split("parent")
        parent += 2 * np.repeat(before, [n for _, n in parts]).astype(np.int32) * (parent > 0)
        return Candidates(
            parent,
            per_split("depth"),
            columns[per_split("column")],
            np.concatenate([np.asarray(search.sides)[: n * BINS] for search, n in parts]).reshape(-1, BINS),
            per_split("n_values"),
            per_split("gain"),
            per_split("z"),
            per_node("sums"),
            per_node("is_weak") > 0,
        )


def borne_out(candidates: Candidates, is_nominal: Flags, classifies: bool) -> tuple[Flags, Flags]:
    """The splits that may be used, and those of them that may also end a branch. `is_nominal` has every column.

    Three tests are made on the real rows, each allowing for the choices behind it. Some split must show that the table
    holds a pattern at all. Some split of a column must show that the column matters. And each split must hold where it
    stands. One that does not is allowed only if it reveals a pattern below it that can't be seen without it.
    """
    surprise = _surprise(candidates, is_nominal[candidates.column], classifies)
    among_columns, depth = surprise - np.log(len(is_nominal)), candidates.depth
    # The levels share the table's alpha, and the root gets the most.
    per_level = np.log(4 * _CUTS_PER_COLUMN * len(is_nominal))
    if not (among_columns - depth * per_level > -np.log(_TABLE_ALPHA)).any():
        return np.zeros(len(depth), bool), np.zeros(len(depth), bool)
    matters = _discoveries(candidates.column, among_columns - np.minimum(depth, 3) * np.log(3), len(is_nominal))
    holds = matters[candidates.column] & (surprise > 0) & (candidates.z >= LEAST_Z)

    strongest = np.zeros(len(candidates.sums))
    np.maximum.at(strongest, candidates.parent, surprise)
    revealed = strongest[1::2] + strongest[2::2] - 2 * strongest[candidates.parent]
    return holds | (revealed > 2 * per_level), holds


def _discoveries(columns: Indices, surprise: Floats, n_columns: int) -> Flags:
    """The columns that matter, by Benjamini and Hochberg (1995): the more that do, the less the next must show."""
    best = np.full(n_columns, -np.inf)
    np.maximum.at(best, columns, surprise)
    bars = -np.log(_FALSE_COLUMNS * np.arange(1, n_columns + 1))
    return np.asarray(best > bars[np.sort(best)[::-1] > bars].min(initial=np.inf))


def _surprise(candidates: Candidates, is_nominal: Flags, classifies: bool) -> Floats:
    """-log p, after allowing for the ways in which the split's column could have been parted."""
    degrees = np.ones(len(candidates.z))
    if classifies and candidates.sums.shape[1] > 3:  # the effective number of classes at the node, less one
        weights = candidates.sums[candidates.parent, :-1]
        degrees = np.maximum(weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1) - 1, 1)
    statistics = np.maximum(candidates.z, 0) ** 2
    log_p = np.array([log_chi_square_tail(*pair) for pair in zip(statistics.tolist(), degrees.tolist(), strict=True)])
    # Neighbouring cuts give nearly the same test. The best grouping of values holds 2/π of the noise among them.
    more = np.maximum(candidates.n_values - 2, 0)
    return -log_p - np.where(is_nominal, more / np.pi + 0.8 * np.sqrt(more), 0.7 * np.log1p(more))
