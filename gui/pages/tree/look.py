"""The menu that chooses the tree's layout, what a card shows, and which rows are counted."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from engine.base.specs import specs_of
from engine.drawing.options import TreeOptions
from engine.model.tree import Tree
from engine.project import picturing
from gui.session import Session

_SPECS = specs_of(TreeOptions)


class LookMenu(QMenu):
    chosen = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.cards = QMenu(_SPECS["card"].title, self)
        self.aboutToShow.connect(self.list_choices)

    def choose(self, name: str, value: object) -> None:
        """The project keeps it, for exports too."""
        self._session.save_view(picturing.LOOK, picturing.look_with(self._session.document, name, value))
        self.chosen.emit()

    def list_choices(self) -> None:
        look, run = picturing.look_of(self._session.document), self._session.run
        for menu, name in ((self, "layout"), (self.cards, "card")):
            menu.clear()
            for value, title in _SPECS[name].options.items():
                _add_choice(menu, title, look[name] == value, partial(self.choose, name, value))
        for layout in self.actions():
            layout.setVisible(run is None or isinstance(run.model, Tree))  # a member is always drawn as cards
        self.addSeparator()
        self.addMenu(self.cards)
        if run is not None and picturing.can_count_all(run):
            choose = partial(self.choose, "all_rows", not look["all_rows"])
            _add_choice(self, _SPECS["all_rows"].title, look["all_rows"], choose)


def _add_choice(menu: QMenu, title: str, is_chosen: bool, choose: partial[None]) -> None:
    action = menu.addAction(title, choose)
    action.setCheckable(True)
    action.setChecked(is_chosen)
