"""A tidy layout of measured cards: level by level, each subtree as near its neighbour as their outlines allow.

"Along" is the way the tree grows, and "across" the way its siblings lie.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import accumulate

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats
from engine.drawing.marks import Box
from engine.drawing.tree.cards import Card, CardCache, CardRole
from engine.drawing.tree.placing import Gaps, squeezed, tidy_centres


class Direction(StrEnum):
    DOWN = "down"
    RIGHT = "right"


TIGHT = {Direction.DOWN: Gaps(19, 6, 9), Direction.RIGHT: Gaps(22, 5, 7)}
ROOMY = {Direction.DOWN: Gaps(30, 9, 16), Direction.RIGHT: Gaps(36, 7, 12)}
_ROUNDING = 1e-6
_STEM = 5.0
"""From a folded card to its stub."""
_NEARLY_AS_WIDE = 14.0


@dataclass(frozen=True)
class Part:
    """What to draw of a tree."""

    shown: Set[int] = frozenset({0})
    """With each node but the root, its parent."""
    root: int = 0
    elsewhere: Set[int] = frozenset()
    """Children of the root that are on another page, and need no stub."""


@dataclass(eq=False)
class Layout:
    """Items are cards and stubs, level by level. A stub's node is the one that it hangs from."""

    card_cache: CardCache
    part: Part
    direction: Direction
    nodes: list[int] = field(default_factory=list)
    roles: list[CardRole] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    children: list[range] = field(default_factory=list)
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    """Left, top, width and height of each item."""
    crossings: list[float] = field(default_factory=list)
    """For each level, how far along lies the middle of the gap before it, where branches run across."""
    width: float = 0.0
    height: float = 0.0
    is_squeezed: bool = False

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def item_of(self) -> dict[int, int]:
        return {node: item for item, node in enumerate(self.nodes) if self.roles[item] is CardRole.NODE}

    @property
    def stubs(self) -> list[int]:
        return [item for item, role in enumerate(self.roles) if role is not CardRole.NODE]

    def box(self, item: int) -> Box:
        left, top, width, height = self.boxes[item].tolist()
        return left, top, width, height

    def neighbour(self, item: int, across: int, along: int) -> int | None:
        """The next card on the level, the first item below, or the parent. Each step is -1, 0 or 1."""
        if along:
            return next(iter(self.children[item]), None) if along > 0 else self.parents[item] if item else None
        other = item + across
        while 0 <= other < len(self) and self.depths[other] == self.depths[item]:
            if self.roles[other] is not CardRole.LEAVES:
                return other
            other += across
        return None

    def item_at(self, x: float, y: float) -> int | None:
        inside = np.flatnonzero(
            ((self.boxes[:, :2] <= (x, y)) & (self.boxes[:, :2] + self.boxes[:, 2:] >= (x, y))).all(axis=1)
        )
        return int(inside[0]) if len(inside) else None


def lay_out(
    card_cache: CardCache,
    part: Part,
    direction: Direction,
    gaps: Gaps | None = None,
    progress: Progress | None = None,
    frame: tuple[float, float] = (math.inf, math.inf),
) -> Layout:
    """Where that helps it into a `frame` of this width and height, parents give up being centred."""
    gaps = gaps or TIGHT[direction]
    layout, down = Layout(card_cache, part, direction), direction is Direction.DOWN
    _list_items(layout, progress)
    widths, heights = _even_sizes(layout)
    across, along, room = (widths, heights, frame[0]) if down else (heights, widths, frame[1])
    centres, half = tidy_centres(layout.children, across, gaps), np.array(across) / 2
    if (centres + half).max() > room:
        layout.is_squeezed = True
        centres = squeezed(centres, layout.children, layout.depths, across, gaps, room - _ROUNDING)
    corners = [centres - half - (centres - half).min(), np.array(_starts(layout, along, gaps))]
    layout.boxes = np.column_stack([*(corners if down else corners[::-1]), widths, heights])
    layout.width, layout.height = (layout.boxes[:, :2] + layout.boxes[:, 2:]).max(axis=0).tolist()
    return layout


def _list_items(layout: Layout, progress: Progress | None) -> None:
    card_cache, part = layout.card_cache, layout.part
    shown = sorted(part.shown)
    shown_children = defaultdict(list)
    for node, parent in zip(shown, card_cache.tree.parent[shown].tolist(), strict=True):
        shown_children[parent].append(node)

    def add(node: int, role: CardRole, card: Card, parent: int) -> None:
        layout.nodes.append(node)
        layout.roles.append(role)
        layout.cards.append(card)
        layout.parents.append(parent)
        layout.depths.append(layout.depths[parent] + 1 if parent >= 0 else 0)

    add(part.root, CardRole.NODE, card_cache.node(part.root), -1)
    for item, node in enumerate(layout.nodes):  # the list grows as it is read
        if progress and item % 500 == 0:
            progress.update(item / len(shown))
        first = len(layout.nodes)
        if layout.roles[item] is CardRole.NODE and (n_children := card_cache.tree.n_children[node]):
            for child in shown_children[node]:
                add(child, CardRole.NODE, card_cache.node(child), item)
            drawn = [*shown_children[node], *(part.elsewhere if node == part.root else ())]
            if not drawn:
                add(node, CardRole.LEAVES, card_cache.leaves_stub(node), item)
            elif len(drawn) < n_children:
                add(node, CardRole.BRANCHES, card_cache.branches_stub(node, drawn), item)
        layout.children.append(range(first, len(layout.nodes)))


def _even_sizes(layout: Layout) -> tuple[list[float], list[float]]:
    """Cards in a column share a width. Siblings in a row share a height, and a width too if that costs little."""
    widths, heights = [card.width for card in layout.cards], [card.height for card in layout.cards]
    cards = [item for item, role in enumerate(layout.roles) if role is not CardRole.LEAVES]
    if layout.direction is Direction.RIGHT:
        widest: dict[int, float] = defaultdict(float)
        for item in cards:
            widest[layout.depths[item]] = max(widest[layout.depths[item]], widths[item])
        for item in cards:
            widths[item] = widest[layout.depths[item]]
        return widths, heights
    for siblings in layout.children:
        if len(siblings) > 1:
            width, height = max(widths[siblings.start : siblings.stop]), max(heights[siblings.start : siblings.stop])
            for item in siblings:
                widths[item], heights[item] = width if width - widths[item] < _NEARLY_AS_WIDE else widths[item], height
    return widths, heights


def _starts(layout: Layout, along: list[float], gaps: Gaps) -> list[float]:
    """A stub keeps its place across the next level, so that no branch runs over it, but hangs close to its card."""
    extents = [0.0] * (layout.depths[-1] + 1)
    for depth, extent, role in zip(layout.depths, along, layout.roles, strict=True):
        extents[depth] = max(extents[depth], 0.0 if role is CardRole.LEAVES else extent)
    levels = [0.0, *accumulate(extent + gaps.levels for extent in extents[:-1])]
    layout.crossings = [start - gaps.levels / 2 for start in levels]
    return [
        levels[depth - 1] + along[parent] + _STEM if role is CardRole.LEAVES else levels[depth]
        for depth, parent, role in zip(layout.depths, layout.parents, layout.roles, strict=True)
    ]
