"""The lines above the table: how the file was read, and which rows are on show."""

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from engine.base.wording import count
from engine.reading.table import Table
from gui.kit import ElidedLabel, having, plain_label, plain_tooltip, set_role
from gui.kit.editors import Choice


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
        told = " ".join(dict.fromkeys([*left_out, *table.notes]))
        checks = f"{count(len(table.doubts), 'thing')} to check. {' '.join(table.doubts)}"
        self.say((checks if table.doubts else f"Read {table.size_text.replace(' ·', ' and')}. {told}")[:1500])
        set_role(self.label, "warning" if table.doubts else "muted")
        self.sheet.clear()
        self.sheet.addItems(table.sheets)
        self.sheet.setCurrentIndex(self.sheet.findText(table.decided.get("sheet", "")))
        for widget in (self.sheet, self._sheet_label):
            widget.setVisible(len(table.sheets) > 1 and table.path is not None)
