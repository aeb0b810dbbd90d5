"""A field for each column that a model reads."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPushButton, QScrollArea, QWidget

from engine.data.schema import Column, Kind
from gui.kit import ElidedLabel, plain_label, plain_tooltip, set_role

_FIELDS_AT_ONCE = 30
_MOST_CHOICES = 1000
_WIDEST_LABEL = 175
_HINTS = {Kind.NUMBER: "a number", Kind.DATE: "a date, such as 2025-03-31"}


class CaseForm(QScrollArea):
    """What was typed is kept by column name, so that another model is asked about the same case."""

    edited = Signal()

    def __init__(self, after: QWidget) -> None:
        """Tab leads from `after` to the first field."""
        super().__init__(widgetResizable=True)
        self._after = after
        self.setAccessibleName("The case")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.texts: dict[str, str] = {}
        self.fields: dict[str, QLineEdit] = {}
        self._needed: list[Column] = []
        self._stand_ins: list[Column] = []
        self._start()

    @property
    def columns(self) -> list[Column]:
        return [*self._needed, *self._stand_ins]

    def show_columns(self, needed: list[Column], stand_ins: list[Column]) -> None:
        if (needed, stand_ins) != (self._needed, self._stand_ins):
            self._needed, self._stand_ins = needed, stand_ins
            self._start()
            self._add_fields(min(len(needed), _FIELDS_AT_ONCE))

    def show_texts(self, texts: dict[str, str]) -> None:
        self.texts = dict(texts)
        for name, field in self.fields.items():
            field.setText(texts.get(name, ""))
            field.setCursorPosition(0)
        self.edited.emit()

    def _start(self) -> None:
        body = QWidget()
        self.fields = {}
        self._rows = QFormLayout(body, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows.setContentsMargins(0, 0, 6, 0)
        self.more = QPushButton()
        set_role(self.more, "link")
        self.more.clicked.connect(self._show_more)
        self._rows.addRow(self.more)
        self.more.hide()
        self.setWidget(body)
        if self.window() is self._after.window():  # not until both are laid out
            QWidget.setTabOrder(self._after, self.more)

    def _show_more(self) -> None:
        first = self.columns[len(self.fields)]
        self._add_fields(_FIELDS_AT_ONCE)
        self.fields[first.name].setFocus()

    def _add_fields(self, n_fields: int) -> None:
        previous = self.more.previousInFocusChain() or self
        for column in self.columns[len(self.fields) :][:n_fields]:
            if len(self.fields) == len(self._needed):
                title = plain_label("Read only if a value above is missing", "section", wrap=True)
                self._rows.insertRow(self._rows.rowCount() - 1, title)
            label, editor = ElidedLabel(column.label or column.name), self._editor_for(column)
            self._rows.insertRow(self._rows.rowCount() - 1, label, editor)
            label.setFixedSize(min(label.sizeHint().width(), _WIDEST_LABEL), editor.sizeHint().height())
            label.setToolTip(plain_tooltip(f"{column.label}\n{column.name}".lstrip()))
            QWidget.setTabOrder(previous, editor)
            previous = editor
        n_left = len(self.columns) - len(self.fields)
        self.more.setText(f"Show more columns ({n_left:,})")
        self.more.setHidden(not n_left)

    def _editor_for(self, column: Column) -> QWidget:
        field = QLineEdit()
        editor: QWidget = field
        if column.has_levels:
            editor = box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, maxVisibleItems=15)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setLineEdit(field)
            field.setStyleSheet("border: none; padding: 0; background: transparent")
            box.addItems(["", *column.labels[:_MOST_CHOICES]])
            box.setCompleter(None)  # type: ignore[arg-type]  # it would turn "No" into "North"
        field.setObjectName(column.name)
        field.setText(self.texts.get(column.name, ""))
        field.setCursorPosition(0)
        field.setPlaceholderText("missing")
        field.textChanged.connect(self._take_text)
        hint = "a time, such as 13:30" if column.is_clock else _HINTS.get(column.kind, "a category, or pick one")
        editor.setAccessibleName(column.name)
        editor.setToolTip(plain_tooltip(f"Type {hint}. Leave it empty if it is not known."))
        self.fields[column.name] = field
        return editor

    def _take_text(self, text: str) -> None:
        name = self.sender().objectName()
        if text != self.texts.get(name, ""):
            self.texts[name] = text
            self.edited.emit()
