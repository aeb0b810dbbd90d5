"""Score against the size of the tree."""

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.base.wording import count
from engine.drawing.charts.frame import leaves_axis, percent_ticks, say_instead, score_axis, titled_axes
from engine.drawing.style import Theme, add_legend, state_numbers
from engine.evaluate.pruning_curve import PruningCurve
from engine.model.pruning_path import PruningPath


def draw_pruning(figure: Figure, theme: Theme, curve: PruningCurve, sizes: PruningPath, step: int) -> None:
    note = "A larger tree always fits its training rows better: go by the unseen ones."
    axes = titled_axes(figure, theme, "Pruning curve", note, "y")
    if len(sizes) == 1 or (curve.training is None and curve.unseen is None):
        say_instead(axes, theme, "There are no sizes to compare." if len(sizes) == 1 else "The sizes were not scored.")
        return
    keys: dict[str, Artist] = {}
    marker = "o" if len(curve.n_leaves) < 20 else ""
    if curve.unseen is not None:
        line = axes.plot(curve.n_leaves, curve.unseen, color=theme.accent, linewidth=2, marker=marker, markersize=4)
        keys[curve.unseen_title.capitalize()] = line[0]
    if curve.training is not None:
        keys["Training rows"] = axes.plot(curve.n_leaves, curve.training, color=theme.muted, ls="--", linewidth=1.2)[0]
    scores = {curve.unseen_title.capitalize(): curve.unseen, "Training rows": curve.training}
    state_numbers(figure, {"Leaves": curve.n_leaves} | {title: it for title, it in scores.items() if it is not None})
    score_axis(axes.yaxis, curve.measure)
    _finish(axes, theme, keys, sizes, step, "upper right" if curve.measure.lower_is_better else "lower right")


def draw_pruning_loss(figure: Figure, theme: Theme, sizes: PruningPath, step: int) -> None:
    """For sizes that were cross-validated."""
    assert sizes.loss is not None and sizes.loss_error is not None
    note = "Cross-validated within the training rows. The band is one standard error either way."
    axes = titled_axes(figure, theme, "The loss that pruning minimised", note, "y")
    low, high = sizes.loss - sizes.loss_error, sizes.loss + sizes.loss_error
    axes.fill_between(sizes.n_leaves, low, high, color=theme.accent, alpha=0.15, linewidth=0)
    axes.plot(sizes.n_leaves, sizes.loss, color=theme.accent, linewidth=2)
    state_numbers(figure, {"Leaves": sizes.n_leaves, "Loss": sizes.loss, "Standard error": sizes.loss_error})
    chosen = sizes.n_leaves[sizes.chosen]
    (dot,) = axes.plot([chosen], [sizes.loss[sizes.chosen]], "o", color=theme.accent, mec=theme.background, ms=8)
    axes.set_ylabel("Loss, as a share of a single leaf's")
    percent_ticks(axes.yaxis)
    _finish(axes, theme, {f"Chosen: {count(chosen, 'leaf', 'leaves')}": dot}, sizes, step, "best")


def _finish(axes: Axes, theme: Theme, keys: dict[str, Artist], sizes: PruningPath, step: int, corner: str) -> None:
    n_leaves = sizes.n_leaves[step]
    keys[f"This tree: {count(n_leaves, 'leaf', 'leaves')}"] = axes.axvline(n_leaves, color=theme.text, linewidth=1)
    leaves_axis(axes, sizes.n_leaves[-1])
    look = {"frameon": True, "facecolor": theme.background, "edgecolor": "none", "framealpha": 0.9}
    add_legend(axes, theme, list(keys.values()), list(keys), loc=corner, **look)
