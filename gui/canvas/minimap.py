"""The whole of a large tree in a corner, with the part in view marked. A click or a drag goes there."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.drawing.marks import Placement, raster
from engine.drawing.tree.scene import Scene
from gui.kit import tones
from gui.kit.images import image_of

_WIDTH, _HEIGHT, _BORDER = 168, 104, 6
_MOST_STRETCH = 3.0


class Minimap(QWidget):
    place_chosen = Signal(QPointF)
    """In the layout's points."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Map of the tree")
        self.setToolTip("The whole tree. Click or drag to move there.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._scene: Scene | None = None
        self._image: QImage | None = None
        self._in_view = QRectF()
        self._scale_x = self._scale_y = 1.0

    def show_scene(self, scene: Scene) -> None:
        self._scene, self._image = scene, None
        width, height = scene.layout.width, scene.layout.height
        scale = min(_WIDTH / width, _HEIGHT / height)
        # A very wide or very deep tree is stretched, or its map would be a line.
        self._scale_x = max(scale, _WIDTH / _MOST_STRETCH / width)
        self._scale_y = max(scale, _HEIGHT / _MOST_STRETCH * 1.5 / height)
        self.resize(round(width * self._scale_x) + 2 * _BORDER, round(height * self._scale_y) + 2 * _BORDER)

    def show_view(self, in_view: QRectF) -> None:
        self._in_view = in_view
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._scene is None:
            return
        ratio = self.devicePixelRatioF()
        if self._image is None or self._image.devicePixelRatio() != ratio:
            self._image = self._painted(self._scene, ratio)
        view, inside = self._in_view, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        marker = QRectF(0, 0, max(view.width() * self._scale_x, 4), max(view.height() * self._scale_y, 4))
        marker.moveCenter(QPointF(view.center().x() * self._scale_x, view.center().y() * self._scale_y))
        tint = QColor(tones().accent)
        tint.setAlphaF(0.12)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            painter.setPen(tones().outline)
            painter.drawRect(inside)
            painter.setPen(tones().accent)
            painter.setBrush(tint)
            painter.drawRect(marker.translated(_BORDER, _BORDER).intersected(inside))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, y = event.position().x() - _BORDER, event.position().y() - _BORDER
        self.place_chosen.emit(QPointF(x / self._scale_x, y / self._scale_y))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def _painted(self, scene: Scene, ratio: float) -> QImage:
        everything = (0.0, 0.0, scene.layout.width, scene.layout.height)
        marks = scene.sketch(everything, self._scale_x * ratio, self._scale_y * ratio)
        at, size = Placement(_BORDER * ratio, _BORDER * ratio), self.size() * ratio
        image = image_of(raster(marks, at, size.width(), size.height(), scene.theme.background))
        image.setDevicePixelRatio(ratio)
        return image
