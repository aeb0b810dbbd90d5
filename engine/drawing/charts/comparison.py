"""Score against size, for models that were tested on the same rows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from engine.drawing.charts.frame import leaves_axis, score_axis, short, tested_on, titled_axes
from engine.drawing.colours import mix
from engine.drawing.lettering import text_width
from engine.drawing.style import SMALLEST_TEXT, Theme, add_legend, class_colours, state_numbers
from engine.evaluate.comparison import Entry, ranked

_MOST_NAMED = 16
_GAP = 7
"""Between a dot and its name, in points."""


def draw_comparison(figure: Figure, theme: Theme, entries: Sequence[Entry], current: str | None = None) -> None:
    """`current` is the id of the entry to ring."""
    first = entries[0].validation
    axes = titled_axes(figure, theme, "Score against size", f"{tested_on(first)} Upright lines are 95% intervals.", "y")
    kinds = ["Single tree", "Ensemble"]
    colours = class_colours(kinds)
    entries = ranked(entries)
    rows = [(it.title, it.n_leaves, it.score.value, *it.score.interval) for it in entries]
    state_numbers(figure, dict(zip(("Model", "Leaves", "Score", "Low", "High"), zip(*rows, strict=True), strict=True)))
    for entry in entries:
        colour, (low, high) = colours[bool(entry.n_trees)], entry.score.interval
        if np.isfinite(high):
            axes.vlines(entry.n_leaves, low, high, color=mix(theme.background, colour, 0.4), linewidth=1.2)
        look = {"mec": theme.text, "mew": 1.4, "ms": 9} if entry.id == current else {"mec": theme.background, "ms": 8}
        axes.plot(entry.n_leaves, entry.score.value, "os"[bool(entry.n_trees)], color=colour, **look)  # type: ignore[arg-type]
    most = max(entry.n_leaves for entry in entries)
    leaves_axis(axes, max(most, 21), "Leaves in all")
    axes.set_xlim(min(entry.n_leaves for entry in entries) / 2, most * 3)
    score_axis(axes.yaxis, entries[0].measure)
    keys = [
        Line2D([], [], marker=marker, linestyle="", color=colour) for marker, colour in zip("os", colours, strict=True)
    ]
    add_legend(
        axes, theme, keys, kinds, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0.2, handlelength=1
    )
    dots = [(entry.n_leaves, entry.score.value) for entry in entries]
    names: list[_Name] = []
    for entry, dot in zip(entries[:_MOST_NAMED], dots, strict=False):
        names.append(_Name(short(entry.title, 110), dot, dots, list(names), theme))
        axes.add_artist(names[-1])


class _Name(Annotation):
    """Finds a free place beside its dot each time it is drawn, since that depends on the chart's size."""

    def __init__(
        self,
        text: str,
        dot: tuple[float, float],
        dots: Sequence[tuple[float, float]],
        earlier: list["_Name"],
        theme: Theme,
    ) -> None:
        leader = {"arrowstyle": "-", "color": theme.line, "linewidth": 0.7, "shrinkA": 1, "shrinkB": 4}
        super().__init__(text, dot, (0, 0), textcoords="offset points", arrowprops=leader, color=theme.text)
        self.set(ha="center", va="center_baseline", in_layout=False, clip_on=False, zorder=5)
        self._dots, self._earlier = dots, earlier
        self.room = Bbox.null()

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes is not None
        point = renderer.points_to_pixels(1.0)
        dots, (x, y) = self.axes.transData.transform(self._dots) / point, self.axes.transData.transform(self.xy) / point
        frame = Bbox(self.axes.bbox.get_points() / point)
        taken = [name.room for name in self._earlier] + [Bbox([dot - 4, dot + 4]) for dot in dots]
        width, height = text_width(self.get_text()) + 2, SMALLEST_TEXT + 2
        beside = width / 2 + _GAP
        offsets = [(side * beside, lift * height) for lift in (0, 1, -1, 2, -2, 3, -3, 4, -4) for side in (1, -1)]
        offsets[2:2] = [(0, height + 1), (0, -height - 1)]
        rooms = [Bbox.from_bounds(x + dx - width / 2, y + dy - height / 2, width, height) for dx, dy in offsets]
        clashes = [room.count_overlaps(taken) + 4 - frame.count_contains(room.corners()) for room in rooms]
        best = int(np.argmin(clashes))
        self.room, self.xyann = rooms[best], offsets[best]
        self.arrow_patch.set_visible(best > 3)  # type: ignore[union-attr]
        super().draw(renderer)
