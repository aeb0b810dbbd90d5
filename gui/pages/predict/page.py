"""The tab itself: one typed case, a whole file, or a check on new data."""

from functools import partial

from PySide6.QtWidgets import QStackedLayout, QTabWidget

from gui.actions import Command, Menu
from gui.kit import Placeholder, having
from gui.pages.page import Page
from gui.pages.predict.case_view import CaseView
from gui.pages.predict.check_view import CheckView
from gui.pages.predict.exports import export_commands
from gui.pages.predict.file_view import FileView
from gui.pages.predict.rows_view import RowsView
from gui.session import Session
from gui.tabs import Tab


class PredictPage(Page):
    tab = Tab.PREDICT
    title = "Predict"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.case, self.file, self.check = CaseView(session), FileView(session), CheckView(session)
        self.tabs = having(QTabWidget(), accessibleName="What to predict")
        for view in (self.case, self.file, self.check):
            self.tabs.addTab(view, view.title)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(Placeholder("Press Grow. Then type a case here, or score a file of new rows."))
        self._stack.addWidget(self.tabs)
        self.refresh_on(session.run_changed)

    def refresh(self) -> None:
        self._stack.setCurrentIndex(int(self.session.run is not None))

    def commands(self) -> list[Command]:
        def has_run() -> bool:
            return self.session.run is not None

        score, check = (partial(self._browse, view) for view in (self.file, self.check))
        return [
            *export_commands(self.session, self),
            Command("score-file", "Predict for a &file…", Menu.MODEL, score, "Ctrl+Shift+P", has_run),
            Command("check-file", "Chec&k on new data…", Menu.MODEL, check, enabled=has_run),
        ]

    def _browse(self, view: RowsView) -> None:
        if view.browse():
            self.tabs.setCurrentWidget(view)
            self.session.page_requested.emit(self.tab)
