"""Asks what the values of some columns are called, and which of them stand for a missing value."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from engine.data.schema import Kind, label_of, missing_for
from engine.prepare.plan import Plan
from engine.prepare.roles import ColumnPlan
from gui.kit import plain_label
from gui.pages.data.value_table import ValueTable

_Button = QDialogButtonBox.StandardButton


class ValueLabelsDialog(QDialog):
    def __init__(self, parent: QWidget, columns: Sequence[ColumnPlan], counts: Mapping[str, int]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Label the values")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.names, self._keys = [column.name for column in columns], list(counts)
        labels = {key: label for column in reversed(columns) for key, label in column.look.values}
        codes = {label_of(code) for column in columns for code in column.missing}
        self._texts, self._ticks = [labels.get(key, "") for key in counts], [key in codes for key in counts]
        can_miss = not any(column.definition for column in columns)
        self.values = ValueTable("Value", "Label", "Missing" if can_miss else "")
        self.values.fill(self._keys, list(counts.values()), self._texts, self._ticks if can_miss else ())
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        about = "A label changes how a value is shown, in the models that you have too. To join values, merge them."
        layout = QVBoxLayout(self)
        for widget in (plain_label(about, "muted", wrap=True), self.values, self.buttons):
            layout.addWidget(widget)
        self.resize(520, 420)

    def applied_to(self, plan: Plan) -> Plan:
        """Only what the user changed, so that each column keeps the rest of its own."""
        texts = {
            key: new for key, old, new in zip(self._keys, self._texts, self.values.texts, strict=True) if new != old
        }
        ticks = {
            key: new for key, old, new in zip(self._keys, self._ticks, self.values.ticks, strict=True) if new != old
        }
        alike: dict[object, list[ColumnPlan]] = {}
        for column in map(plan.column, self.names):
            alike.setdefault((column.kind is Kind.NUMBER, column.look.values, column.missing), []).append(column)
        for first, *others in alike.values():
            names = [it.name for it in (first, *others)]
            labels = dict(first.look.values) | texts
            plan = plan.with_look(names, values=tuple((key, label) for key, label in labels.items() if label))
            if ticks:
                kept = [code for code in first.missing if ticks.get(label_of(code), True)]
                plan = plan.with_missing(names, [*kept, *missing_for(first.kind, [key for key in ticks if ticks[key]])])
        return plan
