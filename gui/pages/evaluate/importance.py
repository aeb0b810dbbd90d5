"""Which columns the model leans on."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout

from engine.drawing.charts.importance import draw_importance, figures_alike
from engine.evaluate.importance import HARMS, Importance
from engine.evaluate.validation import Validation
from engine.project import scoring
from engine.project.run import Run
from gui.kit import plain_label
from gui.kit.grid import RecordTable, number_field
from gui.pages.view import NO_DATA, ScoreView, add_choice
from gui.session import Session
from gui.tables.figures import words_field

_MEASURE_TIP = (
    "Accuracy counts only the predictions that change. AUC and the Brier score also count chances that get worse, so "
    "they show what matters to a rare class."
)
_NOTE = "Columns that say the same thing can stand in for each other, and so each may look less important than it is."
_HARM_HELP = "How much worse the model does when the column's values are shuffled among the rows."


class ImportanceView(ScoreView):
    title = "Importance"
    tip = "Which columns the model leans on."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._importance: Importance | None = None
        top, row = QHBoxLayout(), QHBoxLayout()
        self.measure = add_choice(top, "Measure", _MEASURE_TIP)
        self.measure.activated.connect(self._draw)
        top.addWidget(plain_label(_NOTE, "small", wrap=True), 1)
        self.bars = self.chart("Importance")
        self.table = RecordTable("Importance of each column", sortable=True)
        self.table.setFixedWidth(320)
        row.addWidget(self.bars, 1)
        row.addWidget(self.table)
        self.body.addLayout(top)
        self.body.addLayout(row, 1)

    def show_score(self, run: Run, validation: Validation) -> None:
        if run.data is None:
            self.say(NO_DATA)
        else:
            self.work_out("Measuring each column", partial(scoring.importance, run), self._show_importance)

    def _show_importance(self, importance: Importance) -> None:
        self._importance = importance
        self.measure.clear()
        for measure in importance.harm:
            self.measure.addItem(HARMS[measure], measure)
        self.measure.setCurrentIndex(self.measure.findData(importance.telling_measure))
        self._draw()

    def _draw(self) -> None:
        if importance := self._importance:
            measure = self.measure.currentData()
            self.bars.show_chart(partial(draw_importance, importance=importance, measure=measure))
            names, harm, margin = importance.ranked(measure)
            write = figures_alike(harm)
            fields = [
                words_field("Column", names),
                number_field("Harm", harm, write, _HARM_HELP),
                number_field("±", margin, write, "Half the width of the 95% interval."),
            ]
            self.table.fill(fields, len(names))
