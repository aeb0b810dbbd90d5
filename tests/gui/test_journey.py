"""From a file to a tree, a forest and a picture, through the window's own controls."""

from xml.etree import ElementTree

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.dialogs.picture import PictureDialog
from resources import SAMPLES


def export_picture(driver, path):
    driver.command("export-picture")
    dialog = next(dialog for dialog in driver.window.findChildren(PictureDialog) if dialog.isVisible())
    assert not dialog.preview.image.isNull()
    driver.choose_file(path)
    driver.click(dialog.save_button)


def test_churn_goes_from_file_to_tree_to_forest_to_picture(driver, tmp_path):
    window, session, side = driver.window, driver.session, driver.workspace.side
    driver.choose_file(SAMPLES["churn"].path)
    driver.click(window.start.open_button)
    assert window.status.summary.text() == "churn.csv · 5,000 rows · 20 columns"

    driver.fill("target", "churn")
    for name, text in [("base", "CART"), ("criterion", "Entropy"), ("min_gain", "0.01"), ("max_depth", "5")]:
        driver.fill(name, text)
    driver.click(side.grow_button)
    tree = session.run
    assert driver.workspace.tabs.currentWidget().title == "Tree"
    assert tree.model.criterion == "entropy" and tree.model.depth.max() <= 5
    assert tree.validation.baseline_score == (pd.read_csv(SAMPLES["churn"].path)["churn"] == "no").mean()
    assert tree.validation.is_unseen and tree.validation.score > 0.93

    for name, text in [("ensemble", "Random forest"), ("n_trees", "10"), ("max_depth", ""), ("rule", "Product")]:
        driver.fill(name, text)
    driver.click(side.grow_button)
    driver.page("Combiner")
    assert (len(session.run.model.members), session.run.model.rule) == (10, "product")
    assert session.run.validation.score > tree.validation.baseline_score + 0.02 and side.models.count() == 2

    first = side.models.visualItemRect(side.models.item(0)).center()
    QTest.mouseClick(side.models.viewport(), Qt.MouseButton.LeftButton, pos=first)
    export_picture(driver, tmp_path / "tree.svg")
    words = " ".join(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())
    assert "5,000" in words and tree.model.schema.columns[tree.model.column[0]].title in words
    assert not driver.problem
