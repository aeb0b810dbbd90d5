"""The score as members are added, and a list of them."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout

from engine.drawing.combiner.members import draw_growth
from engine.evaluate.members.study import Study
from engine.model.ensemble import Ensemble
from engine.project.run import Run
from gui.kit import having
from gui.kit.grid import Field, RecordTable, number_field
from gui.pages.combiner.study_view import StudyView
from gui.session import Session
from gui.tables.figures import figure_field, share_field

_SCORE_TIP = "The tree's score alone. In cross-validation, that of the tree with this number in each fold's model."
_DIFFERS_TIP = "Its mean disagreement with each of the other trees."


class MembersView(StudyView):
    title = "Members"
    tip = "What each further tree brings, and a list of the trees."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.growth = self.chart("Score against the number of members")
        self.table = having(RecordTable("Members", sortable=True), minimumWidth=380)
        self.table.row_opened.connect(self._open)
        self.open_button = having(QPushButton("Open in the Tree tab"), autoDefault=True)
        self.open_button.clicked.connect(lambda: self._open(self.table.current_row or 0))
        listed, row = QVBoxLayout(), having(QHBoxLayout(), spacing=12)
        listed.addWidget(self.table, 1)
        listed.addWidget(self.open_button)
        row.addWidget(self.growth, 3)
        row.addLayout(listed, 2)
        self.body.addLayout(row)
        self._listed: Study | None = None

    def show_study(self, run: Run, model: Ensemble, study: Study) -> None:
        self.growth.show_chart(partial(draw_growth, study=study, model=model))
        if study is not self._listed:
            self._listed = study
            self.table.fill(_fields(model, study), len(model.members))
            self.table.choose([0])

    def let_go(self) -> None:
        super().let_go()
        self._listed = None

    def _open(self, member: int) -> None:
        self.session.show_member(member)


def _fields(model: Ensemble, study: Study) -> list[Field]:
    n_members = len(model.members)
    fields = [Field("Member", model.member_title, keys=lambda: np.arange(n_members))]
    field = share_field if model.schema.classifies else figure_field
    if study.member_scores is not None and (disagreement := study.member_disagreement) is not None:
        scores = study.member_scores
        fields.append(number_field(study.measure.title, scores, study.measure.figure, _SCORE_TIP))
        unmeasured = np.full(n_members - len(disagreement), np.nan)
        fields.append(field("Differs", np.append(disagreement, unmeasured), _DIFFERS_TIP))
    return [*fields, figure_field("Leaves", model.member_leaves)]
