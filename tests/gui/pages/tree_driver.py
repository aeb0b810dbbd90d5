"""Pointing at cards and at rows of tables, as a user does."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.model.conditions import describe_path
from engine.model.rules import leaf_rules


def rules_of(tree):
    return {rule.text: rule.prediction for rule in leaf_rules(tree)}


def click_card(driver, page, rule):
    (node,) = [it for it in page.explorer.shown if describe_path(page.explorer.tree, it) == rule]
    QTest.mouseClick(page.view, Qt.MouseButton.LeftButton, pos=page.view.node_rect(node).center().toPoint())
    driver.settle()
    assert driver.session.node == node


def click_row(driver, grid, start):
    """The first row whose first cell starts so."""
    index = grid.model().index(next(at for at, row in enumerate(grid.cells()) if row[0].startswith(start)), 0)
    grid.scrollTo(index)
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(index).center())
    driver.settle()
