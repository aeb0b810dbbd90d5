"""The confusion matrix. Cell (row, column) is centred on x = column, y = row."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from engine.base.wording import percent, rounded_number
from engine.drawing.charts.frame import short, tested_on, titled_axes
from engine.drawing.colours import ink_on, mix
from engine.drawing.lettering import text_width, wrap
from engine.drawing.style import SMALLEST_TEXT, Theme, state_numbers
from engine.evaluate.metrics import ratio
from engine.evaluate.mistakes import ConfusionGrid, confusion_grid
from engine.evaluate.validation import Validation

_MOST_NAMED = 6
_WRONG = "#e0662b"


def draw_confusion(figure: Figure, theme: Theme, validation: Validation) -> None:
    grid = confusion_grid(validation)
    note = f"{tested_on(validation)} Shading is the share of the actual class."
    axes = titled_axes(figure, theme, "Confusion matrix", note)
    predicted = [(f"Predicted {it.title}", own) for it, own in zip(grid.decisions, grid.amounts.T, strict=True)]
    state_numbers(figure, [("Actual", [it.title for it in grid.truths]), *predicted])
    n_rows, n_columns = grid.amounts.shape
    shares = np.nan_to_num(ratio(grid.amounts, grid.amounts.sum(axis=1, keepdims=True)))
    fills = [
        [_fill(grid, row, column, share, theme) for column, share in enumerate(at)] for row, at in enumerate(shares)
    ]
    is_roomy = n_columns <= _MOST_NAMED
    axes.pcolormesh(
        np.arange(n_columns + 1) - 0.5,
        np.arange(n_rows + 1) - 0.5,
        np.array([[to_rgb(fill) for fill in row] for row in fills]),
        edgecolors=theme.background,
        linewidth=2 if is_roomy else 0.6,
    )
    cell_width = (figure.get_figwidth() * 72 - (110 if is_roomy else 150)) / n_columns
    for (row, column), amount in np.ndenumerate(grid.amounts):
        text = _fitting(amount, cell_width + 2)
        if is_roomy and amount:
            text += f"\n{percent(shares.item(row, column))}"
        if amount or is_roomy:
            size = 13 if n_columns <= 3 else SMALLEST_TEXT
            ink = ink_on(fills[row][column]) if amount else theme.muted
            label = axes.text(
                column, row, text, color=ink, size=size, ha="center", va="center_baseline" if not is_roomy else "center"
            )
            label.set_in_layout(False)

    if is_roomy:
        left = ["\n".join(wrap(group.title, 85, most_lines=3)) for group in grid.truths]
        top = ["\n".join(wrap(group.title, max(cell_width - 4, 24), most_lines=3)) for group in grid.decisions]
    else:
        numbers = [str(place + 1) for place in range(grid.n_shared)]
        left = [
            f"{short(group.title, 112)}  {number:\u2007>2}"
            for group, number in zip(grid.truths, [*numbers, ""], strict=False)
        ]
        top = [*numbers, "–"][:n_columns]
    axes.set_xticks(range(n_columns), top)
    axes.set_yticks(range(n_rows), left)
    rejects = " (– is too few votes)" if n_columns > grid.n_shared and not is_roomy else ""
    axes.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_rows - 0.5, -0.5), xlabel=f"Predicted{rejects}", ylabel="Actual")
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0, labelcolor=theme.text)
    axes.spines[:].set_visible(False)


def _fill(grid: ConfusionGrid, row: int, column: int, share: float, theme: Theme) -> str:
    empty = mix(theme.background, theme.grid, 0.45)
    if not grid.amounts[row, column]:
        return empty
    if row == column < grid.n_shared:
        colour = theme.accent if len(grid.truths[row].members) == 1 else theme.muted
    else:
        colour = _WRONG if column < grid.n_shared else theme.muted
    return mix(empty, colour, round(0.16 + 0.74 * share, 2))


def _fitting(amount: float, width: float) -> str:
    """The amount in full if there is room, else as "12k"."""
    text = rounded_number(amount, 2 if amount < 10 else 1) if amount < 1e15 else f"{amount:.0e}"
    for unit, suffix in [(1e3, "k"), (1e6, "M")]:
        if text_width(text) > width and amount >= unit:
            text = f"{amount / unit:.0f}{suffix}"
    return text
