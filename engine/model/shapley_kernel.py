# cython: infer_types=True
"""Path-dependent Shapley values of one tree: Lundberg, Erion and Lee, Consistent Individualized Feature Attribution for
Tree Ensembles (2018).

At a split on a column that is known, a row goes as the Router sends it. At any other it is shared among the branches
by their training weights. For one leaf and one column, let `known` and `unknown` be the parts of the row that pass all
that column's splits in the two cases. If each column is known with chance t, the row's expected output is

    f = Σ over leaves, value × Π over columns, (known × t + unknown × (1 − t)).

A column's Shapley value is the integral from 0 to 1 of f's slope in that column's own chance (Owen, Multilinear
Extensions of Games, 1972). The slope is a polynomial in t, so Gauss-Legendre quadrature is exact with half as many
points as a path has columns. No factor is negative and no polynomial is divided, so depth costs no precision.
"""

from functools import lru_cache
from typing import Any

import cython
import numpy as np

from engine.model.questions import SPREAD, STAY

if not cython.compiled:
    from engine.base.views import Index

_SPREAD = cython.declare(cython.int, SPREAD)
_STAY = cython.declare(cython.int, STAY)
_TINY = cython.declare(cython.double, 1e-200)  # keeps a branch that has no weight from dividing by zero
_TOIL_PER_CHECK = cython.declare(cython.Py_ssize_t, 5_000_000)
_MOST_ROWS, _MOST_CELLS = 64, 1 << 20


@lru_cache(64)
def quadrature(n_points: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Legendre points and weights between 0 and 1."""
    points, weights = np.polynomial.legendre.leggauss(n_points)
    return (points + 1) / 2, weights / 2


class TreeShap:
    """Made for some rows, it takes one tree after another. Belongs to one thread.

    A batch of rows walks the splits together, depth first, with the root at level 1. Each level on the way holds, for
    every row, `known` for the column of the split above it. For every point and row it holds `inverse`, which is 1
    over that column's factor; `others`, the product of the factors of all columns but the one that the level splits
    on; and `below`, the terms of f from there down.
    """

    def __init__(self, matrix: np.ndarray, player_of: np.ndarray, progress: Any) -> None:
        """Columns with the same number in `player_of` are known or unknown together."""
        self.matrix, self.player_of, self.progress, self.toil = matrix, player_of, progress, 0
        self.worth, self.sums = np.empty((2, _MOST_ROWS))

    def add(self, tree: Any, values: np.ndarray, totals: np.ndarray) -> None:
        """Add the contributions to `totals`, which is players by rows. `values` has each node's output."""
        if tree.n_nodes == 1:
            return
        self.router, self.values, self.totals = tree.router, values, totals
        self.n_children, self.first_child, self.parent = tree.n_children, tree.first_child, tree.parent
        self.column, self.share, self.unknown = tree.column, np.fmax(tree.share, 0), np.empty(tree.n_nodes)
        self.level, self.earlier, self.n_players = np.empty((3, tree.n_nodes), np.int32)
        with cython.nogil:
            self.survey()
        self.points, weights = quadrature(self.n_points)
        self.batch = max(min(_MOST_ROWS, self.matrix.shape[0], _MOST_CELLS // (self.n_levels * self.n_points)), 1)
        tables = np.empty((3, self.n_levels * self.n_points * self.batch))
        tables[1, : self.n_points * self.batch] = weights.repeat(self.batch)  # so every product carries its weight
        self.inverse, self.others, self.below = tables
        self.known = np.ones(self.n_levels * self.batch)
        self.branches = np.empty(self.n_levels * self.batch, np.int32)
        self.start = 0
        with cython.nogil:
            while self.start < self.matrix.shape[0]:
                self.n_rows = min(self.batch, self.matrix.shape[0] - self.start)
                self.walk()
                self.start += self.batch

    def survey(self) -> None:
        """What no row changes. A split's `earlier` is the node just under the last split on its player, or the root."""
        self.level[0], self.unknown[0], self.n_players[0], self.n_levels, self.n_points = 1, 1.0, 0, 2, 1
        for node in range(self.n_children.shape[0]):
            if not self.n_children[node]:
                continue
            player = self.player_of[self.column[node]]
            earlier: Index = node
            while earlier and self.player_of[self.column[self.parent[earlier]]] != player:
                earlier = self.parent[earlier]
            self.earlier[node] = earlier
            n_players: Index = self.n_players[node] + (0 if earlier else 1)
            self.n_levels = max(self.n_levels, self.level[node] + 1)
            self.n_points = max(self.n_points, (n_players + 1) // 2)
            for child in range(self.first_child[node], self.first_child[node] + self.n_children[node]):
                self.level[child], self.n_players[child] = self.level[node] + 1, n_players
                self.unknown[child] = self.unknown[earlier] * self.share[child]

    def walk(self) -> cython.int:
        """This is where Cancel is heard."""
        node: Index = 0
        child: Index = 0
        while True:
            if self.n_children[child]:
                node, child = child, self.first_child[child]
                self.enter(node)
                self.route(node)
                self.settle(node)
                self.toil += self.n_rows * self.n_points
                if self.toil > _TOIL_PER_CHECK:
                    self.toil = 0
                    with cython.gil:
                        self.progress.check()
            else:
                child += 1
            while child == self.first_child[node] + self.n_children[node]:
                self.leave(node)
                if not node:
                    return 0
                node, child = self.parent[node], node + 1

    def enter(self, node: Index) -> None:
        batch, n_rows = self.batch, self.n_rows
        level: Index = self.level[node]
        own = level * batch
        if node:
            parent: Index = self.parent[node]
            before: Index = self.level[self.earlier[parent]] * batch
            branch: cython.int = node - self.first_child[parent]
            share = self.share[node]
            for row in range(n_rows):
                taken: cython.int = self.branches[own - batch + row]
                part = cython.cast(cython.int, taken == branch) + share * cython.cast(cython.int, taken == _SPREAD)
                self.known[own + row] = self.known[before + row] * part
        for point in range(self.n_points):
            chance = self.points[point]
            rest = self.unknown[node] * (1 - chance) + _TINY
            here: Index = (level * self.n_points + point) * batch
            above: Index = here - self.n_points * batch
            earlier: Index = (self.level[self.earlier[node]] * self.n_points + point) * batch
            for row in range(n_rows):
                factor = rest + self.known[own + row] * chance
                self.inverse[here + row] = 1 / factor
                self.others[here + row] = self.others[above + row] * factor
            for row in range(n_rows):
                self.others[here + row] *= self.inverse[earlier + row]

    def route(self, node: Index) -> None:
        own: Index = self.level[node] * self.batch
        column, cut = self.router.quick_column[node], self.router.quick_cut[node]
        for row in range(self.n_rows):
            if column >= 0:
                value = self.matrix[self.start + row, column]
                if value == value:
                    self.branches[own + row] = cython.cast(cython.int, value > cut)
                    continue
            self.branches[own + row] = self.router.branch(node, self.matrix, self.start + row)

    def settle(self, node: Index) -> None:
        """The terms of the node's leaves, all at once. A row that stays has the node as a leaf of no weight."""
        batch, n_rows = self.batch, self.n_rows
        level: Index = self.level[node]
        first: Index = self.first_child[node]
        before: Index = self.level[self.earlier[node]] * batch
        mean: cython.double = 0.0
        for child in range(first, first + self.n_children[node]):
            if not self.n_children[child]:
                mean += self.share[child] * self.values[child]
        for row in range(n_rows):
            taken: cython.int = self.branches[level * batch + row]
            value: cython.double = self.values[node] if taken == _STAY else mean
            if taken >= 0:
                value = self.values[first + taken] * cython.cast(cython.int, self.n_children[first + taken] == 0)
            self.worth[row], self.sums[row] = value * self.known[before + row], 0.0
        mean *= self.unknown[self.earlier[node]]
        for point in range(self.n_points):
            chance = self.points[point]
            rest = mean * (1 - chance)
            here: Index = (level * self.n_points + point) * batch
            for row in range(n_rows):
                others = self.others[here + row]
                self.below[here + row] = others * (rest + self.worth[row] * chance)
                self.sums[row] += others
        player, start = self.player_of[self.column[node]], self.start
        for row in range(n_rows):
            self.totals[player, start + row] += self.sums[row] * (self.worth[row] - mean)

    def leave(self, node: Index) -> None:
        """The split above gets the slope of all that lies below. A later split on a player takes its own part back."""
        if not node:
            return
        self.credit(node, node, self.player_of[self.column[self.parent[node]]], 1.0)
        if self.earlier[node]:
            self.credit(node, self.earlier[node], self.player_of[self.column[node]], -1.0)
        size = self.n_points * self.batch
        here: Index = self.level[node] * size
        for point in range(self.n_points):
            for row in range(here + point * self.batch, here + point * self.batch + self.n_rows):
                self.below[row - size] += self.below[row]

    def credit(self, node: Index, reached: Index, player: Index, sign: cython.double) -> None:
        """The slope of the terms below `node`, by the player's factor as it stood at `reached`."""
        batch, n_rows, start = self.batch, self.n_rows, self.start
        for row in range(n_rows):
            self.sums[row] = 0.0
        for point in range(self.n_points):
            here: Index = (self.level[node] * self.n_points + point) * batch
            there: Index = (self.level[reached] * self.n_points + point) * batch
            for row in range(n_rows):
                self.sums[row] += self.below[here + row] * self.inverse[there + row]
        own: Index = self.level[reached] * batch
        unknown = self.unknown[reached]
        for row in range(n_rows):
            self.totals[player, start + row] += sign * self.sums[row] * (self.known[own + row] - unknown)
