"""A layout in colour: the marks for all of it, or for the region that a window shows."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import cached_property

import numpy as np
from matplotlib.path import Path

from engine.base.views import Floats, Indices
from engine.drawing.colours import legible, mix
from engine.drawing.lettering import text_width
from engine.drawing.marks import Box, Label, Mark, Shape, rectangle, rectangles, rounded
from engine.drawing.tree.cards import BAR, LINE, PAD_X, PAD_Y, PART_GAP, Card, CardRole, Ink, Line, page_link
from engine.drawing.tree.colouring import Colouring
from engine.drawing.tree.layout import Direction, Layout

CORNER = 5.0
THICKEST_BRANCH = 10.0
_THINNEST_BRANCH = 1.1
_BEND = 9.0
_FADE = 0.62
_BASELINE = 8.6
"""From the top of a line."""
_THINNEST_SLICE = 0.7
_BRANCH_CODES = [Path.MOVETO, *[Path.LINETO, Path.CURVE3, Path.CURVE3] * 2, Path.LINETO]


class Scene:
    def __init__(self, layout: Layout, colouring: Colouring, pages: Mapping[int, int] | None = None) -> None:
        """`pages` gives, by item, the page on which a stub is continued."""
        self.layout = layout
        self.colouring = colouring
        self.theme = colouring.theme
        self._pages = pages or {}
        self._branches: dict[int, Shape] = {}

    def marks(self, region: Box | None = None, lit: Set[int] = frozenset()) -> Iterator[Mark]:
        """If any nodes are `lit`, the rest fade."""

        def shaded(item: int, marks: Iterable[Mark]) -> Iterable[Mark]:
            is_lit = self.layout.roles[item] is CardRole.NODE and self.layout.nodes[item] in lit
            return marks if is_lit or not lit else (faded(mark, self.theme.background) for mark in marks)

        everything = range(len(self.layout))
        for item in everything if region is None else _touching(self._branch_bounds, region).tolist():
            if item:
                yield from shaded(item, [self.branch(item)])
        for item in everything if region is None else _touching(self._card_bounds, region).tolist():
            yield from shaded(item, self.card(item))

    def nodes_in(self, region: Box) -> Indices:
        items = _touching(self._card_bounds, region)
        return self._nodes[items[self._places[items] >= 0]]

    def sketch(self, region: Box, scale_x: float, scale_y: float) -> Iterator[Mark]:
        """Blocks and lines in pixels from the layout's origin, for a tree too small to read. At most one per pixel."""
        scales = np.array([scale_x, scale_y] * 2)
        items = _touching(self._branch_bounds, region)
        ends = self._branch_ends[items[items > 0]] * scales
        if len(ends):
            ends = ends[_one_of_each(np.rint(ends / 2))]
            codes = np.tile([Path.MOVETO, Path.LINETO], len(ends))
            yield Shape(Path(ends.reshape(-1, 2), codes), stroke=self.theme.line)
        items = _touching(self._card_bounds, region)
        boxes = self.layout.boxes[items] * scales
        boxes[:, 2:] = np.maximum(boxes[:, 2:], 1.5)
        kept = _one_of_each(np.rint(boxes[:, :2]))
        boxes, places = boxes[kept], self._places[items[kept]]
        for place in np.unique(places).tolist():
            colour = self.theme.line if place < 0 else mix(self.theme.background, self.colouring.palette[place], 0.8)
            yield Shape(rectangles(boxes[places == place]), colour)

    def branch(self, item: int) -> Shape:
        if item not in self._branches:
            self._route_branches(self.layout.parents[item])
        return self._branches[item]

    def card(self, item: int) -> Iterator[Mark]:
        layout, theme = self.layout, self.theme
        card, role, node = layout.cards[item], layout.roles[item], layout.nodes[item]
        x, y, width, height = layout.box(item)
        colour = self.colouring.colour(node) if role is CardRole.NODE else theme.muted
        if role is CardRole.LEAVES:
            yield Shape(rounded(x, y, width, height, height / 2), theme.grid)
        elif role is CardRole.BRANCHES:
            yield Shape(rounded(x, y, width, height, CORNER), theme.background, theme.muted, 0.6, dashed=True)
        else:
            edge = mix(theme.surface, colour, 0.8) if layout.card_cache.tree.is_leaf[node] else theme.line
            is_last = not (below := layout.children[item]) or layout.roles[below[0]] is CardRole.LEAVES
            yield Shape(rounded(x, y, width, height, CORNER), self.colouring.fill(node, is_last), edge)
        left, right = x + PAD_X, x + width - PAD_X
        top = y + ((height - LINE) / 2 if role is CardRole.LEAVES else PAD_Y)
        outcome = legible(colour, theme) if self.colouring.by_class else theme.text
        yield from self._lines(card.heading, left, right, top, outcome)
        if item in self._pages:
            text = page_link(self._pages[item])
            yield Label(text, right - text_width(text), top + _BASELINE, theme.accent, link=f"#{self._pages[item]}")
        if card.counts is not None:
            bar_top = y + height - PAD_Y - BAR - 0.5
            figures_top = bar_top - PART_GAP + 0.5 - LINE * len(card.figures)
            yield from self._lines(card.figures, left, right, figures_top, outcome)
            yield from self._bar(card, card.counts, (left, bar_top, right - left, BAR), colour)

    def _lines(self, lines: Iterable[Line], left: float, right: float, top: float, outcome: str) -> Iterator[Mark]:
        theme = self.theme
        inks = {Ink.OUTCOME: outcome, Ink.MUTED: theme.muted, Ink.NOTE: theme.accent}
        for line in lines:
            for text, ink, offset in line:
                x = right - text_width(text, bold=ink.bold) if offset is None else left + offset
                if text:
                    yield Label(text, x, top + _BASELINE, inks.get(ink, theme.text), bold=ink.bold)
                if ink is Ink.NOTE:
                    yield Shape(rectangle(left, top + 0.5, 1.2, LINE), theme.accent)
            top += LINE

    def _bar(self, card: Card, counts: Floats, box: Box, colour: str) -> Iterator[Mark]:
        x, y, width, height = box
        colouring = self.colouring
        if colouring.by_class:
            present = np.flatnonzero(counts > 0)
            # A rare class keeps a sliver that can be seen.
            slices = np.maximum(counts[present] / counts.sum() * width, _THINNEST_SLICE)
            for place, length in zip(present.tolist(), (slices * width / (slices.sum() or 1)).tolist(), strict=True):
                yield Shape(rectangle(x, y, length, height), colouring.palette[place])
                x += length
            return
        yield Shape(rectangle(x, y, width, height), mix(self.theme.surface, self.theme.line, 0.5))
        if colouring.rate_of is not None:
            yield Shape(rectangle(x, y, width * float(counts[colouring.rate_of] / (counts.sum() or 1)), height), colour)
            return
        values = card.mean + card.spread * np.array([-1, 0, 1])
        low, middle, high = np.interp(values, colouring.bar_range, (x, x + width)).tolist()
        yield Shape(rectangle(low, y, high - low, height), colour)
        yield Shape(rectangle(middle - 0.6, y - 1, 1.2, height + 2), self.theme.text)

    def _route_branches(self, parent: int) -> None:
        """Branches leave side by side, as wide as their rows, and turn in lanes so that none crosses another."""
        layout = self.layout
        down = layout.direction is Direction.DOWN
        children = layout.children[parent]
        ends = self._branch_ends[children.start : children.stop]
        if layout.roles[children.start] is CardRole.LEAVES:
            self._branches[children.start] = Shape(Path(ends.reshape(2, 2)), stroke=self.theme.line, thickness=1.0)
            return
        start, start_along, end, end_along = (ends if down else ends[:, [1, 0, 3, 2]]).T
        all_rows = float(layout.card_cache.tree.rows[layout.part.root]) or 1.0
        rows = np.array([layout.cards[item].rows for item in children])
        widths = np.maximum(THICKEST_BRANCH * rows / all_rows, _THINNEST_BRANCH)
        lanes = widths * min(1.0, THICKEST_BRANCH / widths.sum())
        before = np.cumsum(lanes) - lanes / 2
        start = start + before - lanes.sum() / 2
        backwards = end < start
        crossing = layout.crossings[layout.depths[children.start]]
        turn = crossing + np.where(
            backwards, before - lanes[backwards].sum() / 2, lanes.sum() - before - lanes[~backwards].sum() / 2
        )
        for place, item in enumerate(children):
            leeway = min(2 * _BEND, layout.boxes[item, 2 if down else 3] / 2 - CORNER - widths[place] / 2)
            path = _route(start[place], start_along[place], turn[place], end[place], end_along[place], leeway)
            colour = (
                self.colouring.branch(layout.nodes[item]) if layout.roles[item] is CardRole.NODE else self.theme.line
            )
            path = path if down else Path(np.asarray(path.vertices)[:, ::-1], path.codes)
            self._branches[item] = Shape(path, stroke=colour, thickness=float(widths[place]))

    @cached_property
    def _branch_ends(self) -> Floats:
        """For each item, the x and y at which its branch leaves the parent, then those at which it arrives."""
        boxes, down = self.layout.boxes, self.layout.direction is Direction.DOWN
        parents = boxes[np.maximum(self.layout.parents, 0)]
        leaves_at, arrives_at = ((0.5, 1.0), (0.5, 0.0)) if down else ((1.0, 0.5), (0.0, 0.5))
        return np.hstack([parents[:, :2] + parents[:, 2:] * leaves_at, boxes[:, :2] + boxes[:, 2:] * arrives_at])

    @cached_property
    def _branch_bounds(self) -> Floats:
        start, end = self._branch_ends[:, :2], self._branch_ends[:, 2:]
        return np.hstack([np.minimum(start, end) - THICKEST_BRANCH, np.maximum(start, end) + THICKEST_BRANCH]).T.copy()

    @cached_property
    def _card_bounds(self) -> Floats:
        boxes = self.layout.boxes
        return np.hstack([boxes[:, :2] - 1, boxes[:, :2] + boxes[:, 2:] + 1]).T.copy()

    @cached_property
    def _nodes(self) -> Indices:
        return np.array(self.layout.nodes)

    @cached_property
    def _places(self) -> Indices:
        """Each item's place in the palette; -1 for a stub."""
        return np.where(np.array(self.layout.roles) == CardRole.NODE, self.colouring.places[self._nodes], -1)


def faded(mark: Mark, background: str) -> Mark:
    if isinstance(mark, Label):
        return replace(mark, colour=mix(mark.colour, background, _FADE))
    fill, stroke = (colour and mix(colour, background, _FADE) for colour in (mark.fill, mark.stroke))
    return replace(mark, fill=fill, stroke=stroke)


def _route(start: float, start_along: float, turn: float, end: float, end_along: float, leeway: float) -> Path:
    """As (across, along) points. Rather than wiggle, a branch meets its card up to `leeway` off the middle."""
    bend = min(_BEND, end_along - turn, turn - start_along)
    if abs(end - start) < leeway:
        return Path([(start, start_along), (start, end_along)])
    bend = min(bend, abs(end - start) / 2)
    step = bend if end > start else -bend
    across = [start, start, start, start + step, end - step, end, end, end]
    along = [start_along, turn - bend, turn, turn, turn, turn, turn + bend, end_along]
    return Path(np.column_stack([across, along]), _BRANCH_CODES)


def _touching(bounds: Floats, region: Box) -> Indices:
    x, y, width, height = region
    left, top, right, bottom = bounds
    return np.flatnonzero((right >= x) & (left <= x + width) & (bottom >= y) & (top <= y + height))


def _one_of_each(whole_numbers: Floats) -> Indices:
    """The first of each set of equal rows."""
    digest = whole_numbers.astype(np.int64) @ (1_000_003 ** np.arange(whole_numbers.shape[1], dtype=np.int64))
    return np.unique(digest, return_index=True)[1]
