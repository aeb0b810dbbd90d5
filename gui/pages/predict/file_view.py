"""Score a file of new rows, look the results over, and save them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QStackedLayout, QVBoxLayout

from engine.base.progress import Progress
from engine.base.specs import specs_of
from engine.export.scored_file import SCORED_TYPES, save_scored
from engine.model.ensemble import Predictor
from engine.predict.drift import OtherUnit
from engine.predict.mapping import unmatched
from engine.predict.predictions import Scored, score_new_table, score_own_table
from engine.predict.reasons import with_reasons
from engine.prepare.carrying import LostColumn
from engine.reading.files import FILE_SUFFIXES, read_for_schema
from engine.reading.matching import names_in
from engine.reading.options import ReadOptions
from gui.dialogs.lost_columns import LostColumnsDialog
from gui.kit import Placeholder, SpecForm, ask_open_path, ask_save_path, having, plain_label, plain_tooltip, set_role
from gui.pages.page import Page
from gui.session import Session
from gui.tables.frame_view import FrameView

_JOB, _REASONS = "score file", "file reasons"
_REASONS_TIP = "Add three columns that say what moved each prediction most, and by how much."
_INVITATION = "Choose a file of new rows. Its columns are matched by name, in any order."
_READING = ("sheet", "header_row", "separator", "encoding", "decimal", "date_order", "keep_rows", "skip_hidden")
_MOST_REMARKS = 4
_NAMES = "file names"
_Outline = tuple[Sequence[str], list[LostColumn]]
"""A file's sheets, and the columns that it lacks."""


class FileView(Page):
    title = "A file"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._path: Path | None = None
        self._wants_own_table = self._is_waiting = self._any_unit = False
        self._options = ReadOptions()
        self._renamed: dict[str, str] = {}
        self._sheets: Sequence[str] = ()
        self._lost: list[LostColumn] = []
        """The model's columns that the file does not have under their own names."""
        self.scored: Scored | None = None
        self._plain: Scored | None = None
        """The same without reasons."""
        self._asked: Predictor | None = None
        """The model that the results on show, or on their way, are from."""
        self.choose = _button("Choose a file…", "Predict for every row of a spreadsheet or a CSV file.")
        self.own = _button("Use my table", "Predict for the rows of the table that is open.")
        self.reading = _button("Import details…", "Choose the sheet, the header row, or how values are written.")
        self.save = _button("Save the results…", "Your columns as they were, and the predictions, as Excel or CSV.")
        self.anyway = _button("Predict anyway", "The column is right as it is.")
        self.match = _button("Match the columns…", "Say what this file calls the columns that the model reads.")
        self.reasons = having(QCheckBox("Add reasons"), toolTip=plain_tooltip(_REASONS_TIP))
        self.reasons.clicked.connect(self._follow_reasons)
        self.match.clicked.connect(self._ask_names)
        self.anyway.clicked.connect(self._accept_unit)
        self.reading.setCheckable(True)
        set_role(self.save, "primary")
        self.options = SpecForm([specs_of(ReadOptions)[name] for name in _READING])
        self.options.setMaximumWidth(440)
        self.summary = plain_label(role="strong", wrap=True, selectable=True)
        self.remarks = plain_label(role="warning", wrap=True, selectable=True)
        self.placeholder, self.table = Placeholder(), FrameView("Scored rows")
        self.table.informed.connect(session.informed)
        self._arrange()

        self.choose.clicked.connect(self.browse)
        self.own.clicked.connect(self._use_own_table)
        self.save.clicked.connect(self._save)
        self.reading.toggled.connect(self.options.setVisible)
        self.options.edited.connect(self._read_otherwise)
        self.refresh_on(session.run_changed, session.table_changed)
        session.replaced.connect(partial(self._aim_at, None))
        self._aim_at(None)

    def _arrange(self) -> None:
        tools = QHBoxLayout()
        for button in (self.choose, self.own, self.reading, self.match, self.anyway):
            tools.addWidget(button)
        tools.addStretch()
        tools.addWidget(self.reasons)
        tools.addWidget(self.save)
        layout = QVBoxLayout(self)
        layout.addLayout(tools)
        for widget in (self.options, self.summary, self.remarks):
            layout.addWidget(widget)
        self.options.hide()
        self._stack = QStackedLayout()
        layout.addLayout(self._stack, 1)
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self.table)

    def browse(self) -> bool:
        """Whether a file was chosen."""
        path = ask_open_path(self, "Predict for a file", {"Tables": FILE_SUFFIXES})
        if path:
            self._aim_at(path)
        return path is not None

    def refresh(self) -> None:
        run, table, path = self.session.run, self.session.table, self._path
        self.own.setVisible(table is not None)
        if run and run.model is self._asked:
            return
        self._asked = run.model if run else None
        source = path or (table if self._wants_own_table else None)
        if run is None or source is None:
            self.session.jobs.cancel(_JOB)
            self._show_instead(_INVITATION)
            return
        options, any_unit, earlier = self._options, self._any_unit, self._earlier_names()
        known = set(names_in(run.model.schema))
        renamed = {name: theirs for name, theirs in self._renamed.items() if name in known}

        def score(progress: Progress, send: Callable[[_Outline], None]) -> Scored:
            if isinstance(source, Path):
                reading = progress.part(0, 0.6)
                new = read_for_schema(
                    source, run.model.schema, options=options, like=table, renamed=renamed, progress=reading
                )
                lost = unmatched(run.model, new.file_names or list(new.frame.columns), earlier)
                send((new.sheets, lost))  # now, since the wrong sheet or another name makes the scoring fail
                scored = score_new_table(run.model, run.profiles, new, progress.part(0.6, 1), any_unit)
            elif run.data is None:  # the table was read again since, and may be another
                scored = score_new_table(run.model, run.profiles, source, progress, any_unit)
            else:
                scored = score_own_table(run.model, source, run.plan, progress)
            _ = scored.preview, scored.summary  # worked out here, and not on the thread that shows them
            return scored

        def work(progress: Progress, send: Callable[[_Outline], None]) -> Scored | str:
            try:
                return score(progress, send)
            except OtherUnit as error:
                return str(error)

        self._show_instead(f"Predicting for {source.name}…")
        self._is_waiting = True
        self.session.jobs.start(
            f"Scoring {source.name}", work, self._show, _JOB, self._take_outline, failed=self._refuse, ended=self._end
        )

    def _take_outline(self, outline: _Outline) -> None:
        self._sheets, self._lost = outline
        self._offer_sheets(self._sheets)
        self.match.setVisible(bool(self._lost))

    def _earlier_names(self) -> dict[str, object]:
        kept = self.session.document.view.get(_NAMES)
        return kept if isinstance(kept, dict) else {}

    def _ask_names(self) -> None:
        source = self._path.name if self._path else ""
        asked = f"{source} has other names for columns that the model reads. Say what it calls each."
        dialog = LostColumnsDialog(self, source, self._lost, asked)
        dialog.answered.connect(self._take_names)
        dialog.open()

    def _take_names(self, names: dict[str, str]) -> None:
        """They are offered again for the next file."""
        self._renamed = names
        self.session.save_view(_NAMES, self._earlier_names() | names)
        self._score_again()

    def _offer_sheets(self, sheets: Sequence[str]) -> None:
        self.options.offer("sheet", sheets)
        self.options.set_shown("sheet", bool(sheets))

    def _aim_at(self, path: Path | None, own_table: bool = False) -> None:
        self._path, self._wants_own_table, self._options = path, own_table, ReadOptions()
        self._any_unit, self._renamed = False, {}
        self.options.show_settings(self._options)
        self._take_outline(((), []))
        self.reading.setChecked(False)
        self.reading.setVisible(path is not None)
        self._score_again()

    def _use_own_table(self) -> None:
        self._aim_at(None, own_table=True)

    def _read_otherwise(self, name: str, value: object) -> None:
        self._options = replace(self._options, **{name: value})  # type: ignore[arg-type]
        self._score_again()

    def _score_again(self) -> None:
        self._asked = None
        self._show_instead(_INVITATION)
        self.invalidate()

    def _accept_unit(self) -> None:
        self._any_unit = True
        self._score_again()

    def _show(self, scored: Scored | str) -> None:
        """A text says why the unit is refused."""
        if isinstance(scored, str):
            self._show_instead(scored)
            self.anyway.show()
            return
        self._plain = scored
        self._follow_reasons()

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
        shown, n_more = scored.remarks[:_MOST_REMARKS], len(scored.remarks) - _MOST_REMARKS
        self.remarks.setText("\n".join([*shown, *[f"Point here for {n_more} more."] * (n_more > 0)]))
        self.remarks.setToolTip(plain_tooltip("\n".join(scored.remarks)))
        self._switch(True)
        self.remarks.setVisible(bool(scored.remarks))

    def _refuse(self, message: str) -> None:
        self._show_instead(message)
        self.reading.setChecked(self._path is not None and (not self._lost or len(self._sheets) > 1))

    def _end(self) -> None:
        if self._is_waiting and not self.session.jobs.is_running(_JOB):  # it was cancelled
            self._aim_at(None)

    def _show_instead(self, message: str) -> None:
        self.scored = self._plain = None
        self.session.jobs.cancel(_REASONS)
        self.table.show_frame(pd.DataFrame())
        self.placeholder.setText(message)
        self._switch(False)

    def _switch(self, has_results: bool) -> None:
        self._is_waiting = False
        self._stack.setCurrentIndex(int(has_results))
        self.save.setEnabled(has_results)
        self.reasons.setVisible(has_results)
        self.summary.setVisible(has_results)
        self.remarks.hide()
        self.anyway.hide()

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


def _button(title: str, tip: str) -> QPushButton:
    return having(QPushButton(title), toolTip=plain_tooltip(tip))
