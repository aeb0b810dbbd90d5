"""The tree's score at each size."""

from functools import partial

from matplotlib.axes import Axes
from PySide6.QtWidgets import QHBoxLayout

from engine.drawing.charts.pruning import draw_pruning, draw_pruning_loss
from engine.evaluate.pruning_curve import PruningCurve, nearest_step
from engine.project import scoring
from engine.project.revising import with_size
from engine.project.run import Run
from gui.kit import plain_label
from gui.pages.view import View
from gui.session import Session


class PruningView(View):
    title = "Pruning"
    tip = "How the tree's score changes with its size."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._curve: PruningCurve | None = None
        self._basis: tuple[object, ...] = ()
        """What the curve was worked out from. Another size along it needs no new one."""
        self.scores, self.losses = self.chart("Pruning curve"), self.chart("Pruning loss")
        row = QHBoxLayout()
        for chart in (self.scores, self.losses):
            chart.clicked.connect(self._resize)
            row.addWidget(chart, 1)
        self.body.addLayout(row, 1)
        self.body.addWidget(plain_label("Click a size to take it, or use Size on the Tree tab.", "small"))

    def suits(self, run: Run | None) -> bool:
        return run is not None and run.sizes is not None

    def let_go(self) -> None:
        super().let_go()
        self._basis = ()

    def show_run(self, run: Run) -> None:
        def show(curve: PruningCurve) -> None:
            assert run.sizes is not None
            self._curve, self._basis = curve, basis
            self.scores.show_chart(partial(draw_pruning, curve=curve, sizes=run.sizes, step=run.step))
            has_losses = run.sizes.loss is not None and len(run.sizes) > 1
            self.losses.setVisible(has_losses)
            self.losses.show_chart(partial(draw_pruning_loss, sizes=run.sizes, step=run.step) if has_losses else None)
            self.reveal()

        basis = run.sizes, run.threshold, run.model.focus, run.settings.measure, run.data is None
        if self._curve and basis == self._basis:
            show(self._curve)
        else:
            self.work_out("Scoring each size", partial(scoring.pruning_curve, run), show)

    def _resize(self, _: Axes, n_leaves: float) -> None:
        run = self.session.run
        if run and run.sizes and (step := nearest_step(run.sizes, max(n_leaves, 1))) != run.step:
            self.session.update_run(with_size(run, step), "Change the size", merge=True)
