"""Asks what became of the columns that a table no longer has."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QScrollArea, QVBoxLayout, QWidget

from engine.base.wording import count
from engine.prepare.carrying import LostColumn
from engine.reading.receipt import excerpt
from gui.kit import having, plain_label
from gui.kit.editors import Choice

_Button = QDialogButtonBox.StandardButton


class LostColumnsDialog(QDialog):
    answered = Signal(object)
    """Each column's new name by its old one."""

    def __init__(self, parent: QWidget, source: str, lost: Sequence[LostColumn], asked: str = "") -> None:
        """`asked` takes the place of the question about a table that was read again."""
        super().__init__(parent)
        self.setWindowTitle("Columns have changed")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.choices: dict[str, Choice] = {}
        form = QFormLayout(body := QWidget(), fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for column in lost:
            choice = self.choices[column.name] = having(Choice(), placeholderText="Choose…", accessibleName=column.name)
            if not column.is_needed:
                choice.addItem("It is gone")
            for name in column.candidates:
                choice.addItem(name, name)
            likeliest = choice.findData(column.likeliest) if column.likeliest else -1 if column.is_needed else 0
            choice.setCurrentIndex(likeliest)
            choice.currentIndexChanged.connect(self._check)
            form.addRow(plain_label(f"{excerpt(column.name, 40)} ({column.use}) is now"), choice)
        scroll = having(QScrollArea(widgetResizable=True), frameShape=QScrollArea.Shape.NoFrame)
        scroll.setWidget(body)
        self.problem = plain_label(role="problem", wrap=True)
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        asked = asked or (
            f"{source} no longer has {count(len(lost), 'column')} that you made a choice about. "
            "Say what each is called now, or cancel to keep the table as it was."
        )
        layout = QVBoxLayout(self)
        for widget in (plain_label(asked, wrap=True), scroll, self.problem, self.buttons):
            layout.addWidget(widget)
        self.resize(520, min(130 + 36 * len(lost), 520))
        self._check()

    @property
    def names(self) -> dict[str, str]:
        return {old: new for old, choice in self.choices.items() if (new := choice.currentData()) is not None}

    def accept(self) -> None:
        if self.buttons.button(_Button.Ok).isEnabled():
            self.answered.emit(self.names)
            super().accept()

    def _check(self) -> None:
        repeats = len(set(self.names.values())) < len(self.names)
        having(self.problem, text="Two columns can't become the same one.", visible=repeats)
        is_answered = all(choice.currentIndex() >= 0 for choice in self.choices.values())
        self.buttons.button(_Button.Ok).setEnabled(is_answered and not repeats)
