"""The drawing theme that goes with the window's."""

from dataclasses import replace

from engine.drawing.colours import DARK, LIGHT, Theme
from gui.kit import is_dark, tones


def window_theme() -> Theme:
    return replace(DARK if is_dark() else LIGHT, background=tones().surface)
