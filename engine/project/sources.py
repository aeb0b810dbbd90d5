"""A project and its table: what the target is like, and what happens when the table is read again."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import quoted
from engine.data import dataset
from engine.data.encoding import Header, describe_column
from engine.data.schema import Kind
from engine.prepare.plan import Plan, carry_over, planned_column, suggest_plan
from engine.prepare.roles import Role
from engine.project.document import Document
from engine.project.recipe import FROM_THE_PLAN, Recipe
from engine.project.run import detached
from engine.reading.table import Table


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
    return describe_column(plan.target, values, Kind.CATEGORY).labels


def with_roles_of(table: Table, plan: Plan, chosen: Mapping[str, Any]) -> tuple[Plan, dict[str, Any]]:
    """Moves the settings that name columns into the plan, where the window shows them. Returns the others too."""
    header = Header(table.frame.columns)

    def spelled(names: Iterable[str]) -> list[str]:
        places = {name: header.find(name) for name in names}
        return [(plan.column(name) if at is None else plan.columns[at]).name for name, at in places.items()]

    ignored, weights = spelled(chosen.get("ignore", ())), spelled(filter(None, [chosen.get("weight")]))
    if plan.target in (*ignored, *weights):
        raise CoppiceError(f"{quoted(plan.target)} is the target, so it can't be ignored or be the weight.")
    plan = plan.with_role(ignored, Role.IGNORED).with_date_parts(spelled(chosen.get("date_parts", ())), True)
    plan = plan.with_role(weights, Role.WEIGHT) if weights else plan
    return plan, {name: value for name, value in chosen.items() if name not in FROM_THE_PLAN}


def plan_for(document: Document, table: Table, progress: Progress) -> Plan:
    """The project's choices, for its table as read anew."""
    if document.table is None or document.plan is None:
        return suggest_plan(table, None, progress)
    return carry_over(document.plan, document.table, table, progress)


def with_table(document: Document, table: Table, plan: Plan) -> Document:
    """Models keep their scores, and their rows too if `table` shares its frame with the old one."""
    has_same_rows = document.table is not None and document.table.frame is table.frame
    runs = document.runs if has_same_rows else tuple(map(detached, document.runs))
    return replace(document, table=table, plan=plan, runs=runs)


def sharing_frame(table: Table, old: Table | None) -> Table:
    """`table`, holding the old frame itself if no cell has changed."""
    return replace(table, frame=old.frame) if old is not None and old.frame.equals(table.frame) else table
