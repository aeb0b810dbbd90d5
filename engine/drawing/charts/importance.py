"""Which columns a model leans on."""

import math
from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from engine.base.views import Floats
from engine.base.wording import count, rounded_number
from engine.drawing.charts.frame import number_ticks, say_instead, titled_axes
from engine.drawing.lettering import short_name
from engine.drawing.style import Theme, state_numbers
from engine.evaluate.importance import HARMS, IN_POINTS, Importance

_MOST_BARS = 20
_FEWEST_SLOTS = 8


def figures_alike(amounts: Floats) -> Callable[[float], str]:
    """Writes each amount with as many decimals as suit the largest."""
    largest = float(np.abs(amounts).max(initial=0))
    if largest and not 1e-5 <= largest < 1e15:
        return rounded_number
    decimals = max(2 - math.floor(math.log10(largest or 1)), 0)
    return lambda amount: f"{round(amount, decimals) + 0:,.{decimals}f}"


def draw_importance(figure: Figure, theme: Theme, importance: Importance, measure: str = "") -> None:
    """`measure` is a key of `importance.harm`; by default, the one that suits."""
    measure = measure or importance.telling_measure
    names, harm, margin = importance.ranked(measure)
    n_bars = int(np.clip((figure.get_figheight() * 72 - 90) // 13, 5, _MOST_BARS))
    shown = names[:n_bars]
    notes = [f"On {count(importance.n_rows, 'unseen row' if importance.is_unseen else 'training row')}."]
    if shown:
        notes.append("Lines are 95% intervals; among so many columns, a grey bar could be chance.")
    if len(shown) < len(harm):
        notes.append(f"Not shown: {count(len(harm) - len(shown), 'lesser column')}.")
    if importance.n_unused:
        notes.append(f"No effect: {count(importance.n_unused, 'column')}.")
    axes = titled_axes(figure, theme, "Importance: the harm of shuffling each column", " ".join(notes), "x")
    if not shown:
        say_instead(axes, theme, "No column has any effect.")
        return
    state_numbers(figure, {"Column": names, "Harm": harm, "Low": harm - margin, "High": harm + margin})
    harm, margin, places = harm[:n_bars], margin[:n_bars], np.arange(len(shown))
    colours = [theme.accent if is_clear else theme.line for is_clear in importance.is_clear(measure)[:n_bars]]
    axes.barh(places, harm, 0.68, color=colours)
    margin = np.nan_to_num(margin, posinf=0)
    axes.hlines(places, harm - margin, harm + margin, color=theme.text, linewidth=1)
    write = figures_alike(harm)
    for place, amount, end in zip(places, harm, np.maximum(harm + margin, 0), strict=True):
        text = write(amount).replace("-", "−")
        axes.annotate(text, (end, place), (5, 0), textcoords="offset points", va="center_baseline", color=theme.muted)
    axes.axvline(0, color=theme.line, linewidth=0.8)
    axes.set_yticks(places, [short_name(name, shown, 170) for name in shown])
    axes.set_ylim(max(len(shown), _FEWEST_SLOTS) - 0.4, -0.6)
    low, high = min((harm - margin).min(), 0), max((harm + margin).max(), 0)
    span = high - low or 1
    axes.set_xlim(low - 0.01 * span, high + 0.1 * span)
    axes.set_xlabel(HARMS[measure] + (", in percentage points" if measure in IN_POINTS else ""))
    axes.tick_params(axis="y", length=0, labelcolor=theme.text)
    axes.spines["left"].set_visible(False)
    number_ticks(axes.xaxis)
