"""A model's column, and what a plan says about one: its look, its codes for missing and its definition."""

import math
from dataclasses import asdict

from engine.data.derivation import MOST_DECIMALS, Derivation, Step, Type
from engine.data.number_format import NumberFormat, Style
from engine.data.schema import Column, Kind, Level, missing_for
from engine.data.spelling import Spelling
from engine.formula.definitions import Bands, Definition, Formula, Recode
from engine.prepare.linking import KINDS_OF
from engine.prepare.looks import Look
from engine.project.storage.archive import Json, Record, require


def write_column(column: Column) -> Json:
    return {
        "name": column.name,
        "kind": column.kind,
        "levels": column.levels,
        "missing": column.missing,
        "label": column.label,
        "value_labels": dict(column.value_labels),
        "derivation": column.derivation and write_derivation(column.derivation, column.inputs),
        "format": None if column.format == NumberFormat() else asdict(column.format),
        "spelling": column.spelling.to_json() or None,
    }


def write_derivation(derivation: Derivation, inputs: tuple[Column, ...]) -> Json:
    return {"steps": [asdict(step) for step in derivation.steps], "inputs": [write_column(it) for it in inputs]}


def read_column(record: Record) -> Column:
    kind = Kind(record.choice("kind", list(Kind)))
    derivation, inputs = _read_derivation(record.record("derivation"), kind) if record.has("derivation") else (None, ())
    column = Column(
        name=record.get("name", str),
        kind=kind,
        levels=read_levels(record),
        derivation=derivation,
        inputs=inputs,
        missing=missing_for(kind, read_missing(record)),
        label=record.optional("label", str) or "",
        value_labels=_read_pairs(record.record("value_labels")) if record.has("value_labels") else (),
        format=_read_format(record.record("format")) if record.has("format") else NumberFormat(),
        spelling=Spelling.from_json(record.optional("spelling", dict) or {}),
    )
    are_distinct = len(set(column.keys)) == len(column.levels)
    require(
        are_distinct and (column.has_levels or not column.levels), "a column's levels repeat, or do not suit its kind"
    )
    return column


def read_levels(record: Record, key: str = "levels") -> tuple[Level, ...]:
    levels = tuple(record.get(key, list))
    require(all(isinstance(level, Level) and level == level for level in levels), "a level is no text or number")
    return levels


def read_missing(record: Record) -> tuple[Level, ...]:
    codes = read_levels(record, "missing") if record.has("missing") else ()
    require(all(isinstance(it, str) or math.isfinite(it) for it in codes), "a code for missing is infinite")
    return codes


def _read_derivation(record: Record, kind: Kind) -> tuple[Derivation, tuple[Column, ...]]:
    steps = tuple(
        Step(
            it.get("function", str),
            Type(it.choice("type", list(Type))),
            it.several("arguments", int),
            it.several("numbers", float),
            it.several("texts", str),
        )
        for it in record.records("steps")
    )
    derivation, stored = Derivation(steps), record.records("inputs")
    require(derivation.is_sound and not any(it.has("derivation") for it in stored), "a formula can't be worked out")
    inputs = tuple(map(read_column, stored))
    kinds = {it.name: it.kind for it in inputs}
    fits = tuple(it.name for it in inputs) == derivation.names and inputs and kind in KINDS_OF[derivation.type]
    reads = (step for step in steps if step.function == "column")
    require(
        fits and all(kinds[it.texts[0]] in KINDS_OF[it.type] for it in reads), "a formula does not suit its columns"
    )
    return derivation, inputs


def _read_format(record: Record) -> NumberFormat:
    flags = {name: record.get(name, bool) for name in ("whole", "is_year", "is_flag")}
    flags["is_time_of_day"] = bool(record.optional("is_time_of_day", bool))
    return NumberFormat(
        record.get("unit", str),
        style=read_style(record.record("style")) if record.has("style") else Style(),
        least=record.index("least", 2) if record.has("least") else None,
        **flags,
    )


def read_style(record: Record) -> Style:
    decimals = record.index("decimals", MOST_DECIMALS + 1) if record.has("decimals") else None
    return Style(record.optional("unit", str), decimals)


def write_look(look: Look) -> Json | None:
    return None if look == Look() else {"label": look.label, "values": dict(look.values), "style": asdict(look.style)}


def read_look(record: Record) -> Look:
    return Look(record.get("label", str), _read_pairs(record.record("values")), read_style(record.record("style")))


def write_definition(definition: Definition) -> Json:
    if isinstance(definition, Recode):
        return {"source": definition.source, "recode": dict(definition.pairs), "ordered": definition.is_ordered}
    return {"formula": definition.text} if isinstance(definition, Formula) else asdict(definition)


def read_definition(record: Record) -> Definition:
    if record.has("formula"):
        return Formula(record.get("formula", str))
    if record.has("recode"):
        return Recode(record.get("source", str), _read_pairs(record.record("recode")), record.get("ordered", bool))
    return Bands(record.get("source", str), record.several("cuts", float), record.several("names", str))


def _read_pairs(record: Record) -> tuple[tuple[str, str], ...]:
    return tuple((key, record.get(key, str)) for key in record.json)
