"""Type one case, and see the reasons for its prediction and the path that it takes."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from engine.base.progress import Progress
from engine.base.wording import listing, percent
from engine.data.schema import Column
from engine.drawing.charts.reasons import draw_reasons
from engine.drawing.colours import class_colours
from engine.model.ensemble import Ensemble, Predictor
from engine.model.reasons import Reasons
from engine.model.tree import Tree
from engine.predict.case import Outcome, asked_columns, predict_case, row_as_typed
from engine.predict.reasons import case_reasons
from gui.canvas.explorer import Explorer
from gui.canvas.figure_view import FigureView
from gui.canvas.tree_view import TreeView
from gui.kit import ElidedLabel, having, plain_label, plain_tooltip, set_role
from gui.kit.numbers import uses_decimal_comma
from gui.pages.page import Page
from gui.pages.predict.case_form import CaseForm
from gui.session import Session

_TYPING_PAUSE_MS = 120
_MOST_CHANCES = 4
_LINES_OF_STEPS = 5
_REASONS = "case reasons"
_KNOWN_ROW = "The trees learned from this row, so they lean to its actual outcome more than they would for a new case."


class ChanceBar(QWidget):
    """The classes' probabilities, side by side in their colours."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(8)
        self._parts: Sequence[tuple[str, float]] = ()

    def show_parts(self, parts: Sequence[tuple[str, float]]) -> None:
        self._parts = parts
        self.setVisible(bool(parts))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            left = 0.0
            for colour, share in self._parts:
                painter.fillRect(QRectF(left, 0, share * self.width(), self.height()), QColor(colour))
                left += share * self.width()


class CaseView(Page):
    title = "One case"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.outcome: Outcome | None = None
        self._model: Predictor | None = None
        self._is_untouched = True
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._predict)
        self.row = having(QSpinBox(prefix="Copy row "), accessibleName="Row to copy", specialValueText="Copy a row")
        self.row.setToolTip(plain_tooltip("Fill the fields from this row of your table."))
        self.row.valueChanged.connect(self._copy_row)
        self.clear = having(QPushButton("Clear"), toolTip=plain_tooltip("Empty every field."))
        self.clear.clicked.connect(self._clear)
        self.form = CaseForm(after=self.clear)
        self.form.edited.connect(self._follow_typing)
        self.answer, self.chances, self.bar = ElidedLabel(role="heading"), ElidedLabel(role="muted"), ChanceBar()
        self.remarks = plain_label(role="warning", wrap=True)
        self.remarks.hide()
        self.why = plain_label(wrap=True, selectable=True)
        self.waterfall = FigureView("Reasons", session.jobs)
        self.details = having(QTabWidget(), accessibleName="Why it gets this prediction")
        self.path_title = ElidedLabel(role="section")
        self.elsewhere = QPushButton("Show it in the Tree tab")
        set_role(self.elsewhere, "link")
        self.elsewhere.clicked.connect(self._show_in_tree_tab)
        self.steps = having(QPlainTextEdit(readOnly=True), accessibleName="The path, step by step")
        self.steps.setTabChangesFocus(True)
        self.steps.setFixedHeight(_LINES_OF_STEPS * self.fontMetrics().lineSpacing() + 12)
        self.view = TreeView()
        self.explorer = Explorer(self.view, session.jobs)
        self.view.node_chosen.connect(self._select)
        self._arrange()
        self.refresh_on(session.run_changed, session.member_changed, session.table_changed)
        self.refresh_on(session.colours_changed, session.theme_changed)
        session.replaced.connect(self._forget)

    def _arrange(self) -> None:
        case, answer = QVBoxLayout(QWidget(self)), having(QVBoxLayout(QWidget(self)), spacing=4)
        tools = QHBoxLayout()
        tools.addWidget(self.row, 1)
        tools.addWidget(self.clear)
        case.addLayout(tools)
        case.addWidget(self.form, 1)
        for widget in (self.answer, self.chances, self.bar, self.remarks):
            answer.addWidget(widget)
        heading = QHBoxLayout()
        heading.addWidget(self.path_title, 1)
        heading.addWidget(self.elsewhere)
        reasons, path = (having(QVBoxLayout(QWidget(self)), spacing=4) for _ in range(2))
        reasons.addWidget(self.why)
        reasons.addWidget(self.waterfall, 1)
        path.addLayout(heading)
        path.addWidget(self.steps)
        path.addWidget(self.view, 1)
        for title, part in (("Reasons", reasons), ("Path", path)):
            part.setContentsMargins(0, 6, 0, 0)
            self.details.addTab(part.parentWidget(), title)  # type: ignore[arg-type]
        answer.addWidget(self.details, 1)
        splitter = QSplitter(childrenCollapsible=False)
        for side in (case, answer):
            splitter.addWidget(side.parentWidget())  # type: ignore[arg-type]
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([320, 680])
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(splitter)

    def refresh(self) -> None:
        run, table = self.session.run, self.session.table
        self.row.setVisible(table is not None)
        self.row.setMaximum(len(table.frame) if table else 0)
        if run is None:
            self._forget_model()
        elif run.model is self._model:
            self._predict()
        else:
            self._forget_model()
            model = run.model

            def show(columns: tuple[list[Column], list[Column]]) -> None:
                self._model = model
                self.form.show_columns(*columns)
                if self._is_untouched:
                    self.row.setValue(self.row.value() or 1)
                    self._copy_row()
                self._predict()

            self.session.jobs.start("Predicting", lambda _: asked_columns(model), show, key="case", quiet=True)

    @property
    def _comma(self) -> bool:
        return uses_decimal_comma(self.session.table.decided if self.session.table else None)

    def _forget_model(self) -> None:
        self._model = self.outcome = None
        self._pause.stop()
        self.session.jobs.cancel("case")
        self._forget_reasons()

    def _forget_reasons(self, message: str = "") -> None:
        self.session.jobs.cancel(_REASONS)
        self.why.setText(message)
        self.waterfall.show_chart(None)

    def _forget(self) -> None:
        self._forget_model()
        self._clear()
        self._is_untouched = True

    def _clear(self) -> None:
        self.row.setValue(0)
        self.form.show_texts({})

    def _copy_row(self) -> None:
        if self.session.table and self.row.value():
            self.form.show_texts(row_as_typed(self.session.table, self.row.value() - 1, self.form.columns, self._comma))
            self._is_untouched = True
            self._predict()

    def _follow_typing(self) -> None:
        self._is_untouched = False
        self._pause.start()

    def _predict(self) -> None:
        self._pause.stop()
        model, tree, run = self._model, self.session.shown_tree, self.session.run
        if model is None or tree is None or run is None or run.model is not model:
            return
        texts, table, comma = dict(self.form.texts), self.session.table, self._comma

        def work(progress: Progress) -> Outcome:
            return predict_case(model, tree, texts, table, comma, run.profiles)

        def done(outcome: Outcome) -> None:
            if tree is self.session.shown_tree:
                self._show_answer(model, outcome)
                self._show_path(model, tree, outcome)
                self._find_reasons(model, outcome)

        self.session.jobs.start("Predicting", work, done, key="case", failed=self._show_refusal, quiet=True)

    def _show_answer(self, model: Predictor, outcome: Outcome) -> None:
        classes = model.schema.classes
        colours = class_colours(classes, self.session.document.colours)
        self.outcome = outcome
        self.answer.setText(f"{model.schema.target.label or model.schema.target.name}: {outcome.prediction}")
        chances = [f"{classes[index]} {percent(chance)}" for index, chance in outcome.chances if chance]
        self.chances.setText(f"Chances: {listing(chances, most=_MOST_CHANCES)}")
        self.chances.setVisible(bool(chances))
        self.bar.show_parts([(colours[index], chance) for index, chance in outcome.chances])
        run, row = self.session.run, self.row.value() if self._is_untouched else 0
        is_known = bool(row and run and isinstance(model, Ensemble) and run.learned_from(row - 1))
        self._show_remarks(" ".join([*outcome.remarks, *[_KNOWN_ROW] * is_known]))

    def _find_reasons(self, model: Predictor, outcome: Outcome) -> None:
        """In a job of their own, since those of a large forest would hold up the answer."""
        colours = class_colours(model.schema.classes, self.session.document.colours)

        def show(reasons: Reasons) -> None:
            self.why.setText(" ".join(filter(None, [reasons.sentence, reasons.caveat])))
            self.waterfall.show_chart(partial(draw_reasons, reasons=reasons, colours=colours))

        work = partial(case_reasons, model, outcome.case)
        self.session.jobs.start("Finding the reasons", work, show, _REASONS, failed=self._forget_reasons, quiet=True)

    def _show_refusal(self, message: str) -> None:
        """The last answer goes, since it is another case's."""
        self.outcome = None
        self.answer.setText("No prediction yet")
        self.chances.hide()
        self.bar.show_parts([])
        self._forget_reasons()
        self.steps.clear()
        self.view.mark(0, (), ())
        self._show_remarks(message)

    def _show_remarks(self, text: str) -> None:
        self.remarks.setText(text)
        self.remarks.setVisible(bool(text))

    def _show_path(self, model: Predictor, tree: Tree, outcome: Outcome) -> None:
        trace, title = outcome.trace, "Its path"
        if isinstance(model, Ensemble):
            title += f" in {model.member_title(self.session.member or 0)}, one of {len(model.members):,} members"
        self.path_title.setText(title)
        self.steps.setPlainText("\n".join(f"{number}.  {step}" for number, step in enumerate(trace.steps, 1)))
        self.explorer.colours = self.session.document.colours
        self.view.mark(trace.end, trace.nodes, ())
        self.explorer.open(tree, trace.end)

    def _show_in_tree_tab(self) -> None:
        if self.outcome:
            self.session.light_path(self.outcome.trace.nodes, reveal=True)

    def _select(self, node: int) -> None:
        self.explorer.reveal(node)
        self.view.mark(node, self.outcome.trace.nodes if self.outcome else (), ())
