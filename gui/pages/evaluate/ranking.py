"""ROC, gains and lift, for one class against the rest."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout

from engine.drawing.charts.ranking import draw_gains, draw_lift, draw_roc
from engine.evaluate.curves import Curves, class_curves, curves_in_words
from engine.evaluate.validation import Validation
from engine.project.run import Run
from gui.kit import plain_label, plain_tooltip
from gui.pages.evaluate.arranging import one_beside_two
from gui.pages.view import ScoreView, add_choice, show_sought
from gui.session import Session

_ROC_TIP = (
    "The nearer the top left corner, the better. AUC, the area under the curve, is how often a row of the class is "
    "rated likelier than a row that is not: 0.5 is chance, and 1 is perfect."
)
_CHARTS = {
    "ROC curve": (draw_roc, _ROC_TIP),
    "Gains": (draw_gains, "Take the rows in order, likeliest first: how much of the class have you found so far?"),
    "Lift": (draw_lift, "How many times commoner the class is among the likeliest rows than among all of them."),
}


class RankingView(ScoreView):
    title = "ROC, gains and lift"
    tip = "How well the model's chances sort the rows, from likeliest to least likely."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._curves: Curves | None = None
        top = QHBoxLayout()
        self.of_class = add_choice(top, "Looking for", "The class that is set against all the others.")
        self.of_class.activated.connect(self.look_for)
        self.summary = plain_label(wrap=True, selectable=True)
        top.addSpacing(8)
        top.addWidget(self.summary, 1)
        self.charts = [self.chart(name) for name in _CHARTS]
        for chart, (_, tip) in zip(self.charts, _CHARTS.values(), strict=True):
            chart.setToolTip(plain_tooltip(tip))
        self.body.addLayout(top)
        self.body.addLayout(one_beside_two(self.charts), 1)
        self.refresh_on(session.colours_changed)

    def suits(self, run: Run | None) -> bool:
        return run is not None and len(run.model.schema.classes) > 1

    def let_go(self) -> None:
        super().let_go()
        self._curves = None

    def show_score(self, run: Run, validation: Validation) -> None:
        self.work_out("Sorting the rows", partial(class_curves, validation), self._show_curves)

    def _show_curves(self, curves: Curves) -> None:
        self._curves = curves
        show_sought(self.of_class, curves.validation)
        self._draw()

    def _draw(self) -> None:
        curves, run, of_class = self._curves, self.session.run, self.of_class.currentIndex()
        if curves and run:
            self.summary.setText(curves_in_words(curves, of_class))
            for chart, (draw, _) in zip(self.charts, _CHARTS.values(), strict=True):
                chart.show_chart(partial(draw, curves=curves, of_class=of_class, colours=self.colours(run)))
