"""The verdict, and under it a tab for each view that suits the model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout

from engine.evaluate.verdict import how_measured
from engine.learn.methods import SPECS
from engine.model.describing import rule_text
from engine.project.scoring import headline
from gui.actions import Command, Menu
from gui.kit import having, plain_label, plain_tooltip
from gui.kit.editors import Choice
from gui.pages.evaluate.compare import CompareView
from gui.pages.evaluate.errors import ErrorsView
from gui.pages.evaluate.importance import ImportanceView
from gui.pages.evaluate.mistakes import MistakesView
from gui.pages.evaluate.pruning import PruningView
from gui.pages.evaluate.ranking import RankingView
from gui.pages.evaluate.regions import RegionsView
from gui.pages.evaluate.threshold import ThresholdView
from gui.pages.page import Page
from gui.pages.view import ViewTabs
from gui.session import Session
from gui.tabs import Tab

_VIEWS = (MistakesView, ErrorsView, RankingView, ThresholdView, ImportanceView, PruningView, RegionsView)
_MEASURE = SPECS["measure"]
_VERDICT_TIP = (
    "The likely range is a 95% interval for the score on other rows like these. To test in another way, see Testing "
    "under More settings."
)
_COMPARE_TIP = "Grow a model by every method, each with its own defaults, and test them all on the same rows."


class EvaluatePage(Page):
    tab = Tab.EVALUATE
    title = "Evaluate"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.verdict = plain_label(role="heading", wrap=True, selectable=True)
        self.verdict.setToolTip(plain_tooltip(_VERDICT_TIP))
        self.source = plain_label(role="muted", wrap=True, selectable=True)
        self.score_button = having(QPushButton("Score it"), toolTip="Test this model on unseen rows.")
        self.score_button.clicked.connect(lambda: session.score())
        self.compare_button = having(QPushButton("Compare all"), toolTip=plain_tooltip(_COMPARE_TIP))
        self.compare_button.clicked.connect(self.compare_all)
        self.measure = having(Choice(), accessibleName=_MEASURE.title, toolTip=plain_tooltip(_MEASURE.help))
        self.measure.setMinimumContentsLength(16)
        for name, title in _MEASURE.options.items():
            self.measure.addItem(title, name)
        self.measure.activated.connect(self._choose_measure)
        self._measure_label = plain_label(_MEASURE.title)
        self.comparison = CompareView(session)
        self.tabs = ViewTabs("Views of the score", [*(view(session) for view in _VIEWS), self.comparison])

        words, top = QVBoxLayout(), QHBoxLayout()
        words.setSpacing(2)
        words.addWidget(self.verdict)
        words.addWidget(self.source)
        top.setContentsMargins(12, 10, 12, 0)
        top.addLayout(words, 1)
        controls = QGridLayout()
        controls.addWidget(self.score_button, 0, 0)
        controls.addWidget(self.compare_button, 0, 1)
        controls.addWidget(self._measure_label, 1, 0, Qt.AlignmentFlag.AlignRight)
        controls.addWidget(self.measure, 1, 1)
        controls.setRowStretch(2, 1)
        top.addLayout(controls)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(top)
        layout.addWidget(self.tabs, 1)
        self.refresh_on(session.run_changed, session.table_changed, session.jobs.settled)

    def commands(self) -> list[Command]:
        return [
            Command(
                "compare-all", "Compare a&ll methods", Menu.MODEL, self.compare_all, "Ctrl+Shift+M", self._can_compare
            )
        ]

    def compare_all(self) -> None:
        self.tabs.wanted = self.comparison
        self.comparison.start()
        self.session.page_requested.emit(self.tab)

    def refresh(self) -> None:
        run = self.session.run
        is_scoring = run is not None and self.session.is_scoring(run)
        if run is None:
            self.verdict.setText("There is no model yet.")
        else:
            self.verdict.setText("Testing the model…" if is_scoring and run.needs_score else headline(run))
        named = f"{run.title} {rule_text(run.model)}".strip() if run else ""
        self.source.setText(f"{named}. {how_measured(run.validation)}" if run and run.validation else "")
        self.score_button.setVisible(run is not None and run.needs_score and not is_scoring)
        self.compare_button.setEnabled(self._can_compare())
        for widget in (self._measure_label, self.measure):
            widget.setVisible(run is not None and run.model.schema.classifies)
        self.measure.setCurrentIndex(self.measure.findData(run.settings.measure if run else "auto"))
        self.tabs.arrange(run)

    def _choose_measure(self) -> None:
        if run := self.session.run:
            self.session.set_measure(self.measure.currentData(), run.model.schema.target.name)

    def _can_compare(self) -> bool:
        return self.session.table is not None and not self.comparison.is_comparing
