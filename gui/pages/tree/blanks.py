"""Where the blanks of a number or a date go, in a split that is made by hand."""

from PySide6.QtWidgets import QComboBox

from engine.data.schema import Column
from engine.edit.steering import APART
from engine.model.conditions import describe_test, question_condition
from engine.model.questions import Question, Split


class BlanksChoice(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Blanks go")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    @property
    def interval(self) -> int | None:
        """As `Workbench.split_at` takes it."""
        chosen: int | None = self.currentData()
        return chosen

    def start_from(self, split: Split | None, column: Column) -> None:
        if split is None or split.missing < 0 or split.questions[1:]:
            self._list(split.questions[0].keys[:-1] if split else (), column, None)
        else:
            branches = split.questions[0].branches
            interval = branches.index(split.missing) if split.missing in branches else APART
            self._list(split.questions[0].keys[:-1], column, interval)

    def follow(self, thresholds: tuple[float, ...], column: Column) -> None:
        """The choice stays with its interval, or with the highest if that is gone."""
        chosen = self.interval
        self._list(thresholds, column, chosen if chosen is None or chosen == APART else min(chosen, len(thresholds)))

    def _list(self, thresholds: tuple[float, ...], column: Column, chosen: int | None) -> None:
        question = Question.cuts(0, thresholds)
        self.clear()
        self.addItem("where the method would send them", None)
        for branch in question.branches if thresholds else ():
            words = describe_test(question_condition(question, branch), column).removeprefix("is ")
            self.addItem(f"with {words}", branch)
        self.addItem("to a branch of their own", APART)
        self.setCurrentIndex(0 if chosen is None else max(self.findData(chosen), 0))
