"""The Segments tab: the gains table, linked to the tree both ways; its chart; and the rules gathered by class."""

from dataclasses import replace
from enum import StrEnum
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QInputDialog,
    QLineEdit,
    QPushButton,
    QStackedLayout,
    QVBoxLayout,
    QWidget,
)

from engine.base.progress import Progress
from engine.base.wording import count
from engine.drawing.charts.gains import draw_segment_gains
from engine.drawing.colours import class_colours
from engine.drawing.options import TreeOptions
from engine.drawing.tree.finding import find_leaves
from engine.drawing.tree.folding import subtree
from engine.evaluate.segments.table import GainsTable
from engine.export.gains_file import GAINS_TYPES, save_gains
from engine.model.conditions import joined
from engine.model.rules import class_rules
from engine.model.segments import Segments
from engine.model.tree import Tree
from engine.project import picturing, revising, segmenting
from engine.project.document import Document
from gui.actions import Command, Menu
from gui.canvas.figure_view import FigureView
from gui.kit import ElidedLabel, Placeholder, ask_save_path, decimal_mark, having, plain_label, plain_tooltip
from gui.kit.editors import Choice
from gui.kit.grid import Field, pasteable
from gui.pages.page import Page
from gui.pages.segments.additions import ColumnsMenu, ProfitDialog
from gui.pages.segments.fields import all_fields, shown_fields
from gui.pages.segments.grid import SegmentGrid
from gui.pages.segments.where import WhereMenu
from gui.session import Session
from gui.tabs import Tab

_JOB = "segments"


class Shown(StrEnum):
    TABLE = "Table"
    CHART = "Gains chart"
    MEMBER = "One member's leaves"
    BY_CLASS = "Rules by class"


class SegmentsPage(Page):
    tab, title = Tab.RULES, "Segments"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table: GainsTable | None = None
        self._asked: tuple[object, ...] = ()
        self._is_choosing = False
        self.grid, self.chart = SegmentGrid(), FigureView("Gains by segment", session.jobs)
        self.grid.row_chosen.connect(self._choose_row)
        self.grid.row_opened.connect(self._open_row)
        self.grid.copy_asked.connect(self._copy)
        self.views = having(Choice(), accessibleName="Show", minimumContentsLength=15)
        self.views.activated.connect(self.invalidate)
        self.filter = having(QLineEdit(placeholderText="Filter"), accessibleName="Filter the segments")
        self.filter.setToolTip(plain_tooltip("List only the segments that mention a column, a value or a name."))
        self.filter.textChanged.connect(self._list)
        self.summary, self.notes = ElidedLabel(role="strong"), plain_label(role="small", wrap=True)
        self.columns_menu = ColumnsMenu(session, self._current_table, self)
        self.columns_menu.parts_changed.connect(self._list)
        self.where_menu = WhereMenu(session, self)
        self.name_button = having(QPushButton("Name…"), toolTip="Name the selected segment (F2)")
        self.columns_button = having(QPushButton("Columns"), menu=self.columns_menu)
        self.profit_button = having(QPushButton("Profit…"), toolTip="Add each segment's profit, and where to stop")
        self.copy_button = having(QPushButton("Copy all"), toolTip="Copy every column in full, for a spreadsheet")
        self.save_button = having(QPushButton("Save…"), toolTip="Save every column in full, as a workbook or CSV")
        self.name_button.clicked.connect(self._name)
        self.profit_button.clicked.connect(self._ask_profit)
        self.copy_button.clicked.connect(self._copy_all)
        self.save_button.clicked.connect(self._save)
        self._arrange()
        self.refresh_on(session.changed, session.member_changed, session.node_selected)
        session.replaced.connect(self._let_go)

    def commands(self) -> list[Command]:
        find, where = QKeySequence.StandardKey.Find, self.where_menu
        return [
            Command(
                "filter-rules", "Filter the segments", Menu.EDIT, self.filter.setFocus, find, self.filter.isVisible
            ),
            Command("name-segment", "Name the segment…", Menu.EDIT, self._name, "F2", self._can_name_here),
            Command("copy-where", "Copy the rule as S&QL", Menu.EDIT, where.copy, enabled=where.can_copy),
        ]

    def refresh(self) -> None:
        document, run, tree = self.session.document, self.session.run, self.session.shown_tree
        if run is None or tree is None:
            self._let_go()
            return
        self._stack.setCurrentIndex(1)
        offered = [Shown.TABLE, Shown.CHART, *[Shown.MEMBER] * (tree is not run.model)]
        self._offer(offered + [Shown.BY_CLASS] * tree.schema.classifies)
        asked = (run, tree, document.segments, document.colours, self._shown, picturing.look_of(document)["all_rows"])
        if asked != self._asked:
            self._asked = asked
            self._work_out(tree)
        elif not self._is_choosing:
            self._follow_node()

    def showEvent(self, event: QShowEvent) -> None:
        """The Tree tab chooses which rows are counted, and no signal tells of that."""
        self.invalidate()
        super().showEvent(event)

    @property
    def _shown(self) -> Shown:
        return Shown(self.views.currentText() or Shown.TABLE)

    @property
    def _segments(self) -> Segments | None:
        """Those that the grid lists, if they are the leaves of the tree on show."""
        is_listed = self.table is not None and self._shown is not Shown.BY_CLASS
        return self.table.segments if self.table is not None and is_listed else None

    def _current_table(self) -> GainsTable | None:
        return self.table

    def _offer(self, views: list[Shown]) -> None:
        if views != [self.views.itemText(place) for place in range(self.views.count())]:
            before = self._shown
            self.views.clear()
            self.views.addItems(views)
            self.views.setCurrentText(before)

    def _let_go(self) -> None:
        self.session.jobs.cancel(_JOB)
        self._asked = ()
        self._show(None)
        self._stack.setCurrentIndex(0)

    def _work_out(self, tree: Tree) -> None:
        """A tree's own figures show at once. Those that take its rows or its folds follow."""
        session, run, jobs = self.session, self.session.run, self.session.jobs
        assert run is not None
        jobs.cancel(_JOB)
        before = self.table.segments if self.table else None
        if self._shown is Shown.BY_CLASS:
            self._show(None)
            jobs.start("Joining the rules", lambda _: class_rules(tree), partial(self._list_by_class, tree), _JOB)
            return
        is_of_a_tree = tree is run.model or self._shown is Shown.MEMBER
        if not is_of_a_tree:
            self._show(None)
        elif before is None or (before.tree.questions, before.tree.focus) != (tree.questions, tree.focus):
            self._show(replace(GainsTable.of(tree), notes=segmenting.cautions(run)))
        if is_of_a_tree or run.validation:
            member = (session.member or 0) if self._shown is Shown.MEMBER else None
            work = partial(_as_drawn, session.document, member)
            jobs.start("Measuring the segments", work, self._show, _JOB, quiet=True)

    def _show(self, table: GainsTable | None) -> None:
        self.table, shown = table, self._shown
        self._content.setCurrentWidget(self.chart if shown is Shown.CHART else self.grid)
        self.chart.show_chart(partial(draw_segment_gains, table=table) if table and shown is Shown.CHART else None)
        is_whole = table is not None and shown is not Shown.MEMBER
        self.columns_button.setEnabled(table is not None and shown is not Shown.CHART)
        self.profit_button.setEnabled(is_whole and table is not None and table.has_one_measure)
        self.save_button.setEnabled(table is not None)
        self.filter.setEnabled(self._segments is not None and shown is not Shown.CHART)
        for label in (self.summary, self.notes):
            label.setHidden(shown is Shown.CHART and table is not None)
        self._list()

    def _list(self) -> None:
        table, segments, run = self.table, self._segments, self.session.run
        if table is None:
            self.grid.show_fields({}, 0)
            is_awaited = run is not None and (run.data is not None or run.validation is not None)
            self._say("Working it out…" if is_awaited else "An ensemble's tenths need the table that it was grown on.")
            return
        rows = np.arange(len(table))
        if segments is not None and self.filter.text().strip():
            rows = rows[np.isin(segments.nodes, find_leaves(segments.tree, self.filter.text()))]
        self.grid.show_fields(shown_fields(table, self.columns_menu.parts, self.session.document.colours), rows, table)
        amount = count(len(table), "tenth" if segments is None else "segment")
        summary = table.summary or f"{amount}." + " Each has the rate of its own prediction." * (
            not table.has_one_measure
        )
        self._say(summary if len(rows) == len(table) else f"{len(rows):,} of {amount}.", table.caption)
        self._follow_node()

    def _list_by_class(self, tree: Tree, rules: dict[str, list[tuple[str, ...]]]) -> None:
        classes, run = tree.schema.classes, self.session.run
        colours = dict(zip(classes, class_colours(classes, self.session.document.colours), strict=True))
        rows = [(label, joined(conditions)) for label, alternatives in rules.items() for conditions in alternatives]
        fields = {
            "class": Field(
                "Prediction", lambda at: rows[at][0], colour=lambda at: colours[rows[at][0]], stretches=False
            ),
            "rule": Field(
                "If any one of its rules holds", lambda at: rows[at][1][:2000], in_full=lambda at: rows[at][1]
            ),
        }
        self.grid.show_fields(fields, len(rows))
        self._say(f"{count(len(rows), 'rule')}.", " ".join(segmenting.cautions(run)) if run else "")

    def _say(self, summary: str, notes: str = "") -> None:
        run = self.session.run
        if run and not isinstance(run.model, Tree) and self._shown in (Shown.MEMBER, Shown.BY_CLASS):
            summary = f"{run.model.member_title(self.session.member or 0)}, one member of the ensemble. {summary}"
        self.summary.setText(summary)
        self.notes.setText(notes)
        self._update_naming()

    def _follow_node(self) -> None:
        """A node that splits stands for all the leaves below it; the root, for none."""
        segments, node = self._segments, self.session.node
        if segments is not None and node < segments.tree.n_nodes:
            below = subtree(segments.tree, node) if node or segments.tree.is_leaf[0] else []
            self.grid.choose(np.flatnonzero(np.isin(segments.nodes, below)))
        self._update_naming()

    def _choose_row(self, row: int) -> None:
        if segments := self._segments:
            self._is_choosing = True
            self.session.select_node(int(segments.nodes[row]), reveal=False)
            self._is_choosing = False
            self._update_naming()

    def _open_row(self, row: int) -> None:
        if segments := self._segments:
            self.session.select_node(int(segments.nodes[row]))

    def _open_current(self) -> None:
        if self.grid.current_row is not None:
            self._open_row(self.grid.current_row)

    def _can_name(self) -> bool:
        run, tree = self.session.run, self.session.shown_tree
        return run is not None and tree is not None and tree is run.model and bool(tree.is_leaf[self.session.node])

    def _can_name_here(self) -> bool:
        return self.isVisible() and self.name_button.isEnabled()

    def _update_naming(self) -> None:
        self.name_button.setEnabled(self._can_name() and self._shown is Shown.TABLE)
        self.where_menu.setEnabled(self._segments is not None and self.where_menu.can_copy())
        self.commands_changed.emit()

    def _name(self) -> None:
        session, run, tree, node = self.session, self.session.run, self.session.shown_tree, self.session.node
        if run is None or tree is None or not self._can_name():
            return
        before, prompt = tree.name_of(node), f"A name for leaf {tree.leaf_number[node]}:"
        name, accepted = QInputDialog.getText(self.window(), "Name the segment", prompt, text=before)
        if accepted and name.strip() != before and session.run and session.run.model is tree:
            session.update_run(revising.with_name(session.run, node, name), "Name the segment")

    def _ask_profit(self) -> None:
        ProfitDialog(self.session, self).open()

    def _copy_all(self) -> None:
        self.grid.clearSelection()
        self._copy()

    def _copy(self) -> None:
        """The selected rows or else all, with the columns that are hidden too."""
        table, rows = self.table, self.grid.selected_rows or self.grid.rows
        fields, notes = (all_fields(table), table.notes) if table else (self.grid.fields, [self.notes.text()])

        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.session.inform(f"Copied {count(len(rows), 'row')}.")

        if rows:
            self.session.jobs.start("Copying", lambda _: pasteable(fields, rows, notes), done, key="copy")

    def _save(self) -> None:
        session, table = self.session, self.table
        name = f"{table.schema.target.name[:60]} segments.xlsx" if table else ""
        if table is None or (path := ask_save_path(self, "Save the segments", name, GAINS_TYPES)) is None:
            return
        work = partial(save_gains, table, path, session.document.guard, decimal=decimal_mark())
        session.jobs.start(f"Saving {path.name}", work, lambda _: session.inform(f"Saved {path.name}"), writes=True)

    def _arrange(self) -> None:
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for title, act in (("Show in the tree", self._open_current), ("Name…", self._name), ("Copy", self._copy)):
            action = QAction(title, self.grid)
            action.triggered.connect(act)
            self.grid.addAction(action)
        self.grid.addAction(self.where_menu.menuAction())
        tools = having(QHBoxLayout(), spacing=8)
        tools.addWidget(self.views)
        tools.addWidget(having(self.filter, maximumWidth=200))
        tools.addStretch()
        for button in (self.name_button, self.columns_button, self.profit_button, self.copy_button, self.save_button):
            tools.addWidget(button)
        self._content = QStackedLayout()
        self._content.addWidget(self.grid)
        self._content.addWidget(self.chart)
        body = QWidget()
        layout = having(QVBoxLayout(body), spacing=8)
        layout.setContentsMargins(12, 10, 12, 8)
        layout.addLayout(tools)
        layout.addWidget(self.summary)
        layout.addLayout(self._content, 1)
        layout.addWidget(self.notes)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(Placeholder("Grow a tree, and each of its leaves becomes a segment here."))
        self._stack.addWidget(body)


def _as_drawn(document: Document, member: int | None, progress: Progress) -> GainsTable:
    """Of the same rows as the picture."""
    run, options = document.run, TreeOptions(all_rows=picturing.look_of(document)["all_rows"])
    shown = picturing.drawn_tree(run, run.model, options) if run and isinstance(run.model, Tree) else None
    return segmenting.gains_table(document, progress, member, shown)
