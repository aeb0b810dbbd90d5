"""Check on new data: whether the model still holds on a file or on the open table, as a whole and part by part."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QApplication, QCheckBox, QHBoxLayout, QSplitter

from engine.base.progress import Progress
from engine.base.wording import count
from engine.data.schema import Schema
from engine.drawing.charts.check import draw_parts, draw_segment_changes
from engine.evaluate.check.findings import Check
from engine.evaluate.check.parts import PERIODS
from engine.evaluate.check.tables import moves_table, parts_table, segments_table, tables_of
from engine.evaluate.segments.columns import Sheet
from engine.export.gains_file import GAINS_TYPES, save_sheets
from engine.model.tree import Tree
from engine.project.checking import check_run, columns_to_part_by
from engine.project.new_rows import own_table, schema_to_read
from engine.project.run import Run
from engine.reading.table import Table
from gui.canvas.figure_view import FigureView
from gui.kit import Placeholder, ask_save_path, decimal_mark, having, plain_label, plain_tooltip, set_role
from gui.kit.editors import Choice
from gui.kit.grid import pasteable
from gui.pages.predict.check_table import CheckTable
from gui.pages.predict.rows_view import RowsView, show_remarks, tool_button
from gui.pages.view import offer
from gui.session import Session
from gui.sources import can_refresh, refresh_model, take_source
from gui.tables.figures import column_field

_PARTING = "check by"
_MOST_NOTES = 2
_REFRESH_TIP = "Make these rows the project's table, and count the same splits, notes and names on them as a new model."


class Shown(StrEnum):
    SEGMENTS = "Segments"
    CHART = "Segments as a chart"
    COLUMNS = "Columns that moved"
    PARTS = "By month or column"


class Checked(NamedTuple):
    check: Check
    columns: list[str]
    """That the rows can be parted by."""
    again: Callable[..., Check]
    """The same check with other arguments."""


class CheckView(RowsView):
    title = "Check on new data"
    verb, doing, working = "Check", "Check the model on", "Checking on"
    invitation = (
        "Does the model still hold? Choose a file of newer rows, with or without their outcomes. "
        "Or use your table, to see the model month by month."
    )
    reads_outcomes = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.check: Check | None = None
        """The one on show."""
        self._checked: Checked | None = None
        self._sheet: Sheet | None = None
        self.refresh_button = tool_button("Refresh the tree", _REFRESH_TIP)
        self.copy_button = tool_button("Copy", "Copy this table, with its figures in full.")
        self.save = tool_button("Save…", "Save all the tables as a workbook, or this one as CSV.")
        set_role(self.refresh_button, "primary")
        self.verdict = plain_label(role="heading", wrap=True, selectable=True)
        self.details = plain_label(wrap=True, selectable=True)
        self.notes = plain_label(role="small", wrap=True, selectable=True)
        self.views = having(Choice(), accessibleName="Show", minimumContentsLength=18)
        self.views.addItems(list(Shown))
        self.by = having(Choice(), accessibleName="Column to part the rows by", minimumContentsLength=16)
        self.period = having(Choice(), accessibleName="Period", minimumContentsLength=8)
        for period in PERIODS:
            self.period.addItem(period.capitalize(), period)
        unfiltered_tip = plain_tooltip("Also check the rows that the model's filters leave out.")
        self.unfiltered = having(QCheckBox("Ignore the filters"), toolTip=unfiltered_tip)
        self.table, self.chart, self.waiting = CheckTable(), FigureView("Check", session.jobs), Placeholder()
        self._arrange()

        self.views.activated.connect(self._show_choice)
        self.by.activated.connect(self._show_choice)
        self.period.activated.connect(self._part_by_period)
        self.unfiltered.clicked.connect(self.invalidate)
        self.refresh_button.clicked.connect(self._refresh_tree)
        self.copy_button.clicked.connect(self._copy)
        self.save.clicked.connect(self._save)
        self.refresh_on(session.plan_changed)
        self.aim_at(None)

    def _arrange(self) -> None:
        self.tools.addWidget(self.refresh_button)
        row, self._panes = QHBoxLayout(), having(QSplitter(), childrenCollapsible=False)
        for widget in (self.views, self.by, self.period, self.unfiltered):
            row.addWidget(widget)
        row.addStretch()
        row.addWidget(self.copy_button)
        row.addWidget(self.save)
        for pane in (self.chart, self.table, self.waiting):
            self._panes.addWidget(pane)
        self._panes.setSizes([410, 590, 1000])
        self.results.addWidget(self.verdict)
        self.results.addWidget(self.details)
        self.results.addLayout(row)
        self.results.addWidget(self._panes, 1)
        self.results.addWidget(self.notes)

    def refresh(self) -> None:
        super().refresh()
        self._offer_refresh()

    def subject_of(self, run: Run) -> object:
        return run.model, run.validation, self.unfiltered.isChecked()

    def schema_of(self, run: Run) -> Schema:
        return schema_to_read(run)

    def work_on(self, run: Run, is_own: bool, any_unit: bool) -> Callable[[Table, Progress], Checked]:
        whole, unfiltered = self.session.history.with_its_rows(run), self.unfiltered.isChecked()
        self.unfiltered.setVisible(bool(run.plan and run.plan.filters))

        def check(table: Table, progress: Progress) -> Checked:
            table = own_table(run, table) if is_own else table
            again = partial(check_run, whole, table, any_unit=any_unit, unfiltered=unfiltered)
            return Checked(again(progress), columns_to_part_by(whole, table), again)

        return check

    def show_result(self, result: Checked) -> None:
        self._checked = result
        offer(self.by, result.columns, 0)
        if result.check.whole.is_repeat and self.path is None:  # the whole of its own table says nothing new
            self.views.setCurrentText(Shown.PARTS)
        self._show_choice()
        self._offer_refresh()

    def clear(self) -> None:
        self.check = self._checked = self._sheet = None
        self.session.jobs.cancel(_PARTING)
        self.table.fill([], 0)
        self.chart.show_chart(None)
        self.refresh_button.hide()

    def _offer_refresh(self) -> None:
        session, whole = self.session, self._checked and self._checked.check.whole
        is_tree = session.run is not None and isinstance(session.run.model, Tree)
        has_news = bool(whole and whole.validation and not whole.is_repeat)
        is_possible = session.table is not None if self.path else can_refresh(session)
        self.refresh_button.setVisible(is_tree and has_news and is_possible)

    def _part_by_period(self) -> None:
        self._show_choice(period=self.period.currentData())

    def _show_choice(self, *_: object, period: str | None = None) -> None:
        if (checked := self._checked) is None:
            return
        self.session.jobs.cancel(_PARTING)
        is_parted = self.views.currentText() == Shown.PARTS
        self.by.setVisible(is_parted)
        self.period.setVisible(period is not None)
        self._show_check(checked.check)
        if is_parted and checked.columns:
            name = checked.columns[self.by.currentIndex()]
            work, title = partial(checked.again, by=name, period=period), f"Checking by {name}"
            self.waiting.setText(f"{title}…")

            def ended() -> None:
                if self.waiting.text() == f"{title}…" and not self.session.jobs.is_running(_PARTING):
                    self.waiting.setText("It was cancelled. Choose a column to try again.")

            self.session.jobs.start(title, work, self._show_check, _PARTING, failed=self.waiting.setText, ended=ended)

    def _show_check(self, check: Check) -> None:
        self.check, shown, breakdown = check, Shown(self.views.currentText()), check.breakdown
        self.verdict.setText(check.verdict)
        self.details.setText(" ".join(check.sentences))
        show_remarks(self.notes, check.notes, _MOST_NOTES)
        self._sheet, draw = segments_table(check.whole), None
        self.waiting.setText("There is no column to compare.")
        if breakdown:
            self._sheet, draw = parts_table(breakdown), draw_parts
            self.period.setVisible(bool(breakdown.parts.period))
            self.period.setCurrentIndex(self.period.findData(breakdown.parts.period))
        elif shown is Shown.CHART:
            draw = draw_segment_changes
        elif shown is not Shown.SEGMENTS:
            self._sheet = moves_table(check.moves) if shown is Shown.COLUMNS and check.moves else None
        if self._sheet:
            self.table.show_sheet(self._sheet)
        self.table.setVisible(self._sheet is not None and shown is not Shown.CHART)
        self.waiting.setVisible(self._sheet is None)
        self.chart.setVisible(draw is not None)
        self.chart.show_chart(draw and partial(draw, check=check), breakdown.parts.title if breakdown else "Check")
        for button in (self.copy_button, self.save):
            button.setEnabled(self._sheet is not None)

    def _refresh_tree(self) -> None:
        if self.path is None:
            refresh_model(self.session)
        elif table := self.session.table:
            options = table.options.for_another_file().overlaid(self.read_options)
            take_source(self.session, self.window(), self.path, options, self.renamed, refreshes=True)

    def _copy(self) -> None:
        if (sheet := self._sheet) is None or self.check is None:
            return
        fields, rows, notes = list(map(column_field, sheet.columns)), self.table.rows, self.check.in_words

        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.session.inform(f"Copied {count(len(rows), 'row')}.")

        self.session.jobs.start("Copying", lambda _: pasteable(fields, rows, notes), done, key="copy")

    def _save(self) -> None:
        session, check, sheet = self.session, self.check, self._sheet
        name = f"{Path(check.source).stem[:60]} check.xlsx" if check else ""
        if not (check and sheet and (path := ask_save_path(self, "Save the check", name, GAINS_TYPES))):
            return
        guard, decimal = session.document.guard.keeping([self.path] if self.path else []), decimal_mark()

        def work(progress: Progress) -> None:
            sheets = [sheet, *(it for it in tables_of(check) if it.title != sheet.title)]
            save_sheets(sheets, check.in_words, path, guard, progress, decimal)

        session.jobs.start(f"Saving {path.name}", work, lambda _: session.inform(f"Saved {path.name}"), writes=True)
