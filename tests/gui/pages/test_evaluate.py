import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.evaluate.validation_plan import ValidationPlan
from engine.project import comparing
from engine.project.scoring import headline
from gui.pages.evaluate.rows import SeparateRowsDialog
from tests.evaluate.cases import signal_table


@pytest.fixture
def evaluate(driver, tmp_path):
    """Opens a table, grows a model, and returns the page."""

    def start(frame, **recipe):
        frame.to_csv(tmp_path / "table.csv", index=False)
        driver.open(tmp_path / "table.csv", "y")
        driver.grow(**recipe)
        return driver.page("Evaluate")

    return start


def view_of(driver, title):
    tabs = driver.page("Evaluate").tabs
    tabs.setCurrentWidget(next(view for view in tabs.views if view.title == title))
    driver.settle()
    return tabs.currentWidget()


def titles(page):
    return [view.title for place, view in enumerate(page.tabs.views) if page.tabs.isTabVisible(place)]


def click_at(driver, chart, x, y):
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.place_of(0, x, y).toPoint())
    driver.settle()


def test_a_cell_of_the_confusion_matrix_opens_its_rows(driver, evaluate, qtbot):
    frame = signal_table()
    frame.loc[::9, "y"] = None
    page, run = evaluate(frame), driver.session.run
    assert page.verdict.text() == headline(run)
    assert titles(page) == [
        "Confusion",
        "ROC, gains and lift",
        "Threshold",
        "Importance",
        "Pruning",
        "Regions",
        "Compare",
    ]
    with qtbot.waitSignal(driver.session.rows_requested) as asked:
        click_at(driver, view_of(driver, "Confusion").matrix, 0, 1)
    rows, title = asked.args
    assert title == 'Actually "c001", predicted "c000"'
    assert list(frame["y"][rows]) == ["c001"] * int(run.validation.confusion[1, 0])


def test_a_test_files_rows_open_in_a_window_from_the_keyboard(driver, evaluate, tmp_path):
    signal_table(80, seed=1).to_csv(tmp_path / "test.csv", index=False)
    evaluate(signal_table(), validation=ValidationPlan(validation="test_file", test_file=str(tmp_path / "test.csv")))
    view = view_of(driver, "Confusion")
    view.mistakes.selectRow(0)
    QTest.keyClick(view.mistakes, Qt.Key.Key_Return)
    actual, _, n_rows = view.mistakes.cells()[0]
    assert [row[1] for row in view.findChild(SeparateRowsDialog).table.cells()] == [actual] * int(n_rows)


def test_the_threshold_changes_the_model_and_can_be_undone(driver, evaluate, qtbot):
    page = evaluate(signal_table())
    view, before = view_of(driver, "Threshold"), driver.session.run
    with qtbot.waitSignal(driver.session.run_changed):
        view.slider.setValue(10)
    driver.settle()
    confusion = driver.session.run.validation.confusion
    assert confusion[1, 1] > before.validation.confusion[1, 1]
    assert view.outcomes.cells()[0] == ['"c001" found', f"{confusion[1, 1]:.0f}"]
    assert 'It says "c001" from a chance of 10%' in page.verdict.text()
    driver.command("undo")
    assert (driver.session.run, view.chance.value()) == (before, 50)


def test_importance_pruning_and_regions_show_the_current_model(driver, evaluate):
    evaluate(signal_table(300, 3))
    assert view_of(driver, "Importance").table.cells()[0][0] == "strong"
    regions = view_of(driver, "Regions")
    assert regions.map.figure.axes[0].get_xlabel() == "strong"
    regions.up.setCurrentText("strong")
    regions.up.activated.emit(regions.up.currentIndex())
    driver.settle()
    assert regions.map.figure.axes[0].get_ylabel() == "strong" != regions.across.currentText()
    pruning = view_of(driver, "Pruning")
    click_at(driver, pruning.scores, 1, np.mean(pruning.scores.figure.axes[0].get_ylim()))
    assert driver.session.run.model.n_leaves == 1
    assert view_of(driver, "Importance").table.cells() == []


def test_a_numeric_target_gets_its_errors(driver, evaluate, qtbot):
    page = evaluate(signal_table(200, 0), ensemble="bagging", n_trees=3)
    assert titles(page) == ["Errors", "Importance", "Regions", "Compare"]
    view, validation = page.tabs.currentWidget(), driver.session.run.validation
    assert float(view.figures["RMSE"].text()) == pytest.approx(validation.score, rel=1e-3)
    assert all(chart.figure for chart in view.charts)
    with qtbot.waitSignal(driver.session.rows_requested) as asked:
        driver.click(view.worst)
    assert asked.args[0][0] == validation.rows[np.abs(validation.truth - validation.decisions).argmax()]


def test_a_cancelled_view_shows_nothing_old_and_can_be_tried_again(driver, evaluate):
    page = evaluate(signal_table())
    view = next(view for view in page.tabs.views if view.title == "Importance")
    page.tabs.setCurrentWidget(view)
    driver.session.jobs.cancel_shown()
    driver.settle()
    assert not view.content.isVisible()
    driver.click(view.retry)
    assert view.content.isVisible()


def test_compare_all_fills_the_table_and_the_models_list_in_one_step(driver, evaluate, monkeypatch):
    monkeypatch.setattr(comparing, "METHODS", {it: comparing.METHODS[it] for it in ("cart", "chaid", "committee")})
    page, first = evaluate(signal_table(150)), driver.session.run
    driver.page("Tree")
    driver.command("compare-all")
    view = page.comparison
    assert view.isVisible()
    assert [run.title for run in driver.session.document.runs] == ["CART", "CHAID", "Committee"]
    assert driver.session.run.id == first.id and driver.session.document.runs[-1].picked == ("model",)
    assert "the best ensemble, Committee" in view.sentence.text()

    view.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    view.table.selectRow(0)
    assert driver.session.run.title == "Committee"
    driver.command("undo")
    assert driver.session.document.runs == (first,)
