"""Figures and trees as PNG, SVG and PDF files."""

import io
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import Name, PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import listing, quoted
from engine.drawing.options import DEFAULT_DPI, PictureOptions, TreeOptions
from engine.drawing.pages import compose
from engine.drawing.style import SMALLEST_TEXT, Chart, chart_figure, drawing_settings
from engine.export.pdf_fonts import with_sound_fonts
from engine.export.subject import Subject
from engine.export.svg_fonts import with_portable_fonts
from engine.model.tree import Tree

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_PREVIEW_PIXELS = 1800
_CHART_TEXT_ON_A_PAGE = 13.0
MOST_PIXELS = 120_000_000
MOST_PIXELS_A_SIDE = 32_000


def write_picture(subject: Subject, path: Path, progress: Progress) -> None:
    save_tree_picture(subject.tree, path, subject.picture, progress)


def save_tree_picture(
    tree: Tree, path: str | os.PathLike[str], options: TreeOptions | None = None, progress: Progress | None = None
) -> None:
    """The format follows the extension. By default the tree is fitted to a slide."""
    options, suffix = options or TreeOptions(), _suffix_of(path)
    pages = compose(tree, replace(options, continued=options.continued and suffix == ".pdf"), progress)
    if len(pages) == 1:
        save_figure(pages[0].figure(), path, options.dpi)
    else:
        figures = [page.figure() for page in pages]
        Path(path).write_bytes(with_sound_fonts(lambda: _linked_pdf(figures, progress or Progress())))


def tree_svg(tree: Tree, options: TreeOptions | None = None) -> str:
    return figure_svg(compose(tree, replace(options or TreeOptions(), continued=False))[0].figure())


def chart_on_page(draw: Chart, options: PictureOptions, natural_size: tuple[float, float]) -> Figure:
    """A page is larger than the chart's place on screen, so its text is set larger too. `natural_size` is in inches."""
    if options.page_size is None:
        return chart_figure(draw, natural_size, options.theme)
    figure = chart_figure(draw, (options.page_size[0] / 72, options.page_size[1] / 72), options.theme)
    figure.set_layout_engine("constrained", w_pad=0.25, h_pad=0.25)
    times = 1 + (_CHART_TEXT_ON_A_PAGE / SMALLEST_TEXT - 1) * min(options.page_size[0] / 960, 1) ** 2
    for text in figure.findobj(Text):
        text.set_fontsize(float(text.get_fontsize()) * times)
    return figure


def preview_pixels(figure: Figure) -> np.ndarray:
    """RGBA pixels that suit a screen, whatever the figure's size."""
    figure.set_dpi(max(_PREVIEW_PIXELS / max(figure.get_size_inches()), 3.0))
    _check_pixels(figure, figure.dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def save_figure(figure: Figure, path: str | os.PathLike[str], dpi: int = DEFAULT_DPI) -> None:
    """The format follows the extension. `dpi` matters to PNG only."""
    Path(path).write_bytes(figure_bytes(figure, _suffix_of(path), dpi))


def figure_svg(figure: Figure) -> str:
    """An `<svg>` element with real text, for a file or a web page."""
    stream = io.StringIO()
    with drawing_settings():
        figure.savefig(stream, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    svg = stream.getvalue()
    return with_portable_fonts(svg[svg.index("<svg") :])


def figure_bytes(figure: Figure, suffix: str = ".png", dpi: float = DEFAULT_DPI) -> bytes:
    if suffix == ".svg":
        return f'<?xml version="1.0" encoding="utf-8"?>\n{figure_svg(figure)}'.encode()
    if suffix == ".png":
        _check_pixels(figure, dpi)

    def write() -> bytes:
        stream = io.BytesIO()
        with drawing_settings():
            figure.savefig(stream, format=suffix[1:], dpi=dpi, facecolor=figure.get_facecolor())
        return stream.getvalue()

    return with_sound_fonts(write) if suffix == ".pdf" else write()


def _check_pixels(figure: Figure, dpi: float) -> None:
    width, height = figure.get_size_inches() * dpi
    if width * height > MOST_PIXELS or max(width, height) > MOST_PIXELS_A_SIDE:
        raise CoppiceError(
            f"The picture would be {width:,.0f} × {height:,.0f} pixels, which is too large. "
            "Lower the resolution, fold some branches, or use SVG or PDF."
        )


def _linked_pdf(figures: Sequence[Figure], progress: Progress) -> bytes:
    """A link to "#3" becomes a jump to page 3. matplotlib writes only web links, so its lists are amended."""
    stream = io.BytesIO()
    with drawing_settings(), PdfPages(stream) as pdf:
        for place, figure in enumerate(figures):
            progress.update(place / len(figures), "Writing the pages")
            pdf.savefig(figure, facecolor=figure.get_facecolor())
        file = pdf._file
        for _, links in file._annotations:
            for link in links:
                link["Dest"] = [file.pageList[int(link.pop("A")["URI"].removeprefix("#")) - 1], Name("Fit")]
    return stream.getvalue()


def _suffix_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in FIGURE_SUFFIXES:
        raise CoppiceError(
            f"A picture's name ends in {listing(FIGURE_SUFFIXES, 'or')}, unlike {quoted(Path(path).name)}."
        )
    return suffix
