"""Column headings that show a kind and a role under each name, and an arrow to sort by."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QToolTip

from engine.prepare.roles import ColumnPlan, Role
from gui.kit import plain_tooltip, tones

_PAD, _ARROW = 6, 18


class PlanHeader(QHeaderView):
    sort_asked = Signal(int)

    def __init__(self, shows_plan: bool = True) -> None:
        """Without `shows_plan` there is only the kind, for a preview."""
        super().__init__(Qt.Orientation.Horizontal)
        self._shows_plan = shows_plan
        self.setAccessibleName("Columns")
        self.columns: Sequence[ColumnPlan] = ()
        self.filtered: set[str] = set()
        self.chosen: set[int] = set()
        self.sorting: tuple[str, bool] | None = None
        """The name of the sorted column, and whether it falls."""

    def caption(self, place: int) -> str:
        column = self.columns[place]
        parts = [*[column.name] * bool(column.look.label), *["worked out"] * bool(column.definition)]
        parts += [*["filtered"] * (column.name in self.filtered), column.kind, column.role]
        return " · ".join(parts) if self._shows_plan else column.kind

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), 2 * self.fontMetrics().height() + 10)

    def sectionSizeFromContents(self, place: int) -> QSize:
        if place >= len(self.columns):
            return QSize(0, 0)
        name, caption = (QFontMetrics(font) for font in self._fonts())
        widths = (
            name.horizontalAdvance(self.columns[place].title) + _ARROW,
            caption.horizontalAdvance(self.caption(place) + "   "),
        )
        return QSize(max(widths) + 2 * _PAD + 2, 2 * self.fontMetrics().height() + 10)

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        if place >= len(self.columns):
            return
        colours, column = tones(), self.columns[place]
        painter.fillRect(rect, QColor(colours.selection if place in self.chosen else colours.window))
        painter.setPen(QColor(colours.line))
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        is_key = column.role not in (Role.PREDICTOR, Role.IGNORED) or column.name in self.filtered
        if column.role is Role.TARGET:
            painter.fillRect(rect.adjusted(0, rect.height() - 2, 0, 0), QColor(colours.accent))
        upper = QRect(rect.left() + _PAD, rect.top() + 4, rect.width() - 2 * _PAD, self.fontMetrics().height())
        bold, small = self._fonts()
        ink = colours.muted if column.role is Role.IGNORED else colours.text
        _write(painter, upper.adjusted(0, 0, -_ARROW + 2, 0), column.title, bold, ink, Qt.TextElideMode.ElideMiddle)
        lower = upper.translated(0, upper.height())
        _write(painter, lower, self.caption(place), small, colours.accent if is_key else colours.muted)
        if not self._shows_plan:
            return
        falls = self.sorting[1] if self.sorting and self.sorting[0] == column.name else None
        painter.setFont(bold)
        painter.setPen(QColor(colours.disabled if falls is None else colours.accent))
        painter.drawText(upper, Qt.AlignmentFlag.AlignRight, {None: "↕", False: "↑", True: "↓"}[falls])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := self._arrow_at(event)) is None:
            super().mousePressEvent(event)
        else:
            self.sort_asked.emit(place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = self.logicalIndexAt(event.position().toPoint())
        if place >= 0 and self.cursor().shape() != Qt.CursorShape.SplitHCursor:
            self.sort_asked.emit(place)
        else:
            super().mouseDoubleClickEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and 0 <= (place := self.logicalIndexAt(event.pos())) < len(self.columns):
            tip = f"{self.columns[place].title}\n{self.caption(place)}"
            tip += "\nClick to select it, or click the arrow to sort." * self._shows_plan
            QToolTip.showText(event.globalPos(), plain_tooltip(tip), self)
            return True
        return super().viewportEvent(event)

    def _arrow_at(self, event: QMouseEvent) -> int | None:
        point = event.position().toPoint()
        place = self.logicalIndexAt(point)
        to_edge = self.sectionViewportPosition(place) + self.sectionSize(place) - point.x()
        return (
            place
            if place >= 0 and event.button() == Qt.MouseButton.LeftButton and 4 < to_edge <= _ARROW + _PAD
            else None
        )

    def _fonts(self) -> tuple[QFont, QFont]:
        bold, small = QFont(self.font()), QFont(self.font())
        bold.setWeight(QFont.Weight.DemiBold)
        small.setPointSizeF(small.pointSizeF() * 0.9)
        return bold, small


def _write(
    painter: QPainter,
    area: QRect,
    text: str,
    font: QFont,
    colour: str,
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    shown = QFontMetrics(font).elidedText(text, cut, area.width() + 1)
    painter.drawText(area, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, shown)
