"""How a file was read, and the options that overrule it, with a preview that follows them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.base.progress import Progress
from engine.base.specs import specs_of
from engine.data.encoding import kind_of
from engine.data.number_format import CLOCK
from engine.prepare.roles import ColumnPlan
from engine.reading.files import Unreadable
from engine.reading.options import AUTO, ReadOptions
from engine.reading.table import Table
from gui.jobs import Jobs
from gui.kit import ElidedLabel, SpecForm, having, plain_label, plain_tooltip, set_role, tones
from gui.pages.data.header import PlanHeader
from gui.tables.frame_view import FrameView

Reader = Callable[[ReadOptions, Progress], Table]
_Button = QDialogButtonBox.StandardButton
_SPECS = specs_of(ReadOptions)
_TYPING_PAUSE_MS = 400
_LABEL_WIDTH = 108
_JOB = "import preview"


class ImportDialog(QDialog):
    """Once accepted, `table` is the file as the preview showed it."""

    def __init__(self, parent: QWidget, jobs: Jobs, name: str, read: Reader | None, table: Table | None) -> None:
        """Without `read`, the source is gone and the receipt can only be looked at."""
        super().__init__(parent)
        having(self, windowTitle=f"How {name} is read", sizeGripEnabled=True)
        self.resize(1000, 600)
        self._jobs, self._read, self._is_finishing = jobs, read, False
        self.table, self.options = table, table.options if table else ReadOptions()
        self.form = SpecForm([spec for spec in _SPECS.values() if spec.name != "missing"], _LABEL_WIDTH)
        self.markers = having(QLineEdit(), accessibleName="Missing markers", placeholderText="Such as -999; unknown")
        having(self.markers, toolTip=plain_tooltip(f"{_SPECS['missing'].help} Part them with semicolons."))
        self.markers.setEnabled(read is not None)
        self.form.setEnabled(read is not None)
        self.form.edited.connect(self._edited)
        self._pause = having(QTimer(self), singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._commit)
        for field in (self.markers, *self.form.findChildren(QLineEdit)):
            field.textEdited.connect(self._typing)
        self.state = ElidedLabel(role="strong")
        self.problem = plain_label(role="problem", wrap=True)
        self.notes = having(QListWidget(), accessibleName="What was decided", wordWrap=True, spacing=1)
        self.notes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._header = PlanHeader(shows_plan=False)
        self.preview = FrameView("Preview", self._header)
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel | _Button.RestoreDefaults)
        self.buttons.accepted.connect(self._finish)
        self.buttons.rejected.connect(self.reject)
        having(self.buttons.button(_Button.RestoreDefaults), text="All &automatic", enabled=read is not None)
        self.buttons.button(_Button.RestoreDefaults).clicked.connect(self._reset)
        set_role(self.buttons.button(_Button.Ok), "primary")
        self.finished.connect(self._stop)
        self._lay_out()
        self._show_options()
        if table:
            self._show(table)
        else:
            self._start()

    def _lay_out(self) -> None:
        right = QVBoxLayout()
        for widget, stretch in ((self.state, 0), (self.problem, 0), (self.notes, 2), (self.preview, 3)):
            right.addWidget(widget, stretch)
        grid = QGridLayout(self)
        grid.setSpacing(6)
        grid.addWidget(having(self.form, fixedWidth=340), 0, 0, 1, 2)
        grid.addWidget(having(plain_label(_SPECS["missing"].title), fixedWidth=_LABEL_WIDTH), 1, 0)
        grid.addWidget(having(self.markers, fixedWidth=334 - _LABEL_WIDTH), 1, 1)
        grid.addLayout(right, 0, 2, 3, 1)
        grid.addWidget(self.buttons, 3, 0, 1, 3)
        grid.setRowStretch(2, 1)
        right.setContentsMargins(10, 0, 0, 0)
        self.problem.hide()

    def _show_options(self) -> None:
        self.form.show_values({name: getattr(self.options, name) for name in _SPECS})
        if self._typed_markers() != self.options.missing:
            self.markers.setText("; ".join(self.options.missing))

    def _typed_markers(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.markers.text().split(";"))))

    def _commit(self) -> None:
        if (markers := self._typed_markers()) != self.options.missing:
            self._edited("missing", markers)
        self.form.commit()

    def _typing(self) -> None:
        self._pause.start()

    def _edited(self, name: str, value: Any) -> None:
        self.options = self.options.for_sheet(value) if name == "sheet" else replace(self.options, **{name: value})
        self._show_options()
        self._start()

    def _reset(self) -> None:
        self.options = ReadOptions()
        self._show_options()
        self._start()

    def _start(self) -> None:
        read, options = self._read, self.options
        if read is None:
            return

        def work(progress: Progress) -> Table | Unreadable:
            try:
                return read(options, progress)
            except Unreadable as error:
                return error

        self.state.setText("Reading…")
        self.buttons.button(_Button.Ok).setEnabled(True)
        self._jobs.start("Reading the table again", work, self._show, key=_JOB, quiet=True)

    def _show(self, result: Table | Unreadable) -> None:
        self.table = table = result if isinstance(result, Table) else None
        self.state.setText(table.size_text if table else "Not read")
        having(self.problem, text="" if table else str(result), visible=table is None)
        self.buttons.button(_Button.Ok).setEnabled(table is not None)
        self.notes.clear()
        for note in table.notes if table else ():
            is_doubt = table is not None and note in table.doubts
            item = QListWidgetItem(f"Check: {note}" if is_doubt else note, self.notes)
            if is_doubt:
                item.setBackground(QColor(tones().warning_fill))
        frame = table.frame if table else pd.DataFrame()
        self._header.columns = [ColumnPlan(str(name), kind_of(values)) for name, values in frame.items()]
        self.preview.show_frame(frame)
        self.form.offer("sheet", result.sheets)
        self.form.set_shown("sheet", bool(result.sheets))
        if table:
            times = [name for name, unit in table.units.items() if unit == CLOCK]
            for name in ("as_text", "as_numbers"):
                self.form.offer(name, list(frame.columns[:500]))
            self.form.offer("in_minutes", times)
            self.form.set_shown("in_minutes", bool(times))
            self._say_what_automatic_found(table)
        if self._is_finishing:
            self._finish()

    def _say_what_automatic_found(self, table: Table) -> None:
        """Options that mean nothing for this kind of file are hidden."""
        for name in ("header_row", "separator", "encoding", "decimal", "date_order", "century", "negative"):
            self.form.set_shown(name, name in table.decided)
            found, options = table.decided.get(name, AUTO), _SPECS[name].options
            is_automatic = getattr(table.options, name) == _SPECS[name].default and found != AUTO
            title = f"Automatic: {options.get(found, found) or 'none'}" if is_automatic else "Automatic"
            if isinstance(field := self.form.editors[name].widget, QLineEdit):
                field.setPlaceholderText(title)
            else:
                self.form.offer(name, {**options, AUTO: title})
        self.form.set_shown("keep_rows", "header_row" in table.decided)
        self.form.set_shown("skip_hidden", "skip_hidden" in table.decided)

    def _finish(self) -> None:
        """What was just typed is read first, and accepted if it can be."""
        self._commit()
        self._is_finishing = self._jobs.is_running(_JOB)
        if self.table and not self._is_finishing and not self.form.has_problem:
            self.accept()

    def _stop(self) -> None:
        self._pause.stop()
        self._read = None
        self._jobs.cancel(_JOB)
