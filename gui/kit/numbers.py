"""Numbers typed into the window."""

from collections.abc import Mapping

from PySide6.QtCore import QLocale
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox

from engine.base.errors import CoppiceError
from engine.base.typed_numbers import typed_number


def uses_decimal_comma(decided: Mapping[str, object] | None = None) -> bool:
    """Whether the user's system does, or the table for which these options were `decided`."""
    return QLocale().decimalPoint() == "," or (decided or {}).get("decimal") == "comma"


class PercentBox(QDoubleSpinBox):
    """Qt's own box drops the decimal mark of another language, so that 0,5 becomes 5."""

    def __init__(self, minimum: float, maximum: float) -> None:
        super().__init__(suffix="%", minimum=minimum, maximum=maximum)
        self.setKeyboardTracking(False)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        fits = self.minimum() <= self.valueFromText(text) <= self.maximum()
        return QValidator.State.Acceptable if fits else QValidator.State.Intermediate, text, position

    def fixup(self, text: str) -> str:
        return text

    def valueFromText(self, text: str) -> float:
        try:
            return 100 * typed_number(f"{text.rstrip('% ')}%")
        except CoppiceError:
            return self.minimum() - 1
