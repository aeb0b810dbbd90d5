"""How a view places three charts."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QWidget


def one_beside_two(charts: Sequence[QWidget]) -> QGridLayout:
    """The first comes out about square."""
    grid = QGridLayout()
    grid.addWidget(charts[0], 0, 0, 2, 1)
    for place, chart in enumerate(charts[1:]):
        grid.addWidget(chart, place, 1)
        grid.setRowStretch(place, 1)
        grid.setColumnStretch(place, 1)
    return grid
