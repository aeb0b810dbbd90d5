"""One row before the members: their opinions side by side, and under them what each rule decides.

In the first axes, x is a place in `member_order`, and y a place in `shown_classes`. In the second, x counts rulings.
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
from engine.drawing.style import SMALLEST_TEXT, Theme, add_legend, style_axes
from engine.evaluate.members.hearing import Hearing, Ruling
from engine.model.combine import REJECTED

_MOST_NAMED = 12
_MOST_PARTED = 120
_MOST_CLASSES = 12
_ALL_SHOWN = 7
_FAINTEST = 0.02
_TILE_POINTS = 76
_LABEL_POINTS = 110


def member_order(hearing: Hearing) -> Indices:
    """Places in `hearing.members`. Many members are sorted by what they say, so that they form bands."""
    if hearing.model.adds_steps or len(hearing.members) <= _MOST_NAMED:
        return np.arange(len(hearing.members))
    if not hearing.model.schema.classifies:
        return np.argsort(hearing.decisions, kind="stable")
    votes = hearing.decisions.astype(int)
    return np.lexsort((-hearing.opinions[np.arange(len(votes)), votes], votes, -np.bincount(votes)[votes]))


def shown_classes(hearing: Hearing) -> Indices:
    """Of many classes: the true one, those that a rule picks, and the others most believed in."""
    belief = hearing.opinions.mean(axis=0)
    if len(belief) <= _ALL_SHOWN:
        return np.arange(len(belief))
    named = np.isin(np.arange(len(belief)), [hearing.truth, *(ruling.decision for ruling in hearing.rulings)])
    ranked = np.argsort(-(belief + named), kind="stable")
    strongest = belief if hearing.model.adds_steps else hearing.opinions.max(axis=0)
    kept = ranked[(named | (strongest >= _FAINTEST))[ranked]][:_MOST_CLASSES]
    return kept[np.argsort(-belief[kept], kind="stable")]


def member_at(hearing: Hearing, x: float, y: float) -> int:
    """The member under a point of the first axes."""
    order, member = member_order(hearing), 0
    if hearing.model.per_round > 1:
        classes = shown_classes(hearing)
        member = classes[np.clip(round(y), 0, len(classes) - 1)]
    return int(member + hearing.members[order[np.clip(round(x), 0, len(order) - 1)]])


def draw_hearing(
    figure: Figure, theme: Theme, hearing: Hearing, colours: Sequence[str], rule: str, title: str, note: str
) -> None:
    """`rule` is the one in use."""
    classifies, order = hearing.model.schema.classifies, member_order(hearing)
    n_left_out = len(colours) - len(shown_classes(hearing)) if classifies else 0
    if n_left_out:
        note += f" Not shown: {count(n_left_out, 'less likely class', 'less likely classes')}."
    titled_axes(figure, theme, title, note).remove()
    # As subfigures, so that the tiles also get the width under the class names.
    tile_share = _TILE_POINTS / max(figure.get_figheight() * 72 - 45, 2 * _TILE_POINTS)
    above, below = figure.subfigures(2, squeeze=False, height_ratios=(1 - tile_share, tile_share), hspace=0).flat
    axes = style_axes(above.add_subplot(), theme, "" if classifies else "y")
    width = whole_width = figure.get_figwidth() * 72 - 16
    if classifies:
        width -= _draw_chances(axes, theme, hearing, order, colours)
        _label_bands(axes, theme, hearing, order, width)
    else:
        width -= 40
        _draw_numbers(axes, theme, hearing, order)
    _label_members(axes, hearing, width)
    tiles = below.add_subplot(xlim=(0, len(hearing.rulings)), ylim=(0, 1))
    tiles.set_axis_off()
    for place, ruling in enumerate(hearing.rulings):
        is_in_use = ruling.rule == rule or len(hearing.rulings) == 1
        _draw_tile(tiles, theme, hearing, place, ruling, colours, is_in_use, whole_width / len(hearing.rulings) - 7)


def _draw_chances(axes: Axes, theme: Theme, hearing: Hearing, order: Indices, colours: Sequence[str]) -> float:
    """Returns the width of the class names."""
    classes, empty = shown_classes(hearing), mix(theme.background, theme.grid, 0.45)
    chances = hearing.opinions[order][:, classes].T
    full = np.array([to_rgb(colours[index]) for index in classes])[:, None]
    fills = to_rgb(empty) + (full - to_rgb(empty)) * chances[:, :, None]
    axes.imshow(np.clip(fills, 0, 1), aspect="auto", interpolation="nearest")
    axes.hlines(np.arange(1, len(classes)) - 0.5, -0.5, len(order) - 0.5, color=theme.background, linewidth=2)
    if len(order) <= _MOST_PARTED:
        gap = 1.5 if len(order) <= 3 * _MOST_NAMED else 0.6
        axes.vlines(np.arange(1, len(order)) - 0.5, -0.5, len(classes) - 0.5, color=theme.background, linewidth=gap)
    for (row, column), chance in np.ndenumerate(chances.round(9) if len(order) <= _MOST_NAMED else np.empty((0, 0))):
        ink = ink_on(mix(empty, colours[int(classes[row])], round(chance, 2))) if chance > 0.1 else theme.muted
        is_vote = hearing.decisions[order[column]] == classes[row]
        text = "<1%" if 0 < chance < 0.01 else ">99%" if 0.99 < chance < 1 else percent(chance)
        look = {"color": ink, "fontweight": "bold" if is_vote else "normal", "in_layout": False}
        axes.text(column, row, text, look, ha="center", va="center_baseline")
    names = [short(hearing.model.schema.classes[index], _LABEL_POINTS) for index in classes]
    axes.set_yticks(range(len(classes)), names)
    for label, index in zip(axes.get_yticklabels(), classes, strict=True):
        label.set(color=theme.text, fontweight="bold" if index == hearing.truth else "normal")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return max(map(text_width, names))


def _label_bands(axes: Axes, theme: Theme, hearing: Hearing, order: Indices, width: float) -> None:
    """Above each band of members that pick one class, how many they are."""
    if hearing.model.adds_steps or len(order) <= _MOST_NAMED:
        return
    start, above = 0, axes.get_xaxis_transform()
    for vote, band in groupby(hearing.decisions[order]):
        size = len(list(band))
        room = width * size / len(order) - 6
        named = f"{size:,} pick{'s' * (size == 1)} {hearing.model.schema.classes[int(vote)]}"
        text = shortened(named, room) if room > 70 or text_width(named) < room else f"{size:,}"
        axes.plot([start - 0.3, start + size - 0.7], [1.015] * 2, color=theme.line, transform=above, clip_on=False)
        if text_width(text) <= room + 4:
            axes.text(start + (size - 1) / 2, 1.03, text, color=theme.text, ha="center", va="bottom", transform=above)
        start += size


def _draw_numbers(axes: Axes, theme: Theme, hearing: Hearing, order: Indices) -> None:
    numbers, is_running = hearing.decisions[order], hearing.model.adds_steps
    size = 8 if len(order) <= _MOST_NAMED else 4 if len(order) <= 150 else 2
    (dots,) = axes.plot(numbers, "o-" if is_running else "o", color=theme.accent, markersize=size, linewidth=1)
    keys = {"After each round" if is_running else "A tree's estimate": dots}
    keys[f"Actual: {hearing.truth_text}"] = axes.axhline(hearing.truth, color=theme.text, linewidth=1.2)
    for ruling, dashes in zip(() if is_running else hearing.rulings, ("--", ":"), strict=False):
        keys[ruling.title] = axes.axhline(ruling.decision, color=theme.muted, linewidth=1.2, linestyle=dashes)
    axes.set(xlim=(-0.5 - len(order) / 100, len(order) * 1.01 - 0.5), ylabel=short(hearing.model.schema.target.name))
    number_ticks(axes.yaxis)
    add_legend(axes, theme, list(keys.values()), list(keys), ncols=4, **ABOVE)


def _label_members(axes: Axes, hearing: Hearing, width: float) -> None:
    model, members = hearing.model, hearing.members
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
    hearing: Hearing,
    place: int,
    ruling: Ruling,
    colours: Sequence[str],
    is_in_use: bool,
    room: float,
) -> None:
    colour, support, title = theme.accent, ruling.support, ruling.title
    if not hearing.model.schema.classifies:
        support = f"off by {rounded_number(abs(ruling.decision - hearing.truth))}"
    elif ruling.decision == REJECTED:
        colour = theme.muted
    else:
        colour = colours[int(ruling.decision)]
        title += " ✓" if ruling.decision == hearing.truth else " ✗"
    edge = theme.text if is_in_use else "none"
    fill, gap = mix(theme.background, colour, 0.25), 2 / (room + 7)
    axes.add_patch(Rectangle((place + gap, 0.02), 1 - 2 * gap, 0.96, fc=fill, ec=edge, linewidth=1.5, clip_on=False))
    answer = "\n".join(wrap(ruling.answer, room, bold=True, most_lines=2))
    for height, text, weight in [(0.82, title, "normal"), (0.5, answer, "bold"), (0.18, support, "normal")]:
        look = {"color": theme.text, "fontweight": weight, "fontsize": SMALLEST_TEXT, "in_layout": False}
        axes.text(place + 0.5, height, text, look, ha="center", va="center", linespacing=1.0)
