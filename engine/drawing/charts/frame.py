"""What the charts of a model's quality share: a title, a footnote, and ticks that read well."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from engine.base.wording import quoted, rounded_number
from engine.data.number_format import POINTS, NumberFormat, Style
from engine.data.schema import Column, Kind, Schema
from engine.drawing.lettering import shortened
from engine.drawing.style import SMALLEST_TEXT, Theme, style_axes
from engine.evaluate.measures import Measure
from engine.evaluate.validation import Validation
from engine.evaluate.verdict import ROWS_TESTED

_TITLE_SIZE = 10.5


def titled_axes(figure: Figure, theme: Theme, title: str, note: str = "", grid: str = "") -> Axes:
    """The note goes with the chart wherever it is pasted, so it says which rows the figures come from."""
    figure.get_layout_engine().set(w_pad=0.08, h_pad=0.06)  # type: ignore[union-attr, call-arg]
    left: dict[str, Any] = {"x": 0.012, "ha": "left"}
    _let_wrap(figure.suptitle(title, color=theme.text, fontsize=_TITLE_SIZE, fontweight="bold", **left))
    if note:
        _let_wrap(figure.supxlabel(note, color=theme.muted, fontsize=SMALLEST_TEXT, **left))
    return style_axes(figure.add_subplot(), theme, grid)


def say_instead(axes: Axes, theme: Theme, message: str) -> None:
    axes.set_axis_off()
    _let_wrap(axes.text(0.5, 0.5, message, color=theme.muted, ha="center", va="center", transform=axes.transAxes))


def _let_wrap(text: Text) -> None:
    """To wrap, matplotlib measures a pair of dollar signs as mathematics, even where `parse_math` is off."""
    measure = text._get_rendered_text_width  # type: ignore[attr-defined]
    text._get_rendered_text_width = lambda line: measure(line.replace("$", r"\$"))  # type: ignore[attr-defined]
    text.set_wrap(True)


def tested_on(validation: Validation) -> str:
    return f"On {ROWS_TESTED[validation.method]}{', weighted' if validation.is_weighted else ''}."


def short(name: str, width: float = 130) -> str:
    """A user's name, no wider than so many points."""
    return shortened(name, width)


def chance_label(schema: Schema, of_class: int) -> str:
    """A class such as "yes" says nothing on a slide without its target."""
    return f"Chance that {short(schema.target.title, 150)} is {quoted(short(schema.classes[of_class]))}"


def percent_ticks(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 9) + 0:g}%"))


def number_ticks(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: rounded_number(value + 0.0, 10).replace("-", "−")))


def amount_ticks(form: NumberFormat, *axes: Axis) -> None:
    """With a currency or a percent sign. A longer unit would crowd them."""
    unit = form.shown_unit
    is_short = unit in ("%", POINTS) or len(unit) == 1
    number_ticks(*axes)
    if is_short or form.is_year:
        bare = replace(form, style=Style(unit if is_short else ""))
        for axis in axes:
            axis.set_major_formatter(FuncFormatter(lambda value, _: bare.rounded(value + 0.0, 10).replace("-", "−")))


def column_ticks(axis: Axis, column: Column, low: float, high: float) -> None:
    """For a column of numbers, dates or times, whose encoded values on show run from `low` to `high`."""
    if column.kind is Kind.DATE or column.is_clock:
        unit = next((unit for unit in (86_400, 60) if high - low > 6 * unit), 1)
        moments = np.unique(np.linspace(low, high, 7)[1:-1] // unit * unit)
        axis.set_ticks(moments, [column.text(moment) for moment in moments])
    else:
        amount_ticks(column.format, axis)


def score_axis(axis: Axis, measure: Measure) -> None:
    axis.set_label_text(measure.title + (" (lower is better)" if measure.lower_is_better else ""))
    (percent_ticks if measure.is_share else number_ticks)(axis)


def leaves_axis(axes: Axes, most: float, title: str = "Leaves") -> None:
    axes.set_xlabel(title)
    if most > 20:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if most < 1000 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}" if value >= 1 else ""))
