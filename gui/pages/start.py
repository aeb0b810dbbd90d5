"""What the window shows before a table is open. It imports nothing heavy, so that it appears at once."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from gui.kit import ElidedLabel, having, plain_label, plain_tooltip, set_role
from gui.kit.memory import recent_files
from resources import ICON, SAMPLES, SampleTable

_WIDTH = 900
_MOST_RECENT = 5


class StartPage(QWidget):
    browse_requested = Signal()
    paste_requested = Signal()
    file_chosen = Signal(object)
    sample_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.drop_zone = self._drop_zone()
        self.sample_buttons = {name: self._sample_button(sample) for name, sample in SAMPLES.items()}
        self.recent_buttons: list[QPushButton] = []
        self._recent = having(QVBoxLayout(), spacing=0)
        self._no_recent = plain_label("Files that you open will be listed here.", "muted", wrap=True)
        self._recent.addWidget(self._no_recent)
        samples = having(QGridLayout(), spacing=10)
        for place, button in enumerate(self.sample_buttons.values()):
            samples.addWidget(button, *divmod(place, 2))

        content = QWidget(maximumWidth=_WIDTH)
        grid = having(QGridLayout(content), horizontalSpacing=28, verticalSpacing=8)
        grid.addLayout(_masthead(), 0, 0, 1, 2)
        grid.setRowMinimumHeight(1, 6)
        grid.addWidget(self.drop_zone, 2, 0, 1, 2)
        grid.setRowMinimumHeight(3, 6)
        grid.addWidget(plain_label("Or grow a tree from a sample", "section"), 4, 0)
        grid.addLayout(samples, 5, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(plain_label("Recent", "section"), 4, 1)
        grid.addLayout(self._recent, 5, 1, Qt.AlignmentFlag.AlignTop)
        grid.setColumnStretch(0, 5)
        grid.setColumnStretch(1, 2)
        centred = QGridLayout(self)
        centred.addWidget(content, 1, 1)
        centred.setColumnStretch(1, 100)
        for edge, stretch in ((0, 2), (2, 3)):
            centred.setColumnStretch(edge, 1)
            centred.setRowStretch(edge, stretch)

    def show_hovering(self, hovering: bool) -> None:
        set_role(self.drop_zone, "active" if hovering else "")

    def show_recent(self) -> None:
        for button in self.recent_buttons:
            button.hide()
            button.deleteLater()
        self.recent_buttons = [self._recent_button(path) for path in recent_files()[:_MOST_RECENT]]
        for button in self.recent_buttons:
            self._recent.addWidget(button)
        self._no_recent.setHidden(bool(self.recent_buttons))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste_requested.emit()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.show_recent()
        self.open_button.setFocus()

    def _drop_zone(self) -> QFrame:
        self.open_button = having(QPushButton("Open a file…"), minimumHeight=34, minimumWidth=140, autoDefault=True)
        set_role(self.open_button, "primary")
        self.open_button.clicked.connect(self.browse_requested)
        self.paste_button = having(QPushButton("Paste cells"), minimumHeight=34, minimumWidth=140, autoDefault=True)
        self.paste_button.setToolTip(plain_tooltip("Copy a range in your spreadsheet, with its header row, first."))
        self.paste_button.clicked.connect(self.paste_requested)
        buttons = having(QHBoxLayout(), spacing=10)
        buttons.addWidget(self.open_button)
        buttons.addWidget(self.paste_button)
        buttons.setAlignment(Qt.AlignmentFlag.AlignCenter)
        zone = having(QFrame(), objectName="dropZone")
        layout = having(QVBoxLayout(zone), spacing=8)
        layout.setContentsMargins(24, 30, 24, 30)
        formats = "Excel, CSV, OpenDocument, Parquet, SPSS, Stata or SAS. It never leaves this computer."
        for label in (plain_label("Drop a spreadsheet here", "heading"), plain_label(formats, "muted", wrap=True)):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addSpacing(10)
        layout.addLayout(buttons)
        return zone

    def _sample_button(self, sample: SampleTable) -> QPushButton:
        lines = [(sample.question, "strong"), (sample.summary, ""), (sample.credit, "small")]
        button = _tile(lines, "tile", margin=12)
        button.setToolTip(plain_tooltip(f"Opens {sample.path.name} and grows a tree. Data: {sample.credit}."))
        button.clicked.connect(lambda: self.sample_chosen.emit(sample))
        return button

    def _recent_button(self, path: Path) -> QPushButton:
        button = _tile([(path.name, ""), (str(path.parent), "small")], "row", margin=3)
        button.setToolTip(plain_tooltip(str(path)))
        button.clicked.connect(lambda: self.file_chosen.emit(path))
        return button


def _masthead() -> QGridLayout:
    icon = QLabel()
    icon.setPixmap(QIcon(str(ICON)).pixmap(64, 64))
    layout = having(QGridLayout(), horizontalSpacing=16, verticalSpacing=0)
    layout.addWidget(icon, 0, 0, 2, 1)
    layout.addWidget(plain_label("Coppice", "title"), 0, 1)
    steps = "Open a spreadsheet, pick the column to explain, and press Grow."
    layout.addWidget(plain_label(steps, "muted"), 1, 1, Qt.AlignmentFlag.AlignTop)
    layout.setColumnStretch(1, 1)
    return layout


def _tile(lines: list[tuple[str, str]], role: str, margin: int) -> QPushButton:
    """A button of several lines, each a text and its role."""
    button = having(
        QPushButton(), accessibleName=lines[0][0], autoDefault=True, cursor=Qt.CursorShape.PointingHandCursor
    )
    set_role(button, role)
    layout = having(QVBoxLayout(button), spacing=margin // 3)
    layout.setContentsMargins(margin + 2, margin, margin, margin)
    for text, look in lines:
        layout.addWidget(ElidedLabel(text, look))
    button.setMinimumHeight(layout.sizeHint().height())
    return button
