"""ROC, gains, lift and the decision threshold: how well the probabilities sort the rows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.base.wording import percent, quoted
from engine.drawing.charts.frame import number_ticks, percent_ticks, say_instead, short, tested_on, titled_axes
from engine.drawing.style import Theme, add_legend, class_colours, state_numbers
from engine.evaluate.curves import Curves, cuts
from engine.evaluate.metrics import Ranking
from engine.evaluate.validation import Validation

_MOST_OTHERS = 40
_UNIT = (-0.015, 1.015)


def draw_roc(figure: Figure, theme: Theme, curves: Curves, of_class: int, colours: Sequence[str]) -> None:
    """The other classes, if there are several, are drawn faintly behind."""
    axes = _axes_for(figure, theme, "ROC curve", curves, of_class)
    if axes is None:
        return
    others = [it for index, it in enumerate(curves.rankings) if index != of_class and it.is_defined]
    faint = [
        axes.plot(other.false_alarm_rate, other.recall, color=theme.line, linewidth=0.8)[0]
        for other in (others[:_MOST_OTHERS] if len(curves.rankings) > 2 else [])
    ]
    ranking = curves.rankings[of_class]
    (chance,) = axes.plot([0, 1], [0, 1], color=theme.muted, linestyle=":", linewidth=1)
    state_numbers(figure, {"Other rows picked": ranking.false_alarm_rate, "Share of the class found": ranking.recall})
    axes.fill_between(ranking.false_alarm_rate, ranking.recall, color=colours[of_class], alpha=0.1, linewidth=0)
    (line,) = axes.plot(ranking.false_alarm_rate, ranking.recall, color=colours[of_class], linewidth=2)
    labels = [f"AUC {curves.aucs[of_class]:.3f}", "Chance", *["Other classes"][: len(faint)]]
    add_legend(axes, theme, [line, chance, *faint[:1]], labels, loc="lower right")
    axes.set(xlim=_UNIT, ylim=_UNIT, xlabel="Other rows picked by mistake", ylabel="Share of the class found")
    percent_ticks(axes.xaxis, axes.yaxis)


def draw_gains(figure: Figure, theme: Theme, curves: Curves, of_class: int, colours: Sequence[str]) -> None:
    axes = _axes_for(figure, theme, "Gains", curves, of_class)
    if axes is None:
        return
    ranking = curves.rankings[of_class]
    state_numbers(figure, {"Rows picked": ranking.picked_share, "Share of the class found": ranking.recall})
    (ideal,) = axes.plot([0, ranking.rate, 1], [0, 1, 1], color=theme.line, linestyle="--", linewidth=1)
    (chance,) = axes.plot([0, 1], [0, 1], color=theme.muted, linestyle=":", linewidth=1)
    (line,) = axes.plot(ranking.picked_share, ranking.recall, color=colours[of_class], linewidth=2)
    add_legend(axes, theme, [line, ideal, chance], ["This model", "Perfect", "Chance"], loc="lower right")
    axes.set(xlim=_UNIT, ylim=_UNIT, xlabel="Rows picked, likeliest first", ylabel="Share of the class found")
    percent_ticks(axes.xaxis, axes.yaxis)


def draw_lift(figure: Figure, theme: Theme, curves: Curves, of_class: int, colours: Sequence[str]) -> None:
    axes = _axes_for(figure, theme, "Lift", curves, of_class)
    if axes is None:
        return
    shares = np.linspace(0.02, 1, 99)
    lift = curves.rankings[of_class].gains(shares) / shares
    state_numbers(figure, {"Rows picked": shares, "Lift": lift})
    chance = axes.axhline(1, color=theme.muted, linestyle=":", linewidth=1)
    (line,) = axes.plot(shares, lift, color=colours[of_class], linewidth=2)
    add_legend(axes, theme, [line, chance], ["This model", "Chance"], loc="upper right")
    axes.set(
        xlim=_UNIT, ylim=(0, lift.max() * 1.2), xlabel="Rows picked, likeliest first", ylabel="Times the usual rate"
    )
    percent_ticks(axes.xaxis)
    number_ticks(axes.yaxis)


def draw_threshold(
    figure: Figure, theme: Theme, validation: Validation, ranking: Ranking, of_class: int, threshold: float
) -> None:
    axes = titled_axes(figure, theme, "What each threshold would do", tested_on(validation), "y")
    thresholds = np.linspace(0, 1, 401)[1:-1]
    at, names = cuts(ranking, of_class, thresholds), ["Recall", "Precision", "F1", "Accuracy"]
    measures = (at.recall, at.precision, at.f1, at.accuracy)
    state_numbers(figure, {"Threshold": thresholds, **dict(zip(names, measures, strict=True))})
    lines = [
        axes.plot(thresholds, scores, color=colour, linewidth=1.8, linestyle=style)[0]
        for scores, colour, style in zip(
            measures,
            (*class_colours(names[:3]), theme.muted),
            ("-", "-", "-", ":"),
            strict=True,
        )
    ]
    marker = axes.axvline(threshold, color=theme.text, linewidth=1)
    placing = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 5, "borderaxespad": 0.2, "columnspacing": 1.2}
    add_legend(axes, theme, [*lines, marker], [*names, f"{100 * threshold:.4g}%"], **placing)
    axes.set(xlim=(0, 1), ylim=_UNIT, xlabel=f"Chance needed to predict {quoted(short(validation.classes[of_class]))}")
    percent_ticks(axes.xaxis, axes.yaxis)


def _axes_for(figure: Figure, theme: Theme, title: str, curves: Curves, of_class: int) -> Axes | None:
    name = quoted(short(curves.validation.classes[of_class]))
    axes = titled_axes(figure, theme, f"{title} for {name}", tested_on(curves.validation), "both")
    ranking = curves.rankings[of_class]
    if ranking.is_defined:
        return axes
    say_instead(axes, theme, f"{percent(ranking.rate)} of these rows are {name}, so there is nothing to sort.")
    return None
