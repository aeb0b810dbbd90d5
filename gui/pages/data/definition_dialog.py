"""Asks for a new column, or for a change to one, and tries each answer on the table as it is given."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import quoted
from engine.formula.definitions import FUNCTIONS, Definition, Formula, FormulaError
from engine.prepare.browsing import cell_writer
from engine.prepare.plan import Plan
from engine.prepare.recoding import Trial, tried, unused_name
from engine.prepare.roles import ColumnPlan, Role
from engine.reading.table import Table
from gui.kit import ElidedLabel, having, plain_label, set_role
from gui.pages.data.formula_field import FormulaField
from gui.session import Session
from gui.tables.frame_view import FrameView

_Button = QDialogButtonBox.StandardButton
_JOB = "definition"
_PAUSE_MILLISECONDS = 200


class DefinitionDialog(QDialog):
    """A subclass adds its fields to `form` and `body`, gives `definition`, and calls `try_soon` on each change."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        title: str,
        name: str,
        old: ColumnPlan | None,
        source: ColumnPlan | None,
    ) -> None:
        """`old` is the column to change, and `source` the one to recode."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session, self.old, self.source = session, old, source
        self.trial: Trial | None = None
        self._is_accepting = False
        self.name = having(QLineEdit(), accessibleName="Name", enabled=old is None)
        self.suggest_name(name)
        self.name.textEdited.connect(self.try_soon)
        self.as_target = having(
            QCheckBox("&Explain the new column"), checked=bool(source and source.role is Role.TARGET)
        )
        self.in_place = having(QCheckBox("&Leave out the column that it comes from"), checked=True)
        self.result_line = plain_label(role="muted", wrap=True, selectable=True)
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.buttons.accepted.connect(self.take)
        self.buttons.rejected.connect(self.reject)
        self._pause = having(QTimer(self), singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._try)
        self.finished.connect(self._stop)
        session.table_changed.connect(self.reject)
        self.form, self.body, layout = QFormLayout(), QVBoxLayout(), QVBoxLayout(self)
        self.form.addRow("&Name", self.name)
        layout.addLayout(self.form)
        layout.addLayout(self.body, 1)
        for widget in (self.result_line, self.as_target, self.in_place, self.buttons):
            layout.addWidget(widget)
        self.as_target.setVisible(old is None)
        self.in_place.setVisible(old is None and source is not None and source.role is Role.PREDICTOR)
        self.as_target.toggled.connect(self.in_place.setDisabled)
        self.resize(600, 480)

    @property
    def column_name(self) -> str:
        return self.old.name if self.old else self.name.text().strip()

    def definition(self) -> Definition:
        """Raises if the fields give none."""
        raise NotImplementedError

    def label(self) -> str:
        """For a new column that keeps the name which was suggested for it."""
        return ""

    def show_trial(self, trial: Trial | None, place: int | None) -> None:
        """Without a trial, `place` may be that of the mistake."""

    def suggest_name(self, name: str) -> None:
        if self.old:
            self.name.setText(self.old.name)
        elif self.session.plan and not self.name.isModified():
            self.name.setText(unused_name(self.session.plan, name))

    def try_soon(self) -> None:
        self._is_accepting = False
        self.session.jobs.cancel(_JOB)
        self._pause.start()

    def take(self) -> None:
        self._is_accepting = True
        self._try()

    def _try(self) -> None:
        self._pause.stop()
        table, plan, name = self.session.table, self.session.plan, self.column_name
        if table is None or plan is None:
            return
        try:
            if self.old is None and plan.has(name):
                raise CoppiceError(f"There is a column {quoted(name)} already.")
            work = partial(_trial_or_cause, table, plan, name, self.definition())
        except CoppiceError as error:
            self._show(plan, (str(error), None))
        else:
            self.session.jobs.start("Working the column out", work, partial(self._show, plan), key=_JOB, quiet=True)

    def _show(self, plan: Plan, result: Trial | tuple[str, int | None]) -> None:
        if plan is not self.session.plan:
            self._try()
            return
        self.trial, place = (result, None) if isinstance(result, Trial) else (None, result[1])
        self.result_line.setText(result.profile.text if isinstance(result, Trial) else result[0])
        set_role(self.result_line, "muted" if self.trial else "problem")
        self.show_trial(self.trial, place)
        if self._is_accepting and self.trial:
            self._keep(self.trial.plan)
        self._is_accepting = False

    def _keep(self, plan: Plan) -> None:
        name = self.column_name
        if self.old is None and self.source and not self.name.isModified():
            plan = plan.with_labels([(name, self.label())])
        if self.old is None and self.as_target.isChecked():
            plan = plan.with_target(name)
        elif self.source and not self.in_place.isHidden() and self.in_place.isChecked():
            plan = plan.with_role([self.source.name], Role.IGNORED)
        if plan != self.session.plan:
            self.session.set_plan(plan, f"{'Change' if self.old else 'Add'} {name}")
        self.accept()

    def _stop(self) -> None:
        self._pause.stop()
        self.session.jobs.cancel(_JOB)


def _trial_or_cause(
    table: Table, plan: Plan, name: str, definition: Definition, _: Progress
) -> Trial | tuple[str, int | None]:
    try:
        return tried(table, plan, name, definition)
    except CoppiceError as error:
        return str(error), error.place if isinstance(error, FormulaError) else None


class FormulaDialog(DefinitionDialog):
    def __init__(self, parent: QWidget, session: Session, old: ColumnPlan | None) -> None:
        super().__init__(parent, session, "Formula", "New column", old, None)
        columns = session.plan.columns if session.plan else ()
        self.field = FormulaField([column for column in columns if old is None or column.name != old.name])
        self.hint = ElidedLabel(role="small")
        self.preview = FrameView("Preview")
        self.form.addRow("&Formula", self.field)
        self.form.addRow("", self.hint)
        self.body.addWidget(self.preview)
        self.field.textChanged.connect(self.try_soon)
        self.field.cursorPositionChanged.connect(self._show_hint)
        self.field.entered.connect(self.take)
        QWidget.setTabOrder(self.name, self.field)
        self._show_hint()
        self.name.selectAll()
        if old and isinstance(old.definition, Formula):
            self.field.insertPlainText(old.definition.text)
            self.field.setFocus()

    def definition(self) -> Definition:
        return Formula(self.field.toPlainText().rstrip())

    def show_trial(self, trial: Trial | None, place: int | None) -> None:
        is_unfinished = not self._is_accepting and (self.field.is_offering or not self.field.toPlainText().strip())
        self.field.mark(None if is_unfinished else place)
        self.preview.setEnabled(trial is not None)
        if trial and (table := self.session.table):
            self.preview.cells.writer_for = [
                cell_writer(table, trial.plan.column(str(it))) for it in trial.rows
            ].__getitem__
            self.preview.show_frame(trial.rows)
        elif is_unfinished:
            self.result_line.clear()
            set_role(self.result_line, "muted")

    def _show_hint(self) -> None:
        self.hint.setText(self.field.function or " ".join(FUNCTIONS))
