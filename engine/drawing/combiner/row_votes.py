"""One row before the members: their outputs side by side, and under them what each rule decides.

In the first axes, x is a place in `member_order`, and y a place in `shown_classes`. In the second, x counts rules.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from engine.base.views import Indices
from engine.base.wording import count, percent, rounded_number
from engine.drawing.charts.frame import number_ticks, short, titled_axes
from engine.drawing.colours import ink_on, mix
from engine.drawing.combiner.placing import ABOVE
from engine.drawing.lettering import shortened, text_width, wrap
from engine.drawing.style import SMALLEST_TEXT, Theme, add_legend, state_numbers, style_axes
from engine.evaluate.members.row_votes import RowVotes, RuleDecision
from engine.model.combine import REJECTED

_MOST_NAMED = 12
_MOST_PARTED = 120
_MOST_CLASSES = 12
_ALL_SHOWN = 7
_FAINTEST = 0.02
_TILE_POINTS = 76
_LABEL_POINTS = 110


def member_order(row_votes: RowVotes) -> Indices:
    """Places in `row_votes.members`. Many members are sorted by what they say, so that they form bands."""
    if row_votes.model.adds_steps or len(row_votes.members) <= _MOST_NAMED:
        return np.arange(len(row_votes.members))
    if not row_votes.model.schema.classifies:
        return np.argsort(row_votes.decisions, kind="stable")
    votes = row_votes.decisions.astype(int)
    return np.lexsort((-row_votes.member_outputs[np.arange(len(votes)), votes], votes, -np.bincount(votes)[votes]))


def shown_classes(row_votes: RowVotes) -> Indices:
    """Of many classes: the true one, those that a rule picks, and the others most believed in."""
    belief = row_votes.member_outputs.mean(axis=0)
    if len(belief) <= _ALL_SHOWN:
        return np.arange(len(belief))
    named = np.isin(
        np.arange(len(belief)), [row_votes.truth, *(decided.decision for decided in row_votes.rule_decisions)]
    )
    ranked = np.argsort(-(belief + named), kind="stable")
    strongest = belief if row_votes.model.adds_steps else row_votes.member_outputs.max(axis=0)
    kept = ranked[(named | (strongest >= _FAINTEST))[ranked]][:_MOST_CLASSES]
    return kept[np.argsort(-belief[kept], kind="stable")]


def member_at(row_votes: RowVotes, x: float, y: float) -> int:
    """The member under a point of the first axes."""
    order, member = member_order(row_votes), 0
    if row_votes.model.per_round > 1:
        classes = shown_classes(row_votes)
        member = classes[np.clip(round(y), 0, len(classes) - 1)]
    return int(member + row_votes.members[order[np.clip(round(x), 0, len(order) - 1)]])


def draw_row_votes(
    figure: Figure, theme: Theme, row_votes: RowVotes, colours: Sequence[str], rule: str, title: str, note: str
) -> None:
    """`rule` is the one in use."""
    classifies, order = row_votes.model.schema.classifies, member_order(row_votes)
    n_left_out = len(colours) - len(shown_classes(row_votes)) if classifies else 0
    if n_left_out:
        note += f" Not shown: {count(n_left_out, 'less likely class', 'less likely classes')}."
    titled_axes(figure, theme, title, note).remove()
    outputs = zip(row_votes.model.schema.classes or ["Estimate"], row_votes.member_outputs.T, strict=True)
    state_numbers(figure, [("Tree", row_votes.members + 1), *outputs])
    # As subfigures, so that the tiles also get the width under the class names.
    tile_share = _TILE_POINTS / max(figure.get_figheight() * 72 - 45, 2 * _TILE_POINTS)
    above, below = figure.subfigures(2, squeeze=False, height_ratios=(1 - tile_share, tile_share), hspace=0).flat
    axes = style_axes(above.add_subplot(), theme, "" if classifies else "y")
    width = whole_width = figure.get_figwidth() * 72 - 16
    if classifies:
        width -= _draw_chances(axes, theme, row_votes, order, colours)
        _label_bands(axes, theme, row_votes, order, width)
    else:
        width -= 40
        _draw_numbers(axes, theme, row_votes, order)
    _label_members(axes, row_votes, width)
    tiles = below.add_subplot(xlim=(0, len(row_votes.rule_decisions)), ylim=(0, 1))
    tiles.set_axis_off()
    for place, decided in enumerate(row_votes.rule_decisions):
        is_in_use = decided.rule == rule or len(row_votes.rule_decisions) == 1
        _draw_tile(
            tiles, theme, row_votes, place, decided, colours, is_in_use, whole_width / len(row_votes.rule_decisions) - 7
        )


def _draw_chances(axes: Axes, theme: Theme, row_votes: RowVotes, order: Indices, colours: Sequence[str]) -> float:
    """Returns the width of the class names."""
    classes, empty = shown_classes(row_votes), mix(theme.background, theme.grid, 0.45)
    chances = row_votes.member_outputs[order][:, classes].T
    full = np.array([to_rgb(colours[index]) for index in classes])[:, None]
    fills = to_rgb(empty) + (full - to_rgb(empty)) * chances[:, :, None]
    axes.imshow(np.clip(fills, 0, 1), aspect="auto", interpolation="nearest")
    axes.hlines(np.arange(1, len(classes)) - 0.5, -0.5, len(order) - 0.5, color=theme.background, linewidth=2)
    if len(order) <= _MOST_PARTED:
        gap = 1.5 if len(order) <= 3 * _MOST_NAMED else 0.6
        axes.vlines(np.arange(1, len(order)) - 0.5, -0.5, len(classes) - 0.5, color=theme.background, linewidth=gap)
    for (row, column), chance in np.ndenumerate(chances.round(9) if len(order) <= _MOST_NAMED else np.empty((0, 0))):
        ink = ink_on(mix(empty, colours[int(classes[row])], round(chance, 2))) if chance > 0.1 else theme.muted
        is_vote = row_votes.decisions[order[column]] == classes[row]
        text = "<1%" if 0 < chance < 0.01 else ">99%" if 0.99 < chance < 1 else percent(chance)
        look = {"color": ink, "fontweight": "bold" if is_vote else "normal", "in_layout": False}
        axes.text(column, row, text, look, ha="center", va="center_baseline")
    names = [short(row_votes.model.schema.classes[index], _LABEL_POINTS) for index in classes]
    axes.set_yticks(range(len(classes)), names)
    for label, index in zip(axes.get_yticklabels(), classes, strict=True):
        label.set(color=theme.text, fontweight="bold" if index == row_votes.truth else "normal")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return max(map(text_width, names))


def _label_bands(axes: Axes, theme: Theme, row_votes: RowVotes, order: Indices, width: float) -> None:
    """Above each band of members that pick one class, how many they are."""
    if row_votes.model.adds_steps or len(order) <= _MOST_NAMED:
        return
    start, above = 0, axes.get_xaxis_transform()
    for vote, band in groupby(row_votes.decisions[order]):
        size = len(list(band))
        room = width * size / len(order) - 6
        named = f"{size:,} pick{'s' * (size == 1)} {row_votes.model.schema.classes[int(vote)]}"
        text = shortened(named, room) if room > 70 or text_width(named) < room else f"{size:,}"
        axes.plot([start - 0.3, start + size - 0.7], [1.015] * 2, color=theme.line, transform=above, clip_on=False)
        if text_width(text) <= room + 4:
            axes.text(start + (size - 1) / 2, 1.03, text, color=theme.text, ha="center", va="bottom", transform=above)
        start += size


def _draw_numbers(axes: Axes, theme: Theme, row_votes: RowVotes, order: Indices) -> None:
    numbers, is_running = row_votes.decisions[order], row_votes.model.adds_steps
    size = 8 if len(order) <= _MOST_NAMED else 4 if len(order) <= 150 else 2
    (dots,) = axes.plot(numbers, "o-" if is_running else "o", color=theme.accent, markersize=size, linewidth=1)
    keys = {"After each round" if is_running else "A tree's estimate": dots}
    keys[f"Actual: {row_votes.truth_text}"] = axes.axhline(row_votes.truth, color=theme.text, linewidth=1.2)
    for decided, dashes in zip(() if is_running else row_votes.rule_decisions, ("--", ":"), strict=False):
        keys[decided.title] = axes.axhline(decided.decision, color=theme.muted, linewidth=1.2, linestyle=dashes)
    axes.set(xlim=(-0.5 - len(order) / 100, len(order) * 1.01 - 0.5), ylabel=short(row_votes.model.schema.target.title))
    number_ticks(axes.yaxis)
    add_legend(axes, theme, list(keys.values()), list(keys), ncols=4, **ABOVE)


def _label_members(axes: Axes, row_votes: RowVotes, width: float) -> None:
    model, members = row_votes.model, row_votes.members
    shading = ". The stronger the colour, the higher the chance" if model.schema.classifies else ""
    if model.adds_steps:
        axes.set_xlabel(f"After each round{shading}")
        ticks = [tick for tick in MaxNLocator(8, integer=True).tick_values(0, len(members)) if 1 < tick <= len(members)]
        axes.set_xticks([0, *(tick - 1 for tick in ticks)])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda place, _: f"{place + 1:,.0f}"))
    elif len(members) <= _MOST_NAMED:
        room = width / len(members) - 2
        axes.set_xticks(range(len(members)), ["\n".join(wrap(model.member_title(it), room)) for it in members])
    else:
        axes.set_xticks([])
        axes.set_xlabel(f"{count(len(members), 'tree')}, sorted by what they say{shading}")


def _draw_tile(
    axes: Axes,
    theme: Theme,
    row_votes: RowVotes,
    place: int,
    decided: RuleDecision,
    colours: Sequence[str],
    is_in_use: bool,
    room: float,
) -> None:
    colour, support, title = theme.accent, decided.support, decided.title
    if not row_votes.model.schema.classifies:
        support = f"off by {rounded_number(abs(decided.decision - row_votes.truth))}"
    elif decided.decision == REJECTED:
        colour = theme.muted
    else:
        colour = colours[int(decided.decision)]
        title += " ✓" if decided.decision == row_votes.truth else " ✗"
    edge = theme.text if is_in_use else "none"
    fill, gap = mix(theme.background, colour, 0.25), 2 / (room + 7)
    axes.add_patch(Rectangle((place + gap, 0.02), 1 - 2 * gap, 0.96, fc=fill, ec=edge, linewidth=1.5, clip_on=False))
    answer = "\n".join(wrap(decided.answer, room, bold=True, most_lines=2))
    for height, text, weight in [(0.82, title, "normal"), (0.5, answer, "bold"), (0.18, support, "normal")]:
        look = {"color": theme.text, "fontweight": weight, "fontsize": SMALLEST_TEXT, "in_layout": False}
        axes.text(place + 0.5, height, text, look, ha="center", va="center", linespacing=1.0)
