"""Carries the user's choices over to a table that was read anew, whose columns may have changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from engine.base.progress import Progress
from engine.base.wording import quoted
from engine.data.encoding import Header, kind_of
from engine.prepare.plan import Plan, suggest_plan
from engine.prepare.roles import WEIGHING, ColumnPlan, Role
from engine.reading.table import Table

Names = Mapping[str, str]
"""Each old column's name in the new table. One that is gone has no entry."""


class LostColumn(NamedTuple):
    """A column that the user made a choice about, and that the new table does not have under its name."""

    name: str
    use: str
    candidates: tuple[str, ...]
    likeliest: str | None
    """The unknown column that stands in its place."""
    is_needed: bool


def matched_names(old: Plan, table: Table) -> dict[str, str]:
    """By name, as new rows are matched to a model. An exact match comes before one in another letter case."""
    present = [str(name) for name in table.frame.columns]
    names = {name: name for name in {column.name for column in old.columns}.intersection(present)}
    others = [name for name in present if name not in names]
    header, taken = Header(others), set()
    for column in old.columns:
        if column.name not in names and (place := header.find(column.name)) is not None and place not in taken:
            names[column.name] = others[place]
            taken.add(place)
    return names


def lost_columns(old: Plan, table: Table, names: Names) -> list[LostColumn]:
    present, known = [str(name) for name in table.frame.columns], set(names.values())
    unknown = tuple(name for name in present if name not in known)
    lost = []
    for place, column in enumerate(old.columns):
        is_filtered, is_target = old.filter_on(column.name) is not None, column.role is Role.TARGET
        could_slip_in = column.role is Role.IGNORED and bool(unknown)
        matters = is_filtered or could_slip_in or column.role not in (Role.PREDICTOR, Role.IGNORED)
        if matters and column.name not in names:
            uses = [str(column.role)] * (column.role is not Role.PREDICTOR) + ["filter"] * is_filtered
            candidates = (*unknown, *(name for name in present if is_target and name in known))
            likeliest = next((name for name in present[place : place + 1] if name not in known), None)
            lost.append(LostColumn(column.name, ", ".join(uses), candidates, likeliest, is_target))
    return lost


def carry_over(old: Plan, old_table: Table, table: Table, names: Names, progress: Progress) -> tuple[Plan, list[str]]:
    """The plan for `table` with the choices of `old`, and a sentence on each filter that no longer fits."""
    plan = suggest_plan(table, names.get(old.target or ""), progress)
    # The target comes last, since the user may give it the place of another column.
    in_order = sorted(old.columns, key=lambda column: column.role is Role.TARGET)
    before = {names[column.name]: column for column in in_order if column.name in names}
    filtered = {row_filter.column for row_filter in old.filters}
    held_roles = {column.role for column in before.values()} - {Role.PREDICTOR, Role.IGNORED}
    held_roles |= set(WEIGHING) if held_roles & set(WEIGHING) else set()

    def kept(column: ColumnPlan) -> ColumnPlan:
        if (was := before.get(column.name)) is None:
            return replace(column, role=Role.IGNORED) if column.role in held_roles else column
        role = Role.TARGET if column.role is Role.TARGET else Role.PREDICTOR if was.role is Role.TARGET else was.role
        is_read_alike = kind_of(table.frame[column.name]) is kind_of(old_table.frame[was.name])
        # A stray cell must not change what is explained or filtered. New import options may.
        is_pinned = table.options == old_table.options and (role is Role.TARGET or was.name in filtered)
        keeps_kind = is_read_alike or is_pinned or role in WEIGHING
        return replace(was if keeps_kind else column, name=column.name, role=role)

    plan, filters, remarks = replace(plan, columns=tuple(map(kept, plan.columns))), [], []
    for row_filter in old.filters:
        name = names.get(row_filter.column)
        if name is not None and plan.column(name).kind is old.column(row_filter.column).kind:
            filters.append(replace(row_filter, column=name))
        else:
            cause = "is gone" if name is None else "is now of another kind"
            remarks.append(f"The filter on {quoted(row_filter.column)} was removed, as that column {cause}.")
    return replace(plan, filters=tuple(filters)), remarks
