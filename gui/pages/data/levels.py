"""An ordered column's levels, to be dragged or moved into their order."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QListWidget, QListWidgetItem, QToolButton, QWidget

from gui.kit import having, plain_label

_KEY = Qt.ItemDataRole.UserRole


class LevelList(QWidget):
    reordered = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.list = having(QListWidget(), accessibleName="Levels, lowest first", uniformItemSizes=True)
        having(self.list, dragDropMode=QListWidget.DragDropMode.InternalMove, toolTip="Drag a level to its place.")
        self.list.setFixedHeight(5 * self.fontMetrics().height() + 16)
        self.list.model().rowsMoved.connect(self._moved, Qt.ConnectionType.QueuedConnection)
        self.up, self.down = (
            having(
                QToolButton(), text=arrow, accessibleName=title, toolTip=f"{title} (Alt+{key})", shortcut=f"Alt+{key}"
            )
            for arrow, title, key in (("↑", "Move the level up", "Up"), ("↓", "Move the level down", "Down"))
        )
        self.up.clicked.connect(self._step)
        self.down.clicked.connect(self._step)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(plain_label("Order, lowest first", "section"), 0, 0)
        grid.addWidget(self.list, 1, 0, 3, 1)
        grid.addWidget(self.up, 1, 1)
        grid.addWidget(self.down, 2, 1)

    @property
    def labels(self) -> list[str]:
        return [self.list.item(row).text() for row in range(self.list.count())]

    @property
    def keys(self) -> list[str]:
        return [self.list.item(row).data(_KEY) for row in range(self.list.count())]

    def show_levels(self, labels: Mapping[str, str]) -> None:
        """Each level's label, by its key."""
        if list(labels.items()) != list(zip(self.keys, self.labels, strict=True)):
            self.list.clear()
            for key, label in labels.items():
                QListWidgetItem(label, self.list).setData(_KEY, key)
            self.list.setCurrentRow(0)

    def _step(self) -> None:
        row = self.list.currentRow()
        place = row + (-1 if self.sender() is self.up else 1)
        if row >= 0 and 0 <= place < self.list.count():
            self.list.insertItem(place, self.list.takeItem(row))
            self.list.setCurrentRow(place)
            self._moved()

    def _moved(self) -> None:
        self.reordered.emit(self.keys)
