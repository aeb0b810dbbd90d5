"""Has the current ensemble studied, once, and holds a tab for each view of the outcome."""

from PySide6.QtCore import Signal

from engine.base.progress import Progress
from engine.evaluate.members.study import Study, study_members
from engine.model.ensemble import Ensemble
from engine.project import scoring
from engine.project.run import Run
from gui.pages.combiner.disagreement import DisagreementView
from gui.pages.combiner.members import MembersView
from gui.pages.combiner.one_row import OneRowView
from gui.pages.combiner.rules import RulesView
from gui.pages.view import NO_DATA, View, ViewTabs
from gui.session import Session

_NO_ENSEMBLE = (
    "An ensemble is many trees that decide together, and this tab shows how. Choose one under Ensemble, and press Grow."
)


class Studies(View):
    title = "Views of the ensemble"
    studied = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.study: Study | None = None
        self._subject: object = None
        self.one_row, self.rules = OneRowView(session), RulesView(session)
        self.members, self.disagreement = MembersView(session), DisagreementView(session)
        self._views = [self.one_row, self.rules, self.members, self.disagreement]
        self.tabs = ViewTabs(self.title, self._views)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.addWidget(self.tabs)

    def invalidate(self) -> None:
        if self.study and self._subject != _subject_of(self.session.run):
            self._hand_over(None)
        super().invalidate()

    def refresh(self) -> None:
        if self.session.run is None:
            self.say(_NO_ENSEMBLE)
        super().refresh()

    def show_run(self, run: Run) -> None:
        model, validation = run.model, run.validation
        if not isinstance(model, Ensemble):
            self.say(_NO_ENSEMBLE)
        elif self.study:
            self.reveal()
        elif run.data is None:
            self.say(NO_DATA)
        elif validation is None:
            self.say("This appears once the model has been scored.")
        else:

            def work(progress: Progress) -> Study:
                return study_members(model, validation, scoring.fairest_test(run, progress.silent()).folds, progress)

            self.say("Asking the trees…")
            self.work_out("Asking the trees", work, self._hand_over)

    def _hand_over(self, study: Study | None) -> None:
        self.study, self._subject = study, _subject_of(self.session.run)
        self.tabs.arrange(self.session.run)
        for view in self._views:
            view.take(study)
        self.studied.emit()


def _subject_of(run: Run | None) -> object:
    """All that a study depends on. The rule is no part of it."""
    return run and (
        run.id,
        run.threshold,
        run.model.focus,
        run.settings.measure,
        run.recipe.validation,
        run.data is None,
    )
