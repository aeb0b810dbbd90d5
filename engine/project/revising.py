"""Changes to a run that need no training. Each is quick, and may return a run that still `needs_score`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine.base.errors import CoppiceError
from engine.data.sample import sample_for
from engine.evaluate.folds import with_costs
from engine.evaluate.verdict import warm_caches
from engine.learn import single
from engine.learn.costs import cost_matrix
from engine.model import focus
from engine.model.census import with_census
from engine.model.ensemble import Ensemble
from engine.model.tree import Tree
from engine.project.run import Run
from engine.project.scoring import rescored_if_quick


def with_tree(run: Run, tree: Tree) -> Run:
    """After a hand edit. It is scored on the held-out rows or the test file, or else on its training rows."""
    before = run.model
    if isinstance(before, Tree) and tree.n_children is before.n_children and tree.questions is before.questions:
        return replace(run, model=tree)  # only a note changed
    names = before.names if isinstance(before, Tree) and not tree.names else tree.names
    tree = replace(tree, costs=before.costs, focus=before.focus, names=names)
    if run.data is not None:
        tree = with_census(tree, run.data, sample_for(run.data, run.train_rows))
    sizes = single.sizes_of(tree)
    return rescored_if_quick(replace(run, model=tree, sizes=sizes, step=sizes.chosen, edited=True, remarks=()))


def with_size(run: Run, step: int) -> Run:
    if run.sizes is None or not isinstance(run.model, Tree) or step == run.step:
        return run
    before, tree = run.model, run.sizes.tree(step)
    notes = {node: note for at, note in before.notes.items() if (node := tree.node_at(before.address(at))) is not None}
    tree = replace(tree, notes=notes, names=before.names, costs=before.costs, focus=before.focus)
    return rescored_if_quick(replace(run, model=tree, step=step))


def with_name(run: Run, node: int, name: str) -> Run:
    """A segment named or, with no name, unnamed."""
    tree = run.model
    assert isinstance(tree, Tree)
    names = {**tree.names, tree.trail(node): " ".join(name.split())}
    return replace(run, model=replace(tree, names={trail: text for trail, text in names.items() if text}))


def with_threshold(run: Run, threshold: float | None) -> Run:
    """Two mistakes that cost `t` and `1 - t` put the boundary at `t`, so every picture and export follows suit."""
    costs = cost_matrix(run.model.schema, run.settings, run.class_totals)
    if threshold is not None:
        if len(run.model.schema.classes) != 2 or not 0 < threshold < 1:
            raise CoppiceError("A threshold needs two classes, and lies between 0 and 1.")
        costs = np.array([[0, threshold], [1 - threshold, 0]])
    return rescored_if_quick(replace(run, model=with_costs(run.model, costs), threshold=threshold))


def with_focus(run: Run, label: str | None) -> Run:
    """Looking for another class. The model's splits and decisions stay as they are."""
    index = focus.focus_named(run.model.schema, label, run.class_totals)
    changed = replace(
        run,
        model=focus.with_focus(run.model, index),
        settings=replace(run.settings, focus=label),
        recipe=run.recipe.choosing("focus", label),
    )
    return _judged_anew(changed)


def with_measure(run: Run, name: str) -> Run:
    """Judged by another measure, from the same answers on the same rows."""
    return _judged_anew(
        replace(run, settings=replace(run.settings, measure=name), recipe=run.recipe.choosing("measure", name))
    )


def _judged_anew(run: Run) -> Run:
    """With its score following its class of interest and its measure."""
    if (before := run.validation) is None:
        return run
    validation = replace(before, focus=run.model.focus, chosen_measure=run.settings.measure)
    if before.strongest and (validation.measure is not before.measure or len(before.classes) > 2):
        # The columns may now rank otherwise. Where it would take time to find out, none is named.
        validation = rescored_if_quick(run).validation or replace(validation, strongest=())
    warm_caches(validation)
    return replace(run, validation=validation)


def with_outlook(run: Run, chosen: Mapping[str, Any]) -> Run:
    """With the `focus` and `measure` among these settings, where they suit its target. Itself if nothing changes."""
    classes, settings = run.model.schema.target.keys, run.settings
    label, measure = chosen.get("focus", settings.focus), chosen.get("measure", settings.measure)
    if classes and label != settings.focus and (label is None or label in classes):
        run = with_focus(run, label)
    return with_measure(run, measure) if classes and measure != settings.measure else run


def with_pick(run: Run, what: str) -> Run:
    """Marked as chosen by its score."""
    run = replace(run, picked=tuple(dict.fromkeys((*run.picked, what))))
    return replace(run, validation=run.validation and run.validation.with_picks(run.picks))


def with_rule(run: Run, rule: str, quorum: int | None = None) -> Run:
    """Unlike the others it decides every tested row again, which takes a moment on a large table."""
    if not isinstance(run.model, Ensemble):
        raise CoppiceError("A single tree has no rule to change.")
    model, choice = run.model.with_rule(rule, quorum), {"rule": rule, "quorum": quorum}
    settings = replace(run.settings, rule=rule, quorum=quorum)
    recipe = replace(run.recipe, chosen={**run.recipe.chosen, **choice})
    run = with_pick(run, "rule") if (rule, quorum) != (run.model.rule, run.model.quorum) else run
    # The latest rows' score is not tallied, so where there is one, all is scored again from the remembered models.
    validation = (
        run.validation.with_rule(rule, quorum) if run.validation and not (run.validation.latest and run.data) else None
    )
    if validation:
        warm_caches(validation)
    return replace(run, model=model, settings=settings, recipe=recipe, validation=validation, kept_scores=())
