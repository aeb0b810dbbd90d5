"""A list of a column's categories, each of which the user can move to another branch."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QVBoxLayout, QWidget

from engine.base.wording import percent, rows_text
from engine.drawing.distribution import Distribution
from engine.model.questions import Split
from gui.kit import plain_label, plain_tooltip
from gui.kit.grid import Field, RecordTable, number_field

_MOST_LISTED_BRANCHES = 30


class GroupEditor(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._branch_of: dict[int, int] = {}
        """By level code, with the blanks after the last level. Branches count from 1, and 0 leaves it to the method."""
        self.grid = RecordTable("Categories and their branches", sortable=True, several=True)
        self.grid.row_opened.connect(self._move_on)
        self.grid.installEventFilter(self)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list_branches)
        move = QPushButton("Move to  ", autoDefault=False)
        move.setToolTip("Move the selected categories to another branch")
        move.setMenu(self._menu)
        self.each_button = QPushButton("One branch each", autoDefault=False)
        self.each_button.setToolTip(plain_tooltip("Give every category a branch of its own."))
        self.each_button.clicked.connect(self._part_all)
        buttons = QHBoxLayout()
        buttons.addWidget(move)
        buttons.addWidget(self.each_button)
        buttons.addWidget(plain_label("Or type a branch's number.", "muted"), 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.grid)
        layout.addLayout(buttons)

    @property
    def groups(self) -> list[list[int]]:
        groups: dict[int, list[int]] = {}
        for code, branch in self._branch_of.items():
            groups.setdefault(branch, []).append(code)
        return [groups[branch] for branch in sorted(groups) if branch]

    def show_levels(self, distribution: Distribution, split: Split | None) -> None:
        """Without a split to start from, each category has its own branch."""
        question = split.questions[0] if split and split.questions[0].exact else None
        codes = distribution.levels_present.tolist()
        asked: Mapping[float, int] = dict(zip(question.keys, question.branches, strict=True)) if question else {}
        self._branch_of = {code: 1 + asked.get(code, 0 if asked else place) for place, code in enumerate(codes)}
        labels, rows, target = (*distribution.column.labels, "(missing)"), distribution.rows, distribution.target
        if rows[-1] > 0:
            codes.append(len(labels) - 1)
            is_stated = split is not None and question is not None and split.missing >= 0 and not split.questions[1:]
            self._branch_of[codes[-1]] = split.missing + 1 if split and is_stated else 0
        title, amounts = distribution.measure[:28] if target.has_levels else "Mean", distribution.means
        fields = [
            Field("Category", labels.__getitem__, keys=lambda: np.arange(len(labels))),
            number_field("Rows", rows, rows_text),
            number_field(title, amounts, percent if target.has_levels else target.amount),
            Field(
                "Branch",
                lambda code: str(self._branch_of[code] or "any"),
                "Double-click a category to move it to the next branch.",
                is_number=True,
                keys=lambda: [self._branch_of.get(code, 0) for code in range(len(labels))],
            ),
        ]
        self.grid.fill(fields, codes)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.text() in tuple("123456789"):
            self._move(int(event.text()))
            return True
        return False

    def _list_branches(self) -> None:
        self._menu.clear()
        branches = sorted(set(self._branch_of.values()) - {0})
        for branch in branches[:_MOST_LISTED_BRANCHES]:
            self._menu.addAction(f"Branch {branch}", partial(self._move, branch))
        self._menu.addAction("A new branch", partial(self._move, max(branches, default=0) + 1))
        for action in self._menu.actions():
            action.setEnabled(bool(self.grid.selected_rows))

    def _move(self, branch: int) -> None:
        self._assign(dict.fromkeys(self.grid.selected_rows, branch))

    def _move_on(self, code: int) -> None:
        self._assign({code: self._branch_of[code] % max(2, *self._branch_of.values()) + 1})

    def _part_all(self) -> None:
        self._assign({code: branch for branch, code in enumerate(self._branch_of, 1)})

    def _assign(self, branches: Mapping[int, int]) -> None:
        self._branch_of.update(branches)
        self.grid.viewport().update()
        self.edited.emit()
