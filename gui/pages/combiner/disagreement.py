"""How far the members differ from each other."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from PySide6.QtWidgets import QHBoxLayout

from engine.drawing.combiner.members import draw_diversity, draw_pairs, pair_order
from engine.evaluate.members.study import Study
from engine.model.ensemble import Ensemble
from engine.project.run import Run
from gui.pages.combiner.study_view import StudyView, has_own_answers
from gui.session import Session

_REACH_PIXELS = 20


class DisagreementView(StudyView):
    title = "Disagreement"
    tip = "Trees that agree on every row add nothing to each other. Click a tree to open it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pairs, self.diversity = self.chart("Pairwise disagreement"), self.chart("Score against disagreement")
        self.pairs.clicked.connect(self._open_row)
        self.diversity.clicked.connect(self._open_dot)
        row = QHBoxLayout()
        row.addWidget(self.pairs, 1)
        row.addWidget(self.diversity, 1)
        self.body.addLayout(row)

    def suits(self, run: Run | None) -> bool:
        return has_own_answers(run)

    def show_study(self, run: Run, model: Ensemble, study: Study) -> None:
        if len(model.members) == 1:
            self.say("A single tree has no other to disagree with.")
        else:
            self.pairs.show_chart(partial(draw_pairs, study=study, model=model))
            self.diversity.show_chart(partial(draw_diversity, study=study, model=model))

    def _open_row(self, axes: Axes, x: float, y: float) -> None:
        if self.study and axes.images:
            order = pair_order(self.study)
            self.session.show_member(order[np.clip(round(y), 0, len(order) - 1)])

    def _open_dot(self, axes: Axes, x: float, y: float) -> None:
        if self.study and (scores := self.study.member_scores) is not None:
            disagreement = self.study.member_disagreement
            assert disagreement is not None
            dots = axes.transData.transform(np.column_stack([disagreement, scores[: len(disagreement)]]))
            distances = np.nan_to_num(np.hypot(*(dots - axes.transData.transform((x, y))).T), nan=np.inf)
            if distances.min() <= _REACH_PIXELS:
                self.session.show_member(int(distances.argmin()))
