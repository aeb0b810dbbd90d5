"""The commands that add, change and remove the user's own columns, and that label values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Floats
from engine.base.wording import count
from engine.data.encoding import encode_column
from engine.data.schema import Column, Kind
from engine.formula.definitions import Bands, Formula
from engine.prepare.browsing import shown_column
from engine.prepare.plan import Plan, planned_column
from engine.prepare.recoding import check_defined, value_counts
from engine.prepare.roles import ColumnPlan
from engine.reading.table import Table
from gui.actions import Command, Menu
from gui.pages.data.definition_dialog import DefinitionDialog, FormulaDialog
from gui.pages.data.recode_dialogs import BandsDialog, MergeDialog
from gui.pages.data.value_labels import ValueLabelsDialog
from gui.session import Session

Found = TypeVar("Found")
_JOB = "values"


class Defining(QObject):
    defined = Signal(str)
    """The name of a column that was added or changed."""

    def __init__(self, page: QWidget, session: Session, selected: Callable[[], Sequence[str]]) -> None:
        super().__init__(page)
        self._page, self._session, self._selected = page, session, selected

    @property
    def columns(self) -> list[ColumnPlan]:
        """Those that are selected."""
        plan = self._session.plan
        return [plan.column(plan.spelled(name)) for name in self._selected() if plan.has(name)] if plan else []

    def new_commands(self) -> list[Command]:
        def is_one(*kinds: Kind) -> bool:
            return (
                self._page.isVisible()
                and len(self._selected()) == len(self.columns) == 1
                and self.columns[0].kind in kinds
            )

        is_listed = partial(is_one, Kind.CATEGORY, Kind.ORDERED, Kind.NUMBER)
        return [
            Command("new-formula", "&Formula…", Menu.NEW_COLUMN, self.formula, "Ctrl+Shift+F", self._has_table),
            Command(
                "new-bands", "&Bands of a number…", Menu.NEW_COLUMN, self.bands, None, partial(is_one, Kind.NUMBER)
            ),
            Command("new-merge", "&Merge or rename values…", Menu.NEW_COLUMN, self.merge, None, is_listed),
            Command("new-top-two", "&Top two boxes…", Menu.NEW_COLUMN, self.top_two, None, is_listed),
        ]

    def formula(self, old: ColumnPlan | None = None) -> None:
        self._open(FormulaDialog(self._page.window(), self._session, old))

    def bands(self, old: ColumnPlan | None = None) -> None:
        source = self._source_for(old)

        def work(table: Table) -> tuple[Column, Floats]:
            series = planned_column(table, source)
            column = shown_column(table, source, series)
            values = encode_column(column, series)
            return column, np.sort(values[np.isfinite(values)])

        self._with(work, lambda it: self._open(BandsDialog(self._page.window(), self._session, old, source, *it)))

    def merge(self, old: ColumnPlan | None = None, top_two: bool = False) -> None:
        source = self._source_for(old)

        def ask(counts: dict[str, int]) -> None:
            dialog = MergeDialog(self._page.window(), self._session, old, source, counts)
            if top_two:
                dialog.top_two()
            self._open(dialog)

        self._with(lambda table: value_counts(planned_column(table, source)), ask)

    def top_two(self) -> None:
        self.merge(top_two=True)

    def edit(self) -> None:
        for old in self.columns[:1]:
            is_formula, is_banded = isinstance(old.definition, Formula), isinstance(old.definition, Bands)
            (self.formula if is_formula else self.bands if is_banded else self.merge)(old)

    def remove(self) -> None:
        names = [column.name for column in self.columns]
        self.change(
            lambda plan: plan.without(names), f"Remove {names[0] if len(names) == 1 else count(len(names), 'column')}"
        )

    def label_values(self) -> None:
        columns = self.columns

        def work(table: Table) -> dict[str, int]:
            counts: dict[str, int] = {}
            for column in columns:
                for key, n_rows in value_counts(planned_column(table, replace(column, missing=()))).items():
                    counts[key] = counts.get(key, 0) + n_rows
            return counts

        def ask(counts: dict[str, int]) -> None:
            dialog = ValueLabelsDialog(self._page.window(), columns, counts)
            dialog.accepted.connect(self._take_labels)
            dialog.open()

        self._with(work, ask)

    def change(self, change: Callable[[Plan], Plan], title: str) -> bool:
        """Whether it could be made. If not, the user is told why."""
        table, plan = self._session.table, self._session.plan
        try:
            if table and plan and (changed := change(plan)) != plan:
                relinked = [it.name for it in changed.defined if it.inputs != plan.column(it.name).inputs]
                check_defined(table, changed, relinked)
                self._session.set_plan(changed, title)
        except CoppiceError as error:
            self._session.report(str(error))
            return False
        return True

    def _has_table(self) -> bool:
        return self._session.table is not None

    def _source_for(self, old: ColumnPlan | None) -> ColumnPlan:
        plan = self._session.plan
        return plan.column(old.definition.uses[0]) if plan and old and old.definition else self.columns[0]

    def _with(self, work: Callable[[Table], Found], then: Callable[[Found], object]) -> None:
        if (table := self._session.table) is None:
            return

        def look(_: Progress) -> Found:
            return work(table)

        self._session.jobs.start("Listing the values", look, lambda it: self._session.table is table and then(it), _JOB)

    def _open(self, dialog: DefinitionDialog) -> None:
        dialog.accepted.connect(self._tell_defined)
        dialog.open()

    def _tell_defined(self) -> None:
        if isinstance(dialog := self.sender(), DefinitionDialog):
            self.defined.emit(dialog.column_name)

    def _take_labels(self) -> None:
        if isinstance(dialog := self.sender(), ValueLabelsDialog):
            self.change(dialog.applied_to, "Label the values")
