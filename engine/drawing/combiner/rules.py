"""The ways of combining, side by side, and what a stricter majority costs and gains."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from engine.base.wording import count, percent
from engine.drawing.charts.frame import number_ticks, percent_ticks, say_instead, score_axis, titled_axes
from engine.drawing.combiner.placing import ABOVE
from engine.drawing.style import Theme, add_legend, state_numbers
from engine.evaluate.measures import AUC
from engine.evaluate.members.study import Study
from engine.model.combine import VOTING_RULES, least_quorum
from engine.model.ensemble import Ensemble

_MOST_BARS_NAMED = 20
_NOTABLE_TIES = 0.05


def draw_rules(figure: Figure, theme: Theme, study: Study, model: Ensemble) -> None:
    """y counts the model's rules from the top."""
    note = f"{study.note} Lines are 95% intervals."
    by_decision = VOTING_RULES if study.measure is AUC and "majority" in model.rules else ()
    if by_decision:
        note += (
            f" * Balanced accuracy of the decision. The shares of votes have AUC {study.score_text(study.votes_auc)}."
        )
    note += " An undecided row is not right." if "majority" in model.rules else ""
    if study.max_ties >= _NOTABLE_TIES:
        note += f" Max ties on {percent(study.max_ties)} of the rows, which then go to the earlier class."
    axes = titled_axes(figure, theme, "Together and alone", note, "x")
    titles = model.rules or {model.rule: model.rule_title}
    labels, values = [], []
    for place, (rule, title) in enumerate(titles.items()):
        rule_score, is_in_use = study.rule_score(rule, model.quorum), rule == model.rule
        colour = theme.accent if is_in_use else theme.muted
        if all(map(math.isfinite, rule_score.interval)):
            axes.plot(rule_score.interval, [place] * 2, color=colour, linewidth=2, alpha=0.5)
        fill = theme.background if rule in by_decision else colour
        axes.plot(rule_score.score, place, "o", color=colour, markerfacecolor=fill, markersize=9 if is_in_use else 7)
        title += "*" * (rule in by_decision)
        labels.append(title + (f"\n{percent(1 - rule_score.coverage, 1)} undecided" if rule_score.coverage < 1 else ""))
        values.append(rule_score.score)
    if study.member_scores is not None and study.best_member is not None:
        best = study.member_scores[study.best_member]
        axes.axvline(best, color=theme.line, linewidth=1, linestyle="--", zorder=1)
        axes.axhline(len(labels) - 0.5, color=theme.grid, linewidth=1)
        method = f"\n({model.member_methods[study.best_member]})" if model.member_methods else ""
        for label, score in [(f"Best tree{method}", best), ("Average tree", np.nanmean(study.member_scores))]:
            axes.plot(score, len(labels), "D", color=theme.text, markerfacecolor=theme.background, markersize=6)
            labels.append(label)
            values.append(float(score))
    low, high = zip(*(study.rule_score(rule, model.quorum).interval for rule in titles), strict=True)
    state_numbers(figure, {"Rule": [it.partition("\n")[0] for it in labels], "Score": values, "Low": low, "High": high})
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.margins(x=0.08)
    axes.tick_params(axis="y", length=0, labelcolor=theme.text)
    score_axis(axes.xaxis, study.measure)
    in_use = list(titles).index(model.rule)
    axes.get_yticklabels()[in_use].set_fontweight("bold")
    for place, score in enumerate(values):
        look = {"color": theme.text, "fontweight": "bold" if place == in_use else "normal"}
        axes.text(1.03, place, study.score_text(score), look, va="center", transform=axes.get_yaxis_transform())


def draw_quorum(figure: Figure, theme: Theme, study: Study, model: Ensemble) -> None:
    """x is the coverage."""
    note = f"{study.note} A higher quorum decides fewer rows, and those more surely."
    axes = titled_axes(figure, theme, "Majority: accuracy against coverage", note, "both")
    points = {quorum: rule_score for quorum, rule_score in study.by_quorum.items() if rule_score.coverage}
    if not points:
        say_instead(axes, theme, "No class has a majority on any row.")
        return
    coverage, accuracy = np.array([(it.coverage, it.right_when_decided) for it in points.values()]).T
    state_numbers(figure, {"Votes needed": list(points), "Rows decided": coverage, "Right, of those": accuracy})
    axes.plot(coverage, accuracy, "o-" if len(points) < 30 else "-", color=theme.accent, linewidth=2, markersize=4)
    axes.set(xlabel="Rows decided", ylabel="Right, of those decided")
    axes.margins(0.1, 0.2)
    percent_ticks(axes.xaxis, axes.yaxis)
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        axis.set_ticks([tick for tick in axis.get_ticklocs() if max(low, 0) <= tick <= min(high, 1 + 1e-9)])
    ends = {points[quorum].coverage: quorum for quorum in (max(points), min(points))}
    for quorum in ends.values():
        at, is_least = (points[quorum].coverage, points[quorum].right_when_decided), quorum == min(points)
        placing: dict[str, Any] = {"ha": "right", "va": "top"} if is_least else {"ha": "left", "va": "bottom"}
        offset = (6, -8) if is_least else (-6, 8)
        axes.annotate(count(quorum, "vote"), at, offset, textcoords="offset points", color=theme.muted, **placing)
    current = model.quorum or least_quorum(len(model.members))
    if rule_score := points.get(current):
        at = rule_score.coverage, rule_score.right_when_decided
        dot = axes.plot(*at, "o", color=theme.text, markersize=8, markeredgecolor=theme.background)
        outcome = f"decides {percent(at[0], 1)}, {percent(at[1], 1)} of them right"
        add_legend(axes, theme, dot, [f"{current:,} of {len(model.members):,} votes: {outcome}"], **ABOVE)


def quorum_at(study: Study, coverage: float) -> int:
    return min(study.by_quorum, key=lambda quorum: abs(study.by_quorum[quorum].coverage - coverage))


def draw_weights(figure: Figure, theme: Theme, model: Ensemble) -> None:
    """For a combiner that weighs its members. x counts them from 1."""
    assert model.combiner is not None and model.combiner.weights is not None
    weights, is_stacker = model.combiner.weights, model.method == "stacking"
    note = (
        "Learned from the trees' answers on rows that they did not see."
        if is_stacker
        else "A tree that errs less, on rows weighted up where earlier trees erred, has more say."
    )
    axes = titled_axes(figure, theme, f"{model.rule_title}: each tree's weight", note, "y")
    places, shown = np.arange(1, len(weights) + 1), weights if is_stacker else weights / weights.sum()
    state_numbers(figure, {"Tree": places, "Weight": shown})
    if len(weights) <= _MOST_BARS_NAMED:
        axes.bar(places, shown, color=theme.accent)
        names = [f"{place} {method}" for place, method in zip(places, model.member_methods, strict=False)]
        axes.set_xticks(places, names or [str(place) for place in places], rotation=90 if len(names) > 4 else 0)
    else:
        axes.stairs(shown, np.append(places, places[-1] + 1) - 0.5, color=theme.accent, fill=True)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Tree", ylabel="Weight" if is_stacker else "Share of the say")
    (number_ticks if is_stacker else percent_ticks)(axes.yaxis)
