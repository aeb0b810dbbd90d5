"""From a table and the user's choices to a run."""

from dataclasses import asdict, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Longs
from engine.base.wording import count, quoted
from engine.data.dataset import Dataset, encode_table
from engine.data.sample import sample_for
from engine.data.schema import Schema
from engine.learn import methods, single, training
from engine.learn.methods import METHODS
from engine.learn.settings import Settings
from engine.model.census import with_census
from engine.model.tree import Tree
from engine.prepare.describing import describer
from engine.prepare.plan import Plan, kept_rows, prepare
from engine.project import footprint, parting
from engine.project.recipe import Recipe
from engine.project.run import Run
from engine.project.scoring import score_run
from engine.reading.table import Table


class Encoded(NamedTuple):
    data: Dataset
    table_rows: Longs
    """For each row of `data`, its position in the table's frame."""


def encode(table: Table, plan: Plan, settings: Settings, progress: Progress, schema: Schema | None = None) -> Encoded:
    """The rows that the plan keeps, in the columns of `schema` if there is one. The last result is remembered."""
    if (target := plan.target) is None:
        raise CoppiceError("Choose the column to explain.")

    def make() -> Encoded:
        frame, roles = prepare(table, plan), asdict(plan.role_settings)
        own = {name: getattr(settings, name) for name in ("task", "group_copies", "threads")}
        data = encode_table(
            frame,
            target,
            **roles,
            **own,
            described=describer(table, plan),
            units=table.units,
            schema=schema,
            progress=progress,
        )
        return Encoded(data, frame.index.to_numpy(np.int64)[data.table_rows])

    key = (plan.columns, plan.filters, settings.task, settings.group_copies, schema)
    return table.cache.latest("encoded", key, make)


def fit_run(table: Table, plan: Plan, recipe: Recipe, progress: Progress, to_be_scored: bool = False) -> Run:
    """Train a model on the table as the plan and the recipe say. The window, the command line and Python all do so."""
    testing = recipe.validation
    plan = parting.without_marker(plan, testing)
    data, table_rows = encode(table, plan, recipe.settings(None), progress.part(0, 0.15))
    settings = methods.resolve(recipe.method, recipe.in_effect(data.schema.classifies), data.schema.classifies)
    separate, doubts = None, tuple[str, ...]()
    if testing.validation == "test_file":
        stage = progress.part(0.15, 0.2)
        separate, doubts = parting.read_test_file(testing, table, plan, data, table_rows, stage)
    parted = parting.parting(table, plan, data, table_rows, testing, settings.seed)
    n_tested = (separate or data).n_rows if parted.held_out is None else len(parted.held_out)
    to_come, stage = testing if to_be_scored else None, progress.part(0.2, 0.2)
    footprint.require_room_to_grow(data, settings, parted.train_rows, to_come, n_tested, stage)
    trained = _trained(data, settings, parted, progress.part(0.2, 1))
    trained["remarks"] += (*about_rows(table, plan, data), *doubts)
    return Run(
        title=title_of(settings),
        recipe=recipe,
        settings=settings,
        plan=plan,
        data=data,
        table_rows=table_rows,
        separate=separate,
        kept_profiles=parting.input_profiles(table, plan, data, table_rows),
        cache=table.cache,
        **trained,
    )


def with_sizes(run: Run) -> Run:
    """With the pruning sequence that the size slider moves along, if the model is one tree."""
    if run.sizes is not None and run.sizes.trees:  # counted now, so that the slider has no sums to do
        return replace(run, sizes=replace(run.sizes, trees=list(run.sizes.trees)))
    if run.sizes is not None or not isinstance(run.model, Tree):
        return run
    sizes = single.sizes_of(run.model)
    return replace(run, sizes=sizes, step=sizes.chosen)


def grow_run(table: Table, plan: Plan, recipe: Recipe, progress: Progress) -> Run:
    """A run that is ready to be shown. It is not yet scored, so that it can be shown at once."""
    return with_sizes(fit_run(table, plan, recipe, progress, to_be_scored=True))


def title_of(settings: Settings) -> str:
    method = METHODS[settings.method]
    names_base = method.is_ensemble and settings.base != "cart" and method.heeds("base")
    return f"{method.title} of {METHODS[settings.base].title}" if names_base else method.title


def with_holdout(run: Run, progress: Progress) -> Run:
    """Grown afresh without some rows: the old splits were chosen with them, so keeping those would flatter it."""
    recipe = replace(run.recipe, validation=replace(run.recipe.validation, validation="holdout"))
    parted = parting.at_random(run.required_data, recipe.validation.holdout_share, run.settings.seed)
    trained = _trained(run.required_data, run.settings, parted, progress)
    afresh = replace(run, recipe=recipe, edited=False, threshold=None, picked=(), separate=None, **trained)
    return score_run(with_sizes(afresh), progress)


def _trained(data: Dataset, settings: Settings, parted: parting.Parting, progress: Progress) -> dict[str, Any]:
    """The fields of a Run that training fills."""
    fit = training.fit(data, settings, None if parted.held_out is None else parted.train_rows, progress)
    if isinstance(fit.model, Tree):
        counted = cache(partial(with_census, data=data, sample=sample_for(data, parted.train_rows)))
        fit = replace(fit, model=counted(fit.model), sizes=fit.sizes and fit.sizes.changed(counted))
    step = fit.sizes.chosen if fit.sizes else 0
    return {"model": fit.model, "sizes": fit.sizes, "step": step, "remarks": fit.remarks, **parted._asdict()}


def about_rows(table: Table, plan: Plan, data: Dataset) -> list[str]:
    """Rows that the model can't learn from are counted."""
    n_kept = int(kept_rows(table, plan).sum()) if plan.filters else len(table.frame)
    lacking = quoted(plan.target) + (f" or no weight in {quoted(plan.weight)}" if plan.weight else "")
    return [f"Left out: {count(n_kept - data.n_rows, 'row')} with no value for {lacking}."] * (n_kept > data.n_rows)
