"""Says what an export will hold, and offers the columns that it holds only if they are ticked."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from engine.base.wording import count
from engine.export.dialects import DIALECTS, PORTABLE, Dialect
from engine.export.format import Format
from engine.export.needs import Need
from engine.model.ensemble import Ensemble
from engine.project import disclosure
from engine.project.document import Document
from gui.kit import ask_save_path, having, plain_label, set_role
from gui.kit.memory import preferences


def last_dialect() -> Dialect:
    return DIALECTS.get(str(preferences().value("dialect", "")), PORTABLE)


def remember_dialect(dialect: Dialect) -> None:
    preferences().setValue("dialect", dialect.name)


class ExportDialog(QDialog):
    chosen = Signal(object, object, object, object)
    """The path, the member of an ensemble or None, the ticked columns, and the name of the SQL dialect or None."""

    def __init__(self, parent: QWidget, kind: Format, document: Document, shown_member: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Export: {kind.title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        run = document.run
        assert run is not None
        self._kind, self._document, self._run = kind, document, run
        self._model, self._name = run.model, run.title
        self._member: int | None = None
        layout = having(QVBoxLayout(self), spacing=8)
        self.warning = plain_label(role="warning", wrap=True)
        self.which = having(QComboBox(), accessibleName="What to export")
        if isinstance(run.model, Ensemble) and kind.takes_ensembles:
            self._offer_members(layout, run.model)
        elif isinstance(run.model, Ensemble):
            self._member, self._model = shown_member, run.model.members[shown_member]
            self._name = run.model.member_title(shown_member)
            self.warning.setText(
                f"This export holds a single tree, and {run.title} is {count(len(run.model.members), 'tree')}. You get "
                f"{self._name} alone, the member that the Tree tab shows. It does not predict as the ensemble does."
            )
            layout.addWidget(self.warning)
        self.database = having(QComboBox(), accessibleName="Database")
        if Need.DIALECT in kind.needs:
            self._offer_dialects(layout)
        self.contents = plain_label(wrap=True, selectable=True)
        layout.addWidget(plain_label("What goes into the file", "strong"))
        layout.addWidget(self.contents)
        self.others = having(QListWidget(), accessibleName="Other columns", uniformItemSizes=True, spacing=2)
        if Need.ROWS in kind.needs and document.table is not None:
            self._offer_columns(layout, [str(name) for name in document.table.frame.columns])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.rejected.connect(self.reject)
        self.save_button = QPushButton("Save…", default=True)
        set_role(self.save_button, "primary")
        buttons.addButton(self.save_button, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._ask_where)
        layout.addStretch()
        layout.addWidget(buttons)
        self._describe()
        self.save_button.setFocus()

    @property
    def ticked(self) -> list[str]:
        items = (self.others.item(row) for row in range(self.others.count()))
        return [item.data(Qt.ItemDataRole.UserRole) for item in items if item.checkState() == Qt.CheckState.Checked]

    def _offer_members(self, layout: QVBoxLayout, ensemble: Ensemble) -> None:
        self.which.addItem(f"The whole ensemble of {count(len(ensemble.members), 'tree')}")
        self.which.addItems([f"{ensemble.member_title(at)} alone" for at in range(len(ensemble.members))])
        self.which.currentIndexChanged.connect(self._choose_member)
        self.warning.setText("One member does not predict as the ensemble does.")
        layout.addWidget(self.which)
        layout.addWidget(self.warning)
        self.warning.hide()

    def _choose_member(self, place: int) -> None:
        ensemble = self._run.model
        assert isinstance(ensemble, Ensemble)
        self._member = place - 1 if place else None
        self._model = ensemble.members[place - 1] if place else ensemble
        self._name = ensemble.member_title(place - 1) if place else self._run.title
        self.warning.setVisible(place > 0)
        self._describe()

    def _offer_dialects(self, layout: QVBoxLayout) -> None:
        for dialect in DIALECTS.values():
            self.database.addItem(dialect.title, dialect.name)
        self.database.setCurrentText(last_dialect().title)
        layout.addWidget(plain_label("Database", "strong"))
        layout.addWidget(self.database)

    def _offer_columns(self, layout: QVBoxLayout, names: list[str]) -> None:
        own = set(disclosure.row_columns(self._document, self._model))
        for name in (name for name in names if name not in own):
            item = QListWidgetItem(name, self.others)
            item.setData(Qt.ItemDataRole.UserRole, name)
            item.setCheckState(Qt.CheckState.Unchecked)
        if self.others.count():
            self.others.itemChanged.connect(self._describe)
            layout.addWidget(plain_label("Other columns stay behind, unless you tick them:", "muted"))
            layout.addWidget(self.others, 1)

    def _describe(self) -> None:
        self.contents.setText(disclosure.what_goes(self._kind.needs, self._document, self._model, self.ticked))

    def _ask_where(self) -> None:
        suffix = self._kind.suffix
        name = f"{self._model.schema.target.name[:60]} {self._name}".replace(" ", "_" if suffix == ".py" else " ")
        if path := ask_save_path(self, self.windowTitle(), name + suffix, {self._kind.title: suffix}):
            if (dialect := self.database.currentData()) is not None:
                remember_dialect(DIALECTS[dialect])
            self.chosen.emit(path, self._member, self.ticked, dialect)
            self.accept()
