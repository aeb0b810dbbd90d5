"""The gains chart as PowerPoint's own, with its numbers behind it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pptx.chart.data import XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.util import Pt

from engine.base.views import Floats
from engine.drawing.colours import Theme, class_colours
from engine.drawing.marks import Box
from engine.drawing.slide.elements import single
from engine.drawing.slide.finding import Finding
from engine.drawing.style import one_line
from engine.export.powerpoint.shapes import FONT, rgb, write
from engine.model.node_rates import node_rates

_MOST_CLASSES = 7
_MOST_POINTS = 101


class Curve(NamedTuple):
    name: str
    """It starts with a word of ours, since the chart's workbook would take a leading = for a formula."""
    picked: Floats
    found: Floats
    colour: str
    width: float = 2.75
    dashed: bool = False


def gains_curves(finding: Finding, theme: Theme) -> list[Curve]:
    """None for a single leaf, or for amounts that can be negative and so have no shares."""
    if finding.tree.n_leaves == 1 or not finding.rates.has_lift:
        return []
    curves = [curve for curve in _curves(finding, theme) if np.isfinite(curve.found).all()]
    return curves and [*curves, Curve("At random", np.arange(2.0), np.arange(2.0), theme.line, 1.25, dashed=True)]


def add_chart(slide: Any, curves: list[Curve], titles: tuple[str, str], theme: Theme, room: Box) -> None:
    data = XyChartData(number_format="0.0%")
    # LibreOffice leaves out a series that is shorter than the next, so all get the same points.
    shares = np.unique(np.concatenate([curve.picked for curve in curves]).round(9))
    for curve in curves:
        series = data.add_series(one_line(curve.name))
        for picked, found in zip(shares.tolist(), np.interp(shares, curve.picked, curve.found).tolist(), strict=True):
            series.add_data_point(picked, found)
    frame = slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS, *map(Pt, room), data)
    frame.name, chart = "Gains", frame.chart
    chart.font.name, chart.font.size, chart.font.color.rgb = FONT, Pt(12), rgb(theme.muted)
    chart.has_title, chart.has_legend = False, True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.RIGHT, False
    for axis, title in zip((chart.category_axis, chart.value_axis), titles, strict=True):
        axis.minimum_scale, axis.maximum_scale, axis.major_unit = 0, 1, 0.2
        axis.has_major_gridlines, axis.major_tick_mark = True, XL_TICK_MARK.NONE
        axis.major_gridlines.format.line.color.rgb, axis.format.line.color.rgb = rgb(theme.grid), rgb(theme.line)
        axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = "0%", False
        write(axis.axis_title.text_frame, single(title, theme.muted), 12, "centre")
    for series, curve in zip(chart.plots[0].series, curves, strict=True):
        series.smooth, series.marker.style = False, XL_MARKER_STYLE.NONE
        series.format.line.color.rgb, series.format.line.width = rgb(curve.colour), Pt(curve.width)
        if curve.dashed:
            series.format.line.dash_style = MSO_LINE.DASH


def _curves(finding: Finding, theme: Theme) -> Iterator[Curve]:
    tree, palette = finding.tree, class_colours(finding.tree.schema.classes, finding.options.colours)
    unit = finding.unit

    def curve(name: str, of_class: int | None, colour: str) -> Curve:
        rates = node_rates(tree, of_class)
        rates = rates.take(tree.leaves[np.argsort(-rates.rate[tree.leaves], kind="stable")])
        picked, found = np.append(0, rates.cumulative_share), np.append(0, rates.cumulative_captured)
        if len(picked) > _MOST_POINTS:
            picked, found = (steps := np.linspace(0, 1, _MOST_POINTS)), np.interp(steps, picked, found)
        return Curve(name, picked, found, colour)

    if finding.is_mix:
        for place in np.sort(np.argsort(-tree.counts[0], kind="stable")[:_MOST_CLASSES]).tolist():
            yield curve(f"Class {tree.schema.classes[place][:40]}", place, palette[place])
        return
    yield curve(f"These {unit}", None, theme.accent if tree.focus is None else palette[tree.focus])
    if finding.unseen and tree.focus is not None and (ranking := finding.unseen.ranking(tree.focus)).is_defined:
        picked = np.linspace(0, 1, _MOST_POINTS)
        yield Curve(f"Unseen {unit}", picked, ranking.gains(picked), theme.text, 1.5)
