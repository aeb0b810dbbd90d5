"""The gains chart of a model's segments."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from engine.drawing.charts.frame import percent_ticks, say_instead, short, titled_axes
from engine.drawing.style import SMALLEST_TEXT, Theme, add_legend, state_numbers
from engine.evaluate.segments.table import GainsTable

_UNIT = (-0.015, 1.03)
_MOST_NUMBERED = 20
_LEAST_GAP = 0.035


def draw_segment_gains(figure: Figure, theme: Theme, table: GainsTable) -> None:
    """How much is captured as segments are taken, highest rate first."""
    kind = "tenth" if table.segments is None else "segment"
    axes = titled_axes(figure, theme, table.summary or f"Gains by {kind}", " ".join(table.notes), "both")
    if not table.adds_up:
        why = "Choose a class under Looking for." if table.rates.has_lift else "Some of the means are negative."
        say_instead(axes, theme, f"There is nothing to capture. {why}")
        return
    shares, captured = (np.append(0, it) for it in (table.rates.cumulative_share, table.rates.cumulative_captured))
    numbers = {kind.capitalize(): table.numbers, "Cumulative share": shares[1:], "Cumulative captured": captured[1:]}
    is_few = len(table) <= _MOST_NUMBERED
    keys: dict[str, Artist] = {}
    own = "These rows" if table.segments is None else "Training rows"
    axes.fill_between(shares, captured, shares, color=theme.accent, alpha=0.08, linewidth=0)
    (keys[own],) = axes.plot(shares, captured, color=theme.accent, linewidth=2, marker="o" * is_few, markersize=4)
    if table.unseen_gains is not None:
        title, across, up = table.unseen_gains
        (keys[title],) = axes.plot(np.append(0, across), np.append(0, up), color=theme.text, linewidth=1.2, ls="--")
        numbers |= {f"{title}: share": across, f"{title}: captured": up}
    (keys["Chance"],) = axes.plot([0, 1], [0, 1], color=theme.muted, linestyle=":", linewidth=1)
    if table.n_to_take:
        keys["Most profit"] = axes.axvline(shares[table.n_to_take], color=theme.muted, linewidth=1)
    last = np.zeros(2)
    for number, *point in zip(table.numbers if is_few else (), shares[1:], captured[1:], strict=False):
        if np.abs(point - last).max() >= _LEAST_GAP:
            last = np.array(point)
            look: dict[str, Any] = {"ha": "right", "color": theme.accent, "size": SMALLEST_TEXT, "in_layout": False}
            axes.annotate(str(number), tuple(point), (-3, 4), textcoords="offset points", **look)
    add_legend(axes, theme, list(keys.values()), list(keys), loc="lower right")
    axes.set(xlim=_UNIT, ylim=(_UNIT[0], 1.07), xlabel=f"Share of the rows, taking the highest {kind}s first")
    axes.set_ylabel(short(f"Share of {table.sought}", 40 * figure.get_figheight()))
    percent_ticks(axes.xaxis, axes.yaxis)
    state_numbers(figure, numbers)
