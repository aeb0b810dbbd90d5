"""The Data tab."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QMenu,
    QScrollArea,
    QSplitter,
    QStackedLayout,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from engine.base.progress import Progress
from engine.base.views import Indices
from engine.base.wording import count
from engine.prepare.browsing import cell_writer, sorted_rows
from engine.prepare.plan import Plan, kept_rows, planned_frame
from engine.prepare.roles import Role
from engine.reading.files import FILE_SUFFIXES, read_again, read_table
from engine.reading.table import Table
from gui.actions import Command, Menu
from gui.kit import Placeholder, ask_open_path, having, set_role
from gui.kit.memory import remember_file
from gui.pages.data.advice import AdviceList
from gui.pages.data.column_list import ColumnList
from gui.pages.data.defining import Defining
from gui.pages.data.header import PlanHeader
from gui.pages.data.import_dialog import ImportDialog
from gui.pages.data.inspector import KINDS, ROLES, Inspector
from gui.pages.data.receipt_bar import Line, OtherReadings, ReceiptLine
from gui.pages.data.tools import Tools
from gui.pages.page import Page
from gui.session import Session
from gui.sources import read_in_place
from gui.tables.frame_view import FrameView
from gui.tabs import Tab

_MOST_FITTED = 20
_Sorting = tuple[str, bool] | None


class DataPage(Page):
    tab = Tab.DATA
    title = "Data"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table: Table | None = None
        self._request: tuple[Indices, str] | None = None
        """The rows that another tab asked to see, and what they are."""
        self._asked: object = None
        self._writers: dict[int, Callable[[object], str]] = {}
        self._to_reveal = ""
        """A new column, to scroll to once it has been worked out."""
        self.receipt, self.shown, self.filters = ReceiptLine(), Line("Show all rows"), Line("Clear the filters")
        self.other_readings = OtherReadings()
        self.header = PlanHeader()
        self.view = having(FrameView("The table", self.header), frameShape=QFrame.Shape.NoFrame)
        self._target: str | None = None
        self.defining = Defining(self, session, self._selected_names)
        self.advice, self.inspector = AdviceList(session), Inspector(session, self.defining)
        self.columns, self.tools = ColumnList(session), Tools(self.defining.new_commands())
        self._views = QStackedWidget()
        self.advice_line, self._advice_box = Line(""), QWidget()
        self._lay_out()
        self.receipt.link.clicked.connect(self.show_import)
        self.receipt.sheet.textActivated.connect(self._choose_sheet)
        self.other_readings.chosen.connect(self._read_otherwise)
        self.shown.link.clicked.connect(self._show_all)
        self.filters.link.clicked.connect(self._clear_filters)
        self.tools.views.currentChanged.connect(self._switch_view)
        self.tools.search.textChanged.connect(self._search)
        self.columns.chosen.connect(self._show_chosen)
        self.columns.row_opened.connect(self._edit_label)
        self.defining.defined.connect(self._show_defined)
        self.view.cells.writer_for = self._writer_for
        self.header.sort_asked.connect(self._cycle_sort)
        self.inspector.sort_asked.connect(self._sort_selected)
        self.view.selectionModel().selectionChanged.connect(self._follow_selection)
        self.view.informed.connect(session.informed)
        self.advice_line.link.clicked.connect(self.advice.order_scales)
        self.advice.itemSelectionChanged.connect(self._show_advised)
        for widget in (self.view, self.header, self.columns):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(self._show_menu)
        QShortcut(QKeySequence.StandardKey.Paste, self).activated.connect(self._paste)
        session.rows_requested.connect(self._show_requested)
        session.table_changed.connect(self._forget_rows)
        self.refresh_on(session.table_changed, session.plan_changed, session.colours_changed, session.theme_changed)

    def commands(self) -> list[Command]:
        def has_column() -> bool:
            return self.isVisible() and self.session.table is not None and len(self.inspector.names) == 1

        def has_filters() -> bool:
            return bool(self.session.plan and self.session.plan.filters)

        return [
            Command("open-with-options", "Open with import op&tions…", Menu.IMPORT, self._open_with_options),
            Command(
                "import-details",
                "Import &details…",
                Menu.IMPORT,
                self.show_import,
                "Ctrl+Shift+I",
                lambda: bool(self.session.table),
            ),
            Command(
                "filter-rows", "&Filter the rows…", Menu.EDIT, self.inspector.edit_filter, "Ctrl+Shift+L", has_column
            ),
            Command("clear-filters", "C&lear the filters", Menu.EDIT, self._clear_filters, enabled=has_filters),
            *self.defining.new_commands(),
        ]

    def refresh(self) -> None:
        table, plan = self.session.table, self.session.plan
        self._stack.setCurrentIndex(int(table is not None))
        if table is None or plan is None:
            self._empty()
            return
        if table is not self._table:
            self._table = table
            self.receipt.show_table(table)
            self.other_readings.show_table(table)
        names = [column.name for column in plan.columns]
        if self.inspector.names == [self._target] and not (self.view.selected_columns() or self.columns.isVisible()):
            self.inspector.names = []  # nothing was chosen, so it follows the target
        self._target = plan.target
        self.inspector.names = list(filter(set(names).__contains__, self.inspector.names)) or [plan.target or names[0]]
        if self.header.sorting and self.header.sorting[0] not in names:
            self.header.sorting = None
        shown, before = self.view.cells.frame.columns.tolist(), self.header.columns
        self.header.columns, self.header.filtered = plan.columns, {each.column for each in plan.filters}
        self._writers.clear()
        self.view.cells.muted = frozenset(at for at, column in enumerate(plan.columns) if column.role is Role.IGNORED)
        if not shown or shown != names[: len(shown)]:  # until the user's own columns are worked out
            self._show_rows((table.frame, None, len(table.frame)))
        else:
            pairs = enumerate(zip(before[: len(shown)], plan.columns, strict=False))
            for place in islice((at for at, (old, new) in pairs if old.look is not new.look), _MOST_FITTED):
                self.view.fit_column(place)
        self.tools.views.setTabText(1, f"Columns ({len(names):,})")
        if self._views.currentWidget() is self.columns:
            self.columns.show_plan(table, plan, self.inspector.names)
        self.header.viewport().update()
        self.view.viewport().update()
        self.advice.refresh()
        n_scales = len(self.advice.unordered_scales())
        having(self.advice_line.link, text=f"Order &all {n_scales} scales", visible=n_scales > 1)
        self._advice_box.setVisible(bool(self.advice.listed))
        self.inspector.show_columns(self.inspector.names)
        kinds = [(it.name, it.kind, it.order, it.missing, it.derivation) for it in plan.columns]
        if (asked := (table, kinds, plan.filters, self.header.sorting)) != self._asked:
            self._asked = asked
            work = partial(_arrange, table, plan, self._request and self._request[0], self.header.sorting)
            self.session.jobs.start("Arranging the rows", work, self._show_rows, key="data rows", quiet=True)

    def select(self, names: Sequence[str]) -> None:
        cells, chosen = self.view.cells, QItemSelection()
        places = [place for place in cells.frame.columns.get_indexer(pd.Index(names)).tolist() if place >= 0]
        for place in places:
            chosen.select(cells.index(0, place), cells.index(cells.rowCount() - 1, place))
        flags = QItemSelectionModel.SelectionFlag
        self.view.selectionModel().select(chosen, flags.ClearAndSelect)
        if places:
            self.view.selectionModel().setCurrentIndex(
                cells.index(max(self.view.rowAt(0), 0), places[0]), flags.NoUpdate
            )

    def show_import(self) -> None:
        if table := self.session.table:
            can_read = table.path is not None or table.pasted is not None
            dialog = ImportDialog(
                self, self.session.jobs, table.name, partial(read_again, table) if can_read else None, table
            )
            dialog.accepted.connect(self._take_import)
            _open(dialog)

    def _lay_out(self) -> None:
        advice = QVBoxLayout(self._advice_box)
        advice.setContentsMargins(10, 6, 4, 4)
        advice.setSpacing(2)
        self.advice_line.say("Suggestions: a tick takes one, and clearing it undoes it")
        self.advice_line.row.setContentsMargins(0, 0, 6, 0)
        set_role(self.advice_line.label, "section")
        advice.addWidget(self.advice_line)
        advice.addWidget(self.advice)
        self._views.addWidget(self.view)
        self._views.addWidget(self.columns)
        across = having(QSplitter(), childrenCollapsible=False)
        across.addWidget(_stacked(self.tools, self.shown, self.filters, self._views, self._advice_box))
        beside = having(QScrollArea(widgetResizable=True), widget=self.inspector, focusPolicy=Qt.FocusPolicy.NoFocus)
        beside.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        beside.setMinimumWidth(self.inspector.minimumSizeHint().width())
        across.addWidget(beside)
        across.setStretchFactor(0, 1)
        across.setSizes([700, 290])
        self._stack = QStackedLayout(self)
        self._stack.addWidget(
            Placeholder("This project was saved without its data. Its models can still score new rows.")
        )
        rule = having(QFrame(), fixedHeight=1, styleSheet="background: palette(mid)")
        self._stack.addWidget(_stacked(self.receipt, self.other_readings, rule, across))

    def _empty(self) -> None:
        """Lets go of the last table."""
        self._table = self._asked = None
        self.header.columns = ()
        self._writers.clear()
        self.columns.forget()
        self.view.show_frame(pd.DataFrame())
        self.inspector.show_columns([])

    def _forget_rows(self) -> None:
        for key in ("data rows", "column", "filter"):
            self.session.jobs.cancel(key)
        table, names = self.session.table, self.inspector.names
        is_alike = table is not None and table.frame.columns.equals(
            self.view.cells.frame.columns[: table.frame.shape[1]]
        )
        self._request = self.header.sorting = None
        self._empty()
        self.inspector.names = names if is_alike else []

    def _show_rows(self, arranged: tuple[pd.DataFrame, Indices | None, int]) -> None:
        (frame, rows, n_kept), plan, names = arranged, self.session.plan, self.inspector.names
        self.view.show_frame(frame, rows)
        if self._to_reveal in frame.columns and len(frame):
            place, self._to_reveal = list(frame.columns).index(self._to_reveal), ""
            self.view.fit_column(place)
            self.view.doItemsLayout()
            self.view.scrollTo(self.view.cells.index(0, place))
        self.header.chosen = set(frame.columns.get_indexer(pd.Index(names)).tolist())
        self.shown.say(f"{self._request[1]}: {count(len(self._request[0]), 'row')}." if self._request else "")
        conditions = "; ".join(each.text(plan.column(each.column)) for each in plan.filters) if plan else ""
        self.filters.say(conditions and f"Analysing {n_kept:,} of {count(len(frame), 'row')}, where {conditions}.")

    def _follow_selection(self) -> None:
        if places := self.view.selected_columns():
            self.header.chosen = set(places)
            self.header.viewport().update()
            self.inspector.show_columns([self.header.columns[place].name for place in places])
            self.columns.select(self.inspector.names)
            self.commands_changed.emit()

    def _selected_names(self) -> Sequence[str]:
        return self.inspector.names

    def _show_chosen(self, names: Sequence[str]) -> None:
        self.view.clearSelection()
        self.header.chosen = set(self.view.cells.frame.columns.get_indexer(pd.Index(names)).tolist())
        self.inspector.show_columns(names)
        self.commands_changed.emit()

    def _show_defined(self, name: str) -> None:
        self.inspector.names, self._to_reveal = [name], name
        self.tools.search.clear()
        self.invalidate()
        self.session.page_requested.emit(Tab.DATA)
        self.commands_changed.emit()

    def _edit_label(self) -> None:
        self.inspector.looks.label.setFocus()
        self.inspector.looks.label.selectAll()

    def _switch_view(self, place: int) -> None:
        self._views.setCurrentIndex(place)
        self.invalidate()
        if place == 0 and (first := min(self.header.chosen, default=-1)) >= 0:
            self.view.scrollTo(self.view.cells.index(max(self.view.rowAt(0), 0), first))

    def _search(self, text: str) -> None:
        self.columns.narrow(text)
        if text:
            self.tools.views.setCurrentIndex(1)

    def _writer_for(self, place: int) -> Callable[[object], str]:
        if place not in self._writers and self._table:
            self._writers[place] = cell_writer(self._table, self.header.columns[place])
        return self._writers.get(place, str)

    def _show_advised(self) -> None:
        """By the selection, since the list's current row also moves when it merely gets the focus."""
        for index in self.advice.selectedIndexes():
            self.select([self.advice.listed[index.row()].column])

    def _show_requested(self, positions: Indices, title: str) -> None:
        self._request, self._asked = (np.asarray(positions), title), None
        self.tools.views.setCurrentIndex(0)
        self.invalidate()

    def _show_all(self) -> None:
        self._request = self._asked = None
        self.invalidate()

    def _clear_filters(self) -> None:
        if plan := self.session.plan:
            self.session.set_plan(replace(plan, filters=()), "Clear the filters")

    def _sort(self, sorting: _Sorting) -> None:
        self.header.sorting = sorting
        self.invalidate()

    def _cycle_sort(self, place: int) -> None:
        """Rising, then falling, then as in the file."""
        name = self.header.columns[place].name
        following: dict[_Sorting, _Sorting] = {(name, False): (name, True), (name, True): None}
        self._sort(following.get(self.header.sorting, (name, False)))

    def _sort_selected(self, falling: bool) -> None:
        sorting = (self.inspector.names[0], falling)
        self.tools.views.setCurrentIndex(0)
        self._sort(None if sorting == self.header.sorting else sorting)

    def _show_menu(self, point: QPoint) -> None:
        place, inspector, sender = self.view.columnAt(point.x()), self.inspector, self.sender()
        if sender is not self.columns and place >= 0 and place not in self.header.chosen:
            self.select([self.header.columns[place].name])
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        kinds, roles = menu.addMenu("&Kind"), menu.addMenu("&Role")
        for kind in KINDS:
            kinds.addAction(kind.capitalize(), partial(inspector.set_kind, kind))
        for role in ROLES:
            roles.addAction(role.capitalize(), partial(inspector.set_role, role))
        menu.addSeparator()
        for button in (inspector.rising, inspector.falling, inspector.filter):
            menu.addAction(button.text(), button.click).setEnabled(button.isEnabled())
        menu.addSeparator()
        self.tools.add_commands(menu.addMenu(Menu.NEW_COLUMN.title))
        for link in (inspector.values, inspector.edit, inspector.remove):
            menu.addAction(link.text(), link.click).setVisible(not link.isHidden())
        menu.addSeparator()
        view = self.columns if sender is self.columns else self.view
        menu.addAction("&Copy", view.copy)
        menu.popup((self.header if sender is self.header else view.viewport()).mapToGlobal(point))

    def _paste(self) -> None:
        if action := self.window().findChild(QAction, "paste-table"):
            action.trigger()

    def _choose_sheet(self, sheet: str) -> None:
        if (table := self.session.table) and sheet != table.decided.get("sheet"):
            options = table.options.for_sheet(sheet)
            self.receipt.show_table(table)  # the list shows the sheet that is loaded, until the other one is
            read_in_place(self.session, partial(read_again, table, options))

    def _read_otherwise(self, option: str, value: object) -> None:
        if table := self.session.table:
            read_in_place(self.session, partial(read_again, table, table.options.choosing(option, value)))

    def _take_import(self) -> None:
        dialog = self.sender()
        if isinstance(dialog, ImportDialog) and (table := dialog.table) and table is not self.session.table:
            read_in_place(self.session, lambda _: table)

    def _open_with_options(self) -> None:
        if path := ask_open_path(self.window(), "Open a table", {"Tables": FILE_SUFFIXES}):
            dialog = ImportDialog(
                self.window(),
                self.session.jobs,
                path.name,
                lambda options, progress: read_table(path, options=options, progress=progress),
                None,
            )
            dialog.accepted.connect(self._open_import)
            _open(dialog)

    def _open_import(self) -> None:
        dialog = self.sender()
        if isinstance(dialog, ImportDialog) and (table := dialog.table) and (path := table.path):
            self.session.open_table(table.name, lambda _: table, then=partial(remember_file, path))


def _open(dialog: ImportDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def _stacked(*widgets: QWidget) -> QWidget:
    box = QWidget()
    layout = QVBoxLayout(box)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget, int(isinstance(widget, QSplitter | QStackedWidget)))
    return box


def _arrange(
    table: Table, plan: Plan, requested: Indices | None, sorting: _Sorting, progress: Progress
) -> tuple[pd.DataFrame, Indices | None, int]:
    """The columns as their chosen kinds, the rows to show, and how many rows pass the filters."""
    frame = planned_frame(table, plan)
    progress.check()
    kept = np.flatnonzero(kept_rows(table, plan)) if plan.filters else None
    rows = kept if requested is None else requested
    if sorting:
        rows = sorted_rows(frame[sorting[0]], rows, sorting[1])
    return frame, rows, len(frame if kept is None else kept)
