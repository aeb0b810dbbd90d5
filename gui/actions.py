"""Every command is data. The menus and shortcuts are made from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar


class Menu(Enum):
    """Each menu's title, and the name of the menu that holds it."""

    FILE = "&File", None
    EDIT = "&Edit", None
    VIEW = "&View", None
    MODEL = "M&odel", None
    HELP = "&Help", None
    RECENT = "Open &recent", "FILE"
    IMPORT = "&Import", "FILE"
    EXPORT = "&Export", "FILE"
    NEW_COLUMN = "&New column", "EDIT"
    APPEARANCE = "&Appearance", "VIEW"
    STEER = "&Steer by hand", "MODEL"

    @property
    def title(self) -> str:
        return str(self.value[0])

    @property
    def parent(self) -> "Menu | None":
        return Menu[self.value[1]] if self.value[1] else None


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    menu: Menu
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
        self._menus = {menu: bar.addMenu(menu.title) for menu in Menu if menu.parent is None}
        self._entries: dict[str, tuple[Command, QAction]] = {}
        for menu in self._menus.values():
            menu.aboutToShow.connect(self.refresh)

    def __getitem__(self, command_id: str) -> QAction:
        return self._entries[command_id][1]

    def menu(self, menu: Menu) -> QMenu:
        """A submenu joins its parent when it is first asked for."""
        if menu not in self._menus and menu.parent:
            self._menus[menu] = self._menus[menu.parent].addMenu(menu.title)
        return self._menus[menu]

    def add_group(self, commands: Iterable[Command]) -> None:
        """Append commands to their menus, with a line above the first in each."""
        begun = set()
        for command in commands:
            if command.id in self._entries:
                raise ValueError(f"Two commands have the id {command.id}")
            place = command.menu if command.menu in self._menus else command.menu.parent or command.menu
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
