"""The choice of a database, and a rule as a WHERE clause, through the window."""

import sqlite3
from contextlib import closing

from PySide6.QtWidgets import QApplication

from tests.gui.pages.tree_driver import click_row
from tests.tables import sample


def test_a_segment_copies_as_a_where_clause_and_the_database_is_remembered(driver, tmp_path):
    driver.open("penguins")
    tree = driver.grow("cart", max_depth=2).model
    page = driver.page("Segments")
    driver.window.menus.refresh()
    assert not driver.window.menus["copy-where"].isEnabled()
    click_row(driver, page.grid, "2")
    driver.command("copy-where")
    with closing(sqlite3.connect(":memory:")) as database:
        sample("penguins").to_sql("data", database)
        (n_rows,) = database.execute(f"SELECT COUNT(*) FROM data {QApplication.clipboard().text()}").fetchone()
    assert tree.leaf_number[driver.session.node] == 2 and n_rows == tree.rows[driver.session.node]

    next(it for it in page.where_menu.actions() if it.text() == "SQL Server").trigger()
    driver.settle()
    assert "[flipper_length_mm]" in QApplication.clipboard().text()

    driver.grow(ensemble="forest", n_trees=3)
    driver.session.select_node(1)
    driver.command("copy-where")
    assert QApplication.clipboard().text().startswith("-- This is a rule of one member")
    driver.choose_file(path := tmp_path / "forest.sql")
    dialog = driver.export_dialog(".sql")
    assert dialog.database.currentText() == "SQL Server"
    dialog.database.setCurrentText("BigQuery")
    driver.click(dialog.save_button)
    assert "an ensemble of 3 trees" in path.read_text("utf-8") and "FLOAT64" in path.read_text("utf-8")
