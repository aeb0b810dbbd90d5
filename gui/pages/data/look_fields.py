"""The fields for the selected columns' label, number format and codes for missing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QWidget

from engine.base.typed_numbers import typed_text
from engine.data.number_format import CLOCK, POINTS
from engine.data.schema import Kind, label_of, missing_for
from engine.prepare.plan import Plan
from engine.prepare.recoding import typed_codes
from engine.prepare.roles import ColumnPlan
from engine.reading.table import Table
from gui.kit import having
from gui.kit.editors import Choice
from gui.kit.numbers import uses_decimal_comma

_UNITS = {"No unit": "", "$": "$", "€": "€", "£": "£", "¥": "¥", "% (0.25 is 25%)": "%", "% (25 is 25%)": POINTS}
_MOST_DECIMALS = 6


class LookFields(QObject):
    def __init__(self, parent: QWidget, change: Callable[[Callable[[Plan], Plan], str], None]) -> None:
        """`change` applies a function to the plan, as a step of that title."""
        super().__init__(parent)
        self._change = change
        self._columns: Sequence[ColumnPlan] = ()
        self._comma = False
        self._units: set[str] = set()
        self.label = having(QLineEdit(), accessibleName="Label", toolTip="What pictures and tables call the column")
        self.missing = having(QLineEdit(), accessibleName="Codes for missing")
        self.missing.setToolTip("Values that stand for a blank, with semicolons between them, such as 98; 99")
        self.unit = having(
            QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert), accessibleName="Unit"
        )
        having(self.unit, minimumContentsLength=6, toolTip="Pick a currency or a percentage, or type a unit such as kg")
        self.unit.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._unit_text = having(QLineEdit(), styleSheet="border: none; padding: 0; background: transparent")
        self.unit.setLineEdit(self._unit_text)
        self.unit.addItems(list(_UNITS))
        self.unit.setCompleter(None)  # type: ignore[arg-type]
        self.unit.view().setMinimumWidth(self.unit.view().sizeHintForColumn(0) + 32)
        self.decimals = having(Choice(), accessibleName="Decimals", toolTip="Decimals", placeholderText="Mixed")
        self.decimals.addItems(["Auto", *(f"{0:.{n}f}" for n in range(_MOST_DECIMALS + 1))])
        self.format = QWidget()
        row = QHBoxLayout(self.format)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.unit, 3)
        row.addWidget(self.decimals, 2)
        self.format.setFocusProxy(self.unit)
        self.label.editingFinished.connect(self._set_label)
        self.missing.editingFinished.connect(self._set_missing)
        self._unit_text.editingFinished.connect(self._type_unit)
        self.unit.activated.connect(self._set_unit)
        self.decimals.activated.connect(self._set_decimals)

    def show_columns(self, table: Table, columns: Sequence[ColumnPlan]) -> dict[QWidget, bool]:
        """Returns whether each field applies to these columns. Text that is being typed stays."""
        is_same = [it.name for it in columns] == [it.name for it in self._columns]
        self._columns, self._comma = columns, uses_decimal_comma(table.decided)
        self._units = {
            table.units.get(it.name, "") if it.look.style.unit is None else it.look.style.unit for it in columns
        }
        shown = {next((title for title, own in _UNITS.items() if own == unit), unit) for unit in self._units}
        for field, texts, empty in (
            (self.label, {columns[0].look.label}, columns[0].name),
            (self.missing, {self._codes_text(it) for it in columns}, "None"),
            (self._unit_text, shown, ""),
        ):
            if not (is_same and field.hasFocus() and field.isModified()):
                having(field, text=min(texts) if len(texts) == 1 else "", cursorPosition=0)
                field.setPlaceholderText(empty if len(texts) == 1 else "Mixed")
        decimals = {-1 if it.look.style.decimals is None else it.look.style.decimals for it in columns}
        self.decimals.setCurrentIndex(min(decimals) + 1 if len(decimals) == 1 else -1)
        are_times = any(table.units.get(it.name) == CLOCK for it in columns)
        return {
            self.label: len(columns) == 1,
            self.format: all(it.kind is Kind.NUMBER for it in columns) and not are_times,
            self.missing: not are_times and not any(it.definition or it.kind is Kind.DATE for it in columns),
        }

    def _codes_text(self, column: ColumnPlan) -> str:
        codes = missing_for(column.kind, column.missing)
        return "; ".join(typed_text(it, self._comma) if isinstance(it, float) else label_of(it) for it in codes)

    def _take(self, field: QLineEdit) -> bool:
        """Whether the user has changed its text since it was last taken."""
        was_modified = field.isModified()
        field.setModified(False)
        return was_modified and bool(self._columns)

    def _set_label(self) -> None:
        if self._take(self.label):
            name, label = self._columns[0].name, self.label.text()
            self._change(lambda plan: plan.with_labels([(name, label)]), f"Label {name}")

    def _set_missing(self) -> None:
        columns, text = self._columns, self.missing.text()

        def change(plan: Plan) -> Plan:
            for kind in dict.fromkeys(it.kind for it in columns):
                names = [it.name for it in columns if it.kind is kind]
                plan = plan.with_missing(names, typed_codes(text, kind, self._comma))
            return plan

        if self._take(self.missing):
            self._change(change, "Change the codes for missing")

    def _type_unit(self) -> None:
        if self._take(self._unit_text):
            self._set_unit()

    def _set_unit(self) -> None:
        text = self.unit.currentText().strip()
        if {unit := _UNITS.get(text, text)} != self._units:
            self._set_style(unit=unit)

    def _set_decimals(self, place: int) -> None:
        self._set_style(decimals=place - 1 if place else None)

    def _set_style(self, **changes: Any) -> None:
        columns = self._columns

        def change(plan: Plan) -> Plan:
            for style in {it.look.style for it in columns}:
                names = [it.name for it in columns if it.look.style == style]
                plan = plan.with_look(names, style=replace(style, **changes))
            return plan

        self._change(change, "Change the number format")
