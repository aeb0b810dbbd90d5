"""The right of a slide: for each leaf its number, its name, its bar and its figures."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from engine.base.wording import percent
from engine.drawing.colours import Theme, class_colours, ink_on, mix
from engine.drawing.lettering import shortened, text_width
from engine.drawing.slide.elements import LEADING, Element, Panel, Stroke, paragraph, single
from engine.drawing.slide.finding import Finding, capitalised
from engine.drawing.style import SMALLEST_TEXT
from engine.model.node_rates import is_weighted, own_values, rated_classes

SMALL_MARK = "†"
HEADING_HEIGHT = 2 * LEADING * SMALLEST_TEXT + 4
SCALE_HEIGHT = 17.0
"""Below the rows, for the overall rate."""
_GAP = 9.0
_WIDEST_NAME, _WIDEST_CLASS, _WIDEST_HEADING = 96.0, 125.0, 62.0
_NARROW_RANGE = 0.7
"""Means that all lie above this share of the highest are drawn from the overall mean, since from 0 they look alike."""


@dataclass(frozen=True)
class _Figures:
    heading: str
    cells: Mapping[int, str]
    leads: bool = False

    def width(self, size: float) -> float:
        heading = max(text_width(word) for word in self.heading.split("\n"))
        return max(heading, *(text_width(cell, size, self.leads) for cell in self.cells.values())) + 2


class Ledger:
    def __init__(self, finding: Finding, theme: Theme, size: float) -> None:
        """`size` is that of the figures."""
        tree = finding.tree
        self.finding, self.tree, self.rates, self.theme, self.size = finding, tree, finding.rates, theme, size
        self.palette = class_colours(tree.schema.classes, finding.options.colours)
        self.vivid = theme.accent if tree.focus is None else self.palette[tree.focus]
        self.notable = set(finding.notable.tolist())
        self._leaves: list[int] = tree.leaves.tolist()
        self._names = {leaf: name for leaf in self._leaves if (name := tree.name_of(leaf))}
        self._name_width = min(
            max((text_width(it, bold=True) + 2 for it in self._names.values()), default=0), _WIDEST_NAME
        )
        self._columns = list(self._figures())
        self._badge = 1.65 * size

    @property
    def fixed_width(self) -> float:
        """Of all but the bars."""
        names = self._name_width + _GAP if self._names else 0.0
        return self._badge + _GAP + names + sum(column.width(self.size) + _GAP for column in self._columns)

    def elements(
        self, ends: Mapping[int, Panel], left: float, right: float, top: float, bottom: float, row_height: float
    ) -> Iterator[Element]:
        """`ends` are the leaves' boxes. The rows lie from `top` to `bottom`, with the headings above them."""
        middles = {leaf: ends[leaf].side("right")[1] for leaf in self._leaves}
        start = left + self._badge + _GAP + (self._name_width + _GAP if self._names else 0.0)
        width = right - left - self.fixed_width
        for leaf, middle in middles.items():
            yield from self._number_and_name(leaf, ends[leaf], left, middle, row_height)
        thickness = min(0.58 * row_height, 30.0)
        draw = self._mixes if self.finding.is_mix else self._bars
        yield from draw(middles, start, width - _GAP / 2, thickness, top, bottom)
        yield self._heading(shortened(self.finding.scale_title, width - 2), start, width, top, is_figure=False)
        x, height = start + width, LEADING * self.size
        for column in self._columns:
            x, own_width = x + _GAP, column.width(self.size)
            yield self._heading(column.heading, x, own_width, top, is_figure=True)
            for leaf, middle in middles.items():
                is_strong = leaf in self.notable or self.finding.is_mix
                colour = self.theme.text if is_strong else self.theme.muted
                cell = single(column.cells[leaf], colour, is_strong and column.leads)
                name = f"{' '.join(column.heading.split())} of {self._segment(leaf)}"
                yield Panel(name, (x, middle - height / 2, own_width, height), cell, self.size, "right", node=leaf)
            x += own_width

    def _figures(self) -> Iterator[_Figures]:
        tree, rates, finding, leaves = self.tree, self.rates, self.finding, self._leaves
        if finding.is_mix:
            labels = {leaf: tree.schema.classes[rated_classes(tree)[leaf]] for leaf in leaves}
            cells = {leaf: shortened(label, _WIDEST_CLASS, self.size, True) for leaf, label in labels.items()}
            yield _Figures("Prediction", cells, leads=True)
        cells = {leaf: SMALL_MARK * bool(rates.is_small[leaf]) + finding.figure(rates.rate[leaf]) for leaf in leaves}
        yield _Figures(shortened(finding.measure, _WIDEST_HEADING), cells, leads=not finding.is_mix)
        unit = shortened(finding.unit, _WIDEST_HEADING)
        yield _Figures(capitalised(unit), {leaf: f"{max(rates.rows[leaf], 1):,.0f}" for leaf in leaves})
        if is_weighted(tree) or tree.focus is None:
            heading = "Weighted\nshare" if is_weighted(tree) else f"Share of\n{unit}"
            yield _Figures(heading, {leaf: percent(float(rates.share[leaf])) for leaf in leaves})
        if tree.focus is not None and rates.overall[0] > 0:
            yield _Figures("Share of\ncases", {leaf: percent(float(rates.captured[leaf])) for leaf in leaves})

    def _heading(self, text: str, x: float, width: float, top: float, is_figure: bool) -> Panel:
        lines = [line for part in text.split("\n") for line in single(part, self.theme.muted)]
        box = (x, top - HEADING_HEIGHT, width, HEADING_HEIGHT - 4)
        return Panel("Heading", box, lines, align="right" if is_figure else "left", anchor="bottom")

    def _number_and_name(self, leaf: int, end: Panel, x: float, middle: float, row_height: float) -> Iterator[Element]:
        theme, side = self.theme, min(self._badge, row_height - 1)
        fill = self.vivid if leaf in self.notable else theme.grid
        number = single(str(self.tree.leaf_number[leaf]), ink_on(fill) if leaf in self.notable else theme.muted, True)
        box, size = (x, middle - side / 2, side, side), max(min(self.size - 1, side / 1.65), SMALLEST_TEXT)
        badge = Panel(
            f"Number of {self._segment(leaf)}", box, number, size, "centre", form="oval", fill=fill, node=leaf
        )
        colour = mix(theme.background, self.vivid if leaf in self.notable else theme.line, 0.75)
        ends = end.side("right"), badge.side("left")
        yield Stroke(f"Line to {self._segment(leaf)}", *ends, colour, 0.6, dashed=True, joins=(end, badge), node=leaf)
        yield badge
        if leaf in self._names:
            most_lines = min(int(row_height / (LEADING * SMALLEST_TEXT)), 3)
            lines = paragraph(self._names[leaf], self._name_width - 1, SMALLEST_TEXT, theme.text, True, most_lines)
            height = len(lines) * LEADING * SMALLEST_TEXT
            box = (x + self._badge + _GAP / 2, middle - height / 2, self._name_width + _GAP / 2, height)
            yield Panel(f"Name of {self._segment(leaf)}", box, lines, node=leaf)

    def _bars(
        self, middles: Mapping[int, float], x: float, width: float, thickness: float, top: float, bottom: float
    ) -> Iterator[Element]:
        """On one scale, each with its 95% range, and a line at the rate of all the rows."""
        rates, theme, leaves = self.rates, self.theme, self._leaves
        overall, own = float(rates.rate[0]), rates.rate[leaves]
        from_zero = self.tree.schema.classifies or 0 <= own.min() < _NARROW_RANGE * own.max()
        base = 0.0 if from_zero else overall
        # The range of a small segment may run off the scale, rather than squeeze the others.
        sure = [leaf for leaf in leaves if not rates.is_small[leaf] or self.tree.schema.classifies]
        reach = np.concatenate([[base], own, rates.low[sure], rates.high[sure]])
        low, high = 0.0 if from_zero else float(np.nanmin(reach)), float(np.nanmax(reach))

        high = 1.0 if self.tree.n_leaves == 1 and self.tree.schema.classifies else high

        def place(rate: float) -> float:
            return x + width * min(max((rate / 2 - low / 2) / (high / 2 - low / 2), 0), 1) if high > low else x

        for leaf, middle in middles.items():
            start, end = sorted((place(base), place(float(rates.rate[leaf]))))
            fill = self.vivid if leaf in self.notable else mix(theme.background, theme.line, 0.85)
            fill = mix(theme.background, fill, 0.6) if rates.is_small[leaf] else fill
            box = (start, middle - thickness / 2, max(end - start, 0.5), thickness)
            yield Panel(f"Bar of {self._segment(leaf)}", box, fill=fill, node=leaf)
            if rates.high[leaf] > rates.low[leaf]:
                ends = ((place(float(rate[leaf])), middle) for rate in (rates.low, rates.high))
                yield Stroke(f"Range of {self._segment(leaf)}", next(ends), next(ends), theme.text, 0.8, node=leaf)
        yield Stroke("Line of all", (place(overall), top), (place(overall), bottom + 3), theme.muted, dashed=True)
        text = f"All: {self.finding.figure(overall)}"
        own_width = text_width(text, 10) + 4
        box = (place(overall) - own_width / 2, bottom + 4, own_width, SCALE_HEIGHT - 4)
        yield Panel("Rate of all", box, single(text, theme.muted), 10, "centre")

    def _mixes(
        self, middles: Mapping[int, float], x: float, width: float, thickness: float, top: float, bottom: float
    ) -> Iterator[Element]:
        """Each leaf's classes side by side, and below them those of all the rows."""
        shares, classes, middle = own_values(self.tree), self.tree.schema.classes, bottom + SCALE_HEIGHT / 2 + 2
        for node, y in {**middles, 0: middle}.items() if self.tree.n_leaves > 1 else middles.items():
            start, height = x, thickness if node in middles else 7.0
            for place in np.flatnonzero(shares[node] > 0).tolist():
                box = (start, y - height / 2, width * float(shares[node, place]), height)
                yield Panel(f"{classes[place]} in {self._segment(node)}", box, fill=self.palette[place], node=node)
                start += box[2]
        if self.tree.n_leaves > 1:
            yield Panel("All", (x - 24, middle - 6, 20, 12), single("All", self.theme.muted), align="right")

    def _segment(self, node: int) -> str:
        return f"segment {self.tree.leaf_number[node]}" if self.tree.is_leaf[node] else "all"
