"""The Rules tab: one rule for each leaf, linked to the tree both ways, and the same rules gathered by class."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLineEdit, QPushButton, QStackedLayout, QVBoxLayout, QWidget

from engine.base.wording import count
from engine.drawing.tree.colouring import Colouring
from engine.drawing.tree.finding import find_leaves
from engine.drawing.tree.folding import subtree
from engine.model.ensemble import Ensemble
from engine.model.node_rates import PREDICTED
from engine.model.rules import class_rules, joined
from engine.model.tree import Tree
from engine.project.nodes import UnseenCounts, unseen_counts
from gui.actions import Command, Menu
from gui.canvas.theme import window_theme
from gui.kit import ElidedLabel, Placeholder, having, plain_label, plain_tooltip
from gui.kit.editors import Choice
from gui.kit.grid import Field, RecordTable, pasteable
from gui.pages.page import Page
from gui.pages.rules.fields import rule_fields
from gui.session import Session
from gui.tabs import Tab

_JOB = "rules"


class _RuleGrid(RecordTable):
    """Its rules wrap. Only the rows in view are measured, so that 30,000 rules open at once."""

    def __init__(self, session: Session) -> None:
        super().__init__("Rules", sortable=True, several=True)
        self._session = session
        self.setWordWrap(True)
        self.setAlternatingRowColors(True)
        self.verticalScrollBar().valueChanged.connect(self.fit_rows)
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.fit_rows)
        self.horizontalHeader().sectionResized.connect(self._fit_soon)
        self.model().modelReset.connect(self._fit_soon)

    def _fit_soon(self) -> None:
        self._soon.start(0)

    def fit_rows(self) -> None:
        first, least = max(self.rowAt(0), 0), self.verticalHeader().defaultSectionSize()
        for row in range(first, min(first + self.viewport().height() // least + 2, self.model().rowCount())):
            self.setRowHeight(row, min(max(self.sizeHintForRow(row), least) + 4, 8 * least))

    def copy(self) -> None:
        fields, rows = self.fields, self.selected_rows or self.rows

        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._session.inform(f"Copied {count(len(rows), 'rule')}.")

        self._session.jobs.start("Copying the rules", lambda _: pasteable(fields, rows), done, key="copy")


class RulesPage(Page):
    tab = Tab.RULES
    title = "Rules"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tree: Tree | None = None
        self._shown: tuple[object, ...] = ()
        self._unseen: UnseenCounts | None = None
        self._is_choosing = False
        self.grid = _RuleGrid(session)
        self.grid.row_chosen.connect(self._choose_leaf)
        self.grid.row_opened.connect(self._show_in_tree)
        self.grouping = _choice(
            "Rules by", "By class, rules that agree are joined: a row is of the class if any holds."
        )
        self.grouping.addItems(["Leaf", "Class"])
        self.grouping.activated.connect(self._list)
        self.rate_of = _choice("Rate of", "The class that Rate and Lift are about.")
        self.rate_of.setMinimumContentsLength(14)
        self.rate_of.activated.connect(self._list)
        self.filter = having(QLineEdit(placeholderText="Filter"), accessibleName="Filter the rules")
        self.filter.setToolTip(plain_tooltip("List only the rules that mention a column, a value or a prediction."))
        self.filter.textChanged.connect(self._list)
        self.summary = ElidedLabel(role="muted")
        self.tree_button = having(QPushButton("Show in the tree"), toolTip="Or double-click a rule")
        self.tree_button.clicked.connect(lambda: self._show_in_tree(session.node))
        self.copy_button = having(QPushButton("Copy all"), toolTip="Copy the listed rules, to paste into a spreadsheet")
        self.copy_button.clicked.connect(self._copy_all)
        self._arrange()
        self.refresh_on(session.run_changed, session.member_changed, session.colours_changed, session.theme_changed)
        self.refresh_on(session.node_selected)

    def commands(self) -> list[Command]:
        find = QKeySequence.StandardKey.Find
        return [
            Command("filter-rules", "Filter the rules", Menu.EDIT, self.filter.setFocus, find, self.filter.isVisible)
        ]

    def refresh(self) -> None:
        session, run, tree = self.session, self.session.run, self.session.shown_tree
        self._stack.setCurrentIndex(int(tree is not None))
        shown = (tree, session.document.colours, window_theme())
        if tree is not self._tree:
            session.jobs.cancel(f"{_JOB} unseen")
            if tree is not None and (self._tree is None or tree.schema.target != self._tree.schema.target):
                self.rate_of.clear()
                self.rate_of.addItems(["Its prediction", *tree.schema.classes])
                self.grouping.setCurrentIndex(0)
            self._tree, self._unseen = tree, None
            if run is not None and tree is run.model:
                work = partial(unseen_counts, run)
                session.jobs.start("Counting unseen rows", work, self._add_unseen, f"{_JOB} unseen", quiet=True)
        if shown != self._shown:
            self._shown = shown
            self._list()
        elif not self._is_choosing:
            self._follow_node()

    @property
    def _by_class(self) -> bool:
        return self.grouping.currentIndex() == 1

    def _add_unseen(self, unseen: UnseenCounts | None) -> None:
        if unseen is not None and self._tree is self.session.shown_tree:
            self._unseen = unseen
            self._list()

    def _list(self) -> None:
        session, tree = self.session, self._tree
        session.jobs.cancel(_JOB)
        if tree is None:
            self.grid.fill((), 0)
            return
        self._grouping_row.setVisible(tree.schema.classifies)
        self._rate_row.setVisible(tree.schema.classifies and not self._by_class)
        for widget in (self.filter, self.tree_button):
            widget.setEnabled(not self._by_class)
        colouring = Colouring(tree, window_theme(), session.document.colours, PREDICTED)
        if self._by_class:
            self.grid.fill((), 0)
            done = partial(self._list_by_class, colouring)
            session.jobs.start("Joining the rules", lambda _: class_rules(tree), done, key=_JOB)
            return
        rate_of = self.rate_of.currentIndex() - 1 if self.rate_of.currentIndex() > 0 else None
        leaves = find_leaves(tree, self.filter.text())
        self.grid.fill(rule_fields(colouring, rate_of, self._unseen), leaves)
        self._sum_up(("" if len(leaves) == tree.n_leaves else f"{len(leaves):,} of ") + count(tree.n_leaves, "rule"))
        self._follow_node()

    def _list_by_class(self, colouring: Colouring, rules: dict[str, list[tuple[str, ...]]]) -> None:
        colours = dict(zip(colouring.tree.schema.classes, colouring.palette, strict=True))
        rows = [(label, joined(conditions)) for label, alternatives in rules.items() for conditions in alternatives]
        fields = [
            Field("Prediction", lambda row: rows[row][0], colour=lambda row: colours[rows[row][0]], stretches=False),
            Field("If any one of its rules holds", lambda row: rows[row][1][:2000], in_full=lambda row: rows[row][1]),
        ]
        self.grid.fill(fields, len(rows))
        self._sum_up(count(len(rows), "rule"))

    def _sum_up(self, amount: str) -> None:
        run, member = self.session.run, self.session.member or 0
        of_member = run is not None and isinstance(run.model, Ensemble) and run.model.member_title(member)
        self.summary.setText(f"{amount}, of one member of the ensemble: {of_member}" if of_member else amount)

    def _follow_node(self) -> None:
        """A node that splits stands for all the leaves below it; the root, for none."""
        tree, node = self._tree, self.session.node
        if tree is not None and not self._by_class:
            self.grid.choose(np.array(subtree(tree, node) if node or tree.is_leaf[0] else [], int))

    def _choose_leaf(self, node: int) -> None:
        if not self._by_class:
            self._is_choosing = True
            self.session.select_node(node, reveal=False)
            self._is_choosing = False

    def _show_in_tree(self, node: int) -> None:
        if not self._by_class:
            self.session.select_node(node)

    def _copy_all(self) -> None:
        self.grid.clearSelection()
        self.grid.copy()

    def _arrange(self) -> None:
        self._grouping_row, self._rate_row = _titled(self.grouping), _titled(self.rate_of)
        tools = having(QHBoxLayout(), spacing=10)
        for widget in (self._grouping_row, self._rate_row, self.filter):
            tools.addWidget(widget)
        tools.addWidget(self.summary, 1, Qt.AlignmentFlag.AlignVCenter)
        tools.addWidget(self.tree_button)
        tools.addWidget(self.copy_button)
        body = QWidget()
        layout = having(QVBoxLayout(body), spacing=8)
        layout.setContentsMargins(12, 10, 12, 10)
        layout.addLayout(tools)
        layout.addWidget(self.grid, 1)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(Placeholder("Grow a tree, and each of its leaves becomes a rule here."))
        self._stack.addWidget(body)


def _choice(name: str, help: str) -> Choice:
    return having(Choice(), accessibleName=name, toolTip=plain_tooltip(help))


def _titled(field: QWidget) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(plain_label(field.accessibleName()))
    layout.addWidget(field)
    return row
