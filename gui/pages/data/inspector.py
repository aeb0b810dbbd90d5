"""The panel beside the table: what the selected columns are and how they show, and how one varies by class."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.base.progress import Progress
from engine.base.wording import count
from engine.data.number_format import CLOCK
from engine.data.schema import Column, Kind
from engine.drawing.column_chart import distribution_in, draw_column
from engine.drawing.distribution import Distribution
from engine.formula.definitions import Bands, Definition, Formula
from engine.prepare.browsing import Profile, profile, shown_column
from engine.prepare.plan import Plan, kept_rows, planned_column
from engine.prepare.roles import ColumnPlan, Role
from engine.reading.table import Table
from gui.canvas.figure_view import FigureView
from gui.kit import ElidedLabel, having, plain_label, plain_tooltip, set_role
from gui.kit.editors import Choice
from gui.kit.numbers import uses_decimal_comma
from gui.pages.data.defining import Defining
from gui.pages.data.filter_dialog import FilterDialog
from gui.pages.data.levels import LevelList
from gui.pages.data.look_fields import LookFields
from gui.session import Session

KINDS = {
    Kind.NUMBER: "An amount, split at a threshold.",
    Kind.CATEGORY: "Names or codes, with no order.",
    Kind.ORDERED: "Categories with an order, such as low, medium, high. Only neighbours are grouped.",
    Kind.DATE: "A day or a moment, split into before and after.",
}
ROLES = {
    Role.PREDICTOR: "The tree may ask about it.",
    Role.TARGET: "The column that the tree explains.",
    Role.WEIGHT: "How much each row counts.",
    Role.COUNT: "How many rows this one stands for, as in a table of frequencies.",
    Role.GROUP: "Names the same customer, patient or order. Its rows stay together in every test.",
    Role.IGNORED: "The tree does not see it.",
}


class Inspector(QWidget):
    sort_asked = Signal(bool)
    """Whether the values should fall."""

    def __init__(self, session: Session, defining: Defining) -> None:
        super().__init__()
        self._session, self._defining = session, defining
        self.names: Sequence[str] = ()
        self._asked: object = None
        self.heading = ElidedLabel(role="heading")
        self.kind, self.role = _choice("Kind", KINDS), _choice("Role", ROLES)
        self.kind.activated.connect(self._kind_chosen)
        self.role.activated.connect(self._role_chosen)
        self.looks = LookFields(self, self._change)
        self.definition = plain_label(role="muted", wrap=True, selectable=True)
        self.edit, self.remove, self.values = (QPushButton(it) for it in ("Change…", "Remove", "Label the values…"))
        links = QHBoxLayout()
        for link, act in (
            (self.values, defining.label_values),
            (self.edit, defining.edit),
            (self.remove, defining.remove),
        ):
            set_role(link, "link")
            link.clicked.connect(act)
            links.addWidget(link)
        links.addStretch()
        self.date_parts = QCheckBox("Also split by month and weekday")
        self.date_parts.clicked.connect(self._set_date_parts)
        self.summary = plain_label(role="muted", wrap=True, selectable=True)
        self.lost = plain_label(role="warning", wrap=True)
        self.levels = LevelList()
        self.levels.reordered.connect(self._set_order)
        self.chart = FigureView("Distribution", session.jobs)
        self.rising = having(QPushButton("Sort ↑"), accessibleName="Sort rising", toolTip="Lowest first")
        self.falling = having(QPushButton("Sort ↓"), accessibleName="Sort falling", toolTip="Highest first")
        self.filter = having(QPushButton("Filter…"), toolTip="Choose the rows to analyse by this column")
        self.filter.clicked.connect(self.edit_filter)
        self._form, buttons, layout = QFormLayout(verticalSpacing=4), QHBoxLayout(), QVBoxLayout(self)
        fields = {"La&bel": self.looks.label, "&Kind": self.kind, "&Role": self.role}
        for title, field in (fields | {"Format": self.looks.format, "Missing": self.looks.missing}).items():
            self._form.addRow(title, field)
        for button in (self.rising, self.falling):
            button.clicked.connect(self._sort)
        for button in (self.rising, self.falling, self.filter):
            buttons.addWidget(button)
        layout.addWidget(self.heading)
        layout.addWidget(self.definition)
        layout.addLayout(self._form)
        layout.addWidget(self.date_parts)
        layout.addLayout(links)
        layout.addLayout(buttons)
        for widget in (self.summary, self.lost, self.levels):
            layout.addWidget(widget)
        self.chart.setMaximumHeight(340)
        layout.addWidget(self.chart, 100)
        layout.addStretch(1)

    def show_columns(self, names: Sequence[str]) -> None:
        table, plan = self._session.table, self._session.plan
        self.names = names
        if table is None or plan is None or not names:
            self._asked = None
            self._session.jobs.cancel("column")
            return
        columns = [plan.column(name) for name in names]
        self.heading.setText(names[0] if len(names) == 1 else count(len(names), "column"))
        for field, values in ((self.kind, {c.kind for c in columns}), (self.role, {c.role for c in columns})):
            field.setCurrentIndex(field.findData(str(min(values))) if len(values) == 1 else -1)
        for widget, applies in self.looks.show_columns(table, columns).items():
            self._form.setRowVisible(widget, applies)
        words = _definition_text(columns[0].definition) if len(names) == 1 else ""
        having(
            self.definition,
            text=textwrap.shorten(words, 120, placeholder="…"),
            toolTip=plain_tooltip(words),
            visible=bool(words),
        )
        self.edit.setVisible(bool(words))
        self.remove.setVisible(all(column.definition for column in columns))
        self.values.setVisible(not any(it.kind is Kind.DATE or table.units.get(it.name) == CLOCK for it in columns))
        self.date_parts.setVisible(all(column.kind is Kind.DATE and not column.definition for column in columns))
        self.date_parts.setChecked(all(column.date_parts for column in columns))
        for button in (self.rising, self.falling, self.filter):
            button.setEnabled(len(names) == 1)
        target = plan.column(plan.target) if plan.target else None
        asked = (table, columns, target, plan.filters, self._session.document.colours)
        if asked == self._asked:
            return
        self._asked = asked
        if len(names) == 1:
            work = partial(_look_at, table, plan, columns[0], target)
            self._session.jobs.start("Looking at the column", work, self._show_look, key="column", quiet=True)
        else:
            self._session.jobs.cancel("column")
            self._show_look((Profile("A change applies to all of them.", "", {}, False), None))

    def set_kind(self, kind: Kind) -> None:
        self._change(lambda plan: plan.with_kind(self.names, kind), f"Read {self.heading.text()} as {kind}")

    def set_role(self, role: Role) -> None:
        if role is Role.TARGET and len(self.names) == 1:
            self._session.set_target(self.names[0])
        else:
            self._change(lambda plan: plan.with_role(self.names, role), f"Make {self.heading.text()} {role}")

    def edit_filter(self) -> None:
        table, plan = self._session.table, self._session.plan
        if table is None or plan is None or len(self.names) != 1:
            return
        column = plan.column(self.names[0])

        def ask(look: Profile) -> None:
            if self._session.table is table:
                comma, is_clock = uses_decimal_comma(table.decided), table.units.get(column.name) == CLOCK
                dialog = FilterDialog(self, column, look.counts, plan.filter_on(column.name), comma, is_clock)
                dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
                dialog.accepted.connect(self._set_filter)
                dialog.open()

        def work(_: Progress) -> Profile:
            values = planned_column(table, column)
            return profile(values, values, shown_column(table, column, values))

        self._session.jobs.start("Listing the values", work, ask, key="filter")

    def _show_look(self, look: tuple[Profile, Distribution | None]) -> None:
        found, distribution = look
        plan, colours = self._session.plan, self._session.document.colours
        self.summary.setText(found.text)
        having(self.lost, text=found.lost, visible=bool(found.lost))
        is_ordered = plan is not None and self.kind.currentData() == Kind.ORDERED and found.is_complete
        labels = dict(plan.column(self.names[0]).look.values) if plan and is_ordered else {}
        self.levels.show_levels({key: labels.get(key, key) for key in found.counts} if is_ordered else {})
        self.levels.setVisible(is_ordered)
        draw = partial(draw_column, distribution=distribution, colours=colours) if distribution else None
        self.chart.show_chart(draw, f"Distribution of {self.heading.text()}")

    def _change(self, change: Callable[[Plan], Plan], title: str) -> None:
        if not self._defining.change(change, title):
            self.show_columns(self.names)

    def _kind_chosen(self) -> None:
        self.set_kind(Kind(self.kind.currentData()))

    def _role_chosen(self) -> None:
        self.set_role(Role(self.role.currentData()))

    def _set_date_parts(self, wanted: bool) -> None:
        self._change(lambda plan: plan.with_date_parts(self.names, wanted), "Split by month and weekday")

    def _set_order(self, labels: list[str]) -> None:
        self._change(lambda plan: plan.with_order(self.names[0], labels), f"Order {self.heading.text()}")

    def _set_filter(self) -> None:
        dialog = self.sender()
        assert isinstance(dialog, FilterDialog)
        name = dialog.column.name
        self._change(lambda plan: plan.with_filter(name, dialog.row_filter), f"Filter by {name}")

    def _sort(self) -> None:
        self.sort_asked.emit(self.sender() is self.falling)


def _definition_text(definition: Definition | None) -> str:
    if isinstance(definition, Formula):
        return f"= {definition.text.lstrip('= ')}"
    if definition is None:
        return ""
    return f"{'Bands of' if isinstance(definition, Bands) else 'Recoded from'} {definition.source}"


def _choice(name: str, options: dict[Kind, str] | dict[Role, str]) -> Choice:
    field = having(Choice(), accessibleName=name, placeholderText="Mixed")
    for place, (value, tip) in enumerate(options.items()):
        field.addItem(value.capitalize(), str(value))
        field.setItemData(place, tip, Qt.ItemDataRole.ToolTipRole)
    field.setToolTip(plain_tooltip("\n".join(f"{value.capitalize()}: {tip}" for value, tip in options.items())))
    return field


def _look_at(
    table: Table, plan: Plan, column: ColumnPlan, target: ColumnPlan | None, progress: Progress
) -> tuple[Profile, Distribution | None]:
    def analysed(series: pd.Series) -> pd.Series:
        progress.check()
        return series if kept is None else series[kept]

    def dress(own: Column) -> Column:
        form = replace(own.format, unit=own.format.unit or table.units.get(own.name, ""))
        return plan.column(own.name).look.on(replace(own, format=form))

    kept = kept_rows(table, plan) if plan.filters else None
    values = analysed(planned_column(table, column))
    as_read = values if column.definition else analysed(table.frame[column.name])
    look = profile(values, as_read, shown_column(table, column, values))
    return look, distribution_in(values, analysed(planned_column(table, target)), dress) if target else None
