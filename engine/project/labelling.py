"""New labels and number formats for the models that exist. Nothing is grown or scored again."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from engine.data.schema import Schema
from engine.model.ensemble import Ensemble, Predictor
from engine.model.tree import Tree
from engine.prepare.looks import Look, dressed
from engine.prepare.plan import Plan
from engine.project.document import Document
from engine.project.run import Run

Record = TypeVar("Record")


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
    relabelling, schema = _Relabelling(looks), run.model.schema
    plan = run.plan and replace(
        run.plan, columns=tuple(replace(it, look=looks[it.name]) if it.name in looks else it for it in run.plan.columns)
    )
    new = relabelling.schema(schema)
    sizes, validation = run.sizes, run.validation
    if sizes:
        sizes = replace(sizes, largest=relabelling.tree(sizes.largest), trees=tuple(map(relabelling.tree, sizes.trees)))
    if validation and (new.classes, new.target.format) != (schema.classes, schema.target.format):
        validation = _copied(validation, classes=new.classes, format=new.target.format)
        vars(validation).pop("fingerprint", None)
    data = run.data and _copied(run.data, schema=new)
    return replace(run, model=relabelling.model(run.model), sizes=sizes, plan=plan, validation=validation, data=data)


class _Relabelling:
    """Trees that shared a schema, or its columns, still do."""

    def __init__(self, looks: Mapping[str, Look]) -> None:
        self._looks = looks
        self._made: dict[int, Any] = {}

    def schema(self, schema: Schema) -> Schema:
        if id(schema.columns) not in self._made:
            self._made[id(schema.columns)] = tuple(dressed(it, self._looks) for it in schema.columns)
        if id(schema) not in self._made:
            self._made[id(schema)] = Schema(self._made[id(schema.columns)], dressed(schema.target, self._looks))
        return self._made[id(schema)]

    def tree(self, tree: Tree) -> Tree:
        if id(tree) not in self._made:
            self._made[id(tree)] = replace(tree, schema=self.schema(tree.schema))
        return self._made[id(tree)]

    def model(self, model: Predictor) -> Predictor:
        if isinstance(model, Ensemble):
            return replace(model, schema=self.schema(model.schema), members=tuple(map(self.tree, model.members)))
        return self.tree(model)


def _copied(record: Record, **changes: object) -> Record:
    """Unlike `replace`, it keeps what the record has worked out so far, which may have taken seconds."""
    twin = copy.copy(record)
    vars(twin).update(changes)
    return twin
