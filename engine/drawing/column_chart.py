"""One column of a table against the target, before any model is grown."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from engine.data.dataset import MOST_CLASSES, classifies
from engine.data.encoding import describe_column, encode_column, kind_of
from engine.data.schema import Column, Kind
from engine.drawing.charts.frame import short
from engine.drawing.colours import Theme, class_colours
from engine.drawing.distribution import Distribution, distribution_of, draw_distribution
from engine.drawing.style import add_legend

_MOST_IN_LEGEND = 12


def distribution_in(values: pd.Series, target: pd.Series, dress: Callable[[Column], Column]) -> Distribution | None:
    """None if there are no rows, or too many categories to draw. Rows without a target are left out.

    `dress` gives a column its labels and its format.
    """
    has_levels = kind_of(values) in (Kind.CATEGORY, Kind.ORDERED)
    if len(values) == 0 or (has_levels and _are_many(values, 5000)):
        return None
    column = dress(describe_column(str(values.name), values))
    is_amount = not classifies(target)
    if (values.name == target.name and is_amount) or (not is_amount and _are_many(target, MOST_CLASSES)):
        outcome, answers = Column("", Kind.CATEGORY, ("",)), np.zeros(len(values))
    else:
        outcome = dress(describe_column(str(target.name), target, Kind.NUMBER if is_amount else Kind.CATEGORY))
        answers = encode_column(outcome, target)
    encoded = encode_column(column, values)
    usable = np.isfinite(answers) & ~np.isinf(encoded)
    return distribution_of(column, encoded[usable], outcome, answers[usable]) if usable.any() else None


def draw_column(figure: Figure, theme: Theme, distribution: Distribution, colours: Mapping[str, str]) -> None:
    draw_distribution(figure, theme, distribution, colours)
    classes = distribution.target.labels
    if 1 < len(classes) <= _MOST_IN_LEGEND:
        patches = [Patch(facecolor=colour) for colour in class_colours(classes, colours)]
        labels = [short(label, 62) for label in classes]
        across = 3 if max(map(len, labels)) < 10 else 2
        title = short(distribution.target.title, 160)
        placing = {"loc": "outside upper center", "handlelength": 0.9, "columnspacing": 1, "handletextpad": 0.4}
        add_legend(figure, theme, patches, labels, ncols=across, title=title, **placing).get_title().set(
            color=theme.muted
        )


def _are_many(series: pd.Series, most: int) -> bool:
    return series.iloc[: 4 * most].nunique() > most or series.nunique() > most
