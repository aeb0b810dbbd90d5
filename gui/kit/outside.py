"""Handing a file or a link to another program."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

_SEARCH_PATH = "LD_LIBRARY_PATH"


def open_outside(place: Path | QUrl) -> None:
    """A Linux bundle puts its own libraries first, and a browser that inherited those might not start."""
    own = os.environ.get(_SEARCH_PATH) if getattr(sys, "frozen", False) else None
    if own:
        os.environ[_SEARCH_PATH] = os.environ.get(f"{_SEARCH_PATH}_ORIG", "")
    QDesktopServices.openUrl(QUrl.fromLocalFile(place) if isinstance(place, Path) else place)
    if own:
        os.environ[_SEARCH_PATH] = own
