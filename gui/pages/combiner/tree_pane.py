"""A tree to look at without leaving the tab."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.model.tree import Tree
from gui.canvas.explorer import Explorer
from gui.canvas.tree_view import TreeView
from gui.kit import ElidedLabel
from gui.session import Session


class TreePane(QWidget):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self._path: Sequence[int] = ()
        self.caption = ElidedLabel(role="strong")
        self.view = TreeView()
        self.view.setAccessibleName(name)
        self.view.node_chosen.connect(self._select)
        self.explorer = Explorer(self.view, session.jobs)
        self.tools = QHBoxLayout()
        self.tools.addWidget(self.caption, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(self.tools)
        layout.addWidget(self.view, 1)
        session.theme_changed.connect(self._recolour)
        session.colours_changed.connect(self._recolour)

    def show_tree(self, tree: Tree, caption: str, path: Sequence[int] = ()) -> None:
        self._path, end = path, path[-1] if path else 0
        self.caption.setText(caption)
        self.explorer.colours = self._session.document.colours
        self.view.mark(end, path, ())
        self.explorer.open(tree, end)

    def _select(self, node: int) -> None:
        self.explorer.reveal(node)
        self.view.mark(node, self._path, ())

    def _recolour(self) -> None:
        self.explorer.colours = self._session.document.colours
        self.explorer.recolour()
