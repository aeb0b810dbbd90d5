"""How the prediction changes along one column, and where the rows lie."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from engine.base.views import Floats
from engine.base.wording import count, listing, percent, quoted
from engine.data.schema import Kind
from engine.drawing.charts.frame import amount_ticks, chance_label, column_ticks, percent_ticks, short, titled_axes
from engine.drawing.lettering import short_name
from engine.drawing.style import Numbers, Theme, add_legend, state_numbers, style_axes
from engine.evaluate.dependence import Dependence

_BLANK = "(blank)"


def draw_dependence(figure: Figure, theme: Theme, found: Dependence, colours: Sequence[str]) -> None:
    """`colours` are the classes'."""
    schema, column = found.schema, found.column
    names = [schema.classes[at] for at in found.classes] if schema.classifies else [schema.target.title]
    subject = f"estimate of {short(names[0], 160)}"
    if schema.classifies:
        subject = f"chance of {quoted(short(names[0], 160)) if len(names) == 1 else 'each class'}"
    axes = titled_axes(figure, theme, f"How the {subject} changes with {short(column.title, 200)}", _note(found), "y")
    state_numbers(figure, _numbers(found, names))
    inks = [colours[at] for at in found.classes] if schema.classifies else [theme.accent]
    if column.has_levels:
        keys, rows = _along_levels(axes, theme, found, inks)
    else:
        keys, rows = _along_numbers(axes, theme, found, inks)
    rows.grid(False)
    if len(names) > 1:
        add_legend(figure, theme, keys, [short(it, 90) for it in names], loc="outside right center", handlelength=1)


def _second_axes(axes: Axes, theme: Theme, below: bool) -> Axes:
    figure = axes.figure
    grid = figure.add_gridspec(2, 1, height_ratios=(4, 1)) if below else figure.add_gridspec(1, 2, width_ratios=(4, 1))
    axes.set_subplotspec(grid[0])
    return style_axes(figure.add_subplot(grid[1], **{"sharex" if below else "sharey": axes}), theme)


def _along_numbers(axes: Axes, theme: Theme, found: Dependence, inks: list[str]) -> tuple[list[Artist], Axes]:
    rows, is_known = _second_axes(axes, theme, below=True), ~np.isnan(found.probes)
    probes = found.probes[is_known]
    low, high = (probes[0], probes[-1]) if len(probes) else (0, 1)
    span = high - low or 1
    width = min(np.diff(probes).min(initial=span) * 0.8, span / 12) if not len(found.edges) else span / 30
    width, aside = max(width, span / 100), high + 0.14 * span
    keys: list[Artist] = []
    for means, ink, shift in zip(found.means.T, inks, _apart(len(inks)) * span / 50, strict=True):
        keys += axes.plot(probes, means[is_known], color=ink, lw=2, marker="" if len(found.edges) else "o", ms=4)
        axes.plot([aside + shift] * (~is_known).sum(), means[~is_known], "o", color=ink, ms=6)
    if len(inks) == 1:
        axes.axhline(found.overall[0], color=theme.muted, linestyle="--", linewidth=0.9)
    if len(found.edges):
        rows.bar(found.edges[:-1], found.histogram, np.diff(found.edges) * 0.92, align="edge", color=theme.line)
    else:
        rows.bar(probes, found.shares[is_known], width, color=theme.line)
    column_ticks(rows.xaxis, found.column, low, high)
    if found.column.kind is Kind.NUMBER and not found.column.is_clock:
        locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=found.column.format.whole)
        rows.set_xticks([it for it in locator.tick_values(low, high) if low - span / 50 <= it <= high + span / 50])
    if not is_known.all():
        rows.bar(aside, found.shares[-1], width, color=theme.line)
        rows.set_xticks([aside], [_BLANK], minor=True)
        rows.tick_params(which="minor", color=theme.line, labelcolor=theme.muted, length=3, pad=3.5)
    axes.tick_params(which="both", labelbottom=False)
    rows.set(xlabel=short(found.column.title, 300), ylabel="Rows")
    percent_ticks(rows.yaxis)
    rows.yaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
    axes.set_ylim(_prediction_axis(axes.yaxis, found))
    return keys, rows


def _along_levels(axes: Axes, theme: Theme, found: Dependence, inks: list[str]) -> tuple[list[Artist], Axes]:
    rows, labels = _second_axes(axes, theme, below=False), _labels(found)
    places = np.arange(len(labels))
    if found.column.kind is Kind.CATEGORY and len(inks) == 1 and not found.column.is_date_part:
        places = np.lexsort((-found.means[:, 0], np.isnan(found.probes))).argsort()
    keys: list[Artist] = []
    for means, ink, shift in zip(found.means.T, inks, _apart(len(inks)) * min(len(places) / 60, 0.25), strict=True):
        keys += axes.plot(means, places + shift, "o", color=ink, ms=7, clip_on=False)
    if len(inks) == 1:
        axes.axvline(found.overall[0], color=theme.muted, linestyle="--", linewidth=0.9)
        axes.hlines(places, found.overall[0], found.means[:, 0], color=inks[0], linewidth=2)
    axes.grid(axis="x", color=theme.grid, linewidth=0.8)
    axes.set_yticks(places, [short_name(it, labels, 130) for it in labels])
    axes.set_ylim(len(places) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, labelcolor=theme.text)
    rows.barh(places, found.shares, min(0.06 * len(places), 0.7), color=theme.line)
    rows.tick_params(labelleft=False, left=False)
    rows.set_xlabel("Rows")
    percent_ticks(rows.xaxis)
    rows.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
    axes.set_xlim(_prediction_axis(axes.xaxis, found))
    return keys, rows


def _prediction_axis(axis: Axis, found: Dependence) -> tuple[float, float] | None:
    """Labels it, and gives its limits if they are fixed: chances start at zero."""
    if not found.schema.classifies:
        axis.set_label_text("Mean estimate")
        amount_ticks(found.schema.target.format, axis)
        return None
    axis.set_label_text(chance_label(found.schema, found.classes[0]) if len(found.classes) == 1 else "Chance")
    percent_ticks(axis)
    return 0, min(1.1 * float(max(found.means.max(), found.overall.max())), 1.02) or 1


def _apart(n_classes: int) -> Floats:
    """From −1 to 1: how far to move each class's dot, so that none hides another."""
    return np.linspace(-1, 1, n_classes) if n_classes > 1 else np.zeros(1)


def _note(found: Dependence) -> str:
    notes = [f"The mean prediction for {count(found.n_rows, 'row')} when only this column is changed."]
    notes += ["The dashed line is their mean as they are."] * (len(found.classes) == 1)
    notes.append("It shows what the model does, not what causes the outcome.")
    if found.left_out > 1e-9:
        where = "in rarer categories" if found.column.has_levels else "at the far ends"
        notes.append(f"Not shown: {percent(found.left_out)} of the rows, {where}.")
    if 1 < len(found.classes) < found.schema.n_outputs:
        notes.append(f"These are the {len(found.classes)} commonest classes.")
    if found.held:
        notes.append(f"Left unchanged: {listing([short(it) for it in found.held], most=3)}.")
    return " ".join(notes)


def _labels(found: Dependence) -> list[str]:
    return [_BLANK if np.isnan(it) else found.column.text(it) for it in found.probes]


def _numbers(found: Dependence, names: list[str]) -> Numbers:
    is_plain = found.column.kind is Kind.NUMBER and not found.column.is_clock
    values = [_BLANK if np.isnan(it) else it for it in found.probes.tolist()] if is_plain else _labels(found)
    titles = [f"Chance of {name}" if found.schema.classifies else f"Mean estimate of {name}" for name in names]
    return [(found.column.title, values), *zip(titles, found.means.T, strict=True), ("Share of rows", found.shares)]
