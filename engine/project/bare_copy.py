"""A copy of a project without its data: only what the splits, the scores and the warnings need."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from engine.base.files import stamp_at
from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.data.schema import Column, Kind, Schema, sources_of
from engine.evaluate.folds import trees_of
from engine.evaluate.validation import Validation
from engine.model.combine import Answers
from engine.model.ensemble import Predictor
from engine.model.questions import Questions
from engine.model.tree import Tree
from engine.prepare.filters import RowFilter
from engine.prepare.plan import Plan
from engine.prepare.roles import ColumnPlan, Role
from engine.project import baselines, disclosure
from engine.project.document import Document
from engine.project.run import Run, detached

_FEWEST_POOLED, _MOST_POOLS = 5, 200
_FEW_LEVELS = 50
"""A column with more categories than this may be a list of names."""
_BLURRED = "Saved without the data. The score is exact, but the charts of errors and the tenths use blurred values."


def bare_copy(document: Document) -> Document:
    """Built up from nothing, so that a field which is added to a project stays behind unless it is named here."""
    # Models that met the same test share one shuffle, since they are compared row by row. Unseeded: nobody can undo it.
    tests = {run.validation.fingerprint: len(run.validation.rows) for run in document.runs if run.validation}
    orders = {test: np.random.default_rng().permutation(n_rows) for test, n_rows in tests.items()}
    classes = {label for run in document.runs for label in run.model.schema.classes}
    stamps = {*document.source_stamps, *map(stamp_at, document.guard.kept)} - {""}
    return Document(
        runs=tuple(_bare_run(run, orders) for run in document.runs),
        current=document.current,
        colours={label: colour for label, colour in document.colours.items() if label in classes},
        segments=replace(document.segments, measures=()),
        wording=document.wording,
        view=document.view,
        labels=document.labels,
        source_stamps=tuple(sorted(stamps)),
    )


def _bare_run(run: Run, orders: Mapping[tuple[object, ...], Indices]) -> Run:
    """The other sizes go, since the largest has leaves of single rows and splits on all sorts of columns."""
    testing, validation = run.recipe.validation, run.validation
    if validation is not None:
        validation = _unlinked(validation, orders[validation.fingerprint])
        validation = validation if validation.classifies or validation.summary else _blurred(validation)
    remarks = disclosure.without_cells(run.remarks, run) + ["Its size was chosen by hand."] * run.is_resized
    read, parted = disclosure.own_columns(run.model), detached(run)
    model = _with_few_levels(run.model)
    named = {it.name: it.keys for it in sources_of(model.schema.columns[at] for at in model.used_columns)}
    profiles = {
        name: replace(profile, levels=tuple(it for it in profile.levels if it[0] in named.get(name, ())))
        for name, profile in parted.profiles.items()
        if name in read
    }
    return replace(
        parted,
        model=model,
        sizes=None,
        step=0,
        picked=(*["size"] * run.is_resized, *run.picked),
        plan=run.plan and _bare_plan(run.plan, read),
        remarks=tuple(dict.fromkeys(remarks + [_BLURRED] * bool(validation and validation.summary))),
        kept_profiles=profiles,
        kept_scores=baselines.score_profiles(run, Progress()),
        recipe=replace(
            run.recipe,
            validation=replace(
                testing, test_file=testing.test_file and PureWindowsPath(testing.test_file).name, test_names=()
            ),
        ),
        validation=validation,
    )


def _bare_plan(plan: Plan, read: set[str]) -> Plan:
    """Enough to name the weight, the filters and the warnings wherever the model is shown."""
    doubts = tuple(it for it in plan.suggestions if it.reason in plan.warnings)
    named = read | {plan.weight, plan.group} | {it.column for it in doubts} | {it.column for it in plan.filters}
    columns = {it.name: _bare_column(it, plan.filter_on(it.name)) for it in plan.columns if it.name in named}
    filters = (
        replace(it, labels=tuple(map(str, range(len(it.labels)))))
        if it.labels and columns[it.column].role in (Role.IGNORED, Role.GROUP)
        else it
        for it in plan.filters
    )
    return Plan(tuple(columns.values()), tuple(filters), doubts)


def _bare_column(column: ColumnPlan, row_filter: RowFilter | None) -> ColumnPlan:
    is_worded = row_filter and column.role not in (Role.IGNORED, Role.GROUP)
    named = (row_filter.labels or ()) if row_filter and is_worded else ()
    look = replace(column.look, values=tuple(it for it in column.look.values if it[0] in named))
    return ColumnPlan(column.name, column.kind, column.role, look=look)


def _unlinked(validation: Validation, order: Indices) -> Validation:
    """The same scores in `order`, with row numbers that no longer say which row of the table had which outcome."""
    per_row = {name: getattr(validation, name)[order] for name in ("truth", "weights", "outputs", "decisions")}
    tally = validation.tally and validation.tally.take(order)
    rows = pd.factorize(validation.rows[order])[0].astype(np.int64)  # a row of counts is scored in several folds
    guide = validation.guide and Answers(validation.guide.outputs[order], validation.guide.decisions[order])
    return replace(validation, rows=rows, tally=tally, guide=guide, **per_row)


def _blurred(validation: Validation) -> Validation:
    """For a numeric target. Predictions are blurred too, since a leaf of one row predicts that row's own value."""
    decisions = _pooled(validation.decisions)
    guessed = None if validation.guide is None else _pooled(np.asarray(validation.guide.decisions, float))
    return replace(
        validation,
        truth=_pooled(validation.truth),
        outputs=decisions[:, None],
        decisions=decisions,
        guide=None if guessed is None else Answers(guessed[:, None], guessed),
        tally=None,
        summary=validation.summarised(),
    )


def _pooled(values: Floats) -> Floats:
    """Each value as the mean of at least five neighbours in rank (microaggregation)."""
    n_pools = min(max(len(values) // _FEWEST_POOLED, 1), _MOST_POOLS)
    pools = np.empty(len(values), np.int64)
    pools[np.argsort(values, kind="stable")] = np.arange(len(values)) * n_pools // len(values)
    return np.asarray(np.bincount(pools, values / np.bincount(pools)[pools])[pools], float)


def _with_few_levels(model: Predictor) -> Predictor:
    """A column that is not read keeps only its name, and one of many categories only those that a split names.

    No prediction changes: a category that no split names goes where one that was never seen does.
    """
    questions = Questions.joined([tree.questions for tree in trees_of(model)])
    column_of_key = np.repeat(questions.columns, np.diff(questions.starts))
    compared = set(column_of_key[~np.repeat(questions.exact, np.diff(questions.starts)) & (questions.keys < np.inf)])
    kept_codes, columns = {}, []
    for at, column in enumerate(model.schema.columns):
        if at not in model.used_columns:
            column = Column(column.name, column.kind)
        elif column.kind is Kind.CATEGORY and len(column.levels) > _FEW_LEVELS and at not in compared:
            kept_codes[at] = np.unique(questions.keys[(column_of_key == at) & (questions.keys < np.inf)])
            column = replace(column, levels=tuple(column.levels[int(code)] for code in kept_codes[at]))
            named = set(column.keys)
            column = replace(column, value_labels=tuple(it for it in column.value_labels if it[0] in named))
            column = replace(column, spelling=column.spelling.naming(named))
        columns.append(_with_few_inputs(column))
    schema = replace(model.schema, columns=tuple(columns), target=_with_few_inputs(model.schema.target))

    def recoded(tree: Tree) -> Tree:
        own, keys = tree.questions, tree.questions.keys.copy()
        for at in kept_codes.keys() & tree.used_columns:
            is_code = np.repeat((own.columns == at) & own.exact, np.diff(own.starts))
            keys[is_code] = np.searchsorted(kept_codes[at], keys[is_code])
        target = schema.target if tree.schema.target is model.schema.target else _with_few_inputs(tree.schema.target)
        return replace(tree, schema=Schema(schema.columns, target), questions=replace(own, keys=keys))

    if isinstance(model, Tree):
        return recoded(model)
    return replace(model, schema=schema, members=tuple(map(recoded, model.members)))


def _with_few_inputs(column: Column) -> Column:
    """An input of many categories keeps only those that the derivation names."""
    named = {text for step in column.derivation.steps for text in step.texts} if column.derivation else set()

    def trimmed(source: Column) -> Column:
        levels = tuple(level for level, key in zip(source.levels, source.keys, strict=True) if key in named)
        if not (column.derivation and column.derivation.reads_as_number(source.name)):  # which needs every code
            source = replace(source, spelling=source.spelling.naming(named))
        return replace(source, levels=levels, value_labels=tuple(it for it in source.value_labels if it[0] in named))

    return replace(column, inputs=tuple(trimmed(it) if len(it.levels) > _FEW_LEVELS else it for it in column.inputs))
