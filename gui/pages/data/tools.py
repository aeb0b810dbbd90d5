"""The line above the table: rows or columns, a search of the columns, and the ways to add one."""

from collections.abc import Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QPushButton, QTabBar, QWidget

from gui.actions import Command
from gui.kit import having


class Tools(QWidget):
    def __init__(self, commands: Sequence[Command]) -> None:
        super().__init__()
        self.views = having(QTabBar(), accessibleName="Rows or columns", expanding=False, usesScrollButtons=False)
        for title in ("Rows", "Columns"):
            self.views.addTab(title)
        self.search = having(QLineEdit(), placeholderText="Find a column", accessibleName="Find a column")
        having(self.search, clearButtonEnabled=True, maximumWidth=220)
        self._commands = {command.id: command for command in commands}
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._refill)
        self.new = having(QPushButton("New column  "), menu=self._menu, accessibleName="New column")
        self.new.setToolTip("Work a column out with a formula, or recode the one that is selected")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 2, 6, 2)
        row.addWidget(self.views)
        row.addStretch()
        row.addWidget(self.search)
        row.addWidget(self.new)

    def add_commands(self, menu: QMenu) -> None:
        for command in self._commands.values():
            action = having(menu.addAction(command.title), data=command.id, enabled=command.enabled())
            action.triggered.connect(self._run)

    def _refill(self) -> None:
        self._menu.clear()
        self.add_commands(self._menu)

    def _run(self) -> None:
        if isinstance(action := self.sender(), QAction) and (command := self._commands[action.data()]).enabled():
            command.run()
