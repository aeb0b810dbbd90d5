"""Makes the plan that a table starts with, and the suggestions about its target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from engine.base.progress import Progress, check_cancel
from engine.data.encoding import Header, kind_of
from engine.data.schema import Kind
from engine.prepare.codes import coded_target, count_column
from engine.prepare.giveaways import find_giveaways
from engine.prepare.groups import find_groups, other_names
from engine.prepare.looks import Look
from engine.prepare.plan import Plan, planned_column
from engine.prepare.roles import ColumnPlan, Role, Suggestion, Topic
from engine.prepare.suggestions import guess_target, suggest_for
from engine.prepare.weights import weight_column
from engine.reading.table import Table

_FEWEST_TO_LEAVE_OUT = 30


def suggest_plan(
    table: Table, target: str | None = None, progress: Progress | None = None, formulas: Iterable[tuple[str, str]] = ()
) -> Plan:
    """Gives each column the kind and role that suit it, and guesses a target if none is given."""
    progress = progress or Progress()
    plan = untargeted_plan(table, target, progress.part(0, 0.5))
    target = guess_target(table.frame, plan.columns) if target is None else target
    return aim_at(table, plan.with_formulas(formulas), target, progress.part(0.5, 1))


def untargeted_plan(table: Table, target: str | None, progress: Progress) -> Plan:
    """With the suggestions that hold whatever is explained. `target` is only kept from being taken for a group."""
    frame, suggestions = table.frame, []
    for place, (_, series) in enumerate(frame.items()):
        progress.update(0.8 * place / frame.shape[1], "Looking at the columns")
        suggestions += suggest_for(series)
    named = None if target is None else Header(frame.columns).find(target)
    blank = {it.column for it in suggestions if it.topic in (Topic.CONSTANT, Topic.FREE_TEXT)}
    others = [name for place, name in enumerate(frame.columns) if place != named and name not in blank]
    groups = find_groups(frame, others, progress.part(0.8, 1))
    progress.check()
    identifiers = {it.column for it in (*groups, *suggestions) if it.advice.role}
    weights = count_column(frame, [name for name in frame.columns if name not in identifiers])
    weights = weights or weight_column(frame, [name for name in others if name not in identifiers], table.labels)
    settled = {it.column for it in (*groups, *weights)}
    kinds, looks = {str(name): kind_of(series) for name, series in frame.items()}, looks_in(table)
    plan = Plan(tuple(ColumnPlan(name, kind, look=looks.get(name, Look())) for name, kind in kinds.items()))
    plan = plan.advised([*groups, *weights, *(it for it in suggestions if it.column not in settled)])
    return replace(plan, has_new_group=False)


def looks_in(table: Table) -> dict[str, Look]:
    """What the file says. Columns that share a label get their names too."""
    uses = Counter(table.labels.values())
    labels = {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in table.labels.items()}
    coded = {name: tuple(it.items()) for name, it in table.codes.items() if kind_of(table.frame[name]) is Kind.NUMBER}
    return {name: Look(" ".join(labels.get(name, "").split()), coded.get(name, ())) for name in {*labels, *coded}}


def aim_at(table: Table, plan: Plan, target: str, progress: Progress | None = None) -> Plan:
    """The plan with this target and the suggestions about it. Looks at a sample of the rows."""
    plan = plan.with_target(plan.spelled(target))._unaimed()._without_leaks()
    frame = table.frame.copy(deep=False)
    for column in plan.defined:
        frame[column.name] = planned_column(table, column)
    plan = plan.advised(coded_target(planned_column(table, plan.column(str(plan.target)))))
    useless = {it.column for it in plan.suggestions if it.advice.role and it.advice.done}
    others = [it.name for it in plan.columns if it.role in (Role.PREDICTOR, Role.IGNORED) and it.name not in useless]
    answers = planned_column(table, plan.column(str(plan.target)))
    if plan.group:  # within a customer, any column that stays the same tells an outcome that stays the same
        answers = answers.mask(frame[plan.group].duplicated() & frame[plan.group].notna())
    check_cancel()
    found = find_giveaways(frame, answers, others, progress or Progress())
    # In a handful of rows an honest column can be perfect, and a table needs some column to explain with.
    is_all = set(plan.names(Role.PREDICTOR)) <= {it.column for it in found}
    waiting = found if is_all or answers.count() < _FEWEST_TO_LEAVE_OUT else ()
    return replace(plan.advised(found, waiting)._without_leaks(), is_aimed=True)


def _about_the_group(table: Table, plan: Plan) -> list[Suggestion]:
    """Predictors that only name it again. One that the user has taken back in spite of advice stays."""
    if plan.group is None:
        return []
    advised = {it.column for it in plan.suggestions if it.advice.role}
    others = [name for name in plan.names(Role.PREDICTOR) if name in table.frame and name not in advised]
    frame = table.frame.copy(deep=False)
    frame[plan.group] = planned_column(table, plan.column(plan.group))
    return other_names(frame, plan.group, others)


def aimed(table: Table, plan: Plan, progress: Progress | None = None) -> Plan:
    """With the suggestions about its group and its target, if they are still to be made."""
    if plan.has_new_group:
        plan = replace(plan.advised(_about_the_group(table, plan)), has_new_group=False)
    return plan if plan.is_aimed or plan.target is None else aim_at(table, plan, plan.target, progress)
