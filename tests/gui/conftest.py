import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt, QThread

from gui.window import Window


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test reads or changes the preferences of whoever runs it."""
    monkeypatch.setenv("COPPICE_HOME", str(tmp_path / "home"))


@pytest.fixture
def open_window(qtbot):
    """Makes windows. When the test ends they are closed, and must leave no thread behind."""
    threads, windows = set(threading.enumerate()), []

    def make(size=(1280, 720), assembled=True):
        window = Window()
        windows.append(window)
        if assembled:
            window.assemble()
        if size:
            window.setWindowState(Qt.WindowState.WindowNoState)
            window.resize(*size)
        window.show()
        window.activateWindow()
        qtbot.waitExposed(window)
        return window

    yield make
    running = []
    while windows:
        window = windows.pop()
        if window.is_assembled:
            history = window.workspace.session.history
            history.set_saved(history.mark)
        window.close()
        running += [thread for thread in window.findChildren(QThread) if thread.isRunning()]
        if not running:
            window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    # Python lists a Qt thread as a dummy for good, once that has asked for its own identity.
    running += [it for it in set(threading.enumerate()) - threads if not it.name.startswith("Dummy")]
    assert not running, "threads outlived the window"


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def session(window):
    return window.workspace.session


@pytest.fixture
def driver(window, monkeypatch):
    from tests.gui.driver import Driver

    return Driver(window, monkeypatch)
