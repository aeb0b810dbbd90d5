"""A waterfall from the average case to one case's prediction, a column at a time."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from engine.base.wording import count
from engine.drawing.charts.frame import amount_ticks, chance_label, percent_ticks, short, titled_axes
from engine.drawing.lettering import short_name, text_width
from engine.drawing.style import Theme, state_numbers
from engine.model.reasons import Reasons, change_text
from engine.model.shapley import Basis

_MOST_BARS, _FEWEST_SLOTS = 12, 6
_NOTES = {
    Basis.LOG_ODDS: "Bars are Shapley values of the log-odds, scaled to points. A typical case has the mean log-odds.",
    Basis.VOTES: "Bars are Shapley values of the share of the trees' votes.",
}


def draw_reasons(figure: Figure, theme: Theme, reasons: Reasons, colours: Sequence[str] = ()) -> None:
    """`colours` are the classes'. What raises the prediction has the colour of the class that is explained."""
    schema, facts, changes = reasons.schema, list(reasons.facts), reasons.changes
    first, last = reasons.origin.capitalize(), "This case"
    note = reasons.caveat or _NOTES.get(
        reasons.basis, "Bars are Shapley values: each column's share of the difference."
    )
    axes = titled_axes(
        figure, theme, f"Why the {short(reasons.subject, 300)} is {reasons.level(reasons.end)}", note, "x"
    )
    state_numbers(
        figure,
        {
            "Reason": [first, *facts, last],
            "Contribution": [None, *changes, None],
            "Running total": [reasons.base, *(reasons.base + changes.cumsum()), reasons.end],
        },
    )
    n_bars = int(np.clip((figure.get_figheight() * 72 - 95) // 17 - 2, 3, _MOST_BARS))
    if len(facts) > n_bars:
        facts[n_bars - 1 :] = [count(len(facts) - n_bars + 1, "other column")]
        changes = np.append(changes[: n_bars - 1], changes[n_bars - 1 :].sum())
    levels = reasons.base + np.append(0, changes.cumsum())
    places, raising = np.arange(len(levels) + 1), colours[reasons.of_class] if colours else theme.accent
    fills = [raising if change > 0 else theme.muted for change in changes]
    axes.barh(places[1:-1], changes, 0.62, levels[:-1], color=fills)
    axes.vlines(levels, places[:-1], places[1:], color=theme.muted, linewidth=0.7)
    axes.plot(levels[[0, -1]], places[[0, -1]], "o", color=theme.text, markersize=7, clip_on=False)

    texts = [reasons.level(reasons.base), *(change_text(schema, it) for it in changes), reasons.level(reasons.end)]
    ends = [levels[0], *np.maximum(levels[:-1], levels[1:]), levels[-1]]
    for place, text, end in zip(places, texts, ends, strict=True):
        colour, weight = (theme.muted, "normal") if 0 < place < places[-1] else (theme.text, "bold")
        label = axes.annotate(text, (end, place), (7, 0), textcoords="offset points", va="center_baseline")
        label.set(color=colour, fontweight=weight, in_layout=False)
    width = figure.get_figwidth() * 72
    names = [first, *(short_name(it, facts, 0.42 * width) for it in facts), last]
    axes.set_yticks(places, names)
    axes.tick_params(axis="y", length=0, labelcolor=theme.text)
    for at in (0, -1):
        axes.get_yticklabels()[at].set_fontweight("bold")
    axes.spines["left"].set_visible(False)
    axes.set_ylim(max(len(places), _FEWEST_SLOTS) - 0.4, -0.6)

    low, high = levels.min(), levels.max()
    span = high - low or abs(high) / 10 or 1
    for_text = min((max(map(text_width, texts)) + 14) / (width - max(map(text_width, names)) - 25), 0.5)
    axes.set_xlim(low - 0.04 * span, high + 1.04 * span * for_text / (1 - for_text))
    if schema.classifies:
        axes.set_xlabel(chance_label(schema, reasons.of_class))
        percent_ticks(axes.xaxis)
        axes.set_xticks(
            [it for it in axes.get_xticks() if max(low - 0.04 * span, 0) <= it <= min(axes.get_xlim()[1], 1)]
        )
    else:
        amount_ticks(schema.target.format, axes.xaxis)
