"""Recodes that need no typing: bands of a number, and merged or renamed values."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QSpinBox, QWidget

from engine.base.errors import CoppiceError
from engine.base.views import Floats
from engine.base.wording import listing
from engine.data.schema import Column, Kind
from engine.formula.definitions import Bands, Definition, Recode
from engine.prepare.recoding import band_names, even_cuts, two_boxes
from engine.prepare.roles import ColumnPlan
from engine.reading.thresholds import parse_thresholds, thresholds_text
from gui.kit import having, plain_label
from gui.kit.editors import Choice
from gui.kit.numbers import uses_decimal_comma
from gui.pages.data.definition_dialog import DefinitionDialog
from gui.pages.data.value_table import ValueTable
from gui.session import Session


class BandsDialog(DefinitionDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        old: ColumnPlan | None,
        source: ColumnPlan,
        column: Column,
        known: Floats,
    ) -> None:
        """`known` are the source's values in order, and `column` says how they are shown."""
        super().__init__(parent, session, f"Bands of {source.title[:80]}", f"{source.name} band", old, source)
        self._column, self._known, self._cuts = column, known, list[float]()
        self._comma = uses_decimal_comma(session.table.decided if session.table else None)
        self.count = having(QSpinBox(minimum=2, maximum=20), value=4, accessibleName="Number of bands")
        self.spacing = having(Choice(), accessibleName="Spacing")
        self.spacing.addItems(["with about equal rows", "of equal width"])
        self.cuts = having(QLineEdit(), accessibleName="Cuts", toolTip="A cut belongs to the band below it.")
        self.values = ValueTable("Band", "Name")
        row = QHBoxLayout()
        row.addWidget(self.count)
        row.addWidget(self.spacing, 1)
        self.form.addRow("Bands", row)
        self.form.addRow("&Cuts", self.cuts)
        self.body.addWidget(self.values)
        for first, second in pairwise([self.name, self.count, self.spacing, self.cuts, self.values]):
            QWidget.setTabOrder(first, second)
        if old and isinstance(old.definition, Bands):
            self.count.setValue(len(old.definition.names))
            self.cuts.setText(thresholds_text(old.definition.cuts, column, self._comma))
            self._show_bands(list(old.definition.cuts))
            self.values.set_texts(enumerate(old.definition.names))
        else:
            self._space_evenly()
        self.count.valueChanged.connect(self._space_evenly)
        self.spacing.activated.connect(self._space_evenly)
        self.cuts.textEdited.connect(self.try_soon)
        self.values.itemChanged.connect(self.try_soon)
        self.try_soon()

    def definition(self) -> Definition:
        if (cuts := parse_thresholds(self.cuts.text(), self._column, self._comma)) != self._cuts:
            self._show_bands(cuts)
        return Bands(self._column.name, tuple(cuts), tuple(self.values.texts))

    def label(self) -> str:
        return self._column.label and f"{self._column.label} (band)"

    def _space_evenly(self) -> None:
        sample = self._known[:: len(self._known) // 100_000 + 1]
        cuts = even_cuts(np.append(sample, self._known[-1:]), self.count.value(), self.spacing.currentIndex() == 0)
        self.cuts.setText(thresholds_text(cuts, self._column, self._comma))
        self._show_bands(cuts)
        self.try_soon()

    def _show_bands(self, cuts: list[float]) -> None:
        self._cuts, names = cuts, band_names(self._column, cuts) if cuts else []
        rows = np.diff([0, *np.searchsorted(self._known, cuts, "right"), len(self._known)])
        self.values.fill(names, rows.tolist()[: len(names)], names)


class MergeDialog(DefinitionDialog):
    def __init__(
        self, parent: QWidget, session: Session, old: ColumnPlan | None, source: ColumnPlan, counts: Mapping[str, int]
    ) -> None:
        super().__init__(parent, session, f"Values of {source.title[:80]}", f"{source.name} merged", old, source)
        labels = dict(source.look.values)
        pairs = dict(old.definition.pairs) if old and isinstance(old.definition, Recode) else {}
        self._source, self._keys = source, list(dict.fromkeys([*counts, *pairs]))
        self._shown = [labels.get(key, key) for key in self._keys]
        self._boxes = ""
        """Which two boxes the new values stand for, if they do."""
        self.values = ValueTable("Value", "Becomes")
        becomes = [pairs.get(key, key if old else shown) for key, shown in zip(self._keys, self._shown, strict=True)]
        self.values.fill(self._shown, [counts.get(key, 0) for key in self._keys], becomes)
        self.values.itemChanged.connect(self.try_soon)
        tools = QHBoxLayout()
        self.merge = _button(tools, "&Merge", "Give the selected values one name", self._merge)
        self.blank = _button(tools, "Make &blank", "Treat the selected values as missing", self._blank)
        self.top = _button(tools, "&Top two", "Yes for the last two values, and No for the others", self.top_two)
        self.bottom = _button(tools, "B&ottom two", "Yes for the first two values", self._bottom_two)
        self.reset = _button(tools, "&Reset", "Give every value its own name again", self._reset)
        tools.addStretch()
        self.body.addWidget(plain_label("Select values and merge them, or type over a new name.", "muted"))
        self.body.addWidget(self.values)
        self.body.addLayout(tools)
        QWidget.setTabOrder(self.name, self.values)
        if old:
            self.try_soon()

    def definition(self) -> Definition:
        pairs = tuple(zip(self._keys, self.values.texts, strict=True))
        new = {new for _, new in pairs if new}
        if not new:
            raise CoppiceError("Every value would be blank.")
        is_ordered = self._source.kind in (Kind.ORDERED, Kind.NUMBER) and len(new) > 2
        return Recode(
            self._source.name, pairs if is_ordered else tuple(it for it in pairs if it[0] != it[1]), is_ordered
        )

    def label(self) -> str:
        if self._boxes:
            return f"{self._source.title} ({self._boxes})"
        return self._source.look.label and f"{self._source.look.label} (merged)"

    def top_two(self) -> None:
        self._set_all(two_boxes(self._keys, self._shown, top=True), "top two")

    def _bottom_two(self) -> None:
        self._set_all(two_boxes(self._keys, self._shown, top=False), "bottom two")

    def _reset(self) -> None:
        self._set_all(self._shown, "")

    def _set_all(self, texts: list[str], boxes: str) -> None:
        self._boxes = boxes
        self.values.set_texts(enumerate(texts))
        self.suggest_name(f"{self._source.name} {boxes or 'merged'}")
        self.try_soon()

    def _merge(self) -> None:
        rows = self.values.selected_rows
        self._set_selected(listing([self._shown[row] for row in rows], "or") if len(rows) <= 3 else self._group(rows))

    def _group(self, rows: list[int]) -> str:
        """A name for many values: their range on a scale, or else one that is not in use."""
        if self._source.kind is not Kind.CATEGORY and rows[-1] - rows[0] < len(rows):
            return f"{self._shown[rows[0]]} to {self._shown[rows[-1]]}"
        taken = set(self.values.texts)
        return next(name for n in range(1, len(taken) + 2) if (name := f"Other {n}" if n > 1 else "Other") not in taken)

    def _blank(self) -> None:
        self._set_selected("")

    def _set_selected(self, text: str) -> None:
        self.values.set_texts((row, text) for row in self.values.selected_rows)
        self.try_soon()


def _button(row: QHBoxLayout, title: str, tip: str, act: Callable[[], None]) -> QPushButton:
    button = having(QPushButton(title), toolTip=tip, autoDefault=False)
    button.clicked.connect(act)
    row.addWidget(button)
    return button
