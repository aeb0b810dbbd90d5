"""Puts a slide together: the title, the tree, its ledger and the footnote."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from matplotlib.figure import Figure

from engine.drawing.colours import Theme, mix
from engine.drawing.lettering import shortened, text_width
from engine.drawing.marks import Drawing, Mark, Placement
from engine.drawing.options import TreeOptions
from engine.drawing.slide import arranging
from engine.drawing.slide.arranging import Arrangement, Caption
from engine.drawing.slide.captions import MOST_KEYED, captions_of, key_text, referring
from engine.drawing.slide.elements import Element, Panel, Span, Stroke, TextLine, paragraph, single, text_height
from engine.drawing.slide.finding import Finding
from engine.drawing.slide.ledger import HEADING_HEIGHT, SCALE_HEIGHT, SMALL_MARK, Ledger
from engine.drawing.style import SMALLEST_TEXT, new_figure, one_line
from engine.model.rates import SMALL
from engine.model.tree import Tree

SLIDE_SIZE = (960.0, 540.0)
MARGINS = (30.0, 22.0)
TITLE, SUBTITLE, FOOTNOTE = "Title", "Subtitle", "Footnote"
"""The names of those panels."""
_LEADER = 10.0
_LEAST_BARS, _EASY_BARS = 0.12, 0.23
"""As shares of the width."""
_THICKEST_BRANCH = 5.0
_MOST_KEY_LINES, _MOST_NOTE_LINES, _MOST_LEGEND_ROWS = 8, 8, 3


@dataclass(frozen=True, eq=False)
class Slide:
    width: float
    height: float
    theme: Theme
    finding: Finding
    arrangement: Arrangement
    elements: list[Element]
    """In the order of painting."""
    boxes: dict[int, Panel]
    """By node."""
    remark: str = ""

    def marks(self) -> Iterator[Mark]:
        return (mark for element in self.elements for mark in element.marks())

    def figure(self) -> Figure:
        figure = new_figure((self.width / 72, self.height / 72), self.theme)
        figure.set_layout_engine(None)
        figure.add_artist(Drawing(list(self.marks()), Placement()))
        return figure


def compose_slide(
    tree: Tree,
    options: TreeOptions,
    size: tuple[float, float] | None = None,
    theme: Theme | None = None,
    margins: tuple[float, float] = MARGINS,
) -> Slide | None:
    """None if the whole tree does not fit at 9 pt. `size` and `theme` stand in for those of the options."""
    if tree.n_leaves > arranging.MOST_LEAVES:
        return None
    size = size or options.page_size or SLIDE_SIZE
    return _Composer(Finding(tree, options), *size, theme or options.theme, margins).slide()


def heading(title: str, subtitle: str, left: float, top: float, width: float, theme: Theme) -> list[Panel]:
    """The title takes the largest size at which it fits on one line, or else two lines."""
    sizes = (26.0, 24.0, 22.0, 20.0) if width > 700 else (20.0, 18.0, 16.0)
    size = next((it for it in sizes if text_width(title[:300], it, bold=True) <= width - 4), sizes[-1])
    panels = []
    for name, text, own_size, colour in (
        (TITLE, title, size, theme.text),
        (SUBTITLE, subtitle, 14.0 if width > 700 else 11.0, theme.muted),
    ):
        if lines := paragraph(text, width - 4, own_size, colour, name == TITLE, most_lines=2 + (name == SUBTITLE)):
            panels.append(Panel(name, (left, top, width, text_height(lines, own_size)), lines, own_size, anchor="top"))
            top += panels[-1].box[3] + 4
    return panels


def footnote(
    finding: Finding, left: float, bottom: float, width: float, theme: Theme, key: str = "", has_ranges: bool = False
) -> Panel:
    """What a reader must know."""
    tree, about = finding.tree, []
    if has_ranges:
        figures = "Rates" if tree.schema.classifies else "Averages"
        about.append(f"{figures} are those of these {finding.unit}; lines are 95% ranges.")
    if finding.rates.is_small[tree.leaves].any():
        about.append(f"{SMALL_MARK}\u00a0Fewer than {SMALL} {finding.unit}: too few to rely on.")
    if tree.indirect_rows is not None and tree.indirect_rows.any():
        about.append(f"Some {finding.unit} lacked a value, and are counted where the method placed them.")
    about += [finding.on_new_rows, *finding.options.caveats]
    lines = []
    for text, colour, bold in (
        (key, theme.muted, False),
        (" ".join(filter(None, about)), theme.muted, False),
        (" ".join(finding.options.warnings), theme.text, True),
    ):
        lines += paragraph(text, width - 4, SMALLEST_TEXT, colour, bold, _MOST_NOTE_LINES)
    height = text_height(lines, SMALLEST_TEXT)
    return Panel(FOOTNOTE, (left, bottom - height, width, height), lines, anchor="bottom")


class _Composer:
    def __init__(self, finding: Finding, width: float, height: float, theme: Theme, margins: tuple[float, float]):
        self.finding, self.tree, self.options, self.theme = finding, finding.tree, finding.options, theme
        self.width, self.height = width, height
        self.left, self.top = margins
        self.room = width - 2 * self.left
        self.ledger = Ledger(finding, theme, 11.0 if self.room > 700 else 10.0)

    def slide(self) -> Slide | None:
        finding, options = self.finding, self.options
        title = finding.title if options.title is None else options.title
        subtitle = finding.subtitle if options.subtitle is None else options.subtitle
        subtitle = f"{subtitle} {options.score if options.scored else ''}".strip()
        elements: list[Element] = [*(above := heading(title, subtitle, self.left, self.top, self.room, self.theme))]
        top = max((panel.box[1] + panel.box[3] for panel in above), default=self.top) + 2
        if finding.is_mix and options.legend:
            if (legend := self._legend(top + 4)) is None:
                return None
            elements += legend
            top = legend[-1].box[1] + legend[-1].box[3]
        top += HEADING_HEIGHT
        captions, foot = captions_of(self.tree, shortened(finding.unit, 90)), self._footnote([])
        width = self.room - self.ledger.fixed_width - _LEADER
        while True:  # a longer key leaves the tree less room, which may lengthen the key
            bottom = foot.box[1] - SCALE_HEIGHT - 5
            placed = arranging.arrange(
                self.tree, captions, width - _LEAST_BARS * self.room, bottom - top, width - _EASY_BARS * self.room
            )
            if placed is None or not self._holds_key(placed.keyed):
                return None
            reserved, foot = foot.box[3], self._footnote(placed.keyed)
            if foot.box[3] <= reserved:
                break
        top += min((bottom - top - placed.height) / 2, 40)
        boxes = {node: self._box(placed, node, top) for node in captions}
        elements += [*self._branches(placed, boxes), *boxes.values()]
        start, right = self.left + placed.width + _LEADER, self.left + self.room
        larger = Ledger(finding, self.theme, min(placed.size + 1, 14))
        has_room = larger.size > self.ledger.size and right - start - larger.fixed_width >= _EASY_BARS * self.room
        ledger = larger if has_room else self.ledger
        elements += ledger.elements(boxes, start, right, top, top + placed.height, placed.row_height)
        elements += [foot] if foot.lines else []
        return Slide(self.width, self.height, self.theme, finding, placed, elements, boxes)

    def _box(self, placed: Arrangement, node: int, top: float) -> Panel:
        (x, y, width, height), size = placed.boxes[node], placed.size
        caption = referring(placed.captions[node], placed.keyed)
        lines = self._lines(caption, arranging.text_room(placed.boxes[node], size), size, node in placed.joined)
        fill, edge = self._colours(node)
        box, name = (self.left + x, top + y, width, height), f"{caption.column} {caption.test}".strip()
        return Panel(name, box, lines, size, "left", "middle", arranging.PADDING * size, "rounded", fill, edge, node)

    def _lines(self, caption: Caption, width: float, size: float, joined: bool) -> list[TextLine]:
        ink = self.theme.text
        note = paragraph(caption.note, width, size, self.theme.accent, most_lines=arranging.MOST_NOTE_LINES)
        if joined and caption.column:
            spans = Span(one_line(f"{caption.column}: "), ink), Span(one_line(caption.test), ink, bold=True)
            return [TextLine(spans), *note]
        return [*paragraph(caption.column, width, size, ink), *paragraph(caption.test, width, size, ink, True), *note]

    def _colours(self, node: int) -> tuple[str, str]:
        """Only the way to the segments that matter is tinted, and more so the higher the rate."""
        tree, theme, ledger, rates = self.tree, self.theme, self.ledger, self.finding.rates.rate
        plain = mix(theme.surface, theme.grid, 0.4), theme.line
        if self.finding.is_mix and tree.is_leaf[node]:
            colour = ledger.palette[int(tree.prediction[node])]
            return mix(theme.surface, colour, 0.2), colour
        if not self._leads_to_notable(node) or rates[node] <= rates[0]:
            return plain
        height = min(float((rates[node] - rates[0]) / (rates[self.finding.notable[0]] - rates[0])), 1.0)
        amount = (0.18 + 0.26 * height) if tree.is_leaf[node] else 0.06 + 0.16 * height
        return mix(theme.surface, ledger.vivid, amount), mix(theme.surface, ledger.vivid, 0.5 + amount)

    def _leads_to_notable(self, node: int) -> bool:
        return any(node in self.tree.lineage(leaf) for leaf in self.ledger.notable)

    def _branches(self, placed: Arrangement, boxes: dict[int, Panel]) -> Iterator[Stroke]:
        """As thick as their rows. Those that lead to a segment that matters are coloured, and lie on top."""
        tree, theme = self.tree, self.theme
        for node in sorted(range(1, tree.n_nodes), key=self._leads_to_notable):
            parent, child = boxes[int(tree.parent[node])], boxes[node]
            colour = mix(theme.background, self.ledger.vivid, 0.8) if self._leads_to_notable(node) else theme.line
            thickness = 1.0 + (_THICKEST_BRANCH - 1) * float(self.finding.rates.share[node]) * (not placed.indented)
            ends = parent.side("left" if placed.indented else "right"), child.side("left")
            elbow = self.left + placed.elbows[int(tree.parent[node])]
            yield Stroke(f"Branch to {child.name}", *ends, colour, thickness, False, elbow, (parent, child), node)

    def _legend(self, top: float) -> list[Panel] | None:
        """None if the classes are too many to list."""
        classes, panels, x, y = self.tree.schema.classes, [], self.left, top
        size = 11.0 if len(classes) <= 8 else SMALLEST_TEXT
        for label, colour in zip(classes, self.ledger.palette, strict=True):
            text = shortened(label, 190, size)
            width = text_width(text, size) + 3
            if x + 13 + width > self.left + self.room:
                x, y = self.left, y + 1.4 * size
            panels.append(Panel(f"Colour of {text}", (x, y + 0.6 * size - 4.5, 9, 9), fill=colour))
            panels.append(Panel("Legend", (x + 13, y, width, 1.2 * size), single(text, self.theme.text), size))
            x += 13 + width + 9
        return panels if y - top < _MOST_LEGEND_ROWS * 1.4 * size - 1 else None

    def _holds_key(self, keyed: list[str]) -> bool:
        text = key_text(keyed)
        lines = paragraph(text, self.room - 4, SMALLEST_TEXT, self.theme.muted)
        return len(keyed) <= MOST_KEYED and len(lines) <= _MOST_KEY_LINES and len(text) < 1900

    def _footnote(self, keyed: list[str]) -> Panel:
        bottom, has_ranges = self.height - 0.75 * self.top, self.options.legend and not self.finding.is_mix
        return footnote(self.finding, self.left, bottom, self.room, self.theme, key_text(keyed), has_ranges)
