"""Starts the application."""

import ctypes
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent, QFont, QFontDatabase, QFontInfo
from PySide6.QtWidgets import QApplication

from engine import __version__
from engine.base.errors import CoppiceError
from gui.crashes import CrashReporter
from gui.kit.memory import own_folder
from gui.window import Window
from resources import FOLDER

_SWITCH_SECONDS = 0.0005  # a repaint waits this long for a busy worker at each of its many calls into Python


class Application(QApplication):
    window: Window | None = None

    def __init__(self) -> None:
        if _is_wine():
            QApplication.setDesktopSettingsAware(False)  # Wine 8 aborts when asked for the system's colours
        super().__init__(sys.argv[:1])
        self.setApplicationName("Coppice")
        self.setApplicationVersion(__version__)
        self.setDesktopFileName("coppice")
        sys.setswitchinterval(_SWITCH_SECONDS)
        _keep_font_cache()
        if not can_draw_text():  # a system without fonts
            for path in (FOLDER / "fonts").glob("*.ttf"):
                QFontDatabase.addApplicationFont(str(path))
            self.setFont(QFont("Liberation Sans", 10))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.window:  # how macOS hands over a file
            self.window.open_path(Path(event.file()))
            return True
        return super().event(event)


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(os.environ.get(name) for name in names)


def can_draw_text() -> bool:
    return bool(QFontInfo(QApplication.font()).family())


def _is_wine() -> bool:
    if sys.platform == "win32":
        return hasattr(ctypes.windll.ntdll, "wine_get_version")
    return False


def _keep_font_cache() -> None:
    """A bundle points matplotlib at a temporary folder, which would cost a search for fonts at every launch."""
    if getattr(sys, "frozen", False):
        os.environ["MPLCONFIGDIR"] = str(own_folder() / "fonts")


def run(path: Path | None) -> int:
    if not has_display():
        raise CoppiceError("There is no display to open the window on. The subcommands need none: see --help.")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would never let Python see Ctrl+C
    application = Application()
    window = application.window = Window()
    CrashReporter(window).install()
    window.show()
    window.load_behind()
    if path:
        window.open_path(path)
    return application.exec()
