"""Which rows of a new table a run is checked on, with their outcomes, weights and groups."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.views import Flags, Floats, Indices
from engine.base.wording import count, quoted
from engine.data.encoding import Header, absent_from, encode_column, values_in
from engine.data.schema import UNSEEN, Column, Kind, Schema, label_of, missing_for, sources_of
from engine.evaluate.overlap import twins_in
from engine.prepare.filters import RowFilter
from engine.prepare.naming import names_a_time, names_an_origin
from engine.prepare.plan import Plan, planned_column, planned_frame
from engine.prepare.roles import Role
from engine.project import disclosure
from engine.project.run import Run
from engine.reading.receipt import examples
from engine.reading.table import Table


@dataclass(frozen=True, eq=False)
class Selection:
    """Arrays have one entry for each row of `frame`."""

    frame: pd.DataFrame
    table_rows: Indices
    truth: Floats
    """As in a Validation, and NaN where it is not known."""
    weights: Floats | None
    groups: Indices | None
    notes: list[str]


def schema_to_read(run: Run) -> Schema:
    """The model's columns, and also its weight, its group and those of its filters."""
    schema, plan = run.model.schema, run.plan
    if plan is None:
        return schema
    known, more = {it.name for it in sources_of((*schema.columns, schema.target))}, {}
    for name in filter(None, (plan.weight, plan.group, *(it.column for it in plan.filters))):
        for planned in plan.column(name).inputs or [plan.column(name)]:
            labels = (row_filter.labels or ()) if (row_filter := plan.filter_on(planned.name)) else ()
            missing = missing_for(planned.kind, planned.missing)
            more[planned.name] = Column(planned.name, planned.kind, labels, missing=missing)
    return replace(schema, columns=(*schema.columns, *(it for name, it in more.items() if name not in known)))


def select_rows(run: Run, table: Table, unfiltered: bool = False, by: str | None = None) -> Selection:
    """The filters apply, so that like is compared with like, except on the column that the rows are parted `by`."""
    frame, notes = table.frame, list[str]()
    if frame.empty:
        raise CoppiceError(f"{table.name} has no rows to check.")
    kept = np.ones(len(frame), bool) if unfiltered else _filtered(run, table, by, notes)
    weights = groups = None
    if run.plan and (name := run.plan.weight):
        if (series := planned_values(run, table, name)) is None or series.isna().all():
            effect = "" if run.plan.role_settings.weights_are_counts else ", and no change is marked"
            notes.append(f"The table has no weights in {quoted(name)}, so each row counts once{effect}.")
        else:
            weights = encode_column(Column(name, Kind.NUMBER), series)
            is_weighed = np.isfinite(weights) & (weights > 0)
            if not (kept & is_weighed).any():
                raise CoppiceError(f"No row of {table.name} has a weight above 0 in {quoted(name)}.")
            if n_lost := int((kept & ~is_weighed).sum()):
                notes.append(f"Left out: {count(n_lost, 'row')} with no weight above 0 in {quoted(name)}.")
            kept &= is_weighed
    rows = np.flatnonzero(kept)
    if run.plan and run.plan.group:
        if (series := planned_values(run, table, run.plan.group)) is None:
            notes.append(f"The table lacks {quoted(run.plan.group)}, so its rows are taken to be independent.")
        else:
            codes = pd.factorize(series.iloc[rows])[0]
            groups = np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)
    frame = frame if kept.all() else frame.iloc[rows]
    truth = _outcomes(run.model.schema, frame, notes)
    return Selection(frame, rows, truth, None if weights is None else weights[rows], groups, notes)


def planned_values(run: Run, table: Table, name: str) -> pd.Series | None:
    """A column of the run's plan, as the table holds it or as it works out. None if it can't be had."""
    header, schema = Header(table.frame.columns), run.model.schema
    if derived := next((it for it in (*schema.columns, schema.target) if it.name == name and it.derivation), None):
        return values_in(table.frame, derived, header)
    assert run.plan is not None
    planned = run.plan.column(name)
    places = {it.name: header.find(it.name) for it in planned.inputs or [planned]}
    cells = {name: table.frame.iloc[:, place] for name, place in places.items() if place is not None}
    if len(cells) < len(places):
        return None
    return planned_column(Table(pd.DataFrame(cells, copy=False), options=table.options), planned)


def own_table(run: Run, table: Table) -> Table:
    """The project's table, in the kinds that the run read it in."""
    return replace(table, frame=planned_frame(table, run.plan)) if run.data and run.plan else table


def twins_of(run: Run, frame: pd.DataFrame) -> Indices:
    """For each row, the row of the run's data that it repeats, or -1.

    The outcome plays no part: dropping only the rows whose outcome is as before would leave those that surprise.
    """
    header, values = Header(frame.columns), dict[int, Floats]()
    if run.data is None:
        return np.full(len(frame), -1)
    for at, column in enumerate(run.data.schema.columns):
        with suppress(CoppiceError):  # text among the numbers of a column that the model does not read
            if (series := values_in(frame, column, header)) is not None:
                values[at] = encode_column(column, series)
    return twins_in(run.data, values) if values else np.full(len(frame), -1)


def _filtered(run: Run, table: Table, by: str | None, notes: list[str]) -> Flags:
    kept, plan = np.ones(len(table.frame), bool), run.plan
    for row_filter, words in zip(plan.filters if plan else (), disclosure.filters_in_words(plan), strict=True):
        assert plan is not None
        series = planned_values(run, table, row_filter.column)
        passes = kept if series is None else kept & row_filter.keeps(series)
        if row_filter.column == plan.target and series is not None:
            passes |= kept & series.isna().to_numpy()
        causes = {
            "the table lacks that column": series is None,
            "its values were not saved with this copy": run.data is None and _is_withheld(plan, row_filter),
            "the rows are parted by that column": by is not None and Header([by]).find(row_filter.column) == 0,
            "it chose a period": _chooses_a_period(plan, row_filter),
            "no row passes it": not passes.any(),
        }
        cause = next((cause for cause, applies in causes.items() if applies), "")
        n_failing = int(kept.sum() - passes.sum())
        if cause and (n_failing or series is None):
            notes.append(f"The model's filter ({words}) is not applied, as {cause}.")
        elif n_failing:
            notes.append(f"Left out by the model's filter ({words}): {count(n_failing, 'row')}.")
            kept = passes
    return kept


def _chooses_a_period(plan: Plan, row_filter: RowFilter) -> bool:
    """A length of time, such as the time spent on a call, is named like a period but chooses a population."""
    name, kind = row_filter.column, plan.column(row_filter.column).kind
    is_calendar = all(bound >= 1800 for bound in (row_filter.low, row_filter.high) if bound is not None)
    is_named = names_a_time(name) and not row_filter.is_clock and is_calendar
    is_predictor = plan.column(name).role is Role.PREDICTOR and row_filter.labels is not None
    return not names_an_origin(name) and (kind is Kind.DATE or (is_named and not is_predictor))


def _is_withheld(plan: Plan, row_filter: RowFilter) -> bool:
    """A copy without the data numbers the values of a column that was left out."""
    is_left_out = plan.column(row_filter.column).role in (Role.IGNORED, Role.GROUP)
    labels = row_filter.labels
    return is_left_out and bool(labels) and labels == tuple(map(str, range(len(labels or ()))))


def _outcomes(schema: Schema, frame: pd.DataFrame, notes: list[str]) -> Floats:
    target, none, name = schema.target, np.full(len(frame), np.nan), quoted(schema.target.name)
    try:
        if (series := values_in(frame, target)) is None:
            absent = quoted(absent_from(Header(frame.columns), [target])[0])
            notes.append(f"The table has no column {absent}, so there is no score and no rate.")
            return none
        truth = encode_column(target, series)
    except CoppiceError as error:
        notes.append(f"{error} So there is no score and no rate.")
        return none
    truth = np.where(np.isfinite(truth), truth, np.nan)
    if not (n_known := int(np.isfinite(truth).sum())):
        notes.append(f"{name} is blank in every row, so there is no score and no rate.")
        return none
    if schema.classifies:
        is_new, met = truth == UNSEEN, np.unique(truth[truth >= 0])
        strangers = examples([label_of(it) for it in series[is_new].astype(object).value_counts().index.tolist()])
        # Where a new word stands in the place of one of two classes, it is likelier that class than a third.
        if is_new.any() and len(met) < min(len(schema.classes), 1 + (len(schema.classes) == 2)):
            notes.append(
                f"{name} holds {strangers} here, where the model knows {examples(list(target.keys))}, so there is no "
                "score and no rate. Spell the outcomes as the model does."
            )
            return none
        if is_new.any():
            rows = count(int(is_new.sum()), "row")
            notes.append(f"Counted as wrong: {rows} whose {name} the model never saw: {strangers}.")
        elif len(met) == 1 < len(schema.classes):
            notes.append(f"Every outcome is {quoted(schema.classes[int(met[0])])}, so there is nothing to rank.")
        truth[is_new] = len(schema.classes)
    if n_known < len(truth):
        rows = count(len(truth) - n_known, "row")
        notes.append(f"{name} is blank in {rows}. They count in the shares, and not in the score or the rates.")
    return truth
