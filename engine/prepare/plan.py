"""What to do with a table: the target, each column's kind and role, and the rows to analyse."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Flags
from engine.base.wording import quoted, suggestion
from engine.data.encoding import Header, find_column, kind_of
from engine.data.schema import Column, Kind
from engine.prepare.codes import coded_target, count_column
from engine.prepare.conversion import as_kind
from engine.prepare.filters import RowFilter
from engine.prepare.giveaways import find_giveaways
from engine.prepare.groups import find_groups
from engine.prepare.roles import WEIGHING, ColumnPlan, Role, RoleSettings, Suggestion, Topic
from engine.prepare.suggestions import guess_target, suggest_for
from engine.reading.table import Table

_FEWEST_TO_LEAVE_OUT = 30


@dataclass(frozen=True)
class Plan:
    columns: tuple[ColumnPlan, ...]
    """In the table's order."""
    filters: tuple[RowFilter, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    is_aimed: bool = field(default=True, compare=False)
    """False from a change of target until `aim_at` has made the suggestions about the new one."""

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
    def relevant(self) -> tuple[Suggestion, ...]:
        """The suggestions that make sense with the roles as they are. Nothing is suggested against a weight."""

        def is_relevant(it: Suggestion) -> bool:
            role = self.column(it.column).role
            if it.advice.role is None:
                return role is not Role.IGNORED and not (role is Role.TARGET and it.topic is Topic.DATE_PARTS)
            return role in (Role.PREDICTOR, Role.IGNORED, it.advice.role) or (it.topic, role) == (
                Topic.COUNTS,
                Role.WEIGHT,
            )

        return tuple(filter(is_relevant, self.suggestions))

    @property
    def remarks(self) -> tuple[str, ...]:
        """What to tell a user who grows a tree: the warnings, the open questions, and what was done without asking."""
        asked = (it.reason for it in self.relevant if it.topic is Topic.RATING and not self.follows(it))
        done = (f"{it.advice.done}: {it.reason}" for it in self.relevant if it.advice.done and self.follows(it))
        return (*self.warnings, *asked, *done)

    @property
    def warnings(self) -> tuple[str, ...]:
        """The reasons against a predictor that gives the target away, and against a number that looks like a code."""
        doubted = (Topic.GIVEAWAY, Topic.MISSING_CODE, Topic.OUTLIER)
        return tuple(it.reason for it in self.relevant if it.topic in doubted and not self.follows(it))

    def with_target(self, name: str) -> Plan:
        """Needs no table, and so can't look for columns that give the new target away: `aim_at` does."""
        if name == self.target:
            return self
        return replace(self._unaimed()._with_only(name, Role.TARGET), is_aimed=False)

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

        weight = next(iter(spelled([roles.get("weight", self.weight)])), None)
        counts = roles.get("weights_are_counts", weight in self.names(Role.COUNT))
        weighing = Role.COUNT if counts else Role.WEIGHT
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

    def described(self, column: Column) -> Column:
        """A model's column with what the plan knows about it, and that must travel with the model."""
        planned = self._by_name.get(column.name)
        return (
            replace(column, missing=planned.missing)
            if planned and planned.missing and not column.has_levels
            else column
        )

    def filter_on(self, name: str) -> RowFilter | None:
        return next((row_filter for row_filter in self.filters if row_filter.column == name), None)

    def with_filter(self, name: str, row_filter: RowFilter | None) -> Plan:
        others = tuple(other for other in self.filters if other.column != name)
        return replace(self, filters=(*others, row_filter) if row_filter else others)

    def follows(self, suggestion: Suggestion) -> bool:
        column, advice = self.column(suggestion.column), suggestion.advice
        if advice.role:
            return column.role is advice.role
        if advice.kind:
            return column.kind in (advice.kind, Kind.ORDERED)
        return set(suggestion.values) <= set(column.missing) if suggestion.values else column.date_parts

    def following(self, suggestion: Suggestion, follow: bool = True) -> Plan:
        """With the suggestion taken, or undone."""
        names, advice = [suggestion.column], suggestion.advice
        if advice.role:
            otherwise = Role.IGNORED if advice.role is Role.GROUP else Role.PREDICTOR  # an identifier predicts nothing
            return self.with_role(names, advice.role if follow else otherwise)
        if advice.kind is Kind.ORDERED:
            return self.with_order(names[0], suggestion.order) if follow else self.with_kind(names, Kind.CATEGORY)
        if advice.kind:
            return self.with_kind(names, advice.kind if follow else Kind.NUMBER)
        if suggestion.values:
            return self._changed(names, missing=suggestion.values if follow else ())
        return self.with_date_parts(names, follow)

    def advised(self, suggestions: Sequence[Suggestion], waiting: Collection[Suggestion] = ()) -> Plan:
        """With these suggestions added. Those that need no asking are taken, unless they are `waiting`."""
        plan, added, left_out = self, [], []
        for it in suggestions:
            is_taken = bool(it.advice.done) and it not in waiting and not plan.follows(it)
            if is_taken and it.advice.role is Role.IGNORED:
                left_out.append(it.column)  # all at once, as there may be thousands
            elif is_taken:
                plan = plan.following(it)
            added.append(replace(it, was_taken=is_taken))
        in_order = sorted((*added, *self.suggestions), key=lambda it: not it.advice.is_urgent)
        return replace(plan._changed(left_out, role=Role.IGNORED), suggestions=tuple(in_order))

    def _unaimed(self) -> Plan:
        plan = self
        for it in self.suggestions:
            if it.advice.is_about_target and it.was_taken and plan.follows(it):
                plan = plan.following(it, False)
        return replace(plan, suggestions=tuple(it for it in self.suggestions if not it.advice.is_about_target))

    def _changed(self, names: Collection[str], **changes: Any) -> Plan:
        changed = {name: replace(self.column(name), **changes) for name in names}
        return replace(self, columns=tuple(changed.get(column.name, column) for column in self.columns))

    def _with_only(self, name: str, role: Role) -> Plan:
        """The column that had the role goes back to the one suggested for it."""
        useless = {it.column for it in self.suggestions if it.advice.role and it.topic is not Topic.COUNTS}
        before = {name for rival in (WEIGHING if role in WEIGHING else [role]) for name in self.names(rival)}
        plan = self._changed(before & useless, role=Role.IGNORED)._changed(before - useless, role=Role.PREDICTOR)
        return plan._changed([name], role=role)


def suggest_plan(table: Table, target: str | None = None, progress: Progress | None = None) -> Plan:
    """Gives each column the kind and role that suit it, and guesses a target if none is given."""
    progress, frame, suggestions = progress or Progress(), table.frame, []
    for place, (_, series) in enumerate(frame.items()):
        progress.update(0.4 * place / frame.shape[1], "Looking at the columns")
        suggestions += suggest_for(series)
    named = None if target is None else find_column(frame, target)
    blank = {it.column for it in suggestions if it.topic in (Topic.CONSTANT, Topic.FREE_TEXT)}
    others = [name for place, name in enumerate(frame.columns) if place != named and name not in blank]
    groups = find_groups(frame, others, progress.part(0.4, 0.5))
    identifiers = {it.column for it in (*groups, *suggestions) if it.advice.role}
    counts = count_column(frame, [name for name in frame.columns if name not in identifiers])
    settled = {it.column for it in (*groups, *counts)}
    plan = Plan(tuple(ColumnPlan(str(name), kind_of(series)) for name, series in frame.items()))
    plan = plan.advised([*groups, *counts, *(it for it in suggestions if it.column not in settled)])
    return aim_at(table, plan, guess_target(frame, plan.columns) if target is None else target, progress.part(0.5, 1))


def aim_at(table: Table, plan: Plan, target: str, progress: Progress | None = None) -> Plan:
    """The plan with this target and the suggestions about it. Looks at a sample of the rows."""
    place = find_column(table.frame, target)
    plan = plan.with_target(target if place is None else table.frame.columns[place])._unaimed()
    plan = plan.advised(coded_target(planned_column(table, plan.column(str(plan.target)))))
    useless = {it.column for it in plan.suggestions if it.advice.role}
    others = [it.name for it in plan.columns if it.role in (Role.PREDICTOR, Role.IGNORED) and it.name not in useless]
    answers = planned_column(table, plan.column(str(plan.target)))
    if plan.group:  # within a customer, any column that stays the same tells an outcome that stays the same
        answers = answers.mask(table.frame[plan.group].duplicated() & table.frame[plan.group].notna())
    found = find_giveaways(table.frame, answers, others, progress or Progress())
    # In a handful of rows an honest column can be perfect, and a table needs some column to explain with.
    is_all = set(plan.names(Role.PREDICTOR)) <= {it.column for it in found}
    return replace(
        plan.advised(found, found if is_all or answers.count() < _FEWEST_TO_LEAVE_OUT else ()), is_aimed=True
    )


def aimed(table: Table, plan: Plan, progress: Progress | None = None) -> Plan:
    """With the suggestions about its target, if they are still to be made."""
    return plan if plan.is_aimed or plan.target is None else aim_at(table, plan, plan.target, progress)


def planned_column(table: Table, column: ColumnPlan) -> pd.Series:
    """All rows of one column, as the kind that the plan gives it."""
    series = table.frame[column.name]
    series = series.mask(series.isin(column.missing)) if column.missing else series
    return as_kind(series, column.kind, column.order, table.options)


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
