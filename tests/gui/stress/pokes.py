"""One thing that a user could do to a control, picked at random."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QWidget,
)

from engine.formula.definitions import reference
from gui.canvas.figure_view import FigureView
from gui.canvas.tree_view import TreeView
from gui.pages.data.formula_field import FormulaField

Key, _PLAIN, _LEFT = Qt.Key, Qt.KeyboardModifier.NoModifier, Qt.MouseButton.LeftButton
_CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTabBar)
_MOVES = [Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End, Key.Key_PageDown]
_KEYS = [*_MOVES, Key.Key_Return, Key.Key_Space, Key.Key_Delete]
_TEXTS = ["", "0", "1", "2", "3", "7", "0.1", "-1", "1e999", "a", "<b>"]
_FORMULAS = ["{} / {}", "ISBLANK({})", "LEFT({}, 1)", "{} = {}", 'IF(ISBLANK({}), "", {})', "MONTH({})", "{} +"]


def controls_in(parent):
    """Those that a user could reach."""
    return [
        widget
        for widget in parent.findChildren(QWidget)
        if isinstance(widget, (*_CONTROLS, FigureView, TreeView, FormulaField))
        and widget.isVisible()
        and widget.isEnabled()
        and widget.window() is parent.window()
    ]


def name_of(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return f"{type(widget).__name__} {widget.accessibleName() or text!r}"


def poke(widget, random):
    if isinstance(widget, QAbstractButton):
        widget.click()
    elif isinstance(widget, QComboBox):
        if widget.count():
            place = random.randrange(widget.count())
            widget.setCurrentIndex(place)
            widget.activated.emit(place)
    elif isinstance(widget, QLineEdit | QAbstractSpinBox):
        widget.selectAll()
        QTest.keyClick(widget, Key.Key_Backspace)
        QTest.keyClicks(widget, random.choice(_TEXTS))
        QTest.keyClick(widget, random.choice([Key.Key_Tab, Key.Key_Return, Key.Key_Up]))
    elif isinstance(widget, FormulaField):
        names = [reference(column.name) for column in widget.window().session.plan.columns]
        widget.setPlainText(random.choice(_FORMULAS).format(*random.choices(names, k=2)))
        QTest.keyClick(widget, Key.Key_Return)
    elif isinstance(widget, QSlider):
        widget.setValue(random.randint(widget.minimum(), widget.maximum()))
    elif isinstance(widget, QTabBar):
        places = [place for place in range(widget.count()) if widget.isTabVisible(place) and widget.isTabEnabled(place)]
        widget.setCurrentIndex(random.choice(places or [-1]))
    else:
        _point_or_press(widget, random)


def pick_from(menu: QMenu, random):
    entries = [action for action in menu.actions() if action.isEnabled() and action.isVisible() and action.text()]
    if entries and random.random() < 0.8:
        menu.setActiveAction(random.choice(entries))
        QTest.keyClick(menu, Key.Key_Return)
    else:
        menu.close()


def _point_or_press(widget, random):
    surface = widget.viewport() if isinstance(widget, QAbstractItemView) else widget
    # Rows gather at the top of a list.
    point = QPoint(int(random.random() * surface.width()), int(random.random() ** 1.5 * surface.height()))
    kind = random.choice(["click", "click", "double", "key", "key", "wheel", "menu"])
    if kind == "key" and not isinstance(widget, QHeaderView):
        QTest.keyClick(widget, random.choice(_KEYS))
    elif kind == "wheel":
        turn, places = QPoint(0, random.choice([-360, 120])), (QPointF(point), QPointF(surface.mapToGlobal(point)))
        phase = Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            surface, QWheelEvent(*places, QPoint(), turn, Qt.MouseButton.NoButton, _PLAIN, phase, False)
        )
    elif kind == "menu":
        QApplication.sendEvent(
            surface, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, surface.mapToGlobal(point))
        )
    else:
        QTest.mouseClick(surface, _LEFT, _PLAIN, point)
        if kind == "double":
            QTest.mouseDClick(surface, _LEFT, _PLAIN, point)
            QTest.mouseRelease(surface, _LEFT, _PLAIN, point)
