"""A slide in a window. It is laid out for the window's own size, and is explored as a tree of cards is."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.progress import Progress
from engine.drawing.colours import Theme
from engine.drawing.marks import Box, Mark
from engine.drawing.options import TreeOptions
from engine.drawing.slide.elements import Panel
from engine.drawing.slide.page import SLIDE_SIZE, Slide, compose_slide
from engine.drawing.style import SMALLEST_TEXT
from engine.drawing.tree.cards import CardCache, CardRole
from engine.drawing.tree.colouring import Colouring
from engine.drawing.tree.fitting import Viewport
from engine.drawing.tree.layout import Direction, Layout, Part
from engine.drawing.tree.scene import Scene, faded

_MARGINS = (4.0, 2.0)
_SMALLEST_ON_SCREEN = 7.4
"""In points. Rather than go below it, the tree is indented."""
_CROWDED = 3.5
_ZOOMS = (1.0, 0.92, 0.84, 0.76, 0.68, 0.6)


@dataclass(eq=False, kw_only=True)
class SlideLayout(Layout):
    """Its items are the tree's nodes."""

    slide: Slide

    def item_at(self, x: float, y: float) -> int | None:
        """All of a leaf's row counts as the leaf."""
        tree = self.card_cache.tree
        left, top, _, height = self.boxes[tree.leaves].T
        in_row = tree.leaves[(left <= x) & (x <= self.width) & (top <= y) & (y <= top + height)]
        return int(in_row[0]) if len(in_row) else Layout.item_at(self, x, y)


class SlideScene(Scene):
    def __init__(self, layout: SlideLayout, colouring: Colouring) -> None:
        super().__init__(layout, colouring)
        self.slide = layout.slide

    def marks(self, region: Box | None = None, lit: Set[int] = frozenset()) -> Iterator[Mark]:
        _, top, _, height = region or (0, 0, 0, self.slide.height)
        for element, marks in zip(self.slide.elements, self._marks, strict=True):
            if isinstance(element, Panel) and not top - element.box[3] - 4 <= element.box[1] <= top + height + 4:
                continue
            fades = bool(lit) and element.node is not None and element.node not in lit
            yield from (faded(mark, self.theme.background) for mark in marks) if fades else marks

    @cached_property
    def _marks(self) -> list[list[Mark]]:
        return [list(element.marks()) for element in self.slide.elements]


def slide_layout(
    cards: CardCache, options: TreeOptions, viewport: Viewport, theme: Theme, progress: Progress
) -> SlideLayout | None:
    """None if the tree does not fit an exported slide. In a small window it is set on a larger page, and reduced."""
    tree = cards.tree
    exported = compose_slide(tree, options, SLIDE_SIZE, theme)
    if exported is None:
        return None

    def merit(slide: Slide) -> float:
        size = slide.arrangement.size
        seen = size * min(viewport.width / slide.width, viewport.height / slide.height, 1)
        return slide.arrangement.merit - 1.2 * (size - seen) - 6 * max(_SMALLEST_ON_SCREEN - seen, 0)

    best = exported
    largest = float(np.clip(min(viewport.width / SLIDE_SIZE[0], viewport.height / SLIDE_SIZE[1]), 1, 1.3))
    for zoom in _ZOOMS:
        progress.check()
        size = viewport.width / zoom / largest, viewport.height / zoom / largest
        slide = compose_slide(tree, options, size, theme, _MARGINS)
        if slide and (merit(slide) > merit(best) or (zoom == 1 and slide.arrangement.merit >= SMALLEST_TEXT)):
            best = slide
            if not slide.arrangement.indented and slide.arrangement.crowding < _CROWDED:
                break
    nodes = range(tree.n_nodes)
    return SlideLayout(
        cards,
        Part(frozenset(nodes)),
        Direction.RIGHT,
        nodes=list(nodes),
        roles=[CardRole.NODE] * tree.n_nodes,
        parents=tree.parent.tolist(),
        depths=tree.depth.tolist(),
        children=[tree.children(node) for node in nodes],
        boxes=np.array([best.boxes[node].box for node in nodes]),
        width=best.width,
        height=best.height,
        slide=best,
    )
