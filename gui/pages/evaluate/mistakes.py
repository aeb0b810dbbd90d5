"""The confusion matrix, and the scores of each class."""

from functools import partial

from matplotlib.axes import Axes
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.base.wording import percent, quoted
from engine.drawing.charts.confusion import draw_confusion
from engine.evaluate.metrics import class_scores
from engine.evaluate.mistakes import Group, commonest_mistakes, confusion_grid
from engine.evaluate.validation import Validation
from engine.project.run import Run
from gui.kit import plain_label
from gui.pages.evaluate.cells import F1, PRECISION, RECALL, number_cell, share_cell
from gui.pages.evaluate.rows import open_rows
from gui.pages.view import ScoreView
from gui.session import Session
from gui.tables.figures import Cell, FigureTable, Heading

_MOST_MISTAKES = 100
_ROWS = Heading("Rows", "How many rows were tested; by weight, if there is a weight column.")


class MistakesView(ScoreView):
    title = "Confusion"
    tip = "Which classes are taken for which, and precision, recall and F1 for each."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._mistakes: list[tuple[Group, Group, float]] = []
        self.matrix = self.chart("Confusion matrix")
        self.matrix.setToolTip("Click a cell to see its rows.")
        self.matrix.clicked.connect(self._open_cell)
        self.classes = FigureTable("Scores by class", [Heading("Class", is_text=True), _ROWS, PRECISION, RECALL, F1])
        self.classes.opened.connect(self._open_class)
        self.averages = plain_label(role="small", wrap=True, selectable=True)
        self.mistakes = FigureTable(
            "Commonest mistakes", [Heading("Actual", is_text=True), Heading("Predicted", is_text=True), _ROWS]
        )
        self.mistakes.opened.connect(self._open_mistake)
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

    def suits(self, run: Run | None) -> bool:
        return run is not None and run.model.schema.classifies

    def show_score(self, run: Run, validation: Validation) -> None:
        scores, totals = class_scores(validation.confusion), validation.confusion.sum(axis=1)
        self.classes.show_rows(
            [
                [Cell(name), number_cell(total), *map(share_cell, shares)]
                for name, total, *shares in zip(
                    validation.classes, totals[:-1], scores.precision, scores.recall, scores.f1, strict=True
                )
            ]
        )
        precision, recall, f1 = (percent(share, 1) for share in scores.averages)
        self.averages.setText(f"Average of the classes: precision {precision}, recall {recall}, F1 {f1}.")
        self._mistakes = commonest_mistakes(validation, _MOST_MISTAKES)
        self.mistakes.show_rows(
            [[Cell(truth.title), Cell(guess.title), number_cell(amount)] for truth, guess, amount in self._mistakes]
        )
        self.matrix.show_chart(partial(draw_confusion, validation=validation))
        self.reveal()

    def _open_cell(self, _: Axes, x: float, y: float) -> None:
        if (run := self.session.run) and run.validation:
            grid, row, column = confusion_grid(run.validation), round(y), round(x)
            if 0 <= row < len(grid.truths) and 0 <= column < len(grid.decisions):
                self._open(grid.truths[row], grid.decisions[column])

    def _open_mistake(self, row: int) -> None:
        self._open(*self._mistakes[row][:2])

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
