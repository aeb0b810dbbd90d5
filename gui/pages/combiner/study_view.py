"""What the views of the Combiner tab share."""

from engine.evaluate.members.study import Study
from engine.model.ensemble import Ensemble
from engine.project.run import Run
from gui.pages.view import View
from gui.session import Session


class StudyView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.study: Study | None = None
        """Of the current run. The page hands it over, and takes it away."""

    def show_study(self, run: Run, model: Ensemble, study: Study) -> None:
        raise NotImplementedError

    def show_run(self, run: Run) -> None:
        if self.study and isinstance(run.model, Ensemble):
            self.reveal()
            self.show_study(run, run.model, self.study)

    def take(self, study: Study | None) -> None:
        self.study = study
        if study is None:
            self.let_go()
        self.invalidate()

    def switch_to(self, rule: str) -> None:
        if rule != self.model.rule:
            self.session.set_rule(rule, None)

    @property
    def model(self) -> Ensemble:
        """For what the user does in a view, which is on show only with an ensemble."""
        assert self.session.run and isinstance(self.session.run.model, Ensemble)
        return self.session.run.model


def has_own_answers(run: Run | None) -> bool:
    """Whether the run is an ensemble whose members could each predict alone."""
    return run is not None and isinstance(run.model, Ensemble) and not run.model.adds_steps
