"""One row before the members, picked from the most disputed or by its number."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSpinBox, QStackedLayout, QVBoxLayout, QWidget

from engine.base.views import Longs
from engine.base.wording import quoted
from engine.drawing.charts.frame import short
from engine.drawing.combiner.row_votes import draw_row_votes, member_at
from engine.evaluate.folds import Fold
from engine.evaluate.members.row_votes import RowVotes, answer_text, fold_of_row, votes_on
from engine.evaluate.members.study import Study
from engine.model.ensemble import Ensemble
from engine.project.run import Run
from gui.kit import having, plain_label, plain_tooltip
from gui.kit.grid import Field, RecordTable, number_field
from gui.pages.combiner.study_view import StudyView
from gui.pages.combiner.tree_pane import TreePane
from gui.session import Session
from gui.tables.figures import figure_field, share_field

_JOB = "row votes"
# By whether the target has classes, and whether the members are steps: the list's title, its measure, and a tip.
_DISPUTES = {
    (True, False): ("Most disputed rows", "Dispute", "The chance that two trees pick different classes for the row."),
    (False, False): ("Most disputed rows", "Spread", "The standard deviation of the trees' estimates."),
    (True, True): ("Least sure rows", "Doubt", "The chance that the model gives to all but its likeliest class."),
    (False, True): ("Rows furthest off", "Off by", "How far the prediction is from the actual value."),
}
_SOURCES = {
    "kfold": "These trees were grown without this row, in cross-validation.",
    "out_of_bag": "Only the trees that did not draw this row answer.",
    "holdout": "This row was held out from growing.",
    "latest": "One of the latest rows, which were held out from growing.",
    "marked": "This row is marked for testing, and was held out from growing.",
    "test_file": "A row of the test file.",
    "none": "The trees learned from this row, so they agree more than on a new one.",
}


class OneRowView(StudyView):
    title = "One row"
    tip = "What each tree says of one row, and what each rule makes of that. Click a tree to see it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.row_votes: RowVotes | None = None
        self._row: int | None = None
        self._member = 0
        self.number = having(
            QSpinBox(), accessibleName="Row", toolTip="Any row, by its number in the table.", keyboardTracking=False
        )
        self.number.valueChanged.connect(self._go_to_number)
        self.data_button = having(QPushButton("In Data"), autoDefault=True, toolTip="Show this row in the Data tab.")
        self.data_button.clicked.connect(self._show_in_data)
        self.list_title = plain_label(role="section")
        self.disputed = having(RecordTable("Most disputed rows", sortable=True), fixedWidth=250)
        self.disputed.row_chosen.connect(self._go_to_disputed)
        self.trees_button = having(QPushButton("Its path in each tree"), autoDefault=True)
        self.trees_button.clicked.connect(lambda: self._peek(self._member))
        self.heat_map = self.chart("What the trees say of one row")
        self.heat_map.clicked.connect(self._clicked)

        self.peek = TreePane(session, "A member's tree")
        self.member = having(QSpinBox(), accessibleName="Member", prefix="Tree ", keyboardTracking=False)
        self.member.valueChanged.connect(lambda number: self._peek(number - 1))
        self.open_button = having(QPushButton("Open in the Tree tab"), autoDefault=True)
        self.open_button.clicked.connect(self._open_member)
        self.back_button = having(QPushButton("Back"), autoDefault=True, shortcut="Esc")
        self.back_button.setToolTip(plain_tooltip("Back to what all the trees say (Esc)."))
        self.back_button.clicked.connect(self._go_back)
        self._lay_out()
        session.colours_changed.connect(self.invalidate)

    def show_study(self, run: Run, model: Ensemble, study: Study) -> None:
        if self._row is None:
            self._row = int(study.tested.rows[study.disputed[0]])
            self._list_disputes(run, model, study)
        self._go_to(self._row)

    def let_go(self) -> None:
        super().let_go()
        self.session.jobs.cancel(_JOB)
        self.row_votes, self._row, self._member = None, None, 0
        self._sides.setCurrentIndex(0)

    def _lay_out(self) -> None:
        picker, left, overview = QHBoxLayout(), QVBoxLayout(), QWidget()
        picker.addWidget(plain_label("Row"))
        picker.addWidget(self.number, 1)
        picker.addWidget(self.data_button)
        left.addLayout(picker)
        for widget in (self.list_title, self.disputed, self.trees_button):
            left.addWidget(widget)
        row = having(QHBoxLayout(overview), spacing=12)
        row.setContentsMargins(0, 0, 0, 0)
        row.addLayout(left)
        row.addWidget(self.heat_map, 1)
        for tool in (self.member, self.open_button, self.back_button):
            self.peek.tools.addWidget(tool)
        self._sides = QStackedLayout()
        self.body.addLayout(self._sides)
        self._sides.addWidget(overview)
        self._sides.addWidget(self.peek)

    def _list_disputes(self, run: Run, model: Ensemble, study: Study) -> None:
        classifies, positions = model.schema.classifies, _positions(run)
        title, measure, tip = _DISPUTES[classifies, model.adds_steps]
        truth = study.tested.truth[study.disputed]
        self.list_title.setText(title)
        self.disputed.setAccessibleName(title)
        fields = [
            number_field("Row", positions[study.tested.rows[study.disputed]] + 1, "{:,}".format),
            Field("Actual", lambda place: answer_text(model, truth[place]), keys=lambda: truth),
            (share_field if classifies else figure_field)(measure, study.disputes, tip),
        ]
        self.disputed.fill(fields, len(truth))
        self.data_button.setVisible(run.separate is None)
        self.number.blockSignals(True)
        self.number.setRange(int(positions[0]) + 1, int(positions[-1]) + 1)
        self.number.blockSignals(False)

    def _go_to_disputed(self, place: int) -> None:
        if self.study:
            self._go_to(int(self.study.tested.rows[self.study.disputed[place]]))

    def _go_to_number(self, number: int) -> None:
        """Rows without a target are stepped over."""
        if (run := self.session.run) and self._row is not None:
            positions = _positions(run)
            is_forward = number - 1 > positions[self._row]
            self._go_to(int(np.searchsorted(positions, number - 1 if is_forward else number)) - (not is_forward))

    def _go_to(self, row: int) -> None:
        run, study, model = self.session.run, self.study, self.model
        assert run and study
        self._row, number, colours = row, int(_positions(run)[row]) + 1, self.colours(run)
        self.number.blockSignals(True)
        self.number.setValue(number)
        self.number.blockSignals(False)
        self.disputed.choose(np.flatnonzero(study.tested.rows[study.disputed] == row))

        def work(_: object) -> tuple[RowVotes, str]:
            if tested := fold_of_row(study.folds, row):
                return votes_on(tested, model.quorum), _SOURCES[study.tested.method]
            return votes_on(Fold.of(model, run.required_data, np.array([row])), model.quorum), _SOURCES["none"]

        def done(result: tuple[RowVotes, str]) -> None:
            self.row_votes, note = result
            truth = short(self.row_votes.truth_text, 200)
            target = short(model.schema.target.title, 160)
            title = f"Row {number:,}: the actual {target} is {quoted(truth) if colours else truth}"
            look = {"colours": colours, "rule": model.rule, "title": title, "note": note}
            self.heat_map.show_chart(partial(draw_row_votes, row_votes=self.row_votes, **look))  # type: ignore[arg-type]
            rule_decisions = (f"{decided.title}: {decided.answer}." for decided in self.row_votes.rule_decisions)
            self.heat_map.setAccessibleDescription(" ".join([f"{title}.", *rule_decisions]))

        self.session.jobs.start("Asking the trees", work, done, key=_JOB, quiet=True)

    def _show_in_data(self) -> None:
        if (run := self.session.run) and self._row is not None:
            self.session.show_rows(_positions(run)[[self._row]], f"Row {self.number.value():,}")

    def _clicked(self, axes: Axes, x: float, y: float) -> None:
        if self.row_votes is None:
            return
        if axes.axison:
            self._peek(member_at(self.row_votes, x, y))
        elif self.model.rules and int(x) < len(self.row_votes.rule_decisions):
            self.switch_to(self.row_votes.rule_decisions[int(x)].rule)

    def _peek(self, member: int) -> None:
        if (row_votes := self.row_votes) is None:
            return
        model, is_fold = row_votes.model, row_votes.model.members is not self.model.members
        self._member = member = min(member, len(model.members) - 1)
        self.member.blockSignals(True)
        self.member.setRange(1, len(model.members))
        self.member.setValue(member + 1)
        self.member.blockSignals(False)
        self.open_button.setVisible(not is_fold)
        if self._sides.currentWidget() is not self.peek:
            self._sides.setCurrentWidget(self.peek)
            self.peek.view.setFocus()
        caption = f"The path of row {self.number.value():,} in {model.member_title(member)}"
        caption += ", as grown without it in cross-validation" if is_fold else ""
        self.peek.show_tree(model.members[member], caption, row_votes.path_in(member))

    def _go_back(self) -> None:
        self._sides.setCurrentIndex(0)
        self.trees_button.setFocus()

    def _open_member(self) -> None:
        if self.row_votes:
            self.session.show_member(self._member)
            self.session.light_path(self.row_votes.path_in(self._member))


def _positions(run: Run) -> Longs:
    """Where each row that could be tested is in its table."""
    positions = run.separate.table_rows if run.separate else run.table_rows
    assert positions is not None
    return positions
