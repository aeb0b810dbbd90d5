"""The theme, and the small widgets and dialogs that every page uses."""

from gui.kit.files import ask_open_path, ask_save_path
from gui.kit.forms import SpecForm
from gui.kit.outside import open_outside
from gui.kit.properties import having
from gui.kit.text import ElidedLabel, Placeholder, decimal_mark, plain_label, plain_tooltip, set_role
from gui.kit.theme import is_dark, tones

__all__ = [
    "ElidedLabel",
    "Placeholder",
    "SpecForm",
    "ask_open_path",
    "ask_save_path",
    "decimal_mark",
    "having",
    "is_dark",
    "open_outside",
    "plain_label",
    "plain_tooltip",
    "set_role",
    "tones",
]
