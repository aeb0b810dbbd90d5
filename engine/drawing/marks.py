"""The two things that a tree's picture is made of, and the one routine that paints them on screen and in files.

Lengths are in points, and y runs downwards.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from engine.drawing.lettering import font, outline
from engine.drawing.style import SMALLEST_TEXT

Box = tuple[float, float, float, float]
"""Left, top, width, height."""

_ROUNDED_CODES = np.array([Path.MOVETO, *[Path.LINETO, Path.CURVE3, Path.CURVE3] * 4, Path.CLOSEPOLY], np.uint8)
_SQUARE_CODES = np.array([Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY], np.uint8)
_rgba = lru_cache(4096)(to_rgba)


@dataclass(frozen=True, slots=True)
class Shape:
    path: Path
    fill: str | None = None
    stroke: str | None = None
    thickness: float = 0.75
    dashed: bool = False


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    x: float
    baseline: float
    colour: str
    size: float = SMALLEST_TEXT
    bold: bool = False
    link: str | None = None


Mark = Shape | Label


@dataclass(frozen=True)
class Placement:
    """Where a drawing's origin lies, and how much the drawing is enlarged."""

    x: float = 0.0
    y: float = 0.0
    scale: float = 1.0


def rounded(x: float, y: float, width: float, height: float, radius: float) -> Path:
    r, right, bottom = min(radius, width / 2, height / 2), x + width, y + height
    top_side = [(x + r, y), (right - r, y), (right, y), (right, y + r)]
    right_side = [(right, bottom - r), (right, bottom), (right - r, bottom)]
    bottom_side = [(x + r, bottom), (x, bottom), (x, bottom - r)]
    left_side = [(x, y + r), (x, y), (x + r, y), (x + r, y)]
    return Path(np.array(top_side + right_side + bottom_side + left_side), _ROUNDED_CODES)


def rectangle(x: float, y: float, width: float, height: float) -> Path:
    return Path(np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]), _SQUARE_CODES)


def rectangles(boxes: np.ndarray) -> Path:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    return Path((boxes[:, None, :2] + boxes[:, None, 2:] * corners).reshape(-1, 2), np.tile(_SQUARE_CODES, len(boxes)))


def paint(renderer: RendererBase, marks: Iterable[Mark], at: Placement, real_text: bool) -> None:
    """Pixels get text as outlines, which is many times quicker and as wide as it was measured."""
    pixels = float(renderer.points_to_pixels(1.0))  # type: ignore[arg-type]
    scale, height = at.scale * pixels, renderer.get_canvas_width_height()[1]
    left, top = at.x * pixels, height - at.y * pixels
    to_canvas = Affine2D.from_values(scale, 0, 0, -scale, left, top)
    # Agg cuts an unfilled path at the canvas's edge, which bends its curves. A fill too faint to show stops that.
    no_fill = None if real_text else (0.0, 0.0, 0.0, 1e-6)
    for mark in marks:
        context = renderer.new_gc()
        if isinstance(mark, Shape):
            context.set_snap(False)
            context.set_linewidth(mark.thickness * at.scale if mark.stroke else 0)
            if mark.stroke:
                context.set_foreground(_rgba(mark.stroke), isRGBA=True)
            if mark.dashed:
                context.set_dashes(0, [3 * at.scale, 2 * at.scale])
            renderer.draw_path(context, mark.path, to_canvas, _rgba(mark.fill) if mark.fill else no_fill)
        elif real_text:
            x, y = left + mark.x * scale, top - mark.baseline * scale
            context.set_foreground(_rgba(mark.colour), isRGBA=True)
            context.set_url(mark.link)
            face = font(mark.size * at.scale, mark.bold)
            renderer.draw_text(context, x, height - y if renderer.flipy() else y, mark.text, face, 0)
        else:
            context.set_snap(False)
            context.set_linewidth(0)
            size = mark.size * scale
            # A baseline on a whole pixel keeps small text crisp.
            place = Affine2D.from_values(size, 0, 0, size, left + mark.x * scale, round(top - mark.baseline * scale))
            renderer.draw_path(context, outline(mark.text, mark.bold), place, _rgba(mark.colour))
        context.restore()


def raster(marks: Iterable[Mark], at: Placement, width: int, height: int, background: str) -> np.ndarray:
    """RGBA pixels, with `at` in pixels too."""
    renderer = RendererAgg(width, height, 72)
    paint(renderer, [Shape(rectangle(-1, -1, width + 2, height + 2), background)], Placement(), real_text=False)
    paint(renderer, marks, at, real_text=False)
    return np.array(renderer.buffer_rgba())


class Drawing(Artist):
    """Marks as part of a figure."""

    def __init__(self, marks: Sequence[Mark], at: Placement) -> None:
        super().__init__()
        self.marks = marks
        self.at = at

    def draw(self, renderer: RendererBase) -> None:
        paint(renderer, self.marks, self.at, real_text=not isinstance(renderer, RendererAgg))
