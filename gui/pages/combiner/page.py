"""The rule in use and what it achieves, above the views of the ensemble."""

from PySide6.QtWidgets import QHBoxLayout, QSpinBox, QVBoxLayout

from engine.learn.methods import SPECS
from engine.model.combine import least_quorum
from engine.model.ensemble import Ensemble
from gui.kit import having, plain_label, plain_tooltip
from gui.kit.editors import Choice
from gui.pages.combiner.studies import Studies
from gui.pages.page import Page
from gui.session import Session
from gui.tabs import Tab

_RULE_TIP = (
    "Sum, median, min and max pick the class with the largest such chance among the trees. Product multiplies the "
    "chances. Plurality picks the class with the most votes. Majority decides only if a class has enough votes. "
    "No tree is grown again."
)


class CombinerPage(Page):
    tab = Tab.COMBINER
    title = "Combiner"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.studies = Studies(session)
        self.summary = plain_label(role="heading", wrap=True, selectable=True)
        self.rule = having(Choice(), accessibleName="Rule", toolTip=plain_tooltip(_RULE_TIP), minimumContentsLength=9)
        self.rule.activated.connect(self._choose_rule)
        self.quorum = having(
            QSpinBox(), accessibleName="Quorum", toolTip=plain_tooltip(SPECS["quorum"].help), keyboardTracking=False
        )
        self.quorum.valueChanged.connect(self._choose_quorum)
        self._labels = {self.rule: plain_label("Rule"), self.quorum: plain_label("Quorum")}

        top = QHBoxLayout()
        top.setContentsMargins(12, 10, 12, 0)
        top.addWidget(self.summary, 1)
        for control, label in self._labels.items():
            label.setContentsMargins(8, 0, 0, 0)
            top.addWidget(label)
            top.addWidget(control)
        layout = having(QVBoxLayout(self), spacing=4)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(top)
        layout.addWidget(self.studies, 1)
        self.refresh_on(session.run_changed, self.studies.studied)

    def refresh(self) -> None:
        run, study = self.session.run, self.studies.study
        model = run.model if run and isinstance(run.model, Ensemble) else None
        self.summary.setText(study.summary(model) if study and model else "")
        rules = model.rules if model else {}
        self.rule.clear()
        for rule, title in rules.items():
            self.rule.addItem(title, rule)
        if model and rules:
            n_members = len(model.members)
            self.rule.setCurrentIndex(self.rule.findData(model.rule))
            self.quorum.blockSignals(True)
            self.quorum.setRange(least_quorum(n_members), n_members)
            self.quorum.setSuffix(f" of {n_members}")
            self.quorum.setValue(model.quorum or least_quorum(n_members))
            self.quorum.blockSignals(False)
        for control, label in self._labels.items():
            is_shown = bool(rules) and (control is self.rule or self.rule.currentData() == "majority")
            control.setVisible(is_shown)
            label.setVisible(is_shown)

    def _choose_rule(self) -> None:
        self.session.set_rule(self.rule.currentData(), None)

    def _choose_quorum(self, votes: int) -> None:
        self.session.set_rule("majority", None if votes == self.quorum.minimum() else votes)
