"""The line above the table: rows or columns, a search of the columns, and the ways to add one."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QPushButton, QTabBar, QWidget

from gui.actions import Command, Menu
from gui.kit import having


class Tools(QWidget):
    def __init__(self, commands: Sequence[Command]) -> None:
        super().__init__()
        self.views = having(QTabBar(), accessibleName="Rows or columns", expanding=False, usesScrollButtons=False)
        for title in ("Rows", "Columns"):
            self.views.addTab(title)
        self.search = having(QLineEdit(), placeholderText="Find a column", accessibleName="Find a column")
        having(self.search, clearButtonEnabled=True, maximumWidth=220)
        self.new_menu = QMenu(Menu.NEW_COLUMN.title, self)
        self._commands = {self.new_menu.addAction(command.title): command for command in commands}
        self.new_menu.aboutToShow.connect(self._enable)
        for action in self._commands:
            action.triggered.connect(self._run)
        self.new = having(QPushButton("New column  "), menu=self.new_menu, accessibleName="New column")
        self.new.setToolTip("Work a column out with a formula, or recode the one that is selected")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 2, 6, 2)
        row.addWidget(self.views)
        row.addStretch()
        row.addWidget(self.search)
        row.addWidget(self.new)

    def _enable(self) -> None:
        for action, command in self._commands.items():
            action.setEnabled(command.enabled())

    def _run(self) -> None:
        command = next(command for action, command in self._commands.items() if action is self.sender())
        if command.enabled():
            command.run()
