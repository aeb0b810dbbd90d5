"""A chart on screen. It is drawn in the background, follows the theme, reports clicks, and can be exported."""

import warnings
from functools import partial

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu, QToolButton, QWidget

from engine.base.progress import Progress
from engine.base.spreadsheet_text import tabbed
from engine.drawing.colours import Theme
from engine.drawing.style import Chart, chart_figure, has_numbers, numbers_of
from gui.canvas.theme import window_theme
from gui.dialogs.picture import ChartDialog, clipboard_image, copy_image
from gui.jobs import Jobs, in_turn
from gui.kit import decimal_mark
from gui.kit.images import image_of

_SCREEN_DPI = 96
_RESIZE_PAUSE_MS = 80

# A view that is too small for its labels just clips them.
warnings.filterwarnings("ignore", "constrained_layout not applied")


class FigureView(QWidget):
    clicked = Signal(object, float, float)
    """The Axes under a left click, and the place in its data coordinates."""

    def __init__(self, name: str, jobs: Jobs) -> None:
        """`name` is read out by screen readers, and suggested for the exported file."""
        super().__init__(accessibleName=name)
        self.setMinimumSize(160, 110)
        self.figure: Figure | None = None
        """The one on show. It follows `show_chart` when the jobs are idle, provided that the view is visible."""
        self._jobs, self._key = jobs, f"chart {id(self)}"
        self._draw: Chart | None = None
        self._image = QImage()
        self._asked: object = None
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._render)
        self.destroyed.connect(partial(jobs.cancel, self._key))
        menu = QMenu(self)
        menu.addAction("Export chart…", self.export)
        menu.addAction("Copy chart", self.copy)
        self._numbers_action = menu.addAction("Copy numbers", self.copy_numbers)
        self.addActions(menu.actions())
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._menu = menu
        self._button = QToolButton(self, autoRaise=True)
        self._button.setText("⋯")
        self._button.setAccessibleName("Export or copy the chart")
        self._button.setToolTip("Export or copy the chart")
        self._button.clicked.connect(self._show_menu)
        self._button.hide()

    def show_chart(self, draw: Chart | None, name: str = "") -> None:
        """`draw` runs on a worker, and again for each size, theme and export. None leaves the view empty."""
        self._draw, self._asked = draw, None
        self.setAccessibleName(name or self.accessibleName())
        self._button.setVisible(draw is not None)
        if draw is None or not self.isVisible():
            self._jobs.cancel(self._key)
            self._show((None, QImage()))
        self._render()

    def export(self) -> None:
        if self._draw:
            ChartDialog(self, self._jobs, self.accessibleName(), self._draw, self._inches()).open()

    def copy(self) -> None:
        if draw := self._draw:
            inches = self._inches()
            self._jobs.start("Copying", lambda _: clipboard_image(chart_figure(draw, inches)), copy_image, key="copy")

    def copy_numbers(self) -> None:
        """In full, to paste into a spreadsheet."""
        if figure := self.figure:
            mark, paste = decimal_mark(), QApplication.clipboard().setText
            self._jobs.start("Copying", lambda _: tabbed(numbers_of(figure), mark), paste, key="copy")

    def place_of(self, axes_index: int, x: float, y: float) -> QPointF:
        """Where a point of one of the figure's axes is in the widget."""
        assert self.figure is not None
        across, up = self.figure.axes[axes_index].transData.transform((x, y)) / self.figure.bbox.size
        return QPointF(across * self.width(), (1 - up) * self.height())

    def sizeHint(self) -> QSize:
        return QSize(420, 280)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), window_theme().background)
            painter.drawImage(QRectF(self.rect()), self._image)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange):
            QTimer.singleShot(0, self, self._render)  # by then the layout has given it its size
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._button.setGeometry(self.width() - 28, 0, 28, 20)
        self._pause.start(0 if self._image.isNull() else _RESIZE_PAUSE_MS)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.figure is None or event.button() != Qt.MouseButton.LeftButton:
            return
        share = np.array([event.position().x() / self.width(), 1 - event.position().y() / self.height()])
        pixel = share * self.figure.bbox.size
        if axes := self.figure.canvas.inaxes((pixel[0], pixel[1])):
            self.clicked.emit(axes, *axes.transData.inverted().transform(pixel).tolist())

    def _render(self) -> None:
        if not self.isVisible() or self._draw is None:
            return
        inches = self.width() / _SCREEN_DPI, self.height() / _SCREEN_DPI
        asked = (self._draw, inches, _SCREEN_DPI * self.devicePixelRatioF(), window_theme())
        if asked != self._asked:
            self._asked = asked
            self._jobs.start("Drawing", partial(_rendered, *asked), self._show, key=self._key, quiet=True)

    def _show(self, result: tuple[Figure | None, QImage]) -> None:
        self.figure, self._image = result
        self._numbers_action.setEnabled(self.figure is not None and has_numbers(self.figure))
        self.update()

    def _inches(self) -> tuple[float, float]:
        return max(self.width() / _SCREEN_DPI, 4.0), max(self.height() / _SCREEN_DPI, 2.5)

    def _show_menu(self) -> None:
        self._menu.popup(self._button.mapToGlobal(self._button.rect().bottomLeft()))


def _rendered(
    draw: Chart, inches: tuple[float, float], dpi: float, theme: Theme, progress: Progress
) -> tuple[Figure, QImage]:
    with in_turn(progress):
        figure = chart_figure(draw, inches, theme)
        figure.set_dpi(dpi)
        progress.check()
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return figure, image_of(np.asarray(canvas.buffer_rgba()))
