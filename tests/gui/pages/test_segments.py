"""The Segments tab."""

import pandas as pd
import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog

from engine.project.revising import with_focus
from gui.pages.segments.additions import ProfitDialog
from tests.gui.pages.tree_driver import click_row


@pytest.fixture
def page(driver, tmp_path):
    """Plan A has 3,288 rows, of which 1,233 churn. Plan B has 1,000, of which 12 do."""
    churn = ["yes"] * 1233 + ["no"] * 3043 + ["yes"] * 12
    frame = pd.DataFrame({"plan": ["A"] * 3288 + ["B"] * 1000, "fee": ["$10", "$30"] * 2144, "churn": churn})
    frame.to_csv(tmp_path / "plans.csv", index=False)
    driver.open(tmp_path / "plans.csv", "churn")
    driver.grow("cart", max_depth=1, pruning="none")
    return driver.page("Segments")


@pytest.fixture
def german():
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(before)


def pasted():
    titles, *rows = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    return [dict(zip(titles, row, strict=False)) for row in rows]


def shown(page, title):
    column = [" ".join(field.title.split()) for field in page.grid.fields].index(title)
    return [row[column] for row in page.grid.cells()]


def test_copy_all_gives_full_values_in_the_systems_format(driver, page, request):
    assert shown(page, "Rows") == ["3,288", "1,000"] and shown(page, "Rate") == ["38%", "1%"]
    driver.click(page.copy_button)
    assert [(row["Rows"], row["Rate"]) for row in pasted()] == [("3288", "0.375"), ("1000", "0.012")]
    request.getfixturevalue("german")
    driver.click(page.copy_button)
    assert [(row["Rows"], row["Rate"]) for row in pasted()] == [("3288", "0,375"), ("1000", "0,012")]
    QTest.keyClick(page.views, Qt.Key.Key_Down)
    driver.settle()
    page.chart.copy_numbers()
    driver.settle()
    assert [row["Cumulative captured"][:6] for row in pasted()] == ["0,9903", "1"]


def test_a_name_a_measure_and_a_profit_are_added_saved_and_undone(driver, session, page, tmp_path, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>Old</b> plan", True))
    assert not page.name_button.isEnabled()
    click_row(driver, page.grid, "1")
    driver.command("name-segment")
    page.columns_menu.list_choices()
    (fee,) = page.columns_menu.measures["mean"].actions()
    fee.trigger()
    driver.click(page.profit_button)
    form = (dialog := page.findChild(ProfitDialog)).form
    for name, text in (("value_per_hit", "100"), ("cost_per_row", "2.5")):
        form.editors[name].widget.setText(text)
    dialog.accept()
    driver.settle()
    assert shown(page, "Mean fee") == ["$20", "$20"] and page.summary.text().startswith("Stop after segment 1: 77%")
    driver.choose_file(tmp_path / "segments.csv")
    driver.click(page.save_button)
    top = pd.read_csv(tmp_path / "segments.csv").iloc[0]
    assert (top["Name"], top["Mean fee"], top["Splits"]) == ("<b>Old</b> plan", 20, "Steady")
    assert top["Profit"] == pytest.approx(3288 * (37.5 - 2.5), rel=0.01)
    driver.choose_file(tmp_path / "plans.csv")
    driver.click(page.save_button)
    assert "rows come from" in driver.problem
    for _ in range(3):
        session.undo()
    driver.settle()
    assert not session.run.model.names and not {"Profit", "Mean fee"} & {field.title for field in page.grid.fields}


def test_it_follows_the_class_of_interest_and_lists_an_ensembles_tenths(driver, session, page):
    session.update_run(with_focus(session.run, "no"), "Look for no")
    driver.settle()
    assert shown(page, "Rate") == ["99%", "62%"]
    driver.grow("cart", "forest", n_trees=3)
    assert shown(page, "Tenth") == [str(number) for number in range(1, 11)]
