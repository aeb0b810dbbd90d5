"""The deck: the tree as it is drawn elsewhere, then its segments, then the gains chart."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.util import Pt

from engine.base.progress import Progress
from engine.drawing.marks import Box
from engine.drawing.pages import compose
from engine.drawing.slide.elements import Element, Panel
from engine.drawing.slide.finding import Finding, capitalised
from engine.drawing.slide.page import MARGINS, SLIDE_SIZE, Slide, footnote, heading
from engine.evaluate.segments.table import GainsTable
from engine.export.powerpoint import gains
from engine.export.powerpoint.cards import card_elements
from engine.export.powerpoint.segments import MOST_SEGMENTS, SegmentTable
from engine.export.powerpoint.shapes import add_elements, rgb
from engine.export.subject import Subject

_TITLE_ONLY = "Title Only"


def write_deck(subject: Subject, path: Path, progress: Progress) -> str:
    """Returns a sentence if the table leaves segments out."""
    tree, options = subject.tree, replace(subject.picture, continued=False)
    options = replace(options, page="slide") if options.page_size is None else options
    page, deck = compose(tree, options, progress.part(0, 0.4))[0], _Deck(Finding(tree, options))
    deck.add(page.elements if isinstance(page, Slide) else card_elements(page, options.title != ""))
    progress.update(0.6)
    if tree.n_leaves > 1:
        deck.add_segments(subject.gains or GainsTable.of(tree))
    progress.update(0.8)
    deck.add_gains()
    deck.presentation.save(str(path))
    is_cut = tree.n_leaves > MOST_SEGMENTS
    return f"The table holds the {MOST_SEGMENTS} highest of {tree.n_leaves:,} segments." if is_cut else ""


class _Deck:
    def __init__(self, finding: Finding) -> None:
        self._finding, self._theme = finding, finding.options.theme
        self._size = finding.options.page_size or SLIDE_SIZE
        self.presentation: Any = Presentation()
        self._fit_template()
        about = self.presentation.core_properties  # the template's are its maker's
        about.author = about.last_modified_by = about.comments = about.title = ""
        about.created = about.modified = datetime.now(UTC).replace(tzinfo=None)

    def add(self, elements: list[Element]) -> Any:
        slide = self.presentation.slides.add_slide(self.presentation.slide_layouts.get_by_name(_TITLE_ONLY))
        slide.background.fill.solid()
        slide.background.fill.fore_color.rgb = rgb(self._theme.background)
        add_elements(slide, elements)
        return slide

    def add_segments(self, figures: GainsTable) -> None:
        finding, n_leaves = self._finding, self._finding.tree.n_leaves
        which = f"The {MOST_SEGMENTS} highest of {n_leaves:,}" if n_leaves > MOST_SEGMENTS else f"The {n_leaves}"
        order = "purest" if finding.is_mix else "highest"
        title, subtitle = f"{which} segments, {order} first", finding.subtitle
        table = SegmentTable(finding, figures, self._theme, self._frame(f"{title} (88 of 88)", subtitle)[1])
        for number, part in enumerate(table.parts, 1):
            of_several = f" ({number} of {len(table.parts)})" if len(table.parts) > 1 else ""
            table.add_to(self.add(self._frame(title + of_several, subtitle)[0]), part)

    def add_gains(self) -> None:
        finding = self._finding
        if curves := gains.gains_curves(finding, self._theme):
            whole = finding.cases if finding.tree.focus is not None else f"the total {finding.target}"
            whole = "each class" if finding.is_mix else whole
            title = f"The share of {whole} that the top segments hold"
            panels, room = self._frame(
                title, "The further a line bows above the diagonal, the better the segments sort."
            )
            axes = f"{capitalised(finding.unit)} picked, highest segment first", "Share found"
            gains.add_chart(self.add(panels), curves, axes, self._theme, room)

    def _frame(self, title: str, subtitle: str) -> tuple[list[Element], Box]:
        """A slide's title and footnote, and the room between them."""
        (left, top), (width, height) = MARGINS, self._size
        above: list[Panel] = heading(title, subtitle, left, top, width - 2 * left, self._theme)
        below = footnote(self._finding, left, height - 0.75 * top, width - 2 * left, self._theme)
        start = above[-1].box[1] + above[-1].box[3] + 10
        return [*above, *[below][: len(below.lines)]], (left, start, width - 2 * left, below.box[1] - 8 - start)

    def _fit_template(self) -> None:
        """Its placeholders are stretched with the page, for the slides that the user adds."""
        deck, (width, height) = self.presentation, self._size
        across, down = Pt(width) / deck.slide_width, Pt(height) / deck.slide_height
        deck.slide_width, deck.slide_height = Pt(width), Pt(height)
        deck.element.sldSz.attrib.pop("type", None)
        for layout in (deck.slide_master, *deck.slide_layouts):
            for frame in layout.element.xpath(".//p:sp/p:spPr/a:xfrm"):
                frame.x, frame.cx = round(frame.x * across), round(frame.cx * across)
                frame.y, frame.cy = round(frame.y * down), round(frame.cy * down)
