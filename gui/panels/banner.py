"""A strip across the window that says why something could not be done, without getting in the way."""

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton

from gui.kit import having, plain_label, set_role
from resources import FOLDER

_LONGEST = 600


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        having(self, objectName="banner")
        set_role(self, "problem")
        self._label = plain_label(role="problem", wrap=True, selectable=True)
        self._label.setMinimumWidth(1)
        close = having(QToolButton(), autoRaise=True, accessibleName="Close the message", toolTip="Close")
        close.setIcon(QIcon(str(FOLDER / "icons" / "close.svg")))
        close.clicked.connect(self.hide)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 2, 6, 2)
        layout.addWidget(self._label, 1)
        layout.addWidget(close)
        self.hide()

    @property
    def message(self) -> str:
        """Empty while it is closed."""
        return "" if self.isHidden() else self._label.text()

    def show_message(self, message: str) -> None:
        self._label.setText(message if len(message) <= _LONGEST else message[:_LONGEST] + "…")
        self.show()
