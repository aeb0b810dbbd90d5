"""Steering by hand, through the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from engine.model.conditions import describe_path
from engine.prepare.filters import RowFilter
from engine.prepare.roles import Role
from gui.kit.messages import Button
from gui.pages.tree.split_dialog import SplitDialog
from tests.gui.pages.tree_driver import click_card, click_row, rules_of
from tests.tables import sample

KEEP_ALL_ROWS, HOLD_OUT = Button.No, Button.Yes


def open_split(driver, page, column):
    driver.click(page.panel.split_button)
    (dialog,) = [it for it in page.findChildren(SplitDialog) if it.isVisible()]
    click_row(driver, dialog.columns, column)
    return dialog


def type_thresholds(driver, dialog, text):
    dialog.thresholds.selectAll()
    QTest.keyClicks(dialog.thresholds, text)
    driver.settle()


def move_category(driver, dialog, category, branch):
    click_row(driver, dialog.groups.grid, category)
    QTest.keyClicks(dialog.groups.grid, str(branch))
    driver.settle()


def from_bare_root(driver, name, answer=KEEP_ALL_ROWS):
    driver.open(name)
    driver.grow()
    page = driver.page("Tree")
    driver.answer(answer)
    driver.command("bare-root")
    assert driver.session.run.model.n_leaves == 1
    return page


def test_the_loans_tree_is_built_by_hand_and_undone(driver, session):
    page = from_bare_root(driver, "loans")
    driver.click(open_split(driver, page, "Home Owner").split_button)

    click_card(driver, page, "Home Owner is No")
    dialog = open_split(driver, page, "Marital Status")
    for category, branch in [("Single", 1), ("Divorced", 1), ("Married", 2)]:
        move_category(driver, dialog, category, branch)
    driver.click(dialog.split_button)

    click_card(driver, page, "Home Owner is No and (Marital Status is Divorced or Single)")
    dialog = open_split(driver, page, "Income")
    dialog.thresholds.selectAll()
    QTest.keyClicks(dialog.thresholds, "80")
    QTest.keyClick(dialog.thresholds, Qt.Key.Key_Return)  # before the preview is ready
    driver.settle()

    built = session.run
    assert rules_of(built.model) == {
        "Home Owner is Yes": "No",
        "Home Owner is No and Marital Status is Married": "No",
        "Home Owner is No and (Marital Status is Divorced or Single) and Income is 80 or less": "No",
        "Home Owner is No and (Marital Status is Divorced or Single) and Income is 81 or more": "Yes",
    }
    assert len(page.explorer.shown) == 7
    assert "Edited by hand. 100% right on its own training rows" in page.headline.verdict.text()
    assert len(driver.questions) == 1
    sizes = []
    for _ in range(3):
        driver.command("undo")
        sizes.append(page.explorer.tree.n_leaves)
    assert sizes == [3, 2, 1]
    for _ in range(3):
        driver.command("redo")
    assert page.explorer.tree is built.model
    assert len(driver.page("Segments").grid.rows) == 4


def test_bad_thresholds_and_groups_are_explained_and_change_nothing(driver, session):
    page = from_bare_root(driver, "loans")
    before, dialog = session.run, open_split(driver, page, "Income")
    for typed in ("lots", "9999"):
        type_thresholds(driver, dialog, typed)
        assert dialog.remark.property("role") == "problem"
        assert not dialog.split_button.isEnabled()
    type_thresholds(driver, dialog, "80; 100")
    assert [row[-1] for row in dialog.branches.cells()] == ["3", "4", "3"]
    click_row(driver, dialog.columns, "Home Owner")
    for category in ("No", "Yes"):
        move_category(driver, dialog, category, 1)
    assert not dialog.split_button.isEnabled()
    dialog.reject()
    assert session.run is before


def test_with_rows_held_out_an_edited_tree_is_scored_on_them(driver, session, tmp_path):
    penguins = sample("penguins").dropna()[["flipper_length_mm", "species"]]
    penguins.to_csv(tmp_path / "penguins.csv", index=False)
    page = from_bare_root(driver, tmp_path / "penguins.csv", HOLD_OUT)
    dialog = open_split(driver, page, "flipper length mm")
    type_thresholds(driver, dialog, "206")
    driver.click(dialog.split_button)
    run = session.run
    held = penguins.iloc[run.table_rows[run.held_out]]
    long = held.flipper_length_mm > 206
    assert run.model.rows[0] == 333 - len(held) == 250
    assert run.validation.score == pytest.approx((held.species == long.map({True: "Gentoo", False: "Adelie"})).mean())
    assert "held-out rows" in page.headline.verdict.text()
    click_card(driver, page, "flipper length mm is 207 or more")
    shown = {row[0]: int(row[-1].split()[0]) for row in page.panel.counts.cells()}
    assert {label: n for label, n in shown.items() if n} == held.species[long].value_counts().to_dict()


def test_a_note_keeps_the_score_and_a_cut_does_not(driver, session, monkeypatch):
    driver.open("penguins")
    grown, page = driver.grow(), driver.page("Tree")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>Ask</b> R&D", True))
    click_card(driver, page, describe_path(grown.model, 1))
    driver.click(page.panel.note_button)
    assert page.panel.note.text() == "<b>Ask</b> R&D"
    assert session.run.validation is grown.validation

    driver.answer(Button.Cancel)
    driver.command("cut-back")
    assert not session.run.edited
    driver.answer(KEEP_ALL_ROWS)
    driver.command("cut-back")
    assert session.run.model.is_leaf[1]
    assert "by hand" in page.panel.reason.text()
    assert "training rows" in page.headline.verdict.text()
    assert "unseen" not in page.headline.verdict.text()
    assert "%" not in page.size_bar.label.text()

    driver.click(page.panel.grow_button)
    assert session.run.model.column[1] == grown.model.column[1]
    assert session.run.model.notes == {1: "<b>Ask</b> R&D"}
    driver.click(page.headline.hold_out_button)
    assert session.run.validation.method == "holdout"
    assert driver.form.field("validation").currentText() == "Held-out rows"
    driver.command("undo")
    assert driver.form.field("validation").currentText() == "Cross-validation"
    driver.command("redo")


def test_either_delete_key_cuts_back_and_ctrl_d_shows_the_rows(driver, session):
    driver.open("play-tennis")
    driver.grow("id3")
    page = driver.page("Tree")
    for key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
        driver.answer(KEEP_ALL_ROWS)
        session.select_node(int((~session.run.model.is_leaf).nonzero()[0][-1]))
        n_leaves = session.run.model.n_leaves
        page.view.setFocus()
        QTest.keyClick(page.view, key)
        driver.settle()
        assert session.run.model.n_leaves == n_leaves - 1
    session.select_node(0)
    QTest.keyClick(page.view, Qt.Key.Key_D, Qt.KeyboardModifier.ControlModifier)
    driver.settle()
    assert driver.workspace.tabs.currentWidget().title == "Data" and session.run.model.n_leaves == 3


def test_the_cards_name_the_weight_and_the_filters(driver, session):
    driver.open("penguins")
    plan = session.plan.with_role(["year"], Role.WEIGHT).with_filter("sex", RowFilter("sex", ("male",)))
    session.set_plan(plan, "Weigh and filter")
    driver.grow(max_depth=1)
    line = driver.page("Tree").headline.rows_used
    assert line.isHidden()  # the slide's footnote has them
    driver.command("as-cards")
    assert line.isVisible() and 'sex is "male"' in line.text() and 'weighted by "year"' in line.text()
