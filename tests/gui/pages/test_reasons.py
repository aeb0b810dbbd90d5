import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.drawing.style import numbers_of
from gui.pages.evaluate.importance import ImportanceView
from gui.pages.predict import file_view
from tests.export.runners import read_sheet


@pytest.fixture
def page(driver):
    driver.open("play-tennis")
    driver.grow("id3")
    page = driver.page("Predict")
    page.case._pause.setInterval(0)
    return page


def test_the_reasons_follow_the_case_the_class_and_the_model(driver, page):
    view = page.case
    assert view.waterfall.isVisible() and "because Outlook is Sunny" in view.why.text()
    view.form.fields["Outlook"].clear()
    QTest.keyClicks(view.form.fields["Outlook"], "Overcast")
    driver.session.set_focus("Yes")
    driver.settle()
    assert view.why.text().startswith('The chance of "Yes" is 100%, against 64% for the average case. It is higher')
    view.waterfall.copy_numbers()
    driver.settle()
    _, base, first, *_, end = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert first[0] == "Outlook is Overcast" and [float(base[2]), float(end[2])] == pytest.approx([9 / 14, 1])

    driver.grow(ensemble="forest", n_trees=3, rule="product")
    driver.page("Predict")
    assert view.why.text().endswith(
        "The product rule is not a sum, so the reasons explain the trees' mean probability."
    )


def test_a_file_gets_reasons_and_cancel_keeps_its_predictions(driver, page, tmp_path, monkeypatch):
    view = page.file
    page.tabs.setCurrentWidget(view)
    driver.click(view.own)
    assert "reason 1" not in view.table.cells.frame
    view.reasons.click()
    assert not view.save.isEnabled()
    driver.settle()
    driver.choose_file(tmp_path / "out.xlsx")
    driver.click(view.save)
    assert read_sheet(tmp_path / "out.xlsx", "Predictions")["reason 1"][2].startswith("Outlook is Overcast (")
    view.reasons.click()
    assert "reason 1" not in view.table.cells.frame

    cancelled, find = threading.Event(), file_view.with_reasons
    monkeypatch.setattr(file_view, "with_reasons", lambda *given: cancelled.wait(30) and find(*given))
    view.reasons.click()
    driver.window.jobs.cancel_shown()
    cancelled.set()
    driver.settle()
    assert not view.reasons.isChecked() and view.save.isEnabled()
    assert "prediction" in view.scored.added and not view.scored.reasons


def test_a_bar_of_importance_opens_the_prediction_along_its_column(driver):
    driver.open("penguins")
    driver.grow(max_depth=2)
    page = driver.page("Evaluate")
    page.tabs.setCurrentWidget(view := page.findChild(ImportanceView))
    driver.settle()
    name = view.table.cells()[1][0]
    QTest.mouseClick(view.bars, Qt.MouseButton.LeftButton, pos=view.bars.place_of(0, 1, 1).toPoint())
    driver.settle()
    assert view.curve.isVisible() and view.along.currentText() == f"Along {name}"
    header, *rows = numbers_of(view.curve.figure)
    assert header[:2] == [name.replace("_", " "), "Chance of Adelie"]
    assert [sum(row[1:4]) for row in rows] == pytest.approx([1] * len(rows))

    driver.grow(max_depth=3)
    driver.page("Evaluate")
    assert view.along.currentText() == f"Along {name}" and numbers_of(view.curve.figure)[1:] != rows
    view.along.activated.emit(0)
    driver.settle()
    assert view.bars.isVisible()
