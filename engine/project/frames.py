"""A DataFrame from Python as a project's table."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.views import Ints
from engine.data.dataset import with_text_names
from engine.data.encoding import Header, describe_column, encode_column, kind_of, require_whole_characters
from engine.data.schema import Column, Kind
from engine.data.spelling import Spelling
from engine.prepare.plan import Plan
from engine.prepare.roles import COLUMN_SPECS, ColumnPlan
from engine.reading.table import Table

_SPELLINGS = "coppice_spellings"


def mark_spellings(table: Table) -> None:
    """Notes on its frame how the file wrote each column. As one text, since pandas copies `attrs` at every step."""
    spellings = ((name, table.spelling_of(name).to_json()) for name in table.frame.columns)
    table.frame.attrs[_SPELLINGS] = json.dumps({name: own for name, own in spellings if own})


def table_and_plan(
    frame: pd.DataFrame, target: object, weight: object = None, formulas: object = None
) -> tuple[Table, Plan]:
    """Every other column is a predictor, of the kind that its dtype gives. Nothing is suggested."""
    require_whole_characters([str(name) for name in frame.columns], "The header")
    noted = json.loads(frame.attrs.get(_SPELLINGS, "{}"))
    spellings = {name: Spelling.from_json(own) for name, own in noted.items() if name in frame.columns}
    frame = with_text_names(frame).reset_index(drop=True)
    header = Header(frame.columns)
    if (
        weight is not None
        and (at := header.find(str(weight))) is not None
        and kind_of(frame.iloc[:, at]) is not Kind.NUMBER
    ):
        frame.isetitem(at, encode_column(Column(str(weight), Kind.NUMBER), frame.iloc[:, at]))
    plan = Plan(tuple(ColumnPlan(str(name), kind_of(series)) for name, series in frame.items()))
    plan = plan.with_formulas(COLUMN_SPECS["formulas"].check(formulas))
    return Table(frame, name="DataFrame", spellings=spellings), plan.with_target(plan.spelled(str(target)))


def storable(table: Table, plan: Plan) -> tuple[Table, Plan]:
    """With every column in a type that a project file holds, and in which it encodes as it did."""
    columns = {}
    for name, series in table.frame.items():
        with suppress(CoppiceError):  # a column of lists, which training was told to ignore
            columns[str(name)] = _plain(str(name), series)
    kept = tuple(column for column in plan.columns if column.name in columns or column.definition)
    return replace(table, frame=pd.DataFrame(columns, copy=False)), replace(plan, columns=kept)


def categories(codes: Ints, levels: Sequence[Any], ordered: bool) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels), ordered))


def _plain(name: str, series: pd.Series) -> pd.Series:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufmM" and series.dtype != np.float16:
        return series
    column = describe_column(name, series)
    encoded = encode_column(column, series)
    if column.has_levels:
        return categories(np.nan_to_num(encoded, nan=-1).astype(np.int32), column.levels, column.kind is Kind.ORDERED)
    if column.kind is Kind.DATE:
        return pd.Series(np.round(encoded * 1e6).astype("datetime64[us]"))
    return pd.Series(encoded)
