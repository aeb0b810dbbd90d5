"""Pixels from the engine as Qt images."""

import numpy as np
from PySide6.QtGui import QImage


def image_of(pixels: np.ndarray) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888).convertedTo(QImage.Format.Format_RGB32)
