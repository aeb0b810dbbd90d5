"""The program's icon in each system's format, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from resources import ICON

_PIXELS = 1024


def write_icon(path: Path) -> Path:
    """As .ico, .icns or .png."""
    image = QImage(_PIXELS, _PIXELS, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("RGBA", (_PIXELS, _PIXELS), bytes(image.constBits())).save(path)
    return path
