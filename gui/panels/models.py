"""The list of the project's models."""

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from engine.evaluate.verdict import score_text
from engine.model.describing import rule_text, size_text
from engine.project.run import Run
from engine.project.scoring import headline
from gui.kit import having, plain_tooltip, tones
from gui.session import Session

Index = QModelIndex | QPersistentModelIndex
_LINES = Qt.ItemDataRole.UserRole
_REMOVE = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


def _detail(run: Run) -> str:
    target, size = run.model.schema.target, f"{size_text(run.model)} {rule_text(run.model)}".strip()
    return " · ".join([size, *(["edited"] if run.edited else []), target.label or target.name])


class _Row(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        title, marked_score, detail = index.data(_LINES)
        score, bracket, marks = marked_score.partition(" (")  # the marks go below, or they would crowd out the name
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(tones().selection))
            painter.fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())), QColor(tones().accent))
        area = option.rect.adjusted(10, 5, -8, -5)
        bold = QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.setPen(QColor(tones().text))
        painter.drawText(area, Qt.AlignmentFlag.AlignRight, score)
        room = area.width() - painter.fontMetrics().horizontalAdvance(score) - 8
        painter.setFont(option.font)
        painter.drawText(area, option.fontMetrics.elidedText(title, Qt.TextElideMode.ElideRight, room))
        painter.setPen(QColor(tones().muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, bracket + marks)
        room = area.width() - option.fontMetrics.horizontalAdvance(bracket + marks)
        detail = option.fontMetrics.elidedText(" ".join(detail.splitlines()), Qt.TextElideMode.ElideRight, room)
        painter.drawText(area, Qt.AlignmentFlag.AlignBottom, detail)
        painter.restore()


class ModelList(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        having(self, objectName="models", accessibleName="Models", uniformItemSizes=True)
        self._session = session
        self.setItemDelegate(_Row(self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.currentRowChanged.connect(self._select)
        session.runs_changed.connect(self._fill)
        session.run_changed.connect(self._mark)

    def sizeHint(self) -> QSize:
        return QSize(100, 4 * self.fontMetrics().height() + 28)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(tones().muted))
                area = self.viewport().rect().adjusted(10, 8, -10, 0)
                painter.drawText(area, Qt.TextFlag.TextWordWrap, "The models that you grow are listed here.")

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in _REMOVE:
            event.accept()  # elsewhere, Delete cuts a branch back
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _REMOVE:
            self._session.remove_run()
        else:
            super().keyPressEvent(event)

    def _fill(self) -> None:
        runs = self._session.document.runs
        self.blockSignals(True)
        while self.count() > len(runs):
            self.takeItem(self.count() - 1)
        for row, run in enumerate(runs):
            item = self.item(row) or QListWidgetItem(self)
            lines = [run.title, score_text(run.validation) if run.validation else "", _detail(run)]
            item.setData(_LINES, lines)
            item.setText(", ".join(filter(None, lines)))
            item.setToolTip(plain_tooltip(f"{run.title}: {_detail(run)}\n{headline(run)}"))
        self.blockSignals(False)
        self._mark()

    def _mark(self) -> None:
        run, runs = self._session.run, self._session.document.runs
        self.blockSignals(True)
        self.setCurrentRow(runs.index(run) if run else -1)
        self.blockSignals(False)

    def _select(self, row: int) -> None:
        if row >= 0:
            self._session.select_run(self._session.document.runs[row])
