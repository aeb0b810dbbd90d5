"""How a column is shown. None of it changes a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from engine.data.number_format import Style
from engine.data.schema import Column, Kind


@dataclass(frozen=True)
class Look:
    label: str = ""
    values: tuple[tuple[str, str], ...] = ()
    """Each value that has a label, as text, with that label."""
    style: Style = field(default_factory=Style)

    def on(self, column: Column) -> Column:
        keys = set(column.keys) if self.values else set()
        labels = tuple(pair for pair in self.values if pair[0] in keys or column.kind is Kind.NUMBER)
        form = replace(column.format, style=self.style) if column.kind is Kind.NUMBER else column.format
        return replace(column, label=self.label, value_labels=labels, format=form)


def dressed(column: Column, looks: Mapping[str, Look]) -> Column:
    """With its own look, and its inputs with theirs. A date's month and weekday are called after the date."""
    if column.name in looks:
        column = looks[column.name].on(column)
    elif column.is_date_part and (date := column.inputs[0].name) in looks:
        column = replace(column, label=looks[date].label and looks[date].label + column.name.removeprefix(date))
    if any(it.name in looks for it in column.inputs):
        column = replace(column, inputs=tuple(dressed(it, looks) for it in column.inputs))
    return column
