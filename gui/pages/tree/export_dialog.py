"""The export dialog for a tree: the shared one, with the wording and the choice of what to show."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPushButton, QWidget

from engine.base.progress import Progress
from engine.drawing.options import TreeOptions
from engine.drawing.pages import UsualWording, compose, usual_wording
from engine.drawing.slide.page import Slide
from engine.export.formats import PICTURES
from engine.export.needs import Need
from engine.model.tree import Tree
from engine.project import disclosure, picturing
from engine.project.exporting import export_run
from gui.dialogs.picture import PictureDialog
from gui.jobs import in_turn
from gui.kit import having, plain_label, plain_tooltip, set_role
from gui.session import Session

_FIELDS = ("layout", "page", "part", "card", "direction", "dpi", "legend", "scored", "dark", "continued")
_ONLY_FOR_CARDS = ("card", "direction", "continued")
_WORDS = {
    "title": ("Title", "Kept with this model, as you type it. Its figures no longer follow the tree."),
    "subtitle": ("Subtitle", "Kept with this model, as you type it."),
    "unit": ("Rows are", "What the rows are, in the plural: loans, customers, patients."),
    "cases": ("Cases are", "What to call the rows that you are looking for: the leavers, those who defaulted."),
}
_AS_CARDS = "The tree is too large for segments, so it is drawn as cards. "
_WORDING_JOB = "picture wording"


class TreeDialog(PictureDialog[TreeOptions]):
    suffixes = tuple(PICTURES)

    def __init__(self, parent: QWidget, session: Session, tree: Tree, options: TreeOptions) -> None:
        document, run = session.document, session.run
        assert run is not None
        member = None if run.model is tree else session.member or 0

        def draw(options: TreeOptions, progress: Progress) -> tuple[Figure, str]:
            first = compose(picturing.drawn_tree(run, tree, options), options, progress)[0]
            is_too_large = options.wants_slide and not isinstance(first, Slide)
            return first.figure(), f"{_AS_CARDS if is_too_large else ''}{first.remark}"

        def save(path: Path, options: TreeOptions, progress: Progress) -> None:
            export_run(document, path, progress, member=member, picture=options)

        super().__init__(parent, session.jobs, f"{tree.schema.target.name} tree", options, _FIELDS, draw, save)
        self._session, self._run, self._tree = session, run, tree
        self._usual: UsualWording | None = None
        self.words = {name: QLineEdit(getattr(options, name) or "") for name in _WORDS}
        self._word_rows = having(QFormLayout(), spacing=6)
        for name, field in self.words.items():
            field.setAccessibleName(_WORDS[name][0])
            field.setToolTip(plain_tooltip(_WORDS[name][1]))
            field.setCursorPosition(0)
            field.textEdited.connect(partial(self.change, name))
            self._word_rows.addRow(plain_label(_WORDS[name][0]), field)
        self.words["unit"].setPlaceholderText("rows")
        self.usual_button = QPushButton("Use the usual title and subtitle", autoDefault=False)
        self.usual_button.clicked.connect(self._use_usual)
        set_role(self.usual_button, "link")
        self._word_rows.addRow("", self.usual_button)
        self.main.addLayout(self._word_rows)
        self.resize(self.width(), 640)
        self.contents = plain_label(
            disclosure.what_goes({Need.PICTURE, Need.GAINS}, document, tree), "muted", wrap=True
        )
        self.side.insertWidget(self.side.indexOf(self.buttons), self.contents)
        self.slides_button = QPushButton("Save for &PowerPoint…", autoDefault=False)
        self.slides_button.setToolTip(plain_tooltip("Slides whose shapes and text can be edited."))
        self.slides_button.clicked.connect(lambda: self.ask_and_save(".pptx"))
        self.side.insertWidget(self.side.indexOf(self.buttons), self.slides_button)
        order = [*self.words.values(), self.usual_button, self.form.editors[_FIELDS[0]].widget]
        for before, after in pairwise(order):
            self.setTabOrder(before, after)
        self.words["title"].setFocus()
        self._find_usual()

    def change(self, name: str, value: Any) -> None:
        super().change(name, value)
        self._find_usual()

    def suggested_suffix(self) -> str:
        is_cards = self._usual is not None and not self._usual.is_slide
        return ".pdf" if self.options.continued and is_cards else ".png"

    def done(self, result: int) -> None:
        """The wording is kept however the dialog is closed."""
        session = self._session
        session.jobs.cancel(_WORDING_JOB)
        if session.run and session.run.id == self._run.id:
            worded = picturing.with_wording(session.document, self.options)
            if worded is not session.document:
                session.apply("Change the wording", worded)
        super().done(result)

    def _use_usual(self) -> None:
        self.options = replace(self.options, subtitle=None)
        self.change("title", None)

    def _find_usual(self) -> None:
        run, tree, options = self._run, self._tree, self.options

        def work(progress: Progress) -> UsualWording:
            with in_turn(progress):
                return usual_wording(picturing.drawn_tree(run, tree, options), options)

        self._show_fields()
        self._session.jobs.start("Wording the picture", work, self._show_usual, key=_WORDING_JOB, quiet=True)

    def _show_usual(self, usual: UsualWording) -> None:
        """The title and subtitle follow the other choices, until the user types their own."""
        self._usual = usual
        for name in ("title", "subtitle"):
            if getattr(self.options, name) is None:
                self.words[name].setText(getattr(usual, name))
                self.words[name].setCursorPosition(0)
        self.words["cases"].setPlaceholderText(usual.cases)
        self._show_fields()

    def _show_fields(self) -> None:
        options = self.options
        is_slide = self._usual.is_slide if self._usual else options.wants_slide
        for name in _ONLY_FOR_CARDS:
            self.form.set_shown(name, not is_slide and self.form.specs[name].applies(options))
        self._word_rows.setRowVisible(self.words["unit"], is_slide)
        self._word_rows.setRowVisible(self.words["cases"], is_slide and self._tree.focus is not None)
        self._word_rows.setRowVisible(self.usual_button, options.title is not None or options.subtitle is not None)
