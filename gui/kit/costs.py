"""The editor of the cost matrix."""

import math
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTableView, QVBoxLayout, QWidget

from engine.base.errors import CoppiceError
from engine.base.specs import Costs
from engine.base.typed_numbers import TwoReadings, typed_number, typed_text
from engine.base.wording import quoted
from gui.kit.numbers import uses_decimal_comma
from gui.kit.properties import having
from gui.kit.text import plain_label, plain_tooltip

Index = QModelIndex | QPersistentModelIndex
_NO_PARENT = QModelIndex()
_COLUMN_WIDTH = 170


class _CostsModel(QAbstractTableModel):
    objected = Signal(str)

    def __init__(self, classes: Mapping[str, str], costs: Costs, parent: QWidget) -> None:
        super().__init__(parent)
        self.classes, self._labels = list(classes), list(classes.values())
        self.costs = {(truth, guess): cost for truth, guess, cost in costs if truth in classes and guess in classes}

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.classes)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.classes)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        side = "Predicted" if orientation == Qt.Orientation.Horizontal else "Really"
        text = f"{side} {quoted(self._labels[section])}"
        shown: dict[int, str] = {Qt.ItemDataRole.DisplayRole: text, Qt.ItemDataRole.ToolTipRole: plain_tooltip(text)}
        return shown.get(role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_mistake = index.row() != index.column()
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if is_mistake else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return typed_text(self.costs.get(self._pair(index), index.row() != index.column()), uses_decimal_comma())
        return Qt.AlignmentFlag.AlignCenter if role == Qt.ItemDataRole.TextAlignmentRole else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        try:
            cost = typed_number(value, uses_decimal_comma())
        except TwoReadings as error:
            self.objected.emit(str(error))
            return False
        except CoppiceError:
            cost = math.nan
        if not 0 <= cost < math.inf:
            self.objected.emit(f"A cost is a number from 0 up, such as 5 or 2.5, not {quoted(value)}.")
            return False
        self.costs[self._pair(index)] = cost
        self.objected.emit("")
        self.dataChanged.emit(index, index)
        return True

    def clear(self) -> None:
        self.beginResetModel()
        self.costs = {}
        self.endResetModel()

    def _pair(self, index: Index) -> tuple[str, str]:
        return self.classes[index.row()], self.classes[index.column()]


class CostsDialog(QDialog):
    def __init__(self, parent: QWidget, classes: Mapping[str, str], costs: Costs) -> None:
        """`classes` has the label of each."""
        super().__init__(parent)
        self.setWindowTitle("Costs of mistakes")
        self.model = _CostsModel(classes, costs, self)
        self.model.objected.connect(self._show_problem)
        table = having(QTableView(), accessibleName="Cost of each mistake")
        table.setModel(self.model)
        table.setEditTriggers(QTableView.EditTrigger.AllEditTriggers)
        table.horizontalHeader().setDefaultSectionSize(_COLUMN_WIDTH)
        table.verticalHeader().setFixedWidth(_COLUMN_WIDTH)
        for header in (table.horizontalHeader(), table.verticalHeader()):
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._problem = plain_label(role="problem", wrap=True)
        button = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(button.Ok | button.Cancel | button.Reset)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        buttons.button(button.Reset).clicked.connect(self.model.clear)
        advice = "Type what each mistake costs. The model then predicts the class that costs least on average."
        layout = QVBoxLayout(self)
        for widget in (plain_label(advice, wrap=True), table, self._problem, buttons):
            layout.addWidget(widget)
        self._problem.hide()
        self.resize(min(30 + _COLUMN_WIDTH * (len(classes) + 1), 960), min(140 + 30 * len(classes), 600))

    @property
    def costs(self) -> Costs:
        return tuple((truth, guess, cost) for (truth, guess), cost in self.model.costs.items() if cost != 1)

    def _show_problem(self, message: str) -> None:
        self._problem.setText(message)
        self._problem.setHidden(not message)
