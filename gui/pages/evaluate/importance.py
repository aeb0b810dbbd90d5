"""Which columns the model leans on, and how its prediction changes along each."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget

from engine.drawing.charts.dependence import draw_dependence
from engine.drawing.charts.importance import draw_importance, figures_alike
from engine.evaluate.dependence import Dependence, partial_dependence
from engine.evaluate.importance import HARMS, Importance
from engine.evaluate.validation import Validation
from engine.project import scoring
from engine.project.run import Run
from gui.kit import Placeholder, plain_label
from gui.kit.grid import RecordTable, number_field
from gui.pages.view import NO_DATA, ScoreView, add_choice, offer
from gui.session import Session
from gui.tables.figures import words_field

_MEASURE_TIP = (
    "Accuracy counts only the predictions that change. AUC and the Brier score also count chances that get worse, so "
    "they show what matters to a rare class."
)
_NOTE = "Columns that say the same thing can stand in for each other, and so each may look less important than it is."
_HARM_HELP = "How much worse the model does when the column's values are shuffled among the rows."
_SHOW_TIP = "Pick a column, or click its bar or its row, to see how the prediction changes along it."
_JOB = "dependence"


class ImportanceView(ScoreView):
    title = "Importance"
    tip = "Which columns the model leans on, and how its prediction changes along each."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._importance: Importance | None = None
        self._names: list[str] = []
        """As the table has them before it is sorted."""
        self._followed: str | None = None
        """The name of the column that the user picked."""
        top, row = QHBoxLayout(), QHBoxLayout()
        self.along = add_choice(top, "Show", _SHOW_TIP)
        self.along.activated.connect(self._follow_choice)
        self.measure = add_choice(top, "Measure", _MEASURE_TIP)
        self.measure.activated.connect(self._draw)
        top.addWidget(plain_label(_NOTE, "small", wrap=True), 1)
        self.bars = self.chart("Importance")
        self.bars.clicked.connect(self._follow_bar)
        self.curve, self._instead = self.chart("Partial dependence"), Placeholder()
        self._charts = QStackedWidget()
        for widget in (self.bars, self.curve, self._instead):
            self._charts.addWidget(widget)
        self.table = RecordTable("Importance of each column", sortable=True)
        self.table.setFixedWidth(320)
        self.table.row_chosen.connect(self._follow)
        row.addWidget(self._charts, 1)
        row.addWidget(self.table)
        self.body.addLayout(top)
        self.body.addLayout(row, 1)
        session.colours_changed.connect(self._trace)

    def let_go(self) -> None:
        super().let_go()
        self._importance = self._followed = None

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
            self._names = importance.ranked_names(measure)
            offer(self.along, ["Every column", *(f"Along {title}" for title in names)], 0)
            self._follow(self._names.index(self._followed) if self._followed in self._names else -1)

    def _follow_choice(self, place: int) -> None:
        self._follow(place - 1)

    def _follow_bar(self, _: object, x: float, y: float) -> None:
        if (figure := self.bars.figure) and 0 <= round(y) < min(len(figure.axes[0].get_yticks()), len(self._names)):
            self._follow(round(y))

    def _follow(self, row: int) -> None:
        """-1 goes back to the bars."""
        self._followed = self._names[row] if row >= 0 else None
        self.along.setCurrentIndex(row + 1)
        self.table.choose([row])
        self._trace()

    def _trace(self) -> None:
        run, name = self.session.run, self._followed
        self.session.jobs.cancel(_JOB)
        if run is None or run.data is None or name not in [column.name for column in run.model.schema.columns]:
            self._charts.setCurrentWidget(self.bars)
            return

        def show(found: Dependence) -> None:
            self._charts.setCurrentWidget(self.curve)
            draw = partial(draw_dependence, found=found, colours=self.colours(run))
            self.curve.show_chart(draw, f"Prediction along {found.column.title}")

        def ended() -> None:
            if self._charts.currentWidget() is self._instead and not self.session.jobs.is_running(_JOB):
                self._follow(-1)  # it was cancelled

        self._instead.setText("Asking the model…")
        self._charts.setCurrentWidget(self._instead)
        work = partial(partial_dependence, run.model, run.data, name)
        self.session.jobs.start("Following the column", work, show, _JOB, ended=ended)

    def _drop_work(self) -> None:
        """The user's pick stays, for the next model."""
        super()._drop_work()
        self._charts.setCurrentWidget(self.bars)
        self.session.jobs.cancel(_JOB)
