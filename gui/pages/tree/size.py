"""The size slider: it moves along the pruning sequence, under a curve of the score at each size."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QHBoxLayout, QSlider, QVBoxLayout, QWidget

from engine.base.views import Floats, Indices
from engine.base.wording import count
from engine.evaluate.measures import ACCURACY, RMSE
from engine.evaluate.pruning_curve import PruningCurve
from engine.evaluate.verdict import ROWS_TESTED
from engine.model.pruning_path import PruningPath
from engine.model.tree import Tree
from engine.project import revising, scoring
from engine.project.run import Run
from gui.kit import having, plain_label, plain_tooltip, tones
from gui.session import Session

_EVERY_STEP_UP_TO = 60
_MOST_LATER_STOPS = 60
_MOST_ROWS_UNANNOUNCED = 20_000
_HALF_HANDLE = 8
_JOB = "size scores"
_HELP = "Fewer leaves are easier to read; more may predict better. Nothing is trained again."


class _Curve(QWidget):
    """Higher is better, whatever the score. A dot marks the size that training chose."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(20)
        self._merits: Floats | None = None
        self._chosen = 0

    def show_merits(self, merits: Floats | None, chosen: int) -> None:
        self._merits, self._chosen = merits, chosen
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._merits is None or len(self._merits) < 2:
            return
        across = np.linspace(_HALF_HANDLE, self.width() - _HALF_HANDLE, len(self._merits))
        down = (
            self.height() - 2 - (self._merits - self._merits.min()) / (np.ptp(self._merits) or 1) * (self.height() - 6)
        )
        points = [QPointF(x, y) for x, y in zip(across.tolist(), down.tolist(), strict=True)]
        tint = QColor(tones().accent)
        tint.setAlphaF(0.12)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint)
            painter.drawPolygon(QPolygonF([*points, *(QPointF(x, self.height()) for x in (across[-1], across[0]))]))
            painter.setPen(QPen(QColor(tones().accent), 1.2))
            painter.drawPolyline(QPolygonF(points))
            painter.setBrush(QColor(tones().accent))
            painter.drawEllipse(points[self._chosen], 2.2, 2.2)


class SizeBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._sizes: PruningPath | None = None
        self._stops: Indices = np.zeros(1, int)
        """The step at each of the slider's places."""
        self._scores: Floats | None = None
        """At each stop."""
        self._measure = ACCURACY
        self._scored: object = None
        self._curve = _Curve()
        self.slider = having(QSlider(Qt.Orientation.Horizontal), pageStep=5)
        self.slider.setAccessibleName("Size of the tree")
        self.slider.setToolTip(plain_tooltip(_HELP))
        self.slider.setMinimumWidth(90)
        self.slider.valueChanged.connect(self._moved)
        self.label = plain_label()
        # A label that changed its width would move the slider under the pointer.
        self.label.setFixedWidth(self.fontMetrics().horizontalAdvance("888 leaves · 88.8% balanced"))
        stack = having(QVBoxLayout(), spacing=0)
        stack.addWidget(self._curve)
        stack.addWidget(self.slider)
        layout = having(QHBoxLayout(self), spacing=8)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(plain_label("Size"))
        layout.addLayout(stack, 1)
        layout.addWidget(self.label)

    def refresh(self) -> None:
        run = self._session.run
        if run is None or run.sizes is None or not isinstance(run.model, Tree):
            self._sizes = self._scored = None
            self._session.jobs.cancel(_JOB)
            self.hide()
            return
        if run.sizes is not self._sizes or run.step not in self._stops:
            self._sizes, self._stops, self._scored = run.sizes, _stops_of(run.sizes, run.step), None
            self._session.jobs.cancel(_JOB)
            self._show_curve(None)
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(self._stops) - 1)
        self.slider.setValue(int(np.searchsorted(self._stops, run.step)))
        self.slider.blockSignals(False)
        self.slider.setEnabled(len(self._stops) > 1)
        self._show_label(run)
        self.show()

    def score_sizes(self) -> None:
        """The run's own score comes first: it grows the folds that the curve then reuses."""
        run = self._session.run
        if run is None or run.sizes is None or run.sizes is not self._sizes or run.needs_score:
            return
        if self._scored != (basis := (run.id, run.threshold, run.model.focus, run.settings.measure)):
            self._scored = basis
            is_quick = run.data is None or run.data.n_rows <= _MOST_ROWS_UNANNOUNCED
            work = partial(scoring.pruning_curve, run)
            self._session.jobs.start("Scoring each size", work, self._show_curve, key=_JOB, quiet=is_quick)

    def _moved(self, place: int) -> None:
        if run := self._session.run:
            self._session.update_run(revising.with_size(run, int(self._stops[place])), "Change the size", merge=True)

    def _show_curve(self, curve: PruningCurve | None) -> None:
        sizes, self._scores, merits = self._sizes, None, None
        assert sizes is not None
        source, self._measure = "pruning's cross-validation", ACCURACY if sizes.largest.schema.classifies else RMSE
        if curve is not None and curve.unseen is not None:
            self._scores = np.interp(np.log(sizes.n_leaves[self._stops]), np.log(curve.n_leaves), curve.unseen)
            source, self._measure = curve.unseen_title, curve.measure
        elif sizes.score is not None:
            self._scores = sizes.score[self._stops]
        if self._scores is not None:
            merits = self._measure.merit(1) * self._scores
        self._curve.show_merits(merits, int(np.searchsorted(self._stops, sizes.chosen)))
        about = f"{self._measure.title} at each size, from {source}. Up is better. The dot is the size that was grown."
        self._curve.setToolTip(plain_tooltip("" if merits is None else about))

    def _show_label(self, run: Run) -> None:
        """Until a size has a score of its own, the curve's stands in for it."""
        text, about = count(run.model.n_leaves, "leaf", "leaves"), ""
        form = run.model.schema.target.format
        if run.validation is not None and run.validation.is_unseen:
            measure, score, _ = run.validation.lead
            text, about = f"{text} · {measure.brief(score, form)}", f"On {ROWS_TESTED[run.validation.method]}."
        elif self._scores is not None:
            score = self._scores[self.slider.value()]
            text, about = f"{text} · {self._measure.brief(score, form)}", "Read from the curve."
        self.label.setText(text)
        self.label.setToolTip(plain_tooltip(about))
        self.slider.setAccessibleDescription(text)


def _stops_of(sizes: PruningPath, step: int) -> Indices:
    """Every small size, and ever fewer of the large ones, so that the readable sizes get most of the slider."""
    early = np.arange(min(len(sizes), _EVERY_STEP_UP_TO))
    later = np.geomspace(len(early), len(sizes), _MOST_LATER_STOPS).round().astype(int) - 1
    return np.unique([*early, *later, sizes.chosen, step])
