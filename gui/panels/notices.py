"""The suggestions that change what a result means, each with the one click that takes or undoes it."""

from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from engine.prepare.roles import Suggestion
from gui.kit import having, plain_label, plain_tooltip, set_role
from gui.session import Session
from gui.tabs import Tab

_MOST_SHOWN = 2


class Notice(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._suggestion: Suggestion | None = None
        self.text = plain_label(role="small", wrap=True)
        self.text.setMinimumWidth(1)
        self.link = _link()
        self.link.clicked.connect(self._toggle)
        layout = having(QVBoxLayout(self), spacing=0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.text)
        layout.addWidget(self.link)

    def show_suggestion(self, suggestion: Suggestion, is_followed: bool) -> None:
        self._suggestion, advice = suggestion, suggestion.advice
        text = suggestion.when_followed if is_followed else suggestion.reason
        self.text.setText(briefly(text))
        self.text.setToolTip(plain_tooltip(text))
        set_role(self.text, "small" if is_followed else "warning")
        self.link.setText(advice.undo if is_followed else advice.take)

    def _toggle(self) -> None:
        if (plan := self._session.plan) and (it := self._suggestion):
            self._session.set_plan(plan.following(it, not plan.follows(it)), self.link.text())


class Notices(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.slots = [Notice(session) for _ in range(_MOST_SHOWN)]
        self.more = _link()
        self.more.clicked.connect(self._show_all)
        layout = having(QVBoxLayout(self), spacing=2)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (*self.slots, self.more):
            layout.addWidget(widget)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        plan = self._session.plan
        urgent = [(it, plan.follows(it)) for it in plan.relevant if it.advice.is_urgent] if plan else []
        for place, slot in enumerate(self.slots):
            slot.setVisible(place < len(urgent))
            if place < len(urgent):
                slot.show_suggestion(*urgent[place])
        having(self.more, text=f"{len(urgent) - _MOST_SHOWN:,} more in the Data tab", visible=len(urgent) > _MOST_SHOWN)
        self.setVisible(bool(urgent))

    def _show_all(self) -> None:
        self._session.page_requested.emit(Tab.DATA)


def briefly(text: str, longest: int = 150) -> str:
    return text if len(text) <= longest else text[:longest].rpartition(" ")[0] + " …"


def _link() -> QPushButton:
    button = QPushButton(autoDefault=False)
    set_role(button, "link")
    return button
