"""Ties each defined column to those that it is made from."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from engine.base.errors import CoppiceError
from engine.base.wording import listing, quoted, suggestion
from engine.data.derivation import Type
from engine.data.encoding import Header
from engine.data.schema import Column, Kind
from engine.formula.compiling import compiled
from engine.formula.definitions import FormulaError, order_of
from engine.prepare.roles import ColumnPlan

KINDS_OF = {
    Type.NUMBER: (Kind.NUMBER, Kind.CATEGORY, Kind.ORDERED),
    Type.TEXT: (Kind.CATEGORY, Kind.ORDERED),
    Type.FLAG: (Kind.CATEGORY,),
    Type.DATE: (Kind.DATE,),
}
"""The kinds that a derived column of each type may have. At first it has the first."""


def linked(
    columns: Sequence[ColumnPlan], afresh: Collection[str] = (), editing: str | None = None
) -> tuple[ColumnPlan, ...]:
    """With every definition compiled. Those in `afresh` get the kind and the order that their definitions give.

    An error names its column, unless that is the one that the user is `editing`.
    """
    if not any(column.definition for column in columns):
        return tuple(columns)
    by_name = {column.name: column for column in columns}
    names, header = list(by_name), Header(by_name)

    def spelled(name: str) -> str:
        return name if (place := header.find(name)) is None else names[place]

    def find(name: str) -> Column:
        if (column := by_name.get(spelled(name))) is None:
            raise CoppiceError(f"There is no column {quoted(name)}.{suggestion(name, names)}")
        return Column(column.name, column.kind, derivation=column.derivation)

    uses = {it.name: {name: spelled(name) for name in it.definition.uses} for it in columns if it.definition}
    try:
        in_order = list(TopologicalSorter({name: used.values() for name, used in uses.items()}).static_order())
    except CycleError as error:
        first, *others = map(quoted, error.args[1][1:])
        through = f", through {listing(others, most=5)}" if others else ""
        raise FormulaError(f"The formulas go in a circle: {first} is worked out from itself{through}.") from None
    for name in filter(uses.__contains__, in_order):
        column = by_name[name]
        assert column.definition is not None
        try:
            derivation = compiled(column.definition, find)
        except CoppiceError as error:
            if name == editing:
                raise
            raise CoppiceError(f"Can't work out {quoted(name)}. {error}") from None
        if name in afresh or column.kind not in KINDS_OF[derivation.type]:
            order = order_of(column.definition)
            column = replace(column, kind=Kind.ORDERED if order else KINDS_OF[derivation.type][0], order=order)
        inputs = tuple(ColumnPlan(it, by_name[it].kind, missing=by_name[it].missing) for it in derivation.names)
        definition = column.definition and column.definition.renamed(uses[name])
        by_name[name] = replace(column, definition=definition, derivation=derivation, inputs=inputs)
    return tuple(by_name.values())


def origins(columns: Sequence[ColumnPlan]) -> dict[str, set[str]]:
    """For each defined column, all those that it is made from, directly or through others."""
    uses = {it.name: it.definition.uses for it in columns if it.definition}
    found: dict[str, set[str]] = {}
    for name in filter(uses.__contains__, TopologicalSorter(uses).static_order()):
        found[name] = set(uses[name]).union(*(found.get(used, ()) for used in uses[name]))
    return found
