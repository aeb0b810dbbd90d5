"""Compare all: every method with its own defaults, on the same folds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.evaluate.comparison import Entry
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.method import TASK_SPECS
from engine.learn.methods import METHODS, resolve
from engine.learn.settings import Settings
from engine.model.tree import Tree
from engine.prepare.advising import aimed
from engine.prepare.plan import Plan
from engine.project import growing, sources
from engine.project.recipe import Recipe
from engine.project.run import Run
from engine.project.scoring import score_run
from engine.reading.table import Table


def compare_all(
    table: Table, plan: Plan, recipe: Recipe, existing: Sequence[Run], progress: Progress
) -> Iterator[Run | str]:
    """A scored run for each method that suits the target, or why it failed. One among `existing` is not grown again.

    Of the recipe, only the way of testing and what concerns the question are kept: the seed, the costs and so on.
    """
    plan = aimed(table, plan, progress.silent())
    testing, classifies = recipe.validation, sources.classifies(table, plan, recipe)
    if testing.validation in ("out_of_bag", "none"):
        testing = replace(testing, validation="kfold")
    question = {name: value for name, value in recipe.in_effect(classifies).items() if name in TASK_SPECS}
    suited = [it for it in METHODS.values() if ("classification" if classifies else "regression") in it.tasks]
    for place, method in enumerate(suited):
        title, settings = method.title, resolve(method.name, question, classifies)
        stage = progress.part(place / len(suited), (place + 1) / len(suited), f"{title} ({place + 1} of {len(suited)})")
        run = next((run for run in existing if _is_as_grown(run, plan, settings, testing)), None)
        try:
            if run is None:
                grown = growing.grow_run(table, plan, Recipe.of(method.name, question, testing), stage.part(0, 0.2))
                run = score_run(grown, stage.part(0.2, 1))
        except CoppiceError as error:
            if not place:
                raise
            yield f"{title} was left out. {error}"
        else:
            yield run


def comparable(runs: Sequence[Run], anchor: Run | None) -> list[Entry]:
    """The runs that were tested on the same unseen rows as `anchor`, or else as the latest that has such a score."""
    tested = [(run, run.validation) for run in runs if run.validation is not None and run.validation.is_unseen]
    if not tested:
        return []
    first = next((validation for run, validation in tested if anchor and run.id == anchor.id), tested[-1][1])
    return [
        Entry(run.id, run.title, _n_members(run), run.model.n_leaves, validation, first.measure)
        for run, validation in tested
        if validation.fingerprint == first.fingerprint
    ]


def _n_members(run: Run) -> int:
    return 0 if isinstance(run.model, Tree) else len(run.model.members)


def _is_as_grown(run: Run, plan: Plan, settings: Settings, validation_plan: ValidationPlan) -> bool:
    is_untouched = not (run.edited or run.is_resized or run.refreshed) and run.threshold is None
    is_scored = run.data is not None and run.validation is not None
    return (
        is_untouched
        and is_scored
        and (run.plan, run.settings, run.recipe.validation) == (plan, settings, validation_plan)
    )
