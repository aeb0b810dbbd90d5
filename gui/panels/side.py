"""The panel on the left: settings, Grow, and the models grown so far."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QPushButton, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from gui.kit import having, plain_label, plain_tooltip, set_role
from gui.panels.models import ModelList
from gui.panels.notices import Notices, briefly
from gui.panels.recipe_form import RecipeForm
from gui.session import Session

_NO_DATA = "This project was saved without its data. Its models can be read, exported and used on new rows."


class _FittedScroll(QScrollArea):
    """As tall as what it holds, while there is room for that."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        having(self, widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._content = content
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setWidget(content)
        content.setAutoFillBackground(False)

    def sizeHint(self) -> QSize:
        return QSize(self.width(), self._content.heightForWidth(self.width()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().eventFilter(watched, event)


class SidePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form = RecipeForm(session)
        self.objection = plain_label(role="problem", wrap=True)
        self.no_data = plain_label(_NO_DATA, role="warning", wrap=True)
        self.notices = Notices(session)
        self.grow_button = having(QPushButton("Grow"), minimumHeight=34, autoDefault=True)
        self.grow_button.setToolTip(plain_tooltip("Grow a model with these settings. Earlier ones stay in the list."))
        set_role(self.grow_button, "primary")
        self.grow_button.clicked.connect(self.grow)
        self.models = ModelList(session)
        self.remarks = plain_label(role="small", wrap=True)

        lower = having(QVBoxLayout(), spacing=6)
        lower.setContentsMargins(12, 0, 12, 10)
        for widget in (self.objection, self.no_data, self.notices, self.grow_button):
            lower.addWidget(widget)
        lower.addSpacing(6)
        lower.addWidget(plain_label("Models", "section"))
        lower.addWidget(self.models, 1)
        lower.addWidget(self.remarks)
        layout = having(QVBoxLayout(self), spacing=6)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(_FittedScroll(self.form), 1000)
        layout.addLayout(lower, 1)
        self.setFixedWidth(max(272, self.fontMetrics().horizontalAdvance("Depth limit" + "Gradient boosting") + 104))
        self.form.checked.connect(self._explain)
        session.changed.connect(self._explain)

    @property
    def can_grow(self) -> bool:
        return self._session.table is not None and not self.form.has_bad_field and not self.form.objection

    def grow(self) -> None:
        self.form.commit()
        if self.can_grow:
            self._session.grow()

    def _explain(self) -> None:
        run = self._session.run
        has_data = self._session.table is not None
        self.form.setEnabled(has_data)
        self.grow_button.setEnabled(self.can_grow)
        bad_field = "Correct the setting marked in red." if self.form.has_bad_field else ""
        self.objection.setText(bad_field or self.form.objection)
        self.objection.setVisible(has_data and bool(self.objection.text()))
        self.no_data.setVisible(not has_data)
        remarks = run.remarks if run else ()
        having(
            self.remarks,
            text=briefly(" ".join(remarks)),
            toolTip=plain_tooltip("\n".join(remarks)),
            visible=bool(remarks),
        )
