"""An entry of the Models list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.base.progress import Progress
from engine.data.schema import Schema
from engine.evaluate.validation import ValidationPlan
from engine.learn.methods import METHOD_TITLES, SPECS, Settings
from engine.model.ensemble import Ensemble
from engine.project import growing
from engine.project.run import Run, detached
from engine.project.storage import models, scores
from engine.project.storage.archive import Json, Record, Writer, require
from engine.project.storage.tables import is_plan_of, read_plan, write_plan
from engine.project.storage.trees import SchemaWriter
from engine.reading.table import Table


def without_data(runs: Sequence[Run]) -> tuple[Run, ...]:
    """With nothing that leads back to a row or a folder."""
    # Models that met the same test share one shuffle, since they are compared row by row. Unseeded: nobody can undo it.
    tests = {run.validation.fingerprint: len(run.validation.rows) for run in runs if run.validation}
    orders = {test: np.random.default_rng().permutation(n_rows) for test, n_rows in tests.items()}

    def stripped(run: Run) -> Run:
        plan = run.validation_plan
        return replace(
            detached(run),
            plan=None,
            validation_plan=replace(plan, test_file=plan.test_file and Path(plan.test_file).name),
            validation=run.validation and scores.unlinked(run.validation, orders[run.validation.fingerprint]),
        )

    return tuple(map(stripped, runs))


def write_run(writer: Writer, schemas: SchemaWriter, run: Run) -> Json:
    testing = run.validation_plan
    rows = run.data and {
        "count": run.data.n_rows,
        "held_out": writer.optional(run.held_out, "int64"),
        "test_file": run.separate and scores.write_separate(writer, run.separate),
    }
    return {
        "id": run.id,
        "title": run.title,
        "method": run.settings.method,
        "settings": {name: getattr(run.settings, name) for name in SPECS},
        "chosen": _checked(run.chosen),
        "remarks": run.remarks,
        "edited": run.edited,
        "threshold": run.threshold,
        "plan": run.plan and write_plan(run.plan),
        "testing": {
            "method": testing.validation,
            "folds": testing.folds,
            "holdout_share": testing.holdout_share,
            "test_file": testing.test_file,
        },
        **models.write_model(writer, schemas, run.model),
        "sizes": None if run.sizes is None else models.write_sizes(writer, schemas, run.sizes),
        "step": int(run.step),
        "score": run.validation and scores.write_validation(writer, run.validation),
        "rows": rows,
    }


def read_run(record: Record, schemas: Sequence[Schema], table: Table | None, progress: Progress) -> Run:
    model = models.read_model(record, schemas)
    sizes = models.read_sizes(record.record("sizes"), schemas, model) if record.has("sizes") else None
    settings = Settings(method=record.choice("method", list(METHOD_TITLES)), **_checked(record.get("settings", dict)))
    is_its_method = model.method == settings.method if isinstance(model, Ensemble) else not settings.is_ensemble
    require(is_its_method, "a model is not of the method that grew it")
    testing = record.record("testing")
    run = Run(
        id=record.get("id", str),
        title=record.get("title", str),
        settings=settings,
        chosen=_checked(record.get("chosen", dict)),
        model=model,
        sizes=sizes,
        step=record.index("step", 1 if sizes is None else len(sizes)),
        remarks=record.several("remarks", str),
        edited=record.get("edited", bool),
        threshold=scores.read_threshold(record, model.schema),
        plan=read_plan(record.record("plan")) if record.has("plan") else None,
        validation_plan=ValidationPlan(
            validation=testing.get("method", str),
            folds=testing.get("folds", int),
            holdout_share=testing.get("holdout_share", float),
            test_file=testing.optional("test_file", str),
        ),
        validation=scores.read_validation(record.record("score"), model.schema) if record.has("score") else None,
    )
    return _with_rows(run, record.record("rows"), table, progress) if record.has("rows") else run


def _checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A setting that a later release added is skipped, and one that an earlier release lacked takes its default."""
    return {name: SPECS[name].check(value) for name, value in settings.items() if name in SPECS}


def _with_rows(run: Run, rows: Record, table: Table | None, progress: Progress) -> Run:
    require(table and run.plan and is_plan_of(run.plan, table), "a model refers to a table that is not there")
    assert table is not None
    progress.check()
    joined = growing.attached(run, table, progress)
    progress.check()
    assert joined.data is not None
    schema, n_rows = run.model.schema, rows.get("count", int)
    require(joined.data.schema == schema and joined.data.n_rows == n_rows, "a model was grown on another table")
    # Stored, not drawn again: a later release's random numbers must not turn a training row into an unseen one.
    held_out = rows.indices("held_out", "int64", None, n_rows) if rows.has("held_out") else None
    is_trained_on = np.ones(n_rows, bool)
    if held_out is not None:
        is_trained_on[held_out] = False
    train_rows = np.flatnonzero(is_trained_on)
    is_parted = held_out is None or 0 < len(held_out) == n_rows - len(train_rows) < n_rows
    require(is_parted, "the held-out rows repeat, or are none or all")
    separate = scores.read_separate(rows.record("test_file"), schema) if rows.has("test_file") else None
    if run.validation:
        require((run.validation.method == "test_file") == bool(separate), "a score is of another test")
        require(run.validation.rows.max() < (separate or joined.data).n_rows, "a score is of rows that do not exist")
    return replace(joined, train_rows=train_rows, held_out=held_out, separate=separate)
