"""Message boxes that show their text as typed."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def message_box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("Coppice")
    box.setIcon(icon)
    box.setText(text)
    return box


def ask(
    parent: QWidget,
    question: str,
    detail: str,
    buttons: Button,
    default: Button,
    verb: str = "",
    titles: Mapping[Button, str] | None = None,
) -> Button:
    """`verb` is a title for the default button, in place of its standard one, and `titles` are for the others."""
    box = message_box(parent, QMessageBox.Icon.Question, f"{question}\n\n{detail}".strip())
    box.setStandardButtons(buttons)
    box.setDefaultButton(default)
    if buttons & Button.Discard and "&" not in (discard := box.button(Button.Discard)).text():
        discard.setText(f"&{discard.text()}")
    if verb:
        box.button(default).setText(verb)
    for button, title in (titles or {}).items():
        box.button(button).setText(title)
    answer = Button(box.exec())
    box.deleteLater()
    return answer
