"""Cells that are copied for a spreadsheet stay text."""

import csv
import io

import pandas as pd
from PySide6.QtWidgets import QApplication

from gui.kit.grid import Field, pasteable
from gui.tables.frame_view import FrameView

TEXTS = ["=1+1", "\t=1+1", "@a", "plain"]
PASTED = [["'-name"], ["'=1+1"], ["'\t=1+1"], ["'@a"], ["plain"]]


def cells_in(text):
    return list(csv.reader(io.StringIO(text), "excel-tab"))


def test_from_a_grid():
    assert cells_in(pasteable([Field("-name", TEXTS.__getitem__)], range(len(TEXTS)))) == PASTED


def test_from_a_table_of_data(qtbot):
    qtbot.addWidget(view := FrameView("Rows"))
    view.show_frame(pd.DataFrame({"-name": TEXTS}))
    view.selectAll()
    view.copy()
    assert cells_in(QApplication.clipboard().text()) == PASTED
