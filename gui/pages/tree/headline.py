"""The line above the tree: how good it is and on which rows, and for an ensemble, which member is on show."""

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSpinBox, QVBoxLayout, QWidget

from engine.evaluate.verdict import how_measured
from engine.model.describing import member_note
from engine.model.ensemble import Ensemble
from engine.project.run import Run
from engine.project.scoring import headline
from engine.project.segmenting import rows_used
from gui.kit import ElidedLabel, having, plain_label, plain_tooltip, set_role
from gui.pages.tree.steering import SLIDE_LEAVES, Steering
from gui.session import Session


def verdict_of(run: Run) -> str:
    score = headline(run)
    if isinstance(run.model, Ensemble) and run.validation:
        score = "All the trees together: " + (score[0].lower() + score[1:] if score[1].islower() else score)
    return "Refreshed. " * bool(run.refreshed) + "Edited by hand. " * run.edited + score


class Headline(QWidget):
    def __init__(self, session: Session, steering: Steering) -> None:
        super().__init__()
        self._session, self._steering = session, steering
        self.verdict = plain_label(wrap=True, selectable=True)
        self.rows_used = ElidedLabel(role="muted")
        self.hold_out_button = QPushButton("For a fair score, hold out rows and start again", autoDefault=False)
        self.hold_out_button.setToolTip(
            plain_tooltip("Grows the tree afresh without some rows. Undo brings back your edits.")
        )
        self.hold_out_button.clicked.connect(lambda: steering.hold_out())
        set_role(self.hold_out_button, "link")
        self.smaller_button = QPushButton(f"For one slide, grow it again with {SLIDE_LEAVES} leaves", autoDefault=False)
        self.smaller_button.clicked.connect(lambda: steering.grow_smaller())
        self.smaller_button.hide()
        set_role(self.smaller_button, "link")
        self.member = having(QSpinBox(prefix="Tree ", minimum=1), keyboardTracking=False)
        self.member.setAccessibleName("Member on show")
        self.member.setToolTip(plain_tooltip("An ensemble is many trees. This chooses the one to look at."))
        self.member.valueChanged.connect(lambda number: session.show_member(number - 1, reveal=False))
        self.about_member = ElidedLabel(role="muted")
        members = having(QHBoxLayout(), spacing=8)
        members.addWidget(self.member)
        members.addWidget(self.about_member, 1)
        layout = having(QVBoxLayout(self), spacing=2)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.verdict)
        layout.addWidget(self.rows_used)
        layout.addWidget(self.hold_out_button)
        layout.addWidget(self.smaller_button)
        layout.addLayout(members)
        session.jobs.settled.connect(self._show_verdict)

    def refresh(self) -> None:
        run, index = self._session.run, self._session.member or 0
        assert run is not None
        self._show_verdict()
        self.hold_out_button.setVisible(run.edited and not run.refreshed and self._steering.can_hold_out())
        for widget in (self.member, self.about_member):
            widget.setVisible(isinstance(run.model, Ensemble))
        if isinstance(run.model, Ensemble):
            self.member.blockSignals(True)
            self.member.setMaximum(len(run.model.members))
            self.member.setSuffix(f" of {len(run.model.members):,}")
            self.member.setValue(index + 1)
            self.member.blockSignals(False)
            title = run.model.member_title(index)
            about = f"{title}. " * (title != f"Tree {index + 1}") + member_note(run.model)
            having(self.about_member, text=about, toolTip=plain_tooltip(about))

    def name_rows(self, is_wanted: bool) -> None:
        """The filters and the weight. A slide has them in its footnote."""
        run = self._session.run
        used = " ".join(reversed(rows_used(run))) if run and is_wanted else ""
        having(self.rows_used, text=used, toolTip=plain_tooltip(used), visible=bool(used))

    def _show_verdict(self) -> None:
        run = self._session.run
        if run is not None and self.isVisible():
            is_coming = run.validation is None and self._session.is_scoring(run)
            self.verdict.setText("Measuring how good it is…" if is_coming else verdict_of(run))
            self.verdict.setToolTip(plain_tooltip(how_measured(run.validation) if run.validation else ""))
