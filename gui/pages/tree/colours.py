"""The legend above the tree, and the menu that says what colour stands for."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QColorDialog, QMenu, QSizePolicy, QWidget

from engine.base.wording import listing
from engine.drawing.colours import class_colours
from engine.drawing.marks import Placement, raster
from engine.drawing.tree import title_and_legend
from engine.drawing.tree.colouring import Colouring
from engine.model.node_rates import PREDICTED, class_on_cards
from gui.canvas.tree_view import PIXELS_PER_POINT
from gui.kit import plain_tooltip
from gui.kit.images import image_of
from gui.session import Session

_MOST_ROWS = 4


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Legend")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._colouring: Colouring | None = None
        self._block = title_and_legend.Block()

    def show_colouring(self, colouring: Colouring) -> None:
        self._colouring = colouring
        classes = colouring.tree.schema.classes
        self.setAccessibleDescription(listing(classes, most=50) if colouring.by_class else colouring.ramp_labels[0])
        self.setToolTip(plain_tooltip(title_and_legend.card_key(colouring)))
        self._arrange()

    def sizeHint(self) -> QSize:
        return QSize(100, round(self._block.height * PIXELS_PER_POINT))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._colouring:
            ratio = self.devicePixelRatioF()
            size, at = self.size() * ratio, Placement(scale=PIXELS_PER_POINT * ratio)
            pixels = raster(self._block.marks, at, size.width(), size.height(), self._colouring.theme.background)
            with QPainter(self) as painter:
                painter.drawImage(self.rect(), image_of(pixels))

    def _arrange(self) -> None:
        if self._colouring:
            self._block = title_and_legend.legend(self._colouring, self.width() / PIXELS_PER_POINT, _MOST_ROWS)
            self.updateGeometry()
            self.update()


class ColourMenu(QMenu):
    rate_chosen = Signal(object)
    """A class index, `PREDICTED`, or None for what cards show unasked."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.rate_of: int | None = None
        self.for_cards = True
        """The slide always follows the class of interest."""
        self.rates, self.swatches = QMenu("By the rate of", self), QMenu("Change a colour", self)
        self.aboutToShow.connect(self.list_classes)

    def list_classes(self) -> None:
        tree, chosen = self._session.shown_tree, self._session.document.colours
        classes = tree.schema.classes if tree else ()
        for menu in (self, self.rates, self.swatches):
            menu.clear()
        usual, shown = (class_on_cards(tree), class_on_cards(tree, self.rate_of)) if tree else (PREDICTED, PREDICTED)
        predicted = self.addAction(
            "By predicted class", partial(self.rate_chosen.emit, None if usual == PREDICTED else PREDICTED)
        )
        predicted.setCheckable(True)
        predicted.setChecked(shown == PREDICTED)
        for place, (label, colour) in enumerate(zip(classes, class_colours(classes, chosen), strict=True)):
            title = " ".join(label[:60].split()).replace("&", "&&")
            rate = self.rates.addAction(title, partial(self.rate_chosen.emit, None if place == usual else place))
            rate.setCheckable(True)
            rate.setChecked(shown == place)
            swatch = QPixmap(12, 12)
            swatch.fill(colour)
            self.swatches.addAction(QIcon(swatch), title, partial(self._pick, label, colour))
        self.addMenu(self.rates)
        predicted.setVisible(self.for_cards)
        self.rates.menuAction().setVisible(self.for_cards)
        self.addSeparator()
        self.addMenu(self.swatches)
        self.addAction("Restore the colours", partial(self._apply, {}, "Restore the colours")).setEnabled(bool(chosen))

    def _pick(self, label: str, colour: str) -> None:
        picked = QColorDialog.getColor(QColor(colour), self.parentWidget(), f"The colour of {label[:60]}")
        if picked.isValid():
            self._apply({**self._session.document.colours, label: picked.name()}, "Change a colour")

    def _apply(self, colours: dict[str, str], title: str) -> None:
        self._session.apply(title, replace(self._session.document, colours=colours))
