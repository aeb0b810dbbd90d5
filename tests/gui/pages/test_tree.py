"""Exploring and exporting on the Tree tab, and its link with the Segments tab."""

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog

from engine.drawing.tree.layout import Direction
from engine.learn import training
from engine.prepare.roles import Role
from engine.project.exporting import export_run
from gui.pages.tree.export_dialog import TreeDialog
from tests.export.test_pictures import svg_texts
from tests.gui.pages.tree_driver import click_card, click_row
from tests.random_trees import AWKWARD
from tests.tables import sample

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


def grown(driver, name, base="cart", as_cards=False, **settings):
    driver.open(name)
    driver.grow(base, **settings)
    page = driver.page("Tree")
    if as_cards:
        driver.command("as-cards")
    return page


def large_tree(driver):
    driver.open("penguins")
    driver.session.set_plan(driver.session.plan.with_role(("bill_length_mm", "island"), Role.IGNORED), "Leave out")
    driver.grow(pruning="none", min_leaf=1)
    return driver.page("Tree")


def press(driver, widget, *keys):
    for key in keys:
        QTest.keyClick(widget, key)
    driver.settle()


def is_in_view(view, node):
    return QRectF(view.rect()).contains(view.node_rect(node))


def test_the_panel_shows_the_textbook_gains_and_leads_to_the_rows(driver, session):
    page = grown(driver, "play-tennis", "id3")
    gains = [(split.split(",")[0].split()[0], gain) for split, gain in page.panel.candidates.cells()]
    assert gains == [("Outlook", "0.2467"), ("Humidity", "0.1518"), ("Wind", "0.0481"), ("Temperature", "0.0292")]
    assert page.panel.counts.cells() == [["Yes", "9 · 64%"], ["No", "5 · 36%"]]
    click_row(driver, page.panel.candidates, "Wind")
    assert "Wind" in page.panel.chart.accessibleName()
    assert page.panel.chart.figure is not None

    click_card(driver, page, "Outlook is Overcast")
    assert page.panel.rule.text() == "Outlook is Overcast"
    assert page.panel.reason.text() == "All its rows have the same outcome."
    asked = []
    session.rows_requested.connect(lambda positions, title: asked.append(positions.tolist()))
    driver.click(page.panel.rows_button)
    assert asked == [sample("play-tennis").query("Outlook == 'Overcast'").index.tolist()]


def test_keyboard_mouse_and_find_move_about_a_large_tree(driver, session):
    page = large_tree(driver)
    view, tree = page.view, session.run.model
    assert view.window().focusWidget() is view
    assert view.zoom >= 1
    assert view.scene.layout.stubs
    assert all(is_in_view(view, node) for node in page.explorer.shown)
    assert view.minimap.isHidden()

    press(driver, view, Key.Key_Down, Key.Key_Right)
    assert session.node == 2
    press(driver, view, Key.Key_Up, Key.Key_Return)
    assert page.explorer.shown == {0}
    QTest.mouseClick(view, LEFT, pos=view.item_rect(1).center().toPoint())
    assert page.explorer.shown == {0, 1, 2}

    point, still = view.node_rect(2).center(), QPoint()
    none = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase)
    zoom = view.zoom
    QApplication.sendEvent(view, QWheelEvent(point, point, still, QPoint(0, 240), *none, False))
    assert view.zoom > zoom
    assert (view.node_rect(2).center() - point).manhattanLength() < 0.01
    QTest.mousePress(view, LEFT, pos=QPoint(5, 5))
    QTest.mouseMove(view, QPoint(45, 35))
    QTest.mouseRelease(view, LEFT, pos=QPoint(45, 35))
    assert (view.node_rect(2).center() - point).toPoint() == QPoint(40, 30)

    deepest = tree.n_nodes - 1
    QTest.keyClicks(page.find_field, f"leaf {tree.leaf_number[deepest]}")
    assert session.node == deepest
    assert is_in_view(view, deepest)
    assert page.find_field.tally == "1 of 1"
    assert not view.minimap.isHidden()
    driver.command("left-to-right")
    assert view.scene.layout.direction is Direction.RIGHT
    assert is_in_view(view, deepest)
    driver.click(page.fit_button)
    assert all(is_in_view(view, node) for node in page.explorer.shown)


def test_the_tree_stays_in_view_when_it_folds_or_shrinks_after_a_far_scroll(driver, session):
    page = large_tree(driver)
    view = page.view
    for change in (lambda: press(driver, view, Key.Key_Return), lambda: page.size_bar.slider.setValue(1)):
        driver.command("unfold-all")
        view.zoom_by(3)
        view.pan(QPointF(-1e7, -1e7))
        change()
        driver.settle()
        assert is_in_view(view, 0)


def test_the_slider_resizes_without_training_and_is_one_step_to_undo(driver, session, monkeypatch):
    page = grown(driver, "penguins")
    before, slider = session.run, page.size_bar.slider
    monkeypatch.setattr(training, "fit", lambda *_: pytest.fail("it trained"))
    scores = []
    for step in range(3):
        slider.setValue(step)
        driver.settle()
        assert page.view.scene.layout.card_cache.tree.n_leaves == before.sizes.n_leaves[step]
        scores.append(session.run.validation.score)
        assert f"{scores[-1]:.1%}" in page.size_bar.label.text()
    assert scores[0] == pytest.approx(152 / 344)
    assert scores == sorted(scores)
    driver.command("undo")
    assert page.explorer.tree is before.model
    assert slider.value() == before.step


def test_the_last_of_many_quick_changes_is_shown_and_stale_cards_do_not_respond(driver, session):
    page = grown(driver, "penguins")
    deepest = page.view.node_rect(max(page.explorer.shown)).center().toPoint()
    for step in (3, 0, 2, 1):
        page.size_bar.slider.setValue(step)
    QTest.mouseClick(page.view, LEFT, pos=deepest)
    assert session.node == 0
    driver.settle()
    assert page.view.scene.layout.card_cache.tree is session.run.model
    assert page.explorer.shown == {0, 1, 2}


def test_rules_and_tree_follow_each_other(driver, session):
    page = grown(driver, "play-tennis", "id3")
    click_card(driver, page, "Outlook is Sunny")
    rules = driver.page("Segments")
    selected = rules.grid.cells(rules.grid.selected_rows)
    assert [row[1].startswith("Outlook is Sunny and") for row in selected] == [True, True]
    click_row(driver, rules.grid, "1")
    assert session.shown_tree.leaf_number[session.node] == 1
    assert rules.grid.cells(rules.grid.selected_rows)[0][:4] == ["1", "Outlook is Overcast", "4", "0%"]
    rules.grid.horizontalHeader().setSortIndicator(2, Qt.SortOrder.AscendingOrder)
    assert [row[2] for row in rules.grid.cells()] == ["2", "2", "3", "3", "4"]
    QTest.keyClicks(rules.filter, "rain yes")
    assert [row[1] for row in rules.grid.cells()] == ["Outlook is Rain and Wind is Light"]
    click_row(driver, rules.grid, "")
    press(driver, rules.grid, Key.Key_Return)
    assert page.isVisible()
    assert page.panel.rule.text() == "Outlook is Rain\nand Wind is Light"
    driver.page("Segments")
    press(driver, rules.views, Key.Key_End)
    assert [row[0] for row in rules.grid.cells()] == ["No", "No", "Yes", "Yes", "Yes"]


def test_awkward_classes_stay_text_in_the_panel_the_menu_and_the_clipboard(driver, session, tmp_path, monkeypatch):
    pd.DataFrame({"kind": list("abcdefghi") * 5, "y": AWKWARD * 5}).to_csv(tmp_path / "odd.csv", index=False)
    driver.open(tmp_path / "odd.csv", "y")
    driver.grow("id3")
    page = driver.page("Tree")
    assert {row[0] for row in page.panel.counts.cells()} == set(AWKWARD)
    page.colour_menu.list_classes()
    swatches = {action.text(): action for action in page.colour_menu.swatches.actions()}
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor("#123456"))
    swatches["R&&D"].trigger()
    driver.command("as-cards")
    assert page.view.scene.colouring.palette[session.shown_tree.schema.classes.index("R&D")] == "#123456"
    page.colour_menu.rates.actions()[2].trigger()
    driver.settle()
    assert page.view.scene.colouring.rate_of == 2
    driver.click(driver.page("Segments").copy_button)
    pasted = {line.split("\t")[2] for line in QApplication.clipboard().text().splitlines()[1:10]}
    assert pasted == {"'=1+1" if label == "=1+1" else label for label in AWKWARD}


def test_the_dialog_saves_and_copies_what_it_previews(driver, session, tmp_path):
    page = grown(driver, "play-tennis", "id3")

    def opened(command):
        driver.command(command)
        return next(it for it in page.findChildren(TreeDialog) if it.isVisible())

    driver.choose_file(tmp_path / "window.svg")
    driver.click(opened("export-picture").save_button)
    export_run(session.document, tmp_path / "engine.svg")
    assert (tmp_path / "window.svg").read_bytes() == (tmp_path / "engine.svg").read_bytes()

    click_card(driver, page, "Outlook is Rain")
    dialog = opened("export-subtree")
    dialog.words["title"].selectAll()
    QTest.keyClicks(dialog.words["title"], "Rain")
    driver.choose_file(tmp_path / "absent" / "rain.svg")
    driver.click(dialog.save_button)
    assert "folder does not exist" in dialog.problem.text()
    driver.choose_file(tmp_path / "rain.svg")
    dialog.words["title"].setFocus()
    press(driver, dialog.words["title"], Key.Key_Return)
    words = [text for text, _ in svg_texts((tmp_path / "rain.svg").read_bytes())]
    assert {"Rain", "Light"} <= set(words)
    assert "is Sunny" not in words

    dialog = opened("export-picture")
    dialog.change("page", "letter_portrait")
    dialog.change("dpi", 50)
    driver.settle()
    assert dialog.preview.image.height() > dialog.preview.image.width()
    driver.click(dialog.copy_button)
    assert QApplication.clipboard().image().size().toTuple() == (425, 550)


def test_a_lit_path_is_unfolded_and_escape_puts_it_out(driver, session):
    page = grown(driver, "play-tennis", "id3")
    page.explorer.toggle(0)
    path = session.shown_tree.lineage(7)
    session.light_path(path, reveal=True)
    assert all(is_in_view(page.view, node) for node in path)
    press(driver, page.view, Key.Key_Escape)
    assert session.lit_path == ()


def test_an_ensemble_shows_its_members_and_cannot_be_steered(driver, session):
    driver.open("play-tennis")
    run, page = driver.grow(ensemble="bagging", n_trees=3), driver.page("Tree")
    page.headline.member.setValue(3)
    driver.settle()
    assert page.explorer.tree is run.model.members[2]
    assert not page.panel.split_button.isEnabled()
    assert page.size_bar.isHidden()
    segments = driver.page("Segments")
    for _ in range(2):
        press(driver, segments.views, Key.Key_Down)
    assert "Tree 3" in segments.summary.text()


def test_a_project_reopens_as_it_was_being_looked_at(driver, session, tmp_path):
    page = grown(driver, "play-tennis", "id3")
    driver.command("left-to-right")
    page.explorer.toggle(2)
    shown = page.explorer.shown
    driver.choose_file(tmp_path / "tennis.coppice")
    driver.command("save")
    driver.command("left-to-right")
    driver.command("fold-to-fit")
    driver.open(tmp_path / "tennis.coppice")
    assert (page.explorer.direction, page.explorer.shown) == (Direction.RIGHT, shown)
