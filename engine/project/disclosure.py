"""Decides what of the user's rows may leave in an export, and says so in words. Writers see nothing else of them."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import count, listing, quoted, suggestion
from engine.data.encoding import Header
from engine.data.schema import Column, Kind
from engine.export.needs import ColumnSummary, DataSummary, Need
from engine.model.ensemble import Ensemble, Predictor
from engine.prepare.filters import RowFilter
from engine.prepare.plan import Plan, kept_rows, planned_column, prepare
from engine.prepare.report import summary
from engine.prepare.roles import ColumnPlan, Role
from engine.project.document import Document
from engine.project.run import Run
from engine.reading.receipt import excerpt

_MOST_COLUMNS = 300
_QUOTED = re.compile(r'"[^"]*"')
_SUBJECTS = re.compile(r'(?!Left out [^"])(?:[^"]*: )?((?:"[^"]*"(?:, | and )?)+)')
"""The columns that a sentence begins with, perhaps after a heading."""
_EXAMPLES = re.compile(r'(?<!")(?::|, such as) "')
_LONGEST_HEADING = 4
"""In words, as in "In the test file:"."""


def what_goes(needs: Collection[Need], document: Document, model: Predictor, ticked: Collection[str] = ()) -> str:
    """For an export dialog."""
    splits = "It holds the splits, with the values that they name, and each node's counts and rates."
    if isinstance(model, Ensemble) and Need.SUMMARIES not in needs:
        splits = (
            f"It holds the splits of all {count(len(model.members), 'tree')}, with the values that they name, each "
            f"leaf's answer, and how the answers are combined ({model.rule_title.lower()})."
        )
    read = (model.schema.columns[at] for at in sorted(model.used_columns))
    if derived := [quoted(it.name) for it in read if it.derivation and not it.is_date_part]:
        splits += f" It says how {listing(derived, most=4)} {'is' if len(derived) == 1 else 'are'} worked out."
    if Need.ROWS in needs and document.table is not None:
        names = [quoted(name) for name in row_columns(document, model, ticked)]
        which = "every row that passes the filters" if (plan := _plan_of(document)) and plan.filters else "every row"
        return f"{splits} It also holds {which}, in {count(len(names), 'column')}: {listing(names, most=8)}."
    sentences = [splits]
    if Need.SUMMARIES in needs and document.table is not None:
        sentences.append("It gives each predictor's range, or its commonest categories if the model reads it.")
        sentences.append("Other columns are only named and counted.")
    if Need.GAINS in needs and (added := [quoted(measure.column) for measure in document.segments.measures]):
        sentences.append(f"It gives each segment's figure for {listing(list(dict.fromkeys(added)), most=4)}.")
    if Need.CHARTS in needs and not model.schema.classifies:
        return " ".join([*sentences, "Its charts of errors have a dot for a tested row's outcome, with no name."])
    return " ".join([*sentences, "No row of the table goes with it."])


def own_columns(model: Predictor) -> set[str]:
    """The target and the columns that the model reads, with those that they are worked out from."""
    return _with_sources([model.schema.target, *(model.schema.columns[at] for at in model.used_columns)])


def _with_sources(columns: Iterable[Column]) -> set[str]:
    return {it.name for column in columns for it in (column, *column.sources)}


def row_columns(document: Document, model: Predictor, ticked: Collection[str] = ()) -> list[str]:
    """The model's own columns and the `ticked` ones, in the table's order. A target that is worked out comes last."""
    names = [str(name) for name in document.table.frame.columns] if document.table else []
    header = Header(names)
    if absent := [name for name in ticked if header.find(name) is None]:
        raise CoppiceError(f"The project's table has no column {quoted(absent[0])}.{suggestion(absent[0], names)}")
    places = {header.find(name) for name in (*own_columns(model), *ticked)}
    target = model.schema.target
    is_worked_out = bool(target.derivation and document.run and document.run.data)
    return [name for place, name in enumerate(names) if place in places] + [target.name] * is_worked_out


def rows(document: Document, model: Predictor, ticked: Collection[str] = ()) -> pd.DataFrame | None:
    """Those that pass the filters, in `row_columns`."""
    names, table, plan = row_columns(document, model, ticked), document.table, _plan_of(document)
    return None if table is None or plan is None else prepare(table, plan)[names]


def data_summary(document: Document, model: Predictor, progress: Progress) -> DataSummary | None:
    """None if the current model is parted from the table, which may then be another than its own."""
    run, table = document.run, document.table
    if table is None or run is None or run.plan is None or run.data is None:
        return None
    plan, read = run.plan, own_columns(model)
    needed = _with_sources(model.schema.columns[at] for at in model.needed_columns)

    def use_of(column: ColumnPlan) -> str:
        if column.role is not Role.PREDICTOR:
            return column.role.capitalize()
        return "Split on" if column.name in needed else "Stands in" if column.name in read else "Not needed"

    columns: list[ColumnSummary] = []
    kept = kept_rows(table, plan)
    listed = sorted(plan.columns, key=lambda column: (column.role is not Role.TARGET, column.name not in needed))
    for column in listed[:_MOST_COLUMNS]:
        progress.update(len(columns) / len(listed))
        values = planned_column(table, column)[kept]
        has_range = column.role is Role.PREDICTOR and column.kind in (Kind.NUMBER, Kind.DATE)
        is_shown = column.name in read and column.role in (Role.PREDICTOR, Role.TARGET)
        extent = summary(values) if has_range or is_shown else count(values.nunique(), "value")
        columns.append(ColumnSummary(column.title, column.kind.capitalize(), use_of(column), extent))
    size = f"{table.size_text}."
    if plan.filters:
        size += f" Filters on {listing([it.column for it in plan.filters])} keep {count(kept.sum(), 'row')}."
    notes = [*table.notes, *(remark for remark in plan.remarks if remark not in plan.warnings)]
    return DataSummary(table.name, size, without_cells(notes, run, table.sheets), columns, len(listed) - len(columns))


def filters_in_words(plan: Plan | None) -> list[str]:
    """The values of a column that was left out, which may be people's names, are only counted."""

    def worded(row_filter: RowFilter, column: ColumnPlan) -> str:
        if not row_filter.labels or column.role not in (Role.IGNORED, Role.GROUP):
            return row_filter.text(column)
        chosen = count(len(row_filter.labels), "chosen value")
        condition = f"is not among {chosen}" if row_filter.excludes else f"is among {chosen}"
        return f"{column.title} {condition}{', or is missing' * row_filter.keep_missing}"

    return [worded(it, plan.column(it.column)) for it in plan.filters] if plan else []


def without_cells(sentences: Iterable[str], run: Run, titles: Collection[str] = ()) -> list[str]:
    """Notes and remarks, less any cell that they quote from outside the model's own columns.

    A stored note is plain text, so whatever stands in quotes is taken for a cell unless it is known to be a name. The
    examples are then cut off or, where no sentence would be left, the note is dropped.
    """
    schema = run.model.schema
    names = [*titles, schema.target.name, *(it.name for it in (run.plan.columns if run.plan else schema.columns))]
    names += [run.separate.name] if run.separate else []
    left_out = {*run.plan.names(Role.IGNORED), run.plan.group} if run.plan else set()  # a formula may read one
    known, own = _spellings([*names, *schema.classes]), _spellings(own_columns(run.model) - left_out)

    def is_safe(sentence: str) -> bool:
        subjects = _SUBJECTS.match(sentence)
        if subjects and own.issuperset(_QUOTED.findall(subjects[1])):
            return True
        return '"' not in _QUOTED.sub(lambda found: "" if found[0] in known else found[0], sentence)

    def cut(sentence: str) -> str:
        heads = (sentence[: found.start()] + "." for found in _EXAMPLES.finditer(sentence))
        return next((head for head in heads if len(head.split()) > _LONGEST_HEADING and is_safe(head)), "")

    return list(filter(None, (it if is_safe(it) else cut(it) for it in sentences)))


def _spellings(names: Iterable[str]) -> set[str]:
    return {spell(name) for name in names for spell in (quoted, excerpt)}


def _plan_of(document: Document) -> Plan | None:
    """Without its data, a run may belong to an earlier table, and the project's own plan applies."""
    run = document.run
    return run.plan if run and run.data else document.plan
