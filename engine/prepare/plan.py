"""What to do with a table: the target, each column's kind and role, and the rows to analyse."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Flags
from engine.base.wording import quoted, suggestion
from engine.data.encoding import Header, find_column, kind_of
from engine.data.schema import Kind
from engine.prepare.conversion import as_kind
from engine.prepare.filters import RowFilter
from engine.prepare.giveaways import find_giveaways
from engine.prepare.roles import LEFT_OUT_AT_ONCE, WEIGHING, ColumnPlan, Role, RoleSettings, Suggestion, Topic
from engine.prepare.suggestions import guess_target, suggest_for
from engine.reading.table import Table


@dataclass(frozen=True)
class Plan:
    columns: tuple[ColumnPlan, ...]
    """In the table's order."""
    filters: tuple[RowFilter, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()

    @cached_property
    def _by_name(self) -> dict[str, ColumnPlan]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> ColumnPlan:
        if name not in self._by_name:
            raise CoppiceError(f"The table has no column {quoted(name)}.{suggestion(name, self._by_name)}")
        return self._by_name[name]

    def names(self, role: Role) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.role is role)

    @cached_property
    def target(self) -> str | None:
        return next(iter(self.names(Role.TARGET)), None)

    @cached_property
    def weight(self) -> str | None:
        return next((column.name for column in self.columns if column.role in WEIGHING), None)

    @cached_property
    def group(self) -> str | None:
        return next(iter(self.names(Role.GROUP)), None)

    @property
    def role_settings(self) -> RoleSettings:
        dated = (c.name for c in self.columns if c.date_parts and c.kind is Kind.DATE and c.role is Role.PREDICTOR)
        return RoleSettings(
            ignore=self.names(Role.IGNORED),
            date_parts=tuple(dated),
            weight=self.weight,
            weights_are_counts=bool(self.names(Role.COUNT)),
            group=self.group,
        )

    @property
    def remarks(self) -> tuple[str, ...]:
        """What to tell a user who grows a tree: columns left out on a suggestion, and those that give it away."""
        left_out = [s for s in self.suggestions if s.topic in LEFT_OUT_AT_ONCE and self.follows(s)]
        return (*self.warnings, *(f"Left out: {s.reason}" for s in left_out))

    @property
    def warnings(self) -> tuple[str, ...]:
        """The reasons against predictors that give the target away."""
        return tuple(s.reason for s in self.suggestions if s.topic is Topic.GIVEAWAY and not self.follows(s))

    def with_target(self, name: str) -> Plan:
        """Needs no table, and so can't look for columns that give the new target away: `aim_at` does."""
        if name == self.target:
            return self
        kept = tuple(s for s in self.suggestions if s.topic is not Topic.GIVEAWAY)
        return replace(self._with_only(name, Role.TARGET), suggestions=kept)

    def with_role(self, names: Collection[str], role: Role) -> Plan:
        if role in (Role.PREDICTOR, Role.IGNORED):
            return self._changed(names, role=role)
        if len(names) != 1:
            raise CoppiceError(f"Only one column can be the {role}.")
        (name,) = names
        if role in WEIGHING and self.column(name).kind is not Kind.NUMBER:
            raise CoppiceError(f"{quoted(name)} can't be the {role}, because it does not hold numbers.")
        return self.with_target(name) if role is Role.TARGET else self._with_only(name, role)

    def with_roles(self, roles: Mapping[str, Any]) -> Plan:
        """`roles` holds some of the `RoleSettings`. Columns may be named in any letter case."""
        header, plan = Header(column.name for column in self.columns), self

        def spelled(names: Iterable[str | None]) -> list[str]:
            places = {name: header.find(name) for name in names if name is not None}
            return [(self.column(name) if at is None else self.columns[at]).name for name, at in places.items()]

        weighing = Role.COUNT if roles.get("weights_are_counts", bool(self.names(Role.COUNT))) else Role.WEIGHT
        weighing = Role.WEIGHT if "weight" in roles and "weights_are_counts" not in roles else weighing
        ignored = spelled(roles.get("ignore", ()))
        if self.target in ignored:
            raise CoppiceError(f"{quoted(self.target)} is the target, so it can't be ignored.")
        for role, key, now in ((weighing, "weight", self.weight), (Role.GROUP, "group", self.group)):
            names = spelled([roles.get(key, None if now in ignored else now)])
            if self.target in names:
                raise CoppiceError(f"{quoted(self.target)} can't be both the target and the {key}.")
            if names:
                plan = plan.with_role(names, role)
            elif now is not None:
                plan = plan.with_role([now], Role.IGNORED)
        ignored = [name for name in ignored if name not in (plan.weight, plan.group)]
        dated = spelled(roles.get("date_parts", ()))
        if undated := [name for name in dated if self.column(name).kind is not Kind.DATE]:
            raise CoppiceError(f"{quoted(undated[0])} does not hold dates, so it has no month or weekday.")
        return plan.with_role(ignored, Role.IGNORED).with_date_parts(dated, True)

    def with_kind(self, names: Collection[str], kind: Kind) -> Plan:
        """A filter is dropped where it no longer fits its column."""
        if self.weight in names and kind is not Kind.NUMBER:
            raise CoppiceError(f"{quoted(self.weight)} is the weight, so it has to stay a number.")
        levelled = {Kind.CATEGORY, Kind.ORDERED}
        unfit = {name for name in names if (old := self.column(name).kind) is not kind and not {old, kind} <= levelled}
        filters = tuple(row_filter for row_filter in self.filters if row_filter.column not in unfit)
        return replace(self._changed(names, kind=kind), filters=filters)

    def with_order(self, name: str, labels: Collection[str]) -> Plan:
        return self.with_kind([name], Kind.ORDERED)._changed([name], order=tuple(labels))

    def with_date_parts(self, names: Collection[str], wanted: bool) -> Plan:
        return self._changed(names, date_parts=wanted)

    def filter_on(self, name: str) -> RowFilter | None:
        return next((row_filter for row_filter in self.filters if row_filter.column == name), None)

    def with_filter(self, name: str, row_filter: RowFilter | None) -> Plan:
        others = tuple(other for other in self.filters if other.column != name)
        return replace(self, filters=(*others, row_filter) if row_filter else others)

    def follows(self, advice: Suggestion) -> bool:
        column = self.column(advice.column)
        if advice.topic is Topic.SCALE:
            return column.kind is Kind.ORDERED
        return column.date_parts if advice.topic is Topic.DATE_PARTS else column.role is Role.IGNORED

    def following(self, advice: Suggestion, follow: bool = True) -> Plan:
        """With the suggestion taken, or undone."""
        names = [advice.column]
        if advice.topic is Topic.SCALE:
            return self.with_order(advice.column, advice.order) if follow else self.with_kind(names, Kind.CATEGORY)
        if advice.topic is Topic.DATE_PARTS:
            return self.with_date_parts(names, follow)
        return self.with_role(names, Role.IGNORED if follow else Role.PREDICTOR)

    def _changed(self, names: Collection[str], **changes: Any) -> Plan:
        changed = {name: replace(self.column(name), **changes) for name in names}
        return replace(self, columns=tuple(changed.get(column.name, column) for column in self.columns))

    def _with_only(self, name: str, role: Role) -> Plan:
        """The column that had the role goes back to the one suggested for it."""
        useless = {s.column for s in self.suggestions if s.topic in LEFT_OUT_AT_ONCE}
        before = {name for rival in (WEIGHING if role in WEIGHING else [role]) for name in self.names(rival)}
        plan = self._changed(before & useless, role=Role.IGNORED)._changed(before - useless, role=Role.PREDICTOR)
        return plan._changed([name], role=role)


def suggest_plan(table: Table, target: str | None = None, progress: Progress | None = None) -> Plan:
    """Leaves out the columns that can't help, and guesses a target if none is given."""
    progress, suggestions, columns = progress or Progress(), [], []
    for place, (name, series) in enumerate(table.frame.items()):
        progress.update(0.5 * place / table.frame.shape[1], "Looking at the columns")
        suggestions += (found := suggest_for(series))
        is_useless = any(advice.topic in LEFT_OUT_AT_ONCE for advice in found)
        columns.append(ColumnPlan(str(name), kind_of(series), Role.IGNORED if is_useless else Role.PREDICTOR))
    target = guess_target(table.frame, columns) if target is None else target
    return aim_at(table, Plan(tuple(columns), suggestions=tuple(suggestions)), target, progress.part(0.5, 1))


def aim_at(table: Table, plan: Plan, target: str, progress: Progress | None = None) -> Plan:
    """The plan with this target, and a warning for each column that gives it away. Looks at a sample of the rows."""
    place = find_column(table.frame, target)
    plan = plan.with_target(target if place is None else table.frame.columns[place])
    kept = [s for s in plan.suggestions if s.topic is not Topic.GIVEAWAY]
    useless = {s.column for s in kept if s.topic in LEFT_OUT_AT_ONCE}
    others = [column.name for column in plan.columns if column.role is not Role.TARGET and column.name not in useless]
    return replace(
        plan, suggestions=(*find_giveaways(table.frame, str(plan.target), others, progress or Progress()), *kept)
    )


def carry_over(old: Plan, old_table: Table, table: Table, progress: Progress | None = None) -> Plan:
    """A plan for a file read anew, which keeps the user's choices for the columns that are read as before."""
    plan = suggest_plan(table, old.target if old.target in table.frame.columns else None, progress)
    same = {
        name
        for name in table.frame.columns
        if name in old_table.frame.columns and kind_of(table.frame[name]) is kind_of(old_table.frame[name])
    }

    def kept(column: ColumnPlan) -> ColumnPlan:
        before = old.column(column.name)
        return replace(before, role=Role.TARGET) if column.role is Role.TARGET else before

    columns = tuple(kept(column) if column.name in same else column for column in plan.columns)
    return replace(plan, columns=columns, filters=tuple(f for f in old.filters if f.column in same))


def planned_column(table: Table, column: ColumnPlan) -> pd.Series:
    """All rows of one column, as the kind that the plan gives it."""
    return as_kind(table.frame[column.name], column.kind, column.order, table.options)


def kept_rows(table: Table, plan: Plan) -> Flags:
    kept = np.ones(len(table.frame), bool)
    for row_filter in plan.filters:
        kept &= row_filter.keeps(planned_column(table, plan.column(row_filter.column)))
    return kept


def planned_frame(table: Table, plan: Plan) -> pd.DataFrame:
    """Every column as the kind that the plan gives it."""
    frame = pd.DataFrame({column.name: planned_column(table, column) for column in plan.columns}, copy=False)
    return frame.reset_index(drop=True)


def prepare(table: Table, plan: Plan) -> pd.DataFrame:
    """The frame to learn from, indexed by position in `table.frame`."""
    frame = planned_frame(table, plan)
    if plan.filters:
        frame = frame[kept_rows(table, plan)]
        if frame.empty:
            raise CoppiceError("No row passes the filters. Clear them in the Data tab.")
    return frame
