"""Every column as one line, to be searched, sorted and selected for a change to several at once."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QStyledItemDelegate, QStyleOptionViewItem

from engine.base.progress import Progress
from engine.base.wording import percent
from engine.prepare.overview import Glance, glances
from engine.prepare.plan import Plan
from engine.prepare.roles import ColumnPlan
from engine.reading.table import Table
from gui.kit import tones
from gui.kit.grid import Field, Index, RecordTable
from gui.session import Session

_SHAPE, _STRENGTH = 5, 6
_UNKNOWN = Glance(np.nan, (), np.nan)
_SENT_AT_ONCE = 50
_STRENGTH_HELP = "How much of the target's variation this column explains by itself, beyond what chance would."


class ColumnList(RecordTable):
    chosen = Signal(list)
    """The names of the columns that the user selected."""

    def __init__(self, session: Session) -> None:
        super().__init__("The columns", sortable=True, several=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._session = session
        self.columns: Sequence[ColumnPlan] = ()
        self.glances: dict[str, Glance] = {}
        self._words: list[str] = []
        self._strongest = 1.0
        self._asked: tuple[Table, Plan] | None = None
        self._is_filling = False
        for place in (_SHAPE, _STRENGTH):
            self.setItemDelegateForColumn(place, _Bars(self))
        self.selectionModel().selectionChanged.connect(self._tell_chosen)

    def show_plan(self, table: Table, plan: Plan, selected: Sequence[str]) -> None:
        self.columns = plan.columns
        self._refill(selected)
        if self._asked is None or self._asked[0] is not table or self._asked[1] is not plan:
            self._asked = table, plan
            work = partial(_look_over, table, plan)
            self._session.jobs.start("Looking at the columns", work, self._finish, "glances", self._take, quiet=True)

    def forget(self) -> None:
        self._session.jobs.cancel("glances")
        self.columns, self.glances, self._asked = (), {}, None
        self._refill([])

    def narrow(self, text: str) -> None:
        """To the columns whose name, label, kind and role hold every word of `text`."""
        self._words = text.casefold().split()
        self._refill(self.selected_names)

    @property
    def selected_names(self) -> list[str]:
        return [self.columns[row].name for row in self.selected_rows]

    def select(self, names: Sequence[str]) -> None:
        wanted, self._is_filling = set(names), True
        if wanted != set(self.selected_names):
            self.choose([row for row, column in enumerate(self.columns) if column.name in wanted])
        self._is_filling = False

    def glance(self, row: int) -> Glance:
        return self.glances.get(self.columns[row].name, _UNKNOWN)

    def strength_share(self, row: int) -> float:
        return self.glance(row).strength / self._strongest

    def _refill(self, selected: Sequence[str]) -> None:
        columns, words = self.columns, self._words

        def has_words(column: ColumnPlan) -> bool:
            text = f"{column.name} {column.look.label} {column.kind} {column.role}".casefold()
            return all(word in text for word in words)

        def share(title: str, name: str, help: str) -> Field:
            def text(row: int) -> str:
                value = getattr(self.glance(row), name)
                return "" if np.isnan(value) else percent(value) if name == "blank_share" else f"{value:.1%}"

            return Field(
                title, text, help, True, lambda: [getattr(self.glance(at), name) for at in range(len(columns))]
            )

        fields = [
            Field("Column", lambda row: f"{'= ' * bool(columns[row].definition)}{columns[row].name}"),
            Field(
                "Label",
                lambda row: columns[row].look.label,
                "What pictures and tables call the column.",
                stretches=any(it.look.label for it in columns),
            ),
            Field("Kind", lambda row: columns[row].kind.capitalize(), stretches=False),
            Field("Role", lambda row: columns[row].role.capitalize(), stretches=False),
            share("Blank", "blank_share", "The share of the rows that have no value."),
            Field("Distribution", lambda row: "", stretches=False),
            share("Strength", "strength", _STRENGTH_HELP),
        ]
        scrolled, self._is_filling = self.verticalScrollBar().value(), True
        self.fill(fields, [row for row, column in enumerate(columns) if not words or has_words(column)])
        for place, letters in ((2, 10), (3, 10), (4, 7), (_SHAPE, 11), (_STRENGTH, 12)):
            self.setColumnWidth(place, letters * self.fontMetrics().horizontalAdvance("0"))
        self.verticalScrollBar().setValue(scrolled)
        self.select(selected)

    def _take(self, found: dict[str, Glance]) -> None:
        self.glances |= found
        self.viewport().update()

    def _finish(self, found: dict[str, Glance]) -> None:
        is_new, self.glances = found != self.glances, found
        self._strongest = max((it.strength for it in found.values() if it.strength > 0.01), default=0.01)
        if is_new or self.horizontalHeader().sortIndicatorSection() >= 0:
            self._refill(self.selected_names)
        self.viewport().update()

    def _tell_chosen(self) -> None:
        if not self._is_filling and (names := self.selected_names):
            self.chosen.emit(names)


class _Bars(QStyledItemDelegate):
    def __init__(self, owner: ColumnList) -> None:
        super().__init__(owner)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        owner = self.parent()
        assert isinstance(owner, ColumnList)
        row, area = owner.row_at(index), QRectF(option.rect).adjusted(6, 4, -6, -4)
        if index.column() == _SHAPE:
            bars = owner.glance(row).bars
            width = area.width() / max(len(bars), 6)
            for place, share in enumerate(bars):
                height = max(share * area.height(), float(share > 0))
                bar = QRectF(area.left() + place * width, area.bottom() - height, width - 1, height)
                painter.fillRect(bar, QColor(tones().disabled))
        elif (share := min(owner.strength_share(row), 1)) > 0:
            room = area.width() - option.fontMetrics.size(Qt.TextFlag.TextSingleLine, " 100.0%").width()
            painter.fillRect(QRectF(area.left(), area.center().y() - 3, share * room, 6), QColor(tones().accent))


def _look_over(
    table: Table, plan: Plan, progress: Progress, send: Callable[[dict[str, Glance]], None]
) -> dict[str, Glance]:
    found, unsent = {}, {}
    for name, glance in glances(table, plan, progress):
        found[name] = unsent[name] = glance
        if len(unsent) >= max(_SENT_AT_ONCE, len(found) / 2):  # the first lines soon, and then few repaints
            send(unsent)
            unsent = {}
    return found
