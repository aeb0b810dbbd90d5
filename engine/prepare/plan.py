"""What to do with a table: the target, each column's kind and role, and the rows to analyse."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.views import Flags
from engine.base.wording import listing, quoted, suggestion
from engine.data.encoding import Header, derived_values
from engine.data.schema import Column, Kind, Level, label_of, missing_for
from engine.formula.definitions import Definition, Formula, order_of
from engine.prepare.conversion import as_kind
from engine.prepare.filters import RowFilter
from engine.prepare.linking import KINDS_OF, linked, origins
from engine.prepare.roles import WEIGHING, ColumnPlan, Role, RoleSettings, Suggestion, Topic
from engine.reading.table import Table


@dataclass(frozen=True)
class Plan:
    columns: tuple[ColumnPlan, ...]
    """In the table's order, and then those that the user defined."""
    filters: tuple[RowFilter, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    is_aimed: bool = field(default=True, compare=False)
    """False from a change of target until `aim_at` has made the suggestions about the new one."""
    has_new_group: bool = field(default=False, compare=False)
    """True from the user's choice of a group until `aimed` has looked for its other names."""

    @property
    def awaits_advice(self) -> bool:
        return self.has_new_group or not self.is_aimed

    @cached_property
    def _by_name(self) -> dict[str, ColumnPlan]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> ColumnPlan:
        if name not in self._by_name:
            raise CoppiceError(f"The table has no column {quoted(name)}.{suggestion(name, self._by_name)}")
        return self._by_name[name]

    @cached_property
    def _header(self) -> Header:
        return Header(self._by_name)

    def spelled(self, name: str) -> str:
        """The name of the column that is so called, in any letter case."""
        return (self.column(name) if (place := self._header.find(name)) is None else self.columns[place]).name

    def has(self, name: str) -> bool:
        return self._header.find(name) is not None

    @cached_property
    def defined(self) -> tuple[ColumnPlan, ...]:
        return tuple(column for column in self.columns if column.definition)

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
            if it.advice.role in WEIGHING:
                return it.column == self.weight or (self.weight is None and role in (Role.PREDICTOR, Role.IGNORED))
            return role in (Role.PREDICTOR, Role.IGNORED, it.advice.role)

        return tuple(filter(is_relevant, self.suggestions))

    @property
    def remarks(self) -> tuple[str, ...]:
        """What to tell a user who grows a tree: the warnings, the open questions, and what was done without asking."""
        questions = (Topic.RATING, Topic.LIKE_A_WEIGHT)
        asked = (it.reason for it in self.relevant if it.topic in questions and not self.follows(it))
        done = (f"{it.advice.done}: {it.reason}" for it in self.relevant if it.advice.done and self.follows(it))
        return (*self.warnings, *asked, *done)

    @property
    def warnings(self) -> tuple[str, ...]:
        """The reasons against a predictor that gives the target away, and against a number that looks like a code."""
        doubted = (Topic.GIVEAWAY, Topic.MADE_FROM, Topic.MISSING_CODE, Topic.OUTLIER)
        return tuple(it.reason for it in self.relevant if it.topic in doubted and not self.follows(it))

    def with_target(self, name: str) -> Plan:
        """Needs no table, and so can't look for columns that give the new target away: `aim_at` does."""
        if name == self.target:
            return self
        return replace(self._unaimed()._with_only(name, Role.TARGET)._without_leaks(), is_aimed=False)

    def with_role(self, names: Collection[str], role: Role) -> Plan:
        if role in (Role.PREDICTOR, Role.IGNORED):
            return self._changed(names, role=role)
        if len(names) != 1:
            raise CoppiceError(f"Only one column can be the {role}.")
        (name,) = names
        if role in WEIGHING and self.column(name).kind is not Kind.NUMBER:
            raise CoppiceError(f"{quoted(name)} can't be the {role}, because it does not hold numbers.")
        plan = replace(self, has_new_group=True) if role is Role.GROUP and name != self.group else self
        return plan.with_target(name) if role is Role.TARGET else plan._with_only(name, role)

    def with_roles(self, roles: Mapping[str, Any]) -> Plan:
        """`roles` holds some of the `RoleSettings`. Columns may be named in any letter case."""
        plan = self

        def spelled(names: Iterable[str | None]) -> list[str]:
            return [self.spelled(name) for name in names if name is not None]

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
        for column in map(self.column, names):
            if column.derivation and kind not in (kinds := KINDS_OF[column.derivation.type]):
                raise CoppiceError(f"{quoted(column.name)} is worked out, and can only be {listing(kinds, 'or')}.")
        return self._relinked(self._changed(names, kind=kind).columns)

    def with_order(self, name: str, labels: Collection[str]) -> Plan:
        return self.with_kind([name], Kind.ORDERED)._changed([name], order=tuple(labels))

    def with_date_parts(self, names: Collection[str], wanted: bool) -> Plan:
        if wanted and (defined := [name for name in names if self.column(name).definition]):
            raise CoppiceError(f"{quoted(defined[0])} is worked out. For its month, add a formula with MONTH.")
        return self._changed(names, date_parts=wanted)

    def with_missing(self, names: Collection[str], codes: Iterable[Level]) -> Plan:
        codes = tuple(dict.fromkeys(codes))
        if codes and (defined := [name for name in names if self.column(name).definition]):
            raise CoppiceError(f"{quoted(defined[0])} is worked out. Give the codes to the columns that it uses.")
        return self._relinked(self._changed(names, missing=codes).columns)

    def with_look(self, names: Collection[str], **changes: Any) -> Plan:
        """`changes` are fields of `Look`."""
        changed = {it.name: replace(it, look=replace(it.look, **changes)) for it in map(self.column, names)}
        return replace(self, columns=tuple(changed.get(column.name, column) for column in self.columns))

    def with_labels(self, labels: Iterable[tuple[str, str]]) -> Plan:
        """Columns may be named in any letter case."""
        named = {self.spelled(name): " ".join(label.split()) for name, label in labels}
        return replace(
            self,
            columns=tuple(
                replace(it, look=replace(it.look, label=named[it.name])) if it.name in named else it
                for it in self.columns
            ),
        )

    def with_formulas(self, formulas: Iterable[tuple[str, str]]) -> Plan:
        """New columns, which may use each other in any order."""
        return self.adding([ColumnPlan(name, Kind.NUMBER, definition=Formula(text)) for name, text in formulas])

    def adding(self, defined: Sequence[ColumnPlan], editing: str | None = None) -> Plan:
        """With new columns that have definitions."""
        taken = {name.strip().casefold() for name in self._by_name}
        for column in defined:
            if not (key := column.name.strip().casefold()) or key in taken:
                cause = f"There is a column {quoted(column.name)} already" if key else "The column needs a name"
                raise CoppiceError(f"{cause}.")
            taken.add(key)
        afresh = [column.name for column in defined if column.derivation is None]
        return self._relinked([*self.columns, *defined], afresh, editing)._without_leaks() if defined else self

    def with_definition(self, name: str, definition: Definition) -> Plan:
        """A new column, or another definition for one that has one."""
        if name not in self._by_name or (old := self.column(name).definition) is None:
            return self.adding([ColumnPlan(name, Kind.NUMBER, definition=definition)], name)
        columns = self._changed([name], definition=definition).columns
        was, now = (
            self.column(name).derivation,
            linked(columns, (), name)[self.columns.index(self.column(name))].derivation,
        )
        is_alike = was and now and was.type is now.type and order_of(old) == order_of(definition)
        plan = self._relinked(columns, () if is_alike else [name], name)._without_leaks()
        is_target = self.target == name or name in origins(plan.defined).get(self.target or "", ())
        return replace(plan, is_aimed=self.is_aimed and not is_target)

    def without(self, names: Collection[str]) -> Plan:
        """Without some of the columns that the user defined."""
        for column in self.defined:
            if column.name not in names and column.definition and (used := set(column.definition.uses) & set(names)):
                raise CoppiceError(f"{quoted(min(used))} can't be removed, since {quoted(column.name)} uses it.")
        plan = self._unaimed() if self.target in names else self
        return plan._relinked([it for it in plan.columns if it.name not in names or not it.definition])._without_leaks()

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
            otherwise = Role.IGNORED if advice.predicts_nothing else Role.PREDICTOR
            return self.with_role(names, advice.role if follow else otherwise)
        if advice.kind is Kind.ORDERED:
            return self.with_order(names[0], suggestion.order) if follow else self.with_kind(names, Kind.CATEGORY)
        if advice.kind:
            return self.with_kind(names, advice.kind if follow else Kind.NUMBER)
        if suggestion.values:
            others = [it for it in self.column(suggestion.column).missing if it not in suggestion.values]
            return self.with_missing(names, [*others, *suggestion.values] if follow else others)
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

    def _without_leaks(self) -> Plan:
        """Leaves out what the target is made from, and what is made from that, from the target or from a giveaway."""
        made_from, target, reasons = origins(self.defined), self.target, {}
        giveaways = {it.column for it in self.suggestions if it.topic is Topic.GIVEAWAY and self.follows(it)}
        for name in made_from.get(target or "", ()):
            reasons[name] = f"{quoted(name)} goes into the target, {quoted(target)}."
        telling = {target, *reasons, *giveaways}
        for name, used in made_from.items():
            if name not in telling and (shared := min(used & telling, default=None)):
                why = "is the target" if shared == target else f"gives {quoted(target)} away"
                why = "goes into the target too" if shared in made_from.get(target or "", ()) else why
                reasons[name] = f"{quoted(name)} is worked out from {quoted(shared)}, which {why}."
        plan, known = self, [it for it in self.suggestions if it.topic is Topic.MADE_FROM]
        outdated = [it for it in known if it.column not in reasons]
        for it in outdated:
            plan = plan.following(it, False) if it.was_taken and plan.follows(it) else plan
        plan = replace(plan, suggestions=tuple(it for it in plan.suggestions if it not in outdated))
        new = reasons.keys() - {it.column for it in known}
        free = (it.name for it in self.columns if it.name in new and it.role in (Role.PREDICTOR, Role.IGNORED))
        return plan.advised([Suggestion(name, Topic.MADE_FROM, reasons[name]) for name in free])

    def _relinked(
        self, columns: Sequence[ColumnPlan], afresh: Collection[str] = (), editing: str | None = None
    ) -> Plan:
        """With these columns. A filter or a suggestion is dropped where its column is gone or no longer fits it."""
        plan = replace(self, columns=linked(columns, afresh, editing))
        if self.weight in plan._by_name and plan.column(self.weight).kind is not Kind.NUMBER:
            raise CoppiceError(f"{quoted(self.weight)} is the weight, so it has to stay a number.")

        def fits(name: str) -> bool:
            kinds = {self.column(name).kind, plan.column(name).kind}
            return len(kinds) == 1 or kinds == {Kind.CATEGORY, Kind.ORDERED}

        filters = tuple(it for it in self.filters if it.column in plan._by_name and fits(it.column))
        suggestions = tuple(it for it in self.suggestions if it.column in plan._by_name)
        return replace(plan, filters=filters, suggestions=suggestions)

    def _changed(self, names: Collection[str], **changes: Any) -> Plan:
        changed = {name: replace(self.column(name), **changes) for name in names}
        return replace(self, columns=tuple(changed.get(column.name, column) for column in self.columns))

    def _with_only(self, name: str, role: Role) -> Plan:
        """The column that had the role goes back to the one suggested for it."""
        useless = {it.column for it in self.suggestions if it.advice.predicts_nothing or it.advice.role is Role.IGNORED}
        before = {name for rival in (WEIGHING if role in WEIGHING else [role]) for name in self.names(rival)}
        plan = self._changed(before & useless, role=Role.IGNORED)._changed(before - useless, role=Role.PREDICTOR)
        return plan._changed([name], role=role)


def planned_column(table: Table, column: ColumnPlan) -> pd.Series:
    """All rows of one column, as the kind that the plan gives it, and blank where it holds a code for missing."""
    return _as_planned(table, column, unplanned_column(table, column))


def _as_planned(table: Table, column: ColumnPlan, series: pd.Series) -> pd.Series:
    series = as_kind(series, column.kind, column.order, table.options)
    if not (codes := missing_for(column.kind, column.missing)):
        return series
    if column.kind is Kind.NUMBER:
        return series.mask(series.isin(codes))
    levels = series.astype("category")
    return levels.cat.remove_categories([it for it in levels.cat.categories.tolist() if label_of(it) in codes])


def unplanned_column(table: Table, column: ColumnPlan) -> pd.Series:
    """All rows of one column, as they were read or as they work out."""
    if column.derivation is None:
        return table.frame[column.name]
    cells = {it.name: planned_column(table, it) for it in column.inputs}
    inputs = tuple(Column(it.name, it.kind, spelling=table.spelling_of(it.name)) for it in column.inputs)
    return derived_values(Column(column.name, column.kind, derivation=column.derivation, inputs=inputs), cells)


def kept_rows(table: Table, plan: Plan) -> Flags:
    kept = np.ones(len(table.frame), bool)
    for row_filter in plan.filters:
        kept &= row_filter.keeps(planned_column(table, plan.column(row_filter.column)))
    return kept


def planned_frame(table: Table, plan: Plan) -> pd.DataFrame:
    """Every column as the kind that the plan gives it."""
    read = dict(table.frame.items())
    planned = {
        it.name: planned_column(table, it) if it.derivation else _as_planned(table, it, read[it.name])
        for it in plan.columns
    }
    is_as_read = list(planned) == list(read) and all(planned[name] is read[name] for name in planned)
    return (table.frame if is_as_read else pd.DataFrame(planned, copy=False)).reset_index(drop=True)


def prepare(table: Table, plan: Plan) -> pd.DataFrame:
    """The frame to learn from, indexed by position in `table.frame`."""
    frame = planned_frame(table, plan)
    if plan.filters:
        frame = frame[kept_rows(table, plan)]
        if frame.empty:
            raise CoppiceError("No row passes the filters. Clear them in the Data tab.")
    return frame
