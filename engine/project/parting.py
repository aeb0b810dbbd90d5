"""The rows that a run is to be tested on, and so must not learn from."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Flags, Floats, Indices, Longs
from engine.base.wording import count, listing, percent, quoted, suggestion
from engine.data.dataset import Dataset
from engine.data.encoding import Header, absent_from, describe_column, encode_column, find_column, values_in
from engine.data.profile import Profile, thinned
from engine.data.sample import hold_out
from engine.data.schema import Column, Kind, Schema, sources_of
from engine.evaluate.folds import SeparateTable, encode_separate
from engine.evaluate.holdout import latest_from, parted_by, tells_the_time
from engine.evaluate.overlap import also_in_training
from engine.evaluate.validation_plan import ValidationPlan
from engine.predict.drift import OtherUnit, differences
from engine.predict.mapping import OtherNames, lacking
from engine.prepare.describing import describer
from engine.prepare.plan import Plan, planned_column, unplanned_column
from engine.prepare.roles import Role
from engine.reading.files import read_for_schema
from engine.reading.table import Table
from engine.reading.thresholds import parse_thresholds

_TEST_MARKS = ("test", "testing", "holdout", "hold out", "held out", "validation", "valid", "true", "yes", "y", "1")


class Parting(NamedTuple):
    train_rows: Indices
    held_out: Indices | None = None
    held_out_as: str = ""
    """Which rows those are, in words, if they were not drawn at random."""


def without_marker(plan: Plan, testing: ValidationPlan) -> Plan:
    """The column that marks the test rows is no predictor."""
    if testing.validation != "marked":
        return plan
    if not testing.test_column:
        raise CoppiceError("Choose the column that marks the test rows (test_column).")
    return plan.with_roles({"ignore": [testing.test_column]})


def at_random(data: Dataset, share: float, seed: int) -> Parting:
    rows = np.arange(data.n_rows)
    if data.n_rows < 2:
        return Parting(rows)
    held = hold_out(data, rows, share, seed)
    return Parting(rows[~held], rows[held])


def parting(table: Table, plan: Plan, data: Dataset, table_rows: Longs, testing: ValidationPlan, seed: int) -> Parting:
    """`table_rows` has the position in the table of each row of `data`."""
    if testing.validation == "holdout":
        return at_random(data, testing.holdout_share, seed)
    if testing.validation not in ("latest", "marked"):
        return Parting(np.arange(data.n_rows))

    def encoded(name: str, kind: Kind | None = None) -> tuple[Column, Floats]:
        planned = plan.column(plan.spelled(name))
        series = planned_column(table, planned).iloc[table_rows]
        column = describe_column(planned.name, series, kind)
        return column, encode_column(column, series)

    if testing.validation == "marked":
        is_test, words = _marked(*encoded(str(testing.test_column), Kind.CATEGORY), testing.test_value)
    elif testing.test_column:
        is_test, words = _latest(*encoded(testing.test_column), testing)
    else:
        names = (it.name for it in plan.columns if it.kind in (Kind.DATE, Kind.NUMBER) and it.role is not Role.TARGET)
        timed = next((it for it in map(encoded, names) if tells_the_time(*it)), None)
        if timed is None:
            raise CoppiceError("No column holds dates or years. Choose the one that orders the rows (test_column).")
        is_test, words = _latest(*timed, testing)
    if is_test.all() or not is_test.any():
        raise CoppiceError(f"{words.capitalize()[0]}{words[1:]} are {'all' if is_test.all() else 'none'} of the rows.")
    train_rows, test_rows = parted_by(data, is_test, seed)
    if not len(test_rows) or not len(train_rows):
        raise CoppiceError(f"No group can be tested on {words} without being learned from. Choose another group.")
    if n_unused := data.n_rows - len(train_rows) - len(test_rows):
        words += f"; {count(n_unused, 'row')} went unused, so that no group is on both sides"
    return Parting(train_rows, test_rows, words)


def _latest(column: Column, times: Floats, testing: ValidationPlan) -> tuple[Flags, str]:
    if column.has_levels:
        raise CoppiceError(f"{quoted(column.name)} holds neither dates nor numbers, so no rows are the latest.")
    start = (
        parse_thresholds(testing.test_from, column)[0]
        if testing.test_from
        else latest_from(times, testing.holdout_share)
    )
    if start is None:
        raise CoppiceError(f"{quoted(column.name)} is the same in every row, so no rows are the latest.")
    return times >= start, f"the rows whose {quoted(column.name)} is {column.text(start)} or later"


def _marked(column: Column, codes: Floats, value: str | None) -> tuple[Flags, str]:
    labels = Header(column.labels)
    code = next((at for mark in ([value] if value else _TEST_MARKS) if (at := labels.find(mark)) is not None), None)
    if code is None and value:
        raise CoppiceError(f"{quoted(column.name)} has no value {quoted(value)}.{suggestion(value, column.labels)}")
    if code is None and len(column.labels) != 1:
        known = listing([quoted(label) for label in column.labels], "or", most=5)
        raise CoppiceError(f"Say which value of {quoted(column.name)} marks the test rows (test_value): {known}.")
    return codes == (code or 0), f"the rows whose {quoted(column.name)} is {quoted(column.labels[code or 0])}"


def read_test_file(
    testing: ValidationPlan, table: Table, plan: Plan, data: Dataset, table_rows: Longs, progress: Progress
) -> tuple[SeparateTable, tuple[str, ...]]:
    """The file's rows that are new to the model, and what the user should know about them."""
    if not (path := testing.test_file):
        raise CoppiceError("Choose the test file, or another way to test.")
    renamed = {name: theirs for name, theirs in testing.test_names if plan.has(name)}
    read = read_for_schema(Path(path), data.schema, like=table, renamed=renamed, progress=progress)
    _require_columns(read, plan, data.schema, renamed)
    differing = _differences(read, data, input_profiles(table, plan, data, table_rows))
    frame, header = read.frame.copy(deep=False), Header(read.frame.columns)
    for role in (it for it in plan.defined if it.name in (plan.weight, plan.group)):
        if (values := values_in(frame, describer(table, plan)(Column(role.name, role.kind)), header)) is not None:
            frame[role.name] = values
    separate = encode_separate(frame, Path(path).name, data.schema, plan.weight)
    is_seen, seen = also_in_training(separate, data), "are also among the rows that the model learns from"
    if plan.group and (place := find_column(frame, plan.group)) is not None:
        own = unplanned_column(table, plan.column(plan.group)).iloc[table_rows]
        new = frame.iloc[separate.table_rows, place]
        is_met = encode_column(describe_column(plan.group, own, Kind.CATEGORY), new) >= 0
        if (is_met & ~is_seen).any():
            is_seen, seen = is_seen | is_met, f"have a {quoted(plan.group)} that the model learns from"
        codes = pd.factorize(new)[0]
        groups = np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes).astype(np.int32)
        separate = replace(separate, groups=groups)
    if is_seen.all() or separate.repeats(data):
        again = " If the same ones will be met again, clear the group." if "have a" in seen else ""
        raise CoppiceError(
            f"All {count(separate.n_rows, 'row')} of the test file {quoted(separate.name)} {seen}. "
            f"Choose a file of other rows, or cross-validation.{again}"
        )
    remarks = [f"In the test file: {doubt}" for doubt in (*differing, *read.doubts)]
    if plan.weight and separate.weights is None:
        remarks.append(f"The test file has no column {quoted(plan.weight)}, so each of its rows counts once.")
    if is_seen.any():
        share = f"{is_seen.sum():,} of the test file's {count(len(is_seen), 'row')} ({percent(is_seen.mean())})"
        remarks.insert(0, f"{share} {seen}, and are left out of the score.")
    return separate.without(is_seen), tuple(remarks)


def _require_columns(read: Table, plan: Plan, schema: Schema, renamed: dict[str, str]) -> None:
    """Every predictor is required, since a score with some of them blank would pass for the model's own."""
    needed = {it.name: it for it in sources_of((schema.target, *schema.columns))}
    if absent := absent_from(Header(read.frame.columns), needed.values()):
        roles = (plan.column(name) for name in (plan.weight, plan.group) if name)
        wanted = {it.name: Column(it.name, it.kind) for it in roles if not it.definition} | needed
        own_names, present = [it.name for it in plan.columns], read.file_names or list(read.frame.columns)
        message = f"The test file {quoted(read.name)} has no column {listing(list(map(quoted, absent)), 'or', most=8)}."
        raise OtherNames(message, read.name, lacking(wanted.values(), needed, own_names, present, renamed))


def input_profiles(table: Table, plan: Plan, data: Dataset, table_rows: Longs) -> dict[str, Profile]:
    """What the columns that formulas read were like. `data` has only what is worked out from them."""
    rows, columns = table_rows[thinned(len(table_rows))], (*data.schema.columns, data.schema.target)
    return {
        it.name: Profile.of(it, encode_column(it, planned_column(table, plan.column(it.name)).iloc[rows]))
        for it in sources_of(column for column in columns if column.derivation)
    }


def _differences(read: Table, data: Dataset, of_inputs: dict[str, Profile]) -> list[str]:
    schema, rows = data.schema, thinned(data.n_rows)
    profiles = {column.name: Profile.of(column, data.column(at, rows)) for at, column in enumerate(schema.columns)}
    targets = [] if schema.classifies else [schema.target]
    profiles |= {column.name: Profile.of(column, data.target[rows]) for column in targets}
    try:
        return differences([*targets, *schema.columns], of_inputs | profiles, read.frame, read.units)
    except OtherUnit as error:
        raise CoppiceError(f"In the test file {quoted(read.name)}: {error}") from error
