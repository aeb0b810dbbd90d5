"""Compare all: every method on the same folds, as a table and a chart that fill as the results arrive."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from engine.base.progress import Progress
from engine.base.wording import count
from engine.drawing.charts.comparison import draw_comparison
from engine.evaluate.comparison import Entry, best_ensemble, cost_of_readability, ranked, readable_tree
from engine.project.comparing import comparable, compare_all
from engine.project.revising import with_pick
from engine.project.run import Run
from gui.kit import plain_label
from gui.kit.grid import Field, RecordTable
from gui.pages.view import View
from gui.session import Session
from gui.tables.figures import figure_field, words_field
from gui.tabs import Tab

_JOB = "compare"
_NO_MODEL = "Grow a model to see how good it is, or press Compare all to try every method."
_INVITATION = "Press Compare all to try every method on the same rows."


class CompareView(View):
    title = "Compare"
    tip = "The models that were tested on the same rows, side by side."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._entries: list[Entry] = []
        self._failures: list[str] = []
        self.sentence = plain_label(role="strong", wrap=True, selectable=True)
        self.table = RecordTable("Models compared", sortable=True)
        self.table.setMinimumWidth(38 * self.fontMetrics().averageCharWidth() + 220)
        self.table.row_chosen.connect(self._select)
        self.table.row_opened.connect(lambda: session.page_requested.emit(Tab.TREE))
        self.note = plain_label(role="small", wrap=True)
        self.dots = self.chart("Score against size")
        column, row = QVBoxLayout(), QHBoxLayout()
        column.addWidget(self.table, 1)
        column.addWidget(self.note)
        row.addLayout(column, 4)
        row.addWidget(self.dots, 5)
        self.body.addWidget(self.sentence)
        self.body.addLayout(row, 1)
        self.refresh_on(session.runs_changed)
        session.table_changed.connect(self._abandon)

    @property
    def is_comparing(self) -> bool:
        return self.session.jobs.is_running(_JOB)

    def suits(self, run: Run | None) -> bool:
        return True

    def let_go(self) -> None:
        super().let_go()
        self._entries = []

    def start(self) -> None:
        session = self.session
        table, plan, recipe, existing = session.table, session.plan, session.recipe, session.document.runs
        if table is None or plan is None:
            return

        def work(progress: Progress, send: Callable[[Run | str], None]) -> None:
            for result in compare_all(table, plan, recipe, existing, progress):
                send(result)

        self._failures = []
        session.jobs.start("Comparing", work, self._mark_best, _JOB, self._receive, ended=self.invalidate)
        self.invalidate()

    def refresh(self) -> None:
        runs, current = self.session.document.runs, self.session.document.current
        entries = self._entries = ranked(comparable(runs, self.session.run))
        if not entries:
            waiting = f"No model has been tested on unseen rows yet. {_INVITATION}" if runs else _NO_MODEL
            self.say("Trying every method…" if self.is_comparing else waiting)
            return
        self.sentence.setText(cost_of_readability(entries) or ("Comparing…" if self.is_comparing else _INVITATION))
        self.table.fill(_fields(entries), len(entries))
        self.table.choose([place for place, entry in enumerate(entries) if entry.id == current])
        notes = ["Pick a line to make it the current model; double-click to see its tree.", *self._failures]
        if any(entry.score.measure is not entry.measure for entry in entries):
            notes.append("A rule that gives only a decision has its balanced accuracy here.")
        if n_others := len(runs) - len(entries):
            notes.append(f"Not shown: {count(n_others, 'model')} not tested on these rows.")
        self.note.setText(" ".join(notes))
        self.dots.show_chart(partial(draw_comparison, entries=entries, current=current))
        self.reveal()

    def _receive(self, result: Run | str) -> None:
        if isinstance(result, str):
            self._failures.append(result)
            return
        document = self.session.document
        if all(run.id != result.id for run in document.runs):
            document = replace(document, runs=(*document.runs, result))
        # The current model stays so, unless it would keep the new ones out of the table.
        if not {result.id, document.current} <= {entry.id for entry in comparable(document.runs, result)}:
            document = replace(document, current=result.id)
        if document is not self.session.document:
            self.session.apply("Compare all", document, merge=True)

    def _mark_best(self, _: None) -> None:
        """The best of several scores flatters its model."""
        document = self.session.document
        entries = comparable(document.runs, self.session.run)
        best = {entry.id for entry in (readable_tree(entries), best_ensemble(entries)) if entry}
        runs = tuple(
            with_pick(it, "model") if it.id in best and "model" not in it.picked else it for it in document.runs
        )
        if runs != document.runs:
            self.session.apply("Compare all", replace(document, runs=runs), merge=True)

    def _select(self, place: int) -> None:
        self.session.select_run(next(run for run in self.session.document.runs if run.id == self._entries[place].id))

    def _abandon(self) -> None:
        self._failures = []
        self.session.jobs.cancel(_JOB)


def _fields(entries: list[Entry]) -> list[Field]:
    measure = entries[0].measure
    likely = "Where its score on other such rows would lie, with 95% confidence."
    scores = [entry.score.value for entry in entries]
    return [
        words_field("Model", [entry.title for entry in entries]),
        Field(measure.title, lambda row: entries[row].score_text, measure.help, is_number=True, keys=lambda: scores),
        Field("Likely", lambda row: entries[row].interval_text, likely, is_number=True, keys=lambda: scores),
        figure_field("Trees", [entry.n_trees or 1 for entry in entries]),
        figure_field("Leaves", [entry.n_leaves for entry in entries], "In all its trees. A few dozen can be read."),
    ]
