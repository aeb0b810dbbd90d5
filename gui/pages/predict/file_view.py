"""Score a file of new rows, look the results over, and save them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QCheckBox

from engine.base.progress import Progress
from engine.export.scored_file import SCORED_TYPES, save_scored
from engine.model.ensemble import Ensemble
from engine.predict.predictions import Scored, score_new_table, score_own_table
from engine.predict.reasons import with_reasons
from engine.project.run import Run
from engine.reading.table import Table
from gui.kit import ask_save_path, having, plain_label, plain_tooltip, set_role
from gui.pages.predict.rows_view import RowsView, show_remarks, tool_button
from gui.session import Session
from gui.tables.frame_view import FrameView

_REASONS = "file reasons"
_REASONS_TIP = "Add three columns that say what moved each prediction most, and by how much."
_KNOWN_ROWS = (
    "The trees learned from these rows, so they fit them better than they will fit new ones. The Evaluate tab has the "
    "score to expect."
)
_MOST_REMARKS = 4


class FileView(RowsView):
    title = "A file"
    verb, doing, working = "Predict", "Predict for", "Predicting for"
    invitation = "Choose a file of new rows. Its columns are matched by name, in any order."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scored: Scored | None = None
        self._plain: Scored | None = None
        """The same without reasons."""
        self.save = tool_button("Save the results…", "Your columns as they were, and the predictions, as Excel or CSV.")
        set_role(self.save, "primary")
        self.reasons = having(QCheckBox("Add reasons"), toolTip=plain_tooltip(_REASONS_TIP))
        self.summary = plain_label(role="strong", wrap=True, selectable=True)
        self.remarks = plain_label(role="warning", wrap=True, selectable=True)
        self.table = FrameView("Scored rows")
        self.tools.addWidget(self.reasons)
        self.tools.addWidget(self.save)
        self.results.addWidget(self.summary)
        self.results.addWidget(self.remarks)
        self.results.addWidget(self.table, 1)
        self.table.informed.connect(session.informed)
        self.reasons.clicked.connect(self._follow_reasons)
        self.save.clicked.connect(self._save)
        self.aim_at(None)

    def work_on(self, run: Run, is_own: bool, any_unit: bool) -> Callable[[Table, Progress], Scored]:
        def score(table: Table, progress: Progress) -> Scored:
            if is_own and run.data is not None:  # otherwise the table was read again since, and may be another
                scored = score_own_table(run.model, table, run.plan, progress)
            else:
                scored = score_new_table(run.model, run.profiles, table, progress, any_unit)
            _ = scored.preview, scored.summary  # worked out here, and not on the thread that shows them
            return scored

        return score

    def show_result(self, result: Scored) -> None:
        self._plain = result
        self.reasons.show()
        self._follow_reasons()

    def clear(self) -> None:
        self.scored = self._plain = None
        self.session.jobs.cancel(_REASONS)
        self.table.show_frame(pd.DataFrame())
        self.save.setEnabled(False)
        self.reasons.hide()

    def _follow_reasons(self) -> None:
        """The predictions show at once. Saving waits for the reasons, and Cancel goes on without them."""
        self.session.jobs.cancel(_REASONS)
        if (plain := self._plain) is None:
            return
        self._show_rows(plain)

        def work(progress: Progress) -> Scored:
            scored = with_reasons(plain, progress)
            _ = scored.preview, scored.summary
            return scored

        def ended() -> None:
            if self.scored is plain and not self.session.jobs.is_running(_REASONS):
                self.reasons.setChecked(False)
                self.save.setEnabled(True)

        if self.reasons.isChecked():
            self.save.setEnabled(False)
            self.session.jobs.start("Finding the reasons", work, self._show_rows, _REASONS, ended=ended)

    def _show_rows(self, scored: Scored) -> None:
        self.scored = scored
        self.table.show_frame(scored.preview)
        self.summary.setText(f"{scored.table.name} · {scored.summary}")
        self.summary.setToolTip(plain_tooltip("\n".join(scored.table.notes)))
        run = self.session.run
        is_known = bool(run and run.data and isinstance(run.model, Ensemble)) and scored.table is self.session.table
        show_remarks(self.remarks, (*[_KNOWN_ROWS] * is_known, *scored.remarks), _MOST_REMARKS)
        self.save.setEnabled(True)

    def _save(self) -> None:
        if (scored := self.scored) is None:
            return
        source = Path(scored.table.name)
        name = f"{source.stem} scored{'.xlsx' if scored.table.sheets else '.csv'}"
        if path := ask_save_path(self, "Save the results", name, SCORED_TYPES):
            done = partial(self._tell_saved, path)
            work = partial(save_scored, scored, path, self.session.document.guard)
            self.session.jobs.start(f"Saving {path.name}", work, done, writes=True)

    def _tell_saved(self, path: Path, _: None) -> None:
        self.session.moved_on.emit()
        self.session.inform(f"Saved {path.name}")
