"""How the cells of the table of segments are drawn."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from engine.evaluate.segments.table import GainsTable
from gui.kit import tones
from gui.kit.grid import Index, RecordTable
from gui.pages.segments.fields import StackedField

PAD = 6
_BAR_WIDTH, _BAR_HEIGHT = 76, 9
_MEASURED = 25
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WRAPPED = Qt.TextFlag.TextWordWrap


class SegmentCells(QStyledItemDelegate):
    """A rule wraps under its name, a rate is a bar with its range, and a line marks where the profit is highest."""

    def __init__(self, grid: RecordTable) -> None:
        super().__init__(grid)
        self._grid = grid
        self.table: GainsTable | None = None
        self.keys: list[str] = []
        """Of the grid's fields."""

    def width_of(self, column: int) -> int:
        """The room that a column's drawing takes, beyond that of its plain text."""
        field, rows, small = self._grid.fields[column], self._grid.rows_sampled(_MEASURED), QFontMetrics(self._small)
        if self.table is not None and self.keys[column] == "rate":
            figure = max((QFontMetrics(self._bold).horizontalAdvance(field.text(row)) for row in rows), default=0)
            widths = [figure + _BAR_WIDTH + 2 * PAD, *(small.horizontalAdvance(self._range_text(row)) for row in rows)]
        else:
            widths = [small.horizontalAdvance(field.below(row)) for row in rows if isinstance(field, StackedField)]
        return max(widths, default=0) + 2 * PAD

    def height_of(self, row: int, rule_width: int) -> int:
        metrics, rule = self._grid.fontMetrics(), self._grid.fields[self.keys.index("rule")]
        wrapped = metrics.boundingRect(QRect(0, 0, rule_width - 2 * PAD, 0), _WRAPPED, _one_line(rule.text(row)))
        height = wrapped.height() + metrics.height() * bool(self._name(row))
        return min(max(height, metrics.height() * (2 if self.table else 1)), 10 * metrics.height()) + 2 * PAD

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, key, field = self._grid.row_at(index), self.keys[index.column()], self._grid.fields[index.column()]
        area, is_rate = QRectF(option.rect).adjusted(PAD, 0, -PAD, 0), key == "rate" and self.table is not None
        painter.save()
        if not (is_rate or key == "rule" or isinstance(field, StackedField)):
            super().paint(painter, option, index)
        else:
            self._grid.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, self._grid)
            painter.setClipRect(option.rect)
            painter.setPen(QColor(tones().text))
        if key == "rule":
            self._paint_rule(painter, area, self._name(row), _one_line(field.text(row)))
        elif isinstance(field, StackedField):
            self._paint_pair(painter, area, field.text(row), self._grid.font(), field.below(row), tones().muted)
        elif is_rate:
            self._paint_rate(painter, area, row, field.text(row))
        if self.table is not None and self.table.n_to_take == row + 1:
            painter.fillRect(option.rect.adjusted(0, option.rect.height() - 2, 0, 0), QColor(tones().accent))
        painter.restore()

    @property
    def _bold(self) -> QFont:
        font = QFont(self._grid.font())
        font.setBold(True)
        return font

    @property
    def _small(self) -> QFont:
        font = QFont(self._grid.font())
        font.setPointSizeF(0.88 * font.pointSizeF())
        return font

    def _name(self, row: int) -> str:
        segments = self.table.segments if self.table else None
        return segments.tree.name_of(int(segments.nodes[row])) if segments else ""

    def _paint_rule(self, painter: QPainter, area: QRectF, name: str, rule: str) -> None:
        if not name:
            painter.drawText(area, _WRAPPED | Qt.AlignmentFlag.AlignVCenter, rule)
            return
        painter.drawText(area.adjusted(0, PAD + self._grid.fontMetrics().height(), 0, 0), _WRAPPED, rule)
        painter.setFont(self._bold)
        painter.drawText(area.adjusted(0, PAD, 0, 0), Qt.TextFlag.TextSingleLine, name)

    def _paint_pair(self, painter: QPainter, area: QRectF, text: str, font: QFont, below: str, ink: str) -> QRectF:
        line = self._grid.fontMetrics().height()
        upper = QRectF(area.left(), area.center().y() - line, area.width(), line)
        painter.setFont(font)
        painter.drawText(upper, _RIGHT, text)
        painter.setFont(self._small)
        painter.setPen(QColor(ink))
        painter.drawText(upper.translated(0, line), _RIGHT, below)
        return upper

    def _paint_rate(self, painter: QPainter, area: QRectF, row: int, text: str) -> None:
        """On a scale that all the rows share, with a tick at the overall rate."""
        assert self.table is not None
        rates, colours = self.table.rates, tones()
        ink = colours.warning if rates.is_small[row] else colours.muted
        middle = self._paint_pair(painter, area, text, self._bold, self._range_text(row), ink).center().y()
        top = max(float(rates.rate.max()), 0) * 1.2
        scale = min(float(rates.rate.min()) * 1.2, 0), min(top, 1) if self.table.schema.classifies else top
        values = [0, rates.rate[row], rates.overall[row], rates.low[row], rates.high[row]]
        zero, end, overall, low, high = np.interp(values, scale, (area.left() + PAD, area.left() + PAD + _BAR_WIDTH))
        is_high = rates.low[row] > rates.overall[row] and not rates.is_small[row]
        bar = QRectF(min(zero, end), middle - _BAR_HEIGHT / 2, max(abs(end - zero), 1), _BAR_HEIGHT)
        painter.fillRect(bar, QColor(colours.accent if is_high else colours.outline))
        painter.setPen(QColor(colours.muted))
        painter.drawLine(QPointF(overall, bar.top() - 3), QPointF(overall, bar.bottom() + 1))
        if not math.isnan(low):
            painter.setPen(QColor(colours.text))
            painter.drawLine(QPointF(low, middle), QPointF(high, middle))

    def _range_text(self, row: int) -> str:
        assert self.table is not None
        rates, write = self.table.rates, self.table.write_rate
        text = "no range" if math.isnan(rates.low[row]) else f"{write(rates.low[row])} to {write(rates.high[row])}"
        return f"small: {text}" if rates.is_small[row] else text


def _one_line(text: str) -> str:
    return " ".join(text[:2000].splitlines())
