"""The window. Its frame shows at once; the workspace, with its heavy imports, joins it a moment later."""

from __future__ import annotations

import gc
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent

from engine.base.progress import Progress
from gui.frame import Frame
from gui.kit.memory import preferences

if TYPE_CHECKING:
    from gui.projects import Projects
    from gui.workspace import Workspace

_FIRST_SIZE = QSize(1360, 840)
# None of these makes Qt objects, so a worker may import them.
_HEAVY_MODULES = ("engine.project.exporting", "engine.project.storage", "engine.reading.files")


class Window(Frame):
    workspace: Workspace
    """There once `assemble` has run."""

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.is_assembled = False
        self._request: Callable[[Projects], object] | None = None
        self.start.browse_requested.connect(lambda: self.when_ready(lambda projects: projects.browse()))
        self.start.paste_requested.connect(lambda: self.when_ready(lambda projects: projects.paste()))
        self.start.sample_chosen.connect(lambda sample: self.when_ready(lambda projects: projects.open_sample(sample)))
        self.start.file_chosen.connect(self.open_path)
        geometry = preferences().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize()))
            if self.size() != _FIRST_SIZE:  # or the title bar would push the status bar off the screen
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def load_behind(self) -> None:
        def load(progress: Progress) -> None:
            for name in _HEAVY_MODULES:
                import_module(name)

        def loaded(_: None) -> None:
            self.assemble()
            if not self.workspace.projects.offer_recovery() and self._request:
                self._request(self.workspace.projects)

        self.jobs.start("Starting", load, loaded, quiet=True)

    def assemble(self) -> None:
        from gui.workspace import Workspace

        self.workspace = Workspace(self)
        self.is_assembled = True
        self.status.notice.clear()
        if not gc.get_freeze_count():
            gc.freeze()  # or every full collection would walk all the libraries' objects, and stall the window

    def when_ready(self, request: Callable[[Projects], object]) -> None:
        if self.is_assembled:
            request(self.workspace.projects)
        else:
            self._request = request
            self.status.inform("Starting…")

    def open_path(self, path: Path) -> None:
        self.when_ready(lambda projects: projects.open_path(path))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files_in(event.mimeData()):
            event.acceptProposedAction()
            self.start.show_hovering(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.start.show_hovering(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.start.show_hovering(False)
        paths = _files_in(event.mimeData())
        event.acceptProposedAction()
        if len(paths) == 1:
            # Later, since a question asked here would hold up the program that the file was dragged from.
            QTimer.singleShot(0, self, lambda: self.open_path(paths[0]))
        else:
            self.banner.show_message("Coppice opens one file at a time. Drop just one.")

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.is_assembled and not self.workspace.projects.may_close():
            event.ignore()
            return
        preferences().setValue("geometry", self.saveGeometry())
        self.hide()
        self.jobs.shut_down()
        if self.is_assembled:
            self.workspace.projects.shut_down()


def _files_in(dragged: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
