"""Every command is data. The menus and shortcuts are made from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

MENUS = ("File", "Edit", "View", "Model", "Help")


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    menu: str
    """One of `MENUS`, or a submenu of one: "File/Export"."""
    run: Callable[[], object]
    shortcut: str | QKeySequence.StandardKey | None = None
    """Commands may share one if they are never enabled together."""
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    live_title: Callable[[], str] | None = None
    """For a title that changes, such as "Undo grow"."""
    role: QAction.MenuRole = QAction.MenuRole.NoRole
    """Where macOS puts it."""


class Actions(QObject):
    """The menu bar's contents."""

    def __init__(self, bar: QMenuBar) -> None:
        super().__init__(bar)
        self._menus = {name: bar.addMenu(f"&{name}" if name != "Model" else "M&odel") for name in MENUS}
        self._entries: dict[str, tuple[Command, QAction]] = {}
        for menu in self._menus.values():
            menu.aboutToShow.connect(self.refresh)

    def __getitem__(self, command_id: str) -> QAction:
        return self._entries[command_id][1]

    def menu(self, path: str) -> QMenu:
        if path not in self._menus:
            above, _, title = path.rpartition("/")
            self._menus[path] = self._menus[above].addMenu(title)
        return self._menus[path]

    def add_group(self, commands: Iterable[Command]) -> None:
        """Append commands to their menus, with a line above the first in each."""
        begun = set()
        for command in commands:
            if command.id in self._entries:
                raise ValueError(f"Two commands have the id {command.id}")
            place = command.menu if command.menu in self._menus else command.menu.rpartition("/")[0]
            if place not in begun:
                self.menu(place).addSeparator()
            begun |= {place, command.menu}
            self.menu(command.menu).addAction(self._action_for(command))

    def refresh(self) -> None:
        for command, action in self._entries.values():
            action.setEnabled(command.enabled())
            if command.checked:
                action.setChecked(command.checked())
            if command.live_title:
                action.setText(command.live_title().replace("&", "&&"))

    def _action_for(self, command: Command) -> QAction:
        action = QAction(command.title, self, checkable=command.checked is not None, menuRole=command.role)
        action.setObjectName(command.id)
        if isinstance(command.shortcut, str):
            action.setShortcut(command.shortcut)
        elif command.shortcut is not None:
            action.setShortcuts(command.shortcut)
        action.triggered.connect(self._run)
        self._entries[command.id] = command, action
        return action

    def _run(self) -> None:
        command, _ = self._entries[self.sender().objectName()]
        if command.enabled():
            command.run()
        self.refresh()
