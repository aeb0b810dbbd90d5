from PySide6.QtCore import QUrl

from gui.dialogs.manual import Manual
from tests.tables import ROOT


def test_help_opens_every_page_offline_and_follows_links(driver):
    driver.command("manual")
    manual = driver.window.findChild(Manual)
    assert manual.isVisible() and manual.contents.count() == len(list(ROOT.glob("docs/*.md")))
    assert manual.text.source().fileName() == "tutorial.md"
    manual.text.anchorClicked.emit(QUrl("settings.md#pruning"))
    assert manual.contents.currentItem().text() == "Settings" and "min_gain" in manual.text.toPlainText()
    assert manual.text.verticalScrollBar().value() > 0
    driver.command("glossary")
    assert manual.contents.currentItem().text() == "Glossary" and "Surrogate" in manual.text.toPlainText()
