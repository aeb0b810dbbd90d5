"""The errors of a numeric prediction."""

import math
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton

from engine.base.wording import count, rounded_number
from engine.drawing.charts.residuals import draw_actual_against_predicted, draw_residual_spread, draw_residuals
from engine.evaluate.mistakes import worst_rows
from engine.evaluate.validation import Validation
from engine.project.run import Run
from gui.kit import plain_label, plain_tooltip
from gui.pages.evaluate.arranging import one_beside_two
from gui.pages.evaluate.rows import open_rows
from gui.pages.view import ScoreView
from gui.session import Session

_WORST_ROWS = 50
_MEASURES = {
    "RMSE": "Root mean squared error: the typical miss, in the target's units. Large misses count extra.",
    "MAE": "Mean absolute error: the average miss, in the target's units.",
    "R²": "The share of the target's variation that the model explains. 1 is perfect; guessing the mean gets 0.",
    "Bias": "The mean of actual less predicted. Above 0, the model guesses too low on average.",
}


class ErrorsView(ScoreView):
    title = "Errors"
    tip = "How far the predictions are from the actual values: RMSE, MAE, R² and the residuals."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.figures: dict[str, QLabel] = {}
        top = QHBoxLayout()
        for name, tip in _MEASURES.items():
            self.figures[name] = plain_label(role="heading", selectable=True)
            self.figures[name].setAccessibleDescription(name)
            for label in (plain_label(name, "muted"), self.figures[name]):
                label.setToolTip(plain_tooltip(tip))
                top.addWidget(label)
            top.addSpacing(20)
        self.worst = QPushButton("Show the largest errors", autoDefault=True)
        self.worst.setToolTip(plain_tooltip(f"The {_WORST_ROWS} rows that the model missed by most."))
        self.worst.clicked.connect(self._open_worst)
        top.addStretch()
        top.addWidget(self.worst)
        self.charts = [self.chart(name) for name in ("Actual against predicted", "Residuals", "Spread of residuals")]
        self.body.addLayout(top)
        self.body.addLayout(one_beside_two(self.charts), 1)

    def suits(self, run: Run | None) -> bool:
        return run is not None and not run.model.schema.classifies

    def show_score(self, run: Run, validation: Validation) -> None:
        scores, target = validation.number_scores, run.model.schema.target.title
        for label, figure in zip(self.figures.values(), (scores.rmse, scores.mae, scores.r2, scores.bias), strict=True):
            write = rounded_number if figure is scores.r2 else validation.format.rounded
            label.setText("–" if math.isnan(figure) else write(figure, 4))
        self.charts[0].show_chart(partial(draw_actual_against_predicted, validation=validation, target=target))
        self.charts[1].show_chart(partial(draw_residuals, validation=validation, target=target))
        self.charts[2].show_chart(partial(draw_residual_spread, validation=validation))
        self.reveal()

    def _open_worst(self) -> None:
        if (run := self.session.run) and run.validation:
            rows = worst_rows(run.validation, _WORST_ROWS)
            open_rows(self, run, rows, f"The {count(len(rows), 'largest error')}")
