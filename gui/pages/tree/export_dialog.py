"""The export dialog for a tree: the shared one, with a title and the choice of what to show."""

from functools import partial
from pathlib import Path

from matplotlib.figure import Figure
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from engine.base.progress import Progress
from engine.drawing.options import TreeOptions
from engine.drawing.tree.pages import compose, default_subtitle, default_title
from engine.export.pictures import save_tree_picture
from engine.model.tree import Tree
from gui.dialogs.picture import PictureDialog
from gui.jobs import Jobs

_FIELDS = ("page", "part", "direction", "dpi", "legend", "dark", "continued")


class TreeDialog(PictureDialog[TreeOptions]):
    def __init__(self, parent: QWidget, jobs: Jobs, tree: Tree, options: TreeOptions) -> None:
        def draw(options: TreeOptions, progress: Progress) -> tuple[Figure, str]:
            first = compose(tree, options, progress)[0]
            return first.figure(), first.remark

        def save(path: Path, options: TreeOptions, progress: Progress) -> None:
            save_tree_picture(tree, path, options, progress)

        super().__init__(parent, jobs, f"{tree.schema.target.name} tree", options, _FIELDS, draw, save)
        self.title = QLineEdit(default_title(tree) if options.title is None else options.title)
        self.subtitle = QLineEdit(options.subtitle or "", placeholderText=default_subtitle(tree, 0))
        words = QFormLayout()
        for name, field in (("title", self.title), ("subtitle", self.subtitle)):
            field.setAccessibleName(name.capitalize())
            field.setCursorPosition(0)
            field.textEdited.connect(partial(self._retitle, name))
            words.addRow(name.capitalize(), field)
        self.side.insertLayout(0, words)
        self.setTabOrder(self.title, self.subtitle)
        self.setTabOrder(self.subtitle, self.form.editors[_FIELDS[0]].widget)
        self.title.setFocus()

    def suggested_suffix(self) -> str:
        return ".pdf" if self.options.continued else ".png"

    def _retitle(self, name: str, text: str) -> None:
        """With no title, the subtitle goes too unless one was typed."""
        self.change(name, text or (None if name == "subtitle" else ""))
