"""The tab itself: one typed case, or a whole file."""

from PySide6.QtWidgets import QStackedLayout, QTabWidget

from gui.actions import Command, Menu
from gui.kit import Placeholder, having
from gui.pages.page import Page
from gui.pages.predict.case_view import CaseView
from gui.pages.predict.exports import export_commands
from gui.pages.predict.file_view import FileView
from gui.session import Session
from gui.tabs import Tab


class PredictPage(Page):
    tab = Tab.PREDICT
    title = "Predict"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.case, self.file = CaseView(session), FileView(session)
        self.tabs = having(QTabWidget(), accessibleName="What to predict")
        for view in (self.case, self.file):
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

        score = Command("score-file", "Predict for a &file…", Menu.MODEL, self._score_file, "Ctrl+Shift+P", has_run)
        return [*export_commands(self.session, self), score]

    def _score_file(self) -> None:
        if self.file.browse():
            self.tabs.setCurrentWidget(self.file)
            self.session.page_requested.emit(self.tab)
