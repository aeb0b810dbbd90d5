"""A table's receipt and columns in words."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import count, exact_number, quoted
from engine.data.encoding import kind_of
from engine.data.number_format import clock_text
from engine.data.schema import Kind, label_of
from engine.prepare.plan import Plan
from engine.reading.receipt import OtherReading, examples
from engine.reading.table import Table


def describe(table: Table, plan: Plan) -> str:
    """What `coppice inspect` prints."""
    rows = [(column.name, column.kind, column.role, summary(table.frame[column.name])) for column in plan.columns]
    width = min(max(len(column.name) for column in plan.columns), 40)
    sections = {
        "To check": [f"- {note}{_flags_for(table.other_readings.get(note))}" for note in table.doubts],
        "Decided": [f"- {note}" for note in table.notes if note not in table.doubts],
        "Columns": [f"{name:{width}}  {kind:8}  {role:9}  {values}" for name, kind, role, values in rows],
        "Suggested": [f"- {f'{it.advice.done}: ' * it.was_taken}{it.reason}" for it in plan.relevant],
    }
    lines = [f"{table.name}: {count(len(table.frame), 'row')}, {count(len(plan.columns), 'column')}"]
    for title, entries in sections.items():
        lines += ["", title, *(f"  {entry}" for entry in entries)] if entries else []
    # A control character in a cell must not steer the terminal.
    return "\n".join("".join(letter if letter.isprintable() else " " for letter in line) for line in lines)


def _flags_for(other: OtherReading | None) -> str:
    if other is None:
        return ""
    flag = f"--{other.option.replace('_', '-')}"
    if isinstance(other.value, tuple):
        return f" {other.title}: {' '.join(f'{flag}={quoted(value)}' for value in other.value[:6])}"
    return f" {other.title}: {flag}" + ("" if other.value is True else f" {other.value}")


def level_counts(series: pd.Series, most: int) -> tuple[dict[str, int], int]:
    """Rows by label for the `most` commonest, in the levels' own order, and how many labels there are in all."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels, codes = pa.array(series.cat.categories), series.cat.codes.to_numpy()
        rows = np.bincount(codes[codes >= 0], minlength=len(levels))
    else:
        found = pc.value_counts(pa.array(series.astype("str") if series.dtype == object else series).drop_null())
        levels, rows = found.field("values"), found.field("counts").to_numpy()
    n_levels = int(np.count_nonzero(rows))
    places = np.sort(np.argsort(-rows, kind="stable")[: min(most, n_levels)])
    return dict(zip(map(label_of, levels.take(places).to_pylist()), rows[places].tolist(), strict=True)), n_levels


def summary(series: pd.Series, counted: tuple[dict[str, int], int] | None = None) -> str:
    """The range or the commonest values, and how many are missing. `counted` spares calling `level_counts` again."""
    n_missing = int(series.isna().sum())
    if n_missing == len(series):
        return "empty"
    if kind_of(series) in (Kind.NUMBER, Kind.DATE):
        text = f"{cell_text(series.min())} to {cell_text(series.max())}"
    else:
        counts, n_levels = counted or level_counts(series, 50)
        shown = sorted(counts, key=lambda label: -counts[label]) if kind_of(series) is Kind.CATEGORY else list(counts)
        text = f"{count(n_levels, 'value')}: {examples(shown[:4] + [''] * (n_levels - len(shown[:4])), 3)}"
    return f"{text}; {n_missing:,} missing" if n_missing else text


def cell_text(value: object) -> str:
    """One value, as a table shows it. A missing one is empty."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return ""
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return pd.Timestamp(value).isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, np.timedelta64 | pd.Timedelta):
        return clock_text(pd.Timedelta(value).total_seconds())
    if isinstance(value, float | np.floating):
        return exact_number(float(f"{value:.15g}"))
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return f"{value:,}" if abs(int(value)) >= 10_000 else str(value)
    return str(value)
