"""The Data tab, worked as a user would."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from engine.data.schema import Kind
from engine.prepare.roles import Role
from gui.pages.data.filter_dialog import FilterDialog
from gui.pages.data.import_dialog import ImportDialog
from tests.reading.helpers import workbook

TEXT = """id;size;day;amount;note;bought
1;low;03/04/2025;12,5;<b>x</b>;yes
2;high;05/06/2025;-9;=1+1;no
3;medium;07/08/2025;3,25;<b>x</b>;yes
4;low;01/02/2025;;=1+1;no
5;high;01/03/2025;40;=1+1;yes
"""
LEFT = Qt.MouseButton.LeftButton
OK = QDialogButtonBox.StandardButton.Ok


@pytest.fixture
def page(driver, tmp_path):
    (tmp_path / "orders.csv").write_text(TEXT)
    driver.open(tmp_path / "orders.csv")
    return driver.page("Data")


def shown(view, column):
    return [view.cells.index(row, column).data() for row in range(view.cells.rowCount())]


def click_header(driver, page, place, on_arrow=False, modifier=Qt.KeyboardModifier.NoModifier):
    header = page.header
    across = header.sectionViewportPosition(place) + (header.sectionSize(place) - 12 if on_arrow else 20)
    QTest.mouseClick(header.viewport(), LEFT, modifier, QPoint(across, 10))
    driver.settle()


def choose(driver, field, text):
    field.setCurrentText(text)
    field.activated.emit(field.currentIndex())
    field.textActivated.emit(text)
    driver.settle()


def dialog_of(driver, kind):
    return next(dialog for dialog in driver.window.findChildren(kind) if dialog.isVisible())


def test_the_arrow_sorts_up_down_and_back(driver, page):
    for expected in (
        ["-9", "3.25", "12.5", "40", ""],
        ["40", "12.5", "3.25", "-9", ""],
        ["12.5", "-9", "3.25", "", "40"],
    ):
        click_header(driver, page, 3, on_arrow=True)
        assert shown(page.view, 3) == expected


def test_kinds_and_roles_change_in_bulk_and_undo(driver, page, session):
    click_header(driver, page, 1)
    click_header(driver, page, 3, modifier=Qt.KeyboardModifier.ControlModifier)
    choose(driver, page.inspector.role, "Ignored")
    choose(driver, page.inspector.kind, "Ordered")
    assert [page.header.caption(place) for place in (1, 2, 3)] == [
        "ordered · ignored",
        "date · predictor",
        "ordered · ignored",
    ]
    choose(driver, page.inspector.role, "Target")
    assert "Only one column" in driver.problem and page.inspector.role.currentText() == "Ignored"
    driver.command("undo")
    assert session.plan.column("amount").kind is Kind.NUMBER and page.inspector.kind.currentIndex() == -1


def test_a_kind_that_loses_cells_says_so(driver, page):
    click_header(driver, page, 1)
    choose(driver, page.inspector.kind, "Number")
    assert "5 cells" in page.inspector.lost.text() and page.inspector.lost.isVisible()
    assert shown(page.view, 1) == [""] * 5


def test_one_click_undoes_or_takes_a_suggestion_and_levels_can_be_moved(driver, page, session):
    for row in range(2):
        box = page.advice.visualItemRect(page.advice.item(row))
        QTest.mouseClick(page.advice.viewport(), LEFT, pos=QPoint(box.left() + 9, box.center().y()))
        driver.settle()
    assert session.plan.column("id").role is Role.PREDICTOR
    assert page.inspector.levels.labels == ["low", "medium", "high"]
    driver.click(page.inspector.levels.down)
    assert session.plan.column("size").order == ("medium", "low", "high")
    assert page.inspector.chart.figure.axes[0].get_yticklabels()[0].get_text() == "medium"


def test_all_scales_are_ordered_in_one_step(driver, tmp_path, session):
    (tmp_path / "survey.csv").write_text("pay,fun,left\n" + "low,high,y\nmedium,low,n\nhigh,medium,y\nlow,low,n\n" * 3)
    driver.open(tmp_path / "survey.csv")
    page = driver.page("Data")
    page.select(["left"])
    (link := page.advice_line.link).setFocus()
    driver.click(link)
    assert page.inspector.names == ["left"]
    assert [column.order for column in session.plan.columns[:2]] == [("low", "medium", "high")] * 2
    assert link.isHidden()
    driver.command("undo")
    assert [column.kind for column in session.plan.columns[:2]] == [Kind.CATEGORY] * 2
    assert link.isVisible() and link.text() == "Order &all 2 scales"


def test_filters_choose_the_rows_that_a_tree_learns_from(driver, page):
    click_header(driver, page, 3)
    driver.click(page.inspector.filter)
    dialog = dialog_of(driver, FilterDialog)
    dialog.low.setText("some")
    driver.click(dialog.findChild(QDialogButtonBox).button(OK))
    assert "not a number" in dialog.problem.text()
    dialog.low.setText("0,5")
    driver.click(dialog.findChild(QDialogButtonBox).button(OK))
    click_header(driver, page, 1)
    driver.command("filter-rows")
    dialog = dialog_of(driver, FilterDialog)
    dialog.search.setText("MED")
    driver.click(dialog.none)
    driver.click(dialog.findChild(QDialogButtonBox).button(OK))
    assert shown(page.view, 0) == ["1", "4", "5"] and "3 of 5 rows" in page.filters.label.text()
    assert driver.grow().data.n_rows == 3
    driver.page("Data")
    driver.click(page.filters.link)
    assert len(shown(page.view, 0)) == 5


def test_rows_that_another_tab_asks_for(driver, page, session):
    session.show_rows(np.array([3, 1]), "Node 7")
    driver.settle()
    assert shown(page.view, 0) == ["4", "2"] and page.shown.label.text() == "Node 7: 2 rows."
    driver.click(page.shown.link)
    assert len(shown(page.view, 0)) == 5 and not page.shown.isVisible()


def test_the_preview_follows_the_options_and_only_ok_applies_them(driver, page, session):
    assert "could be 4 March" in page.other_readings.lines[0].label.text()
    driver.click(page.receipt.link)
    dialog = dialog_of(driver, ImportDialog)
    choose(driver, dialog.form.editors["date_order"].widget, "Month, day, year")
    assert (shown(dialog.preview, 2)[0], shown(page.view, 2)[0]) == ("2025-03-04", "2025-04-03")
    dialog.form.editors["header_row"].widget.setText("99")
    dialog.form.commit()
    driver.settle()
    assert "row 99 is empty" in dialog.problem.text() and not dialog.buttons.button(OK).isEnabled()
    dialog.form.editors["header_row"].widget.clear()
    dialog.form.commit()
    driver.settle()
    QTest.keyClicks(dialog.markers, "-9")
    driver.click(dialog.buttons.button(OK))
    assert (shown(page.view, 2)[0], shown(page.view, 3)[1], session.table.doubts) == ("2025-03-04", "", ())


def test_the_sheet_picker(driver, tmp_path):
    driver.open(workbook(tmp_path / "b.xlsx", A=[["x", "y"], [1, 2], [3, 5]], Blank=[], B=[["p", "q"], [7, 8], [9, 1]]))
    page = driver.page("Data")
    choose(driver, page.receipt.sheet, "Blank")
    assert "empty" in driver.problem and page.receipt.sheet.currentText() == "A"
    choose(driver, page.receipt.sheet, "B")
    assert (shown(page.view, 0), page.receipt.sheet.currentText()) == (["7", "9"], "B")


def test_a_file_can_be_opened_with_options(driver, session, tmp_path):
    (tmp_path / "t.txt").write_text("a  b\n1  2\n3  5\n")
    driver.choose_file(tmp_path / "t.txt")
    driver.command("open-with-options")
    dialog = dialog_of(driver, ImportDialog)
    choose(driver, dialog.form.editors["separator"].widget, "Space")
    driver.click(dialog.buttons.button(OK))
    assert session.table.frame.to_dict("list") == {"a": [1, 3], "b": [2, 5]}


def test_copy_and_paste(driver, page, session):
    page.select(["amount", "note"])
    page.view.setFocus()
    QTest.keyClick(page.view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().splitlines()[:3] == ["amount\tnote", "12.5\t<b>x</b>", "-9\t'=1+1"]
    QTest.keyClick(page.view, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    driver.settle()
    assert session.table.name == "Pasted cells" and shown(page.view, 1)[:2] == ["<b>x</b>", "=1+1"]


def test_one_click_takes_the_other_reading_and_is_undone(driver, page):
    line = page.other_readings.lines[0]
    assert "3 April 2025" in line.label.text() and line.link.text() == "Put the month first"
    driver.click(line.link)
    assert shown(page.view, 2)[0] == "2025-03-04" and not line.isVisible()
    driver.command("undo")
    assert shown(page.view, 2)[0] == "2025-04-03" and line.isVisible()


def test_the_inspector_follows_the_target_until_a_column_is_chosen(driver, page):
    driver.fill("target", "amount")
    assert page.inspector.names == ["amount"]
    page.select(["amount"])
    driver.fill("target", "bought")
    assert page.inspector.names == ["amount"]
