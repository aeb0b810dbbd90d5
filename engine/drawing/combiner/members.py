"""What more members bring, and how far they differ."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from engine.base.views import Indices
from engine.base.wording import percent, rounded_number
from engine.drawing.charts.frame import leaves_axis, number_ticks, percent_ticks, say_instead, score_axis, titled_axes
from engine.drawing.colours import class_colours, ink_on
from engine.drawing.combiner.placing import ABOVE
from engine.drawing.style import Theme, add_legend, state_numbers, style_axes
from engine.evaluate.members.study import Study
from engine.evaluate.members.sums import OWN_COMBINER, growing_rules
from engine.model.ensemble import Ensemble

_MOST_NAMED = 12
_MOST_WRITTEN = 8


def draw_growth(figure: Figure, theme: Theme, study: Study, model: Ensemble) -> None:
    unit = "rounds" if model.adds_steps else "trees"
    note = study.note + (" Majority asks for more than half." if model.quorum else "")
    axes = titled_axes(figure, theme, f"Score against the number of {unit}", note, "y")
    keys: dict[str, Artist] = {}
    marker = "o" if len(study.sizes) <= _MOST_NAMED else ""
    for (rule, scores), colour in zip(study.growth.items(), class_colours(list(study.growth)), strict=True):
        is_in_use = rule == model.rule or not model.rules
        look = {"linewidth": 3, "zorder": 3} if is_in_use else {"linewidth": 1.1}
        (line,) = axes.plot(study.sizes, scores, color=colour, marker=marker, markersize=4, **look)
        keys[growing_rules(model).get(rule, model.rule_title)] = line
    state_numbers(figure, {unit.capitalize(): study.sizes, **dict(zip(keys, study.growth.values(), strict=False))})
    if model.combiner and OWN_COMBINER not in study.growth:
        keys[model.rule_title] = axes.axhline(study.rule_scores[OWN_COMBINER].score, color=theme.text, linewidth=1.5)
    if study.member_scores is not None and study.best_member is not None:
        best = study.member_scores[study.best_member]
        keys["Best tree"] = axes.axhline(best, color=theme.muted, linewidth=1.2, linestyle="--")
    if "max" in study.growth and model.rule != "max" and study.max_ties:
        # Ties can sink this rule so far that all the others would be one line.
        lowest = min(np.nanmin(scores) for rule, scores in study.growth.items() if rule != "max")
        axes.set_ylim(bottom=max(axes.get_ylim()[0], lowest - 0.15 * (axes.get_ylim()[1] - lowest)))
    leaves_axis(axes, study.sizes[-1], unit.capitalize())
    score_axis(axes.yaxis, study.measure)
    add_legend(axes, theme, list(keys.values()), list(keys), ncols=4, **ABOVE)


def pair_order(study: Study) -> Indices:
    """The members along both sides of the matrix. Many are sorted, from the most typical to the oddest."""
    disagreement = study.member_disagreement
    assert disagreement is not None
    return np.arange(len(disagreement)) if len(disagreement) <= _MOST_NAMED else np.argsort(disagreement, kind="stable")


def draw_pairs(figure: Figure, theme: Theme, study: Study, model: Ensemble) -> None:
    """x and y are places in `pair_order`."""
    assert study.pairs is not None
    classifies, order = model.schema.classifies, pair_order(study)
    meaning = "the share of rows on which they pick different classes" if classifies else "their typical gap (RMS)"
    first = f" The first {len(order):,} trees." if len(order) < len(model.members) else ""
    note = f"For each two trees, {meaning}. {study.note}{first}"
    if np.isnan(study.pairs).all():
        say_instead(titled_axes(figure, theme, "Disagreement"), theme, "No two trees have answered the same row.")
        return
    written = (lambda value: percent(value, 1)) if classifies else rounded_number
    axes = titled_axes(figure, theme, f"Disagreement: {written(float(np.nanmean(study.pairs)))} on average", note)
    pairs = study.pairs[order][:, order]
    low, high = float(np.nanmin(pairs)), float(np.nanmax(pairs))
    low, high = (low, high) if high - low > 1e-9 * high else (0, high or 1)
    ramp = LinearSegmentedColormap.from_list("ramp", theme.ramp).with_extremes(bad=theme.grid)
    titles = [model.member_title(member) for member in order]
    state_numbers(figure, [("", titles), *zip(titles, pairs.T, strict=True)])
    image = axes.imshow(pairs, ramp, vmin=low, vmax=high, aspect="auto", interpolation="nearest")
    bar = style_axes(figure.colorbar(image, aspect=30, pad=0.02).ax, theme)
    (percent_ticks if classifies else number_ticks)(bar.yaxis)
    for part in (axes, bar):
        part.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if len(order) > _MOST_NAMED:
        axes.set(xticks=[], yticks=[], xlabel=f"{len(order):,} trees, from the most typical to the oddest")
        return
    axes.set_xticks(order, [str(member + 1) for member in order])
    axes.set_yticks(order, titles)
    for (row, column), value in np.ndenumerate(pairs):
        if len(order) <= _MOST_WRITTEN and not np.isnan(value):
            ink = ink_on(theme.shade((value - low) / (high - low)))
            axes.text(column, row, written(value), color=ink, ha="center", va="center", in_layout=False)


def draw_diversity(figure: Figure, theme: Theme, study: Study, model: Ensemble) -> None:
    """x is a member's mean disagreement, and y its score."""
    disagreement = study.member_disagreement
    assert study.member_scores is not None and disagreement is not None
    note = f"Trees help each other when they are good and err on different rows. {study.note}"
    axes = titled_axes(figure, theme, "Each tree: how good, and how different", note, "y")
    scores, is_few = study.member_scores[: len(disagreement)], len(disagreement) <= _MOST_NAMED
    keys: dict[str, Artist] = {}
    state_numbers(figure, {"Tree": range(1, len(scores) + 1), "Mean disagreement": disagreement, "Score": scores})
    methods = np.array(model.member_methods[: len(scores)] or ["A tree"] * len(scores))
    kinds = list(dict.fromkeys(methods.tolist()))
    for kind, colour in zip(kinds, class_colours(kinds) if len(kinds) > 1 else [theme.accent], strict=True):
        own, size = methods == kind, 8 if is_few else 4
        (keys[kind],) = axes.plot(disagreement[own], scores[own], "o", color=colour, ms=size, alpha=0.75, mew=0)
    together = study.rule_score(model.rule, model.quorum).score
    keys[f"Together: {study.score_text(together)}"] = axes.axhline(together, color=theme.text, linewidth=1.5)
    axes.set_xlabel("Mean disagreement with the others")
    axes.margins(0.08)
    score_axis(axes.yaxis, study.measure)
    (percent_ticks if model.schema.classifies else number_ticks)(axes.xaxis)
    add_legend(axes, theme, list(keys.values()), list(keys), ncols=3, **ABOVE)
