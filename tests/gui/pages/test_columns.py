"""Labels, formats, formulas and recodes, worked in the window as a user would."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox

from engine.data.schema import Kind
from engine.export.english import tree_english
from engine.prepare.roles import Role
from tests.formula.test_travelling import customers

SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Don't know"]


@pytest.fixture
def page(driver, tmp_path):
    chance = np.random.default_rng(1)
    frame = customers().assign(q1=chance.choice(SCALE, 300), q2=chance.choice([1, 2, 3, 7], 300))
    frame.to_csv(tmp_path / "customers.csv", index=False)
    driver.open(tmp_path / "customers.csv", "days_late")
    return driver.page("Data")


def dialog_of(driver):
    return next(dialog for dialog in driver.window.findChildren(QDialog) if dialog.isVisible())


def confirm(driver):
    driver.click(dialog_of(driver).buttons.button(QDialogButtonBox.StandardButton.Ok))


def enter(driver, field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    driver.settle()


def select(driver, page, *names):
    page.select(names)
    driver.settle()


def add_formula(driver, name, text):
    driver.command("new-formula")
    QTest.keyClicks(dialog_of(driver).name, name)
    dialog_of(driver).field.setPlainText(text)
    confirm(driver)


def cells(page, name, n_rows=3):
    place = list(page.view.cells.frame.columns).index(name)
    return [page.view.cells.index(row, place).data() for row in range(n_rows)]


def test_a_formula_is_completed_previewed_kept_changed_and_undone(driver, page, qtbot):
    driver.command("new-formula")
    dialog, frame = dialog_of(driver), driver.session.table.frame
    QTest.keyClicks(dialog.name, "monthly")
    for typed in ("rou", "[tot", "/[ENU"):
        QTest.keyClicks(dialog.field, typed)
        QTest.keyClick(dialog.field, Qt.Key.Key_Tab)
    assert (dialog.field.toPlainText(), dialog.hint.text()) == ("ROUND([total]/[tenure]", "ROUND(number, decimals)")
    confirm(driver)
    assert dialog.result_line.text() == "At character 6: this bracket is never closed."
    assert dialog.field.extraSelections()[0].cursor.selectedText() == "(" and not driver.session.plan.defined
    QTest.keyClicks(dialog.field, ", 0)")
    qtbot.waitUntil(lambda: dialog.trial is not None, timeout=60_000)
    wanted = [f"{it:.0f}" for it in (frame["total"] / frame["tenure"])[:3]]
    assert [dialog.preview.cells.index(row, 0).data() for row in range(3)] == wanted
    confirm(driver)
    assert cells(page, "monthly") == wanted and page.inspector.names == ["monthly"]
    driver.click(page.inspector.edit)
    dialog_of(driver).field.setPlainText("[tenure] > 1000")
    confirm(driver)
    assert cells(page, "monthly") == ["False"] * 3 and driver.session.plan.column("monthly").kind is Kind.CATEGORY
    driver.click(page.inspector.falling)
    driver.click(page.inspector.remove)
    assert "monthly" not in page.view.cells.frame and not driver.problem
    driver.command("undo")
    driver.command("undo")
    assert cells(page, "monthly") == wanted


def test_the_target_is_banded_and_labels_reach_the_grown_tree(driver, page):
    add_formula(driver, "monthly", "[total] / [tenure]")
    select(driver, page, "days_late")
    driver.command("new-bands")
    enter(driver, dialog_of(driver).cuts, "30")
    plan = driver.session.plan
    assert (plan.target, plan.column("days_late").role) == ("days_late band", Role.IGNORED)
    run = driver.grow(max_depth=1)
    assert run.model.schema.classes == ("30 or less", "over 30")
    driver.page("Data")
    select(driver, page, "monthly")
    enter(driver, page.inspector.looks.label, "Monthly bill")
    enter(driver, page.inspector.looks.unit.lineEdit(), "$")
    page.inspector.looks.decimals.activated.emit(3)
    select(driver, page, "days_late band")
    driver.click(page.inspector.values)
    dialog_of(driver).values.text_item(1).setText("Late")
    confirm(driver)
    now, frame = driver.session.run, driver.session.table.frame
    assert "Monthly bill is over $" in tree_english(now.model) and now.validation.classes == ("30 or less", "Late")
    assert now.id == run.id and now.model.questions is run.model.questions and len(driver.session.document.runs) == 1
    assert cells(page, "monthly", 1) == [f"${frame['total'][0] / frame['tenure'][0]:.2f}"]
    for title in ("Tree", "Segments", "Evaluate", "Predict"):
        driver.page(title)
    for _ in range(4):
        driver.command("undo")
    assert tree_english(driver.session.run.model) == tree_english(run.model)


def test_values_are_merged_and_a_scale_gives_its_top_two_boxes(driver, page):
    select(driver, page, "q1")
    driver.command("new-top-two")
    confirm(driver)
    shown = page.view.cells.frame
    boxes = dict(zip(shown["q1"], shown["q1 top two"].astype(object).fillna(""), strict=True))
    assert [boxes[answer] for answer in SCALE] == ["No", "No", "No", "Yes", "Yes", ""]
    assert driver.session.plan.column("q1").role is Role.IGNORED
    select(driver, page, "region")
    driver.command("new-merge")
    dialog = dialog_of(driver)
    dialog.values.selectAll()
    driver.click(dialog.merge)
    dialog.values.text_item(1).setText("Unknown")
    confirm(driver)
    assert set(page.view.cells.frame["region merged"]) == {"N, refused or S", "Unknown"}


def test_the_list_is_searched_ranked_and_edited_in_bulk(driver, page):
    add_formula(driver, "monthly", "[total] / [tenure]")
    page.tools.views.setCurrentIndex(1)
    driver.settle()
    page.columns.sortByColumn(6, Qt.SortOrder.DescendingOrder)
    lines = {line[0]: line for line in page.columns.cells()}
    n_zero = (driver.session.table.frame["tenure"] == 0).mean()
    assert next(iter(lines)) == "= monthly" and lines["= monthly"][4] == f"{n_zero:.0%}" and lines["days_late"][6] == ""
    QTest.keyClicks(page.tools.search, "q")
    page.columns.selectAll()
    driver.settle()
    assert sorted(page.inspector.names) == ["q1", "q2"]
    enter(driver, page.inspector.looks.missing, "7")
    page.inspector.set_role(Role.IGNORED)
    driver.settle()
    plan, frame = driver.session.plan, driver.session.table.frame
    assert plan.names(Role.IGNORED) == ("q1", "q2") and sorted(page.columns.selected_names) == ["q1", "q2"]
    assert pd.isna(page.view.cells.frame["q2"]).tolist() == (frame["q2"] == 7).tolist()


def test_a_kind_that_a_formula_cannot_read_is_refused(driver, page):
    add_formula(driver, "monthly", "[total] / [tenure]")
    select(driver, page, "tenure")
    page.inspector.set_kind(Kind.DATE)
    assert 'Can\'t work out "monthly"' in driver.problem and driver.session.plan.column("tenure").kind is Kind.NUMBER


def test_a_file_with_another_name_for_a_column_is_matched_and_scored(driver, page, tmp_path):
    add_formula(driver, "monthly", "[total] / [tenure]")
    driver.grow(max_depth=1)
    customers(1).rename(columns={"total": "totals"}).to_csv(tmp_path / "new.csv", index=False)
    view = driver.page("Predict").file
    driver.choose_file(tmp_path / "new.csv")
    driver.command("score-file")
    assert view.scored is None and 'needs "total"' in view.placeholder.text()
    driver.click(view.match)
    confirm(driver)
    late = view.scored.answers.decisions > 30
    assert "totals" in view.scored.preview and (late == (customers(1)["days_late"] > 30)).mean() > 0.9


def test_the_button_and_the_context_menu_both_offer_new_columns(driver, page):
    select(driver, page, "total")
    page.view.customContextMenuRequested.emit(QPoint(5, 5))
    QApplication.activePopupWidget().close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    menu = page.tools.new.menu()
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    driver.settle()
    assert dialog_of(driver).windowTitle() == "Bands of total"
