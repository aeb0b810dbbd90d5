"""The segments as PowerPoint's own table, on as many slides as they need."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pptx.enum.text import MSO_ANCHOR
from pptx.oxml.ns import qn
from pptx.util import Pt

from engine.base.wording import percent
from engine.drawing.colours import Theme, class_colours, mix
from engine.drawing.lettering import shortened, text_width
from engine.drawing.marks import Box
from engine.drawing.slide.elements import TextLine, paragraph, single, text_height
from engine.drawing.slide.finding import Finding, capitalised
from engine.drawing.slide.ledger import SMALL_MARK
from engine.drawing.style import SMALLEST_TEXT
from engine.export.powerpoint.shapes import rgb, write
from engine.model.node_rates import rated_classes
from engine.model.segments import Segments

MOST_SEGMENTS = 100
_SIZES = (12.0, 11.0, 10.0, SMALLEST_TEXT)
_MARGIN_X, _MARGIN_Y = 5.0, 3.0
_MOST_RULE_LINES = 12
_MOST_AIR = 12.0
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_RULE = 1
"""Its place among the columns."""

Row = list[list[TextLine]]


class SegmentTable:
    def __init__(self, finding: Finding, theme: Theme, room: Box) -> None:
        self._finding, self._theme, self._room = finding, theme, room
        self._segments = Segments.of(finding.tree)
        self._n_rows = min(len(self._segments), MOST_SEGMENTS)
        self._columns = dict(self._figures())
        for self._size in _SIZES:
            self._widths = self._column_widths()
            self._heading, *self._rows = self._cells()
            self.parts = list(self._parts())
            """For each slide, the places of its segments."""
            if len(self.parts) == 1:
                break

    def add_to(self, slide: Any, part: range) -> None:
        finding, theme, (x, y, width, height) = self._finding, self._theme, self._room
        rows = [self._heading, *self._rows[part.start : part.stop]]
        air = min((height - sum(map(self._height, rows))) / len(rows), _MOST_AIR)
        frame = slide.shapes.add_table(len(rows), len(self._widths), Pt(x), Pt(y), Pt(width), Pt(height))
        frame.name, table = "Segments", frame.table
        table._tbl.tblPr.find(qn("a:tableStyleId")).text = _NO_STYLE
        for column, own_width in zip(table.columns, self._widths, strict=True):
            column.width = Pt(own_width)
        focus = finding.tree.focus
        vivid = (
            theme.accent
            if focus is None
            else class_colours(finding.tree.schema.classes, finding.options.colours)[focus]
        )
        fills = [theme.grid]
        for place in part:
            is_notable = self._segments.nodes[place] in finding.notable
            colour, amounts = (vivid, (0.1, 0.17)) if is_notable else (theme.grid, (0.0, 0.4))
            fills.append(mix(theme.background, colour, amounts[place % 2]))
        for row, cells, fill in zip(table.rows, rows, fills, strict=True):
            row.height = Pt(self._height(cells) + air)
            for place, (cell, lines) in enumerate(zip(row.cells, cells, strict=True)):
                cell.margin_left = cell.margin_right = Pt(_MARGIN_X)
                cell.margin_top = cell.margin_bottom = Pt(_MARGIN_Y)
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                cell.fill.solid()
                cell.fill.fore_color.rgb = rgb(fill)
                write(cell.text_frame, lines, self._size, "left" if place <= _RULE else "right")

    def _figures(self) -> Iterator[tuple[str, list[str]]]:
        finding, segments = self._finding, self._segments
        rates, tree = segments.rates, finding.tree

        def column(text: Callable[[float], str], amounts: Sequence[float] | Any) -> list[str]:
            return ["–" if math.isnan(amount) else text(float(amount)) for amount in amounts[: self._n_rows]]

        yield "No.", column("{:.0f}".format, segments.numbers)
        if finding.is_mix:
            labels = (tree.schema.classes[at] for at in rated_classes(tree)[segments.nodes[: self._n_rows]])
            yield "Prediction", [shortened(label, 90) for label in labels]
        yield "Number of\n" + shortened(finding.unit, 60), column("{:,.0f}".format, rates.rows)
        yield "Share\nof all", column(percent, rates.share)
        figures = zip(rates.is_small, column(finding.figure, rates.rate), strict=False)
        yield (
            capitalised(shortened(finding.measure, 60)) + "\n",
            [SMALL_MARK * int(small) + it for small, it in figures],
        )
        ends = zip(column(finding.figure, rates.low), column(finding.figure, rates.high), strict=True)
        yield "95% range", ["–" if low == "–" else f"{low} to {high}" for low, high in ends]
        yield "Expected\non new", column(finding.figure, rates.expected)
        if rates.has_lift:
            yield "Lift", column("{:.1f}".format, rates.lift)
        if rates.has_lift and segments.has_one_measure:
            whole = "cases" if tree.schema.classifies else "total"
            yield f"Share of\n{whole}", column(percent, rates.captured)
            yield "Running\nshare of all", column(percent, rates.cumulative_share)
            yield f"Running\nof {whole}", column(percent, rates.cumulative_captured)

    def _column_widths(self) -> list[float]:
        widths = [
            max(text_width(text, self._size, bold=True) for text in (*heading.split("\n"), *cells)) + 2 * _MARGIN_X + 2
            for heading, cells in self._columns.items()
        ]
        widths.insert(_RULE, max(self._room[2] - sum(widths), 60))
        return widths

    def _cells(self) -> Iterator[Row]:
        ink, tree, width = self._theme.text, self._finding.tree, self._widths[_RULE] - 2 * _MARGIN_X - 3
        headings = list(self._columns)
        headings.insert(_RULE, "Segment")
        yield [[line for part in it.strip().split("\n") for line in single(part, ink, True)] for it in headings]
        for place, node in enumerate(self._segments.nodes[: self._n_rows].tolist()):
            row = [single(cells[place], ink, heading.endswith("\n")) for heading, cells in self._columns.items()]
            name = paragraph(tree.name_of(node), width, self._size, ink, True, 2)
            rule = paragraph(self._segments.rules[place], width, self._size, ink, most_lines=_MOST_RULE_LINES)
            row.insert(_RULE, [*name, *rule])
            yield row

    def _parts(self) -> Iterator[range]:
        start, used = 0, self._height(self._heading)
        for place, row in enumerate(self._rows):
            if used + self._height(row) > self._room[3] and place > start:
                yield range(start, place)
                start, used = place, self._height(self._heading)
            used += self._height(row)
        yield range(start, len(self._rows))

    def _height(self, row: Row) -> float:
        return max(text_height(lines, self._size) for lines in row) + 2 * _MARGIN_Y
