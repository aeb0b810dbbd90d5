"""What the user adds to the table of segments: more columns, measures and a profit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMenu, QVBoxLayout, QWidget

from engine.base.specs import specs_of
from engine.evaluate.segments.choices import STATISTICS, Measure, SegmentChoices
from engine.evaluate.segments.columns import Part, columns_of
from engine.evaluate.segments.table import GainsTable
from engine.project.segmenting import measurable
from gui.kit import SpecForm, plain_label
from gui.session import Session

_PARTS = {
    Part.COUNTS: "Count of the class, and prediction",
    Part.RANGE: "Ends of the 95% range",
    Part.CUMULATIVE: "All cumulative figures",
    Part.HELD_OUT: "All figures on unseen rows",
}
_VIEW_KEY = "segment columns"


class ColumnsMenu(QMenu):
    parts_changed = Signal()

    def __init__(self, session: Session, table: Callable[[], GainsTable | None], parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._table = session, table
        self.measures = {name: QMenu(f"{title} of", self) for name, title in STATISTICS.items()}
        self.aboutToShow.connect(self.list_choices)

    @property
    def parts(self) -> list[Part]:
        kept = self._session.document.view.get(_VIEW_KEY)
        return [part for part in _PARTS if isinstance(kept, list) and part in kept]

    def list_choices(self) -> None:
        session, table = self._session, self._table()
        for menu in (self, *self.measures.values()):
            menu.clear()
        present = {column.part for column in columns_of(table)} if table else set()
        for part, title in _PARTS.items():
            _add_check(self, title, part in self.parts, partial(self._toggle_part, part), part in present)
        self.addSeparator()
        names = measurable(session.run, session.table) if session.run else []
        for statistic, menu in self.measures.items():
            for measure in (Measure(name, statistic) for name in names):
                title = " ".join(measure.column[:60].split()).replace("&", "&&")
                is_added = measure in session.document.segments.measures
                _add_check(menu, title, is_added, partial(self._toggle_measure, measure))
            self.addMenu(menu).setEnabled(bool(names))

    def _toggle_part(self, part: Part) -> None:
        self._session.save_view(_VIEW_KEY, sorted(map(str, set(self.parts) ^ {part})))
        self.parts_changed.emit()

    def _toggle_measure(self, measure: Measure) -> None:
        before = self._session.document.segments.measures
        measures = tuple(it for it in before if it != measure) if measure in before else (*before, measure)
        _change(self._session, "Change the segments' columns", measures=measures)


class ProfitDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Profit")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._typed = session, dict[str, object]()
        self.form = SpecForm(specs_of(SegmentChoices))
        self.form.show_settings(session.document.segments)
        self.form.edited.connect(self._note)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        about = (
            "Say what a row of the class of interest is worth, and what it costs to act on any row. The table then "
            "gives each segment's profit, at the rate to expect of new rows, and says where to stop."
        )
        layout = QVBoxLayout(self)
        for widget in (plain_label(about, "muted", wrap=True), self.form, buttons):
            layout.addWidget(widget)

    def accept(self) -> None:
        self.form.commit()
        if not self.form.has_problem:
            _change(self._session, "Change the profit", **self._typed)
            super().accept()

    def _note(self, name: str, value: object) -> None:
        self._typed[name] = value


def _change(session: Session, title: str, **changes: object) -> None:
    choices = replace(session.document.segments, **changes)  # type: ignore[arg-type]
    if choices != session.document.segments:
        session.apply(title, replace(session.document, segments=choices))


def _add_check(menu: QMenu, title: str, is_checked: bool, toggle: Callable[[], None], is_enabled: bool = True) -> None:
    action = menu.addAction(title, toggle)
    action.setCheckable(True)
    action.setChecked(is_checked)
    action.setEnabled(is_enabled)
