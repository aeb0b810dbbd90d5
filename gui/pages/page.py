"""What every tab has in common."""

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gui.actions import Command
from gui.session import Session
from gui.tabs import Tab


class Page(QWidget):
    """A subclass sets `title`, names its signals with `refresh_on`, and fills itself in `refresh`."""

    tab: Tab
    """Its id, if it is one of the window's own tabs."""
    title = ""
    commands_changed = Signal()
    """Emit it when a command's `enabled` may have changed for a reason that the session does not know."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._stale = True
        self.setAccessibleName(self.title)

    def commands(self) -> list[Command]:
        """What the page adds to the menus. Asked once."""
        return []

    def refresh(self) -> None:
        """Show the session as it is now. Called only while the page is visible, or by `ensure_fresh`."""

    def refresh_on(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        """Refresh now if the page is visible, and otherwise when it is next shown."""
        self._stale = True
        if self.isVisible():
            self.ensure_fresh()

    def ensure_fresh(self) -> None:
        """For a command that needs the page's contents while it may be hidden."""
        if self._stale:
            self._stale = False
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.ensure_fresh()
