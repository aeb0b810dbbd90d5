"""The segments as PowerPoint's own table, on as many slides as they need."""

from collections.abc import Iterator
from typing import Any

from pptx.enum.text import MSO_ANCHOR
from pptx.oxml.ns import qn
from pptx.util import Pt

from engine.drawing.colours import Theme, class_colours, mix
from engine.drawing.lettering import shortened, text_width, wrap
from engine.drawing.marks import Box
from engine.drawing.slide.elements import TextLine, paragraph, single, text_height
from engine.drawing.slide.finding import Finding
from engine.drawing.slide.ledger import SMALL_MARK
from engine.drawing.style import SMALLEST_TEXT
from engine.evaluate.segments.columns import Part, columns_of
from engine.evaluate.segments.table import GainsTable
from engine.export.powerpoint.shapes import rgb, write
from engine.model.segments import Segments

MOST_SEGMENTS = 100
_SIZES = (12.0, 11.0, 10.0, SMALLEST_TEXT)
_MARGIN_X, _MARGIN_Y = 4.0, 2.5
_MOST_RULE_LINES = 12
_MOST_AIR = 12.0
_WIDER = 1.17
"""Room for a font that stands in for Arial, since a table grows past the slide when its cells wrap."""
_WIDEST_CELL, _WIDEST_HEADING = 110.0, 56.0
_FEWEST_COLUMNS = 5
_IN_THE_RULE = ("name", "rule", "note")
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_RULE = 1
"""Its place among the columns."""

Row = list[list[TextLine]]


class SegmentTable:
    def __init__(self, finding: Finding, table: GainsTable, theme: Theme, room: Box) -> None:
        self._finding, self._theme, self._room = finding, theme, room
        self._segments = Segments.of(finding.tree)
        self._n_rows = min(len(self._segments), MOST_SEGMENTS)
        self._columns = list(self._figures(table))
        self._size = SMALLEST_TEXT
        while len(self._columns) > _FEWEST_COLUMNS and self._column_widths()[_RULE] < room[2] / 4:
            self._columns.pop()
        for self._size in _SIZES:
            self._widths = self._column_widths()
            self._heading, *self._rows = self._cells()
            self.parts = list(self._parts())
            """For each slide, the places of its segments."""
            if len(self.parts) == 1 and self._widths[_RULE] >= room[2] / 4:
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

    def _figures(self, table: GainsTable) -> Iterator[tuple[str, list[str]]]:
        """The main columns of the Segments tab, with the range as one. Last, those that can best be spared."""
        columns, places = {column.key: column for column in columns_of(table)}, range(self._n_rows)
        for key, column in columns.items():
            cells = [shortened(column.text(place), _WIDEST_CELL) for place in places if key not in _IN_THE_RULE]
            if key == "rate":
                yield column.title, [SMALL_MARK * int(table.rates.is_small[at]) + cells[at] for at in places]
            elif key == "low":
                yield (
                    "95% range",
                    [low if low == "–" else f"{low} to {columns['high'].text(at)}" for at, low in enumerate(cells)],
                )
            elif column.part is Part.MAIN and key not in (*_IN_THE_RULE, "small", "steadiness"):
                yield "\n".join(wrap(column.title, _WIDEST_HEADING, bold=True, most_lines=2)), cells
        for key in ("cumulative share", "cumulative captured"):
            if key in columns:
                yield columns[key].title.replace(" ", "\n"), list(map(columns[key].text, places))

    def _column_widths(self) -> list[float]:
        widths = [
            _WIDER * max(text_width(text, self._size, bold=True) for text in (*heading.split("\n"), *cells))
            + 2 * _MARGIN_X
            + 2
            for heading, cells in self._columns
        ]
        widths.insert(_RULE, max(self._room[2] - sum(widths), 60))
        return widths

    def _cells(self) -> Iterator[Row]:
        ink, tree, width = self._theme.text, self._finding.tree, (self._widths[_RULE] - 2 * _MARGIN_X) / _WIDER
        headings = [heading for heading, _ in self._columns]
        headings.insert(_RULE, "Segment")
        yield [[line for part in it.split("\n") for line in single(part, ink, True)] for it in headings]
        for place, node in enumerate(self._segments.nodes[: self._n_rows].tolist()):
            row = [single(cells[place], ink, heading in ("Rate", "Mean")) for heading, cells in self._columns]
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
