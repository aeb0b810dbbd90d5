"""The suggestions about columns, each with a tick that takes or undoes it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from engine.prepare.roles import Suggestion, Topic
from gui.kit import having, plain_tooltip, tones
from gui.session import Session

_MOST_IN_SIGHT = 4


class AdviceList(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        having(self, accessibleName="Suggestions", frameShape=QFrame.Shape.NoFrame, uniformItemSizes=True, spacing=1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session = session
        self.listed: list[Suggestion] = []
        self.itemChanged.connect(self._ticked)

    def refresh(self) -> None:
        plan = self._session.plan
        listed = list(plan.relevant) if plan else []
        self.blockSignals(True)
        if listed != self.listed:
            self.listed = listed
            self.clear()
            for suggestion in listed:
                item = QListWidgetItem(f"{suggestion.advice.take}: {suggestion.reason}", self)
                item.setToolTip(plain_tooltip(suggestion.reason))
        for row, suggestion in enumerate(listed):
            is_taken = bool(plan and plan.follows(suggestion))
            self.item(row).setCheckState(Qt.CheckState.Checked if is_taken else Qt.CheckState.Unchecked)
            if suggestion.advice.is_urgent:
                self.item(row).setBackground(QBrush() if is_taken else QColor(tones().warning_fill))
        self.blockSignals(False)
        self.setFixedHeight(min(len(listed), _MOST_IN_SIGHT) * (max(self.sizeHintForRow(0), 0) + 2) + 4)

    def unordered_scales(self) -> list[Suggestion]:
        plan = self._session.plan
        return [it for it in self.listed if it.topic is Topic.SCALE and plan and not plan.follows(it)]

    def order_scales(self) -> None:
        if plan := self._session.plan:
            for suggestion in self.unordered_scales():
                plan = plan.following(suggestion, True)
            self._session.set_plan(plan, "Treat the scales as ordered")

    def _ticked(self, item: QListWidgetItem) -> None:
        suggestion, wanted = self.listed[self.row(item)], item.checkState() == Qt.CheckState.Checked
        self.setCurrentItem(item)
        if plan := self._session.plan:
            verb = "Follow" if wanted else "Undo"
            self._session.set_plan(plan.following(suggestion, wanted), f"{verb} the suggestion on {suggestion.column}")
