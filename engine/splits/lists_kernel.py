# cython: infer_types=True
"""Carries the sorted lists down a level, so that no node sorts anything.

A list holds a level's items node by node, in the order of one column, with missing values last. An entry is twice the
item's number, plus 1 if it starts a run: that is, if a cut may go before it.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from engine.base.views import Index, IntGrid, ReadInts


class Mover:
    def __init__(self, descent: Any, lists: IntGrid, moved: IntGrid) -> None:
        """`moved` may be `lists` itself if no item is spread."""
        self.lists = lists
        self.moved = moved
        self.starts = descent.above.starts
        self.child_starts = descent.starts
        self.first_child = descent.first_child
        self.n_spread = descent.n_spread
        self.branches = descent.branches
        self.moves = descent.moves
        self.spare = np.empty(len(descent.moves), np.int32)
        self.next_free = np.empty(len(descent.starts), np.int32)
        self.last_run = np.empty(len(descent.starts), np.int32)

    def move(self, nodes: ReadInts, first_slot: Index, end_slot: Index) -> None:
        with cython.nogil:
            for place in range(nodes.shape[0]):
                node = nodes[place]
                n_children = self.first_child[node + 1] - self.first_child[node]
                for slot in range(first_slot, end_slot):
                    if n_children == 2 and self.n_spread[node] == 0:
                        self.move_two(slot, node)
                    else:
                        self.move_many(slot, node)

    def move_two(self, slot: Index, node: Index) -> None:
        """Each entry is written to both sides, and only its own side advances, so nothing has to be predicted."""
        left: Index = self.child_starts[self.first_child[node]]
        middle: Index = self.child_starts[self.first_child[node] + 1]
        right: Index = 0
        left_starts_run: Index = 1
        right_starts_run: Index = 1
        start: Index = self.starts[node]
        n_items: Index = self.starts[node + 1] - start
        for place in range(n_items):  # a pass of its own lets many look-ups wait for memory at once
            entry = self.lists[slot, start + place]
            self.spare[place] = 2 * self.moves[entry >> 1] + (entry & 1)
        for place in range(n_items):
            renumbered: Index = self.spare[place]
            goes_right: Index = renumbered >= 2 * middle
            left_starts_run = (left_starts_run | renumbered) & 1
            right_starts_run = (right_starts_run | renumbered) & 1
            self.moved[slot, left] = renumbered | left_starts_run
            self.spare[right] = renumbered | right_starts_run
            left += 1 - goes_right
            right += goes_right
            left_starts_run &= goes_right
            right_starts_run &= ~goes_right
        for place in range(right):
            self.moved[slot, middle + place] = self.spare[place]

    def move_many(self, slot: Index, node: Index) -> None:
        first, end = self.first_child[node], self.first_child[node + 1]
        start: Index = self.starts[node]
        n_items: Index = self.starts[node + 1] - start
        for child in range(first, end):
            self.next_free[child] = self.child_starts[child]
            self.last_run[child] = -1
        for place in range(n_items):
            self.spare[place] = self.lists[slot, start + place]
        run = 0
        for place in range(n_items):
            item = self.spare[place] >> 1
            run += self.spare[place] & 1
            if self.branches[item] >= 0:
                self.put(slot, first + self.branches[item], self.moves[item], run)
            else:
                for child in range(first, end):
                    self.put(slot, child, self.child_starts[child + 1] + self.moves[item], run)

    def put(self, slot: Index, child: Index, item: Index, run: Index) -> None:
        self.moved[slot, self.next_free[child]] = 2 * item + (self.last_run[child] != run)
        self.next_free[child] += 1
        self.last_run[child] = run
