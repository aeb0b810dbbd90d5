"""The export dialog for a tree: the shared one, with a title and the choice of what to show."""

from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from engine.base.progress import Progress
from engine.drawing.options import TreeOptions
from engine.drawing.pages import compose
from engine.drawing.tree.pages import default_subtitle, default_title
from engine.export.formats import PICTURES
from engine.model.tree import Tree
from engine.project.exporting import export_run
from gui.dialogs.picture import PictureDialog
from gui.kit import having, plain_label
from gui.session import Session

_FIELDS = ("page", "part", "direction", "dpi", "legend", "scored", "dark", "continued")


class TreeDialog(PictureDialog[TreeOptions]):
    suffixes = tuple(PICTURES)

    def __init__(self, parent: QWidget, session: Session, tree: Tree, options: TreeOptions) -> None:
        document = session.document
        member = None if session.run and session.run.model is tree else session.member or 0

        def draw(options: TreeOptions, progress: Progress) -> tuple[Figure, str]:
            first = compose(tree, options, progress)[0]
            return first.figure(), first.remark

        def save(path: Path, options: TreeOptions, progress: Progress) -> None:
            export_run(document, path, progress, member=member, picture=options)

        super().__init__(parent, session.jobs, f"{tree.schema.target.name} tree", options, _FIELDS, draw, save)
        self.title = QLineEdit(default_title(tree) if options.title is None else options.title)
        self.subtitle = QLineEdit(default_subtitle(tree, options.root))
        self._tree = tree
        words = having(QFormLayout(), spacing=6)
        for name, field in (("title", self.title), ("subtitle", self.subtitle)):
            field.setAccessibleName(name.capitalize())
            field.setCursorPosition(0)
            field.textEdited.connect(partial(self.change, name))
            words.addRow(having(plain_label(name.capitalize()), fixedWidth=self.label_width), field)
        self.side.insertLayout(0, words)
        self.setTabOrder(self.title, self.subtitle)
        self.setTabOrder(self.subtitle, self.form.editors[_FIELDS[0]].widget)
        self.title.setFocus()

    def change(self, name: str, value: Any) -> None:
        super().change(name, value)
        if self.options.subtitle is None:  # it follows the part that is shown, until the user types another
            self.subtitle.setText(default_subtitle(self._tree, self.options.root))
            self.subtitle.setCursorPosition(0)

    def suggested_suffix(self) -> str:
        return ".pdf" if self.options.continued else ".png"
