"""What must be true of a window at rest, whatever was done to it."""

import gc
import uuid
from collections import Counter
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.encoding import encode_column
from engine.prepare.plan import planned_column
from engine.project.run import Run
from engine.project.scoring import headline, score_run
from engine.project.storage import load_project
from engine.reading.table import Table


def check_nothing_is_stale(workspace):
    session, page = workspace.session, workspace.tabs.currentWidget()
    run = session.run
    assert workspace.side.models.count() == len(session.document.runs)
    if run is None:
        return
    assert session.document.runs[workspace.side.models.currentRow()] is run
    assert 0 <= session.node < session.shown_tree.n_nodes
    if run.data is not None:
        target = run.data.schema.target
        in_table = planned_column(session.table, run.plan.column(target.name)).iloc[run.table_rows]
        assert np.array_equal(encode_column(target, in_table), run.data.target), "the model's rows are another table's"
    if page.title == "Tree":
        assert page.explorer.tree.questions is session.shown_tree.questions, "the picture is of another tree"
        verdict = page.headline.verdict.text().lower()  # an ensemble's begins in the middle of a sentence
        assert verdict.endswith(headline(run).lower()), "the Tree tab has another model's score"
    elif page.title == "Evaluate":
        assert page.verdict.text() == headline(run), "the Evaluate tab has another model's score"
        view = page.tabs.currentWidget()
        if view.title == "Confusion" and view.content.isVisible():
            n_shown = sum(float(row[1].replace(",", "")) for row in view.classes.cells())
            assert np.isclose(n_shown, run.validation.confusion[:-1].sum(), rtol=1e-3)
    elif page.title == "Predict" and page.file.isVisible() and (scored := page.file.scored):
        assert scored.model is run.model, "the scored rows are another model's"
        assert bool(scored.reasons) == page.file.reasons.isChecked(), "the rows and the box disagree about reasons"
    elif page.title == "Predict" and page.check.isVisible() and (check := page.check.check):
        whole = check.whole
        assert whole.then.schema.target.name == run.model.schema.target.name, "the check is of another target"
        if not run.settings.is_ensemble:
            assert np.count_nonzero(whole.then.numbers) == run.model.n_leaves, "the check is of another tree"


def check_score_is_the_models_own(run):
    """Under a new id, no fold is remembered, so everything is grown and measured again."""
    afresh = score_run(replace(run, id=uuid.uuid4().hex), Progress()).validation
    assert run.validation.method == afresh.method
    assert np.array_equal(run.validation.decisions, afresh.decisions), "the score is another model's"


def _outline(document):
    return [(run.id, run.title, run.model.n_leaves, run.threshold) for run in document.runs]


def check_it_reads_back(document, path, with_data):
    loaded = load_project(path)
    assert (_outline(loaded), loaded.current) == (_outline(document), document.current)
    assert (loaded.table is not None) == (with_data and document.table is not None)
    assert loaded.table is None or (loaded.table.frame.equals(document.table.frame) and loaded.plan == document.plan)
    for run, back in zip(document.runs, loaded.runs, strict=True):
        assert run.validation is None or np.isclose(back.validation.score, run.validation.score)
        if with_data and run.data is not None:
            assert back.data is not None, "a model came back parted from its rows"
            assert np.array_equal(back.model.decide(back.data.matrix()), run.model.decide(run.data.matrix()))


def check_the_file_is_what_is_shown(workspace):
    """If the window says that all is saved. Returns whether it does."""
    session, path = workspace.session, workspace.projects.path
    if path is None or session.history.modified:
        return False
    assert _outline(load_project(path)) == _outline(session.document), "the window shows other work than its file holds"
    return True


def check_shortcuts_are_unambiguous(window):
    window.menus.refresh()
    actions = [action for action in window.menus.findChildren(QAction) if action.isEnabled()]
    keys = Counter(key for action in actions for key in {it.toString() for it in action.shortcuts()})
    assert max(keys.values()) == 1, f"two commands answer to {keys.most_common(1)[0][0]}"


def check_nothing_piles_up(before, after):
    """From two `census`es. Forms keep the fields of the last model, so the widgets have some room."""
    for kind, viewport in {"Table": 0, "Dataset": 0, "Run": 0, "widgets": 80}.items():
        assert after[kind] <= before[kind] + viewport, f"{kind}: {before[kind]} were alive, and now {after[kind]} are"


def census():
    """What is alive, of the things that hold memory."""
    gc.unfreeze()  # the first window is frozen with the libraries, and could otherwise never be collected or counted
    gc.collect()
    objects = gc.get_objects()
    alive = Counter(type(it).__name__ for it in objects if type(it) in (Table, Dataset, Run))
    return alive + Counter(widgets=len(QApplication.allWidgets()), objects=len(objects))
