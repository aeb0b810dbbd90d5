"""The errors of a numeric prediction. A residual is the actual value less the predicted one."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.base.views import Floats
from engine.drawing.charts.frame import amount_ticks, percent_ticks, short, tested_on, titled_axes
from engine.drawing.style import Theme, state_numbers
from engine.evaluate.validation import Validation

_MOST_POINTS = 3000
_MOST_BINNED = 50_000


def draw_actual_against_predicted(figure: Figure, theme: Theme, validation: Validation, target: str) -> None:
    axes, truth, predicted = _scatter_axes(figure, theme, "Actual against predicted", validation)
    ends = [min(truth.min(), predicted.min()), max(truth.max(), predicted.max())]
    axes.plot(ends, ends, color=theme.muted, linewidth=1, linestyle=":")
    _dots(axes, theme, predicted, truth)
    axes.set(xlabel=f"Predicted {short(target)}", ylabel=f"Actual {short(target)}")


def draw_residuals(figure: Figure, theme: Theme, validation: Validation, target: str) -> None:
    axes, truth, predicted = _scatter_axes(figure, theme, "Residuals", validation)
    axes.axhline(0, color=theme.muted, linewidth=1, linestyle=":")
    _dots(axes, theme, predicted, truth - predicted)
    axes.set(xlabel=f"Predicted {short(target)}", ylabel="Actual less predicted")


def draw_residual_spread(figure: Figure, theme: Theme, validation: Validation) -> None:
    axes = titled_axes(figure, theme, "Spread of the residuals", tested_on(validation), "y")
    drawn = _sample(validation, _MOST_BINNED)
    residuals, weights = validation.truth[drawn] - validation.decisions[drawn], validation.weights[drawn]
    reach = float(np.quantile(np.abs(residuals), 0.995, method="higher")) or 1.0
    edges = np.linspace(-reach, reach, 2 * int(np.clip(np.sqrt(len(drawn)) / 2, 3, 15)) + 2)
    amounts = np.histogram(np.clip(residuals, -reach, reach), edges, weights=weights / weights.sum())[0]
    state_numbers(figure, {"From": edges[:-1], "To": edges[1:], "Share of the rows": amounts})
    axes.bar(edges[:-1], amounts, np.diff(edges), align="edge", color=theme.accent, edgecolor=theme.background)
    axes.set(xlabel="Actual less predicted", ylabel="Rows")
    amount_ticks(validation.format, axes.xaxis)
    percent_ticks(axes.yaxis)


def _sample(validation: Validation, most: int) -> np.ndarray:
    n_rows = len(validation.rows)
    return np.random.default_rng(0).choice(n_rows, most, replace=False) if n_rows > most else np.arange(n_rows)


def _scatter_axes(figure: Figure, theme: Theme, title: str, validation: Validation) -> tuple[Axes, Floats, Floats]:
    drawn = _sample(validation, _MOST_POINTS)
    note = tested_on(validation) + (f" A sample of {len(drawn):,}." if len(drawn) < len(validation.rows) else "")
    axes = titled_axes(figure, theme, title, note, "both")
    amount_ticks(validation.format, axes.xaxis, axes.yaxis)
    truth, predicted = validation.truth[drawn], validation.decisions[drawn]
    state_numbers(figure, {"Actual": truth, "Predicted": predicted, "Residual": truth - predicted})
    return axes, truth, predicted


def _dots(axes: Axes, theme: Theme, across: Floats, up: Floats) -> None:
    is_sparse = len(across) < 200
    axes.scatter(
        across, up, s=22 if is_sparse else 11, color=theme.accent, alpha=0.8 if is_sparse else 0.4, linewidths=0
    )
