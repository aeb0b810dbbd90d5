"""For two classes: how sure the model must be before it predicts the one that is sought."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSlider, QVBoxLayout, QWidget

from engine.base.wording import percent, quoted, rows_text
from engine.drawing.charts.ranking import draw_threshold
from engine.evaluate.curves import best_for_f1, cuts, threshold_of
from engine.evaluate.folds import decides_by_votes
from engine.evaluate.metrics import Ranking
from engine.evaluate.validation import Validation
from engine.model.ensemble import Predictor
from engine.project.revising import with_threshold
from engine.project.run import Run
from gui.kit import having, plain_label, plain_tooltip
from gui.kit.grid import Field, RecordTable
from gui.kit.numbers import PercentBox
from gui.pages.view import ScoreView, add_choice, show_sought
from gui.session import Session
from gui.tables.figures import words_field

_SETTLE_MS = 250
_NOTE = (
    "A lower threshold finds more of the class, and raises more false alarms. The model keeps it: the tree, the rules, "
    "predictions and exports all follow. It is chosen by looking at these rows, so their score flatters it a little."
)
_BY_VOTES = "A threshold applies to chances, and this rule counts votes. Choose another rule, such as Sum."


class ThresholdView(ScoreView):
    title = "Threshold"
    tip = "Trade missed rows against false alarms, by setting how sure the model must be."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._validation: Validation | None = None
        self._rankings: list[Ranking] = []
        self._own_model: Predictor | None = None
        """The model that this view last made. Its chances, and so its rankings, are those already here."""
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self._apply)

        top = QHBoxLayout()
        self.of_class = add_choice(top, "Predict", "The class that is sought.")
        self.of_class.activated.connect(self.look_for)
        self.chance = PercentBox(0.01, 99.99)
        self.chance.valueChanged.connect(self._moved)
        self.slider = having(QSlider(Qt.Orientation.Horizontal), minimum=1, maximum=99)
        self.slider.valueChanged.connect(self.chance.setValue)
        for control in (self.chance, self.slider):
            control.setAccessibleName("Threshold")
        self.best = QPushButton("Best F1")
        self.best.setToolTip(plain_tooltip("The threshold that best balances precision and recall."))
        self.best.clicked.connect(self._choose_best)
        self.reset = having(QPushButton("Reset"), toolTip="Let the model decide as it was grown to.")
        self.reset.clicked.connect(lambda: self._set(None))
        top.addWidget(plain_label("from a chance of"))
        for widget in (self.chance, self.slider, self.best, self.reset):
            top.addWidget(widget, widget is self.slider)

        self.curves = self.chart("Decision threshold")
        self.curves.clicked.connect(self._clicked)
        self.outcomes = RecordTable("At this threshold")
        side = QWidget()
        side.setFixedWidth(280)
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 4, 0, 0)
        column.addWidget(self.outcomes)
        column.addWidget(plain_label(_NOTE, "small", wrap=True))
        column.addStretch()
        row = QHBoxLayout()
        row.addWidget(self.curves, 1)
        row.addWidget(side)
        self.body.addLayout(top)
        self.body.addLayout(row, 1)

    def suits(self, run: Run | None) -> bool:
        return run is not None and len(run.model.schema.classes) == 2

    def let_go(self) -> None:
        super().let_go()
        self._validation, self._rankings, self._own_model = None, [], None

    def show_run(self, run: Run) -> None:
        if run.model is not self._own_model:
            self._settling.stop()  # that move was meant for another model
        if decides_by_votes(run.model):
            self.say(_BY_VOTES)
        elif run.model is not self._own_model:
            super().show_run(run)
        elif not self._settling.isActive():
            self._show_model()

    def show_score(self, run: Run, validation: Validation) -> None:
        def show(rankings: list[Ranking]) -> None:
            self._validation, self._rankings, self._own_model = validation, rankings, run.model
            show_sought(self.of_class, validation)
            self._show_model()

        self.work_out("Sorting the rows", lambda _: [validation.ranking(index) for index in (0, 1)], show)

    def _show_model(self) -> None:
        if (run := self.session.run) is None:
            return
        self.chance.blockSignals(True)
        self.chance.setValue(100 * threshold_of(run.model.costs, self.of_class.currentIndex()))
        self.chance.blockSignals(False)
        for control in (self.chance, self.slider, self.best):
            control.setEnabled(run.data is not None)
        self.reset.setEnabled(run.data is not None and run.threshold is not None)
        self._show_outcomes()
        self.reveal()

    def _show_outcomes(self) -> None:
        validation, of_class, threshold = self._validation, self.of_class.currentIndex(), self.chance.value() / 100
        assert validation is not None
        self.slider.blockSignals(True)
        self.slider.setValue(round(self.chance.value()))
        self.slider.blockSignals(False)
        ranking, name = self._rankings[of_class], quoted(validation.classes[of_class])
        at = cuts(ranking, of_class, np.array([threshold]))
        amounts = {f"{name} found": at.hits, f"{name} missed": at.misses, "False alarms": at.false_alarms}
        amounts["Rightly left alone"] = at.left_rightly
        shares = {"Recall": at.recall, "Precision": at.precision, "F1": at.f1, "Accuracy": at.accuracy}
        texts = [rows_text(amount[0]) for amount in amounts.values()]
        texts += ["–" if np.isnan(share[0]) else percent(share[0], 1) for share in shares.values()]
        fields = [words_field("At this threshold", [*amounts, *shares]), Field("", texts.__getitem__, is_number=True)]
        self.outcomes.fill(fields, len(texts))
        self.outcomes.fit_height(len(texts))
        self.curves.show_chart(
            partial(draw_threshold, validation=validation, ranking=ranking, of_class=of_class, threshold=threshold)
        )

    def _moved(self) -> None:
        self._show_outcomes()
        self._settling.start()

    def _clicked(self, _: Axes, x: float) -> None:
        if self.chance.isEnabled():
            self.chance.setValue(round(100 * x))

    def _choose_best(self) -> None:
        of_class = self.of_class.currentIndex()
        self.chance.setValue(100 * best_for_f1(self._rankings[of_class], of_class))

    def _apply(self) -> None:
        chance = self.chance.value() / 100
        self._set(chance if self.of_class.currentIndex() else 1 - chance)

    def _set(self, threshold: float | None) -> None:
        self._settling.stop()
        if (run := self.session.run) and run.model is self._own_model:
            changed = with_threshold(run, threshold)
            self._own_model = changed.model
            self.session.update_run(changed, "Set the threshold", merge=threshold is not None)
