"""An entry of the Models list."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.specs import specs_of
from engine.base.views import Indices
from engine.data.profile import Profile
from engine.data.schema import Schema
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.methods import METHODS, SPECS
from engine.learn.settings import Settings
from engine.model.ensemble import Ensemble
from engine.project import growing, revising
from engine.project.recipe import Recipe
from engine.project.run import Refreshed, Run
from engine.project.storage import models, scores
from engine.project.storage.archive import Json, Record, Writer, require
from engine.project.storage.tables import is_plan_of, read_plan, write_plan
from engine.project.storage.trees import SchemaWriter
from engine.reading.table import Table

_PARTED = "This model no longer matches the project's table. It predicts and exports as before, but can't be edited."


def write_run(writer: Writer, schemas: SchemaWriter, run: Run) -> Json:
    testing = asdict(run.recipe.validation) | {"test_names": dict(run.recipe.validation.test_names)}
    rows = run.data and {
        "count": run.data.n_rows,
        "held_out_as": run.held_out_as,
        "unused": writer.optional(_unused_rows(run), "int64"),
        "held_out": writer.optional(run.held_out, "int64"),
        "seen": writer.optional(run.seen_rows, "int64"),
        "test_file": run.separate and scores.write_separate(writer, run.separate),
    }
    return {
        "id": run.id,
        "title": run.title,
        "method": run.settings.method,
        "settings": {name: getattr(run.settings, name) for name in SPECS},
        "base": run.recipe.base,
        "chosen": _checked(run.recipe.chosen),
        "remarks": run.remarks,
        "edited": run.edited,
        "refreshed": run.refreshed and run.refreshed._asdict(),
        "threshold": run.threshold,
        "picked": run.picked,
        "plan": run.plan and write_plan(run.plan),
        "testing": {"method": testing.pop("validation"), **testing},
        **models.write_model(writer, schemas, run.model),
        "sizes": None if run.sizes is None else models.write_sizes(writer, schemas, run.sizes),
        "step": int(run.step),
        "profiles": {name: _written_profile(profile) for name, profile in run.profiles.items()},
        "score_profiles": list(map(_written_profile, run.kept_scores)),
        "score": run.validation and scores.write_validation(writer, run.validation),
        "rows": rows,
    }


def read_run(record: Record, schemas: Sequence[Schema], table: Table | None, progress: Progress) -> Run:
    model = models.read_model(record, schemas)
    sizes = models.read_sizes(record.record("sizes"), schemas, model) if record.has("sizes") else None
    settings = Settings(method=record.choice("method", list(METHODS)), **_checked(record.get("settings", dict)))
    is_its_method = settings.is_ensemble == isinstance(model, Ensemble) == METHODS[settings.method].is_ensemble
    require(
        is_its_method and getattr(model, "method", settings.method) == settings.method,
        "a model is not of the method that grew it",
    )
    require(not (settings.is_ensemble and record.has("refreshed")), "an ensemble is marked as refreshed")
    run = Run(
        id=record.get("id", str),
        title=record.get("title", str),
        settings=settings,
        recipe=_read_recipe(record, settings),
        model=model,
        sizes=sizes,
        step=record.index("step", 1 if sizes is None else len(sizes)),
        remarks=record.several("remarks", str),
        edited=record.get("edited", bool),
        refreshed=_read_refreshed(record.record("refreshed")) if record.has("refreshed") else None,
        threshold=scores.read_threshold(record, model.schema),
        kept_profiles={
            name: _read_profile(record.record("profiles").record(name))
            for name in record.optional("profiles", dict) or {}
        },
        kept_scores=_read_score_profiles(record, model.schema),
        picked=record.several("picked", str) if record.has("picked") else (),
        plan=read_plan(record.record("plan")) if record.has("plan") else None,
        validation=scores.read_validation(record.record("score"), model) if record.has("score") else None,
    )
    run = _with_rows(run, record.record("rows"), table, progress) if record.has("rows") else run
    if model.focus is None and len(model.schema.classes) == 2:
        run = replace(revising.with_focus(run, None), recipe=run.recipe)
    return run


def _read_refreshed(record: Record) -> Refreshed:
    return Refreshed(record.get("by_hand", bool), record.get("may_repeat", bool))


def _read_score_profiles(record: Record, schema: Schema) -> tuple[Profile, ...]:
    profiles = tuple(map(_read_profile, record.records("score_profiles"))) if record.has("score_profiles") else ()
    is_whole = len(profiles) in (0, schema.n_outputs) and all(it.marks for it in profiles)
    require(is_whole, "the profiles of a model's scores are not those of its outputs")
    return profiles


def _written_profile(profile: Profile) -> Json:
    keys, shares = [key for key, _ in profile.levels], [share for _, share in profile.levels]
    return {**vars(profile), "levels": keys, "level_shares": shares}


def _read_profile(record: Record) -> Profile:
    n_rows = record.index("n_rows", 2**53)
    ends, marks, shares, sizes = (record.several(key, float) for key in ("ends", "marks", "shares", "sizes"))
    n_blank = record.index("n_blank", n_rows + 1)
    is_whole = (len(ends), len(shares)) == (2 * bool(marks), len(marks)) and len(sizes) in (0, 3)
    is_possible = np.isfinite([*ends, *marks, *sizes]).all() and all(0 <= it <= 1 for it in shares)
    has_values = n_rows > (n_blank if marks or sizes else 0) and all(size > 0 for size in sizes)
    keys = record.several("levels", str) if record.has("levels") else ()
    parts = record.several("level_shares", float) if keys else ()
    are_shares = len(set(keys)) == len(keys) == len(parts) and all(0 <= it <= 1 for it in parts)
    require(is_whole and is_possible and has_values and are_shares, "a column's profile is impossible")
    return Profile(n_rows, n_blank, ends, marks, shares, sizes, tuple(zip(keys, parts, strict=True)))


def _read_recipe(record: Record, settings: Settings) -> Recipe:
    testing = record.record("testing")
    named = {name: testing.json[name] for name in specs_of(ValidationPlan) if name in testing.json}
    named |= {"validation": testing.get("method", str), "test_file": testing.optional("test_file", str)}
    if testing.has("test_names"):
        names = testing.record("test_names")
        named["test_names"] = tuple((name, names.get(name, str)) for name in names.json)
    return Recipe(
        base=SPECS["base"].check(record.get("base", str)),
        ensemble=settings.method if settings.is_ensemble else None,
        chosen=_checked(record.get("chosen", dict)),
        validation=ValidationPlan(**named),
    )


def _unused_rows(run: Run) -> Indices | None:
    """Rows that were neither learned from nor held out."""
    if run.data is None or run.train_rows is None or run.held_out is None:
        return None
    return np.delete(np.arange(run.data.n_rows), np.concatenate([run.train_rows, run.held_out]))


def _checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A setting that a later release added is skipped, and one that an earlier release lacked takes its default."""
    return {name: SPECS[name].check(value) for name, value in settings.items() if name in SPECS}


def _with_rows(run: Run, rows: Record, table: Table | None, progress: Progress) -> Run:
    """Joined to the table as the model's own schema encodes it. If they no longer match, the model stays apart."""
    require(table and run.plan, "a model refers to a table that is not there")
    assert table is not None and run.plan is not None
    schema, n_rows = run.model.schema, rows.get("count", int)
    progress.check()
    encoded = None
    if is_plan_of(run.plan, table):
        with suppress(CoppiceError):
            encoded = growing.encode(table, run.plan, run.settings, progress, schema)
    progress.check()
    if encoded is None or encoded.data.n_rows != n_rows:
        return replace(run, remarks=(*run.remarks, _PARTED))
    data, table_rows = encoded

    # Stored, not drawn again: a later release's random numbers must not turn a training row into an unseen one.
    held_out, unused, seen = (
        rows.indices(it, "int64", None, n_rows) if rows.has(it) else None for it in ("held_out", "unused", "seen")
    )
    apart = np.concatenate([np.zeros(0, np.int64), *(it for it in (held_out, unused) if it is not None)])
    train_rows = np.flatnonzero(np.bincount(apart, minlength=n_rows) == 0)
    is_parted = (held_out is None or len(held_out)) and len(apart) == n_rows - len(train_rows) < n_rows
    require(is_parted, "the held-out rows repeat, or are none or all")
    separate = scores.read_separate(rows.record("test_file"), schema) if rows.has("test_file") else None
    if run.validation:
        require((run.validation.method == "test_file") == bool(separate), "a score is of another test")
        require(run.validation.rows.max() < (separate or data).n_rows, "a score is of rows that do not exist")
    joined = replace(
        run, data=data, table_rows=table_rows, held_out_as=rows.optional("held_out_as", str) or "", cache=table.cache
    )
    return replace(joined, train_rows=train_rows, held_out=held_out, separate=separate, seen_rows=seen)
