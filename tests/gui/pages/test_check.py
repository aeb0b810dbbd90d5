"""A tree is edited on one month, checked on the next, and refreshed."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QHeaderView, QInputDialog

from engine.drawing.style import numbers_of
from engine.model.rules import RuleWriter
from engine.project.storage import load_project
from gui.dialogs.lost_columns import LostColumnsDialog
from gui.kit.messages import Button
from gui.pages.predict.check_view import Shown
from tests.populations import customers

JANUARY, FEBRUARY = (
    customers(1200, np.random.default_rng(month), extra_risk=0.3 * (month == 2)).assign(
        day=pd.Timestamp(2025, month, 1) + pd.to_timedelta(np.arange(1200) % 28, "D")
    )
    for month in (1, 2)
)


@pytest.fixture
def months(driver, tmp_path):
    for name, frame in (("january", JANUARY), ("february", FEBRUARY)):
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    driver.open(tmp_path / "january.csv", "y")
    driver.grow(max_leaves=5, pruning="none", min_leaf=100)
    return tmp_path / "january.csv", tmp_path / "february.csv"


def edit(driver, monkeypatch):
    """Cuts a branch back, and gives the leaf a note and a name. Returns its rule."""
    session = driver.session
    driver.page("Tree")
    session.select_node(int(np.flatnonzero(~session.shown_tree.is_leaf)[-1]))
    driver.answer(Button.No)  # keep all the rows
    driver.command("cut-back")
    monkeypatch.setattr(QInputDialog, "getText", lambda _, title, *more, **named: (f"My {title[:4]}", True))
    driver.command("note-node")
    driver.page("Segments")
    driver.command("name-segment")
    return RuleWriter(session.shown_tree).full_text(session.node)


def words(tree):
    return [(RuleWriter(tree).full_text(node), note, tree.name_of(node)) for node, note in tree.notes.items()]


def check_on(driver, path):
    driver.choose_file(path)
    driver.command("check-file")
    return driver.workspace.tabs.currentWidget().check


def choose(driver, choice, text):
    choice.setCurrentText(text)
    choice.activated.emit(choice.currentIndex())
    driver.settle()


def test_a_tree_edited_on_one_month_is_checked_on_the_next_and_refreshed_with_its_notes(driver, months, monkeypatch):
    session, rule = driver.session, edit(driver, monkeypatch)
    view, edited = check_on(driver, months[1]), session.run
    assert view.verdict.text().startswith("The tree no longer holds in full")
    assert f"My Name: {rule}" in [row[1] for row in view.table.cells()]
    assert sum(int(row[2].replace(",", "")) for row in view.table.cells()) == len(FEBRUARY)

    driver.click(view.refresh_button)
    run = session.run
    assert session.table.path == months[1] and [it.id for it in session.document.runs] == [edited.id, run.id]
    assert words(run.model) == [(rule, "My Note", "My Name")] and run.model.n_leaves == edited.model.n_leaves
    assert run.model.counts[0, 0] == (FEBRUARY["y"] == "left").sum() and run.validation.is_unseen
    assert driver.page("Tree").headline.verdict.text().startswith("Refreshed. ")

    session.select_node(int(run.model.leaves[0]))
    driver.answer(Button.Yes)  # hold out rows
    driver.command("grow-on")
    driver.choose_file(project := months[1].with_suffix(".coppice"))
    driver.command("save")
    reopened = load_project(project).run
    assert words(reopened.model) == [(rule, "My Note", "My Name")] and reopened.validation.method == "holdout"


def test_reload_offers_to_refresh_and_cancel_or_undo_change_nothing(driver, months, monkeypatch):
    session, rule = driver.session, edit(driver, monkeypatch)
    before = session.document
    pd.concat([JANUARY, FEBRUARY]).to_csv(months[0], index=False)
    driver.answer(Button.Cancel)
    driver.command("reload")
    assert (session.table, session.run) == (before.table, before.run)
    driver.answer(Button.Yes)
    driver.command("reload")
    assert words(session.run.model) == [(rule, "My Note", "My Name")]
    assert (session.run.model.rows[0], session.run.validation.n_rows) == (2400, 1200)
    driver.command("undo")
    assert (session.table, session.document.runs) == (before.table, before.runs)

    driver.answer(Button.No)
    driver.command("reload")
    assert not session.run.model.notes and not driver.window.menus["refresh-model"].isEnabled()
    session.select_run(session.document.runs[0])
    driver.command("refresh-model")
    assert words(session.run.model) == [(rule, "My Note", "My Name")] and session.run.validation.n_rows == 1200


def test_change_source_asks_what_a_split_column_is_called_and_keeps_all_if_it_is_gone(driver, months):
    session, before = driver.session, driver.session.document
    FEBRUARY.rename(columns={"spend": "cost"}).to_excel(workbook := months[1].with_suffix(".xlsx"), index=False)
    for answer in ("It is gone", "cost"):
        assert (session.table, session.run) == (before.table, before.run)
        driver.choose_file(workbook)
        driver.command("change-source")
        dialog = next(it for it in driver.window.findChildren(LostColumnsDialog) if it.isVisible())
        dialog.choices["spend"].setCurrentText(answer)
        driver.answer(Button.Yes)
        dialog.accept()
        driver.settle()
        assert ('needs "spend"' in driver.problem) == (answer != "cost")
    assert session.run.refreshed and session.run.model.n_leaves == before.run.model.n_leaves


@pytest.mark.filterwarnings("error:constrained_layout")
def test_by_period_or_column_as_a_chart_and_a_table_that_copy_and_save(driver, months):
    view = check_on(driver, months[1])
    choose(driver, view.views, Shown.PARTS)
    assert (view.by.currentText(), view.period.currentText(), len(view.table.rows)) == ("day", "Week", 5)
    choose(driver, view.period, "Day")
    assert len(view.table.rows) == len(numbers_of(view.chart.figure)) - 1 == 28
    choose(driver, view.by, "region")
    assert [row[-1].lower().count("rate high") for row in view.table.cells()] == [0, 0, 1]
    driver.click(view.copy_button)
    assert QApplication.clipboard().text().splitlines()[3].startswith(f"west\t{(FEBRUARY['region'] == 'west').sum()}\t")
    driver.choose_file(saved := months[1].with_name("check.xlsx"))
    driver.click(view.save)
    assert pd.ExcelFile(saved, engine="calamine").sheet_names == ["Parts", "Segments", "Columns", "Segments by part"]
    driver.choose_file(months[1])
    driver.click(view.save)
    assert driver.problem and len(pd.read_csv(months[1])) == len(FEBRUARY)

    choose(driver, view.views, Shown.CHART)
    assert len(numbers_of(view.chart.figure)) - 1 == driver.session.run.model.n_leaves
    driver.click(view.own)
    assert view.verdict.text() == "By region, no outcome stands out." and not view.refresh_button.isVisible()


def test_a_rule_wraps_and_is_never_cut_short_at_any_width(driver, months):
    table = check_on(driver, months[1]).table
    rule = next(place for place, field in enumerate(table.fields) if field.stretches)
    table.horizontalHeader().setSectionResizeMode(rule, QHeaderView.ResizeMode.Interactive)

    def picture(eliding):
        table.setTextElideMode(eliding)
        return table.viewport().grab().toImage()

    cut, heights = [], set()
    for width in range(150, 400, 3):
        table.setColumnWidth(rule, width)
        QApplication.processEvents()
        heights.add(table.verticalHeader().length())
        if picture(Qt.TextElideMode.ElideRight) != picture(Qt.TextElideMode.ElideNone):
            cut.append(width)
    assert len(heights) > 1 and not cut
