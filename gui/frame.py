"""The parts of the window that need no heavy import, and so can show at once."""

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from gui.actions import Actions
from gui.jobs import Jobs
from gui.kit import having
from gui.kit.theme import Appearance
from gui.pages.start import StartPage
from gui.panels.banner import Banner
from gui.panels.status import StatusBar
from resources import ICON


class Frame(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        having(self, windowTitle="Coppice")
        self.setWindowIcon(QIcon(str(ICON)))
        self.appearance = Appearance(self)
        self.jobs = Jobs(self)
        self.menus = Actions(self.menuBar())
        self.status = StatusBar(self.jobs)
        self.setStatusBar(self.status)
        self.banner = Banner()
        self.start = StartPage()
        self.stack = QStackedWidget()
        self.stack.addWidget(self.start)
        self.setCentralWidget(centre := QWidget())
        layout = having(QVBoxLayout(centre), spacing=0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.banner)
        layout.addWidget(self.stack, 1)
        self.jobs.refused.connect(self.banner.show_message)
