"""The lines above the table: how the file was read, and which rows are on show."""

from itertools import zip_longest

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.base.wording import count
from engine.reading.receipt import OtherReading
from engine.reading.table import Table
from gui.kit import ElidedLabel, having, plain_label, plain_tooltip, set_role
from gui.kit.editors import Choice

_MOST_OFFERED = 3


class Line(QWidget):
    """A sentence, and a link that acts on it."""

    def __init__(self, action: str) -> None:
        super().__init__()
        self.label, self.link = ElidedLabel(), QPushButton(action)
        set_role(self.link, "link")
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(10, 4, 10, 4)
        self.row.addWidget(self.label, 1)
        self.row.addWidget(self.link)

    def say(self, text: str) -> None:
        having(self.label, text=text, toolTip=plain_tooltip(text))
        self.setVisible(bool(text))


class ReceiptLine(Line):
    def __init__(self) -> None:
        super().__init__("Import details…")
        self.link.setToolTip("See all that was decided about the file, and change it")
        self.sheet = having(Choice(), accessibleName="Sheet", minimumContentsLength=14)
        self._sheet_label = plain_label("Sheet")
        self.row.insertWidget(0, self._sheet_label)
        self.row.insertWidget(1, self.sheet)

    def show_table(self, table: Table) -> None:
        left_out = [note for note in table.notes if note.startswith("Left out")]
        offered = _offered(table)
        told = " ".join(note for note in dict.fromkeys([*left_out, *table.notes]) if note not in offered)
        others = " ".join(doubt for doubt in table.doubts if doubt not in offered)
        checks = f"{count(len(table.doubts), 'thing')} to check. {others}"
        self.say((checks if others else f"Read {table.size_text.replace(' ·', ' and')}. {told}")[:1500])
        set_role(self.label, "warning" if others else "muted")
        self.label.updateGeometry()
        self.sheet.clear()
        self.sheet.addItems(table.sheets)
        self.sheet.setCurrentIndex(self.sheet.findText(table.decided.get("sheet", "")))
        for widget in (self.sheet, self._sheet_label):
            widget.setVisible(len(table.sheets) > 1 and table.path is not None)


class OtherReadings(QWidget):
    """The first doubts that one click settles the other way, each on a line with its link."""

    chosen = Signal(str, object)
    """An option's name and value."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = [Line("") for _ in range(_MOST_OFFERED)]
        self._readings: list[OtherReading] = []
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for line in self.lines:
            line.row.setContentsMargins(10, 0, 10, 4)
            set_role(line.label, "warning")
            line.link.clicked.connect(self._choose)
            column.addWidget(line)

    def show_table(self, table: Table) -> None:
        offered = _offered(table)
        self._readings = list(offered.values())
        for line, doubt in zip_longest(self.lines, offered):
            line.say(doubt or "")
            line.link.setText(offered[doubt].title.replace("&", "&&") if doubt else "")

    def _choose(self) -> None:
        reading = next(it for line, it in zip(self.lines, self._readings, strict=False) if line.link is self.sender())
        self.chosen.emit(reading.option, reading.value)


def _offered(table: Table) -> dict[str, OtherReading]:
    can_read = table.path is not None or table.pasted is not None
    return dict(list(table.other_readings.items())[: _MOST_OFFERED * can_read])
