"""Choosing a split by hand: the column, then its thresholds or its groups, with the branches that would result."""

from collections.abc import Callable
from functools import partial

from matplotlib.axes import Axes
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from engine.base.progress import Progress
from engine.base.wording import count
from engine.drawing.distribution import Distribution, draw_distribution
from engine.edit.steering import Candidate
from engine.model.conditions import describe_path
from engine.model.questions import Split
from engine.model.surgery import reached
from engine.model.tree import Tree
from engine.project.nodes import NodeRows
from engine.project.run import Run
from engine.reading.thresholds import parse_thresholds, thresholds_text
from gui.canvas.figure_view import FigureView
from gui.kit import ElidedLabel, having, plain_label, plain_tooltip, set_role
from gui.kit.grid import RecordTable
from gui.kit.numbers import uses_decimal_comma
from gui.pages.tree import tables
from gui.pages.tree.blanks import BlanksChoice
from gui.pages.tree.groups import GroupEditor
from gui.session import Session

_JOB = "split trial"
_THRESHOLD_HELP = (
    "Rows up to the threshold go one way, and the rest the other. For more branches, type several: 30; 50."
)


class SplitDialog(QDialog):
    split_chosen = Signal(object)
    """The tree with the new split."""

    def __init__(self, parent: QWidget, session: Session, run: Run, tree: Tree, node: int, column: int | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Split by hand")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._jobs, self._colours = session.jobs, session.document.colours
        self._tree, self._node = tree, node
        self._first_column = int(tree.column[node]) if column is None else column
        self._candidates: list[Candidate] = []
        self._distribution: Distribution | None = None
        self._column = -1
        self._outcome: Tree | None = None
        self._accept_when_ready = False
        self.columns = RecordTable("Column to split on")
        self.columns.row_chosen.connect(self._take_column)
        self.columns.row_opened.connect(self.accept)
        self.footnote = plain_label(role="small", wrap=True)
        self._comma = uses_decimal_comma(session.table.decided if session.table else None)
        self.chart = FigureView("The split", session.jobs)
        self.chart.clicked.connect(self._point_at)
        self.thresholds = QLineEdit()
        self.thresholds.setAccessibleName("Thresholds")
        self.thresholds.setToolTip(plain_tooltip(_THRESHOLD_HELP))
        self.thresholds.textEdited.connect(self._try_typed)
        self.blanks = BlanksChoice()
        self.blanks.activated.connect(self._try_typed)
        self.groups = GroupEditor()
        self.groups.edited.connect(self._try_groups)
        self.branches = RecordTable("The branches")
        self.branches.setSelectionMode(RecordTable.SelectionMode.NoSelection)
        self.remark = plain_label("Trying every column…", "muted", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.split_button = buttons.addButton("Split", QDialogButtonBox.ButtonRole.AcceptRole)
        set_role(self.split_button, "primary")
        self.split_button.setEnabled(False)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._arrange(buttons)

        def work(progress: Progress) -> tuple[NodeRows, list[Candidate]]:
            rows = NodeRows.of(run, tree, node)
            return rows, rows.bench.candidates(tree, node, progress)

        self._jobs.start("Trying every column", work, self._list_columns, key=_JOB, failed=self._object, quiet=True)

    def accept(self) -> None:
        """Enter may come before what was typed has been tried."""
        self._accept_when_ready = self._jobs.is_running(_JOB) and bool(self._candidates)
        if self._outcome is not None:
            self.split_chosen.emit(self._outcome)
            super().accept()

    def done(self, result: int) -> None:
        self._jobs.cancel(_JOB)
        super().done(result)

    def _list_columns(self, found: tuple[NodeRows, list[Candidate]]) -> None:
        self._rows, self._candidates = found
        self.columns.fill(*tables.candidates_listing(self._tree, self._candidates))
        self.footnote.setText(tables.footnote(self._candidates))
        self.footnote.setVisible(bool(self.footnote.text()))
        row = next((row for row, it in enumerate(self._candidates) if it.column == self._first_column), 0)
        self.columns.choose([row])
        self._take_column(row)

    def _take_column(self, row: int) -> None:
        tree, node, rows, column = self._tree, self._node, self._rows, self._candidates[row].column
        split = self._candidates[row].split
        if tree.column[node] == column:
            split = tree.split(node)
        self._outcome = self._distribution = None
        self._accept_when_ready = False
        for editor in (self.groups, self._typing):
            editor.setEnabled(False)
        done = partial(self._show_column, column, split)
        self._jobs.start("Counting", lambda _: rows.distribution(column), done, key=_JOB, quiet=True)

    def _show_column(self, column: int, split: Split | None, distribution: Distribution) -> None:
        self._column, self._distribution = column, distribution
        described, question = distribution.column, split.questions[0] if split else None
        for editor, shown in ((self.groups, described.has_levels), (self._typing, not described.has_levels)):
            editor.setVisible(shown)
            editor.setEnabled(True)
        self.chart.setVisible(not described.has_levels)
        self._blanks_row.setVisible(not described.has_levels and bool(distribution.rows[-1] > 0))
        if described.has_levels:
            self.groups.show_levels(distribution, split)
        else:
            self.blanks.start_from(split if distribution.rows[-1] > 0 else None, described)
            self.thresholds.setText(thresholds_text(question.keys[:-1] if question else (), described, self._comma))
        if split is not None:
            self._try(lambda: self._rows.bench.split(self._tree, self._node, split), self._accept_when_ready)
        elif described.has_levels:
            self._try_groups()
        else:
            self._try_typed()

    def _try_typed(self) -> None:
        bench, tree, node, column, text = self._rows.bench, self._tree, self._node, self._column, self.thresholds.text()
        described, comma, blanks = tree.schema.columns[column], self._comma, self.blanks.interval
        self._try(lambda: bench.split_at(tree, node, column, parse_thresholds(text, described, comma), blanks))

    def _try_groups(self) -> None:
        self._try(partial(self._rows.bench.split_groups, self._tree, self._node, self._column, self.groups.groups))

    def _try(self, split: Callable[[], Tree], accept_when_ready: bool = False) -> None:
        self._outcome, self._accept_when_ready = None, accept_when_ready
        self.split_button.setEnabled(True)
        self._jobs.start(
            "Trying the split", lambda _: split(), self._show_outcome, _JOB, failed=self._object, quiet=True
        )

    def _show_outcome(self, tree: Tree) -> None:
        self._outcome, node = tree, self._node
        self.branches.fill(*tables.branches_listing(tree, node, self._colours))
        self._say(f"{tables.score_sentence(tree, node)} {_fate(self._tree, tree, node)}".strip(), "muted")
        if self._distribution is not None and not self._distribution.column.has_levels:
            self.blanks.follow(tree.split(node).questions[0].keys[:-1], self._distribution.column)
        self._show_chart(tree.split(node))
        if self._accept_when_ready:
            self.accept()

    def _object(self, message: str) -> None:
        self.branches.fill((), 0)
        self.split_button.setEnabled(False)
        self._say(message, "problem")
        self._show_chart(None)

    def _show_chart(self, split: Split | None) -> None:
        if self._distribution is not None:
            chart = partial(draw_distribution, distribution=self._distribution, colours=self._colours, split=split)
            self.chart.show_chart(chart)

    def _point_at(self, axes: Axes, x: float, y: float) -> None:
        if self._distribution is not None:
            self.thresholds.setText(self._distribution.column.text(self._distribution.round_value_near(x)))
            self._try_typed()

    def _say(self, text: str, role: str) -> None:
        self.remark.setText(text)
        set_role(self.remark, role)

    def _arrange(self, buttons: QDialogButtonBox) -> None:
        self._typing = QWidget()
        typing = QHBoxLayout(self._typing)
        typing.setContentsMargins(0, 0, 0, 0)
        typing.addWidget(plain_label("Split at"))
        typing.addWidget(self.thresholds, 1)
        typing.addWidget(plain_label("or click the chart. Several: 30; 50", "muted"))
        self._blanks_row = QWidget()
        blanks = QHBoxLayout(self._blanks_row)
        blanks.setContentsMargins(0, 0, 0, 0)
        blanks.addWidget(plain_label("Blanks go"))
        blanks.addWidget(self.blanks)
        blanks.addStretch(1)
        self._blanks_row.hide()
        self.groups.hide()
        self._typing.setEnabled(False)
        self.branches.setFixedHeight(self.branches.height_for(4) + self.fontMetrics().height())
        left, right = QVBoxLayout(), QVBoxLayout()
        left.addWidget(self.columns, 1)
        left.addWidget(self.footnote)
        right.addWidget(self._typing)
        right.addWidget(self._blanks_row)
        right.addWidget(self.chart, 1)
        right.addWidget(self.groups, 1)
        right.addWidget(self.branches)
        middle = having(QHBoxLayout(), spacing=12)
        middle.addLayout(left, 2)
        middle.addLayout(right, 3)
        bottom = QHBoxLayout()
        bottom.addWidget(self.remark, 1)
        bottom.addWidget(buttons)
        layout = having(QVBoxLayout(self), spacing=8)
        layout.addWidget(ElidedLabel(describe_path(self._tree, self._node, 3), "strong"))
        layout.addLayout(middle, 1)
        layout.addLayout(bottom)
        self.resize(900, 520)
        self.split_button.setDefault(True)
        self.columns.setFocus()


def _fate(old: Tree, new: Tree, node: int) -> str:
    """What becomes of the splits below the node."""
    before, after = (int((~it.is_leaf[reached(it, ~it.is_leaf, node)[1:]]).sum()) for it in (old, new))
    if old.is_leaf[node] or new is old:
        return ""
    if old.column[node] != new.column[node]:
        return "It replaces all that is below the node."
    if after < before:
        return f"It keeps {after:,} of the {count(before, 'split')} below. The others are left without rows."
    return "All that is below is kept, and counted again." if before else ""
