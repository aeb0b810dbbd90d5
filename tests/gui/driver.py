"""Works the window as a user would, and stands in for the dialogs that would wait for one."""

import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QFileDialog, QMessageBox

from engine.project.recipe import Recipe
from gui.dialogs.export import ExportDialog
from resources import SAMPLES

PATIENCE_SECONDS = 120


def process_events(window):
    """While a job runs, sleep until the next event. Polling would keep taking the interpreter from the job."""
    flags = QEventLoop.ProcessEventsFlag
    QApplication.processEvents(flags.AllEvents if window.jobs.idle else flags.WaitForMoreEvents)


class Driver:
    def __init__(self, window, monkeypatch):
        self.window, self.workspace, self.session = window, window.workspace, window.workspace.session
        self.form = window.workspace.side.form
        self.questions = []
        """The text of every message box so far."""
        self._answers, self._files = [], []
        monkeypatch.setattr(QMessageBox, "exec", lambda box: self._answer_box(box))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", self._answer_file_dialog)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", self._answer_file_dialog)

    @property
    def problem(self):
        """What the banner says; empty if it is closed."""
        return self.window.banner.message

    def answer(self, button):
        """Press this standard button in the next message box."""
        self._answers.append(button)

    def choose_file(self, path):
        """Pick this in the next file dialog. None cancels it."""
        self._files.append(path)

    def settle(self):
        """Wait until no job runs and no event is pending."""
        deadline, quiet_rounds = time.monotonic() + PATIENCE_SECONDS, 0
        while quiet_rounds < 3:
            assert time.monotonic() < deadline, "a job never ended"
            process_events(self.window)
            quiet_rounds = quiet_rounds + 1 if self.window.jobs.idle else 0

    def open(self, source, target=None):
        """Open a file, or a sample by its name, giving up any unsaved work."""
        if sample := SAMPLES.get(source):
            source, target = sample.path, target or sample.target
        self.session.history.set_saved(self.session.history.mark)
        self.window.open_path(Path(source))
        self.settle()
        if target and self.session.plan.target != target:
            self.session.set_target(target)
            self.settle()

    def grow(self, base="cart", ensemble=None, validation=None, **settings):
        """Returns the scored run."""
        testing = {"validation": validation} if validation else {}
        self.session.set_recipe(Recipe(base, ensemble, settings, **testing))
        before = self.session.run
        self.click(self.workspace.side.grow_button)
        assert self.session.run is not before, self.problem or self.form.objection
        return self.session.run

    def page(self, title):
        self.workspace.show_page(next(page.tab for page in self.workspace.pages if page.title == title))
        self.settle()
        assert self.workspace.tabs.currentWidget().title == title
        return self.workspace.tabs.currentWidget()

    def command(self, command_id):
        self.window.menus.refresh()
        assert self.window.menus[command_id].isEnabled(), f"{command_id} is disabled"
        self.window.menus[command_id].trigger()
        self.settle()

    def export_dialog(self, suffix):
        self.window.menus[f"export-{suffix[1:]}"].trigger()
        return next(it for it in self.window.findChildren(ExportDialog) if it.isVisible())

    def start_export(self, path):
        self.choose_file(path)
        self.export_dialog(path.suffix).save_button.click()

    def export(self, path):
        self.start_export(path)
        self.settle()

    def click(self, widget):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.settle()

    def fill(self, name, text):
        """Pick the entry of the side panel's list that reads `text`, or type it into the field."""
        field = self.form.field(name)
        if isinstance(field, QComboBox):
            assert field.findText(text) >= 0, f"{name} does not offer {text}"
            field.setCurrentIndex(field.findText(text))
        else:
            field.clear()
            QTest.keyClicks(field, text)
            QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def screenshot(self, path):
        self.settle()
        assert self.window.grab().save(str(path))

    def _answer_box(self, box):
        self.questions.append(box.text())
        assert self._answers, f"unexpected question: {box.text()}"
        return self._answers.pop(0)

    def _answer_file_dialog(self, parent, title, *details, **options):
        assert self._files, f"unexpected file dialog: {title}"
        return str(self._files.pop(0) or ""), ""
