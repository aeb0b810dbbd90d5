"""Compare all: every method with its own defaults, on the same folds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.evaluate.comparison import Entry
from engine.evaluate.validation import ValidationPlan
from engine.learn.methods import METHOD_TITLES, Settings, resolve
from engine.learn.task_settings import TaskSettings
from engine.model.tree import Tree
from engine.prepare.plan import Plan
from engine.project import growing
from engine.project.run import Run
from engine.project.scoring import score_run
from engine.reading.table import Table

_ABOUT_THE_QUESTION = frozenset(field.name for field in fields(TaskSettings))


def compare_all(
    table: Table,
    plan: Plan,
    chosen: Mapping[str, Any],
    validation_plan: ValidationPlan,
    existing: Sequence[Run],
    progress: Progress,
) -> Iterator[Run | str]:
    """A scored run for each method that suits the target, or why it failed. One among `existing` is not grown again.

    Of `chosen`, only what concerns the question is kept: the seed, the costs, balanced classes and so on.
    """
    if validation_plan.validation in ("out_of_bag", "none"):
        validation_plan = replace(validation_plan, validation="kfold")
    chosen = {name: value for name, value in chosen.items() if name in _ABOUT_THE_QUESTION}
    suited = _suited_settings(growing.encode(table, plan, "cart", chosen, progress.part(0, 0.05)).settings)
    for place, (method, settings) in enumerate(suited.items()):
        title = METHOD_TITLES[method]
        stage = progress.part(place / len(suited), (place + 1) / len(suited), f"{title} ({place + 1} of {len(suited)})")
        run = next((run for run in existing if _is_as_grown(run, plan, settings, validation_plan)), None)
        try:
            if run is None:
                grown = growing.grow_run(table, plan, method, chosen, validation_plan, stage.part(0, 0.2))
                run = score_run(grown, stage.part(0.2, 1))
        except CoppiceError as error:
            if not place:
                raise
            yield f"{title} was left out. {error}"
        else:
            yield run


def comparable(runs: Sequence[Run], anchor: Run | None) -> list[Entry]:
    """The runs that were tested on the same unseen rows as `anchor`, or else as the latest that has such a score."""
    entries = [
        Entry(run.id, run.title, _n_members(run), run.model.n_leaves, run.validation)
        for run in runs
        if run.validation is not None and run.validation.is_unseen
    ]
    if not entries:
        return []
    test = next((entry for entry in entries if anchor and entry.id == anchor.id), entries[-1]).validation.fingerprint
    return [entry for entry in entries if entry.validation.fingerprint == test]


def _suited_settings(asked: Settings) -> dict[str, Settings]:
    """By method, for those that can answer the question in `asked`: ID3, say, can't estimate a number."""
    question = {name: getattr(asked, name) for name in _ABOUT_THE_QUESTION}
    suited = {}
    for method in METHOD_TITLES:
        with suppress(CoppiceError):
            suited[method] = resolve(method, question)
    return suited


def _n_members(run: Run) -> int:
    return 0 if isinstance(run.model, Tree) else len(run.model.members)


def _is_as_grown(run: Run, plan: Plan, settings: Settings, validation_plan: ValidationPlan) -> bool:
    is_untouched = not (run.edited or run.is_resized) and run.threshold is None
    is_scored = run.data is not None and run.validation is not None
    return (
        is_untouched
        and is_scored
        and (run.plan, run.settings, run.validation_plan) == (plan, settings, validation_plan)
    )
