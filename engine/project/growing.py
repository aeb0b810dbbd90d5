"""From a table and the user's choices to a run."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Indices, Longs
from engine.base.wording import quoted
from engine.data.dataset import Dataset, encode_table
from engine.data.sample import hold_out, sample_for
from engine.data.schema import Schema
from engine.evaluate.folds import SeparateTable, encode_separate
from engine.evaluate.validation import ValidationPlan
from engine.learn import methods, single, training
from engine.learn.methods import METHODS
from engine.learn.settings import Settings
from engine.model.census import with_census
from engine.model.tree import Tree
from engine.prepare.plan import Plan, prepare
from engine.project import sources
from engine.project.recipe import Recipe
from engine.project.run import Run
from engine.project.scoring import score_run
from engine.reading.files import read_for_schema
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
        data = encode_table(frame, target, **roles, **own, schema=schema, progress=progress)
        return Encoded(data, frame.index.to_numpy(np.int64)[data.table_rows])

    key = (plan.columns, plan.filters, settings.task, settings.group_copies, schema)
    return table.cache.latest("encoded", key, make)


def fit_run(table: Table, plan: Plan, recipe: Recipe, progress: Progress) -> Run:
    """Train a model on the table as the plan and the recipe say. The window, the command line and Python all do so."""
    classifies = sources.classifies(table, plan, recipe)
    settings = methods.resolve(recipe.method, recipe.in_effect(classifies), classifies)
    data, table_rows = encode(table, plan, settings, progress.part(0, 0.15))
    separate, doubts = None, tuple[str, ...]()
    if recipe.validation.validation == "test_file":
        separate, doubts = _read_separate(recipe.validation.test_file, table, plan, data, progress.part(0.15, 0.2))
    trained = _trained(data, settings, recipe.validation, progress.part(0.2, 1))
    trained["remarks"] += doubts
    return Run(
        title=title_of(settings),
        recipe=recipe,
        settings=settings,
        plan=plan,
        data=data,
        table_rows=table_rows,
        separate=separate,
        cache=table.cache,
        **trained,
    )


def with_sizes(run: Run) -> Run:
    """With the pruning sequence that the size slider moves along, if the model is one tree."""
    if run.sizes is not None or not isinstance(run.model, Tree):
        return run
    sizes = single.sizes_of(run.model)
    return replace(run, sizes=sizes, step=sizes.chosen)


def grow_run(table: Table, plan: Plan, recipe: Recipe, progress: Progress) -> Run:
    """A run that is ready to be shown. It is not yet scored, so that it can be shown at once."""
    return with_sizes(fit_run(table, plan, recipe, progress))


def title_of(settings: Settings) -> str:
    method = METHODS[settings.method]
    names_base = method.is_ensemble and settings.base != "cart" and method.heeds("base")
    return f"{method.title} of {METHODS[settings.base].title}" if names_base else method.title


def with_holdout(run: Run, progress: Progress) -> Run:
    """Grown afresh without some rows: the old splits were chosen with them, so keeping those would flatter it."""
    recipe = replace(run.recipe, validation=replace(run.recipe.validation, validation="holdout"))
    trained = _trained(run.required_data, run.settings, recipe.validation, progress)
    afresh = replace(run, recipe=recipe, edited=False, threshold=None, separate=None, **trained)
    return score_run(with_sizes(afresh), progress)


def _parted(data: Dataset, plan: ValidationPlan, seed: int) -> tuple[Indices, Indices | None]:
    rows = np.arange(data.n_rows)
    if plan.validation != "holdout" or data.n_rows < 2:
        return rows, None
    held = hold_out(data, rows, plan.holdout_share, seed)
    return rows[~held], rows[held]


def _trained(data: Dataset, settings: Settings, plan: ValidationPlan, progress: Progress) -> dict[str, Any]:
    """The fields of a Run that training fills."""
    rows, held_out = _parted(data, plan, settings.seed)
    fit = training.fit(data, settings, None if held_out is None else rows, progress)
    if isinstance(fit.model, Tree):
        sample = sample_for(data, rows)
        sizes = fit.sizes and replace(fit.sizes, largest=with_census(fit.sizes.largest, data, sample))
        fit = replace(fit, model=with_census(fit.model, data, sample), sizes=sizes)
    return {
        "model": fit.model,
        "sizes": fit.sizes,
        "step": fit.sizes.chosen if fit.sizes else 0,
        "remarks": fit.remarks,
        "train_rows": rows,
        "held_out": held_out,
    }


def _read_separate(
    path: str | None, table: Table, plan: Plan, data: Dataset, progress: Progress
) -> tuple[SeparateTable, tuple[str, ...]]:
    """The test file's rows, and any doubts about how it was read."""
    if not path:
        raise CoppiceError("Choose the test file, or another way to test.")
    read = read_for_schema(Path(path), data.schema, like=table, progress=progress)
    separate = encode_separate(read.frame, Path(path).name, data.schema, plan.weight)
    if separate.repeats(data):
        raise CoppiceError(
            f"The test file {quoted(separate.name)} holds the very rows that the model learns from. "
            "Choose a file of other rows, or cross-validation."
        )
    return separate, tuple(f"In the test file: {doubt}" for doubt in read.doubts)
