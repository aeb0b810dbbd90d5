"""The views within a tab. Each shows the current run, and does its sums in a job, only while it is on show."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QStackedLayout, QTabWidget, QVBoxLayout, QWidget

from engine.base.progress import Progress
from engine.drawing.colours import class_colours
from engine.evaluate.validation import Validation
from engine.project.run import Run
from gui.canvas.figure_view import FigureView
from gui.kit import Placeholder, having, plain_label, plain_tooltip
from gui.kit.grid import RecordTable
from gui.pages.page import Page
from gui.session import Session

Result = TypeVar("Result")

NO_DATA = "This needs the rows that the model was grown on, and the project no longer holds them."


class View(Page):
    """A subclass lays itself out in `body`, and fills it in `show_run`."""

    tip = ""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.notice = Placeholder()
        self.retry = QPushButton("Try again", autoDefault=True)
        self.retry.clicked.connect(self.invalidate)
        self._key = f"view {type(self).__name__}"
        self._awaited: object = None
        self._shown_run = ""
        waiting, self.content = QWidget(), QWidget()
        centred = QVBoxLayout(waiting)
        centred.addStretch()
        centred.addWidget(self.notice)
        centred.addWidget(self.retry, alignment=Qt.AlignmentFlag.AlignCenter)
        centred.addStretch()
        self.body = QVBoxLayout(self.content)
        self.body.setContentsMargins(12, 8, 12, 8)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(waiting)
        self._stack.addWidget(self.content)
        session.run_changed.connect(self._forget)
        session.replaced.connect(self.let_go)

    def suits(self, run: Run | None) -> bool:
        """Whether the view has a tab."""
        return run is not None

    def show_run(self, run: Run) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self._drop_work()
        if (run := self.session.run) and self.suits(run):
            self.show_run(run)

    def let_go(self) -> None:
        """Of all that came from a project that has been closed, since a hidden view is not refreshed."""
        self.say("")
        for chart in self.findChildren(FigureView):
            chart.show_chart(None)
        for grid in self.findChildren(RecordTable):
            grid.fill([], 0)

    def say(self, message: str, may_retry: bool = False) -> None:
        """In the place of the content."""
        self.notice.setText(message)
        self.retry.setVisible(may_retry)
        self._stack.setCurrentIndex(0)

    def reveal(self) -> None:
        self._stack.setCurrentWidget(self.content)

    def work_out(self, title: str, work: Callable[[Progress], Result], show: Callable[[Result], object]) -> None:
        """Figures of another model are taken away at once. Those of this one stay until the new ones are ready."""
        run, ticket = self.session.run, object()
        if run is None or run.id != self._shown_run or self._stack.currentWidget() is not self.content:
            self.say(f"{title}…")

        def done(result: Result) -> None:
            self._awaited, self._shown_run = None, run.id if run else ""
            self.reveal()
            show(result)

        def stopped(message: str = "It was cancelled.") -> None:
            if self._awaited is ticket:
                self._awaited = None
                self.say(message, may_retry=True)

        self._awaited = ticket
        self.session.jobs.start(title, work, done, self._key, failed=stopped, ended=stopped)

    def colours(self, run: Run) -> tuple[str, ...]:
        return class_colours(run.model.schema.classes, self.session.document.colours)

    def chart(self, name: str) -> FigureView:
        return FigureView(name, self.session.jobs)

    def _forget(self) -> None:
        self._drop_work()
        self.invalidate()

    def _drop_work(self) -> None:
        self._awaited = None
        self.session.jobs.cancel(self._key)


class ScoreView(View):
    """A view of the run's score, which arrives later than its model."""

    def show_score(self, run: Run, validation: Validation) -> None:
        raise NotImplementedError

    def look_for(self, of_class: int) -> None:
        """A view's own list of classes is the side panel's Looking for over again."""
        if run := self.session.run:
            self.session.set_focus(run.model.schema.target.keys[of_class], run.model.schema.target.name)

    def show_run(self, run: Run) -> None:
        if run.validation is not None:
            self.show_score(run, run.validation)
        else:
            self.say("This appears once the model has been scored." if run.data else NO_DATA)


class ViewTabs(QTabWidget):
    """A tab for each view that suits the run. Call `arrange` when the run changes."""

    def __init__(self, name: str, views: Sequence[View]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.views = list(views)
        self.wanted = views[0]
        """The view that the user last chose. Another stands in while it does not suit the run."""
        self._is_arranging = False
        for place, view in enumerate(views):
            self.addTab(view, view.title)
            self.setTabToolTip(place, plain_tooltip(view.tip))
        self.currentChanged.connect(self._note_choice)

    def arrange(self, run: Run | None) -> None:
        suited = [view for view in self.views if view.suits(run)] or self.views[:1]
        self._is_arranging = True
        for view in suited:
            self.setTabVisible(self.views.index(view), True)
        self.setCurrentWidget(self.wanted if self.wanted in suited else suited[0])
        for place, view in enumerate(self.views):
            self.setTabVisible(place, view in suited)
        self._is_arranging = False

    def _note_choice(self, place: int) -> None:
        if not self._is_arranging:
            self.wanted = self.views[place]


def add_choice(row: QHBoxLayout, title: str, tip: str) -> QComboBox:
    choice = having(
        QComboBox(minimumContentsLength=20, maxVisibleItems=20), accessibleName=title, toolTip=plain_tooltip(tip)
    )
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    row.addWidget(plain_label(title))
    row.addWidget(choice)
    return choice


def show_sought(choice: QComboBox, validation: Validation) -> None:
    offer(choice, list(validation.classes), 0)
    choice.setCurrentIndex(validation.class_of_interest)


def offer(choice: QComboBox, titles: list[str], default: int) -> None:
    """The user's pick stays for as long as the list does."""
    titles = [" ".join(title.splitlines()) for title in titles]
    if choice.property("titles") != titles:
        choice.setProperty("titles", titles)
        choice.clear()
        choice.addItems(titles)
        choice.setCurrentIndex(default)
