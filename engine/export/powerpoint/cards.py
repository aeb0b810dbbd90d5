"""A page of cards as the elements of a slide, so that PowerPoint gets that layout as shapes too."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from engine.drawing.lettering import text_width
from engine.drawing.marks import Box, Label, Mark, Placement, Shape
from engine.drawing.slide.elements import LEADING, Element, Panel, Span, Stroke, TextLine
from engine.drawing.slide.page import TITLE
from engine.drawing.style import SMALLEST_TEXT
from engine.drawing.tree.cards import PAD_X, CardRole
from engine.drawing.tree.layout import Direction
from engine.drawing.tree.pages import PicturePage, Piece
from engine.drawing.tree.scene import Scene


def card_elements(page: PicturePage, has_title: bool) -> list[Element]:
    elements: list[Element] = []
    for block, at in page.blocks:
        elements += _loose(block.marks, at, first_is_title=has_title and not elements)
    for piece in page.pieces:
        elements += _tree(Scene(piece.layout, page.colouring), piece)
    return elements


def _tree(scene: Scene, piece: Piece) -> list[Element]:
    layout, at = piece.layout, piece.at
    cards, bars, branches = list[Panel](), list[Panel](), list[Stroke]()
    for item in range(len(layout)):
        outline, *rest = scene.card(item)
        assert isinstance(outline, Shape)
        lines = _lines([mark for mark in rest if isinstance(mark, Label)])
        cards.append(
            Panel(
                "".join(span.text for line in lines[:2] for span in line.spans),
                _placed(layout.box(item), at),
                lines,
                SMALLEST_TEXT * at.scale,
                anchor="middle" if layout.roles[item] is CardRole.LEAVES else "top",
                padding=PAD_X * at.scale,
                form="rounded",
                fill=outline.fill,
                edge=outline.stroke,
                node=layout.nodes[item],
            )
        )
        bars += _loose([mark for mark in rest if isinstance(mark, Shape)], at)
        if item:
            parent, child, look = cards[layout.parents[item]], cards[item], scene.branch(item)
            down = layout.direction is Direction.DOWN
            start, end = parent.side("bottom" if down else "right"), child.side("top" if down else "left")
            elbow = (start[down] + end[down]) / 2
            name, thickness = f"Branch to {child.name}", max(look.thickness * at.scale / 2, 1)
            joins = parent, child
            branches.append(Stroke(name, start, end, look.stroke or "", thickness, False, elbow, joins, downwards=down))
    return [*branches, *cards, *bars]


def _lines(labels: Sequence[Label]) -> list[TextLine]:
    return [
        TextLine(tuple(Span(" " * bool(place) + it.text, it.colour, it.bold) for place, it in enumerate(own)))
        for _, own in groupby(labels, lambda label: label.baseline)
    ]


def _loose(marks: Iterable[Mark], at: Placement, first_is_title: bool = False) -> Iterator[Panel]:
    for place, mark in enumerate(marks):
        if isinstance(mark, Shape):
            yield Panel("Colour", _placed(tuple(mark.path.get_extents().bounds), at), fill=mark.fill)
        else:
            width = text_width(mark.text, mark.size, mark.bold) + mark.size
            box = _placed((mark.x, mark.baseline - 0.92 * mark.size, width, LEADING * mark.size), at)
            yield Panel(TITLE if first_is_title and not place else "Text", box, _lines([mark]), mark.size * at.scale)


def _placed(box: Sequence[float], at: Placement) -> Box:
    x, y, width, height = (float(length) * at.scale for length in box)
    return at.x + x, at.y + y, width, height
