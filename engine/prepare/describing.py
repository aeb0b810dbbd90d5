"""Puts on a model's columns what the plan knows about them, and what must travel with the model."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from engine.data.derivation import Derivation
from engine.data.encoding import describe_column
from engine.data.schema import Column, Kind, label_of, missing_for
from engine.data.spelling import Spelling
from engine.prepare.looks import dressed
from engine.prepare.plan import Plan, planned_column
from engine.prepare.roles import Role
from engine.reading.table import Table

_MOST_LEVELS, _FEWEST_ROWS_A_LEVEL = 100, 5


def describer(table: Table, plan: Plan) -> Callable[[Column], Column]:
    """A function from a column, as its values alone describe it, to the same in full."""
    planned = {column.name: column for column in plan.columns}
    looks = {name: column.look for name, column in planned.items()}

    def spelling_of(name: str) -> Spelling:
        return table.spelling_of(name) if name in table.frame.columns else Spelling()

    @cache
    def whole(name: str) -> Column:
        column = describe_column(name, planned_column(table, planned[name]), planned[name].kind)
        form = replace(column.format, unit=column.format.unit or table.units.get(name, ""))
        column = replace(column, missing=missing_for(column.kind, planned[name].missing), spelling=spelling_of(name))
        return replace(column, format=form) if column.kind is Kind.NUMBER else column

    def input_for(name: str, derivation: Derivation) -> Column:
        """Levels help to read new rows. But a column that was left out may hold people's names."""
        column = whole(name)
        are_shared = len(column.levels) <= min(_MOST_LEVELS, len(table.frame) / _FEWEST_ROWS_A_LEVEL)
        if are_shared or planned[name].role is Role.PREDICTOR:
            return column
        named = {text for step in derivation.steps for text in step.texts}
        levels = tuple(it for it in column.levels if label_of(it) in named or it in (True, False))
        spelling = column.spelling if derivation.reads_as_number(name) else column.spelling.naming(named)
        return replace(column, levels=levels, spelling=spelling)

    def described(column: Column) -> Column:
        if own := None if column.derivation else planned.get(column.name):
            inputs = tuple(input_for(it.name, own.derivation) for it in own.inputs) if own.derivation else ()
            codes, spelling = missing_for(column.kind, own.missing), spelling_of(column.name)
            column = replace(column, missing=codes, derivation=own.derivation, inputs=inputs, spelling=spelling)
        return dressed(column, looks)

    return described
