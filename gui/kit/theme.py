"""The window's colours, light and dark."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from gui.kit.memory import preferences
from resources import FOLDER

APPEARANCES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True)
class Tones:
    window: str
    surface: str
    """Behind pages, tables and fields."""
    stripe: str
    hover: str
    line: str
    outline: str
    text: str
    muted: str
    disabled: str
    accent: str
    accent_hover: str
    on_accent: str
    selection: str
    warning: str
    warning_fill: str
    problem: str
    problem_fill: str


_LIGHT = Tones(
    window="#f4f5f4",
    surface="#ffffff",
    stripe="#f8f9f8",
    hover="#e8ebe9",
    line="#dfe3e0",
    outline="#c3c9c5",
    text="#1d2421",
    muted="#5d6862",
    disabled="#a0a8a3",
    accent="#1f7a56",
    accent_hover="#186647",
    on_accent="#ffffff",
    selection="#d7ece2",
    warning="#6f4a00",
    warning_fill="#fdf3d7",
    problem="#9c2318",
    problem_fill="#fdeae7",
)
_DARK = Tones(
    window="#26292c",
    surface="#1c1f22",
    stripe="#212427",
    hover="#34383c",
    line="#383d41",
    outline="#4f565b",
    text="#e6e9e7",
    muted="#a2aba6",
    disabled="#6a726e",
    accent="#55c295",
    accent_hover="#70d2a9",
    on_accent="#0c1f17",
    selection="#26483b",
    warning="#f0cf80",
    warning_fill="#3d3419",
    problem="#ffb0a6",
    problem_fill="#47241f",
)


def is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128


def tones() -> Tones:
    """For a widget that paints itself."""
    return _DARK if is_dark() else _LIGHT


class Appearance(QObject):
    """Keeps the application light or dark, as the system is or as the user chose."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.choice = str(preferences().value("appearance", "system"))
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, choice: str) -> None:
        self.choice = choice
        preferences().setValue("appearance", choice)
        self._apply()

    def _apply(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        wanted = {"light": _LIGHT, "dark": _DARK}.get(self.choice, _DARK if system_is_dark else _LIGHT)
        template = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
        points = application.font().pointSizeF()
        sizes = {"small": f"{points * 0.92:.1f}pt", "large": f"{points * 1.2:.1f}pt", "huge": f"{points * 2.4:.1f}pt"}
        sheet = template.substitute(asdict(wanted) | sizes, icons=(FOLDER / "icons").as_posix())
        if sheet == application.styleSheet():
            return
        if not application.styleSheet():
            application.setStyle("Fusion")
        application.setPalette(_palette(wanted))
        application.setStyleSheet(sheet)
        self.changed.emit()


def _palette(tones: Tones) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(tones.window), QColor(tones.window))
    for colour, roles in [
        (tones.surface, [role.Base, role.ToolTipBase]),
        (tones.stripe, [role.AlternateBase]),
        (tones.text, [role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText]),
        (tones.muted, [role.PlaceholderText]),
        (tones.line, [role.Mid, role.Midlight]),
        (tones.selection, [role.Highlight]),
        (tones.accent, [role.Accent, role.Link, role.LinkVisited]),
    ]:
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(tones.disabled))
    return palette
