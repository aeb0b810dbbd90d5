"""A chart on screen. It follows the theme, reports clicks, and can be exported or copied."""

from typing import Any

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QMenu, QToolButton, QVBoxLayout, QWidget

from engine.drawing.style import Chart, chart_figure, drawing_settings, new_figure
from engine.export.pictures import figure_bytes
from gui.canvas.theme import window_theme
from gui.dialogs.picture import ChartDialog, copy_png

_SCREEN_DPI = 96


class _Canvas(FigureCanvasQTAgg):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that a page of charts scrolls


class FigureView(QWidget):
    clicked = Signal(object, float, float)
    """The Axes under a left click, and the place in its data coordinates."""

    def __init__(self, name: str = "Chart") -> None:
        """`name` is read out by screen readers, and suggested for the exported file."""
        super().__init__(accessibleName=name)
        self._draw: Chart | None = None
        self._theme = window_theme()
        self.figure = new_figure(theme=self._theme)
        self.figure.set_dpi(_SCREEN_DPI)
        self.canvas = _Canvas(self.figure)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setMinimumSize(160, 110)
        self.canvas.mpl_connect("button_press_event", self._pressed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas)
        menu = QMenu(self)
        menu.addAction("Export chart…", self.export)
        menu.addAction("Copy chart", self.copy)
        self.addActions(menu.actions())
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._button = QToolButton(self, autoRaise=True)
        self._button.setText("⋯")
        self._button.setAccessibleName("Export or copy the chart")
        self._button.setToolTip("Export or copy the chart")
        self._button.clicked.connect(self._show_menu)
        self._menu = menu
        self._button.hide()

    def show_chart(self, draw: Chart | None, name: str = "") -> None:
        """`draw` is called again at a change of theme and for an export. None leaves the view empty."""
        self._draw = draw
        self.setAccessibleName(name or self.accessibleName())
        self._button.setVisible(draw is not None)
        self.figure.clear()
        self.figure.set_layout_engine("constrained")
        self.figure.set_facecolor(self._theme.background)
        if draw:
            with drawing_settings():
                draw(self.figure, self._theme)
        self.canvas.draw_idle()

    def export(self) -> None:
        if self._draw:
            ChartDialog(self, self.accessibleName(), self._draw, self._inches()).open()

    def copy(self) -> None:
        if self._draw:
            copy_png(figure_bytes(chart_figure(self._draw, self._inches())))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and window_theme() != self._theme:
            self._theme = window_theme()
            self.show_chart(self._draw)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._button.setGeometry(self.width() - 28, 0, 28, 20)

    def _inches(self) -> tuple[float, float]:
        return max(self.width() / _SCREEN_DPI, 4.0), max(self.height() / _SCREEN_DPI, 2.5)

    def _show_menu(self) -> None:
        self._menu.popup(self._button.mapToGlobal(self._button.rect().bottomLeft()))

    def _pressed(self, event: Any) -> None:
        if event.inaxes is not None and event.button == 1:
            self.clicked.emit(event.inaxes, event.xdata, event.ydata)
