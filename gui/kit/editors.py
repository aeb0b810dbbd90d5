"""The field for each kind of setting."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from engine.base.errors import CoppiceError
from engine.base.specs import Spec
from engine.base.typed_numbers import TwoReadings, typed_text
from engine.base.wording import count
from gui.kit.costs import CostsDialog
from gui.kit.numbers import uses_decimal_comma
from gui.kit.text import set_role


class Choice(QComboBox):
    """A list whose longest entry does not widen its form, and which the wheel changes only once it has the focus."""

    def __init__(self) -> None:
        super().__init__(minimumContentsLength=6, maxVisibleItems=20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt does it, but a text that has no room ends in "…"."""
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        room -= 0 if option.currentIcon.isNull() else option.iconSize.width() + 4
        text = self.currentText() if self.currentIndex() >= 0 else self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 32, 480))
        super().showPopup()


class Editor(QObject):
    edited = Signal(str, object)
    objected = Signal(str, str)
    """The setting's name, and why the text in its field is no value; empty once it is one."""
    widget: QWidget

    def __init__(self, spec: Spec, parent: QObject) -> None:
        super().__init__(parent)
        self.spec = spec
        self.value: Any = spec.default

    def show_value(self, value: Any) -> None:
        self.value = value
        self._display()

    def offer(self, names: Collection[str]) -> None:
        """What there is to choose from, where the spec can't know."""

    def commit(self) -> None:
        """Take what is being typed."""

    def revert(self) -> None:
        """Drop what is being typed."""

    def _display(self) -> None:
        raise NotImplementedError

    def _take(self, value: Any) -> None:
        if value != self.value:
            self.show_value(value)
            self.edited.emit(self.spec.name, value)


class _ChoiceEditor(Editor):
    widget: Choice

    def __init__(self, spec: Spec, parent: QObject) -> None:
        super().__init__(spec, parent)
        self.widget = Choice()
        self._list(dict(spec.options))
        self.widget.currentIndexChanged.connect(self._chosen)

    def offer(self, names: Collection[str]) -> None:
        titles = names if isinstance(names, Mapping) else self.spec.options
        self._list({name: titles.get(name, name) for name in names})

    def _list(self, options: dict[Any, str]) -> None:
        options = ({None: self.spec.none_means} if self.spec.none_means else {}) | options
        self._values = list(options)
        self.widget.blockSignals(True)
        self.widget.clear()
        for value, title in options.items():
            self.widget.addItem(title, value)
        self._display()

    def _display(self) -> None:
        self.widget.blockSignals(True)
        self.widget.setCurrentIndex(self._values.index(self.value) if self.value in self._values else -1)
        self.widget.blockSignals(False)

    def _chosen(self, index: int) -> None:
        self._take(self._values[index])


class _FlagEditor(Editor):
    widget: QCheckBox

    def __init__(self, spec: Spec, parent: QObject) -> None:
        super().__init__(spec, parent)
        self.widget = QCheckBox(spec.title)
        self.widget.toggled.connect(self._take)

    def _display(self) -> None:
        self.widget.setChecked(bool(self.value))


class _TypedEditor(Editor):
    """Typed, since a spin box can hold neither 1e-9 nor "No limit"."""

    widget: QLineEdit

    def __init__(self, spec: Spec, parent: QObject) -> None:
        super().__init__(spec, parent)
        self.widget = QLineEdit(placeholderText=spec.none_means)
        self.widget.editingFinished.connect(self.commit)
        self.widget.textEdited.connect(self._withdraw)  # or Grow would stay disabled until the field is left
        self._shown = ""

    def show_value(self, value: Any) -> None:
        if value != self.value or self.widget.text() == self._shown:
            super().show_value(value)

    def commit(self) -> None:
        if self.widget.text() == self._shown:
            self._object("")
            return
        try:
            value = self._parse(self.widget.text())
        except TwoReadings as error:
            self._object(str(error).removeprefix(f"{self.spec.name}: "))
        except CoppiceError:
            blank = f", or empty for “{self.spec.none_means}”" if self.spec.none_means else ""
            self._object(f"{self.spec.title} must be {self.spec.allowed}{blank}.")
        else:
            self._take(value)
            self._display()

    def revert(self) -> None:
        self._display()

    def _withdraw(self) -> None:
        self._object("")

    def _parse(self, text: str) -> Any:
        if not text.strip() and not self.spec.none_means:
            return self.spec.default
        return self.spec.parse(text, uses_decimal_comma())

    def _display(self) -> None:
        if isinstance(self.value, float):
            self._shown = typed_text(self.value, uses_decimal_comma())
        else:
            self._shown = "" if self.value is None else str(self.value)
        self.widget.setText(self._shown)
        self._object("")

    def _object(self, message: str) -> None:
        if bool(message) != (self.widget.property("role") == "problem"):
            set_role(self.widget, "problem" if message else "")
        self.objected.emit(self.spec.name, message)


class _SeveralEditor(Editor):
    widget: QPushButton

    def __init__(self, spec: Spec, parent: QObject) -> None:
        super().__init__(spec, parent)
        self.widget = _narrow_button()
        self._menu = QMenu(self.widget)
        self._menu.triggered.connect(self._ticked)
        self.widget.setMenu(self._menu)
        self.offer(list(spec.options))

    def offer(self, names: Collection[str]) -> None:
        self._menu.clear()
        for name in names:
            action = self._menu.addAction(self.spec.options.get(name, name).replace("&", "&&"))
            action.setCheckable(True)
            action.setData(name)
        self._display()

    def _display(self) -> None:
        for action in self._menu.actions():
            action.setChecked(action.data() in (self.value or ()))
        self.widget.setText(f"{len(self.value)} chosen" if self.value else self.spec.none_means or "None")

    def _ticked(self) -> None:
        self._take(tuple(action.data() for action in self._menu.actions() if action.isChecked()))


class _CostsEditor(Editor):
    widget: QPushButton

    def __init__(self, spec: Spec, parent: QObject) -> None:
        super().__init__(spec, parent)
        self.widget = _narrow_button()
        self.widget.clicked.connect(self._edit)
        self._classes: Mapping[str, str] = {}

    def offer(self, names: Collection[str]) -> None:
        self._classes = names if isinstance(names, Mapping) else {name: name for name in names}
        self.widget.setEnabled(len(names) > 1)

    def _display(self) -> None:
        self.widget.setText(f"{count(len(self.value), 'cost')} set…" if self.value else f"{self.spec.none_means}…")

    def _edit(self) -> None:
        dialog = CostsDialog(self.widget, self._classes, self.value or ())
        if dialog.exec():
            self._take(dialog.costs or None)
        dialog.deleteLater()


def _narrow_button() -> QPushButton:
    button = QPushButton(autoDefault=False)
    button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return button


def editor_for(spec: Spec, parent: QObject) -> Editor:
    editors: dict[str, type[Editor]] = {
        "choice": _ChoiceEditor,
        "column": _ChoiceEditor,
        "choices": _SeveralEditor,
        "columns": _SeveralEditor,
        "flag": _FlagEditor,
        "costs": _CostsEditor,
    }
    return editors.get(spec.kind, _TypedEditor)(spec, parent)
