import subprocess
import sys
import threading
from itertools import pairwise

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.project import growing
from gui.kit import is_dark
from gui.kit.memory import last_folder
from resources import FORMAT_SAMPLES, SAMPLES
from tests.tables import ROOT


def drop(driver, *paths):
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(path) for path in paths])
    button, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    driver.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dragged, button, keys))
    driver.settle()


def test_the_first_window_needs_no_heavy_library():
    script = "import sys, main, gui.app; assert not {'pandas', 'matplotlib', 'pyarrow', 'psutil'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_a_file_asked_for_while_starting_opens_once_ready(open_window, qtbot):
    window = open_window(assembled=False)
    window.load_behind()
    window.open_path(SAMPLES["loans"].path)
    qtbot.waitUntil(lambda: window.is_assembled and window.workspace.isVisible(), timeout=60_000)
    assert window.status.summary.text() == "loans.csv · 10 rows · 4 columns"


@pytest.mark.parametrize("name", ["penguins", "play-tennis", "loans"])
def test_a_sample_grows_a_tree_in_one_click(driver, name):
    driver.click(driver.window.start.sample_buttons[name])
    run = driver.session.run
    assert run.model.schema.target.name == SAMPLES[name].target and run.model.n_leaves > 2
    assert driver.workspace.tabs.currentWidget().title == "Tree" and not driver.window.isWindowModified()


def test_a_dropped_file_opens_and_two_are_explained(driver):
    drop(driver, FORMAT_SAMPLES / "loans.xlsx", FORMAT_SAMPLES / "loans.csv")
    assert "one file at a time" in driver.problem and driver.session.table is None
    drop(driver, FORMAT_SAMPLES / "loans.csv")
    assert driver.session.table.name == "loans.csv" and not driver.problem


def test_cells_paste_into_the_start_page(driver):
    QApplication.clipboard().setText("x\ty\n1\ta\n2\tb\n")
    QTest.keyClick(driver.window.start.open_button, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    driver.settle()
    assert driver.session.table.frame["x"].tolist() == [1, 2]


def test_a_bad_file_or_target_is_explained_and_changes_nothing(driver, tmp_path):
    (tmp_path / "dated.csv").write_text("x,day\n" + "".join(f"{n % 3},2024-01-{n:02}\n" for n in range(1, 20)))
    driver.open(tmp_path / "dated.csv", "x")
    run = driver.grow()
    (tmp_path / "empty.csv").touch()
    (tmp_path / "cut.coppice").write_bytes(b"PK\3\4")
    for name, cause in [("absent.csv", "no such file"), ("empty.csv", "empty"), ("cut.coppice", "damaged")]:
        driver.window.open_path(tmp_path / name)
        driver.settle()
        assert name in driver.problem and cause in driver.problem
    driver.fill("target", "day")
    driver.click(driver.workspace.side.grow_button)
    assert "holds dates" in driver.problem
    assert driver.session.document.runs == (run,) and driver.session.table.name == "dated.csv"


def test_cancel_stops_growing_and_keeps_the_last_model(driver, qtbot, monkeypatch):
    def endless(*arguments):
        while True:
            arguments[-1].update(0.25, "Splitting")
            threading.Event().wait(0.002)

    driver.open("loans")
    run, status = driver.grow("id3"), driver.window.status
    monkeypatch.setattr(growing, "grow_run", endless)
    driver.workspace.side.grow()
    qtbot.waitUntil(lambda: status.cancel.isVisible() and status.bar.value() == status.bar.maximum() / 4 > 0)
    assert status.activity.text() == "Growing: splitting…"
    driver.click(status.cancel)
    assert driver.session.document.runs == (run,) and status.cancel.isHidden() and not driver.problem
    driver.workspace.side.grow()  # the fixture then closes the window on running work, and looks for threads


def test_size_appearance_recent_files_and_folder_are_remembered(driver, open_window):
    driver.open(FORMAT_SAMPLES / "loans.csv")
    driver.command("dark")
    driver.command("close")
    driver.window.resize(790, 600)
    size = driver.window.size()
    driver.window.close()
    again = open_window(size=None, assembled=False)
    assert again.size().height() == size.height() and is_dark() and last_folder() == FORMAT_SAMPLES
    assert [button.accessibleName() for button in again.start.recent_buttons] == ["loans.csv"]


def test_every_tab_fits_a_small_screen_and_no_shortcut_is_ambiguous(driver):
    driver.open("penguins")
    for ensemble in (None, "forest"):
        driver.grow(ensemble=ensemble, n_trees=3, max_depth=2)
        for page in driver.workspace.pages:
            driver.page(page.title)
            least = driver.window.minimumSizeHint()
            assert least.width() <= 1280 and least.height() <= 640, page.title
            actions = [action for action in driver.window.menus.children() if action.isEnabled()]
            keys = [key.toString() for action in actions for key in action.shortcuts()]
            assert len(keys) == len(set(keys)), page.title


def test_growing_leaves_the_data_tab_and_no_other_that_shows_the_model(driver):
    driver.open("loans")
    for before, after in [("Data", "Tree"), ("Segments", "Segments"), ("Combiner", "Tree")]:
        driver.page(before)
        driver.grow("id3")
        assert driver.workspace.tabs.currentWidget().title == after
    assert [run.title for run in driver.session.document.runs] == ["ID3", "ID3 2", "ID3 3"]


def test_the_keyboard_starts_at_explain_and_has_keys_for_the_settings(driver):
    driver.open("loans")
    driver.grow()
    driver.page("Segments").setFocus()
    driver.open("penguins")
    assert QApplication.focusWidget() is driver.form.field("target")
    for key, name in [(Qt.Key.Key_M, "base"), (Qt.Key.Key_N, "ensemble"), (Qt.Key.Key_X, "target")]:
        QTest.keyClick(driver.window, key, Qt.KeyboardModifier.AltModifier)
        assert QApplication.focusWidget() is driver.form.field(name) or sys.platform == "darwin"


def test_the_tab_key_goes_down_the_side_panel_and_on_to_the_tabs(driver):
    driver.open("loans")
    driver.grow("id3", min_gain=0.1)
    driver.click(driver.form.more)
    driver.form.field("target").setFocus()
    side, visited = driver.workspace.side, []
    while side.isAncestorOf(widget := QApplication.focusWidget()):
        assert widget not in visited
        visited.append(widget)
        QTest.keyClick(widget, Qt.Key.Key_Tab)
    heights = [widget.mapTo(driver.form, widget.rect().center()).y() for widget in visited[:-2]]
    assert visited[-2:] == [side.grow_button, side.models] and len(heights) > 15
    assert all(lower > upper - 5 for upper, lower in pairwise(heights))
    assert widget is driver.workspace.tabs.tabBar()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have fonts")
def test_a_system_without_fonts_gets_coppices_own(tmp_path, monkeypatch):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    script = "from gui import app; it = app.Application(); assert app.can_draw_text(); print(it.font().family())"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "Liberation Sans\n"
