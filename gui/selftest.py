"""Proves that an installation is whole, by using every part of it. A missed import has nowhere to hide."""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

import engine
from engine.base.kernels import SLOW_WARNING, uncompiled_kernels
from gui import app
from gui.dialogs.manual import show_manual
from gui.window import Window
from resources import FORMAT_SAMPLES, SAMPLES

_PATIENCE_SECONDS = 300
_SAMPLE = SAMPLES["penguins"]
_LEAST_ACCURACY = 0.85
_LOANS_INCOME = 1040


class Failure(Exception):
    """A part ran, and gave the wrong result."""


def run() -> int:
    if not app.has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = app.Application()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["COPPICE_HOME"] = folder  # the user's preferences and recovery copies are left alone
        print(f"Coppice {engine.__version__}, on Qt's {application.platformName()} platform", flush=True)
        outcomes = [passes(check, Path(folder)) for check in CHECKS]
    if uncompiled_kernels():
        print(SLOW_WARNING)
    print("The selftest passed." if all(outcomes) else "The selftest FAILED.")
    return 0 if all(outcomes) else 1


def passes(check: Callable[[Path], str], folder: Path) -> bool:
    try:
        print(f"ok      {check(folder)}", flush=True)
    except Exception:
        print(f"FAILED  {check.__name__}\n{traceback.format_exc()}", flush=True)
        return False
    return True


def _expect(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def use_window(folder: Path) -> str:
    from engine.project.recipe import Recipe

    errors: list[BaseException] = []
    window, usual_hook = Window(), sys.excepthook
    sys.excepthook = lambda kind, error, trace: errors.append(error)

    def settle() -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        QApplication.processEvents()
        while not window.jobs.idle:
            _expect(time.monotonic() < deadline, "a job never ended")
            time.sleep(0.005)
            QApplication.processEvents()
        if errors:
            raise errors[0]
        _expect(not window.banner.message, window.banner.message)

    def visit_tabs() -> None:
        settle()
        run = window.workspace.session.run
        _expect(run and run.validation and run.validation.score > _LEAST_ACCURACY, "the window grew no good model")
        for page in window.workspace.pages:
            window.workspace.show_page(page.tab)
            settle()
            window.repaint()
        settle()

    try:
        _expect(app.can_draw_text(), "there is no font")
        window.show()
        window.load_behind()
        window.start.sample_buttons[_SAMPLE.name].click()
        visit_tabs()
        workspace = window.workspace
        workspace.session.set_recipe(Recipe(ensemble="forest", chosen={"n_trees": 10}))
        workspace.side.grow_button.click()
        visit_tabs()
        _expect(len(workspace.session.document.runs) == 2, "Grow added no model")
        _expect(show_manual(window).text.toPlainText(), "the manual is missing")
    finally:
        window.jobs.shut_down()
        QApplication.processEvents()
        if window.is_assembled:
            window.workspace.projects.shut_down()
        window.hide()
        sys.excepthook = usual_hook
    return f"window: a tree and a forest in {', '.join(page.title for page in workspace.pages)}; the manual"


def read_formats(folder: Path) -> str:
    paths = sorted(FORMAT_SAMPLES.iterdir())
    for path in paths:
        frame = engine.read_table(path).frame
        _expect(_LOANS_INCOME in frame.sum(numeric_only=True).tolist() and len(frame) == 10, f"{path.name} was misread")
    legacy = folder / "legacy.csv"
    legacy.write_bytes("город;цена\nМосква;1,5\nСанкт-Петербург;2,5\nНовосибирск;3,5\n".encode("cp1251"))
    _expect(list(engine.read_table(legacy).frame.columns) == ["город", "цена"], "a legacy encoding was misread")
    return f"reads {' '.join(path.suffix for path in paths)}"


def train_methods(folder: Path) -> str:
    from engine.learn.methods import METHODS

    frame, path = engine.read_table(_SAMPLE.path).frame, folder / "model.coppice"
    for method in METHODS:
        model = engine.train(frame, _SAMPLE.target, method, n_trees=10)
        predicted = model.predict(frame)
        _expect((predicted == frame[_SAMPLE.target]).mean() > _LEAST_ACCURACY, f"{method} learned too little")
        model.save(path)
        _expect(engine.load(path).predict(frame).equals(predicted), f"{method} changed when it was saved")
    return f"trains, saves and loads {' '.join(METHODS)}"


def write_exports(folder: Path) -> str:
    from engine.export.formats import FORMATS

    model = engine.train(engine.read_table(_SAMPLE.path).frame, _SAMPLE.target, max_depth=2)
    for suffix in FORMATS:
        model.export(path := folder / f"tree{suffix}")
        _expect(path.stat().st_size > 100, f"the {suffix} export is empty")
    return f"exports {' '.join(FORMATS)}"


def use_formula(folder: Path) -> str:
    import pandas as pd

    from engine.export.dialects import DIALECTS, NAMES

    frame = pd.DataFrame({"total": [10, 90, 40, 80] * 10, "months": [1, 9, 2, 4] * 10, "dear": [0, 0, 1, 1] * 10})
    formulas = {"monthly": "IF([months] > 0, [total] / [months], 0)"}
    model = engine.train(frame, "dear", formulas=formulas, ignore=["total", "months"])
    _expect(model.predict(frame[["total", "months"]]).equals(frame["dear"]), "a formula was worked out wrongly")
    model.export(path := folder / "formula.sql")
    _expect("NULLIF" in path.read_text("utf-8"), "the SQL lacks the formula")
    for dialect in NAMES:  # sqlglot loads each by its name
        model.export(path, dialect)
        _expect(f"AS {DIALECTS[dialect].double_type})" in path.read_text("utf-8"), f"the SQL is not {dialect}'s")
    return f"parses a formula, works it out and writes it as SQL, also for {' '.join(NAMES)}"


def present_guided_tree(folder: Path) -> str:
    from pptx import Presentation

    frame = engine.read_table(_SAMPLE.path).frame
    model = engine.train(frame, "sex", "guided", focus="male", max_leaves=4)
    segments = model.segments()
    _expect(2 <= len(segments) <= 4 and segments["lift"].iloc[0] > 1.5, "the guided tree found no segment")
    model.export(path := folder / "guided.pptx")
    shapes = [shape for slide in Presentation(str(path)).slides for shape in slide.shapes]
    _expect(any(shape.has_text_frame and "male" in shape.text for shape in shapes), "the slide has no words")
    _expect(any(shape.has_table for shape in shapes), "the slides lack the table of segments")
    _expect(any(shape.has_chart for shape in shapes), "the slides lack the gains chart")
    return "grows a guided tree, and reads its PowerPoint slides back"


CHECKS = (use_window, read_formats, train_methods, write_exports, use_formula, present_guided_tree)
