"""From a table and the user's choices to a run."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Indices, Longs
from engine.base.wording import quoted
from engine.data.dataset import Dataset
from engine.data.sample import hold_out
from engine.evaluate.folds import SeparateTable, encode_separate
from engine.evaluate.validation import ValidationPlan
from engine.learn import methods, single, training
from engine.learn.methods import METHOD_TITLES, TREE_TITLES, Settings
from engine.model.tree import Tree
from engine.prepare.plan import Plan, prepare
from engine.project.run import Run
from engine.project.scoring import score_run
from engine.reading.files import read_for_schema
from engine.reading.table import Table


class Encoded(NamedTuple):
    data: Dataset
    table_rows: Longs
    settings: Settings


_last_encoded: WeakKeyDictionary[Table, tuple[object, Dataset, Longs]] = WeakKeyDictionary()


def encode(table: Table, plan: Plan, method: str, chosen: Mapping[str, Any], progress: Progress) -> Encoded:
    """The last table is remembered, so that growing again with other settings does not sort it again."""
    if plan.target is None:
        raise CoppiceError("Choose the column to explain.")
    frame, roles = prepare(table, plan)
    chosen = {**roles, **chosen, "ignore": (*roles["ignore"], *methods.SPECS["ignore"].check(chosen.get("ignore")))}
    asked = methods.with_defaults(method, chosen)
    key = (plan.columns, plan.filters, asked.task, asked.ignore, asked.weight, asked.date_parts)
    known = _last_encoded.get(table)
    if known is None or known[0] != key:
        data = methods.encode_for(frame, plan.target, asked, progress)
        known = key, data, frame.index.to_numpy(np.int64)[data.table_rows]
        _last_encoded.clear()
        _last_encoded[table] = known
    _, data, table_rows = known
    return Encoded(data, table_rows, methods.resolve(method, chosen, data.schema.classifies))


def grow_run(
    table: Table,
    plan: Plan,
    method: str,
    chosen: Mapping[str, Any],
    validation_plan: ValidationPlan,
    progress: Progress,
) -> Run:
    """Not yet scored, so that the tree can be shown at once."""
    data, table_rows, settings = encode(table, plan, method, chosen, progress.part(0, 0.15))
    separate, doubts = None, tuple[str, ...]()
    if validation_plan.validation == "test_file":
        separate, doubts = _read_separate(validation_plan.test_file, table, data, settings, progress.part(0.15, 0.2))
    trained = _trained(data, settings, validation_plan, progress.part(0.2, 1))
    trained["remarks"] += doubts
    return Run(
        title=title_of(settings),
        settings=settings,
        chosen=dict(chosen),
        plan=plan,
        validation_plan=validation_plan,
        data=data,
        table_rows=table_rows,
        separate=separate,
        **trained,
    )


def title_of(settings: Settings) -> str:
    title = METHOD_TITLES[settings.method]
    names_base = settings.is_ensemble and settings.base != "cart" and methods.SPECS["base"].applies(settings)
    return f"{title} of {TREE_TITLES[settings.base]}" if names_base else title


def with_holdout(run: Run, progress: Progress) -> Run:
    """Grown afresh without some rows: the old splits were chosen with them, so keeping those would flatter it."""
    data, plan = run.required_data, replace(run.validation_plan, validation="holdout")
    trained = _trained(data, run.settings, plan, progress)
    return score_run(
        replace(run, validation_plan=plan, edited=False, threshold=None, separate=None, **trained), progress
    )


def attached(run: Run, table: Table, progress: Progress) -> Run:
    """Joined again to the very table that it was grown on. The same seed holds out the same rows."""
    assert run.plan is not None
    data, table_rows, _ = encode(table, run.plan, run.settings.method, run.chosen, progress)
    train_rows, held_out = _parted(data, run.validation_plan, run.settings.seed)
    return replace(run, data=data, table_rows=table_rows, train_rows=train_rows, held_out=held_out)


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
    sizes = fit.sizes or (single.sizes_of(fit.model) if isinstance(fit.model, Tree) else None)
    return {
        "model": fit.model,
        "sizes": sizes,
        "step": sizes.chosen if sizes else 0,
        "remarks": fit.remarks,
        "train_rows": rows,
        "held_out": held_out,
    }


def _read_separate(
    path: str | None, table: Table, data: Dataset, settings: Settings, progress: Progress
) -> tuple[SeparateTable, tuple[str, ...]]:
    """The test file's rows, and any doubts about how it was read."""
    if not path:
        raise CoppiceError("Choose the test file, or another way to test.")
    read = read_for_schema(Path(path), data.schema, like=table, progress=progress)
    separate = encode_separate(read.frame, Path(path).name, data.schema, settings.weight)
    if separate.repeats(data):
        raise CoppiceError(
            f"The test file {quoted(separate.name)} holds the very rows that the model learns from. "
            "Choose a file of other rows, or cross-validation."
        )
    return separate, tuple(f"In the test file: {doubt}" for doubt in read.doubts)
