"""The confusion matrix, and the scores of each class."""

from functools import partial

from matplotlib.axes import Axes
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.base.wording import percent, quoted
from engine.drawing.charts.confusion import draw_confusion
from engine.evaluate.metrics import class_scores
from engine.evaluate.mistakes import Group, Mistake, commonest_mistakes, confusion_grid
from engine.evaluate.validation import Validation
from engine.project.run import Run
from gui.kit import plain_label
from gui.kit.grid import Field, RecordTable
from gui.pages.evaluate.rows import open_rows
from gui.pages.view import ScoreView
from gui.session import Session
from gui.tables.figures import figure_field, share_field, words_field

_MOST_MISTAKES = 100
_ROWS_HELP = "How many rows were tested; by weight, if there is a weight column."


class MistakesView(ScoreView):
    title = "Confusion"
    tip = "Which classes are taken for which, and precision, recall and F1 for each."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._mistakes: list[Mistake] = []
        self.matrix = self.chart("Confusion matrix")
        self.matrix.setToolTip("Click a cell to see its rows.")
        self.matrix.clicked.connect(self._open_cell)
        self.classes = RecordTable("Scores by class", sortable=True)
        self.classes.row_opened.connect(self._open_class)
        self.averages = plain_label(role="small", wrap=True, selectable=True)
        self.mistakes = RecordTable("Commonest mistakes", sortable=True)
        self.mistakes.row_opened.connect(self._open_mistake)
        side = QWidget(minimumWidth=340, maximumWidth=520)
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 4, 0, 0)
        column.addWidget(plain_label("Each class", "section"))
        column.addWidget(self.classes, 3)
        column.addWidget(self.averages)
        column.addSpacing(6)
        column.addWidget(plain_label("Commonest mistakes", "section"))
        column.addWidget(self.mistakes, 2)
        column.addWidget(plain_label("Click a cell, or double-click a line, to see its rows.", "small", wrap=True))
        row = QHBoxLayout()
        row.addWidget(self.matrix, 3)
        row.addWidget(side, 2)
        self.body.addLayout(row)
        self.refresh_on(session.colours_changed)

    def suits(self, run: Run | None) -> bool:
        return run is not None and run.model.schema.classifies

    def show_score(self, run: Run, validation: Validation) -> None:
        scores, colours = class_scores(validation.confusion), self.colours(run)
        fields = [
            Field("Class", validation.classes.__getitem__, colour=colours.__getitem__),
            figure_field("Rows", validation.confusion.sum(axis=1)[:-1], _ROWS_HELP),
            share_field("Precision", scores.precision, "Of the rows predicted to be of the class, the share that are."),
            share_field("Recall", scores.recall, "Of the rows that are of the class, the share that the model finds."),
            share_field("F1", scores.f1, "Precision and recall in one figure, which is high only if both are."),
        ]
        self.classes.fill(fields, len(validation.classes))
        self.classes.setMaximumHeight(self.classes.height_for(len(validation.classes)))
        precision, recall, f1 = (percent(share, 1) for share in scores.averages)
        self.averages.setText(f"Average of the classes: precision {precision}, recall {recall}, F1 {f1}.")
        mistakes = self._mistakes = commonest_mistakes(validation, _MOST_MISTAKES)
        fields = [
            words_field("Actual", [mistake.truth.title for mistake in mistakes]),
            words_field("Predicted", [mistake.decision.title for mistake in mistakes]),
            figure_field("Rows", [mistake.amount for mistake in mistakes], _ROWS_HELP),
        ]
        self.mistakes.fill(fields, len(mistakes))
        self.matrix.show_chart(partial(draw_confusion, validation=validation))
        self.reveal()

    def _open_cell(self, _: Axes, x: float, y: float) -> None:
        if (run := self.session.run) and run.validation:
            grid, row, column = confusion_grid(run.validation), round(y), round(x)
            if 0 <= row < len(grid.truths) and 0 <= column < len(grid.decisions):
                self._open(grid.truths[row], grid.decisions[column])

    def _open_mistake(self, row: int) -> None:
        self._open(self._mistakes[row].truth, self._mistakes[row].decision)

    def _open_class(self, index: int) -> None:
        if run := self.session.run:
            self._open(Group(run.model.schema.classes[index], (index,)), None)

    def _open(self, truth: Group, guess: Group | None) -> None:
        run = self.session.run
        if run is None or run.validation is None:
            return
        title = f"Actually {quoted(truth.title)}" + (f", predicted {quoted(guess.title)}" if guess else "")
        rows = run.validation.rows_in(truth.members, guess.members if guess else None)
        if len(rows):
            open_rows(self, run, rows, title)
        else:
            self.session.inform(f"{title}: there is no such row.")
