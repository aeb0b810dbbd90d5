import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest

from gui.kit.numbers import PercentBox


@pytest.fixture(params=["en_US", "de_DE"])
def language(request):
    usual = QLocale()
    QLocale.setDefault(QLocale(request.param))
    yield
    QLocale.setDefault(usual)


def test_the_stopping_threshold_is_read_as_meant_or_asked_about(language, driver):
    driver.open("loans")
    for text in ("0,005", "0.005"):
        driver.fill("min_gain", "0.1")
        driver.fill("min_gain", text)
        assert driver.session.recipe.chosen["min_gain"] == 0.005
    driver.fill("min_gain", "1,500")
    assert driver.session.recipe.chosen["min_gain"] == 0.005 and not driver.workspace.side.can_grow


@pytest.mark.parametrize(("text", "value"), [("0,5", 0.5), ("0.5", 0.5), ("12,25%", 12.25), ("many", 40), ("150", 40)])
def test_a_percent_box_takes_either_decimal_mark(language, qtbot, text, value):
    qtbot.addWidget(box := PercentBox(0.01, 99.99))
    box.setValue(40)
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert box.value() == value
