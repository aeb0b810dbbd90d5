"""The part of a report that says what the model learned from."""

import pandas as pd

from engine.base.progress import Progress
from engine.base.wording import count, listing
from engine.export.report.markup import Html, bullets, joined, table, tag
from engine.model.ensemble import Predictor
from engine.prepare.plan import Plan, kept_rows, planned_column
from engine.prepare.report import summary
from engine.prepare.roles import ColumnPlan, Role
from engine.reading.table import Table

_MOST_COLUMNS = 300


def data_part(model: Predictor, source: Table | None, plan: Plan | None, progress: Progress) -> Html:
    columns = model.schema.columns
    needed, used = (
        {it.name for at in own for it in (columns[at], *columns[at].sources) if not it.is_date_part}
        for own in (model.needed_columns, model.used_columns)
    )
    if source is None or plan is None:
        reads = f" The model splits on {listing(sorted(needed), most=_MOST_COLUMNS)}." if needed else ""
        return tag("p", f"The table that this model was grown on is not in its project.{reads}")

    def use_of(column: ColumnPlan) -> str:
        if column.role is not Role.PREDICTOR:
            return column.role.capitalize()
        return "Split on" if column.name in needed else "Stands in" if column.name in used else "Not needed"

    rows: list[list[str]] = []
    kept = kept_rows(source, plan) if plan.filters else slice(None)
    listed = sorted(plan.columns, key=lambda column: (column.role is not Role.TARGET, column.name not in needed))
    for column in listed[:_MOST_COLUMNS]:
        progress.update(len(rows) / len(listed))
        values = planned_column(source, column)[kept]
        rows.append([column.title, column.kind.capitalize(), use_of(column), _extent(column, values)])
    filtered = ""
    if not isinstance(kept, slice):
        filtered = f" Filters on {listing([it.column for it in plan.filters])} keep {count(kept.sum(), 'row')}."
    return joined(
        [
            tag("p", tag("b", source.name), f": {source.size_text}.{filtered}"),
            bullets([*source.notes, *(remark for remark in plan.remarks if remark not in plan.warnings)]),
            table(["Column", "Kind", "Use", "Values"], rows),
            tag("p", f"And {count(len(listed) - len(rows), 'more column')}." * (len(listed) > len(rows)), look="muted"),
        ]
    )


def _extent(column: ColumnPlan, values: pd.Series) -> str:
    """A column that was left out may hold names or account numbers, so its values are only counted."""
    return count(values.nunique(), "value") if column.role is Role.IGNORED else summary(values)
