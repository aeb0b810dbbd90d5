"""A user who does things to the window at random, mostly without waiting for the last thing to finish.

The seed fixes the choices. It can't fix how they race with the jobs, so a fault lists the steps that led to it.
"""

import re
import shutil
import sys
import threading
import time
import traceback
from collections import Counter, deque
from pathlib import Path
from random import Random

import pandas as pd
from PySide6.QtCore import QEvent, QThread, QTimer
from PySide6.QtGui import QAction, QColor, QDesktopServices
from PySide6.QtWidgets import QApplication, QColorDialog, QFileDialog, QMenu, QMessageBox

from engine.base.errors import CoppiceError
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.methods import titles
from engine.project.document import Document
from engine.project.recipe import Recipe
from engine.project.storage import save_project
from gui import projects
from gui.pages.data.definition_dialog import DefinitionDialog
from gui.pages.evaluate.importance import ImportanceView
from gui.pages.predict.check_view import CheckView
from gui.tabs import Tab
from gui.window import Window
from resources import SAMPLES
from tests.gui.stress import checks, pokes, tables

_WEIGHTS = {
    "poke_page": 36,
    "command": 14,
    "rest": 12,
    "grow": 8,
    "show_page": 9,
    "poke_side": 6,
    "undo_or_redo": 6,
    "cancel": 3,
    "open_file": 2,
    "define": 3,
    "ask_why": 4,
    "check": 3,
    "change_source": 1.5,
    "save": 3,
    "reopen": 1,
    "reload": 1,
    "close": 0.5,
    "resize": 0.5,
    "quit_while_growing": 0.3,
}
FILING = {
    "grow": 4,
    "undo_or_redo": 2,
    "rest": 5,
    "open_file": 1,
    "save": 5,
    "reopen": 4,
    "reload": 3,
    "close": 1,
    "change_source": 2,
}
"""The weights of a user who does little but open, save, reload and close."""
_SLOW_COMMANDS = {"quit": 0, "close": 0.3, "system": 0.1, "light": 0.1, "dark": 0.1, "manual": 0.2, "compare-all": 0.5}
_PATIENCE_SECONDS = 2
"""Then the user presses Cancel."""
_HANG_SECONDS = 60
_ONE_SAVE = threading.Lock()


class Wanderer:
    def __init__(self, seed, folder, monkeypatch):
        self.random, self.folder = Random(seed), folder
        self.steps, self.tally = deque(maxlen=15), Counter()
        self.faults = {}
        """A report of each, by the line at which it arose."""
        self.files = [tables.write(strain, 0.004, folder) for strain in tables.STRAINS]
        self.files += [Path(shutil.copy(SAMPLES[name].path, folder)) for name in ("penguins", "play-tennis", "loans")]
        self._sources = {path: path.read_bytes() for path in self.files}
        (folder / "damaged.coppice").write_bytes(b"PK\x03\x04")
        self.files.append(folder / "damaged.coppice")
        monkeypatch.setenv("COPPICE_HOME", str(folder / "home"))
        monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: self._record(error))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", self._name_to_open)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", self._name_to_save_as)
        monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor(self.random.randrange(1 << 24)))
        monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
        monkeypatch.setattr(projects, "save_project", self._save_and_read_back)
        self._is_attending, self._next_file = True, None
        self._attend()
        self._launch()

    def wander(self, n_steps, weights=_WEIGHTS):
        for _ in range(n_steps):
            try:
                self._step(weights)
            except Exception as error:
                self._record(error)

    def census_when_closed(self):
        """With the same small project left behind each time, since a hidden tab may hold on to its last model."""
        self._dismiss_all()
        self.session.begin(Document())
        self.workspace.projects.open_sample(SAMPLES["play-tennis"])
        self._settle()
        for page in self.workspace.pages:
            self.workspace.show_page(page.tab)
            self._settle()
        self.session.begin(Document())
        self._settle()
        return checks.census()

    def leave(self):
        self._is_attending = False
        self._quit()

    def poke_page(self):
        self._poke_within(self.workspace.tabs.currentWidget())

    def poke_side(self):
        self._poke_within(self.workspace.side)

    def command(self):
        self.window.menus.refresh()
        actions = [it for it in self.window.menus.findChildren(QAction) if it.isEnabled()]
        (action,) = self.random.choices(actions, [_SLOW_COMMANDS.get(it.objectName(), 1) for it in actions])
        self._note(action.objectName())
        action.trigger()

    def grow(self):
        pick = self.random.choice
        ensemble = pick([None, None, pick(list(titles(is_ensemble=True)))])
        testing = ValidationPlan(validation=pick(["kfold", "kfold", "holdout", "none", "out_of_bag"]), folds=3)
        recipe = Recipe(pick(["cart", *titles(is_ensemble=False)]), ensemble, {"n_trees": 5}, testing)
        if self.random.random() < 0.7:
            self.session.set_recipe(recipe.with_ensemble(ensemble))
        self._note(self.session.recipe)
        self.workspace.side.grow_button.click()

    def show_page(self):
        tab = self.random.choice([page.tab for page in self.workspace.pages])
        self._note(tab)
        self.workspace.show_page(tab)

    def undo_or_redo(self):
        name = self.random.choice(["undo", "undo", "redo"])
        self._note(name)
        self.window.menus[name].trigger()

    def cancel(self):
        self.window.jobs.cancel_shown()

    def open_file(self):
        path = self.random.choice([path for path in self.files if path.exists()])
        self._note(path.name)
        self.window.open_path(path)
        if self.session.document.is_empty:
            self._settle()

    def define(self):
        """Add a column, which the dialog's controls alone would seldom get to."""
        if plan := self.session.plan:
            self.workspace.show_page(Tab.DATA)
            self.workspace.tabs.currentWidget().select([self.random.choice(plan.columns).name])
            self._note(name := self.random.choice(["new-formula", "new-bands", "new-merge", "new-top-two"]))
            self._trigger(name)
            self._settle()
            if isinstance(dialog := QApplication.activeModalWidget(), DefinitionDialog):
                dialog.as_target.setChecked(self.random.random() < 0.3)
                if name == "new-formula":
                    pokes.poke(dialog.field, self.random)
                else:
                    dialog.take()
                self._settle()
                self.tally["columns defined"] += self.session.plan is not plan

    def ask_why(self):
        """The reasons for a case or for a file, or the prediction along a column, which lie several clicks deep."""
        self._note(what := self.random.choice(["case", "file", "column"]))
        self.workspace.show_page(Tab.EVALUATE if what == "column" else Tab.PREDICT)
        page = self.workspace.tabs.currentWidget()
        view = page.findChild(ImportanceView) if what == "column" else getattr(page, what)
        page.tabs.setCurrentWidget(view)
        if what == "file":
            view.own.click()
        self._settle()
        control = getattr(view, {"case": "row", "file": "reasons", "column": "along"}[what])
        if control.isVisible():
            pokes.poke(control, self.random)
            self.tally["asked why"] += 1

    def check(self):
        """On rows like the table's own, which a file picked at random seldom has. Then a view, or Refresh."""
        if self.session.run is None:
            return
        self._next_file = self._next_month()
        self._trigger("check-file")
        self._settle()
        view = self.workspace.findChild(CheckView)
        self.tally["checks shown"] += view.check is not None
        if (control := self.random.choice([view.views, view.views, view.refresh_button])).isVisible():
            pokes.poke(control, self.random)

    def change_source(self):
        self._next_file = self._next_month()
        self._trigger(self.random.choice(["change-source", "change-source", "refresh-model"]))

    def save(self):
        name = self.random.choice(["save", "save", "save", "save-as", "save-models"])
        self._note(name)
        self._trigger(name)

    def reopen(self):
        if path := self.workspace.projects.path:
            self.window.open_path(path)

    def reload(self):
        """Mostly after the source has changed: it loses a row, and perhaps its header's letter case or a name."""
        path = self.session.table and self.session.table.path
        if path in self._sources and path.suffix == ".csv" and self.random.random() < 0.8:
            header, *rows = path.read_bytes().splitlines(keepends=True)
            header = self.random.choice([header, header.swapcase(), header.rstrip() + b"2\n"])
            self._sources[path] = b"".join([header, *rows[: max(len(rows) - 1, 8)]])
            path.write_bytes(self._sources[path])
        self._trigger("reload")

    def close(self):
        self._trigger("close")

    def resize(self):
        self.window.resize(self.random.randint(900, 1600), self.random.randint(600, 1000))

    def quit_while_growing(self):
        self.session.set_recipe(Recipe(ensemble="forest"))
        self.session.grow()
        self._spin(self.random.random() / 10)
        self._quit()
        self._launch()

    def rest(self):
        self._settle()
        checks.check_nothing_is_stale(self.workspace)
        checks.check_shortcuts_are_unambiguous(self.window)
        assert all(path.read_bytes() == content for path, content in self._sources.items()), "a source was replaced"
        self.tally["compared with its file"] += checks.check_the_file_is_what_is_shown(self.workspace)
        run = self.session.run
        is_small = run and run.data and (not run.settings.is_ensemble or run.settings.n_trees <= 12)
        if is_small and run.validation and run.validation is not self._verified:
            checks.check_score_is_the_models_own(run)
            self._verified = run.validation
            self.tally["refreshed trees measured again"] += bool(run.refreshed)
            self.tally["scores measured again"] += 1

    def _step(self, weights):
        if not self._answer():
            has_nothing = self.session.document.is_empty
            (name,) = ["open_file"] if has_nothing else self.random.choices(list(weights), weights.values())
            name = "grow" if not has_nothing and self.session.run is None and self.random.random() < 0.3 else name
            self.steps.append(name)
            self.tally[name] += 1
            getattr(self, name)()
        self._spin(self.random.choice([0, 0, 0.005, 0.04]))

    def _answer(self):
        """Deal with the menu or dialog that is in front, if there is one."""
        front = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if front is None:
            return False
        self.steps.append(f"in {type(front).__name__}")
        self.tally["in a dialog or menu"] += 1
        if isinstance(front, QMenu):
            pokes.pick_from(front, self.random)
        elif isinstance(front, QMessageBox) or self.random.random() < 0.8:
            self._poke_within(front)
        else:
            front.close()
        return True

    def _attend(self):
        """A dialog with an event loop of its own holds up `wander`, so it is answered from a timer."""
        if self._is_attending:
            QTimer.singleShot(10, self._attend)
            if QThread.currentThread().loopLevel():
                self._answer()

    def _poke_within(self, parent):
        if controls := pokes.controls_in(parent):
            # By kind first, or a form's many fields would crowd out the one picture.
            kind = self.random.choice(sorted({type(control).__name__ for control in controls}))
            control = self.random.choice([it for it in controls if type(it).__name__ == kind])
            self._note(pokes.name_of(control))
            pokes.poke(control, self.random)

    def _next_month(self):
        """Some of the table's rows, with each column shuffled so that they are new ones."""
        if (table := self.session.table) is None:
            return None
        path, frame = self.folder / f"month {self.tally.total()}.csv", table.frame
        drawn = {name: frame[name].sample(frac=0.7, random_state=self.random.randrange(99)) for name in frame}
        pd.DataFrame({name: it.reset_index(drop=True) for name, it in drawn.items()}).to_csv(path, index=False)
        self._sources[path] = path.read_bytes()
        return path

    def _name_to_open(self, *_):
        path, self._next_file = self._next_file or self.random.choice(self.files), None
        return str(path), ""

    def _name_to_save_as(self, parent, title, suggested, filters, first):
        path = self.folder / (f"saved {self.random.randrange(3)}" + self.random.choice(re.findall(r"\.\w+", filters)))
        own = self.session.table and self.session.table.path
        if own and f"*{own.suffix}" in filters and self.random.random() < 0.3:
            path = own
        if path.suffix == ".coppice" and path not in self.files:
            self.files.append(path)
        self._note(path.name)
        return str(path), ""

    def _trigger(self, command):
        self.window.menus.refresh()
        self.window.menus[command].trigger()

    def _save_and_read_back(self, document, path, with_data=True, progress=None):
        """On the worker. Saves take turns here, or another could replace the file before it is read."""
        with _ONE_SAVE:
            stamp = save_project(document, path, with_data, progress)
            try:
                checks.check_it_reads_back(document, path, with_data)
            except CoppiceError as error:
                raise AssertionError("what was saved can't be read") from error
            self.tally["saves read back"] += 1
        return stamp

    def _launch(self):
        self.window = Window()
        self.window.assemble()
        self.window.resize(1280, 720)
        self.window.show()
        self.workspace, self.session = self.window.workspace, self.window.workspace.session
        self._verified = None

    def _quit(self):
        for job in self.window.jobs.writing:  # or closing would wait for it
            job.progress.cancel()
        self._dismiss_all()
        self.session.history.set_saved(self.session.history.mark)
        assert self.window.close()
        assert not any(thread.isRunning() for thread in self.window.findChildren(QThread))
        self.window.deleteLater()
        self._spin(0)

    def _dismiss_all(self):
        while front := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            front.close()

    def _settle(self):
        started, quiet_rounds = time.monotonic(), 0
        while quiet_rounds < 3:
            waited = time.monotonic() - started
            assert waited < _HANG_SECONDS, "a job went on after Cancel"
            if waited > _PATIENCE_SECONDS:
                self.cancel()
            self._spin(0 if self.window.jobs.idle else 0.003)
            quiet_rounds = quiet_rounds + 1 if self.window.jobs.idle else 0

    def _spin(self, seconds):
        until = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if time.monotonic() >= until:
                return
            time.sleep(0.002)

    def _record(self, error):
        last = traceback.extract_tb(error.__traceback__)[-1]
        report = "".join(traceback.format_exception(error)) + "\n  ".join(["After:", *self.steps])
        self.faults.setdefault((last.filename, last.lineno), report)

    def _note(self, detail):
        self.steps[-1] += f": {detail}"
