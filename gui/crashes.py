"""An unexpected exception gets a line in the log and a dialog, never a silent exit."""

import faulthandler
import logging
import platform
import sys
import threading
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from engine import __version__
from gui.kit.memory import own_folder
from gui.kit.messages import message_box

_LOG_BYTES = 1 << 20
_log = logging.getLogger("coppice")


class CrashReporter(QObject):
    _caught = Signal(str, str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.dialog: QMessageBox | None = None
        self.log_path = _open_log()
        # Queued, since the exception may come from another thread, or from the middle of a repaint.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.report
        threading.excepthook = lambda it: self.report(it.exc_type, it.exc_value or it.exc_type(), it.exc_traceback)
        if self.log_path:  # where a crash in compiled code leaves its trace
            faulthandler.enable(self.log_path.with_name("fatal.log").open("a"))

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        _log.error("Coppice %s on %s\n%s", __version__, platform.platform(), details)
        if sys.stderr:
            sys.stderr.write(details)
        self._caught.emit(f"{kind.__name__}: {error}"[:300], details)

    def _show(self, summary: str, details: str) -> None:
        if self.dialog and self.dialog.isVisible():  # a fault that repeats must not bury the window in dialogs
            return
        where = f"The details are in {self.log_path}" if self.log_path else "The details could not be written to a log."
        text = (
            "Coppice hit an unexpected problem, and could not finish what it was doing. Your work is still open: "
            f"save it under a new name if anything looks wrong.\n\n{summary}\n\n{where}"
        )
        self.dialog = message_box(self._window, QMessageBox.Icon.Critical, text)
        self.dialog.setDetailedText(details)
        self.dialog.open()


def _open_log() -> Path | None:
    path = own_folder() / "coppice.log"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
    except OSError:
        return None
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    _log.handlers = [handler]
    return path
