"""New labels and number formats for the models that exist. Nothing is grown or scored again."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

from engine.data.schema import Schema
from engine.model.ensemble import Predictor
from engine.model.tree import Tree
from engine.prepare.looks import Look, dressed
from engine.prepare.plan import Plan
from engine.project.document import Document
from engine.project.run import Run

Record = TypeVar("Record")
Model = TypeVar("Model", bound=Predictor)


def with_plan(document: Document, plan: Plan) -> Document:
    """Its models take on whatever labels and formats differ from its present plan's."""
    looks = changed_looks(document.plan, plan)
    runs = tuple(relabelled(run, looks) for run in document.runs)
    colours = dict(document.colours)
    for old, new in zip(document.runs, runs, strict=True):
        pairs = [it for it in zip(old.model.schema.classes, new.model.schema.classes, strict=True) if it[0] != it[1]]
        colours |= {after: document.colours[before] for before, after in pairs if before in document.colours}
    return replace(document, plan=plan, runs=runs, colours=colours)


def changed_looks(old: Plan | None, new: Plan | None) -> dict[str, Look]:
    """By column, for those that both plans have."""
    before = {column.name: column.look for column in old.columns} if old else {}
    return {it.name: it.look for it in (new.columns if new else ()) if before.get(it.name, it.look) != it.look}


def relabelled(run: Run, looks: Mapping[str, Look]) -> Run:
    if not looks:
        return run
    schema, sizes, validation = run.model.schema, run.sizes, run.validation
    new = Schema(tuple(dressed(it, looks) for it in schema.columns), dressed(schema.target, looks))
    plan = run.plan and replace(
        run.plan, columns=tuple(replace(it, look=looks[it.name]) if it.name in looks else it for it in run.plan.columns)
    )
    changed: Callable[[Any], Any] = cache(partial(with_schema, schema=new))  # the model may be one of its sizes
    if sizes:
        sizes = replace(sizes, largest=changed(sizes.largest), trees=tuple(map(changed, sizes.trees)))
    if validation and (new.classes, new.target.format) != (schema.classes, schema.target.format):
        validation = _copied(validation, classes=new.classes, format=new.target.format)
        vars(validation).pop("fingerprint", None)
    data = run.data and _copied(run.data, schema=new)
    return replace(run, model=changed(run.model), sizes=sizes, plan=plan, validation=validation, data=data)


def with_schema(model: Model, schema: Schema) -> Model:
    """`schema` differs from the model's own only in how it is shown."""
    if schema is model.schema:
        return model
    if isinstance(model, Tree):
        return _copied(model, schema=schema)
    own = cache(lambda target: Schema(schema.columns, target))  # a boosted tree's target is a score
    members = tuple(_copied(it, schema=own(it.schema.target) if model.adds_steps else schema) for it in model.members)
    return _copied(model, schema=schema, members=members)


def _copied(record: Record, **changes: object) -> Record:
    """Unlike `replace`, it keeps what the record has worked out so far, which may have taken seconds."""
    twin = copy.copy(record)
    vars(twin).update(changes)
    return twin
