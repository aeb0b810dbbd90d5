"""The panel for the selected node: its rule, its counts, its split, and the splits that it could have had."""

import math
import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from engine.base.progress import Progress
from engine.base.wording import count, percent
from engine.drawing.distribution import Distribution, draw_distribution
from engine.drawing.tree.summary import about_split, rule_text
from engine.edit.steering import Candidate
from engine.model.node_rates import node_rates
from engine.model.questions import Split
from engine.model.tree import Tree
from engine.project.nodes import NodeRows, UnseenCounts, unseen_counts
from engine.project.run import Run
from gui.canvas.figure_view import FigureView
from gui.kit import having, plain_label, plain_tooltip, set_role
from gui.kit.grid import RecordTable
from gui.pages.tree import tables
from gui.pages.tree.steering import Steering
from gui.session import Session

_STUDY_JOB, _CHART_JOB = "node study", "node chart"
_MOST_CLASSES = 4
_PASSED_OVER = "Growing passes over a higher ratio if its gain is below the average."
_one_at_a_time = threading.Lock()  # so that nodes which the arrow keys pass over are cancelled before they start


class NodePanel(QScrollArea):
    rows_wanted = Signal()

    def __init__(self, session: Session, steering: Steering) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Selected node")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(17 * self.fontMetrics().height())
        self._session, self._steering = session, steering
        self._shown: tuple[object, ...] = ()
        self._rows: NodeRows | None = None
        self._candidates: list[Candidate] = []
        self._unseen: tuple[Tree | None, UnseenCounts | None] = None, None
        self.heading = plain_label(role="heading")
        self.rows_button = self._button("", "Show these rows in the Data tab.", self.rows_wanted.emit)
        set_role(self.rows_button, "link")
        self.rule = plain_label(wrap=True, selectable=True)
        self.note = plain_label(role="warning", wrap=True, selectable=True)
        self.counts = RecordTable("Rows of each class")
        self.counts.setSelectionMode(RecordTable.SelectionMode.NoSelection)
        self.reason = plain_label(role="muted", wrap=True)
        self.leave_out_button = self._button(
            "Grow again without this column", "For a column that is known only afterwards.", steering.leave_out
        )
        set_role(self.leave_out_button, "link")
        self.chart = FigureView("The split", session.jobs)
        self.chart.setFixedHeight(150)
        self.candidates = RecordTable("The best split of each column")
        self.candidates.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # long names often differ only at the end
        self.candidates.row_chosen.connect(self._show_candidate)
        self.candidates.row_opened.connect(self._split)
        self.footnote = plain_label(role="small", wrap=True)
        self.split_button = self._button("Split…", "Split here on a column of your choice.", self._split)
        self.grow_button = self._button("Grow on", "Let the method grow this branch's leaves.", steering.grow_on)
        self.cut_button = self._button("Cut back", "Make this node a leaf.", steering.cut_back)
        self.note_button = self._button("Note…", "Write a note on this card.", steering.write_note)
        self._arrange()
        session.plan_changed.connect(self._offer_to_leave_out)

    def refresh(self) -> None:
        session = self._session
        run, tree, node = session.run, session.shown_tree, session.node
        shown = (tree, node, session.document.colours, run and run.data)
        if run is None or tree is None or shown == self._shown:
            return
        self._shown, self._rows, self._candidates = shown, None, []
        is_leaf, can_steer = bool(tree.is_leaf[node]), self._steering.can_split()
        self.heading.setText(
            f"Leaf {tree.leaf_number[node]:,}" if is_leaf else f"Node at level {tree.depth[node]:,}" if node else "Root"
        )
        self.rows_button.setText(f"{count(tree.rows[node], 'row')} · {percent(node_rates(tree).share[node])}")
        self.rows_button.setEnabled(run.data is not None)
        self.rule.setText(rule_text(tree, node))
        self.note.setText(tree.notes.get(node, ""))
        self.note.setVisible(node in tree.notes)
        score = "" if is_leaf or math.isnan(tree.gain[node]) else f" {tables.score_sentence(tree, node)}"
        self.reason.setText(about_split(tree, node) + score)
        self._show_counts(tree, node)
        self.candidates.fill((), 0)
        self.candidates.setVisible(can_steer)
        self.footnote.hide()
        self.chart.setVisible(run.data is not None and (can_steer or not is_leaf))
        self.chart.show_chart(None)
        for button in (self.split_button, self.grow_button, self.cut_button, self.note_button):
            button.setVisible(tree is run.model)  # a member of an ensemble can never be steered
        self.split_button.setEnabled(can_steer)
        self.grow_button.setEnabled(can_steer)
        self.cut_button.setEnabled(self._steering.can_cut())
        self._offer_to_leave_out()
        self.note_button.setEnabled(self._steering.can_annotate())
        session.jobs.cancel(_CHART_JOB)
        session.jobs.cancel(_STUDY_JOB)
        if run.data is not None:
            work = partial(_study, run, tree, node, self._unseen[0] is not tree)
            session.jobs.start(
                "Looking at the node", work, self._show_candidates, _STUDY_JOB, self._show_rows, quiet=True
            )

    def forget(self) -> None:
        """Let go of a closed project's table."""
        self._shown, self._rows, self._candidates = (), None, []
        self.candidates.fill((), 0)

    def _offer_to_leave_out(self) -> None:
        self.leave_out_button.setVisible(self._steering.column_to_leave_out() is not None)

    def _show_counts(self, tree: Tree, node: int) -> None:
        unseen = self._unseen[1] if self._unseen[0] is tree else None
        self.counts.fill(*tables.counts_listing(tree, node, unseen, self._session.document.colours))
        self.counts.fit_height(_MOST_CLASSES)

    def _show_rows(self, found: tuple[NodeRows, UnseenCounts | None]) -> None:
        self._rows, unseen = rows, _ = found
        if unseen:
            self._unseen = rows.tree, unseen
            self._show_counts(rows.tree, rows.node)
        if not rows.tree.is_leaf[rows.node]:
            self._show_chart(rows.tree.split(rows.node).column)

    def _show_candidates(self, candidates: list[Candidate]) -> None:
        assert self._rows is not None
        tree, node = self._rows.tree, self._rows.node
        self._candidates = candidates
        self.candidates.fill(*tables.candidates_listing(tree, candidates))
        self.footnote.setText(tables.footnote(candidates))
        self.footnote.setVisible(bool(self.footnote.text()))
        self.candidates.setMinimumHeight(self.candidates.height_for(min(len(candidates), 4)))
        if candidates and tree.is_leaf[node]:
            self.candidates.choose([0])
            self._show_candidate(0)
        else:
            self.candidates.choose([row for row, it in enumerate(candidates) if it.column == tree.column[node]])
            if candidates and tree.criterion == "gain_ratio" and candidates[0].column != tree.column[node]:
                self.reason.setText(f"{self.reason.text()} {_PASSED_OVER}")

    def _show_candidate(self, row: int) -> None:
        self._show_chart(self._candidates[row].column, self._candidates[row].split)

    def _show_chart(self, column: int, split: Split | None = None) -> None:
        """The node's own column is always shown with its own split."""
        rows, colours = self._rows, self._session.document.colours
        assert rows is not None
        if rows.tree.column[rows.node] == column:
            split = rows.tree.split(rows.node)

        def done(distribution: Distribution) -> None:
            chart = partial(draw_distribution, distribution=distribution, colours=colours, split=split)
            self.chart.show_chart(chart, f"{distribution.target.name} by {distribution.column.name}")

        self._session.jobs.start("Counting", lambda _: rows.distribution(column), done, _CHART_JOB, quiet=True)

    def _split(self) -> None:
        row = self.candidates.current_row
        self._steering.split(None if row is None else self._candidates[row].column)

    def _button(self, title: str, help: str, run: Callable[[], object]) -> QPushButton:
        button = QPushButton(title, autoDefault=False)
        button.setToolTip(plain_tooltip(help))
        button.clicked.connect(lambda: run())
        return button

    def _arrange(self) -> None:
        top, buttons = QHBoxLayout(), having(QHBoxLayout(), spacing=4)
        top.addWidget(self.heading, 1)
        top.addWidget(self.rows_button)
        for button in (self.split_button, self.grow_button, self.cut_button, self.note_button):
            button.setStyleSheet("padding: 4px 2px")
            buttons.addWidget(button)
        for label in (self.rule, self.note, self.reason):
            # A long word is cut off, rather than widen the panel.
            policy = label.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            label.setSizePolicy(policy)
        self.candidates.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        body = QWidget()
        self.setWidget(body)
        layout = having(QVBoxLayout(body), spacing=7)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.addLayout(top)
        layout.addLayout(buttons)
        for widget in (self.rule, self.note, self.counts, self.reason, self.leave_out_button, self.chart):
            layout.addWidget(widget)
        layout.addWidget(self.candidates, 1000)
        layout.addWidget(self.footnote)
        layout.addStretch(1)


def _study(
    run: Run,
    tree: Tree,
    node: int,
    count_unseen: bool,
    progress: Progress,
    send: Callable[[tuple[NodeRows, UnseenCounts | None]], None],
) -> list[Candidate]:
    with _one_at_a_time:
        progress.check()
        rows = NodeRows.of(run, tree, node)
        send((rows, unseen_counts(run, progress) if count_unseen else None))
        return rows.bench.candidates(tree, node, progress) if tree is run.model else []
