"""Undo and redo without limit. Documents share what they have in common, so each step costs little."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.project.document import Document
from engine.project.run import Run, rejoined


@dataclass(eq=False)
class _Step:
    title: str
    document: Document


class History:
    def __init__(self, document: Document) -> None:
        self._steps = [_Step("", document)]
        self._place = 0
        self._saved: object = self._steps[0]

    @property
    def document(self) -> Document:
        return self._steps[self._place].document

    @property
    def undo_title(self) -> str:
        """Empty if there is nothing to undo."""
        return self._steps[self._place].title

    @property
    def redo_title(self) -> str:
        return self._steps[self._place + 1].title if self._place + 1 < len(self._steps) else ""

    @property
    def mark(self) -> object:
        """Stands for the present step, so that a save that ends later can say which one it wrote."""
        return self._steps[self._place]

    @property
    def modified(self) -> bool:
        return self._saved is not self.mark

    def with_its_rows(self, run: Run) -> Run:
        """A run that was parted from its rows, with them again if a step that Undo leads to still has them."""
        earlier = (it for step in self._steps[self._place :: -1] for it in step.document.runs)
        whole = None if run.data else next((it for it in earlier if it.id == run.id and it.data), None)
        return rejoined(run, whole) if whole else run

    def set_saved(self, mark: object) -> None:
        self._saved = mark

    def push(self, title: str, document: Document, merge: bool = False) -> None:
        """With `merge`, a change that follows one of the same title shares its step, as a slider's moves do."""
        if not (merge and title == self.undo_title):
            self._place += 1
        self._steps[self._place :] = [_Step(title, document)]

    def amend(self, document: Document) -> None:
        """Change what is not worth a step of its own."""
        self._steps[self._place].document = document

    def amend_all(self, change: Callable[[Document], Document]) -> None:
        """Change every step, for what undo must not take away."""
        for step in self._steps:
            step.document = change(step.document)

    def undo(self) -> None:
        self._place = max(self._place - 1, 0)

    def redo(self) -> None:
        self._place = min(self._place + 1, len(self._steps) - 1)
