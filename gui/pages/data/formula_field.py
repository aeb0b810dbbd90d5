"""A field for a formula, which completes the names of columns and functions and underlines a mistake."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from engine.formula.definitions import FUNCTIONS, QUOTED, reference
from engine.prepare.roles import ColumnPlan
from gui.kit import having, tones

_MOST_OFFERED = 200
_TAKING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)


class FormulaField(QPlainTextEdit):
    entered = Signal()

    def __init__(self, columns: Sequence[ColumnPlan]) -> None:
        super().__init__()
        having(self, accessibleName="Formula", tabChangesFocus=True)
        self.setPlaceholderText("Such as IF([tenure] > 0, [total] / [tenure], 0). Type [ to list the columns.")
        self.setFixedHeight(3 * self.fontMetrics().height() + 16)
        self._columns = columns
        self._offered: dict[str, str] = {}
        """What each line of the list puts in."""
        self._lines = QStringListModel(self)
        self.completer = QCompleter(self._lines, self)
        having(self.completer, widget=self, completionMode=QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated.connect(self._complete)

    @property
    def function(self) -> str:
        """How to write the function whose brackets the cursor is in, if any."""
        opened: list[str] = []
        for found in re.finditer(r"(\w*)\s*\(|\)", QUOTED.sub("", self._before_cursor())):
            opened = opened[:-1] if found[1] is None else [*opened, found[1].upper()]
        return next((FUNCTIONS[name] for name in reversed(opened) if name in FUNCTIONS), "")

    @property
    def is_offering(self) -> bool:
        popup = self.completer.popup()
        return popup is not None and popup.isVisible()

    def mark(self, place: int | None) -> None:
        """Underline the word that starts at this character."""
        marks, text = [], self.toPlainText()
        if place is not None and text:
            place = min(place, len(text.rstrip()) - 1)
            word = QUOTED.match(text, place) or re.compile(r"\w+|.", re.DOTALL).match(text, place)
            mark, cursor, look = QTextEdit.ExtraSelection(), QTextCursor(self.document()), QTextCharFormat()
            cursor.setPosition(_units(text[:place]))
            cursor.setPosition(_units(text[: word.end() if word else place]), QTextCursor.MoveMode.KeepAnchor)
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(QColor(tones().problem))
            look.setBackground(QColor(tones().problem_fill))
            mark.cursor, mark.format = cursor, look
            marks.append(mark)
        self.setExtraSelections(marks)

    def focusNextPrevChild(self, is_next: bool) -> bool:
        """While names are on offer, Tab takes one."""
        return not self.is_offering and super().focusNextPrevChild(is_next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup is not None
        if popup.isVisible() and event.key() in _TAKING_KEYS:
            self._complete(popup.currentIndex().data() or next(iter(self._offered)))
            popup.hide()
        elif event.key() in _TAKING_KEYS[:2] and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.entered.emit()
        else:
            super().keyPressEvent(event)
            self._offered = self._offers(self._begun()) if event.text() else {}
            self._lines.setStringList(list(self._offered))
            if not self._offered:
                popup.hide()
                return
            place = self.cursorRect()
            place.setWidth(min(popup.sizeHintForColumn(0) + 30, 520))
            self.completer.complete(place)
            popup.setCurrentIndex(popup.model().index(0, 0))

    def _before_cursor(self) -> str:
        cursor = self.textCursor()
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selectedText()

    def _begun(self) -> str:
        """The name that the cursor is at the end of, with its bracket if it has one. None within a text."""
        rest = QUOTED.split(self._before_cursor())[-1]
        found = re.search(r'["\[].*|(?<![\w.])[^\W\d]\w*$', rest)
        return found[0] if found and found[0][0] != '"' else ""

    def _offers(self, begun: str) -> dict[str, str]:
        """A column is found by its name or its label. Those that start with the letters come first."""
        if not begun or begun.upper() in ("TRUE", "FALSE"):
            return {}
        typed = begun.removeprefix("[").casefold()
        offers = {usage: f"{name}(" for name, usage in FUNCTIONS.items() if name.startswith(begun.upper())}
        matching = [it for it in self._columns if typed in it.name.casefold() or typed in it.look.label.casefold()]
        for column in sorted(matching, key=lambda it: not it.name.casefold().startswith(typed))[:_MOST_OFFERED]:
            offers[f"{reference(column.name)}  {column.look.label}".rstrip()] = reference(column.name)
        return offers

    def _complete(self, line: str) -> None:
        cursor, begun = self.textCursor(), self._begun()
        if begun.startswith("[") and self.document().characterAt(cursor.position()) == "]":
            cursor.deleteChar()
        cursor.setPosition(cursor.position() - _units(begun), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(self._offered[line])
        self.setTextCursor(cursor)


def _units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
