import faulthandler
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from gui.crashes import CrashReporter


@pytest.fixture
def install(qtbot, monkeypatch):
    def install():
        for module in (sys, threading):
            monkeypatch.setattr(module, "excepthook", module.excepthook)
        monkeypatch.setattr(faulthandler, "enable", lambda file: file.close())
        qtbot.addWidget(window)
        reporter = CrashReporter(window)
        reporter.install()
        return reporter

    window = QWidget()
    return install


def fail():
    raise RuntimeError("<b>unexpected</b>")


@pytest.mark.parametrize("start", [lambda: QTimer.singleShot(0, fail), lambda: threading.Thread(target=fail).start()])
def test_an_exception_gets_one_dialog_and_a_log(install, qtbot, start):
    reporter = install()
    start()
    start()
    qtbot.waitUntil(lambda: reporter.log_path.read_text().count("Traceback") == 2 and reporter.dialog is not None)
    qtbot.wait(1)
    assert reporter.parent().findChildren(QMessageBox) == [reporter.dialog] and reporter.dialog.isVisible()
    assert "RuntimeError: <b>unexpected</b>" in reporter.dialog.text()
    assert str(reporter.log_path) in reporter.dialog.text()


def test_the_dialog_comes_even_without_a_log(install, qtbot, tmp_path):
    (tmp_path / "home").write_text("a file where the folder should be")
    reporter = install()
    QTimer.singleShot(0, fail)
    qtbot.waitUntil(lambda: reporter.dialog is not None)
    assert "could not be written" in reporter.dialog.text()
