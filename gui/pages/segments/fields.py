"""The gains table's columns as the fields of a grid. To leave room for the rules, some figures go under others."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from engine.drawing.colours import class_colours
from engine.evaluate.segments.columns import Part, TableColumn, columns_of
from engine.evaluate.segments.table import GainsTable
from gui.kit.grid import Field
from gui.tables.figures import column_field, folded

_MOST_VALUES = 8
_UNDER = {
    "rows": ("share", "{}", "Below: their share of all the rows."),
    "captured": ("cumulative captured", "{} so far", "Below: with all the segments above."),
    "held-out rate": ("held-out rows", "of {}", "Below: how many there are."),
    "profit": ("cumulative profit", "{} so far", "Below: with all the segments above. Stop where that is highest."),
}
"""By the key of a column: the one that is shown under it, in what words, and what its help gains."""
_WITHIN_OTHERS = ("share", "cumulative profit", "name", "small")


@dataclass(frozen=True)
class StackedField(Field):
    below: Callable[[int], str] = lambda row: ""
    """A second, quieter line."""


def all_fields(table: GainsTable) -> list[Field]:
    return list(map(column_field, columns_of(table)))


def shown_fields(table: GainsTable, parts: Collection[Part], colours: Mapping[str, str]) -> dict[str, Field]:
    """By key: the main columns, and those of the `parts` asked for."""
    columns = {column.key: column for column in columns_of(table)}
    fields = {
        key: replace(column_field(column), title=folded(column.title))
        for key, column in columns.items()
        if column.part in (Part.MAIN, *parts) and key not in _WITHIN_OTHERS
    }
    fields["rule"] = replace(fields["rule"], text=lambda row: table.rule(row, _MOST_VALUES), in_full=table.rule)
    for key, (other, words, about) in _UNDER.items():
        if key in fields and other in columns:
            fields[key] = _stacked(fields[key], _worded(columns[other], words), about)
    if "prediction" in fields:
        palette = dict(zip(table.schema.classes, class_colours(table.schema.classes, colours), strict=True))
        predicted = fields["prediction"].text
        fields["prediction"] = replace(fields["prediction"], colour=lambda row: palette[predicted(row)])
    if "steadiness" in fields:
        brief = replace(fields["steadiness"], text=lambda row: table.steadiness(row).partition(" ")[0])
        fields["steadiness"] = replace(brief, in_full=table.steadiness, help=f"{brief.help} Point at it to see which.")
    return fields


def _stacked(field: Field, below: Callable[[int], str], about: str) -> StackedField:
    return StackedField(**vars(replace(field, help=f"{field.help} {about}")), below=below)


def _worded(column: TableColumn, words: str) -> Callable[[int], str]:
    return lambda row: words.format(column.text(row))
