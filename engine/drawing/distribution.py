"""How the outcome varies along one column: the rate or the mean of each interval or category, or its classes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from engine.base.views import Floats, Indices
from engine.base.wording import count, percent
from engine.data.schema import Column, Kind
from engine.drawing.charts.frame import amount_ticks, percent_ticks, say_instead, short
from engine.drawing.colours import Theme, class_colours
from engine.drawing.style import Numbers, state_numbers, style_axes
from engine.model.questions import Split
from engine.model.rates import ratio

_BINS = 30
_TAILS = 0.002
"""So many rows at each end are counted in the outermost bins, so that an outlier does not flatten the rest."""
_BAR_INCHES = 0.17
_BUTTON_INCHES = 0.2
_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Distribution:
    """One bar per interval between `edges`, or else per level of the column. The last bar is the missing values."""

    column: Column
    target: Column
    edges: Floats | None
    counts: Floats
    """Bars by classes. One column for a numeric target."""
    means: Floats
    """Weighted: the rate of `focus`, or the mean of a numeric target. NaN for an empty bar."""
    overall: float = math.nan
    """The same for all the bars together."""
    focus: int | None = None
    shows_classes: bool = False
    """Whether no one class was asked for. `focus` is then the rarest that occurs."""

    @property
    def shows_rate(self) -> bool:
        return self.focus is not None and not self.shows_classes

    @property
    def measure(self) -> str:
        """What `means` are."""
        return f"Mean {self.target.title}" if self.focus is None else f"Rate of {self.target.labels[self.focus]}"

    @property
    def rows(self) -> Floats:
        return self.counts.sum(axis=1)

    @property
    def levels_present(self) -> Indices:
        return np.flatnonzero(self.rows[:-1] > 0)

    def round_value_near(self, value: float) -> float:
        """With no more digits than a click on the chart can mean."""
        assert self.edges is not None
        span = float(self.edges[-1] - self.edges[0])
        if self.column.kind is Kind.DATE or self.column.is_clock:
            return value // _date_unit(span) * _date_unit(span)
        return round(value, -math.floor(math.log10(span / 30)))


def distribution_of(
    column: Column,
    values: Floats,
    target_column: Column,
    target: Floats,
    sizes: Floats | None = None,
    weights: Floats | None = None,
    focus: int | None = None,
) -> Distribution:
    """`values` and `target` are encoded. `sizes` is how many rows each stands for, and `weights` how much it counts."""
    known, sizes = ~np.isnan(values), np.ones(len(values)) if sizes is None else sizes
    edges = None if column.has_levels else _edges(values[known])
    n_bars = (len(column.levels) if edges is None else len(edges) - 1) + 1
    bars = np.full(len(values), n_bars - 1)
    bars[known] = values[known] if edges is None else np.searchsorted(edges[1:-1], values[known])
    n_outputs = len(target_column.levels) or 1
    cells = bars * n_outputs + (target.astype(int) if target_column.has_levels else 0)
    counts = np.bincount(cells, sizes, n_bars * n_outputs).reshape(n_bars, n_outputs).astype(float)
    shows_classes = target_column.has_levels and focus is None
    if shows_classes:
        focus = int(np.where(counts.any(axis=0), counts.sum(axis=0), np.inf).argmin())
    weights, outcome = sizes if weights is None else weights, target if focus is None else target == focus
    sums, totals = (np.bincount(bars, it, n_bars).astype(float) for it in (weights * outcome, weights))
    overall = float(ratio(sums.sum(), totals.sum()))
    return Distribution(column, target_column, edges, counts, ratio(sums, totals), overall, focus, shows_classes)


def draw_distribution(
    figure: Figure,
    theme: Theme,
    distribution: Distribution,
    colours: Mapping[str, str] | None = None,
    split: Split | None = None,
) -> None:
    """With `split`, lines show where it parts the rows."""
    axes = style_axes(figure.add_subplot(), theme)
    if split:  # such a chart has no title, so the window's menu button would lie on its corner
        figure.set_layout_engine("constrained", rect=(0, 0, 1 - _BUTTON_INCHES / figure.get_figwidth(), 1))
    palette = class_colours(distribution.target.labels, colours)
    state_numbers(figure, _numbers(distribution))
    if distribution.edges is None:
        _draw_levels(axes, theme, distribution, palette, split, figure.get_figheight())
    elif not distribution.rows[:-1].any():
        say_instead(axes, theme, "Every value is missing here.")
    else:
        _draw_histogram(axes, theme, distribution, distribution.edges, palette, figure.get_size_inches())
        of_whole_numbers = (distribution.edges % 1 == 0.5).all()
        for threshold in split.questions[0].keys[:-1] if split else ():
            place = math.floor(threshold) + 0.5 if of_whole_numbers else threshold  # between two bars, not through one
            axes.axvline(place, color=theme.text, linewidth=1.2, linestyle=(0, (4, 2)))


def _date_unit(span: float) -> int:
    return next((unit for unit in (_DAY, 3600, 60) if span > 6 * unit), 1)


def _numbers(distribution: Distribution) -> Numbers:
    """A row for each bar that has rows."""
    column, edges, target = distribution.column, distribution.edges, distribution.target
    bars, columns = np.flatnonzero(distribution.rows > 0), list[tuple[object, Sequence[object]]]()
    if edges is None:
        columns.append((column.title, [*column.labels, "(missing)"]))
    else:
        is_plain = column.kind is Kind.NUMBER and not column.is_clock
        ends = [edge if is_plain else column.text(round(edge)) for edge in edges.tolist()]
        columns += [(f"{column.title} from", [*ends[:-1], "(missing)"]), ("To", [*ends[1:], ""])]
    columns.append(("Rows", distribution.rows.tolist()))
    if len(target.labels) > 1:
        columns += zip(target.labels, distribution.counts.T.tolist(), strict=True)
    if not distribution.shows_classes:
        columns.append((distribution.measure, distribution.means.tolist()))
    return [(title, [values[bar] for bar in bars.tolist()]) for title, values in columns]


def _edges(values: Floats) -> Floats:
    if not len(values):
        return np.array([0.0, 1.0])
    low, high = np.quantile(values, (_TAILS, 1 - _TAILS), method="nearest").tolist()
    if low == high:
        low, high = float(values.min()), float(values.max())
    if high - low < 1e6 and (values == np.rint(values)).all() and abs(high) < 1e15:
        # Every bin holds equally many whole numbers, or the bars would look like a comb.
        step = np.ceil((high - low + 1) / _BINS)
        return np.arange(low - 0.5, high + step, step)
    margin = (abs(low) or 1.0) / 10 if low == high else 0.0
    return np.linspace(low / 2 - margin, high / 2 + margin, _BINS + 1) * 2  # halved, so that the span can't overflow


def _draw_histogram(
    axes: Axes, theme: Theme, distribution: Distribution, edges: Floats, palette: Sequence[str], size: np.ndarray
) -> None:
    inches, figure_height = size
    column, counts = distribution.column, distribution.counts[:-1]
    gap = np.diff(edges) * 0.06
    if distribution.shows_classes:
        _stack(axes, edges[:-1] + gap, edges[1:] - gap, counts, palette, upright=True)
        axes.set_ylim(bottom=0)
        axes.set_ylabel("Rows")
    else:
        areas = 4 + 70 * counts.sum(axis=1) / counts.sum(axis=1).max()
        colour = theme.accent if distribution.focus is None else palette[distribution.focus]
        axes.scatter(edges[:-1] + np.diff(edges) / 2, distribution.means[:-1], areas, colour, linewidths=0, zorder=3)
        axes.axhline(distribution.overall, color=theme.line, linewidth=1)
        axes.set_ylabel(short(distribution.measure, 48 * figure_height))
    amount_ticks(column.format, axes.xaxis)
    amount_ticks(distribution.target.format, axes.yaxis)
    if distribution.shows_rate:
        percent_ticks(axes.yaxis)
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], integer=distribution.shows_classes))
    n_ticks = max(2, int(inches * 8 / (len(column.text(float(np.rint(edges[-1])))[:12]) + 5)))
    axes.xaxis.set_major_locator(MaxNLocator(n_ticks, steps=[1, 2, 5, 10]))
    if column.kind is Kind.DATE or column.is_clock:
        unit = _date_unit(edges[-1] - edges[0])
        axes.set_xticks(np.linspace(edges[0], edges[-1], 7)[1::2] // unit * unit)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: column.text(seconds)))
    missing = ""
    if distribution.rows[-1] >= 0.5:
        their_rate = f": {percent(distribution.means[-1])}" if distribution.shows_rate else ""
        missing = f" ({distribution.rows[-1]:,.0f} missing{their_rate})"
    axes.set_xlabel(short(column.title, 30 * inches if missing else 50 * inches) + missing)


def _draw_levels(
    axes: Axes,
    theme: Theme,
    distribution: Distribution,
    palette: Sequence[str],
    split: Split | None,
    inches: float,
) -> None:
    """The commonest levels that there is room for, branch by branch."""
    column, rows = distribution.column, distribution.rows
    present = np.flatnonzero(rows > 0)
    room = max(3, int((inches - 0.5) / _BAR_INCHES))
    bars = np.sort(present[np.argsort(-rows[present], kind="stable")[:room]])
    branch_of: dict[float, int] = {}
    if split and (question := split.questions[0]).exact:
        branch_of = dict(zip(question.keys, question.branches, strict=True))
        if split.missing >= 0 and len(split.questions) == 1:
            branch_of[len(rows) - 1] = split.missing
    branches = np.array([branch_of.get(bar, len(rows)) for bar in bars.tolist()])
    bars, places = bars[np.argsort(branches, kind="stable")], np.arange(len(bars), dtype=float)
    if distribution.shows_classes:
        _stack(axes, places - 0.36, places + 0.36, distribution.counts[bars], palette, upright=False)
        axes.set_xlim(left=0)
        title = "Rows"
    else:
        areas = 14 + 70 * rows[bars] / rows.max()
        colour = theme.accent if distribution.focus is None else palette[distribution.focus]
        axes.scatter(distribution.means[bars], places, areas, colour, linewidths=0, zorder=3)
        axes.axvline(distribution.overall, color=theme.line, linewidth=1)
        axes.grid(axis="y", color=theme.grid)
        axes.margins(x=0.1)
        title = short(distribution.measure, 100)
    for place in np.flatnonzero(np.diff(np.sort(branches))):
        axes.axhline(place + 0.5, color=theme.text, linewidth=1, linestyle=(0, (4, 2)))
    width = 25 * axes.figure.bbox.width / axes.figure.dpi
    labels = [short(column.labels[bar], width) if bar < len(column.levels) else "(missing)" for bar in bars]
    axes.set_yticks(places, labels)
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(bars) - 0.4, -0.6)
    amount_ticks(distribution.target.format, axes.xaxis)
    if distribution.shows_rate:
        percent_ticks(axes.xaxis)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], integer=distribution.shows_classes))
    left_out = len(present) - len(bars)
    if left_out:  # too long to centre in a narrow panel, so it runs on under the labels
        axes.set_xlabel(f"{title} ({count(left_out, 'value')} not shown)", loc="right")
    else:
        axes.set_xlabel(title)


def _stack(axes: Axes, starts: Floats, ends: Floats, counts: Floats, palette: Sequence[str], upright: bool) -> None:
    """All the bars as one artist, which draws in a fraction of the time of one each."""
    bars, classes = np.nonzero(counts)
    tops = counts.cumsum(axis=1)[bars, classes]
    bottoms = tops - counts[bars, classes]
    across = np.column_stack([starts[bars], starts[bars], ends[bars], ends[bars]])
    along = np.column_stack([bottoms, tops, tops, bottoms])
    corners = np.stack([across, along] if upright else [along, across], axis=2)
    axes.add_collection(PolyCollection(list(corners), facecolors=np.array(palette)[classes].tolist(), linewidths=0))
    axes.autoscale_view()
