"""The table, with how it was read and what its columns are for."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.base.specs import specs_of
from engine.data.encoding import plain_level
from engine.data.schema import Kind
from engine.data.spelling import Spelling
from engine.prepare.filters import RowFilter
from engine.prepare.linking import linked
from engine.prepare.looks import Look
from engine.prepare.plan import Plan
from engine.prepare.roles import ColumnPlan, Role, Suggestion, Topic
from engine.project.frames import categories
from engine.project.storage.archive import Json, Record, Writer, require
from engine.project.storage.columns import (
    read_definition,
    read_levels,
    read_look,
    read_missing,
    write_definition,
    write_look,
)
from engine.reading.options import ReadOptions
from engine.reading.receipt import OtherReading
from engine.reading.table import Table

_WHOLE = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_DATES = [f"{kind}64[{unit}]" for kind in ("datetime", "timedelta") for unit in ("s", "ms", "us", "ns")]
_ARRAY_TYPES = {
    **dict.fromkeys([*_WHOLE, *_DATES], "int64"),
    **dict.fromkeys(["float32", "float64"], "float64"),
    "uint64": "uint64",
    "bool": "bool",
}
"""The array type that holds each plain type of column."""
_NULLABLE = [name.title().replace("Uint", "UInt") for name in (*_WHOLE, "float32", "float64")]
_CODED_TYPES = ["category", "object", "str", "string", "boolean", *_NULLABLE]


def write_values(writer: Writer, series: pd.Series) -> Json:
    type_name = str(series.dtype)
    if type_name in _ARRAY_TYPES:
        array_type = _ARRAY_TYPES[type_name]
        return {"type": type_name, "values": writer.array(series.to_numpy().astype(array_type, copy=False), array_type)}
    if type_name == "category":
        codes, levels, more = series.cat.codes.to_numpy(), series.cat.categories, {"ordered": bool(series.cat.ordered)}
    else:
        (codes, levels), more = pd.factorize(series), {}
    return {
        "type": type_name if type_name in _CODED_TYPES else "object",
        "codes": writer.array(codes, "int32"),
        **(_write_texts(writer, levels) if levels.dtype == "str" else {"levels": [*map(plain_level, levels.tolist())]}),
        **more,
    }


def read_values(record: Record, n_rows: int) -> pd.Series:
    type_name: Any = record.choice("type", [*_ARRAY_TYPES, *_CODED_TYPES])
    if type_name in _ARRAY_TYPES:
        return pd.Series(record.array("values", _ARRAY_TYPES[type_name], n_rows).astype(type_name, copy=False))
    levels = _read_texts(record.record("texts")) if record.has("texts") else list(read_levels(record))
    codes = record.array("codes", "int32", n_rows)
    require(((codes >= -1) & (codes < len(levels))).all(), "a column has a code without a level")
    if type_name == "category":
        return categories(codes, levels, record.get("ordered", bool))
    return pd.Series(pd.array(levels, type_name).take(codes, allow_fill=True), dtype=type_name)


def _write_texts(writer: Writer, levels: pd.Index) -> Json:
    """As arrays: a million identifiers in the manifest would hold up the window while JSON was written or read."""
    texts = pa.table({"text": levels})["text"].cast(pa.large_string()).combine_chunks()
    starts = np.frombuffer(texts.buffers()[1], np.int64)[texts.offset : texts.offset + len(texts) + 1]
    content = np.frombuffer(texts.buffers()[2], np.uint8)[starts[0] : starts[-1]]
    return {"texts": {"utf8": writer.array(content, "uint8"), "starts": writer.array(starts - starts[0], "int64")}}


def _read_texts(record: Record) -> Any:
    content = record.array("utf8", "uint8", None)
    starts = record.indices("starts", "int64", None, len(content) + 1)
    require(len(starts) and (np.diff(starts) >= 0).all(), "a column's texts are out of order")
    texts = pa.LargeStringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(content))
    texts.validate(full=True)
    return pd.array(texts, "str")


def write_table(writer: Writer, table: Table) -> Json:
    return {
        "name": table.name,
        "source": table.path and str(table.path.absolute()),
        "pasted": table.pasted,
        "options": table.options.to_json(),
        "decided": dict(table.decided),
        "sheets": table.sheets,
        "notes": table.notes,
        "doubts": table.doubts,
        "units": dict(table.units),
        "labels": dict(table.labels),
        "codes": {name: dict(codes) for name, codes in table.codes.items()},
        "spellings": {name: spelling.to_json() for name, spelling in table.spellings.items()},
        "other_readings": [{"doubt": doubt, **other._asdict()} for doubt, other in table.other_readings.items()],
        "rows": len(table.frame),
        "columns": [{"name": name, **write_values(writer, series)} for name, series in table.frame.items()],
    }


def read_table(record: Record) -> Table:
    n_rows, columns = record.get("rows", int), record.records("columns")
    values = {column.get("name", str): read_values(column, n_rows) for column in columns}
    require(0 < len(values) == len(columns), "the table has no columns, or two of one name")
    source, specs = record.optional("source", str), specs_of(ReadOptions)
    require("\0" not in (source or ""), "the source is no path")
    decided = {name: specs[name].check(value) for name, value in record.get("decided", dict).items() if name in specs}
    return Table(
        frame=pd.DataFrame(values, copy=False),
        name=record.get("name", str),
        path=Path(source) if source else None,
        pasted=record.optional("pasted", str),
        options=ReadOptions.from_json(record.get("options", dict)),
        decided=decided,
        sheets=record.several("sheets", str),
        notes=record.several("notes", str),
        doubts=record.several("doubts", str),
        units=_read_mapping(record, "units"),
        labels=_read_mapping(record, "labels"),
        codes={name: _read_mapping(record.record("codes"), name) for name in record.optional("codes", dict) or {}},
        spellings={
            name: Spelling.from_json(record.record("spellings").get(name, dict))
            for name in record.optional("spellings", dict) or {}
        },
        other_readings=_read_other_readings(record),
    )


def _read_mapping(record: Record, key: str) -> dict[str, str]:
    return {name: record.record(key).get(name, str) for name in record.optional(key, dict) or {}}


def _read_other_readings(record: Record) -> dict[str, OtherReading]:
    specs, readings = specs_of(ReadOptions), {}
    for it in record.records("other_readings") if record.has("other_readings") else ():
        option = it.choice("option", list(specs))
        value = specs[option].check(it.json.get("value"))
        readings[it.get("doubt", str)] = OtherReading(it.get("title", str), option, value)
    return readings


def is_plan_of(plan: Plan, table: Table) -> bool:
    return [column.name for column in plan.columns if not column.definition] == list(table.frame.columns)


def write_plan(plan: Plan) -> Json:
    return {
        "columns": [
            {
                "name": it.name,
                "kind": it.kind,
                "role": it.role,
                "order": it.order,
                "date_parts": it.date_parts,
                "missing": it.missing,
                "look": write_look(it.look),
                "definition": it.definition and write_definition(it.definition),
            }
            for it in plan.columns
        ],
        "filters": [
            {
                "column": it.column,
                "labels": it.labels,
                "excludes": it.excludes,
                "low": it.low,
                "high": it.high,
                "keep_missing": it.keep_missing,
                "is_clock": it.is_clock,
            }
            for it in plan.filters
        ],
        "suggestions": [
            {
                "column": it.column,
                "topic": it.topic,
                "reason": it.reason,
                "order": it.order,
                "values": it.values,
                "was_taken": it.was_taken,
            }
            for it in plan.suggestions
        ],
    }


def read_plan(record: Record) -> Plan:
    columns = tuple(
        ColumnPlan(
            name=it.get("name", str),
            kind=Kind(it.choice("kind", list(Kind))),
            role=Role(it.choice("role", list(Role))),
            order=it.several("order", str),
            date_parts=it.get("date_parts", bool),
            missing=read_missing(it),
            look=read_look(it.record("look")) if it.has("look") else Look(),
            definition=read_definition(it.record("definition")) if it.has("definition") else None,
        )
        for it in record.records("columns")
    )
    names = [column.name for column in columns]
    filters = tuple(
        RowFilter(
            column=it.choice("column", names),
            labels=it.several("labels", str) if it.has("labels") else None,
            excludes=it.get("excludes", bool),
            low=it.optional("low", float),
            high=it.optional("high", float),
            keep_missing=it.get("keep_missing", bool),
            is_clock=bool(it.optional("is_clock", bool)),
        )
        for it in record.records("filters")
    )
    suggestions = tuple(
        Suggestion(
            column=it.choice("column", names),
            topic=Topic(it.choice("topic", list(Topic))),
            reason=it.get("reason", str),
            values=it.several("values", float) if it.has("values") else (),
            was_taken=bool(it.optional("was_taken", bool)),
            order=it.several("order", str),
        )
        for it in record.records("suggestions")
    )
    require(len(set(names)) == len(names), "two columns have one name")
    plan = Plan(linked(columns), filters, suggestions)
    holders = [plan.names(Role.TARGET), plan.names(Role.WEIGHT) + plan.names(Role.COUNT), plan.names(Role.GROUP)]
    require(max(map(len, holders)) <= 1, "there are two targets, two weights or two groups")
    return plan
