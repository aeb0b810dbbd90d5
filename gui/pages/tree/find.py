"""The Find field: marks the cards that mention some words, and steps through them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from engine.drawing.tree.finding import find_nodes
from engine.model.tree import Tree
from gui.kit import plain_tooltip, tones

_HELP = (
    'Find cards by a column, a value, a note or the prediction of a leaf; or type "leaf 7". '
    "Enter goes to the next, and Shift+Enter to the one before."
)


class FindField(QLineEdit):
    found_changed = Signal()
    node_chosen = Signal(int)
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Find")
        self.setAccessibleName("Find in the tree")
        self.setToolTip(plain_tooltip(_HELP))
        self.setFixedWidth(11 * self.fontMetrics().height())
        self.found: list[int] = []
        self._tree: Tree | None = None
        self._place = 0
        self.textEdited.connect(self._typed)

    @property
    def tally(self) -> str:
        if not self.text().strip():
            return ""
        return f"{self._place + 1:,} of {len(self.found):,}" if self.found else "none"

    def search(self, tree: Tree | None) -> None:
        self._tree, self._place = tree, 0
        self.found = find_nodes(tree, self.text()) if tree else []
        self._show_tally()
        self.found_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self.clear()
            self.search(self._tree)
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setPen(tones().muted)
            at_right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect().adjusted(0, 0, -7, 0), at_right, self.tally)

    def _typed(self) -> None:
        self.search(self._tree)
        self._step(0)

    def _step(self, by: int) -> None:
        if self.found:
            self._place = (self._place + by) % len(self.found)
            self._show_tally()
            self.node_chosen.emit(self.found[self._place])

    def _show_tally(self) -> None:
        self.setTextMargins(0, 0, self.fontMetrics().horizontalAdvance(self.tally), 0)
        self.setAccessibleDescription(self.tally)
        self.update()
