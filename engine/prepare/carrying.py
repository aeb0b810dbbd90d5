"""Carries the user's choices over to a table that was read anew, whose columns may have changed."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import quoted
from engine.data.encoding import Header, kind_of
from engine.prepare.advising import aim_at, looks_in, untargeted_plan
from engine.prepare.linking import origins
from engine.prepare.looks import Look
from engine.prepare.plan import Plan, planned_column
from engine.prepare.roles import WEIGHING, ColumnPlan, Role
from engine.prepare.suggestions import guess_target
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
    own = [column for column in old.columns if not column.definition]
    names = {name: name for name in {column.name for column in own}.intersection(present)}
    others = [name for name in present if name not in names]
    header, taken = Header(others), set()
    for column in own:
        if column.name not in names and (place := header.find(column.name)) is not None and place not in taken:
            names[column.name] = others[place]
            taken.add(place)
    return names


def lost_columns(old: Plan, table: Table, names: Names, split_on: Collection[str] = ()) -> list[LostColumn]:
    """`split_on` are the columns of a tree that may be kept."""
    present, known = [str(name) for name in table.frame.columns], set(names.values())
    unknown = tuple(name for name in present if name not in known)
    lost, inputs = [], {it.name for column in old.defined for it in column.inputs}
    for place, column in enumerate(old.columns):
        is_filtered, is_target = old.filter_on(column.name) is not None, column.role is Role.TARGET
        could_slip_in = column.role is Role.IGNORED and bool(unknown)
        matters = is_filtered or could_slip_in or column.role not in (Role.PREDICTOR, Role.IGNORED)
        if (
            (matters or column.name in inputs or column.name in split_on)
            and column.name not in names
            and not column.definition
        ):
            uses = [str(column.role)] * (column.role is not Role.PREDICTOR) + ["filter"] * is_filtered
            uses += ["formula"] * (column.name in inputs) + ["split"] * (column.name in split_on)
            candidates = (*unknown, *(name for name in present if is_target and name in known))
            likeliest = next((name for name in present[place : place + 1] if name not in known), None)
            is_needed = is_target or column.name in origins(old.defined).get(old.target or "", ())
            lost.append(LostColumn(column.name, ", ".join(uses), candidates, likeliest, is_needed))
    return lost


def carry_over(old: Plan, old_table: Table, table: Table, names: Names, progress: Progress) -> tuple[Plan, list[str]]:
    """The plan for `table` with the choices of `old`, and a sentence on each filter or formula that no longer fits."""
    # The target comes last, since the user may give it the place of another column.
    in_order = sorted(old.columns, key=lambda column: column.role is Role.TARGET)
    before = {names[column.name]: column for column in in_order if column.name in names}
    pinned = {old.target, *(it.column for it in old.filters), *(it.name for own in old.defined for it in own.inputs)}
    looks_as_read = looks_in(old_table)

    def kept(column: ColumnPlan) -> ColumnPlan:
        """All but the role."""
        if (was := before.get(column.name)) is None:
            return column
        if column.definition:
            return replace(column, kind=was.kind) if column.derivation == was.derivation else column
        is_read_alike = kind_of(table.frame[column.name]) is kind_of(old_table.frame[was.name])
        # A stray cell must not change what is explained, filtered or worked out. New import options may.
        is_pinned = table.options == old_table.options and was.name in pinned
        keeps_kind = is_read_alike or is_pinned or was.role in WEIGHING
        look = column.look if was.look == looks_as_read.get(was.name, Look()) else was.look
        return replace(
            was if keeps_kind else column, name=column.name, role=column.role, look=look, missing=was.missing
        )

    plan = untargeted_plan(table, names.get(old.target or ""), progress.part(0, 0.5))
    guess = guess_target(table.frame, plan.columns)
    plan, remarks = _with_defined(replace(plan, columns=tuple(map(kept, plan.columns))), old, table, names)
    names = {**names, **{column.name: column.name for column in plan.defined}}
    before |= {column.name: old.column(column.name) for column in plan.defined}
    plan = aim_at(table, plan, names.get(old.target or "", guess), progress.part(0.5, 1))
    held_roles = {column.role for column in before.values()} - {Role.PREDICTOR, Role.IGNORED}
    held_roles |= set(WEIGHING) if held_roles & set(WEIGHING) else set()

    def role_of(column: ColumnPlan) -> Role:
        if (was := before.get(column.name)) is None:
            return Role.IGNORED if column.role in held_roles else column.role
        return Role.TARGET if column.role is Role.TARGET else Role.PREDICTOR if was.role is Role.TARGET else was.role

    plan, filters = replace(plan, columns=tuple(replace(kept(it), role=role_of(it)) for it in plan.columns)), []
    for row_filter in old.filters:
        name = names.get(row_filter.column)
        if name is not None and plan.column(name).kind is old.column(row_filter.column).kind:
            filters.append(replace(row_filter, column=name))
        else:
            cause = "is gone" if name is None else "is now of another kind"
            remarks.append(f"The filter on {quoted(row_filter.column)} was removed, as that column {cause}.")
    return replace(plan, filters=tuple(filters)), remarks


def _with_defined(plan: Plan, old: Plan, table: Table, names: Names) -> tuple[Plan, list[str]]:
    """With the formulas and recodes of `old` that can still be worked out, and a sentence on each of the others."""
    remarks = []
    for name in origins(old.defined):
        column = old.column(name)
        try:
            definition = column.definition and column.definition.renamed(names)
            grown = plan.adding([replace(column, role=Role.PREDICTOR, definition=definition)], name)
            planned_column(table, grown.column(name))
            plan = grown
        except CoppiceError as error:
            remarks.append(f"The column {quoted(name)} was removed, as it can't be worked out now. {error}")
    places = {column.name: place for place, column in enumerate(old.defined)}
    columns = sorted(plan.columns, key=lambda column: places[column.name] if column.definition else -1)
    return replace(plan, columns=tuple(columns)), remarks
