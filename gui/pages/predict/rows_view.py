"""What the views of new rows share: choosing a file or the open table, and reading it as the model needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QStackedLayout, QVBoxLayout, QWidget

from engine.base.progress import Progress
from engine.base.specs import specs_of
from engine.data.schema import Schema
from engine.predict.drift import OtherUnit
from engine.predict.mapping import unmatched
from engine.prepare.carrying import LostColumn
from engine.project.run import Run
from engine.reading.files import FILE_SUFFIXES, read_for_schema
from engine.reading.matching import names_in
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from gui.dialogs.lost_columns import LostColumnsDialog
from gui.kit import Placeholder, SpecForm, ask_open_path, having, plain_tooltip
from gui.pages.page import Page
from gui.session import Session

_READING = ("sheet", "header_row", "separator", "encoding", "decimal", "date_order", "keep_rows", "skip_hidden")
_NAMES = "file names"
_Outline = tuple[Sequence[str], list[LostColumn]]
"""A file's sheets, and the columns that it lacks."""


class RowsView(Page):
    """A subclass adds to `tools` and `results`, and then calls `aim_at(None)`."""

    verb = doing = working = invitation = ""
    """Such as "Predict", "Predict for" and "Predicting for", and what to say before there are rows."""
    reads_outcomes = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.path: Path | None = None
        self.read_options = ReadOptions()
        self.renamed: dict[str, str] = {}
        self._wants_own_table = self._is_waiting = self._any_unit = False
        self._sheets: Sequence[str] = ()
        self._lost: list[LostColumn] = []
        """The model's columns that the file does not have under their own names."""
        self._asked: object = None
        """What the results on show, or on their way, are of."""
        self._job = f"rows {type(self).__name__}"
        self.choose = tool_button("Choose a file…", f"{self.doing} the rows of a spreadsheet or a CSV file.")
        self.own = tool_button("Use my table", f"{self.doing} the rows of the table that is open.")
        self.reading = tool_button("Import details…", "Choose the sheet, the header row, or how values are written.")
        self.anyway = tool_button(f"{self.verb} anyway", "The column is right as it is.")
        self.match = tool_button("Match the columns…", "Say what this file calls the columns that the model reads.")
        self.reading.setCheckable(True)
        self.options = SpecForm([specs_of(ReadOptions)[name] for name in _READING])
        self.options.setMaximumWidth(440)
        self.placeholder, self.tools, self._stack = Placeholder(), QHBoxLayout(), QStackedLayout()
        for button in (self.choose, self.own, self.reading, self.match, self.anyway):
            self.tools.addWidget(button)
        self.tools.addStretch()
        layout = QVBoxLayout(self)
        layout.addLayout(self.tools)
        layout.addWidget(self.options)
        layout.addLayout(self._stack, 1)
        self.options.hide()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(content := QWidget())
        self.results = QVBoxLayout(content)
        self.results.setContentsMargins(0, 0, 0, 0)

        self.choose.clicked.connect(self.browse)
        self.own.clicked.connect(self._use_own_table)
        self.match.clicked.connect(self._ask_names)
        self.anyway.clicked.connect(self._accept_unit)
        self.reading.toggled.connect(self.options.setVisible)
        self.options.edited.connect(self._read_otherwise)
        self.refresh_on(session.run_changed, session.table_changed)
        session.replaced.connect(partial(self.aim_at, None))

    def subject_of(self, run: Run) -> object:
        """The work is done again when this changes."""
        return run.model

    def schema_of(self, run: Run) -> Schema:
        return run.model.schema

    def work_on(self, run: Run, is_own: bool, any_unit: bool) -> Callable[[Table, Progress], object]:
        """What to do with the rows, on a worker."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        """Let go of the result."""

    def browse(self) -> bool:
        """Whether a file was chosen."""
        path = ask_open_path(self, f"{self.doing} a file", {"Tables": FILE_SUFFIXES})
        if path:
            self.aim_at(path)
        return path is not None

    def aim_at(self, path: Path | None, own_table: bool = False) -> None:
        self.path, self._wants_own_table, self.read_options = path, own_table, ReadOptions()
        self._any_unit, self.renamed = False, {}
        self.options.show_settings(self.read_options)
        self._take_outline(((), []))
        self.reading.setChecked(False)
        self.reading.setVisible(path is not None)
        self._start_again()

    def refresh(self) -> None:
        run, table, path = self.session.run, self.session.table, self.path
        self.own.setVisible(table is not None)
        source = path or (table if self._wants_own_table else None)
        asked = run and (self.subject_of(run), source)
        if run and asked == self._asked:
            return
        self._asked = asked
        if run is None or source is None:
            self.session.jobs.cancel(self._job)
            self._show_instead(self.invitation)
            return
        options, earlier, schema = self.read_options, self._earlier_names(), self.schema_of(run)
        known, with_target = set(names_in(schema)), self.reads_outcomes
        renamed = {name: theirs for name, theirs in self.renamed.items() if name in known}
        use = self.work_on(run, path is None, self._any_unit)

        def work(progress: Progress, send: Callable[[_Outline], None]) -> object:
            rows, share = source, 0.6 * isinstance(source, Path)
            if isinstance(rows, Path):
                reading = progress.part(0, share)
                rows = read_for_schema(rows, schema, options=options, like=table, renamed=renamed, progress=reading)
                lost = unmatched(run.model, rows.file_names or list(rows.frame.columns), earlier, with_target)
                send((rows.sheets, lost))  # now, since the wrong sheet or another name makes the rest fail
            try:
                return use(rows, progress.part(share, 1))
            except OtherUnit as error:
                return str(error)

        title = f"{self.working} {source.name}"
        self._show_instead(f"{title}…")
        self._is_waiting = True
        self.session.jobs.start(
            title, work, self._show, self._job, self._take_outline, failed=self._refuse, ended=self._end
        )

    def _take_outline(self, outline: _Outline) -> None:
        self._sheets, self._lost = outline
        self.options.offer("sheet", self._sheets)
        self.options.set_shown("sheet", bool(self._sheets))
        self.match.setVisible(bool(self._lost))

    def _earlier_names(self) -> dict[str, object]:
        kept = self.session.document.view.get(_NAMES)
        return kept if isinstance(kept, dict) else {}

    def _ask_names(self) -> None:
        source = self.path.name if self.path else ""
        asked = f"{source} has other names for columns that the model reads. Say what it calls each."
        dialog = LostColumnsDialog(self, source, self._lost, asked)
        dialog.answered.connect(self._take_names)
        dialog.open()

    def _take_names(self, names: dict[str, str]) -> None:
        """They are offered again for the next file."""
        self.renamed = names
        self.session.save_view(_NAMES, self._earlier_names() | names)
        self._start_again()

    def _use_own_table(self) -> None:
        self.aim_at(None, own_table=True)

    def _read_otherwise(self, name: str, value: object) -> None:
        self.read_options = replace(self.read_options, **{name: value})  # type: ignore[arg-type]
        self._start_again()

    def _start_again(self) -> None:
        self._asked = None
        self.session.jobs.cancel(self._job)
        self._show_instead(self.invitation)
        self.invalidate()

    def _accept_unit(self) -> None:
        self._any_unit = True
        self._start_again()

    def _show(self, result: object) -> None:
        """A text says why the unit is refused."""
        if isinstance(result, str):
            self._show_instead(result)
            self.anyway.show()
            return
        self._is_waiting = False
        self._stack.setCurrentIndex(1)
        self.show_result(result)

    def _refuse(self, message: str) -> None:
        self._show_instead(message)
        self.reading.setChecked(self.path is not None and (not self._lost or len(self._sheets) > 1))

    def _end(self) -> None:
        if self._is_waiting and not self.session.jobs.is_running(self._job):  # it was cancelled
            self.aim_at(None)

    def _show_instead(self, message: str) -> None:
        self._is_waiting = False
        self.clear()
        self.placeholder.setText(message)
        self._stack.setCurrentIndex(0)
        self.anyway.hide()


def tool_button(title: str, tip: str) -> QPushButton:
    return having(QPushButton(title), toolTip=plain_tooltip(tip))


def show_remarks(label: QLabel, remarks: Sequence[str], most: int) -> None:
    """The first few, and all of them as its tip."""
    n_more = len(remarks) - most
    label.setText("\n".join([*remarks[:most], *[f"Point here for {n_more} more."] * (n_more > 0)]))
    label.setToolTip(plain_tooltip("\n".join(remarks)))
    label.setVisible(bool(remarks))
