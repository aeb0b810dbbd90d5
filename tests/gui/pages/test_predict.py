import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.evaluate.validation_plan import ValidationPlan
from engine.export.formats import FORMATS, PICTURES
from engine.export.python import tree_python
from gui.tables.frame_view import FrameView
from tests.export.runners import read_sheet
from tests.tables import sample


@pytest.fixture
def page(driver):
    driver.open("play-tennis")
    driver.grow("id3")
    page = driver.page("Predict")
    page.case._pause.setInterval(0)
    return page


def type_into(driver, view, name, text):
    view.form.fields[name].clear()
    QTest.keyClicks(view.form.fields[name], text)
    driver.settle()


def test_a_forest_admits_that_it_knows_a_copied_row(driver, page):
    assert not page.case.remarks.isVisible()
    run = driver.grow(ensemble="forest", n_trees=5, validation=ValidationPlan(validation="holdout"))
    driver.page("Predict")
    for rows, is_known in [(run.held_out, False), (run.train_rows, True)]:
        page.case.row.setValue(int(run.table_rows[rows[0]]) + 1)
        driver.settle()
        assert ("learned from this row" in page.case.remarks.text()) == is_known
    type_into(driver, page.case, "Outlook", "Rain")
    assert not page.case.remarks.isVisible()
    page.tabs.setCurrentWidget(page.file)
    driver.click(page.file.own)
    assert "learned from these rows" in page.file.remarks.text()


def test_tab_leads_from_the_tools_through_the_fields_to_the_answer(driver, page):
    view = page.case
    view.clear.setFocus()
    reached = []
    for _ in range(4):
        QTest.keyClick(driver.window.focusWidget(), Qt.Key.Key_Tab)
        reached.append(driver.window.focusWidget())
    assert [it.accessibleName() for it in reached[:3]] == list(view.form.fields)
    assert reached[3] is view.details.tabBar()


def test_a_typed_case_lights_its_path_in_each_model(driver, page):
    view, tree = page.case, driver.session.run.model
    assert {name: field.text() for name, field in view.form.fields.items()} == {
        "Outlook": "Sunny",
        "Humidity": "High",
        "Wind": "Light",
    }
    assert view.answer.text().endswith(": No")
    type_into(driver, view, "Outlook", "overcast")
    assert view.answer.text().endswith(": Yes")
    assert view.view.selected == tree.leaves[0]
    assert view.steps.toPlainText().startswith("1.  Outlook is Overcast")
    driver.click(view.elsewhere)
    assert driver.session.lit_path == (0, tree.leaves[0]) and not page.isVisible()
    driver.page("Predict")
    driver.click(view.clear)
    assert "Outlook is missing" in view.steps.toPlainText()

    type_into(driver, view, "Outlook", "Sunny")
    driver.grow("c45")
    driver.page("Predict")
    assert page.case.chances.text() == "Chances: No 60% and Yes 40%"
    driver.grow(ensemble="forest", n_trees=3)
    driver.page("Predict")
    assert "one of 3 members" in page.case.path_title.text()
    assert page.case.explorer.tree is driver.session.shown_tree


def test_a_file_is_scored_and_saved_and_a_wrong_sheet_can_be_put_right(driver, page, tmp_path):
    (tmp_path / "new.csv").write_text("wind,OUTLOOK,humidity\nStrong,Rain,High\nLight,Snow,High\n")
    driver.page("Data")
    driver.choose_file(tmp_path / "new.csv")
    driver.command("score-file")
    assert page.file.isVisible()
    assert page.file.table.cells.frame["prediction"].tolist() == ["No", "Yes"]
    assert '"Snow"' in page.file.remarks.text()
    driver.choose_file(tmp_path / "out.xlsx")
    driver.click(page.file.save)
    assert read_sheet(tmp_path / "out.xlsx", "Predictions")["prediction"].tolist() == ["No", "Yes"]

    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        sample("loans").to_excel(book, sheet_name="Loans", index=False)
        sample("play-tennis").to_excel(book, sheet_name="Days", index=False)
    driver.choose_file(tmp_path / "new.xlsx")
    driver.command("score-file")
    assert '"Outlook"' in page.file.placeholder.text() and not page.file.save.isEnabled()
    assert page.file.options.isVisible()
    sheets = page.file.options.editors["sheet"].widget
    sheets.setCurrentIndex(sheets.findText("Days"))
    driver.settle()
    assert len(page.file.scored.preview) == 14


def test_results_follow_the_model_and_go_with_the_project(driver, page):
    page.tabs.setCurrentWidget(page.file)
    driver.click(page.file.own)
    assert page.file.scored.added["prediction"].tolist() == sample("play-tennis").iloc[:, -1].tolist()
    driver.grow("chaid")
    driver.page("Predict")
    assert set(page.file.scored.added["prediction"]) == {"Yes"}
    driver.open("loans")
    driver.grow()
    driver.page("Predict")
    assert page.file.scored is None and not page.file.save.isEnabled()


def test_the_file_menu_writes_every_format_and_offers_an_ensembles_member(driver, page, tmp_path):
    for suffix in FORMATS.keys() - PICTURES:
        driver.export(tmp_path / f"tree{suffix}")
        if suffix == ".xlsx":
            assert len(read_sheet(tmp_path / "tree.xlsx", "Data")) == 14
        else:
            assert "Overcast" in (tmp_path / f"tree{suffix}").read_text("utf-8")
    assert not driver.problem

    forest = driver.grow(ensemble="forest", n_trees=3).model
    driver.session.show_member(2)
    driver.choose_file(tmp_path / "tree.py")
    dialog = driver.export_dialog(".py")
    assert dialog.which.currentText() == "The whole ensemble of 3 trees" and not dialog.warning.isVisible()
    assert "all 3 trees" in dialog.contents.text() and "No row of the table" in dialog.contents.text()
    driver.click(dialog.save_button)
    assert (tmp_path / "tree.py").read_text("utf-8") == tree_python(forest)

    dialog = driver.export_dialog(".py")
    dialog.which.setCurrentText("Tree 2 alone")
    assert dialog.warning.isVisible() and "all 3 trees" not in dialog.contents.text()
    driver.choose_file(tmp_path / "member.py")
    driver.click(dialog.save_button)
    assert (tmp_path / "member.py").read_text("utf-8") == tree_python(forest.members[1])

    dialog = driver.export_dialog(".txt")
    assert "Tree 3 alone" in dialog.warning.text()
    dialog.reject()


def test_the_dialog_says_which_columns_go_into_the_workbook_and_offers_the_others(driver, page, tmp_path):
    dialog = driver.export_dialog(".xlsx")
    assert [dialog.others.item(row).text() for row in range(dialog.others.count())] == ["Day", "Temperature"]
    assert "every row, in 4 columns" in dialog.contents.text() and "Day" not in dialog.contents.text()
    dialog.others.item(0).setCheckState(Qt.CheckState.Checked)
    assert '5 columns: "Day", "Outlook"' in dialog.contents.text()
    driver.choose_file(tmp_path / "tree.xlsx")
    driver.click(dialog.save_button)
    columns = list(read_sheet(tmp_path / "tree.xlsx", "Data").columns)
    assert "Day" in columns and "Temperature" not in columns


def test_a_previewed_column_groups_all_its_thousands_or_none(qtbot):
    view = FrameView("Scored rows")
    qtbot.addWidget(view)
    view.show_frame(pd.DataFrame({"income": [7500, 15000], "year": [1988, 2024]}))
    assert [[view.cells.text(row, at) for row in range(2)] for at in range(2)] == [
        ["7,500", "15,000"],
        ["1988", "2024"],
    ]
