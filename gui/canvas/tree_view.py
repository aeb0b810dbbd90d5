"""A window onto a tree's scene: it pans, zooms and marks nodes, and reports what the user points at."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from engine.drawing.tree.cards import CardRole
from engine.drawing.tree.fitting import Viewport
from engine.drawing.tree.layout import Direction, Layout
from engine.drawing.tree.scene import CORNER, Scene
from engine.drawing.tree.summary import describe_item
from gui.canvas.minimap import Minimap
from gui.canvas.tiles import Tiles
from gui.kit import plain_tooltip, tones

PIXELS_PER_POINT = 96 / 72
ZOOM_STEP = 1.25
_MARGIN = 12
_MOST_ZOOM, _MOST_FITTED_ZOOM, _LEAST_ZOOM = 4.0, 1.3, 0.2
_ALWAYS_IN_VIEW = 90
_KEY_PAN = 90
_MOST_RINGS = 300
_FOUND_COLOUR = "#f2b90f"
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class TreeView(QWidget):
    node_chosen = Signal(int)
    fold_toggled = Signal(int)
    more_wanted = Signal(int)
    """A stub of this node was clicked."""
    menu_wanted = Signal(QPoint)
    escaped = Signal()
    resized = Signal()

    def __init__(self) -> None:
        super().__init__(accessibleName="Tree", mouseTracking=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(300, 200)
        self.scene: Scene | None = None
        self.zoom = 1.0
        """At 1, text is 9 pt."""
        self.origin = QPointF()
        """Where the layout's corner is in the widget."""
        self.is_fitted = True
        """Whether the user has neither panned nor zoomed since the last fit."""
        self.is_stale = False
        """Whether the scene is of an earlier tree, kept on show until the next is ready. Its cards don't respond."""
        self.selected = 0
        self._lit: frozenset[int] = frozenset()
        self._found = np.empty(0, int)
        self._tiles: Tiles | None = None
        self._grip: QPointF | None = None
        self._dragged = self._opened_by_click = False
        self.minimap = Minimap(self)
        self.minimap.place_chosen.connect(self.centre_on)
        self.minimap.hide()

    @property
    def viewport(self) -> Viewport:
        size = (QSizeF(self.size()) - QSizeF(2 * _MARGIN, 2 * _MARGIN)) / PIXELS_PER_POINT
        return Viewport(size.width(), size.height(), _MOST_FITTED_ZOOM)

    def show_scene(self, scene: Scene, anchor: int | None = None) -> None:
        """The node `anchor` stays where it is on screen."""
        before = None if anchor is None else self.node_rect(anchor)
        self.scene, self._tiles = scene, None
        self.minimap.show_scene(scene)
        self._describe()
        after = None if anchor is None else self.node_rect(anchor)
        origin = self.origin + (before.center() - after.center() if before and after else QPointF())
        # Along a side on which all of the tree fits, none of it is left outside.
        spare_x = self.width() - _MARGIN - scene.layout.width * self._scale
        spare_y = self.height() - _MARGIN - scene.layout.height * self._scale
        if anchor is not None and spare_x >= _MARGIN:
            origin.setX(min(max(origin.x(), _MARGIN), spare_x))
        if anchor is not None and spare_y >= _MARGIN:
            origin.setY(min(max(origin.y(), _MARGIN), spare_y))
        self._place(origin)

    def mark(self, selected: int, lit: Collection[int], found: Collection[int]) -> None:
        self.selected, self._lit, self._found = selected, frozenset(lit), np.array(found, int)
        self._describe()
        self.update()

    def node_rect(self, node: int) -> QRectF | None:
        item = self.scene.layout.item_of.get(node) if self.scene else None
        return None if item is None else self.item_rect(item)

    def item_rect(self, item: int) -> QRectF:
        box = QRectF(*self._layout.box(item))
        return QRectF(self.origin + box.topLeft() * self._scale, box.size() * self._scale)

    def fit(self, least_zoom: float = 0.0) -> None:
        if self.scene:
            self.zoom = max(self.viewport.scale_for(self._layout), least_zoom)
            self.centre_on(QPointF(self._layout.width, self._layout.height) / 2)
            self.is_fitted = True

    def centre_on(self, place: QPointF) -> None:
        self.pan(QRectF(self.rect()).center() - place * self._scale - self.origin)

    def pan(self, by: QPointF) -> None:
        self.is_fitted = False
        self._place(self.origin + by)

    def zoom_by(self, times: float, about: QPointF | None = None) -> None:
        if self.scene:
            about = QRectF(self.rect()).center() if about is None else about
            least = min(self.viewport.scale_for(self._layout), _LEAST_ZOOM, self.zoom)
            before, self.zoom = self.zoom, min(max(self.zoom * times, least), _MOST_ZOOM)
            self.pan((self.origin - about) * (self.zoom / before - 1))

    def bring_into_view(self, node: int, with_children: bool = False) -> None:
        """Pan as little as will do. If the children don't fit as well, the node comes first."""
        item = self._layout.item_of.get(node)
        if item is None:
            return
        children = self._layout.children[item] if with_children else ()
        inside = QRectF(self.rect()).adjusted(_MARGIN - 1, _MARGIN - 1, 1 - _MARGIN, 1 - _MARGIN)
        for wanted in [*children[-1:], *children[:1], item]:
            box = self.item_rect(wanted)
            x = max(inside.left() - box.left(), min(inside.right() - box.right(), 0))
            y = max(inside.top() - box.top(), min(inside.bottom() - box.bottom(), 0))
            self._place(self.origin + QPointF(x, y))
        box, minimap = self.item_rect(item), QRectF(self.minimap.geometry())
        if not self.minimap.isHidden() and box.intersects(minimap):
            self._place(self.origin + QPointF(0, minimap.top() - box.bottom() - _MARGIN))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.scene is None:
                painter.fillRect(self.rect(), tones().surface)
                return
            ratio = self.devicePixelRatioF()
            if self._tiles is None or (self._tiles.scale, self._tiles.lit) != (self._scale * ratio, self._lit):
                self._tiles = Tiles(self.scene, self._scale * ratio, self._lit)
            corner, size = (self.origin * ratio).toPoint(), self.size() * ratio
            painter.scale(1 / ratio, 1 / ratio)
            for x, y, tile in self._tiles.covering(-corner.x(), -corner.y(), size.width() + 1, size.height() + 1):
                painter.drawImage(corner.x() + x, corner.y() + y, tile)
            if self.is_stale:
                return
            painter.resetTransform()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if len(self._found):
                in_view = self._in_view
                nodes = self.scene.nodes_in((in_view.x(), in_view.y(), in_view.width(), in_view.height()))
                found = nodes[np.isin(nodes, self._found)][:_MOST_RINGS].tolist()
                self._ring(painter, found, QPen(QColor(_FOUND_COLOUR), 2.5))
            self._ring(painter, self._lit, QPen(QColor(tones().text), 1.5))
            self._ring(painter, [self.selected], QPen(QColor(tones().accent), 3 if self.hasFocus() else 2))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place(self.origin)
        self.resized.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        is_swipe = event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.pixelDelta().isNull()
        if is_swipe and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(QPointF(event.pixelDelta()))
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(turn.x()) > abs(turn.y()):
            self.pan(QPointF(turn.x() or turn.y(), 0))
        else:
            self.zoom_by(ZOOM_STEP ** (turn.y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._opened_by_click = False
        if event.button() != Qt.MouseButton.RightButton:
            self._grip, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            over_item = self._item_at(event.position()) is not None
            self.setCursor(Qt.CursorShape.PointingHandCursor if over_item else Qt.CursorShape.OpenHandCursor)
        elif self._dragged or (event.position() - self._grip).manhattanLength() >= QApplication.startDragDistance():
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.pan(event.position() - self._grip)
            self._grip, self._dragged = event.position(), True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._grip is not None and not self._dragged and event.button() == Qt.MouseButton.LeftButton
        self._grip = None
        self.mouseMoveEvent(event)
        if is_click and (item := self._item_at(event.position())) is not None:
            self._opened_by_click = self._layout.roles[item] is not CardRole.NODE
            (self.more_wanted if self._opened_by_click else self.node_chosen).emit(self._layout.nodes[item])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        item = self._item_at(event.position())
        # After a stub has opened, another card lies under the pointer.
        if item is not None and event.button() == Qt.MouseButton.LeftButton and not self._opened_by_click:
            self.fold_toggled.emit(self._layout.nodes[item])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        place = event.pos()
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            place = (self.node_rect(self.selected) or QRectF(self.rect())).center().toPoint()
        elif (item := self._item_at(QPointF(place))) is not None:
            self.node_chosen.emit(self._layout.nodes[item])
        self.menu_wanted.emit(self.mapToGlobal(place))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if self.scene is None or self.is_stale or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        elif key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan(QPointF(*_ARROWS[Qt.Key(key)]) * -_KEY_PAN)
        elif key in _ARROWS:
            x, y = _ARROWS[Qt.Key(key)]
            self._step(*((x, y) if self._layout.direction is Direction.DOWN else (y, x)))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.fold_toggled.emit(self.selected)
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom_by(1 / ZOOM_STEP if key == Qt.Key.Key_Minus else ZOOM_STEP)
        elif key == Qt.Key.Key_Escape:
            self.escaped.emit()
        elif key == Qt.Key.Key_Home:
            self.node_chosen.emit(0)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            item = self._item_at(QPointF(event.pos()))
            text = "" if item is None else describe_item(self._layout, item)
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), event.position())
        else:
            return super().event(event)
        return True

    @property
    def _layout(self) -> Layout:
        assert self.scene is not None
        return self.scene.layout

    @property
    def _scale(self) -> float:
        return self.zoom * PIXELS_PER_POINT

    @property
    def _in_view(self) -> QRectF:
        """In the layout's points."""
        return QRectF(-self.origin / self._scale, QSizeF(self.size()) / self._scale)

    def _describe(self) -> None:
        if self.scene and not self.is_stale and (item := self.scene.layout.item_of.get(self.selected)) is not None:
            self.setAccessibleDescription(describe_item(self.scene.layout, item))

    def _item_at(self, place: QPointF) -> int | None:
        place = (place - self.origin) / self._scale
        return self._layout.item_at(place.x(), place.y()) if self.scene and not self.is_stale else None

    def _place(self, origin: QPointF) -> None:
        if self.scene is None:
            return
        size = QSizeF(self._layout.width, self._layout.height) * self._scale
        keep_x, keep_y = min(_ALWAYS_IN_VIEW, size.width()), min(_ALWAYS_IN_VIEW, size.height())
        x = min(max(origin.x(), keep_x - size.width()), self.width() - keep_x)
        y = min(max(origin.y(), keep_y - size.height()), self.height() - keep_y)
        self.origin = QPointF(x, y)
        self.minimap.setHidden(size.width() <= self.width() and size.height() <= self.height())
        self.minimap.move(self.width() - self.minimap.width() - 8, self.height() - self.minimap.height() - 8)
        self.minimap.show_view(self._in_view)
        self.update()

    def _ring(self, painter: QPainter, nodes: Collection[int], pen: QPen) -> None:
        painter.setPen(pen)
        radius = CORNER * self._scale + 1.5
        for node in nodes:
            if (box := self.node_rect(node)) and box.intersects(self.rect()):
                painter.drawRoundedRect(box.adjusted(-1.5, -1.5, 1.5, 1.5), radius, radius)

    def _step(self, across: int, along: int) -> None:
        layout = self._layout
        item = layout.item_of.get(self.selected, 0)
        if (target := layout.neighbour(item, across, along)) is not None:
            (self.node_chosen if layout.roles[target] is CardRole.NODE else self.more_wanted).emit(layout.nodes[target])
