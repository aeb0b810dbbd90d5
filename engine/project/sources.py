"""A project and its table: what the target is like, and what happens when the table is read again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.data import dataset
from engine.data.encoding import describe_column, encode_column
from engine.data.schema import Kind
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn import methods
from engine.model.focus import default_focus
from engine.prepare.carrying import Names
from engine.prepare.plan import Plan, kept_rows, planned_column
from engine.prepare.roles import COLUMN_SPECS, ROLE_SPECS
from engine.project.document import Document
from engine.project.recipe import Recipe
from engine.project.run import detached
from engine.reading.table import Table

FEWEST_TO_GUIDE = 300


class Reread(NamedTuple):
    """A table that is to take the place of the project's, with the choices that were carried over to it."""

    table: Table
    plan: Plan
    names: Names
    remarks: list[str]


def classifies(table: Table, plan: Plan, recipe: Recipe) -> bool | None:
    """Whether the target would be classified. None if there is no target yet."""
    if plan.target is None:
        return None
    target, task = plan.column(plan.target), recipe.chosen.get("task", "auto")
    if task == "auto" and target.kind is not Kind.NUMBER:
        return True
    return dataset.classifies(planned_column(table, target), task)


def classes_of(table: Table, plan: Plan) -> tuple[str, ...]:
    """The target's values as class labels; none if there are too many to be classes."""
    if plan.target is None:
        return ()
    values = planned_column(table, plan.column(plan.target))
    if values.nunique() > dataset.MOST_CLASSES:
        return ()
    return describe_column(plan.target, values, Kind.CATEGORY).keys


def sought_at_first(table: Table, plan: Plan) -> str | None:
    """The class of interest that a model would start with, before there is one."""
    if len(classes := classes_of(table, plan)) != 2 or plan.target is None:
        return None
    values = planned_column(table, plan.column(plan.target))
    labels = encode_column(describe_column(plan.target, values, Kind.CATEGORY), values)
    weights = kept_rows(table, plan).astype(float)
    if plan.weight:
        weights *= planned_column(table, plan.column(plan.weight)).to_numpy(float, na_value=0)
    return classes[default_focus(classes, np.array([weights[labels == code].sum() for code in (0, 1)])) or 0]


def starting_method(table: Table, plan: Plan, recipe: Recipe) -> str:
    """Guided, unless a dozen leaves may not hold the classes, or the guide would have too few rows to learn from."""
    if plan.target is None:
        return "cart"
    values = planned_column(table, plan.column(plan.target))
    values = values[kept_rows(table, plan)] if plan.filters else values
    is_suited = values.count() >= FEWEST_TO_GUIDE and (not classifies(table, plan, recipe) or values.nunique() == 2)
    return "guided" if is_suited else "cart"


def as_typed(
    table: Table, plan: Plan, method: str, typed: Mapping[str, Any], validation: ValidationPlan | None = None
) -> tuple[Plan, Recipe]:
    """Settings from the command line or Python: those that name columns go into the plan, and the rest make a recipe.

    `formulas` are in the plan already, since the target may be one.
    Unlike in the window, where it is out of sight, a setting that makes no sense here is refused.
    """
    roles = {name: spec.check(typed[name]) for name, spec in ROLE_SPECS.items() if name in typed}
    chosen = {name: value for name, value in typed.items() if name not in ROLE_SPECS | COLUMN_SPECS}
    plan = plan.with_labels(COLUMN_SPECS["labels"].check(typed.get("labels")))
    plan, recipe = plan.with_roles(roles), Recipe.of(method, chosen, validation)
    methods.resolve(method, chosen, classifies(table, plan, recipe))
    return plan, recipe


def with_table(document: Document, table: Table, plan: Plan) -> Document:
    """Models keep their scores, and their rows too if `table` shares its frame with the old one."""
    has_same_rows = document.table is not None and document.table.frame is table.frame
    if document.table is not None and not has_same_rows:
        document.table.cache.clear()  # Undo keeps the table, but need not keep all that was worked out from it
    runs = document.runs if has_same_rows else tuple(map(detached, document.runs))
    return replace(document, table=table, plan=plan, runs=runs)


def sharing_frame(table: Table, old: Table | None) -> Table:
    """`table`, holding the old frame itself if no cell has changed."""
    return replace(table, frame=old.frame) if old is not None and old.frame.equals(table.frame) else table
