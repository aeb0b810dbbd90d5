"""Every rule's score beside the best member's; or the combiner that the ensemble learned."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout

from engine.drawing.combiner.rules import draw_quorum, draw_rules, draw_weights, quorum_at
from engine.evaluate.members.study import Study
from engine.model.ensemble import Ensemble
from engine.project.run import Run
from gui.pages.combiner.study_view import StudyView, has_own_answers
from gui.pages.combiner.tree_pane import TreePane
from gui.session import Session


class RulesView(StudyView):
    title = "Together"
    tip = "How each way of combining the trees scores, beside the best tree alone."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scores, self.detail = self.chart("Together and alone"), self.chart("Accuracy against coverage")
        self.scores.clicked.connect(self._pick_rule)
        self.detail.clicked.connect(self._pick_detail)
        self.stacker = TreePane(session, "The stacker's tree")
        row = QHBoxLayout()
        for widget in (self.scores, self.detail, self.stacker):
            row.addWidget(widget, 1)
        self.body.addLayout(row)

    def suits(self, run: Run | None) -> bool:
        return has_own_answers(run)

    def show_study(self, run: Run, model: Ensemble, study: Study) -> None:
        combiner = model.combiner
        self.scores.show_chart(partial(draw_rules, study=study, model=model))
        self.scores.setAccessibleDescription(
            " ".join(
                f"{title}: {study.score_text(study.rule_score(rule, model.quorum).score)}."
                for rule, title in model.rules.items()
            )
        )
        has_weights = combiner is not None and combiner.weights is not None
        self.detail.setVisible(has_weights or bool(study.by_quorum))
        self.stacker.setVisible(combiner is not None and combiner.tree is not None)
        if combiner and combiner.tree:
            self.stacker.show_tree(combiner.tree, "The stacker: a tree that reads the other trees' answers")
        elif has_weights:
            self.detail.show_chart(partial(draw_weights, model=model), "Each tree's weight")
        elif study.by_quorum:
            self.detail.show_chart(partial(draw_quorum, study=study, model=model), "Accuracy against coverage")

    def _pick_rule(self, _: object, x: float, y: float) -> None:
        rules = list(self.model.rules)
        n_ways = len(rules) or 1
        if 0 <= round(y) < len(rules):
            self.switch_to(rules[round(y)])
        elif round(y) == n_ways and self.study:
            self.session.show_member(self.study.best_member)

    def _pick_detail(self, _: object, x: float, y: float) -> None:
        if self.study and self.study.by_quorum:
            self.session.set_rule("majority", quorum_at(self.study, x))
        elif 1 <= round(x) <= len(self.model.members):
            self.session.show_member(round(x) - 1)
