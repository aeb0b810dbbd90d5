"""A map of a model's decisions across two columns, with real rows on top."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as ChartAxis
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from engine.base.wording import count
from engine.data.schema import Kind
from engine.drawing.charts.frame import column_ticks, number_ticks, short, titled_axes
from engine.drawing.colours import mix
from engine.drawing.style import Numbers, Theme, add_legend, state_numbers
from engine.evaluate.regions import Axis, Regions

_MOST_KEYS = 20


def draw_regions(figure: Figure, theme: Theme, regions: Regions, colours: Sequence[str]) -> None:
    classifies = regions.schema.classifies
    note = "The background is the prediction" + (", paler where it is less sure" if classifies else "")
    if regions.n_companions:
        note += f"; the other columns are filled from {count(regions.n_companions, 'real row')} in turn"
    note += ". Dots are rows of the table, in the colour of their actual value."
    axes = titled_axes(figure, theme, f"Decision regions for {short(regions.schema.target.title, 260)}", note)
    if classifies:
        _paint_classes(axes, theme, regions, colours)
    else:
        _paint_numbers(axes, theme, regions)
    state_numbers(figure, _numbers(regions))
    axes.set(xlim=regions.across.edges[[0, -1]], ylim=regions.up.edges[[0, -1]])
    _label(axes.xaxis, regions.across, (figure.get_figwidth() - 2.5) * 72 / len(regions.across.probes))
    _label(axes.yaxis, regions.up, 120)


def _numbers(regions: Regions) -> Numbers:
    """The background's predictions, laid out as in the chart."""
    across, up = (
        [it.column.text(probe) if it.column.kind is not Kind.NUMBER else probe for probe in it.probes.tolist()]
        for it in (regions.across, regions.up)
    )
    cells = regions.decisions
    if regions.schema.classifies:
        cells = np.array([*regions.schema.classes, ""], object)[cells.astype(int)]
    corner = f"{regions.up.column.title} (down) by {regions.across.column.title}"
    return [(corner, up[::-1]), *zip(across, cells[::-1].T, strict=True)]


def _paint_classes(axes: Axes, theme: Theme, regions: Regions, colours: Sequence[str]) -> None:
    classes, decisions = regions.schema.classes, regions.decisions.astype(int)
    palette = np.array([*map(to_rgb, colours), to_rgb(theme.line)])
    chance = 1 / max(len(classes), 2)
    strength = 0.14 + 0.3 * np.clip((regions.sureness - chance) / (1 - chance), 0, 1)
    strength = np.where(decisions < 0, 0.5, strength)[:, :, None]
    _backdrop(axes, regions, palette[decisions] * strength + np.array(to_rgb(theme.background)) * (1 - strength))
    labels = regions.truth.astype(int)
    totals = np.bincount(labels, minlength=len(classes))
    order = np.argsort(-totals[labels], kind="stable")  # the rare classes on top
    _dots(axes, regions, order, c=palette[labels[order]], edgecolors=theme.background)

    keyed = np.sort(np.argsort(-totals, kind="stable")[:_MOST_KEYS])
    keys: list[Line2D | Patch] = [Line2D([], [], marker="o", linestyle="", color=colours[index]) for index in keyed]
    names = [short(classes[index]) for index in keyed]
    if len(keyed) < len(classes):
        keys.append(Patch(visible=False))
        names.append(f"and {len(classes) - len(keyed):,} more")
    if (decisions < 0).any():
        keys.append(Patch(color=mix(theme.background, theme.line, 0.5)))
        names.append("Too few votes")
    look = {"handlelength": 1, "labelspacing": 0.3, "borderaxespad": 0}
    add_legend(axes, theme, keys, names, loc="upper left", bbox_to_anchor=(1.015, 1), **look)


def _paint_numbers(axes: Axes, theme: Theme, regions: Regions) -> None:
    ramp = LinearSegmentedColormap.from_list("ramp", theme.ramp)
    scale = Normalize(*np.quantile(regions.truth, [0.02, 0.98]))
    _backdrop(axes, regions, ramp(scale(regions.decisions))[:, :, :3])
    order = np.arange(len(regions.truth))
    dots = _dots(axes, regions, order, c=regions.truth, cmap=ramp, norm=scale, edgecolors=theme.background)
    bar = axes.figure.colorbar(dots, ax=axes, pad=0.015, aspect=28)
    bar.outline.set_visible(False)
    bar.ax.tick_params(color=theme.line, labelcolor=theme.muted)
    bar.set_label(short(regions.schema.target.title, 200), color=theme.muted)
    number_ticks(bar.ax.yaxis)


def _backdrop(axes: Axes, regions: Regions, pixels: np.ndarray) -> None:
    (left, right), (bottom, top) = regions.across.edges[[0, -1]], regions.up.edges[[0, -1]]
    extent = (left, right, bottom, top)
    axes.imshow(np.clip(pixels, 0, 1), extent=extent, origin="lower", aspect="auto", interpolation="nearest")


def _dots(axes: Axes, regions: Regions, order: np.ndarray, **look: Any) -> PathCollection:
    size = 34 if len(order) < 400 else 17
    return axes.scatter(regions.across.points[order], regions.up.points[order], size, linewidths=0.5, **look)


def _label(axis: ChartAxis, of: Axis, room: float) -> None:
    """`room` is the width, in points, for each category's name."""
    column = of.column
    pooled = f" (the {len(of.probes)} commonest values)" if len(column.levels) > len(of.probes) else ""
    axis.set_label_text(short(column.title, 220) + pooled)
    if column.levels:
        slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if room < 55 else {}
        names = [short(column.text(probe), 90 if slant else room - 4) for probe in of.probes]
        axis.set_ticks(range(len(names)), names, **slant)
    else:
        column_ticks(axis, column, *of.edges[[0, -1]])
