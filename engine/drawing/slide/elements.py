"""What a slide is made of. The same elements are painted as marks, and written as PowerPoint's own shapes.

Lengths are in points, and y runs downwards.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from engine.drawing.lettering import text_width, wrap
from engine.drawing.marks import Box, Label, Mark, Shape, rectangle, rounded
from engine.drawing.style import SMALLEST_TEXT, one_line

LEADING = 1.16
"""The height of a line, in type sizes."""
CORNER = 3.5
_BASELINE = 0.92
"""From the top of a line, in type sizes."""


class Span(NamedTuple):
    text: str
    colour: str
    bold: bool = False


class TextLine(NamedTuple):
    spans: tuple[Span, ...]
    follows: Literal["paragraph", "space", "break"] = "paragraph"
    """What parts it from the line before, so that an editor can wrap the text again."""

    def width(self, size: float) -> float:
        return sum(text_width(span.text, size, span.bold) for span in self.spans)


@dataclass(frozen=True, eq=False)
class Panel:
    """A box that may have a fill, an edge and text."""

    name: str
    box: Box
    lines: Sequence[TextLine] = ()
    size: float = SMALLEST_TEXT
    align: Literal["left", "centre", "right"] = "left"
    anchor: Literal["top", "middle", "bottom"] = "middle"
    padding: float = 0.0
    """On the left and the right."""
    form: Literal["rectangle", "rounded", "oval"] = "rectangle"
    fill: str | None = None
    edge: str | None = None
    node: int | None = None
    """The node that it is about."""

    @property
    def text(self) -> str:
        gaps = {"paragraph": "\n", "space": " ", "break": ""}
        return "".join(gaps[line.follows] + "".join(span.text for span in line.spans) for line in self.lines).strip()

    @property
    def top_padding(self) -> float:
        return 0.7 * self.padding if self.anchor == "top" else 0.0

    def side(self, which: Literal["left", "right", "top", "bottom"]) -> tuple[float, float]:
        """Its middle."""
        x, y, width, height = self.box
        across, down = {"left": (0, 0.5), "right": (1, 0.5), "top": (0.5, 0), "bottom": (0.5, 1)}[which]
        return x + across * width, y + down * height

    def marks(self) -> Iterator[Mark]:
        x, y, width, height = self.box
        if self.fill or self.edge:
            yield Shape(self._outline(), self.fill, self.edge, 0.6)
        spare = height - text_height(self.lines, self.size)
        top = y + self.top_padding + spare * {"top": 0.0, "middle": 0.5, "bottom": 1.0}[self.anchor]
        for line in self.lines:
            spare = width - 2 * self.padding - line.width(self.size)
            left = x + self.padding + spare * {"left": 0.0, "centre": 0.5, "right": 1.0}[self.align]
            for text, colour, bold in line.spans:
                if text.strip():
                    yield Label(text.rstrip(), left, top + _BASELINE * self.size, colour, self.size, bold)
                left += text_width(text, self.size, bold)
            top += LEADING * self.size

    def _outline(self) -> Path:
        x, y, width, height = self.box
        if self.form == "oval":
            place = Affine2D().scale(width / 2, height / 2).translate(x + width / 2, y + height / 2)
            return Path.unit_circle().transformed(place)
        return rounded(*self.box, CORNER) if self.form == "rounded" else rectangle(*self.box)


@dataclass(frozen=True, eq=False)
class Stroke:
    """A straight line, or one that runs level, turns at `elbow` to run upright, and runs level again."""

    name: str
    start: tuple[float, float]
    end: tuple[float, float]
    colour: str
    thickness: float = 0.75
    dashed: bool = False
    elbow: float | None = None
    joins: tuple[Panel, Panel] | None = None
    """The panels on whose sides it starts and ends."""
    node: int | None = None
    downwards: bool = False
    """Whether it runs upright, level and upright instead, so that `elbow` is a height."""

    def marks(self) -> Iterator[Mark]:
        elbow, ends = self.elbow, (self.start, self.end)
        corners = [] if elbow is None else [(x, elbow) if self.downwards else (elbow, y) for x, y in ends]
        yield Shape(Path([self.start, *corners, self.end]), None, self.colour, self.thickness, self.dashed)


Element = Panel | Stroke


def paragraph(
    text: str, width: float, size: float, colour: str, bold: bool = False, most_lines: int = 99
) -> list[TextLine]:
    """No lines for an empty text."""
    lines: list[TextLine] = []
    rest = one_line(text)
    for line in wrap(text, width, size, bold, most_lines) if text.strip() else ():
        follows: Literal["paragraph", "space", "break"] = "space" if rest.startswith(" ") else "break"
        lines.append(TextLine((Span(line, colour, bold),), follows if lines else "paragraph"))
        rest = rest.lstrip()[len(line) :]
    return lines


def single(text: str, colour: str, bold: bool = False) -> list[TextLine]:
    return [TextLine((Span(one_line(text), colour, bold),))]


def text_height(lines: Sequence[TextLine], size: float) -> float:
    return len(lines) * LEADING * size
