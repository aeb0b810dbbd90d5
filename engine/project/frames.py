"""A DataFrame from Python as a project's table."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.views import Ints
from engine.data.encoding import Header, describe_column, encode_column, kind_of
from engine.data.schema import Kind
from engine.learn.methods import Settings
from engine.prepare.plan import Plan
from engine.prepare.roles import ColumnPlan, Role
from engine.reading.table import Table


def table_and_plan(frame: pd.DataFrame, target: str, settings: Settings) -> tuple[Table, Plan]:
    """Every column is in a type that a project file holds, and encodes as it did in `frame`."""
    columns = {}
    for name, series in frame.reset_index(drop=True).items():
        with suppress(CoppiceError):  # a column of lists, which training was told to ignore
            columns[str(name)] = _plain(str(name), series)
    plain = pd.DataFrame(columns, copy=False)
    header = Header(plain.columns)
    roles = {header.find(name): Role.IGNORED for name in settings.ignore}
    roles |= {header.find(settings.weight): Role.WEIGHT} if settings.weight is not None else {}
    roles |= {header.find(target): Role.TARGET}
    dated = {header.find(name) for name in settings.date_parts}
    plans = tuple(
        ColumnPlan(name, kind_of(series), roles.get(place, Role.PREDICTOR), date_parts=place in dated)
        for place, (name, series) in enumerate(columns.items())
    )
    return Table(plain, name="DataFrame"), Plan(plans)


def categories(codes: Ints, levels: Sequence[Any], ordered: bool) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels), ordered))


def _plain(name: str, series: pd.Series) -> pd.Series:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufM" and series.dtype != np.float16:
        return series
    column = describe_column(name, series)
    encoded = encode_column(column, series)
    if column.has_levels:
        return categories(np.nan_to_num(encoded, nan=-1).astype(np.int32), column.levels, column.kind is Kind.ORDERED)
    if column.kind is Kind.DATE:
        return pd.Series(np.round(encoded * 1e6).astype("datetime64[us]"))
    return pd.Series(encoded)
