"""Puts the session, the side panel, the pages and the menus together. Assembly only."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QWidget

from engine.base.kernels import uncompiled_kernels
from gui import commands
from gui.frame import Frame
from gui.kit import having
from gui.pages.combiner.page import CombinerPage
from gui.pages.data.page import DataPage
from gui.pages.evaluate.page import EvaluatePage
from gui.pages.page import Page
from gui.pages.predict.page import PredictPage
from gui.pages.segments.page import SegmentsPage
from gui.pages.tree.page import TreePage
from gui.panels.side import SidePanel
from gui.projects import Projects
from gui.session import Session

PAGES: tuple[type[Page], ...] = (DataPage, TreePage, CombinerPage, EvaluatePage, SegmentsPage, PredictPage)
SomePage = TypeVar("SomePage", bound=Page)


class Workspace(QWidget):
    def __init__(self, window: Frame) -> None:
        super().__init__()
        window.stack.addWidget(self)  # from the top down: each change of parent restyles everything inside
        self._window = window
        self.session = session = Session(window.jobs, self)
        self.projects = Projects(session, window)
        self.side = SidePanel(session)
        self.pages = [page(session) for page in PAGES]
        self.tabs = having(QTabWidget(), objectName="pages")
        layout = having(QHBoxLayout(self), spacing=0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.side)
        layout.addWidget(self.tabs, 1)
        for page in self.pages:
            self.tabs.addTab(page, page.title)
            page.commands_changed.connect(window.menus.refresh)
        commands.fill_menus(window, session, self.projects, self.side, self.pages)

        window.appearance.changed.connect(session.theme_changed)
        window.status.slow.setVisible(bool(uncompiled_kernels()))
        session.reported.connect(window.banner.show_message)
        session.informed.connect(window.status.inform)
        session.page_requested.connect(self.show_page)
        session.moved_on.connect(window.banner.hide)
        session.changed.connect(self._show_document)
        # Queued, since the tabs take the focus as they change.
        session.replaced.connect(self.side.form.field("target").setFocus, Qt.ConnectionType.QueuedConnection)
        self.projects.changed.connect(self._show_document)
        self.tabs.currentChanged.connect(self._note_page)
        for signal in (session.node_selected, session.member_changed, self.side.form.checked, window.jobs.settled):
            signal.connect(self._refresh_menus)
        self._show_document()

    def page(self, kind: type[SomePage]) -> SomePage:
        return next(page for page in self.pages if isinstance(page, kind))

    def show_page(self, tab: str) -> None:
        for page in self.pages:
            if page.tab == tab:
                self.tabs.setCurrentWidget(page)

    def _note_page(self, index: int) -> None:
        self.session.save_view("page", self.pages[index].tab.value)
        self._refresh_menus()

    def _refresh_menus(self) -> None:
        self._window.menus.refresh()

    def _show_document(self) -> None:
        window, table, is_empty = self._window, self.session.table, self.session.document.is_empty
        if not is_empty and window.stack.currentWidget() is not self:
            window.stack.setCurrentWidget(self)
        elif is_empty:
            window.stack.setCurrentWidget(window.start)
        window.setWindowTitle(
            "Coppice[*]" if is_empty else f"{self.projects.name.replace('[*]', '[*][*]')}[*] – Coppice"
        )
        window.setWindowModified(self.session.history.modified)
        window.status.summary.setText(f"{table.name} · {table.size_text}" if table else "" if is_empty else "No data")
        self._refresh_menus()
