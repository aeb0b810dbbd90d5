"""How soon a 50,000-node tree appears in the window, and how smoothly it pans.

python -m benchmarks.drawing        (with no screen: xvfb-run -a python -m benchmarks.drawing)
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication
from sklearn.tree import DecisionTreeClassifier, plot_tree

from engine.base.progress import Progress
from engine.evaluate.validation_plan import ValidationPlan
from engine.model.tree import Tree
from engine.prepare.advising import suggest_plan
from engine.project import growing, scoring
from engine.project.document import Document
from engine.project.recipe import Recipe
from engine.reading.table import Table
from gui.app import Application
from gui.canvas.tree_view import TreeView
from gui.pages.tree.page import TreePage
from gui.window import Window

N_ROWS, LEAST_NODES = 140_000, 50_000
MOST_SECONDS, LEAST_FRAMES_A_SECOND = 0.5, 30
N_FRAMES, PIXELS_A_FRAME = 300, 25
PEER_LEVELS = 5


def noisy_table() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(N_ROWS, 4)).round(4), columns=["income", "age", "balance", "tenure"])
    return frame.assign(outcome=np.where(frame.sum(axis=1) + rng.normal(0, 1.6, N_ROWS) > 0, "stays", "leaves"))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def settle(window: Window) -> None:
    while True:
        QApplication.processEvents()
        if window.jobs.idle:
            return
        time.sleep(0.005)


def pan(view: TreeView, step: QPointF) -> np.ndarray:
    """Each frame's seconds. It turns round only at the edge of the tree, so that most frames bring in new cards."""
    times = []
    for _ in range(N_FRAMES):
        start, before = time.perf_counter(), view.origin
        view.pan(step)
        view.repaint()
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
        step = -step if view.origin == before else step
    return np.array(times)


def peer_frame(frame: pd.DataFrame) -> float:
    """matplotlib draws the whole figure again for each step of a pan."""
    model = DecisionTreeClassifier(max_depth=PEER_LEVELS).fit(frame.drop(columns="outcome"), frame.outcome)
    canvas = FigureCanvasAgg(Figure((12.8, 7.2)))
    plot_tree(model, filled=True, ax=canvas.figure.add_subplot())
    return min(seconds(canvas.draw) for _ in range(3))


def main() -> int:
    application, frame, progress = Application(), noisy_table(), Progress()
    table = Table(frame)
    plan = suggest_plan(table, "outcome", progress)
    unpruned = {"pruning": "none", "min_leaf": 1, "min_split": 2}
    run = growing.grow_run(table, plan, Recipe.of("cart", unpruned, ValidationPlan(validation="none")), progress)
    run = scoring.score_run(run, progress)
    assert isinstance(run.model, Tree)
    n_nodes = run.model.n_nodes
    assert n_nodes >= LEAST_NODES
    run = replace(run, model=replace(run.model))  # without what scoring has cached in it
    window = Window()
    window.assemble()
    window.resize(1280, 720)
    window.show()
    session, page = window.workspace.session, window.workspace.page(TreePage)
    session.begin(Document(table, plan))
    window.workspace.show_page("tree")
    settle(window)
    view = page.view

    def appear() -> None:
        session.add_run(run)
        while view.is_stale and not window.jobs.idle:
            application.processEvents()
            time.sleep(0.001)
        view.repaint()

    first = seconds(appear)
    assert view.scene is not None and not view.is_stale
    print(f"{n_nodes:,} nodes first appear in {first:.3f} s, folded to {len(view.scene.layout)} items")
    settle(window)
    unfolding = seconds(lambda: (page.explorer.unfold_fully(0), settle(window), view.repaint()))
    layout = view.scene.layout
    print(f"All {len(layout):,} cards unfold in {unfolding:.1f} s, in the background")
    fullest = np.flatnonzero(np.array(layout.depths) == np.bincount(layout.depths).argmax())
    peer, rates = peer_frame(frame), []
    for title, zoom in [("9 pt", 1.0), ("half size", 0.5), ("smallest with text", 0.26), ("whole tree", None)]:
        view.fit()
        if zoom:
            view.zoom_by(zoom / view.zoom)
            view.centre_on(QPointF(*layout.box(int(fullest[len(fullest) // 2]))[:2]))
        view.repaint()
        times = pan(view, QPointF(PIXELS_A_FRAME, 0))
        rates.append(1 / times.mean())
        print(
            f"Panning, {title}: {rates[-1]:.0f} frames a second, slowest frame {1000 * times.max():.0f} ms; "
            f"{peer / times.mean():.0f} times as fast as scikit-learn's plot_tree of {PEER_LEVELS} levels"
        )
    session.history.set_saved(session.history.mark)
    window.close()
    return int(first > MOST_SECONDS or min(rates) < LEAST_FRAMES_A_SECOND)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["COPPICE_HOME"] = home
        sys.exit(main())
