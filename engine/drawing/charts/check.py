"""A check on new data: the segments then and now, and the rows part by part."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from engine.base.views import Floats, Indices
from engine.base.wording import count
from engine.drawing.charts.frame import amount_ticks, number_ticks, percent_ticks, score_axis, short, titled_axes
from engine.drawing.lettering import wrap
from engine.drawing.style import SMALLEST_TEXT, Theme, add_legend, state_numbers, style_axes
from engine.evaluate.check.chance import MODERATE
from engine.evaluate.check.comparison import Comparison
from engine.evaluate.check.findings import Check, rate_title
from engine.evaluate.check.tables import parts_table, segments_table
from engine.evaluate.measures import RMSE
from engine.evaluate.segments.columns import Sheet

MARK_COLOUR = "#d9590b"
_LINES_PER_INCH, _TEXT_LINES_PER_INCH, _LABELS_PER_INCH = 5.5, 6.5, 3.3


class _Series(NamedTuple):
    """Figures as they are now, beside those that they are compared with."""

    now: Floats
    low: Floats
    high: Floats
    then: Floats
    marks: Indices


def draw_segment_changes(figure: Figure, theme: Theme, check: Check) -> None:
    """Each segment's rate and share."""
    found, then = check.whole, check.whole.then
    blank = np.full(len(then), np.nan)
    shown = _that_fit(figure, found.shares.shares, found.share_marks | found.rate_marks)
    left_out = f" {count(len(then) - len(shown), 'smaller ' + then.kind)} not shown." * (len(then) > len(shown))
    note = f"On {count(found.n_rows, 'row')} of {check.source}.{' Lines are 95% ranges.' * bool(found.rates)}{left_out}"
    panels = _panels(figure, theme, check.verdict, note, 1 + bool(found.rates), is_upright=False)
    shares = _Series(found.shares.shares, blank, blank, then.shares.shares if then.shares else blank, found.share_marks)
    _plot(panels[-1], theme, _Series._make(it[shown] for it in shares), False)
    percent_ticks(panels[-1].xaxis)
    panels[-1].set(xlabel="Share of the rows", xlim=(0, None))
    if rates := found.rates:
        series = _Series(
            rates.rate, rates.low, rates.high, then.rates.expected if then.rates else blank, found.rate_marks
        )
        _rate_axis(_plot(panels[0], theme, _Series._make(it[shown] for it in series), False), found)
    n_lines = min(max(int((figure.get_figheight() - 1.3) * _TEXT_LINES_PER_INCH / len(shown)), 1), 3)
    labels = (f"{then.numbers[at] or '–'}: {then.names[at] or then.rules[at]}" for at in shown.tolist())
    _name_parts(panels, ["\n".join(wrap(it, 32 * figure.get_figwidth(), most_lines=n_lines)) for it in labels], False)
    _add_key(panels[-1], theme, "Then", "Now")
    _state(figure, segments_table(found))


def draw_parts(figure: Figure, theme: Theme, check: Check) -> None:
    """The rate against the one expected, and the score against the original. Without outcomes, the stability index."""
    breakdown = check.breakdown
    assert breakdown is not None
    parts, found = breakdown.parts, breakdown.comparisons
    has_rates, scored = any(it.overall for it in found), next((it for it in found if it.score), None)
    is_upright, n_joined = bool(parts.n_in_order), parts.n_in_order
    note = f"On {count(check.whole.n_rows, 'row')} of {check.source}."
    note += (
        " Lines are 95% ranges." if scored or has_rates else f" The dashed line is at {MODERATE}: below it is stable."
    )
    marks = [it.overall_mark or it.score_mark if has_rates or scored else it.has_shifted for it in found]
    sizes = [it.n_rows for it in found]
    shown = np.arange(len(found)) if is_upright else _that_fit(figure, np.array(sizes), np.array(marks))
    note += f" {count(len(found) - len(shown), 'smaller part')} not shown." * (len(found) > len(shown))
    found, labels = [found[at] for at in shown.tolist()], [parts.labels[at] for at in shown.tolist()]
    panels = _panels(figure, theme, breakdown.summary, note, has_rates + bool(scored) or 1, is_upright)
    if has_rates:
        _rate_axis(_plot(panels[0], theme, _overall_rates(found), is_upright, n_joined), check.whole)
    if scored and scored.score:
        axis, measure = _plot(panels[-1], theme, _scores(found), is_upright, n_joined), scored.score.measure
        score_axis(axis, measure)
        axis.set_label_text(measure.title)
        if measure is RMSE:
            amount_ticks(check.whole.then.schema.target.format, axis)
    if has_rates or scored:
        _add_key(panels[0 if is_upright else -1], theme, "Expected", "Found")
    else:
        axis = _plot(panels[0], theme, _indexes(found), is_upright, n_joined, is_level=True)
        number_ticks(axis)
        axis.set_label_text("Stability index")
        (panels[0].set_ylim if is_upright else panels[0].set_xlim)(0, None)
    _name_parts(panels, [short(label, 90 if is_upright else 130) for label in labels], is_upright)
    _state(figure, parts_table(breakdown))


def _that_fit(figure: Figure, sizes: Floats, marks: Indices) -> Indices:
    """One to a line. Where there are too many, those that changed and then the largest."""
    most = max(int((figure.get_figheight() - 1.3) * _LINES_PER_INCH), 3)
    return np.sort(np.lexsort((-sizes, marks == 0))[:most])


def _overall_rates(parts: Sequence[Comparison]) -> _Series:
    def figures(found: Comparison) -> tuple[float, ...]:
        now, expected = found.overall, found.expected.expected[0] if found.expected else math.nan
        return (*((now.rate[0], now.low[0], now.high[0]) if now else [math.nan] * 3), expected, found.overall_mark)

    return _Series._make(np.array([figures(it) for it in parts]).T)


def _scores(parts: Sequence[Comparison]) -> _Series:
    def figures(found: Comparison) -> tuple[float, ...]:
        now, then = found.score, found.original_score
        own = (now.value, *now.interval) if now else [math.nan] * 3
        return (*own, then.value if then else math.nan, found.score_mark)

    return _Series._make(np.array([figures(it) for it in parts]).T)


def _indexes(parts: Sequence[Comparison]) -> _Series:
    values = np.array([it.stability.value if it.stability else math.nan for it in parts])
    marks = np.array([it.has_shifted for it in parts], np.int64)
    return _Series(values, values * np.nan, values * np.nan, np.full(len(parts), MODERATE), marks)


def _panels(figure: Figure, theme: Theme, title: str, note: str, n_panels: int, is_upright: bool) -> list[Axes]:
    titled_axes(figure, theme, title, note).remove()
    shape = (n_panels, 1) if is_upright else (1, n_panels)
    panels = figure.subplots(*shape, sharex=is_upright, sharey=not is_upright, squeeze=False).ravel()
    return [style_axes(axes, theme, "y" if is_upright else "both") for axes in panels]


def _plot(
    axes: Axes, theme: Theme, series: _Series, is_upright: bool, n_joined: int = 0, is_level: bool = False
) -> Axis:
    """Returns the axis of the figures. The first `n_joined` parts follow one another, and get a line."""
    places = np.arange(len(series.now))

    def plot(among: slice | np.ndarray, values: Floats, **look: Any) -> None:
        axes.plot(*(places[among], values[among])[:: 1 if is_upright else -1], **look)

    if is_level:
        (axes.axhline if is_upright else axes.axvline)(series.then[0], color=theme.muted, lw=1, ls="--")
    else:
        plot(slice(n_joined), series.then, color=theme.muted, lw=1, ls="--")
        plot(slice(None), series.then, **_looks(theme)[0])
    has_range = np.isfinite(series.low) & np.isfinite(series.high)
    ranges = places[has_range], series.low[has_range], series.high[has_range]
    (axes.vlines if is_upright else axes.hlines)(*ranges, color=theme.accent, alpha=0.45, linewidth=1.4)
    plot(slice(n_joined), series.now, color=theme.accent, lw=1.4)
    plot(series.marks == 0, series.now, **_looks(theme)[1])
    plot(series.marks != 0, series.now, **_looks(theme)[2])
    return axes.yaxis if is_upright else axes.xaxis


def _looks(theme: Theme) -> list[dict[str, Any]]:
    # Unclipped, a line without points would make the layout reach for the figure's corner.
    dot: dict[str, Any] = {"ls": "", "marker": "o", "ms": 5.5, "clip_on": False, "in_layout": False}
    changed = {"color": MARK_COLOUR, "marker": "D"}
    return [dot | {"color": theme.muted, "mfc": theme.background}, dot | {"color": theme.accent}, dot | changed]


def _add_key(axes: Axes, theme: Theme, then: str, now: str) -> None:
    keys: list[Artist] = [Line2D([], [], **look) for look in _looks(theme)]
    placing = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 3, "borderaxespad": 0.2, "columnspacing": 1}
    legend = add_legend(axes, theme, keys, [then, now, "Beyond chance"], handlelength=1, handletextpad=0.3, **placing)
    # It may be wider than its panel, which the layout would then narrow. A blank title keeps its room.
    legend.set_in_layout(False)
    axes.set_title(" ")


def _rate_axis(axis: Axis, found: Comparison) -> None:
    schema = found.then.schema
    axis.set_label_text(short(rate_title(found), 120))
    if schema.classifies:
        percent_ticks(axis)
    else:
        amount_ticks(schema.target.format, axis)
        axis.get_major_locator().set_params(nbins=4)  # type: ignore[call-arg]


def _name_parts(panels: Sequence[Axes], labels: Sequence[str], is_upright: bool) -> None:
    """Of parts that follow one another, every second or third where there is no room for all."""
    if is_upright:
        width = panels[0].figure.bbox.width / panels[0].figure.dpi
        step = math.ceil(len(labels) / max((width - 1) * _LABELS_PER_INCH, 1))
        places, shown = range(0, len(labels), step), labels[::step]
        is_crowded = len(shown) * (max(map(len, shown)) + 1) * SMALLEST_TEXT / 130 > width - 1
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        panels[-1].set_xticks(places, shown, **slant)
        panels[-1].set_xlim(-0.5, len(labels) - 0.5)
    else:
        panels[0].set_yticks(range(len(labels)), labels)
        panels[0].set_ylim(len(labels) - 0.5, -0.5)


def _state(figure: Figure, table: Sheet) -> None:
    state_numbers(figure, [(it.title, list(map(it.value, range(table.n_rows)))) for it in table.columns])
