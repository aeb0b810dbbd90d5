"""Opening, saving and closing, without ever losing work unasked."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.base.files import ChangedOnDisk, ReadOnly, stamp_at
from engine.base.progress import Progress
from engine.base.wording import quoted
from engine.prepare.carrying import LostColumn, Names
from engine.project.document import Document
from engine.project.recipe import Recipe
from engine.project.scoring import score_run
from engine.project.storage import SUFFIX, load_project, save_project
from engine.reading.files import FILE_SUFFIXES, read_pasted, read_table
from gui.dialogs.lost_columns import LostColumnsDialog
from gui.kit import ask_open_path, ask_save_path
from gui.kit.memory import remember_file
from gui.kit.messages import Button, ask
from gui.recovery import Recovery
from gui.session import Session
from gui.sources import take_source
from resources import SampleTable

_PROJECTS = {"Coppice project": SUFFIX}


class Projects(QObject):
    changed = Signal()
    """The project's file, or whether it is saved."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self.recovery = Recovery(session, lambda: self.name, self)
        self._may_close = self._is_asking = False
        session.before_leaving = self.before_leaving
        session.columns_lost.connect(self._ask_about_columns)

    @property
    def path(self) -> Path | None:
        return self._session.document.home.path

    @property
    def name(self) -> str:
        table = self._session.table
        return self.path.name if self.path else table.name if table else "Untitled"

    @property
    def can_reload(self) -> bool:
        return self._session.table is not None and self._session.table.path is not None

    def browse(self) -> None:
        types = {"Tables and projects": (*FILE_SUFFIXES, SUFFIX), **_PROJECTS}
        if path := ask_open_path(self._window, "Open a table or a project", types):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        path = path.absolute()
        if path.suffix.lower() == SUFFIX:
            self._session.open_document(path.name, lambda it: load_project(path, it), lambda: self._note_file(path))
        else:
            self._session.open_table(
                path.name, lambda it: read_table(path, progress=it), then=lambda: remember_file(path)
            )

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self._session.open_table("the pasted cells", lambda progress: read_pasted(text, progress=progress))
        else:
            self._session.report("There is nothing to paste. Copy some cells in your spreadsheet, with their headers.")

    def open_sample(self, sample: SampleTable) -> None:
        session = self._session

        def grow() -> None:
            session.set_recipe(Recipe(sample.method))
            # One click makes it again, so there is nothing to ask about saving.
            session.grow(then=lambda: self._mark_saved(session.history.mark))

        session.open_table(sample.path.name, lambda it: read_table(sample.path, progress=it), sample.target, grow)

    def reload(self) -> None:
        """Read the source again with the same choices."""
        table = self._session.table
        if table and table.path and (path := self._find_source(table.path)):
            take_source(self._session, self._window, path, table.options)

    def change_source(self) -> None:
        """Put another file in the source's place, with the same choices."""
        table = self._session.table
        if table and (path := ask_open_path(self._window, "Change the source", {"Tables": FILE_SUFFIXES})):
            take_source(self._session, self._window, path, table.options.for_another_file())

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self.path:
            self._write(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if path := ask_save_path(self._window, "Save the project", Path(self.name).stem + SUFFIX, _PROJECTS):
            self._write(path, then)

    def save_without_data(self) -> None:
        session, document = self._session, self._session.document
        name = f"{Path(self.name).stem} (models only){SUFFIX}"
        if not (path := ask_save_path(self._window, "Save a copy without the data", name, _PROJECTS)):
            return

        def work(progress: Progress) -> None:
            """A model can't be scored once its rows are gone."""
            runs = tuple(score_run(run, progress) if run.needs_score else run for run in document.runs)
            save_project(replace(document, runs=runs), path, with_data=False, progress=progress)

        session.jobs.start(
            f"Saving {path.name}", work, lambda _: session.inform(f"Saved {path.name}, without the data."), writes=True
        )

    def close(self) -> None:
        self.before_leaving(lambda: self._session.begin(Document()))

    def before_leaving(self, leave: Callable[[], object]) -> None:
        """Call `leave` once the changes are saved, or the user has given them up. Files being written come first."""
        if self._is_asking:  # a file that was being opened has arrived behind the question
            return
        if writing := self._session.jobs.writing:
            self._session.inform(f"Waiting for this to end first: {writing[0].title}")
            self._session.jobs.after_writing(lambda: self.before_leaving(leave))
            return
        if not self._session.history.modified:
            leave()
            return
        question = f"Save your work on {quoted(self.name)}{'' if self.path else ' as a project'}?"
        buttons = Button.Save | Button.Discard | Button.Cancel
        self._is_asking = True
        try:
            answer = ask(self._window, question, "Otherwise the changes are lost.", buttons, Button.Save)
        finally:
            self._is_asking = False
        if answer == Button.Save:
            self.save(then=lambda: self.before_leaving(leave))
        elif answer == Button.Discard:
            leave()

    def may_close(self) -> bool:
        """If not yet, because a save has to end first, the window is closed again after it."""
        answered = False

        def allow() -> None:
            self._may_close = True
            if answered:
                self._window.close()

        if not self._may_close:
            self.before_leaving(allow)
        answered = True
        return self._may_close

    def offer_recovery(self) -> bool:
        """Whether work that a crash left behind is being opened."""
        if not (copy := self.recovery.abandoned()):
            return False
        question = f"Coppice stopped before {quoted(copy.name)} was saved. Recover it?"
        detail = f"A copy was kept at {copy.saved_at:%H:%M on %d %B}. If you cancel, you will be asked again next time."
        answer = ask(
            self._window, question, detail, Button.Open | Button.Discard | Button.Cancel, Button.Open, "Recover"
        )
        if answer == Button.Discard:
            copy.remove()
        elif answer == Button.Open:

            def adopt() -> None:
                home = self._session.document.home
                home.path, home.stamp = copy.original
                self._mark_saved(None)
                self.recovery.take_over(copy)

            self._session.open_document(copy.name, lambda progress: load_project(copy.path, progress), adopt)
        return answer == Button.Open

    def shut_down(self) -> None:
        self.recovery.discard()

    def _ask_about_columns(
        self, source: str, lost: list[LostColumn], go_on: Callable[[Names], object], asked: str
    ) -> None:
        dialog = LostColumnsDialog(self._window, source, lost, asked)
        dialog.answered.connect(go_on)
        self._session.table_changed.connect(dialog.reject)
        dialog.open()

    def _find_source(self, path: Path) -> Path | None:
        """Where it was; or near the project, as when both were moved; or where the user says."""
        title = f"Where is {PureWindowsPath(path).name} now?"
        return self._session.document.home.find(path) or ask_open_path(self._window, title, {"Tables": FILE_SUFFIXES})

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        session, document, mark = self._session, self._session.document, self._session.history.mark
        home, obstacle = document.home, None

        def work(progress: Progress) -> str:
            nonlocal obstacle
            try:
                return save_project(document, path, progress=progress)
            except (ReadOnly, ChangedOnDisk) as error:
                obstacle = type(error)
                raise

        def done(stamp: str) -> None:
            home.path, home.stamp = path.absolute(), stamp
            self._mark_saved(mark)
            self._note_file(path)
            session.moved_on.emit()
            session.inform(f"Saved {path.name}.")
            if then:
                then()

        def failed(message: str) -> None:
            if obstacle is ReadOnly:
                self._offer_another_name(path, then)
            elif obstacle is ChangedOnDisk:
                self._ask_whose_work_stays(path, then)
            else:
                session.report(message)

        session.jobs.start(f"Saving {path.name}", work, done, "save", failed=failed, writes=True)

    def _offer_another_name(self, path: Path, then: Callable[[], object] | None) -> None:
        question, detail = f"{quoted(path.name)} is read-only.", "Save your work under another name?"
        if ask(self._window, question, detail, Button.Save | Button.Cancel, Button.Save, "Save as…") == Button.Save:
            self.save_as(then)

    def _ask_whose_work_stays(self, path: Path, then: Callable[[], object] | None) -> None:
        question = f"{quoted(path.name)} has changed on disk since you opened or saved it, perhaps in another window."
        detail = (
            "Save your work under another name to keep both. If you replace the file, those other changes are lost."
        )
        buttons = Button.Save | Button.Yes | Button.Cancel
        answer = ask(self._window, question, detail, buttons, Button.Save, "Save as…", {Button.Yes: "&Replace"})
        if answer == Button.Save:
            self.save_as(then)
        elif answer == Button.Yes:
            self._session.document.home.stamp = stamp_at(path)
            self._write(path, then)

    def _mark_saved(self, mark: object) -> None:
        self._session.history.set_saved(mark)
        self.recovery.follow()
        self.changed.emit()

    def _note_file(self, path: Path) -> None:
        remember_file(path)
        self.changed.emit()
