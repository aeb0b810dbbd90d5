"""From a table to a slide, through the window."""

from pathlib import Path

import numpy as np
import pandas as pd
from pptx import Presentation
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

import engine
from engine.drawing.slide.elements import Panel
from engine.evaluate.validation_plan import ValidationPlan
from gui.kit.messages import Button
from gui.pages.tree.export_dialog import TreeDialog
from tests.export.test_pictures import svg_texts
from tests.gui.pages.test_tree_steering import move_category, open_split, type_thresholds
from tests.loans import LOANS


def grown_loans(driver, tmp_path, **choices):
    LOANS.to_csv(tmp_path / "loans.csv", index=False)
    driver.open(tmp_path / "loans.csv", "y")
    driver.grow("guided", **choices)
    return driver.page("Tree")


def on_slide(page):
    return {it.name: it.text for it in page.view.scene.slide.elements if isinstance(it, Panel)}


def export_dialog(driver, page):
    driver.click(page.export_button)
    return next(it for it in page.findChildren(TreeDialog) if it.isVisible())


def retype(driver, field, text):
    field.selectAll()
    QTest.keyClicks(field, text)
    driver.settle()


def test_open_explain_grow_export(driver, session, tmp_path, monkeypatch):
    LOANS.to_csv(tmp_path / "loans.csv", index=False)
    driver.open(tmp_path / "loans.csv", "y")
    driver.click(driver.workspace.side.grow_button)
    page = driver.workspace.tabs.currentWidget()
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda _, title, name, *rest: (str(tmp_path / Path(name).name), "")
    )
    driver.click(export_dialog(driver, page).slides_button)
    title = Presentation(tmp_path / "y tree.pptx").slides[0].shapes.title.text
    assert title == on_slide(page)["Title"] and "of loans and" in title
    tree, view = session.run.model, page.view
    assert all(QRectF(view.rect()).contains(view.node_rect(node)) for node in range(tree.n_nodes))
    in_the_last_row = QPointF(view.width() - 40, view.node_rect(tree.leaves[-1]).center().y())
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=in_the_last_row.toPoint())
    driver.settle()
    assert page.panel.heading.text().endswith(f" {tree.n_leaves}")
    QTest.keyClick(view, Qt.Key.Key_Left)
    assert session.node == tree.parent[tree.leaves[-1]]


def test_the_users_wording_is_kept_through_save_and_reopen(driver, session, tmp_path):
    page = grown_loans(driver, tmp_path)
    driver.choose_file(tmp_path / "loans.coppice")
    driver.command("save")
    dialog = export_dialog(driver, page)
    retype(driver, dialog.words["unit"], "mortgages")
    retype(driver, dialog.words["cases"], "the defaults")
    assert "of mortgages and" in dialog.words["title"].text() and dialog.words["title"].text().endswith("the defaults")
    retype(driver, dialog.words["title"], "R&D <b>risk</b>")
    dialog.reject()
    driver.settle()
    assert on_slide(page)["Title"] == "R&D <b>risk</b>" and driver.window.isWindowModified()
    driver.command("save")
    driver.open("play-tennis")
    driver.open(tmp_path / "loans.coppice")
    assert on_slide(page)["Title"] == "R&D <b>risk</b>" and "1,500 mortgages" in on_slide(page)["Subtitle"]
    engine.load(tmp_path / "loans.coppice").export(tmp_path / "slide.svg")
    assert "R&D <b>risk</b>" in dict(svg_texts((tmp_path / "slide.svg").read_bytes()))
    driver.grow("guided", max_leaves=3)  # another model has other figures, but the same words
    assert "of mortgages and" in on_slide(page)["Title"]


def test_cards_are_the_other_layout_and_show_what_is_chosen(driver, session, tmp_path):
    page = grown_loans(driver, tmp_path)
    driver.command("as-cards")
    page.look_menu.list_choices()
    next(it for it in page.look_menu.cards.actions() if it.text() == "Each class's rows").trigger()
    driver.settle()
    words = {words.text for line in page.view.scene.layout.cards[0].figures for words in line}
    assert {"bad", f"{(LOANS.y == 'bad').sum():,}"} <= words
    assert export_dialog(driver, page).options.card == "classes"


def test_after_a_holdout_the_counts_can_be_shown_on_all_rows(driver, session, tmp_path):
    page = grown_loans(driver, tmp_path, validation=ValidationPlan(validation="holdout"))
    run = session.run
    assert "of 1,125 loans" in on_slide(page)["Subtitle"] and "leave out the 375 rows" in on_slide(page)["Footnote"]
    assert driver.page("Segments").table.rates.rows.sum() == 1125
    driver.page("Tree")
    page.look_menu.list_choices()
    page.look_menu.actions()[-1].trigger()
    driver.settle()
    assert "of 1,500 loans" in on_slide(page)["Subtitle"] and "include the 375 rows" in on_slide(page)["Footnote"]
    numbers = run.model.leaf_number[run.model.ends(run.data.matrix(run.table_rows))]
    for number, rows in LOANS.groupby(pd.Series(numbers)):
        assert on_slide(page)[f"Loans of segment {number}"] == f"{len(rows):,}"
        assert on_slide(page)[f"Bad of segment {number}"] == f"{(rows.y == 'bad').mean():.0%}"
    table = driver.page("Segments").table
    assert table.rates.rows.tolist() == np.bincount(numbers)[table.numbers].tolist()
    assert table.held_out.rows.sum() == 375 and "the held-out ones together" in table.caption
    assert session.run is run


def test_a_threshold_and_blanks_move_and_the_guided_subtree_stays(driver, session, tmp_path):
    page = grown_loans(driver, tmp_path)
    before = session.run.model
    driver.answer(Button.No)
    dialog = open_split(driver, page, "rate")
    assert dialog.chart.figure.axes[0].get_ylabel() == "Rate of bad"
    type_thresholds(driver, dialog, "14.9")
    dialog.blanks.setFocus()
    QTest.keyClick(dialog.blanks, Qt.Key.Key_Home)
    QTest.keyClick(dialog.blanks, Qt.Key.Key_Down)
    driver.settle()
    assert dialog.blanks.currentText() == "with 14.9 or less" and "is kept" in dialog.remark.text()
    driver.click(dialog.split_button)
    after = session.run.model
    assert after.column.tolist() == before.column.tolist() and after.rows[1] == (LOANS.rate > 14.9).sum()
    assert page.explorer.shows_slide and "edited by hand" in on_slide(page)["Footnote"]

    dialog = open_split(driver, page, "region")
    for category, branch in [("north", 1), ("south", 1), ("west", 2), ("(missing)", 3)]:
        move_category(driver, dialog, category, branch)
    driver.click(dialog.split_button)
    assert session.run.model.rows[2:].tolist() == [(LOANS.region == "west").sum(), LOANS.region.isna().sum()]


def test_a_tree_too_large_for_a_slide_is_one_click_from_one_that_fits(driver, session):
    driver.open("churn")
    large = driver.grow("cart", pruning="none")
    page = driver.page("Tree")
    assert not page.explorer.shows_slide
    driver.click(page.headline.smaller_button)
    assert page.explorer.shows_slide and page.headline.smaller_button.isHidden()
    assert 1 < session.run.model.n_leaves <= 12 and not session.run.validation.picks
    assert session.document.runs[0].model is large.model


def test_a_column_is_left_out_from_its_split(driver, session, tmp_path):
    page = grown_loans(driver, tmp_path)
    first = session.run
    name = first.model.schema.columns[first.model.column[0]].name
    driver.click(page.panel.leave_out_button)
    assert name not in [it.name for it in session.run.model.schema.columns]
    assert name in session.plan.role_settings.ignore
    assert session.run.recipe.method == "guided" and len(session.document.runs) == 2
    session.select_run(first)
    driver.settle()
    assert page.panel.leave_out_button.isHidden()  # it is left out already
