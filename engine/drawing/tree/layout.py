"""A tidy layout of measured cards: level by level, each subtree as near its neighbour as their outlines allow.

"Along" is the way the tree grows, and "across" the way its siblings lie.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats
from engine.drawing.marks import Box
from engine.drawing.tree.cards import Card, Deck, Role


class Direction(StrEnum):
    DOWN = "down"
    RIGHT = "right"


@dataclass(frozen=True)
class Gaps:
    levels: float
    siblings: float
    cousins: float


TIGHT = {Direction.DOWN: Gaps(22, 7, 11), Direction.RIGHT: Gaps(26, 5, 8)}
ROOMY = {Direction.DOWN: Gaps(30, 9, 16), Direction.RIGHT: Gaps(36, 7, 12)}
_STUB_GAP = 0.45
"""The part of a level's gap that comes before a level of nothing but stubs."""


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

    deck: Deck
    part: Part
    direction: Direction
    nodes: list[int] = field(default_factory=list)
    roles: list[Role] = field(default_factory=list)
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

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def item_of(self) -> dict[int, int]:
        return {node: item for item, node in enumerate(self.nodes) if self.roles[item] is Role.NODE}

    @property
    def stubs(self) -> list[int]:
        return [item for item, role in enumerate(self.roles) if role is not Role.NODE]

    def box(self, item: int) -> Box:
        left, top, width, height = self.boxes[item].tolist()
        return left, top, width, height

    def neighbour(self, item: int, across: int, along: int) -> int | None:
        """The next card on the level, the first item below, or the parent. Each step is -1, 0 or 1."""
        if along:
            return next(iter(self.children[item]), None) if along > 0 else self.parents[item] if item else None
        other = item + across
        while 0 <= other < len(self) and self.depths[other] == self.depths[item]:
            if self.roles[other] is not Role.LEAVES:
                return other
            other += across
        return None

    def item_at(self, x: float, y: float) -> int | None:
        inside = np.flatnonzero(
            ((self.boxes[:, :2] <= (x, y)) & (self.boxes[:, :2] + self.boxes[:, 2:] >= (x, y))).all(axis=1)
        )
        return int(inside[0]) if len(inside) else None


def lay_out(
    deck: Deck, part: Part, direction: Direction, gaps: Gaps | None = None, progress: Progress | None = None
) -> Layout:
    gaps = gaps or TIGHT[direction]
    layout = Layout(deck, part, direction)
    _list_items(layout, progress)
    widths, heights = _even_sizes(layout)
    across, along = (widths, heights) if direction is Direction.DOWN else (heights, widths)
    centres = _centres(layout, across, gaps)
    starts = _level_starts(layout, along, gaps)
    sides = np.array(centres) - np.array(across) / 2
    corners = [sides - sides.min(), np.array(starts)[layout.depths]]
    layout.boxes = np.column_stack([*(corners if direction is Direction.DOWN else corners[::-1]), widths, heights])
    layout.width, layout.height = (layout.boxes[:, :2] + layout.boxes[:, 2:]).max(axis=0).tolist()
    return layout


def _list_items(layout: Layout, progress: Progress | None) -> None:
    deck, part = layout.deck, layout.part
    shown = sorted(part.shown)
    shown_children = defaultdict(list)
    for node, parent in zip(shown, deck.tree.parent[shown].tolist(), strict=True):
        shown_children[parent].append(node)

    def add(node: int, role: Role, card: Card, parent: int) -> None:
        layout.nodes.append(node)
        layout.roles.append(role)
        layout.cards.append(card)
        layout.parents.append(parent)
        layout.depths.append(layout.depths[parent] + 1 if parent >= 0 else 0)

    add(part.root, Role.NODE, deck.node(part.root), -1)
    for item, node in enumerate(layout.nodes):  # the list grows as it is read
        if progress and item % 500 == 0:
            progress.update(item / len(shown))
        first = len(layout.nodes)
        if layout.roles[item] is Role.NODE and (n_children := deck.tree.n_children[node]):
            for child in shown_children[node]:
                add(child, Role.NODE, deck.node(child), item)
            drawn = [*shown_children[node], *(part.elsewhere if node == part.root else ())]
            if not drawn:
                add(node, Role.LEAVES, deck.leaves_stub(node), item)
            elif len(drawn) < n_children:
                add(node, Role.BRANCHES, deck.branches_stub(node, drawn), item)
        layout.children.append(range(first, len(layout.nodes)))


def _even_sizes(layout: Layout) -> tuple[list[float], list[float]]:
    """Cards in a column share a width. Siblings in a row share a height, and a width too if that costs little."""
    widths, heights = [card.width for card in layout.cards], [card.height for card in layout.cards]
    if layout.direction is Direction.RIGHT:
        cards = [item for item, role in enumerate(layout.roles) if role is not Role.LEAVES]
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
                widths[item], heights[item] = width if width - widths[item] < 14 else widths[item], height
    return widths, heights


def _level_starts(layout: Layout, along: list[float], gaps: Gaps) -> list[float]:
    n_levels = layout.depths[-1] + 1
    extents, has_cards = [0.0] * n_levels, [False] * n_levels
    for depth, extent, role in zip(layout.depths, along, layout.roles, strict=True):
        extents[depth] = max(extents[depth], extent)
        has_cards[depth] |= role is not Role.LEAVES
    starts, layout.crossings = [0.0], [0.0]
    for depth in range(1, n_levels):
        gap = gaps.levels if has_cards[depth] else _STUB_GAP * TIGHT[layout.direction].levels
        starts.append(starts[-1] + extents[depth - 1] + gap)
        layout.crossings.append(starts[-1] - gap / 2)
    return starts


@dataclass(slots=True)
class _Outline:
    """A subtree's least and greatest reach at each level, deepest first. Add `shift` to each to get the true value."""

    low: list[float]
    high: list[float]
    shift: float = 0.0

    def clearance(self, later: _Outline, gaps: Gaps) -> float:
        """How far `later` must move to clear this one."""
        overlaps = [high - low for high, low in zip(reversed(self.high), reversed(later.low), strict=False)]
        deepest = max(overlaps[1:], default=-np.inf) + gaps.cousins
        return max(overlaps[0] + gaps.siblings, deepest) + self.shift - later.shift

    def joined(self, later: _Outline) -> _Outline:
        """Reuses the deeper of the two, so that a long chain costs no more than its length."""
        n, offset = min(len(self.low), len(later.low)), later.shift - self.shift
        if len(self.low) >= len(later.low):
            self.high[-n:] = [high + offset for high in later.high]
            return self
        later.low[-n:] = [low - offset for low in self.low]
        return later


def _centres(layout: Layout, across: list[float], gaps: Gaps) -> list[float]:
    centres = [0.0] * len(layout)  # at first from the parent's centre
    outlines: dict[int, _Outline] = {}
    for item in reversed(range(len(layout))):
        children, half = layout.children[item], across[item] / 2
        if not children:
            outlines[item] = _Outline([-half], [half])
            continue
        outline = outlines.pop(children[0])
        for child in children[1:]:
            later = outlines.pop(child)
            centres[child] = outline.clearance(later, gaps)
            later.shift += centres[child]
            outline = outline.joined(later)
        if len(children) > 2:
            _spread_childless(layout, children, centres, across)
        middle = centres[children[-1]] / 2
        for child in children:
            centres[child] -= middle
        outline.shift -= middle
        outline.low.append(-half - outline.shift)
        outline.high.append(half - outline.shift)
        outlines[item] = outline
    for item in range(1, len(layout)):
        centres[item] += centres[layout.parents[item]]
    return centres


def _spread_childless(layout: Layout, siblings: range, centres: list[float], across: list[float]) -> None:
    """Leaves between two subtrees share the room there evenly, rather than huddle against the first."""
    anchor = siblings[0]
    for item in siblings[1:]:
        if layout.children[item] or item == siblings[-1]:
            edge = centres[anchor] + across[anchor] / 2
            gap = (centres[item] - across[item] / 2 - edge - sum(across[anchor + 1 : item])) / (item - anchor)
            for between in range(anchor + 1, item):
                centres[between] = edge + gap + across[between] / 2
                edge += gap + across[between]
            anchor = item
