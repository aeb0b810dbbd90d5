"""The look that every figure shares. On a figure from `new_figure`, all text is literal and has fallback fonts."""

import logging
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.legend import Legend
from matplotlib.text import Text

from engine.drawing.colours import DARK, LIGHT, Theme, class_colours
from resources import FOLDER

__all__ = ["DARK", "LIGHT", "Theme", "class_colours"]  # charts take these from here, with the rest

SMALLEST_TEXT = 9.0
"""In points."""
Chart = Callable[[Figure, Theme], object]
"""Draws on an empty figure."""
Numbers = Mapping[str, Collection[Any]] | Sequence[tuple[object, Collection[Any]]]
"""Columns with their titles: as pairs where titles are the user's, and might repeat."""

ARIAL_AND_ITS_TWINS = ("Liberation Sans", "Arial", "Arimo", "Helvetica")
"""The first ships with Coppice. All have the same widths, so an SVG measured with it fits when shown with another."""
FONT_FILES = {"normal": FOLDER / "fonts/LiberationSans-Regular.ttf", "bold": FOLDER / "fonts/LiberationSans-Bold.ttf"}
_FALLBACKS = (
    ("DejaVu Sans",),
    ("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK JP", "WenQuanYi Zen Hei"),
    ("Yu Gothic", "Meiryo", "Hiragino Sans", "Droid Sans Fallback"),
    ("Malgun Gothic", "Apple SD Gothic Neo", "NanumGothic"),
    ("Nirmala UI", "Kohinoor Devanagari", "Noto Sans Devanagari", "Lohit Devanagari"),
    ("Leelawadee UI", "Thonburi", "Noto Sans Thai", "Loma"),
    ("Segoe UI Symbol", "Arial Unicode MS", "Noto Sans Symbols"),
)
_UNPRINTABLE = dict.fromkeys([*range(32), *range(127, 160), 0x2028, 0x2029, 0xFFFE, 0xFFFF], " ")

# Some fallback fonts have no bold, and matplotlib would say so on the terminal.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "find font weight" not in str(record.msg))


@lru_cache(1)
def font_families() -> tuple[str, ...]:
    """The first installed family for each group of scripts. A letter comes from the first family that has it."""
    for file in FONT_FILES.values():
        fontManager.addfont(file)
    installed = {font.name for font in fontManager.ttflist}
    found = ([name for name in group if name in installed] for group in (ARIAL_AND_ITS_TWINS, *_FALLBACKS))
    return tuple(names[0] for names in found if names)


def one_line(text: str) -> str:
    """The text without line breaks and control characters, which no font draws and SVG can't hold."""
    return text if text.isprintable() else text.translate(_UNPRINTABLE)


class _SharedSettings:
    """matplotlib's settings are global. Ours hold while any thread draws; then the host program gets its own back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._theirs: dict[Any, Any] = {}

    @contextmanager
    def __call__(self) -> Iterator[None]:
        ours: dict[Any, Any] = {
            "text.parse_math": False,
            "text.usetex": False,
            "font.family": list(font_families()),
            "font.size": SMALLEST_TEXT,
            "svg.fonttype": "none",
            "svg.hashsalt": "coppice",
            "pdf.fonttype": 42,
            "ps.fonttype": 42,
            "pdf.compression": 6,
            "pdf.use14corefonts": False,
            "savefig.bbox": None,
            "savefig.transparent": False,
        }
        with self._lock:
            if not self._users:
                self._theirs = {name: matplotlib.rcParams[name] for name in ours}
                matplotlib.rcParams.update(ours)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    matplotlib.rcParams.update(self._theirs)


drawing_settings = _SharedSettings()


class _PlainFigure(Figure):
    numbers: Numbers | None = None

    def draw(self, renderer: RendererBase) -> None:
        with drawing_settings():
            for text in self.findobj(Text):
                text.set_parse_math(False)
                text.set_fontfamily(font_families())
                text.set_text("\n".join(map(one_line, text.get_text().split("\n"))))
            super().draw(renderer)


def new_figure(size: tuple[float, float] = (8, 4.5), theme: Theme = LIGHT) -> Figure:
    """`size` is in inches. The layout is constrained, so labels stay inside."""
    figure = _PlainFigure(size, facecolor=theme.background, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def chart_figure(draw: Chart, size: tuple[float, float] = (8, 4.5), theme: Theme = LIGHT) -> Figure:
    figure = new_figure(size, theme)
    with drawing_settings():
        draw(figure, theme)
    return figure


def state_numbers(figure: Figure, numbers: Numbers) -> None:
    """Every chart says what it plots, so that its numbers can be copied."""
    if isinstance(figure, _PlainFigure):
        figure.numbers = numbers


def has_numbers(figure: Figure) -> bool:
    return isinstance(figure, _PlainFigure) and bool(figure.numbers)


def numbers_of(figure: Figure) -> list[list[object]]:
    """The titles and then the rows. Empty if the chart plots nothing."""
    if not isinstance(figure, _PlainFigure) or not figure.numbers:
        return []
    columns = figure.numbers.items() if isinstance(figure.numbers, Mapping) else figure.numbers
    return list(map(list, zip_longest(*([title, *values] for title, values in columns))))


def style_axes(axes: Axes, theme: Theme, grid: str = "") -> Axes:
    """Quiet axes in the theme's colours. `grid` is "x", "y" or "both"."""
    axes.set_facecolor(theme.background)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(theme.line)
    axes.tick_params(color=theme.line, labelcolor=theme.muted, labelsize=SMALLEST_TEXT, length=3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=theme.muted, fontsize=SMALLEST_TEXT)
        axis.get_offset_text().set(color=theme.muted, fontsize=SMALLEST_TEXT)
    axes.title.set_color(theme.text)
    axes.set_axisbelow(True)
    if grid:
        axes.grid(axis=grid, color=theme.grid, linewidth=0.8)  # type: ignore[arg-type]
    return axes


def add_legend(
    owner: Axes | Figure, theme: Theme, handles: Sequence[Artist], labels: Sequence[str], **placing: Any
) -> Legend:
    """A legend that keeps every label, those that start with an underscore too."""
    look: dict[str, Any] = {"frameon": False, "fontsize": SMALLEST_TEXT, "labelcolor": theme.text}
    legend = owner.legend(handles, ["-"] * len(labels), **(look | placing))
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    return legend
